package record_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/runner/event"
)

func from(t *testing.T, files map[string]string, name string) (draft.Saved, error) {
	t.Helper()
	dir := folder(t, files)
	return record.From(t.Context(), filepath.Join(dir, name), record.Options{Dir: dir}, func() {})
}

func TestATapeThatTypesIntoAShell(t *testing.T) {
	t.Parallel()
	const tape = `Output demo.gif
Require cat
Source more.tape
Set Theme "Nord"
Type "sleep 0.3; cat fruit" Enter
Sleep 1s
Type 'echo "Hello, $WHO"' Enter
Wait+Screen /Hello, all/
Type "nosuch" Enter
Wait
Ctrl+D
Sleep 500ms
Type "x"
`
	saved, err := from(t, map[string]string{
		"fruit": "quince\n", "more.tape": `Env WHO "all of you"`,
		"demo.tape": "\ufeff" + strings.ReplaceAll(tape, "\n", "\r\n"),
	}, "demo.tape")
	if err != nil {
		t.Fatal(err)
	}
	wantDraft(t, saved, event.Pass, []string{
		"id: demo", "programs: [cat]", `cat fruit\n"` + "\n  - expect: quince\n", `expect: {regex: "Hello, all"}`,
		"expect: {exit: 127}", "Left out: what only bears on the film (Output, Theme)", "Left out: 1 input",
		`Weak: the shell said "bash: nosuch: command not found"`,
	}, nil)
}

func TestAnAsciicastWithInput(t *testing.T) {
	t.Parallel()
	need(t, "less")
	saved, err := from(t, map[string]string{
		"fruit": "apple\n" + strings.Repeat("pear\n", 20) + "quince\n",
		"a.cast": `{"version": 2, "width": 40, "height": 6, "command": "less fruit"}
[0.1, "o", "apple"]
[0.1, "i", "\u001b[?62c"]
[500, "i", "G"]
[500.01, "o", "quince"]
[501, "m", "a marker"]
[502, "r", "40x30"]
[503, "i", "q"]
`}, "a.cast")
	if err != nil {
		t.Fatal(err)
	}
	wantDraft(t, saved, event.Pass, []string{
		"size: 40x6", "press: G\n  - expect: ", "resize: 40x30", "exit: 0", "Left out: markers",
	}, nil)
}

func TestAFileThatCannotBePlayedNamesTheCause(t *testing.T) {
	t.Parallel()
	const header = `{"version": 2, "width": 40, "height": 6}` + "\n"
	for content, want := range map[string]string{
		header + `[1, "o", "a"]`:            "has no input",
		header + `[1, "i", "rm x\r"]`:       "does not say which program",
		"Enter\nTpye 'b'":                   "line 2: Invalid command: Tpye",
		"Enter\n\x00Enter":                  "line 2 has a NUL",
		"Sleep 1":                           "types nothing",
		"Enter 999999999999":                "more than 20000",
		"Set Shell cmd\nEnter":              `the shell "cmd"`,
		"Require no-such-program\nEnter":    "no-such-program",
		"Enter\nWait+Screen@100ms /absent/": "/absent/, which did not come",
	} {
		saved, err := from(t, map[string]string{"a": content}, "a")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q\n%s", content, err, want, saved.Source)
		}
	}
}
