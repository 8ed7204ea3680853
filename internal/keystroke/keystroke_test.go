package keystroke_test

import (
	"testing"

	"github.com/assay/assay/internal/keystroke"
)

func TestInputIsNamed(t *testing.T) {
	for input, want := range map[string]string{
		"git status\r":                  `"git status" enter`,
		"\x1b[A\x1bOB\x1b[1;5C\x1b[Z":   "up down ctrl+right shift+tab",
		"\x03\x7f\t\x1b":                "ctrl+c backspace tab esc",
		" ":                             "space",
		"G":                             "G",
		"héé":                           `"héé"`,
		"\x1bx\x1b[15~":                 "alt+x f5",
		"\x1b[13;2u":                    "shift+enter",
		"\x1b[200~a\rb\x1b[201~q":       `paste "a\rb" q`,
		"\x1b[<0;5;3M\x1b[<0;5;3m":      "left button at row 3, column 5 release",
		"\x1b[<65;1;1M":                 "wheel down at row 1, column 1",
		"\x1b[12;40R\x1b[?62;22c\x1b[I": "",
		"\x1b]11;rgb:0000/0000/0000\a":  "",
	} {
		if got := keystroke.Name(input); got != want {
			t.Errorf("%q is named %q, want %q", input, got, want)
		}
	}
}

func TestAPasteGoesOnOverPieces(t *testing.T) {
	var d keystroke.Decoder
	first := d.Decode("\x1b[200~one\r")
	second := d.Decode("two\x1b[201~")
	if len(first) != 0 || len(second) != 1 || second[0].Text != "one\rtwo" {
		t.Errorf("got %v, then %v", first, second)
	}
}
