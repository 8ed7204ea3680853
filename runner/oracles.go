package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/verdict"
	"github.com/assay/assay/runner/internal/workspace"
)

// oracles reads and judges an attempt's oracles. They are reached in the order of [cases.Case.AllOracles].
type oracles struct {
	record    *evidence.Record
	workspace *workspace.Workspace
	shaker    *shake.Shaker

	all []cases.Oracle
	// begun has each oracle's check, once its source has been read before.
	begun []*oracle.Check
	// turnedAt is for [verdict.Facts].
	turnedAt int
}

func newOracles(record *evidence.Record, w *workspace.Workspace, shaker *shake.Shaker) *oracles {
	all := record.Case.AllOracles()
	return &oracles{record: record, workspace: w, shaker: shaker, all: all, begun: make([]*oracle.Check, len(all))}
}

// readBefore takes the reading before for the oracles that start from a step, or with 0 from the start.
func (o *oracles) readBefore(ctx context.Context, step int) {
	for i, claim := range o.all {
		if claim.Since != step {
			continue
		}
		_ = phases.Do(ctx, event.Observation, event.InRunner, func() error {
			o.begun[i] = oracle.Begin(ctx, claim, o.workspace.World(), cmp.Or(claim.Timeout, o.record.Case.Timeout))
			return nil
		})
	}
}

// mark reads, as a model is about to act, those that are still to be judged.
func (o *oracles) mark(ctx context.Context) {
	for i, check := range o.begun {
		if check != nil && i >= len(o.record.Outcome.Oracles) {
			check.Mark(ctx, cmp.Or(o.all[i].Timeout, o.record.Case.Timeout))
		}
	}
}

// checkNext judges the next oracle.
func (o *oracles) checkNext(ctx context.Context, timeout time.Duration) error {
	record := o.record
	i := len(record.Outcome.Oracles)
	return phases.Do(ctx, event.Observation, event.InRunner, func() error {
		found, err := o.begun[i].Finish(ctx, o.shaker.Deadline(cmp.Or(o.all[i].Timeout, timeout)))
		if err != nil {
			return err
		}
		o.workspace.Capture(found.Groups)
		if found.Turned {
			o.turnedAt = cmp.Or(record.Step, len(record.Case.Steps)+1)
		}
		found.Location = record.Locate(o.all[i].Pos)
		found.Step = record.Step
		record.Outcome.Oracles = append(record.Outcome.Oracles, found.Told(record.Secrets.Showable))
		if found.Miss == nil {
			return nil
		}
		h := verdict.Stop(found.Miss.Reason, found.Miss.Observed).Expecting(found.Miss.Expected)
		h.Failure.Nearest = found.Miss.Nearest
		return h
	})
}

// checkOwn judges every one of the case's own oracles, so that a result shows all that is wrong. The
// first to miss uses up the deadline, and the rest have then been given as long.
func (o *oracles) checkOwn(ctx context.Context) (gravest *verdict.Halt) {
	c := o.record.Case
	if len(c.Oracles) == 0 {
		return nil
	}
	ctx, end := o.record.Operation(ctx, len(c.Steps)+1)
	defer end()
	timeout := c.Timeout
	for i, claim := range c.Oracles {
		h := verdict.Of(o.checkNext(ctx, timeout), event.Internal)
		if h == nil {
			continue
		}
		h.Pos = claim.Pos
		h.Failure.Oracle = i + 1
		h.Failure.StepName = claim.Name
		if h.Reason == event.Interrupted {
			return h
		}
		gravest = verdict.Graver(gravest, h)
		timeout = time.Nanosecond
	}
	return gravest
}
