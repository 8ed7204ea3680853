package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/service"
)

func (a *attempt) world() oracle.World {
	w := oracle.World{Values: a.box.Values, Dir: a.box.Dir(), Run: a.readCommand, Printed: func(name string) ([]byte, error) {
		i := slices.IndexFunc(a.services, func(s *service.Service) bool { return s.Name == name })
		return oracle.Whole(&a.services[i].Log)
	}}
	if a.proxy != nil {
		w.Exchanges = a.proxy.Exchanges
	}
	return w
}

// readCommand keeps an oracle's own requests out of the proxy.
func (a *attempt) readCommand(ctx context.Context, command cases.Command) ([]byte, error) {
	var stdout, stderr pipes.Capture
	run := cases.Run{Command: command}
	if a.proxy != nil {
		run.Env = proxyVariables("")
	}
	deadline, _ := ctx.Deadline()
	exit, err := a.execute(ctx, run, time.Until(deadline), true, stdout.Add, stderr.Add)
	return oracle.Printed(exit, err, &stdout, &stderr)
}

// readBefore takes the reading before for the oracles that start from a step, or with 0 from the start.
func (a *attempt) readBefore(ctx context.Context, step int) {
	for i, o := range a.oracles {
		if o.Since == step {
			_ = phases.Do(ctx, event.Observation, event.InRunner, func() error {
				a.begun[i] = oracle.Begin(ctx, o, a.world(), cmp.Or(o.Timeout, a.Timeout))
				return nil
			})
		}
	}
}

// markOracles reads, as a model is about to act, those that are still to be judged.
func (a *attempt) markOracles(ctx context.Context) {
	_ = a.finishTerminals(ctx, ptydriver.Inspection, a.Trigger.Grace)
	_ = a.settlePage(ctx) // the reading is as good as can be had
	for i, check := range a.begun {
		if check != nil && i >= len(a.outcome.Oracles) {
			check.Mark(ctx, cmp.Or(a.oracles[i].Timeout, a.Timeout))
		}
	}
}

// consult judges the next oracle. They are reached in the order of cases.Case.AllOracles.
func (a *attempt) consult(ctx context.Context, timeout time.Duration) error {
	i := len(a.outcome.Oracles)
	o := a.oracles[i]
	a.checks++
	return phases.Do(ctx, event.Observation, event.InRunner, func() error {
		f, err := a.begun[i].Finish(ctx, a.shaker.deadline(cmp.Or(o.Timeout, timeout)))
		if err != nil {
			return err
		}
		if a.capture(f.Groups); f.Turned {
			a.turnedAt = cmp.Or(a.stepNumber, len(a.Steps)+1)
		}
		f.Location, f.Step = a.run.locate(o.Pos), a.stepNumber
		a.outcome.Oracles = append(a.outcome.Oracles, f.Told(func(text string) string { return showable(text, a.secrets) }))
		if f.Miss == nil {
			return nil
		}
		return &halt{reason: f.Miss.Reason, failure: event.Failure{Expected: f.Miss.Expected, Observed: f.Miss.Observed, Nearest: f.Miss.Nearest}}
	})
}

// consultAll judges the case's own oracles, every one, so that a result shows all that is wrong.
// The first to miss uses up the deadline, and the rest have been given as long.
func (a *attempt) consultAll(ctx context.Context) (gravest *halt) {
	if len(a.Oracles) == 0 {
		return nil
	}
	ctx, end := a.operation(ctx, len(a.Steps)+1)
	defer end()
	a.stepNumber = 0
	for i, o := range a.Oracles {
		timeout := a.Timeout
		if gravest != nil {
			timeout = time.Nanosecond
		}
		err := a.consult(ctx, timeout)
		if err == nil {
			continue
		}
		h := a.at(o.Pos, asHalt(err, event.Internal))
		if h.failure.Oracle, h.failure.StepName = i+1, o.Name; h.reason == event.Interrupted {
			return h
		}
		gravest = graver(gravest, h)
	}
	return gravest
}

// weighEvidence says how strong a pass is.
func (a *attempt) weighEvidence() {
	if a.outcome.Verdict != event.Pass {
		return
	}
	a.outcome.Strength = event.ByDriver
	for _, o := range a.outcome.Oracles {
		if o.Strength.Stronger(a.outcome.Strength) {
			a.outcome.Strength = o.Strength
		}
	}
}
