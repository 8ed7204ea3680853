package termtest

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/failtext"
	"github.com/assay/assay/runner/internal/store"
)

// startDir is the package's folder, wherever a test goes later.
var startDir, _ = os.Getwd()

// Snapshot waits for a session's screen to settle outside the masks, and holds it to a baseline in the
// folder "baselines" of the test's package. The baseline is named go-test/FOLDER/TEST:NAME. Unless they match, the
// test fails and goes on, and the screen is queued for review.
func Snapshot(t testing.TB, session *ptydriver.Session, name string, masks ...golden.Mask) {
	t.Helper()
	hide := func(f *screen.Frame) *screen.Frame { return golden.Hide(f, masks) }
	evidence, err := session.Expect(t.Context(), ptydriver.Condition{Settled: true, Mask: hide})
	root, rootErr := cases.Root(startDir)
	dir, relErr := filepath.Rel(root, startDir)
	if err = cmp.Or(err, rootErr, relErr); err != nil {
		t.Errorf("the snapshot %s was not taken: %v", name, err)
		return
	}
	snapshot := golden.OfScreen(evidence.Seen.Frame, screen.Rect{}, masks)
	if snapshot.Vacuous() {
		t.Errorf("the masks of the snapshot %s hide everything, so it could not fail", name)
		return
	}
	queue := golden.Queue{Root: root}
	baseline := golden.Load(golden.Ref{
		Dir: filepath.Join(startDir, golden.DirName), Case: path.Join(golden.OfGoTest, dir, t.Name()), Name: name,
	})
	c, diff, file := baseline.Candidate(snapshot)
	c.Dir = path.Join(dir, golden.DirName)
	if t.Failed() {
		c.Doubt = "its test had failed before it"
	}
	if c.Outcome == golden.Matched {
		_ = queue.Propose(c) // review drops a candidate that is out of date
		return
	}
	f := &event.Failure{
		Expected: "the baseline " + c.String(), Observed: "it is " + string(c.Outcome), Screen: evidence.Seen.Frame,
	}
	for _, change := range diff.Changes {
		f.Changes = append(f.Changes, change.String())
	}
	if err := keep(queue, c, file, f); err != nil {
		t.Errorf("%sit could not be queued: %v", failtext.Of(f), err)
		return
	}
	t.Errorf("%sdecide on it with: assay review", failtext.Of(f))
}

// keep stores a run of one result, which holds the candidate.
func keep(queue golden.Queue, c golden.Candidate, file []byte, f *event.Failure) error {
	c.Run = store.NewID(time.Now())
	run, err := store.Create(queue.Root, c.Run)
	if err != nil {
		return err
	}
	c.File = path.Join(event.RunsDir, c.Run, run.Put("1.candidate", file))
	reason := event.ReasonFor(c.Outcome)
	result := event.Result{
		CaseInfo: event.CaseInfo{
			ID: c.Case, Adapter: "pty", Plane: event.D3, DecidedBy: event.Script, Session: event.Fresh, Counted: true,
		},
		Outcome: event.Outcome{
			Verdict: reason.Info().Verdict, Reason: reason, Failure: f, Snapshots: []event.Snapshot{c},
			Diagnostics: event.Diagnostics{Version: 1},
		},
	}
	run.Append(event.RunStarted{
		Version: event.Version, Run: c.Run, Time: c.Time, Cases: []event.CaseInfo{result.CaseInfo},
	})
	run.Append(event.CaseFinished{Result: result})
	run.Append(event.RunFinished{Verdict: result.Verdict})
	run.Close()
	if run.Err() != nil {
		return run.Err()
	}
	return queue.Propose(c)
}
