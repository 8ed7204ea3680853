// Package phases collects an operation's diagnostics.
package phases

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/runner/event"
)

// Collector belongs to one operation. It is safe for concurrent use, and a nil Collector
// collects nothing.
type Collector struct {
	now      func() time.Time
	classify func(error) event.Category
	began    time.Time

	mu      sync.Mutex
	summary event.Diagnostics
}

// New begins an operation. A category that classify makes up is recorded as internal.
func New(now func() time.Time, classify func(error) event.Category) *Collector {
	return &Collector{now: now, classify: classify, began: now()}
}

type contextKey struct{}

// In returns a context for the operation's work.
func (c *Collector) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

func from(ctx context.Context) *Collector {
	c, _ := ctx.Value(contextKey{}).(*Collector)
	return c
}

// Do runs work as a phase of ctx's operation, and returns its error unchanged.
func Do(ctx context.Context, phase event.Phase, placement event.Placement, work func() error) error {
	c := from(ctx)
	if c == nil {
		return work()
	}
	began := c.now()
	err := work()
	record := event.PhaseRecord{Phase: phase, Placement: placement, Outcome: event.PhaseOK, DurationMS: Millis(c.now().Sub(began))}
	if err != nil {
		record.Outcome = event.PhaseFailed
		record.Category = c.classify(err)
		if record.Category == event.CategoryInterrupted {
			record.Outcome = event.PhaseCancelled
		} else if record.Category.Guidance() == "" {
			record.Category = event.CategoryInternal
		}
	}
	c.add(event.Diagnostics{Phases: []event.PhaseRecord{record}})
	return err
}

// Adopt adds a summary that came from outside, unless anything in it is invalid.
func Adopt(ctx context.Context, summary event.Diagnostics) {
	if c := from(ctx); c != nil && summary.Validate() == nil {
		c.add(summary)
	}
}

func (c *Collector) add(more event.Diagnostics) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.summary.Add(more)
}

// Summary returns what has been collected so far.
func (c *Collector) Summary() event.Diagnostics {
	if c == nil {
		return event.Diagnostics{Version: event.DiagnosticsVersion}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return event.Diagnostics{
		Version: event.DiagnosticsVersion, Phases: slices.Clone(c.summary.Phases), Truncated: c.summary.Truncated, TotalMS: Millis(c.now().Sub(c.began)),
	}
}

// Millis returns a duration as diagnostics hold it.
func Millis(d time.Duration) int64 { return min(max(d.Milliseconds(), 0), event.MaxPhaseMS) }
