package draft

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// Replays is how many times running a draft must pass to be proved.
const Replays = 3

// Step is one of a draft's. It is either written, or the first of some guesses.
type Step struct {
	Written string
	Guesses []Guess
	// More counts the steps that it stands for besides one, if it uses a flow.
	More int

	// onlyWaits says that it is written, but is there only to keep the next input from coming too soon.
	onlyWaits bool
	// trial says how a check did when the input before it was held back.
	trial trial
}

// Guess is a condition that came true, and that a step could wait for.
type Guess struct {
	Written string
	// Text is what it needs on the screen, if anything.
	Text string
	// Cells are where it looks, if that is known.
	Cells []screen.Point
}

// Saved is a draft that has been written.
type Saved struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// Replay is a pass if the draft was proved, and otherwise the replay that went wrong.
	Replay event.Outcome `json:"replay"`
	// Controls says how its known-bad controls went in that replay.
	Controls []event.Control `json:"controls,omitempty"`
	// Dropped counts the changes that have no check, as nothing in them came again.
	Dropped int `json:"dropped"`
	// Unnoticed has the checks that also hold without the input before them.
	Unnoticed []Unnoticed `json:"unnoticed,omitempty"`
	// Doubts are the other reasons why the draft may pass when the program is broken.
	Doubts []string `json:"doubts,omitempty"`
	// LeftOut says what the draft does not have of the file that it was made from.
	LeftOut   []string `json:"left_out,omitempty"`
	Secrets   []string `json:"secrets,omitempty"`
	Snapshots []string `json:"snapshots,omitempty"`
	Source    string   `json:"-"`
}

// Bench is where a draft is tried, and then saved.
type Bench struct {
	Project *cases.Project
	Dir     string
	// Env is nil for this process's.
	Env []string
	// OnlyProved leaves a draft that cannot be proved unwritten.
	OnlyProved bool
}

// WithoutSnapshot returns a written step, or for a snapshot, which has no baseline in a new case, a wait for the screen
// to settle.
func WithoutSnapshot(written string) string {
	if strings.HasPrefix(written, "snapshot:") || strings.Contains(written, "\nsnapshot:") {
		return "expect: " + settled.Written
	}
	return written
}

// lines writes steps out. In a replay a snapshot, which has no baseline yet, need only settle.
func lines(steps []Step, replay bool) (all []string) {
	for _, s := range steps {
		switch {
		case s.Written == "":
			all = append(all, "expect: "+s.Guesses[0].Written)
		case replay:
			all = append(all, WithoutSnapshot(s.Written))
		default:
			all = append(all, s.Written)
		}
	}
	return all
}

var settled = Guess{Written: "{settled: true}"}

// Parse reads a draft with some steps as a case.
func (b Bench) Parse(d Draft, steps ...string) (*cases.Case, error) {
	d.Steps = steps
	all, err := b.Project.Parse(filepath.Join(b.Dir, "draft"+cases.Suffix), []byte(d.String()))
	if problems, ok := errors.AsType[cases.Problems](err); ok { // their places are in a file that is not there
		var texts []string
		for _, p := range problems {
			texts = append(texts, strings.TrimSuffix(p.Message+"; "+p.Hint, "; "))
		}
		return nil, errors.New(strings.Join(texts, "\n"))
	}
	return all[0], nil
}

// Run runs a draft with some steps, and stores nothing.
func (b Bench) Run(ctx context.Context, d Draft, steps []string, options runner.Options) (event.Result, error) {
	c, err := b.Parse(d, steps...)
	if err != nil {
		return event.Result{}, err
	}
	options.Unstored, options.Env = true, b.Env
	run, err := runner.Start(ctx, b.Project, []cases.Selected{{Case: c, Named: true}}, options)
	if err != nil {
		return event.Result{}, err
	}
	return run.Wait(nil).Cases[0], nil
}

// Save proves a draft with some steps, and writes it. One that cannot be proved is written too, as it
// was given, and says so. origin starts its first remark, as in "Recorded".
func (b Bench) Save(ctx context.Context, d Draft, given []Step, origin string) (Saved, error) {
	steps, result, err := b.proveBothWays(ctx, d, slices.Clone(given))
	outcome := result.Outcome
	if err != nil {
		outcome = event.Outcome{Verdict: event.Blocked, Reason: event.Internal, Failure: &event.Failure{Observed: "the draft has a mistake; assay check shows it"}}
	}
	saved := Saved{Replay: outcome, Controls: result.Controls, Secrets: d.Secrets}
	var remarks []string
	if outcome.Verdict == event.Pass {
		saved.Dropped = len(given) - len(steps)
		saved.Unnoticed, saved.Doubts = b.weaknesses(d, steps)
		saved.Doubts = append(saved.Doubts, d.Doubts...)
		remarks = saved.remarks(origin)
	} else {
		steps = given
		remarks = []string{
			fmt.Sprintf("%s, and NOT proved: its replay gave %s (%s).", origin, outcome.Verdict, outcome.Reason),
		}
	}
	d.Remarks = append(remarks, d.Remarks...)
	d.Steps = lines(steps, false)
	for i, s := range steps {
		if s.trial == heldAnyway {
			d.Steps[i] = withComment(d.Steps[i], "holds without the input before it")
		}
	}
	if c, err := b.Parse(d, d.Steps...); err == nil {
		for _, s := range c.Snapshots() {
			saved.Snapshots = append(saved.Snapshots, s.Name)
		}
	}
	if err = nil; outcome.Verdict == event.Pass || !b.OnlyProved {
		saved.Path, err = d.save(b.Dir, false)
	}
	saved.ID, saved.Source = d.ID, d.String()
	return saved, err
}

func (s Saved) remarks(origin string) []string {
	remarks := []string{
		fmt.Sprintf("%s, and replayed %d times. Its checks are what the program did, right or wrong.", origin, Replays),
	}
	if s.Dropped > 0 {
		remarks = append(remarks,
			"It lacks "+ink.Count(s.Dropped, "check")+" where a replay showed nothing that the recording had.")
	}
	for _, doubt := range s.Doubts {
		remarks = append(remarks, "Weak: "+doubt+".")
	}
	return remarks
}

// withComment leaves a step of several lines as it is, since a comment there could become part of its text.
func withComment(step, comment string) string {
	if strings.Contains(step, "\n") {
		return step
	}
	return step + "  # " + comment
}

// prove replays steps until they pass several times running. A guess that fails gives way to the
// next that the replay also showed. Nothing that is written is changed.
func (b Bench) prove(ctx context.Context, d Draft, steps []Step) ([]Step, event.Result, error) {
	const mostChanges = 10
	for passed, changes := 0, 0; ; {
		result, err := b.Run(ctx, d, lines(steps, true), runner.Options{})
		if err != nil {
			return nil, result, err
		}
		if result.Verdict == event.Pass {
			if passed++; passed == Replays {
				return steps, result, nil
			}
			continue
		}
		if at := waitThatStopsControl(steps, result); at >= 0 {
			steps[at] = Step{Guesses: []Guess{settled}}
			passed = 0
			continue
		}
		f := result.Failure
		at := indexOf(steps, f.Step)
		if changes++; changes > mostChanges || result.Reason == event.Interrupted || at < 0 || steps[at].Written != "" {
			return nil, result, nil
		}
		failed := &steps[at]
		failed.trial = untried
		failed.Guesses = slices.DeleteFunc(slices.Clone(failed.Guesses[1:]), func(g Guess) bool { return g.Text != "" && !showed(f, g.Text) })
		if passed = 0; len(failed.Guesses) == 0 {
			steps = slices.Delete(steps, at, at+1)
		}
	}
}

// waitThatStopsControl finds a wait for text that a broken target does not show, and that so keeps a control from
// getting to where it must fail. It returns -1 if there is none.
func waitThatStopsControl(steps []Step, result event.Result) int {
	if result.Reason != event.ControlNotFailed {
		return -1
	}
	at := indexOf(steps, result.Controls[len(result.Controls)-1].Step)
	if at < 0 || !steps[at].onlyWaits && (steps[at].Written != "" || steps[at].Guesses[0].Written == settled.Written) {
		return -1
	}
	return at
}

// indexOf finds a step by its number in a result, or returns -1.
func indexOf(steps []Step, number int) int {
	for i, s := range steps {
		if number > 0 && number <= 1+s.More {
			return i
		}
		number -= 1 + s.More
	}
	return -1
}

func showed(f *event.Failure, text string) bool {
	return f.Screen != nil && len(f.Screen.Find(text, screen.Rect{})) > 0 || f.Page != nil && strings.Contains(f.Page.Tree, text)
}
