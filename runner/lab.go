package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// Lab lets an experiment make attempts at one case. One goroutine may use it, until the
// experiment returns.
type Lab struct {
	Case *cases.Case
	// Run is the run's id, under which the attempts' evidence is stored.
	Run string

	ctx context.Context
	leg *leg
	// outcomeUnknown says that an action may or may not have taken effect, so nothing more is tried.
	outcomeUnknown bool
	workers        []*worker
	attempts       []event.Attempt
	// numbered counts the attempts that the case had before the lab.
	numbered int
}

func (w *worker) newLab(ctx context.Context, l *leg) *Lab {
	return &Lab{Case: l.Case, Run: w.run.id, ctx: ctx, leg: l, workers: []*worker{w}}
}

func (l *Lab) close() {
	for _, extra := range l.workers[1:] {
		extra.close()
	}
}

func (w *worker) experiment(ctx context.Context, p *leg) event.Result {
	lab := w.newLab(ctx, p)
	defer lab.close()
	diagnosis := w.run.options.Experiment(lab)
	if len(lab.attempts) == 0 {
		return p.notRun(interrupted())
	}
	result := p.conclude(lab.attempts)
	if result.Verdict == event.Pass && lab.Stopped() {
		result = p.notRun(interrupted())
	}
	w.runControls(ctx, p, &result, len(lab.attempts))
	result.Attempts = lab.attempts
	result.Disturbance = nil
	result.Snapshots = w.run.propose(slices.DeleteFunc(slices.Clone(lab.attempts), func(a event.Attempt) bool { return a.Disturbance != nil }))
	if diagnosis != nil {
		result.Cause = diagnosis.Cause
		result.Diagnosis = diagnosis
	}
	return result
}

// Stopped reports whether the run has been interrupted, or an action's outcome is unknown.
// Try then does nothing.
func (l *Lab) Stopped() bool { return l.ctx.Err() != nil || l.outcomeUnknown }

// Others lists the project's other cases that can run.
func (l *Lab) Others() []string {
	var ids []string
	for _, c := range l.workers[0].run.project.Cases {
		if c != l.Case && l.other(c).refusal == nil {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Try makes an attempt, undisturbed if d is nil, or several if d has copies. It leaves
// out any that an interrupt cut short.
func (l *Lab) Try(d *event.Disturbance) []Trial {
	if l.Stopped() {
		return nil
	}
	return slices.DeleteFunc(l.try(d), func(t Trial) bool { return t.Reason == event.Interrupted })
}

func (l *Lab) try(d *event.Disturbance) []Trial {
	trials := l.atOnce(l.leg, d, func(i int) int { return l.numbered + len(l.attempts) + i + 1 })
	for _, t := range trials {
		l.attempts = append(l.attempts, t.Attempt)
	}
	return trials
}

// atOnce makes the attempts that a disturbance calls for. number gives the number of each copy.
func (l *Lab) atOnce(of *leg, d *event.Disturbance, number func(i int) int) []Trial {
	run := l.workers[0].run
	copies := 1
	if d != nil {
		copies = max(d.Copies, 1)
		for _, id := range d.After {
			if i := slices.IndexFunc(run.project.Cases, func(c *cases.Case) bool { return c.ID == id }); i >= 0 {
				l.prelude(run.project.Cases[i])
			}
		}
	}
	for len(l.workers) < copies {
		l.workers = append(l.workers, &worker{run: run})
		_, _ = l.workers[len(l.workers)-1].processes() // so that the copies start together; the attempt reports any error
	}
	trials := make([]Trial, copies)
	var all sync.WaitGroup
	for i := range trials {
		all.Go(func() { trials[i] = l.workers[i].attempt(l.ctx, of, number(i), d) })
	}
	all.Wait()
	for _, t := range trials {
		l.outcomeUnknown = l.outcomeUnknown || t.outcomeUnknown
	}
	return trials
}

// TryAmended is Try for a copy of the case that has an amendment. Its attempts have no number, and no part
// in the case's verdict or history.
func (l *Lab) TryAmended(a cases.Amendment, d *event.Disturbance) ([]Trial, error) {
	_, text, err := l.Case.Amended(a)
	if err != nil {
		return nil, err
	}
	all, err := l.workers[0].run.project.Parse(l.Case.Pos.File, []byte(text))
	i := slices.IndexFunc(all, func(c *cases.Case) bool { return c.ID == l.Case.ID })
	if err != nil || i < 0 || l.Stopped() {
		return nil, cmp.Or(err, errors.New("the copy was not run"))
	}
	amended := *l.leg
	amended.plan = &plan{Case: all[i]}
	return l.atOnce(&amended, d, func(int) int { return 0 }), nil
}

// prelude runs another case for its side effects. Its attempt has no number.
func (l *Lab) prelude(c *cases.Case) {
	w := l.workers[0]
	if p := l.other(c); p.refusal == nil && !l.Stopped() {
		w.attempt(l.ctx, p, 0, &event.Disturbance{Shake: event.Prelude})
	}
}

func (l *Lab) other(c *cases.Case) *leg {
	run := l.workers[0].run
	return run.decide(run.newPlan(cases.Selected{Case: c})).legs[0]
}
