package record

import (
	"errors"
	"time"

	"github.com/assay/assay/internal/asciicast"
	"github.com/assay/assay/internal/keystroke"
	"github.com/assay/assay/ptydriver/screen"
)

// castSource takes the input of an asciicast. After each input it sleeps for as long as the program went on writing.
func castSource(cast *asciicast.Cast) (*source, error) {
	// The recorder itself waits for what comes sooner than this.
	const prompt = 100 * time.Millisecond
	s := &source{command: cast.Command, shell: cast.Shell, size: cast.Size}
	var decoder keystroke.Decoder
	var mouse Mouse
	var inputAt, outputAt time.Duration
	catchUp := func(now time.Duration) {
		if writing := outputAt - inputAt; writing > prompt {
			s.sleep(writing + writing/2)
		}
		inputAt = now
	}
	hasInput := false
	for _, e := range cast.Events {
		switch e.Code {
		case asciicast.Output:
			outputAt = e.At
		case asciicast.Resize:
			size, _ := screen.ParseSize(e.Data) // Parse has checked it
			catchUp(e.At)
			s.give(Input{Kind: Resize, Size: size})
		case asciicast.Input:
			for _, stroke := range decoder.Decode(e.Data) {
				hasInput = true
				catchUp(e.At)
				s.giveStroke(stroke, &mouse)
			}
		case asciicast.Marker:
			s.leaveOut("markers")
		}
	}
	catchUp(0)
	if !hasInput {
		return nil, errors.New("this asciicast has no input; asciinema keeps that with --stdin, or --capture-input")
	}
	return s, nil
}

func (s *source) giveStroke(stroke keystroke.Stroke, mouse *Mouse) {
	switch stroke.Kind {
	case keystroke.Press:
		s.give(Input{Kind: Press, Key: stroke.Key})
	case keystroke.Paste:
		s.give(Input{Kind: Paste, Text: stroke.Text})
	case keystroke.WheelUp:
		s.give(Input{Kind: ScrollUp, At: stroke.At})
	case keystroke.WheelDown:
		s.give(Input{Kind: ScrollDown, At: stroke.At})
	case keystroke.ButtonDown:
		if stroke.Button != "left" {
			s.leaveOut("clicks with the %s button", stroke.Button)
			return
		}
		mouse.Down(stroke.At)
	case keystroke.ButtonUp:
		s.give(mouse.Up(stroke.At)...)
	case keystroke.Unknown:
		s.leaveOut("the input %q, which names no key", stroke.Text)
	case keystroke.Move:
	}
}
