// Package keystroke reads what a person did from the bytes that a terminal sent to a program.
package keystroke

import (
	"fmt"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// Kind is what a stroke is.
type Kind uint8

// The kinds. Unknown is input that no step of a case can send.
const (
	Unknown Kind = iota
	Press
	Paste
	ButtonDown
	ButtonUp
	Move
	WheelUp
	WheelDown
)

// Stroke is one thing done with the keyboard or the mouse.
type Stroke struct {
	Kind Kind
	Key  key.Key
	// Text is what was pasted, what a key types, or the bytes of unknown input.
	Text string
	At   screen.Point
	// Button is "left", "middle" or "right".
	Button string
}

// Decoder reads input that comes in pieces. A paste may go on over several.
type Decoder struct {
	events  uv.EventDecoder
	pasting bool
	pasted  strings.Builder
}

// Decode returns the strokes in the next piece. It leaves out the terminal's own answers and reports.
func (d *Decoder) Decode(input string) (strokes []Stroke) {
	for rest := []byte(input); len(rest) > 0; {
		if d.pasting {
			text, after, ended := strings.Cut(string(rest), ansi.BracketedPasteEnd)
			d.pasted.WriteString(text)
			if ended {
				strokes = append(strokes, Stroke{Kind: Paste, Text: d.pasted.String()})
				d.pasted.Reset()
				d.pasting = false
			}
			rest = []byte(after)
			continue
		}
		n, e := d.events.Decode(rest)
		n = max(n, 1)
		_, d.pasting = e.(uv.PasteStartEvent)
		strokes = append(strokes, strokesOf(e, string(rest[:n]))...)
		rest = rest[n:]
	}
	return strokes
}

func strokesOf(e uv.Event, raw string) []Stroke {
	unknown := []Stroke{{Text: raw}}
	switch e := e.(type) {
	case uv.KeyPressEvent:
		if strokes := OfKey(e.Text, e.Keystroke()); len(strokes) > 0 {
			return strokes
		}
		return unknown
	case uv.MouseClickEvent:
		return ofMouse(ButtonDown, e.Mouse())
	case uv.MouseReleaseEvent:
		return ofMouse(ButtonUp, e.Mouse())
	case uv.MouseMotionEvent:
		return ofMouse(Move, e.Mouse())
	case uv.MouseWheelEvent:
		if e.Button == uv.MouseWheelUp {
			return ofMouse(WheelUp, e.Mouse())
		}
		if e.Button == uv.MouseWheelDown {
			return ofMouse(WheelDown, e.Mouse())
		}
		return unknown
	case nil, uv.UnknownEvent, uv.UnknownSs3Event:
		return unknown
	}
	return nil
}

// OfKey returns the presses that type a text, or if there is none, the press of a named key.
func OfKey(text, name string) (strokes []Stroke) {
	for _, r := range text {
		strokes = append(strokes, Stroke{Kind: Press, Key: key.Typing(r), Text: string(r)})
	}
	if k, err := key.Parse(name); text == "" && err == nil {
		strokes = append(strokes, Stroke{Kind: Press, Key: k})
	}
	return strokes
}

func ofMouse(kind Kind, m uv.Mouse) []Stroke {
	return []Stroke{{Kind: kind, At: screen.Point{Row: m.Y, Col: m.X}, Button: m.Button.String()}}
}

// Name puts input in words, as in `"hello" enter`. It is empty if a person did nothing.
func Name(input string) string {
	var names []string
	var typed []rune
	endText := func() {
		if len(typed) == 1 {
			names = append(names, key.Typing(typed[0]).String())
		} else if len(typed) > 1 {
			names = append(names, strconv.Quote(string(typed)))
		}
		typed = nil
	}
	for _, s := range new(Decoder).Decode(input) {
		if s.Kind == Press && s.Text != "" {
			typed = append(typed, []rune(s.Text)...)
			continue
		}
		endText()
		names = append(names, s.String())
	}
	endText()
	return strings.Join(names, " ")
}

func (s Stroke) String() string {
	place := fmt.Sprintf("row %d, column %d", s.At.Row+1, s.At.Col+1)
	switch s.Kind {
	case Press:
		return s.Key.String()
	case Paste:
		return "paste " + strconv.Quote(s.Text)
	case ButtonDown:
		return s.Button + " button at " + place
	case ButtonUp:
		return "release"
	case Move:
		return "move to " + place
	case WheelUp:
		return "wheel up at " + place
	case WheelDown:
		return "wheel down at " + place
	case Unknown:
	}
	return "bytes " + strconv.Quote(s.Text)
}
