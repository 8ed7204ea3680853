package runner

import (
	"context"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// Handover is a target that has just started in its sandbox; see [Options.Take].
type Handover struct {
	Session *ptydriver.Session
	Device  ptydriver.Device
	// Particulars are the texts that will differ in another attempt, such as its folders.
	Particulars []string
	// Refused lists what trigger.confined has kept the program from doing so far, in order and with repeats.
	Refused func() []string
	// HideSecrets and HideSecretsOn remove the case's secrets from a text, and from a screen.
	HideSecrets   func(string) string
	HideSecretsOn func(*screen.Frame) *screen.Frame
}

// order is what a person tells an attempt that is held: to press a key, or else to go on.
type order struct{ key *key.Key }

// Hold has a case wait before its next step, with its target still running, until Step
// or Resume. An attempt that was held counts as disturbed.
func (r *Run) Hold(id string) { r.planFor(id).holding.Store(true) }

// HoldOnFailure says whether an attempt is held when a step goes wrong, before teardown.
func (r *Run) HoldOnFailure(on bool) { r.holdOnFailure.Store(on) }

// Step lets a case that is held do one more step.
func (r *Run) Step(id string) {
	r.Hold(id)
	r.planFor(id).tell(order{})
}

// Resume lets a case go on to its end.
func (r *Run) Resume(id string) {
	r.planFor(id).holding.Store(false)
	r.planFor(id).tell(order{})
}

// Press presses a key on the current terminal of a case that is held. The attempt can then
// no longer pass.
func (r *Run) Press(id string, k key.Key) { r.planFor(id).tell(order{key: &k}) }

// tell never waits: with nobody held, or too much typed ahead, the order is dropped.
func (p *plan) tell(o order) {
	if orders := p.orders.Load(); orders != nil {
		select {
		case *orders <- o:
		default:
		}
	}
}

// HoldIfAsked waits while a person holds the attempt, and reports whether one did.
func (a *attempt) HoldIfAsked(ctx context.Context, why string) bool {
	held := a.holding.Load()
	if held {
		a.hold(ctx, why)
	}
	return held
}

// holdAfter holds an attempt that has gone wrong, if that was asked for. Its verdict is settled, so the
// target can be explored without changing it.
func (a *attempt) holdAfter(ctx context.Context, h *verdict.Halt) {
	asked := a.run.holdOnFailure.Load() || a.holding.Load() || h.HandOver && a.run.options.HandOver
	if !asked || a.record.Touched || h.Because(event.Interrupted, event.Internal) {
		return
	}
	disturbance := a.record.Outcome.Disturbance
	a.hold(ctx, "after it went wrong: "+a.record.Secrets.Showable(h.Failure.Observed))
	a.record.Touched = false
	a.record.Outcome.Disturbance = disturbance
}

func (a *attempt) hold(ctx context.Context, why string) {
	const typeAhead = 4096
	orders := make(chan order, typeAhead)
	a.orders.Store(&orders)
	defer a.orders.Store(nil)
	record := a.record
	if record.Outcome.Disturbance == nil {
		record.Outcome.Disturbance = &event.Disturbance{Shake: event.Hand}
	}
	record.Constrain(verdict.HeldByHand)
	held := event.Held{Ref: record.Ref, On: true, Why: why}
	var press func(key.Key)
	if t := a.targets.current; t != nil {
		held.Terminal = t.Name()
		press = t.HandOver(ctx)
	}
	record.Emit(held)
	defer record.Emit(event.Held{Ref: record.Ref})
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-orders:
			if o.key == nil {
				return
			}
			if press != nil {
				record.Touched = true
				press(*o.key)
			}
		}
	}
}
