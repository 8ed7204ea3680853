package record

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// Replays is how many times running a draft must pass to be proved.
const Replays = 3

// Saved is a draft that has been written.
type Saved struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Replay is a pass if the draft was proved, and otherwise the replay that went wrong.
	Replay event.Outcome `json:"replay"`
	// Dropped counts the changes that have no check, as nothing in them came again.
	Dropped   int      `json:"dropped"`
	Secrets   []string `json:"secrets,omitempty"`
	Snapshots []string `json:"snapshots,omitempty"`
	Source    string   `json:"-"`
}

// lines writes steps out. In a replay a snapshot, which has no baseline yet, need only settle.
func lines(steps []step, replay bool) (all []string) {
	for _, s := range steps {
		switch {
		case s.written == "":
			all = append(all, "expect: "+s.guesses[0].written)
		case replay && strings.HasPrefix(s.written, "snapshot:"):
			all = append(all, "expect: {settled: true}")
		default:
			all = append(all, s.written)
		}
	}
	return all
}

// Save proves what was played and writes it as a draft. One that cannot be proved is written too,
// as it was recorded, and says so.
func (r *Recording) Save(ctx context.Context) (Saved, error) {
	s, env := scriptOf(r.tape), os.Environ()
	if len(s.steps) == 0 {
		s.steps = []step{{written: "expect: {idle: true}"}}
	}
	for i, secret := range s.secrets {
		r.draft.Secrets = append(r.draft.Secrets, secretName(i))
		env = append(slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, secretName(i)+"=") }), secretName(i)+"="+secret)
	}
	steps, outcome, err := r.prove(ctx, slices.Clone(s.steps), env)
	if err != nil {
		outcome = event.Outcome{Verdict: event.Blocked, Reason: event.Internal, Failure: &event.Failure{Observed: "the draft has a mistake; assay check shows it"}}
	}
	saved := Saved{Replay: outcome, Secrets: r.draft.Secrets, Snapshots: s.snapshots}
	r.draft.Remarks = []string{fmt.Sprintf("Recorded, and replayed %d times. Its checks are what the program did, right or wrong.", Replays)}
	if outcome.Verdict != event.Pass {
		steps, r.draft.Remarks = s.steps, []string{fmt.Sprintf("Recorded, and NOT proved: its replay gave %s (%s).", outcome.Verdict, outcome.Reason)}
	} else if saved.Dropped = len(s.steps) - len(steps); saved.Dropped > 0 {
		r.draft.Remarks = append(r.draft.Remarks, "It lacks "+ink.Count(saved.Dropped, "check")+" where a replay showed nothing that the recording had.")
	}
	r.draft.Steps = lines(steps, false)
	saved.Path, err = r.draft.Save(r.dir)
	saved.ID, saved.Source = r.draft.ID, r.draft.String()
	return saved, err
}

// prove replays steps until they pass several times running. A guess that fails gives way to the
// next that the replay also showed. Nothing that the person did or marked is changed.
func (r *Recording) prove(ctx context.Context, steps []step, env []string) ([]step, event.Outcome, error) {
	const mostChanges = 10
	for passed, changes := 0, 0; ; {
		result, err := r.run(ctx, lines(steps, true), runner.Options{Unstored: true, Env: env})
		if err != nil {
			return nil, event.Outcome{}, err
		}
		if result.Verdict == event.Pass {
			if passed++; passed == Replays {
				return steps, result.Outcome, nil
			}
			continue
		}
		f := result.Failure
		if changes++; changes > mostChanges || result.Reason == event.Interrupted || f == nil || f.Step == 0 || f.Screen == nil || steps[f.Step-1].written != "" {
			return nil, result.Outcome, nil
		}
		failed := &steps[f.Step-1]
		failed.guesses = slices.DeleteFunc(slices.Clone(failed.guesses[1:]), func(c condition) bool { return c.text != "" && shows(f.Screen, c.text) == 0 })
		if passed = 0; len(failed.guesses) == 0 {
			steps = slices.Delete(steps, f.Step-1, f.Step)
		}
	}
}
