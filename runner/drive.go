package runner

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/confine"
	"github.com/assay/assay/runner/internal/terminal"
	"github.com/assay/assay/runner/internal/verdict"
)

// Driver performs an attempt's steps as it is told to, and goes on after one that fails; see [Options.Drive].
// It is not safe for concurrent use.
type Driver struct{ attempt *attempt }

// Use replaces the attempt's steps with those of another version of its case. It refuses if that version would
// run on another adapter, or not at all. The oracles stay those of the first version.
func (d *Driver) Use(c *cases.Case) bool {
	a := d.attempt
	p := a.run.decide(a.run.newPlan(cases.Selected{Case: c, Named: true}))
	defer p.cancel()
	if l := p.legs[0]; l.refusal != nil || l.adapter != a.adapter {
		return false
	}
	a.Steps = c.Steps // the run has its own copy of the case
	return true
}

// Step performs a step, counted from 1. An oracle step must be done in its turn, and only once.
func (d *Driver) Step(ctx context.Context, number int) event.Outcome {
	a := d.attempt
	a.facts.Deferred = nil
	a.record.MovedOnAt = 0
	h := a.step(ctx, number)
	if h == nil {
		h = a.facts.Deferred
	}
	return d.outcomeOf(h)
}

// Finish does what follows the last step: it lets the targets act on their input, and checks the case's oracles.
// It must be called only once.
func (d *Driver) Finish(ctx context.Context) event.Outcome { return d.outcomeOf(d.attempt.finish(ctx)) }

func (d *Driver) outcomeOf(h *verdict.Halt) event.Outcome {
	if h == nil {
		return event.Outcome{Verdict: event.Pass}
	}
	a := d.attempt
	return event.Outcome{Verdict: h.Verdict(), Reason: h.Reason, Failure: h.Shown(a.run.project, a.record.Secrets)}
}

// Glance says how a condition stands on the current terminal. It reports false if there is no terminal.
func (d *Driver) Glance(e cases.Expect) (ptydriver.Glimpse, bool) {
	t, ok := d.attempt.targets.current.(*terminal.Terminal)
	if !ok {
		return ptydriver.Glimpse{}, false
	}
	return t.Glance(e), true
}

// Press presses a key on the current terminal, as a person would. It reports false if there is no terminal.
func (d *Driver) Press(ctx context.Context, k key.Key) bool {
	t, ok := d.attempt.targets.current.(*terminal.Terminal)
	if ok {
		t.HandOver(ctx)(k)
	}
	return ok
}

// Take returns the current terminal, to be used directly. It reports false if there is no terminal.
func (d *Driver) Take() (Handover, bool) { return d.attempt.targets.handover() }

// Particulars are the texts that will differ in another attempt, such as its folders.
func (d *Driver) Particulars() []string { return d.attempt.workspace.Box.Particulars() }

// Existing reports whether the target was running before the attempt.
func (d *Driver) Existing() bool { return d.attempt.existing }

// CanConfine says what this system lacks for trigger.confined, or returns nil.
func CanConfine() error { return confine.Available() }

// ownCopies lets a driver change the steps of cases that others may be reading.
func ownCopies(selected []cases.Selected) []cases.Selected {
	selected = slices.Clone(selected)
	for i := range selected {
		selected[i].Case = new(*selected[i].Case)
	}
	return selected
}
