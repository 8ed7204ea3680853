package runner

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// replay has an attempt do what a model did in another, without asking it.
type replay struct {
	goals []event.Goal
	// askAt is the one judge step that is put to the model all the same, or 0.
	askAt int
}

// runControls runs the known-bad controls of a case that passed, and takes the pass away unless each
// fails where it must. Their attempts are numbered on from last, and it returns the new last.
func (w *worker) runControls(ctx context.Context, l *leg, result *event.Result, last int) int {
	script := &replay{}
	if result.Verdict == event.Pass && l.mayRerun() && slices.ContainsFunc(l.Steps, cases.Is[cases.Act]) {
		last++
		script = w.rehearse(ctx, l, result, last)
	}
	for _, c := range l.Controls {
		if result.Verdict != event.Pass {
			break
		}
		control := event.Control{
			Name: c.Name, Location: w.run.locate(c.Pos), FailsAt: c.FailsAt,
			Observed: "it was not run, as the session is an existing one and trigger.rerun is not set",
		}
		reason := event.ControlNotFailed
		if l.mayRerun() {
			last++
			trial := w.attempt(ctx, l.broken(c, script), last, &event.Disturbance{Shake: event.KnownBad})
			result.DurationMS += trial.DurationMS
			control.Attempt = last
			control.Failed, control.Observed = verdict.ControlFailed(c, trial.Outcome)
			if trial.Failure != nil {
				control.Step = trial.Failure.Step
			}
			if trial.Reason == event.Interrupted {
				reason = event.Interrupted
			}
		}
		result.Controls = append(result.Controls, control)
		if !control.Failed {
			result.Verdict = event.Unobserved
			result.Reason = reason
			result.Strength = ""
			result.Failure = &event.Failure{
				Location: control.Location, Expected: "the known-bad control to fail at " + c.FailsAt,
				Observed: control.Observed,
			}
		}
	}
	return last
}

// broken returns the leg of a control. With a script, that takes the model's place.
func (l *leg) broken(c cases.Control, script *replay) *leg {
	broken := *l
	broken.plan = &plan{Case: c.Case}
	broken.isControl = true
	if script != nil {
		broken.replay = &replay{goals: script.goals}
		if c.Step > 0 && cases.Is[cases.Judge](l.Steps[c.Step-1]) {
			broken.replay.askAt = c.Step
		}
	}
	return &broken
}

// rehearse returns how controls are to repeat a model's pass, or nil if they cannot. A control that the
// model drove could fail only because the model did less. So they do what it did, once that has been
// seen to pass again on the unbroken target.
func (w *worker) rehearse(ctx context.Context, l *leg, result *event.Result, number int) *replay {
	again := *l
	again.replay = &replay{goals: result.Goals}
	trial := w.attempt(ctx, &again, number, &event.Disturbance{Shake: event.Replayed})
	result.DurationMS += trial.DurationMS
	if trial.Verdict == event.Pass {
		return again.replay
	}
	result.Constraints = append(slices.Clip(result.Constraints), string(verdict.ModelDroveControls))
	return nil
}
