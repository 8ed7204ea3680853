// Package asciicast reads terminal recordings in asciinema's formats 2 and 3.
package asciicast

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// Code is the kind of an event.
type Code string

// The codes that mean something here. Others are kept, and draw nothing.
const (
	Output Code = "o"
	Input  Code = "i"
	Resize Code = "r"
	Marker Code = "m"
)

// Event is one thing that happened.
type Event struct {
	// At counts from the start, in both formats.
	At   time.Duration
	Code Code
	Data string
}

// Cast is a recording.
type Cast struct {
	Size screen.Size
	// Emulation is how assay's terminal was set up. Other recordings, and those of format version 1, have none.
	Emulation screen.Options
	Events    []Event
}

type header struct {
	Version       int
	Width, Height int
	Term          *screen.Size
	Emulation     screen.Options
}

// ErrNotCast says that the data does not start as a recording does.
var ErrNotCast = errors.New("not an asciicast")

// Parse reads a recording. A last line that was cut short is left out.
func Parse(data []byte) (*Cast, error) {
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n"))
	var h header
	if json.Unmarshal(first, &h) != nil || h.Version == 0 || h.Width == 0 && h.Term == nil {
		return nil, ErrNotCast
	}
	cast := &Cast{Size: screen.Size{Cols: h.Width, Rows: h.Height}, Emulation: h.Emulation}
	if h.Term != nil {
		cast.Size = *h.Term
	}
	if h.Version != 2 && h.Version != 3 {
		return nil, fmt.Errorf("asciicast version %d is not supported; 2 and 3 are", h.Version)
	}
	if err := cast.Size.Validate(); err != nil {
		return nil, fmt.Errorf("line 1: %w", err)
	}
	var clock time.Duration
	number := 1
	for line := range bytes.Lines(rest) {
		number++
		text := bytes.TrimSpace(line)
		if len(text) == 0 || text[0] == '#' {
			continue
		}
		e, err := parseEvent(text)
		if err != nil && !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if h.Version == 3 { // times are intervals
			clock += e.At
			e.At = clock
		}
		cast.Events = append(cast.Events, e)
	}
	return cast, nil
}

func parseEvent(line []byte) (Event, error) {
	var e Event
	var seconds float64
	var fields []json.RawMessage
	if json.Unmarshal(line, &fields) != nil || len(fields) != 3 ||
		json.Unmarshal(fields[0], &seconds) != nil || json.Unmarshal(fields[1], &e.Code) != nil {
		return e, errors.New("expected an event, as [time, code, data]")
	}
	if err := json.Unmarshal(fields[2], &e.Data); err != nil && (e.Code == Output || e.Code == Resize) {
		return e, errors.New("an event's data must be a string")
	}
	e.At = time.Duration(seconds*1e6+0.5) * time.Microsecond
	if e.Code == Resize {
		_, err := screen.ParseSize(e.Data)
		return e, err
	}
	return e, nil
}

// Apply gives the event to an emulator.
func (e Event) Apply(emulator *screen.Emulator) {
	switch e.Code {
	case Output:
		_, _ = emulator.Write([]byte(e.Data)) // never fails
		emulator.TakeReplies()
		emulator.TakeText(nil)
	case Resize:
		size, _ := screen.ParseSize(e.Data) // Parse has checked it
		_ = emulator.Resize(size)
	case Input, Marker:
	}
}
