package runner

import (
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// This file weighs the end of a program that no step expects.

const expectTheExit = "if that is how it should end, add a step such as expect: {exit: %s}"

// afterDeath halts on a check that held only because the program had died.
func (a *attempt) afterDeath(evidence ptydriver.Evidence, expected string) *halt {
	exit := a.current.session.UnexpectedExit()
	if exit == nil || evidence.Seen.Exit == nil || !evidence.ByDefault && !evidence.CutShort || a.checksExitLater() {
		return nil
	}
	h := haltOnMiss(&ptydriver.Miss{Expected: expected, Row: -1, Seen: evidence.Seen, Detail: fmt.Sprintf(expectTheExit, exit)})
	h.failure.Observed = "the program " + exit.Describe()
	switch {
	case evidence.CutShort:
		h.reason = event.NotHeld
		h.failure.Observed += " before the hold was over"
	case a.current.session.Crashed():
		h.reason = event.Crashed
	default:
		h.reason = event.UnexpectedExit
		h.failure.Observed += ", so what it left behind proves nothing"
	}
	return h
}

// oracleAfterDeath halts if an oracle held only because a program had failed, and no step has looked
// at how it failed.
func (a *attempt) oracleAfterDeath() *halt {
	if slices.ContainsFunc(a.Steps[a.lastInputStep:], isCheck) {
		return nil
	}
	for _, t := range a.terminals {
		if exit := t.session.UnexpectedExit(); exit != nil {
			return a.doubtIdleOracle(0, event.UnexpectedExit, "the program "+exit.Describe())
		}
	}
	return nil
}

// checksExitLater reports whether a step that is still to come expects the current program to end.
func (a *attempt) checksExitLater() bool {
	on := a.current.name
	for _, step := range a.Steps[min(a.stepNumber, len(a.Steps)):] {
		switch action := step.Action.(type) {
		case cases.Start:
			on = action.As
		case cases.Switch:
			on = action.To
		case cases.Expect:
			if action.Exit != nil && on == a.current.name {
				return true
			}
		}
	}
	return false
}

// weighExit adds to the attempt's halt, if any, what a program's unexpected end means for it.
func (a *attempt) weighExit(t *terminal, h *halt) *halt {
	exit := t.session.UnexpectedExit()
	switch {
	case exit == nil || t.lost != nil && t.lost() != nil:
		return h
	case t.session.Crashed() && (h == nil || yieldsToCrash(h.reason)):
		crash := haltOnMiss(&ptydriver.Miss{Row: -1, Seen: t.device.Observe(), Detail: fmt.Sprintf(expectTheExit, exit)})
		crash.reason = event.Crashed
		crash.failure.Expected = "the program not to be killed"
		crash.failure.Observed = "the program " + exit.Describe()
		if len(a.terminals) > 1 {
			crash.failure.Terminal = t.name
		}
		return a.at(t.pos, crash)
	case h == nil:
		a.note("the program on %s %s, and no step checks how it ends", t.name, exit.Describe())
	}
	return h
}

// yieldsToCrash reports whether a crash says more than this reason does.
func yieldsToCrash(reason event.Reason) bool {
	return reason.Info().Verdict == event.Unobserved && reason != event.Interrupted && reason != event.Touched && reason != event.Internal
}
