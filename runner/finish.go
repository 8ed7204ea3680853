package runner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/surface"
)

const (
	notSettled    = "An oracle was judged before the target had settled"
	ranTooSoon    = "A run step began before the program had finished with the last input"
	endedTooSoon  = "The case ended before the program had finished with the last input"
	raiseDeadline = "raise the timeout, or first expect something that shows that the work is done"
)

// finishTerminals lets every terminal's program finish with the last input. It returns the first
// that has not, with what it is doing. Unread input comes before anything else.
func (a *attempt) finishTerminals(ctx context.Context, sequel ptydriver.Sequel, timeout time.Duration) (unfinished *ptydriver.Miss) {
	for _, t := range a.terminals {
		t.session.Timeout = timeout
		miss, _ := errors.AsType[*ptydriver.Miss](t.session.Finish(ctx, sequel))
		if miss != nil && (unfinished == nil || miss.Cause == ptydriver.InputUnread) {
			unfinished = miss
		}
	}
	return unfinished
}

// finishForOracle lets the target finish whatever the last step was, as "Saved" may be shown before
// the work is done.
func (a *attempt) finishForOracle(ctx context.Context, timeout time.Duration) *ptydriver.Miss {
	unfinished := a.finishTerminals(ctx, ptydriver.Inspection, timeout)
	if pageErr := a.settlePage(ctx); (unfinished != nil || pageErr != nil) && ctx.Err() == nil {
		a.constrain(notSettled)
	}
	return unfinished
}

// settlePage is no check, and waits no longer than the grace period.
func (a *attempt) settlePage(ctx context.Context) error {
	if a.current != nil || a.page == nil {
		return nil
	}
	a.page.session.Timeout = a.Trigger.Grace
	_, err := a.page.session.Expect(ctx, surface.Condition{Settled: true})
	return err
}

// finishCase lets the target act on the input that the steps ended with, so that teardown does not
// race it, and then judges the case's own oracles.
func (a *attempt) finishCase(ctx context.Context) *halt {
	a.stepNumber = 0
	timeout := a.shaker.deadline(a.Timeout)
	var unfinished *ptydriver.Miss
	if len(a.Oracles) > 0 {
		unfinished = a.finishForOracle(ctx, timeout)
	} else if n := len(a.Steps); n > 0 && actsOnPage(a.Steps[n-1].Kind) {
		_ = a.settlePage(ctx) // nothing is judged after it
	}
	last := unfinished
	if unfinished == nil {
		last = a.finishTerminals(ctx, ptydriver.Teardown, timeout)
	}
	if h := a.lostTerminal(); h != nil {
		return h
	}
	if h := a.consultAll(ctx); h != nil {
		a.showLast(ctx, h)
		a.holdAfter(ctx, h)
		return h
	}
	if err := context.Cause(ctx); err != nil {
		return asHalt(err, event.Internal)
	}
	if a.deferred == nil {
		return a.judgeEnding(unfinished, last)
	}
	return nil
}

// judgeEnding takes what the program had not finished before the oracles were read, and at the very end.
func (a *attempt) judgeEnding(unfinished, last *ptydriver.Miss) *halt {
	switch {
	case last != nil && last.Cause == ptydriver.InputUnread:
		return a.unreadAtEnd(last)
	case last != nil && unfinished == nil && a.lastInputStep > 0:
		a.constrain(endedTooSoon)
		a.note("at the end of the case, %s", last.Observed)
	}
	return cmp.Or(a.tooEarly(unfinished, 0), a.oracleAfterDeath())
}

func actsOnPage(kind string) bool {
	switch kind {
	case "type", "press", "paste", "click", "fill", "select", "check":
		return true
	}
	return false
}

func (a *attempt) unreadAtEnd(miss *ptydriver.Miss) *halt {
	h := haltOnMiss(miss)
	if a.lastInputStep == 0 {
		return h
	}
	return a.atStep(a.lastInputStep, a.Steps[a.lastInputStep-1], h)
}

// atWork reports whether a program is in the middle of work that will end. One that only keeps
// waking may do so for ever.
func atWork(unfinished *ptydriver.Miss) bool {
	return unfinished != nil && unfinished.Cause != ptydriver.StillWaiting
}

// tooEarly halts if an oracle of that step, or with 0 of the case, passed on what the program has not done yet.
func (a *attempt) tooEarly(unfinished *ptydriver.Miss, step int) *halt {
	if !atWork(unfinished) {
		return nil
	}
	return a.doubtIdleOracle(step, event.StillBusy, unfinished.Observed)
}

// doubtIdleOracle halts on the first oracle of that step that would also hold had the program done nothing.
func (a *attempt) doubtIdleOracle(step int, reason event.Reason, but string) *halt {
	for i, o := range a.outcome.Oracles {
		noChange := o.Strength == event.Standing || o.Strength != event.ByValue && len(o.Changes) == 0
		claim := a.oracles[i]
		if o.Step == step && (noChange || len(claim.Match.Absent) > 0 || claim.Count != nil) {
			failure := event.Failure{Expected: o.Source + " to stay as it is", Observed: "it holds so far, but " + but}
			return a.at(claim.Pos, &halt{reason: reason, failure: failure})
		}
	}
	return nil
}
