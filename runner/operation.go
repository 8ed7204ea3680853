package runner

import (
	"context"
	"errors"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/phases"
)

// The operations that are not steps; see event.Operation.
const (
	startOperation    = 0
	teardownOperation = -1
)

// operation gives a part of the attempt a collector of its own. The function that it returns ends it.
func (a *attempt) operation(ctx context.Context, step int) (context.Context, func()) {
	if a.run.options.NoDiagnostics {
		return ctx, func() {}
	}
	collector := phases.New(time.Now, categoryOf)
	return collector.In(ctx), func() {
		summary := collector.Summary()
		a.outcome.Diagnostics.Add(summary)
		a.outcome.Diagnostics.TotalMS = phases.Millis(time.Since(a.began))
		a.emit(event.Operation{Ref: a.ref, Step: step, Diagnostics: summary})
	}
}

func categoryOf(err error) event.Category {
	if errors.Is(err, backend.ErrProtocol) {
		return event.CategoryProtocol
	}
	if errors.Is(err, backend.ErrStale) {
		return event.CategoryNotActionable
	}
	return asHalt(err, event.Internal).reason.Category()
}

// inPhase runs a step's work as one phase.
func inPhase(ctx context.Context, phase event.Phase, placement event.Placement, work func() (done, error)) (d done, err error) {
	_ = phases.Do(ctx, phase, placement, func() error {
		d, err = work()
		return err
	})
	return d, err
}
