package key

import "testing"

func TestParseForgivesSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"ctrl+c":       {"ctrl+c", "Ctrl-C", "C-c", "^C", "<C-c>", "Control + C"},
		"alt+b":        {"M-b", "Alt+B", "option-b"},
		"G":            {"G", "shift+g"},
		"shift+tab":    {"S-Tab", "BTab", "backtab"},
		"enter":        {"Return", "<CR>", "ENTER"},
		"pagedown":     {"PgDn", "page down", "Page-Down", "page_down"},
		"up":           {"ArrowUp", "Up"},
		"f5":           {"F5"},
		"ctrl+-":       {"ctrl+-", "C--"},
		"+":            {"+"},
		"space":        {" ", "SPC"},
		"ctrl+alt+end": {"M-C-End"},
	} {
		for _, spelt := range append(spellings, want) {
			if k, err := Parse(spelt); err != nil || k.String() != want {
				t.Errorf("%q reads as %q (%v), want %q", spelt, k, err, want)
			}
		}
	}
	for _, bad := range []string{"", "entr", "f13", "f0", "ctrl+", "hyper+a", "ab", "ctrl+ab"} {
		if k, err := Parse(bad); err == nil {
			t.Errorf("%q reads as %q", bad, k)
		}
	}
}
