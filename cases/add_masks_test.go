package cases_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/assay/assay/cases"
)

func addMask(t *testing.T, content string) (string, error) {
	t.Helper()
	p := files{"c.assay.yaml": content}.load(t)
	err := cases.AddMasks(p.Cases[0].Snapshots()[0], cases.RegexMask(`it's \d+`))
	data, readErr := os.ReadFile(p.Files[0])
	if readErr != nil {
		t.Fatal(readErr)
	}
	return string(data), err
}

func TestAddMasksKeepsCommentsAndLayout(t *testing.T) {
	const head, tail, mask = "# é top\nmatrix: {n: [1]}\ntrigger:   {run: x}   # odd\nsteps:\n\n", "\n\n  # last\n  - press: q\n", `'it''s \d+'`
	for before, after := range map[string]string{
		"  - snapshot: menu  # why":                                     "  - snapshot: {name: menu, mask: [M]}  # why",
		`  - {name: é, snapshot: "a \" b"}`:                             `  - {name: é, snapshot: {name: "a \" b", mask: [M]}}`,
		"  - snapshot: m-${{ matrix.n }}":                               "  - snapshot: {name: 'm-${{ matrix.n }}', mask: [M]}",
		"  - snapshot: {name: m, region: {row: 2} }":                    "  - snapshot: {name: m, region: {row: 2}, mask: [M] }",
		"  - snapshot: {mask: ['}]'], name: m}":                         "  - snapshot: {mask: ['}]', M], name: m}",
		"  - snapshot: {name: m, mask: []}":                             "  - snapshot: {name: m, mask: [M]}",
		"  - snapshot:\n      name: m # why":                            "  - snapshot:\n      name: m # why\n      mask: [M]",
		"  - snapshot:\n      mask: a{2}\n      name: m":                "  - snapshot:\n      mask: ['a{2}', M]\n      name: m",
		"  - snapshot:\n      mask:\n      - row: 1 # a\n      name: m": "  - snapshot:\n      mask:\n      - row: 1 # a\n      - M\n      name: m",
		"  - run: {command: x, snapshot: out}":                          "  - run: {command: x, snapshot: {name: out, mask: [M]}}",
	} {
		want := head + strings.ReplaceAll(after, "M", mask) + tail
		utf16 := func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
			return s
		}
		for _, saved := range []func(string) string{strings.Clone, utf16} {
			if got, err := addMask(t, saved(head+before+tail)); got != saved(want) || err != nil {
				t.Errorf("%s\ngot (%v):\n%s", before, err, got)
			}
		}
	}
}

func TestAddMasksRefusesWhatItCannotDoSafely(t *testing.T) {
	const content = "trigger: {run: x}\nsteps:\n  - snapshot: >-\n      menu\n"
	if got, err := addMask(t, content); got != content || err == nil || !strings.Contains(err.Error(), `by hand: mask: ['it''s \d+']`) {
		t.Errorf("%v\n%s", err, got)
	}
}
