package phases

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/assay/assay/runner/event"
)

type clock struct{ now time.Time }

func (c *clock) collector(ctx context.Context) (*Collector, context.Context) {
	collector := New(func() time.Time { return c.now }, func(err error) event.Category { return event.Category(err.Error()) })
	return collector, collector.In(ctx)
}

func (c *clock) taking(d time.Duration, err error) func() error {
	return func() error {
		c.now = c.now.Add(d)
		return err
	}
}

func TestNestedPhasesOverlapAndEndInOrder(t *testing.T) {
	var c clock
	collector, ctx := c.collector(t.Context())
	unknown := errors.New("https://canary")
	err := Do(ctx, event.Launch, event.InAdapter, func() error {
		_ = Do(ctx, event.Binding, event.InAdapter, c.taking(7900*time.Microsecond, nil))
		return c.taking(3*time.Millisecond, unknown)()
	})
	want := event.Diagnostics{Version: 1, TotalMS: 10, Phases: []event.PhaseRecord{
		{Phase: event.Binding, Placement: event.InAdapter, Outcome: event.PhaseOK, DurationMS: 7},
		{Phase: event.Launch, Placement: event.InAdapter, Outcome: event.PhaseFailed, Category: event.CategoryInternal, DurationMS: 10},
	}}
	if got := collector.Summary(); !errors.Is(err, unknown) || !reflect.DeepEqual(got, want) {
		t.Errorf("%v, %+v", err, got)
	}
}

func TestASummaryIsBounded(t *testing.T) {
	var c clock
	collector, ctx := c.collector(t.Context())
	_ = Do(ctx, event.Readiness, event.InRunner, c.taking(-time.Second, nil))
	for n := 1; n <= event.MaxPhases; n++ {
		if collector.Summary().Truncated {
			t.Fatalf("truncated with %d records", n)
		}
		_ = Do(ctx, event.Dispatch, event.InAdapter, c.taking(2*time.Hour, nil))
	}
	got := collector.Summary()
	if err := got.Validate(); err != nil || !got.Truncated || len(got.Phases) != event.MaxPhases || got.Phases[1].DurationMS != event.MaxPhaseMS || got.TotalMS != event.MaxPhaseMS {
		t.Errorf("%v, %+v", err, got)
	}
}
