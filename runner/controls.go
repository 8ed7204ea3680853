package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// runControls runs the known-bad controls of a case that passed, and takes the pass away unless
// each fails where it must. Their attempts are numbered on from last, and it returns the new last.
func (w *worker) runControls(ctx context.Context, l *leg, result *event.Result, last int) int {
	runs := l.mayRerun()
	script := &replay{}
	if result.Verdict == event.Pass && runs && slices.ContainsFunc(l.Steps, func(s cases.Step) bool { return s.Kind == "act" }) {
		last++
		script = w.rehearse(ctx, l, result, last)
	}
	for _, c := range l.Controls {
		if result.Verdict != event.Pass {
			break
		}
		control := event.Control{Name: c.Name, Location: w.run.locate(c.Pos), FailsAt: c.FailsAt, Observed: "it was not run, as the session is an existing one and trigger.rerun is not set"}
		reason := event.ControlNotFailed
		if runs {
			broken := *l
			if broken.plan, broken.isControl = (&plan{Case: c.Case}), true; script != nil {
				broken.replay = &replay{goals: script.goals}
				if c.Step > 0 && l.Steps[c.Step-1].Kind == "judge" {
					broken.replay.askAt = c.Step
				}
			}
			last++
			trial := w.attempt(ctx, &broken, last, &event.Disturbance{Shake: event.KnownBad})
			control.Attempt, result.DurationMS = last, result.DurationMS+trial.DurationMS
			if control.Failed, control.Observed = failedAt(c, trial.Outcome); trial.Reason == event.Interrupted {
				reason = event.Interrupted
			}
		}
		if result.Controls = append(result.Controls, control); !control.Failed {
			result.Verdict, result.Reason, result.Strength = event.Unobserved, reason, ""
			result.Failure = &event.Failure{Location: control.Location, Expected: "the known-bad control to fail at " + c.FailsAt, Observed: control.Observed}
		}
	}
	return last
}

func failedAt(c cases.Control, o event.Outcome) (bool, string) {
	if i := slices.IndexFunc(o.Goals, func(g event.Goal) bool { return g.Step == c.Step && g.Objected }); i >= 0 {
		return true, fmt.Sprintf("the model objected at step %d: %s", c.Step, o.Goals[i].Said)
	}
	if o.Verdict == event.Pass {
		return false, "it passed, so the case cannot tell good from bad"
	}
	f, where := o.Failure, ""
	if f.Step > 0 {
		where = fmt.Sprint(" at step ", f.Step)
	} else if f.Oracle > 0 {
		where = fmt.Sprint(" at oracle ", f.Oracle)
	}
	if o.Verdict != event.Fail {
		return false, fmt.Sprintf("it was %s%s: %s", o.Verdict, where, f.Observed)
	}
	own := slices.DeleteFunc(slices.Clone(o.Oracles), func(one event.Oracle) bool { return one.Step > 0 })
	there := f.Step == c.Step && (c.Step > 0 || c.Oracle == 0 && f.Oracle > 0 || c.Oracle > 0 && c.Oracle <= len(own) && own[c.Oracle-1].Verdict == event.Fail)
	return there, fmt.Sprintf("it failed%s: %s", where, f.Observed)
}
