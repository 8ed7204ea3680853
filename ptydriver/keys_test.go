package ptydriver

import (
	"testing"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

func TestEncodeKey(t *testing.T) {
	for name, group := range map[string]struct {
		modes screen.Modes
		want  map[string]string
	}{
		"legacy": {screen.Modes{}, map[string]string{
			"a": "a", "A": "A", "é": "é", "enter": "\r", "backspace": "\x7f", "esc": "\x1b", "shift+tab": "\x1b[Z",
			"ctrl+a": "\x01", "ctrl+space": "\x00", "ctrl+]": "\x1d", "alt+b": "\x1bb", "ctrl+alt+c": "\x1b\x03", "shift+enter": "\r",
			"up": "\x1b[A", "end": "\x1b[F", "ctrl+left": "\x1b[1;5D", "delete": "\x1b[3~", "pagedown": "\x1b[6~",
			"f1": "\x1bOP", "shift+f4": "\x1b[1;2S", "f5": "\x1b[15~", "alt+f12": "\x1b[24;3~",
		}},
		"shifted keys": {screen.Modes{},
			map[string]string{"shift+1": "!", "alt+shift+,": "\x1b<", "ctrl+shift+2": "\x00", "ctrl+shift+a": "\x01"}},
		"shifted keys, modifyOtherKeys 2": {screen.Modes{OtherKeys: 2}, map[string]string{
			"<": "<", "ctrl+!": "\x1b[27;6;33~", "ctrl+shift+1": "\x1b[27;6;33~",
		}},
		"shifted keys, kitty": {screen.Modes{KittyKeys: 1},
			map[string]string{"<": "<", "shift+1": "!", "alt+<": "\x1b[44;4u", "ctrl+shift+1": "\x1b[49;6u"}},
		"shifted keys, kitty with all keys": {screen.Modes{KittyKeys: 1 | 4 | 8 | 16},
			map[string]string{"?": "\x1b[47:63;2;63u"}},
		"application cursor keys": {screen.Modes{Flags: screen.AppCursorKeys}, map[string]string{
			"up": "\x1bOA", "home": "\x1bOH", "shift+up": "\x1b[1;2A",
		}},
		"modifyOtherKeys 1": {screen.Modes{OtherKeys: 1}, map[string]string{"ctrl+a": "\x01", "alt+a": "\x1ba", "ctrl+enter": "\x1b[27;5;13~"}},
		"modifyOtherKeys 2": {screen.Modes{OtherKeys: 2}, map[string]string{"a": "a", "A": "A", "ctrl+a": "\x1b[27;5;97~", "shift+tab": "\x1b[Z"}},
		"kitty, disambiguate": {screen.Modes{KittyKeys: 1, Flags: screen.AppCursorKeys}, map[string]string{
			"a": "a", "A": "A", "enter": "\r", "tab": "\t", "backspace": "\x7f", "esc": "\x1b[27u", "ctrl+c": "\x1b[99;5u",
			"shift+tab": "\x1b[9;2u", "ctrl+shift+a": "\x1b[97;6u", "up": "\x1b[A", "f1": "\x1b[P", "f3": "\x1b[13~", "super+delete": "\x1b[3;9~",
		}},
		"kitty, event types": {screen.Modes{KittyKeys: 3}, map[string]string{"a": "a\x1b[97;1:3u", "enter": "\r", "up": "\x1b[A\x1b[1;1:3A"}},
		"kitty, all keys": {screen.Modes{KittyKeys: 1 | 4 | 8 | 16}, map[string]string{
			"a": "\x1b[97;;97u", "A": "\x1b[97:65;2;65u", "enter": "\x1b[13u", "ctrl+a": "\x1b[97;5u",
		}},
	} {
		for spelt, want := range group.want {
			k, err := key.Parse(spelt)
			if got := encodeKey(k, group.modes); got != want || err != nil {
				t.Errorf("%s: %s is %q (%v), want %q", name, spelt, got, err, want)
			}
		}
	}
}

func TestEncodeMouse(t *testing.T) {
	release := mouseEvent{kind: mouseRelease, button: Right, at: screen.Point{Row: 1, Col: 99}}
	for flags, want := range map[screen.Flags]string{
		screen.MousePress:                      "",
		screen.MouseClick:                      "\x1b[M#\x84\"",
		screen.MouseClick | screen.MouseUTF8:   "\x1b[M#\u0084\"",
		screen.MouseClick | screen.MouseURXVT:  "\x1b[35;100;2M",
		screen.MouseClick | screen.MouseSGR:    "\x1b[<2;100;2m",
		screen.MouseClick | screen.MousePixels: "\x1b[<2;796;24m",
	} {
		frame := screen.NewFrame(screen.Size{Cols: 300, Rows: 5})
		frame.Modes.Flags = flags
		if got, err := encodeMouse(release, Observation{Frame: frame}); got != want || err != nil {
			t.Errorf("modes %b: %q (%v), want %q", flags, got, err, want)
		}
	}
}
