package runner

import (
	"context"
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
}

func (w *worker) experiment(ctx context.Context, p *leg) event.Result {
	lab := &Lab{Case: p.Case, Run: w.run.id, ctx: ctx, leg: p, workers: []*worker{w}}
	defer func() {
		for _, extra := range lab.workers[1:] {
			extra.close()
		}
	}()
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
		all.Go(func() { trials[i] = l.workers[i].attempt(l.ctx, l.leg, len(l.attempts)+i+1, d) })
	}
	all.Wait()
	for _, t := range trials {
		l.attempts = append(l.attempts, t.Attempt)
		l.outcomeUnknown = l.outcomeUnknown || t.outcomeUnknown
	}
	return slices.DeleteFunc(trials, func(t Trial) bool { return t.Reason == event.Interrupted })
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
