// Package assaytest runs cases, and takes snapshots of a terminal, from go test. Evidence, baselines
// and candidates are the same as the assay command's, so assay review decides on them.
//
// Only a pass passes. A case that does not count, such as a draft, is skipped.
package assaytest

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/failtext"
)

// Run runs the cases under a folder, or in a file, each as a subtest named by its id. Those that go
// test -run leaves out are not run. It returns when all have ended.
func Run(t *testing.T, path string) {
	t.Helper()
	RunWith(t, path, runner.Options{})
}

// RunWith is [Run] with options.
func RunWith(t *testing.T, path string, options runner.Options) {
	t.Helper()
	project, err := runner.Load(".", path)
	if err != nil {
		t.Fatal(err)
	}
	all, err := project.Select(cases.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	// Each subtest is started, to learn whether it is wanted, and then waits for its result.
	var wanted []cases.Selected
	var subtests sync.WaitGroup
	results := map[string]chan event.Result{}
	runID := ""
	for _, c := range all {
		result := make(chan event.Result, 1)
		entered := make(chan bool, 2)
		subtests.Go(func() {
			t.Run(c.ID, func(t *testing.T) {
				entered <- true
				r := <-result
				judge(t, r, runID)
			})
			entered <- false
		})
		if <-entered {
			wanted = append(wanted, c)
			results[c.ID] = result
		}
	}
	defer subtests.Wait()
	if len(wanted) == 0 {
		return
	}
	run, err := runner.Start(t.Context(), project, wanted, options)
	if err != nil {
		for _, result := range results {
			result <- event.Result{CaseInfo: event.CaseInfo{Counted: true}, Outcome: event.Outcome{Verdict: event.Blocked, Failure: &event.Failure{Observed: err.Error()}}}
		}
		return
	}
	run.Wait(func(e event.Event) {
		switch e := e.(type) {
		case event.RunStarted:
			runID = e.Run
		case event.Notice:
			t.Log(e.Message)
		case event.CaseFinished:
			results[e.ID] <- e.Result
		}
	})
	// go test does not see what a target is made from, but keeps no result of a test that opened a file so new.
	if file, err := os.Open(filepath.Join(project.Root, event.RunsDir, runID, event.EventsFile)); err == nil {
		_ = file.Close()
	}
}

func judge(t *testing.T, r event.Result, run string) {
	t.Helper()
	if r.Verdict == event.Pass {
		return
	}
	f := cmp.Or(r.Failure, &event.Failure{Location: r.Location})
	if !r.Counted {
		t.Skipf("not counted; %s (%s): %s", r.Verdict, r.Reason, f.Observed)
	}
	t.Errorf("%s: %s (%s)\n%sinspect: assay show %s %s",
		f.Location, r.Verdict, r.Reason, failtext.Of(f), run, r.ID)
}
