package adb

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/runner/backend"
)

var keycodes = map[string]string{
	"Enter": "ENTER", "Tab": "TAB", "Backspace": "DEL", "Delete": "FORWARD_DEL", "Insert": "INSERT", "Escape": "BACK", " ": "SPACE",
	"ArrowUp": "DPAD_UP", "ArrowDown": "DPAD_DOWN", "ArrowLeft": "DPAD_LEFT", "ArrowRight": "DPAD_RIGHT", "Home": "MOVE_HOME", "End": "MOVE_END",
	"PageUp": "PAGE_UP", "PageDown": "PAGE_DOWN", "Shift": "SHIFT_LEFT", "Control": "CTRL_LEFT", "Alt": "ALT_LEFT", "Meta": "META_LEFT",
}

func keycode(key string) string {
	if code, named := keycodes[key]; named {
		key = code
	}
	return "KEYCODE_" + strings.ToUpper(key)
}

// input is the arguments of one input command on the device.
type input []string

func unsupported(what string) error { return fmt.Errorf("%w: %s", backend.ErrUnsupported, what) }

// typing returns the commands that type text. "input text" reads %s as a space, so those two
// characters go in separate commands.
func typing(text string) (inputs []input, err error) {
	const longest = 200
	piece := ""
	flush := func() {
		if piece != "" {
			inputs = append(inputs, input{"text", strings.ReplaceAll(piece, " ", "%s")})
			piece = ""
		}
	}
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t':
			flush()
			inputs = append(inputs, input{"keyevent", keycode(map[rune]string{'\n': "Enter", '\t': "Tab"}[r])})
			continue
		case r > unicode.MaxASCII || unicode.IsControl(r):
			return nil, unsupported("adb types only ASCII, so nothing was typed")
		case r == 's' && strings.HasSuffix(piece, "%"), len(piece) == longest:
			flush()
		}
		piece += string(r)
	}
	flush()
	return inputs, nil
}

func pressing(a backend.Action) ([]input, error) {
	_, named := keycodes[a.Key]
	switch {
	case a.Key == "Escape" && slices.Equal(a.Modifiers, []string{"Alt"}):
		return []input{{"keyevent", "KEYCODE_HOME"}}, nil
	case len(a.Modifiers) > 0:
		chord := input{"keycombination"}
		for _, key := range append(slices.Clone(a.Modifiers), a.Key) {
			chord = append(chord, keycode(key))
		}
		return []input{chord}, nil
	case named || utf8.RuneCountInString(a.Key) > 1:
		return []input{{"keyevent", keycode(a.Key)}}, nil
	}
	return typing(a.Key)
}

func at(verb string, spots ...backend.Spot) input {
	in := input{verb}
	for _, s := range spots {
		in = append(in, strconv.Itoa(int(s.X)), strconv.Itoa(int(s.Y)))
	}
	return in
}

func (d *device) inputs(a backend.Action) ([]input, error) {
	const slowly, longPress = "600", "1000"
	switch a.Kind {
	case backend.Click:
		if a.Button == "right" {
			return []input{append(at("swipe", a.At, a.At), longPress)}, nil
		} else if a.Button == "middle" || len(a.Modifiers) > 0 || a.Times > 1 {
			return nil, unsupported("adb can tap once, or with the right button press long")
		}
		return []input{at("tap", a.At)}, nil
	case backend.Drag:
		return []input{append(at("swipe", a.At, a.To), slowly)}, nil
	case backend.Wheel: // a finger goes the other way
		to := backend.Spot{X: min(max(a.At.X-a.To.X, 0), d.bounds.W-1), Y: min(max(a.At.Y-a.To.Y, 0), d.bounds.H-1)}
		return []input{append(at("swipe", a.At, to), slowly)}, nil
	case backend.Press:
		return pressing(a)
	case backend.Insert:
		return typing(a.Text)
	case backend.Fill:
		inputs := []input{at("tap", a.At)}
		if field := d.nodes[a.At.Ref]; field != nil && field.Value != nil && *field.Value != "" {
			inputs = append(inputs, append(input{"keyevent", keycode("End")}, slices.Repeat([]string{keycode("Backspace")}, utf8.RuneCountInString(*field.Value))...))
		}
		typed, err := typing(a.Text)
		return append(inputs, typed...), err
	}
	return nil, unsupported("adb cannot " + string(a.Kind))
}

func (d *device) Act(ctx context.Context, a backend.Action) error {
	inputs, err := d.inputs(a)
	for i := 0; i < len(inputs) && err == nil; i++ {
		err = d.shell(ctx, append([]string{"input"}, inputs[i]...)...)
	}
	return err
}
