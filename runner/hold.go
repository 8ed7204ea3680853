package runner

import (
	"context"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/surface"
)

// Handover is a target that has just started in its sandbox; see [Options.Take].
type Handover struct {
	Session *ptydriver.Session
	Device  ptydriver.Device
	// Particulars are the texts that will differ in another attempt, such as its folders.
	Particulars []string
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

// holdAfter holds an attempt that has gone wrong, if that was asked for. Its verdict is
// settled, so the target can be explored without changing it.
func (a *attempt) holdAfter(ctx context.Context, h *halt) {
	if !a.run.holdOnFailure.Load() && !a.holding.Load() && (!h.handOver || !a.run.options.HandOver) || h.reason == event.Interrupted || h.reason == event.Internal {
		return
	}
	touched, disturbance := a.touched, a.outcome.Disturbance
	a.hold(ctx, "after it went wrong: "+showable(h.failure.Observed, a.secrets))
	a.touched, a.outcome.Disturbance = touched, disturbance
}

func (a *attempt) hold(ctx context.Context, why string) {
	const typeAhead = 4096
	orders := make(chan order, typeAhead)
	a.orders.Store(&orders)
	defer a.orders.Store(nil)
	if a.outcome.Disturbance == nil {
		a.outcome.Disturbance = &event.Disturbance{Shake: event.Hand}
	}
	a.constrain("The attempt was held by hand, while its target ran on")
	held := event.Held{Ref: a.ref, On: true, Why: why}
	if a.current != nil {
		held.Terminal = a.current.name
	} else if a.page != nil {
		held.Terminal = cases.MainTerminal
		a.page.session.Refresh(ctx)
	}
	a.emit(held)
	defer a.emit(event.Held{Ref: a.ref})
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-orders:
			if o.key == nil {
				return
			}
			if a.current != nil {
				a.hit(ctx, *o.key)
			} else if a.page != nil {
				a.touched = true
				_ = a.page.session.Hit(ctx, surface.Pressing(*o.key)) // the person sees that nothing happened
			}
		}
	}
}

// hit presses a person's key. One key cannot be told from part of a secret, so where there
// are any, the recording only says that there was a key.
func (a *attempt) hit(ctx context.Context, k key.Key) {
	if a.touched = true; a.secrets != nil {
		defer a.current.cast.Hush("[by hand]")()
	}
	_ = a.current.session.Hit(ctx, k) // the person sees that nothing happened
}
