package adb

import (
	"strings"
	"testing"
)

// What the device makes of the commands must be the text.
func FuzzTyping(f *testing.F) {
	f.Add("100%s of %%s, % s\n")
	f.Fuzz(func(t *testing.T, text string) {
		inputs, err := typing(text)
		var typed strings.Builder
		for _, in := range inputs {
			if in[0] == "text" {
				typed.WriteString(strings.ReplaceAll(in[1], "%s", " "))
			} else {
				typed.WriteString(map[string]string{"KEYCODE_ENTER": "\n", "KEYCODE_TAB": "\t"}[in[1]])
			}
		}
		if err == nil && typed.String() != strings.ReplaceAll(text, "\r\n", "\n") {
			t.Fatalf("%q arrives as %q", text, typed.String())
		}
	})
}
