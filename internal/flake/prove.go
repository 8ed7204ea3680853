package flake

import (
	"fmt"
	"path/filepath"
	"time"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// prove tries a change on a copy of the case, in the conditions in which the case fails. It becomes the
// diagnosis's patch only if the copy never fails.
func (q *inquiry) prove(a cases.Amendment) {
	const fewest, most, patience = 10, 40, 10 * time.Second
	old, amended, err := q.c.Amended(a)
	if err != nil {
		q.say("the remedy could not be tried: %v", err)
		return
	}
	before := rateOf(event.Undisturbed, q.control)
	var harm *event.Disturbance
	if q.matters != nil && q.matters.harms != nil {
		harm = q.matters.harms
		before = rateOf(harm.Shake, q.matters.confirming)
	}
	after := event.Condition{Shake: before.Shake}
	for began := time.Now(); after.Attempts < fewest || after.Attempts < most && time.Since(began) < patience; {
		trials, err := q.lab.TryAmended(a, harm)
		if err != nil {
			q.say("the remedy could not be tried: %v", err)
			return
		}
		for _, trial := range trials {
			if trial.Reason == event.Interrupted {
				return
			}
			after.Attempts++
			if trial.Verdict != event.Pass && (a.Mask == "" || !q.maskMends(&trial.Outcome, a.Mask)) {
				q.say("the remedy was tried on a copy, which failed too: %s", trial.Signature())
				return
			}
		}
	}
	name := filepath.Base(q.c.Pos.File)
	q.Patch = &event.Patch{Amendment: a, Diff: udiff.Unified(name, name, old, amended), Before: before, After: after}
}

func rateOf(way event.Shake, attempts sample) event.Condition {
	return event.Condition{Shake: way, Attempts: len(attempts), Failures: len(attempts.failures())}
}

// mayWeaken reports whether an amendment could change what the case checks, and if so says why. It would
// make a failure pass that shows an error, or it changes a value that the author may have meant as the check.
func (q *inquiry) mayWeaken(a cases.Amendment) bool {
	usual := cases.Size{Cols: 80, Rows: 24}
	switch line := q.errorShown(); {
	case line != "" && (a.Timeout > 0 || a.Mask != "" || a.Size != cases.Size{}):
		q.Remedy = fmt.Sprintf("Only failures show %q. If that is an error, mend the program. Otherwise: %s", line,
			q.Remedy)
	case a.Timeout > 0 && q.c.Steps[a.Step-1].Timeout > 0:
		q.Remedy = "If the step's own timeout is what it checks, the program is too slow. Otherwise: " + q.Remedy
	case a.Size != cases.Size{} && q.c.Trigger.Size != usual:
		q.Remedy = "If the case checks that the text fits this width, mend the program. Otherwise: " + q.Remedy
	default:
		return false
	}
	return true
}
