package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/surface"
)

const notSettled = "An oracle was judged before the target had settled"

// letFinish gives the target a moment to act on input that the steps ended with, so that teardown
// does not race it. Oracles wait for it to settle whatever the last step was, as "Saved" may be
// shown before the work is done. If they will be judged in the middle of its work, it says how so.
func (a *attempt) letFinish(ctx context.Context) (unfinished string) {
	if n := len(a.Steps); len(a.Oracles) == 0 {
		if n > 0 && slices.Contains([]string{"type", "press", "paste", "click", "fill", "select", "check"}, a.Steps[n-1].Kind) {
			_ = a.letSettle(ctx, false) // nothing is judged after it
		}
		return ""
	}
	err := a.letSettle(ctx, true)
	if a.computing(err) {
		err = a.settleTerminal(ctx, ptydriver.Condition{Settled: true, Timeout: a.Timeout})
	}
	if err == nil || ctx.Err() != nil {
		return ""
	}
	a.constrain(notSettled)
	switch {
	case a.computing(err):
		return "the program is still computing"
	case a.current != nil && a.current.device.Probe().Stopped:
		return "the program is stopped"
	}
	return ""
}

func (a *attempt) computing(err error) bool {
	miss, ok := errors.AsType[*ptydriver.Miss](err)
	return ok && (miss.Cause == ptydriver.StillBusy || miss.Cause == ptydriver.InputUnread && a.current.device.Probe().State == ptydriver.Busy)
}

// tooEarly halts if one of the case's own oracles passed on what the program has not done yet.
func (a *attempt) tooEarly(unfinished string) *halt {
	if unfinished == "" {
		return nil
	}
	for i, o := range a.outcome.Oracles {
		noChange := o.Strength == event.Standing || o.Strength != event.ByValue && len(o.Changes) == 0
		claim := a.oracles[i]
		if o.Step == 0 && (noChange || len(claim.Match.Absent) > 0 || claim.Count != nil) {
			return a.at(claim.Pos, &halt{reason: event.StillBusy, failure: event.Failure{Expected: o.Source + " to stay as it is", Observed: "it holds so far, but " + unfinished}})
		}
	}
	return nil
}

// letSettle is no check, and waits no longer than the grace period.
func (a *attempt) letSettle(ctx context.Context, fully bool) (err error) {
	if a.current != nil {
		err = a.settleTerminal(ctx, ptydriver.Condition{Idle: !fully, Settled: fully, Timeout: a.Trigger.Grace})
	} else if a.page != nil {
		a.page.session.Timeout = a.Trigger.Grace
		_, err = a.page.session.Expect(ctx, surface.Condition{Settled: true})
	}
	return err
}

var errOnlyQuiet = errors.New("it is not reading the terminal")

func (a *attempt) settleTerminal(ctx context.Context, c ptydriver.Condition) error {
	evidence, err := a.current.session.Expect(ctx, c)
	if evidence.Basis == ptydriver.OnLasted {
		return errOnlyQuiet
	}
	return err
}
