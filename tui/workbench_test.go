package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// The workbench is driven on a real terminal by the cases in testdata/workbench.
// These tests cover what those cannot: every size, and any order of keys.

func TestAKeyHasOneMeaning(t *testing.T) {
	for _, c := range commands {
		for key := range strings.FieldsSeq(c.keys) {
			if commandFor(key) != c {
				t.Errorf("%s is bound to %q and to %q", key, commandFor(key).help, c.help)
			}
		}
	}
}

// loaded returns a workbench on a project of n cases.
func loaded(t testing.TB, n int) *workbench {
	t.Helper()
	var file strings.Builder
	for i := range n {
		fmt.Fprintf(&file, "---\nid: group%d/日本語-case-%d\nscenario: \"a long line with \\e[2J in it, that wraps somewhere\"\nsteps: [run: date]\n", i%50, i)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "c.assay.yaml"), []byte(file.String()+"---\nstesp: []\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	w := newWorkbench(t.Context(), Options{Dir: dir})
	t.Cleanup(w.project.close)
	w.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	w.Update(w.project.load()())
	return w
}

// midRun returns the events of a run with three cases on the go and one failed.
func midRun(w *workbench) eventsMsg {
	wide := strings.Repeat("wide 日本語 ", 8)
	frame, _ := screen.Compose(screen.Size{Cols: 120, Rows: 40}, strings.Split(strings.Repeat(wide+"\n", 39), "\n"), nil)
	var events eventsMsg
	for _, c := range w.project.loaded.Cases[:3] {
		ref := event.Ref{Case: c.ID, Attempt: 1}
		events = append(events, event.AttemptStarted{Ref: ref, Steps: 1}, event.Screen{Ref: ref, Terminal: "main", Frame: frame})
	}
	c := w.project.loaded.Cases[3]
	return append(events, event.CaseFinished{Result: event.Result{
		CaseInfo: event.CaseInfo{ID: c.ID, Hash: c.Hash, Counted: true},
		Outcome:  event.Outcome{Verdict: event.Fail, Failure: &event.Failure{Step: 1, Observed: wide, Screen: frame}},
	}})
}

func press(name string) tea.KeyPressMsg {
	if code, ok := map[string]rune{"tab": tea.KeyTab, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "space": tea.KeySpace, "pgdown": tea.KeyPgDown}[name]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: rune(name[0]), Text: name}
}

func TestEveryViewFillsItsWindowExactly(t *testing.T) {
	w := loaded(t, 60)
	w.run = &run{total: 60, cancel: func() {}}
	w.Update(midRun(w))
	keys := strings.Fields("j k h l g G pgdown tab enter esc esc z space / ? 1 2 3 3 v f n s")
	before := golden.OfText(strings.Repeat("a long line of 日本語 that goes on and on, well past the side\n", 40), nil)
	comparison := review.Compare(before, golden.OfText("another\n"+strings.Repeat("a long line of 日本 that goes on and on, well past the side\n", 40), nil))
	w.Update(queueMsg{checked: true, candidates: []golden.Candidate{
		{Case: "a", Name: "x", Signature: "s", Outcome: golden.Changed}, {Case: "b", Name: "x", Signature: "s", Outcome: golden.Changed},
		{Case: "c\x1b[2J", Name: "x", Doubt: "it failed", Outcome: golden.New},
	}})
	rapid.Check(t, func(t *rapid.T) {
		w.Update(tea.WindowSizeMsg{Width: rapid.IntRange(40, 210).Draw(t, "width"), Height: rapid.IntRange(10, 55).Draw(t, "height")})
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 8).Draw(t, "keys") {
			w.Update(press(key))
			if w.review.diff.Comparison == nil {
				w.Update(comparedMsg{key: w.review.opened, comparison: comparison})
			}
			w.Update(tea.MouseWheelMsg{X: w.width / 2, Y: w.height / 2, Button: tea.MouseWheelDown})
			content := w.View().Content
			lines := strings.Split(content, "\n")
			for _, line := range lines {
				if len(lines) != w.height || ink.Width(line) != w.width || strings.Contains(line, "\x1b[2J") {
					t.Fatalf("%d lines, one %d wide:\n%s", len(lines), ink.Width(line), content)
				}
			}
		}
	})
}

// BenchmarkKey times a key and the frame after it, among 5,000 cases.
func BenchmarkKey(b *testing.B) {
	for name, keys := range map[string]string{"move": "j k", "filter": "/ 4 2 esc"} {
		b.Run(name, func(b *testing.B) {
			w, keys := loaded(b, 5000), strings.Fields(keys)
			for i := 0; b.Loop(); i++ {
				w.Update(press(keys[i%len(keys)]))
				w.View()
			}
		})
	}
}

// BenchmarkOpenQueue times reading a queue of 2,000 candidates and building its first frame.
func BenchmarkOpenQueue(b *testing.B) {
	w := loaded(b, 1)
	for i := range 2000 {
		c := golden.Candidate{Case: fmt.Sprint("case", i), Name: "x", Dir: "baselines", Outcome: golden.Changed, Signature: fmt.Sprint(i % 1000)}
		if err := (golden.Queue{Root: w.options.Dir}).Propose(c); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		w.Update(w.show(w.review)())
		if !strings.Contains(w.View().Content, "2000 candidates") {
			b.Fatal("the queue is not shown")
		}
	}
}
