package runner

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// runLegs runs a case on each adapter that was asked for, or up the planes until it passes.
func (w *worker) runLegs(ctx context.Context, p *plan) event.Result {
	var attempts []event.Attempt
	var results []event.Result
	numbered := 0
	for i, l := range slices.Concat(p.legs, p.ladder) {
		if i >= len(p.legs) && !verdict.WorthRetrying(results[i-1].Outcome) {
			break
		}
		if l.refusal != nil {
			results = append(results, l.notRun(l.refusal))
			continue
		}
		made := w.attempts(ctx, l, numbered)
		result := l.conclude(made)
		numbered = w.runControls(ctx, l, &result, numbered+len(made))
		attempts = append(attempts, made...)
		results = append(results, result)
		if slices.ContainsFunc(attempts, func(a event.Attempt) bool { return a.Reason == event.OutcomeUnknown }) && i >= len(p.legs)-1 {
			break
		}
	}
	result := verdict.OfAdapters(results, len(p.legs))
	if p.Status == cases.KnownBug {
		result = verdict.OfKnownBug(result)
	}
	result.Snapshots = w.run.propose(attempts)
	if len(attempts) > len(results) || w.run.options.Repeat > 0 {
		result.Attempts = attempts
	}
	return result
}
