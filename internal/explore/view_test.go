package explore

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/ptydriver/screen"
)

func TestHints(t *testing.T) {
	for line, want := range map[string]string{
		"n new  d delete  q quit":                "n d q",
		"↑/k up • ↓/j down • / filter • ? more":  "up k down j / ?",
		"^G Help      ^O Write Out ^W Where Is":  "ctrl+g ctrl+o ctrl+w",
		"F1Help  F2Setup F10Quit":                "f1 f2 f10",
		"Stage: <space> | Commit: c | Push: P":   "space c P",
		"(a)dd, [D]elete or <enter> open":        "a D enter",
		"q:quit s:save":                          "q s",
		"Press ctrl+s to save":                   "ctrl+s",
		"   x     Remove the item":               "x",
		"a) Add d) Delete":                       "a d",
		"2. Delete":                              "2",
		"The quick brown fox jumps over the dog": "",
		"> milk":                                 "",
		"- eggs":                                 "",
	} {
		var got []string
		for _, h := range hintsOf(line) {
			if !slices.Contains(got, h.key.String()) {
				got = append(got, h.key.String())
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(want))) {
			t.Errorf("%q hints at %q, want %s", line, got, want)
		}
	}
}

func TestAScreenIsKnownByItsStructure(t *testing.T) {
	id := func(lines ...string) string { return read(screen.OfText(strings.Join(lines, "\n"))).id }
	const bar = "a add  q quit"
	list := id("┌ Books (2) ─┐", "│> Emma      │", "│  Kim       │", "└────────────┘", bar)
	if other := id("┌ Books (1) ─┐", "│> Ulysses   │", "│            │", "└────────────┘", bar); other != list {
		t.Error("other items make another screen")
	}
	if other := id("┌ Films (2) ─┐", "│> Emma      │", "│  Kim       │", "└────────────┘", bar); other == list {
		t.Error("another title makes no other screen")
	}
	if id("┌ Books (2) ─┐", "│> Emma      │", "│  Kim       │", "└────────────┘", "y ok  n no") == list {
		t.Error("other hints make no other screen")
	}
}
