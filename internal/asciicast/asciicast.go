// Package asciicast reads terminal recordings in asciinema's formats 1, 2 and 3.
package asciicast

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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
	// At counts from the start, in every format.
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
	// Command is what was recorded, if that was not the Shell. A recording need name neither.
	Command, Shell string
}

type header struct {
	Version       int
	Width, Height int
	Term          *screen.Size
	Emulation     screen.Options
	Command       string
	Env           struct {
		Shell string
	}
	// Stdout holds the frames of version 1, which is a single object.
	Stdout []json.RawMessage
}

// ErrNotCast says that the data does not start as a recording does.
var ErrNotCast = errors.New("not an asciicast")

// Parse reads a recording. A last line that was cut short is left out.
func Parse(data []byte) (*Cast, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	var h header
	err := decoder.Decode(&h)
	if err != nil && brokenStart.Match(data) {
		return nil, fmt.Errorf("this starts as an asciicast, but its JSON is broken: %w", err)
	}
	if err != nil || h.Version == 0 || h.Width == 0 && h.Term == nil && !brokenStart.Match(data) {
		return nil, ErrNotCast
	}
	cast := &Cast{
		Size: screen.Size{Cols: h.Width, Rows: h.Height}, Emulation: h.Emulation,
		Command: h.Command, Shell: h.Env.Shell,
	}
	if h.Term != nil {
		cast.Size = *h.Term
	}
	if h.Version < 1 || h.Version > 3 {
		return nil, fmt.Errorf("asciicast version %d is not supported; 1, 2 and 3 are", h.Version)
	}
	if err := cast.Size.Validate(); err != nil {
		return nil, fmt.Errorf("line 1: %w", err)
	}
	if h.Version == 1 {
		cast.Events, err = parseFrames(h.Stdout)
	} else {
		cast.Events, err = parseLines(data, int(decoder.InputOffset()))
	}
	if err != nil {
		return nil, err
	}
	if h.Version != 2 { // each time counts from the event before it
		for i := 1; i < len(cast.Events); i++ {
			cast.Events[i].At += cast.Events[i-1].At
		}
	}
	return cast, nil
}

// brokenStart matches the first keys that asciinema writes, so that a damaged recording is not drawn as its source.
var brokenStart = regexp.MustCompile(`^\s*\{\s*"version"\s*:\s*[123]\s*,\s*"(width|term)"\s*:`)

// parseFrames reads the output of version 1.
func parseFrames(frames []json.RawMessage) ([]Event, error) {
	events := make([]Event, len(frames))
	for i, frame := range frames {
		var seconds float64
		var fields []json.RawMessage
		if json.Unmarshal(frame, &fields) != nil || len(fields) != 2 ||
			json.Unmarshal(fields[0], &seconds) != nil || json.Unmarshal(fields[1], &events[i].Data) != nil {
			return nil, fmt.Errorf("frame %d of stdout: expected [delay, text]", i+1)
		}
		events[i].Code = Output
		events[i].At = duration(seconds)
	}
	return events, nil
}

// parseLines reads the events of versions 2 and 3, which start at an offset.
func parseLines(data []byte, offset int) (events []Event, err error) {
	number := bytes.Count(data[:offset], []byte("\n"))
	for line := range bytes.Lines(data[offset:]) {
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
		events = append(events, e)
	}
	return events, nil
}

func duration(seconds float64) time.Duration {
	return time.Duration(seconds*1e6+0.5) * time.Microsecond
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
	e.At = duration(seconds)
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
