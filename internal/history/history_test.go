package history_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// stored makes a project with one real run: 50 cases tried twice, of which 5 flake. It
// copies that run until there are as many as asked for.
func stored(tb testing.TB, count int) (root string) {
	tb.Helper()
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	root = tb.TempDir()
	var file bytes.Buffer
	for i := range 50 {
		command := "true"
		if i < 5 {
			command = fmt.Sprintf(`mkdir "$ASSAY_ROOT/once%d"`, i)
		}
		fmt.Fprintf(&file, "---\nid: c%d\nsteps: [run: '%s']\n", i, command)
	}
	must(os.WriteFile(filepath.Join(root, "assay.yaml"), nil, 0o600))
	must(os.WriteFile(filepath.Join(root, "c.assay.yaml"), file.Bytes(), 0o600))
	project, err := runner.Load(root)
	must(err)
	selected, err := project.Select(cases.Filter{})
	must(err)
	run, err := runner.Start(tb.Context(), project, selected, runner.Options{Repeat: 2, Workers: 1})
	must(err)
	id := run.Wait(nil).Run
	events, err := os.ReadFile(runs.At(root, id).Path(event.EventsFile))
	must(err)
	for i := 1; i < count; i++ {
		copied := runs.At(root, fmt.Sprintf("%s%04d", id, i))
		must(os.Mkdir(copied.Dir, 0o700))
		must(os.WriteFile(copied.Path(event.EventsFile), events, 0o600))
	}
	return root
}

func flakes(tb testing.TB, root string) (all []history.Flake) {
	tb.Helper()
	if err := history.Use(tb.Context(), root, func(x *history.Index) (err error) {
		all, err = x.Flakes()
		return err
	}); err != nil {
		tb.Fatal(err)
	}
	return all
}

func TestTheIndexFollowsTheRuns(t *testing.T) {
	root := stored(t, 3)
	want := func(when string, attempts int) {
		t.Helper()
		if got := flakes(t, root); len(got) != 5 || got[0].Attempts != attempts || got[0].Failures != attempts/2 {
			t.Fatalf("%s: %+v", when, got)
		}
	}
	want("at first", 6)
	all, err := runs.List(root)
	if err == nil {
		err = os.RemoveAll(all[0].Dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	want("with a run removed", 4)
	if err := os.Truncate(filepath.Join(root, history.File), 5000); err != nil {
		t.Fatal(err)
	}
	want("with the index cut short", 4)
}

func BenchmarkFlakesAmong100000Attempts(b *testing.B) {
	root := stored(b, 1000)
	b.Run("rebuilding", func(b *testing.B) {
		for b.Loop() {
			_ = os.Remove(filepath.Join(root, history.File)) // at first there is none
			flakes(b, root)
		}
	})
	b.Run("indexed", func(b *testing.B) {
		for b.Loop() {
			flakes(b, root)
		}
	})
}
