package ptydriver

import (
	"strings"
	"testing"
)

func TestScriptOf(t *testing.T) {
	for line, want := range map[string]scriptText{
		"/bin/sh -c a|b":               "a|b",
		"bash -euo pipefail -c a|b x":  "a|b",
		"/usr/bin/zsh -fc a|b":         "a|b",
		"bash --norc":                  "",
		"bash --norc --rcfile /x/c -i": "",
		"sh ./tool.sh -c a|b":          "",
		"python3 -c a|b":               "",
	} {
		if got := scriptOf(strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
