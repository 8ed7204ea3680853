package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/runner/event"
)

// runLegs runs a case on each adapter that was asked for, or up the planes until it passes.
func (w *worker) runLegs(ctx context.Context, p *plan) event.Result {
	var attempts []event.Attempt
	var results []event.Result
	numbered := 0
	for i, l := range slices.Concat(p.legs, p.ladder) {
		if i >= len(p.legs) && !worthRetrying(results[i-1].Outcome) {
			break
		}
		if l.refusal != nil {
			results = append(results, l.unrun(l.refusal))
			continue
		}
		made := w.attempts(ctx, l, numbered)
		result := l.conclude(made)
		numbered = w.runControls(ctx, l, &result, numbered+len(made))
		attempts, results = append(attempts, made...), append(results, result)
		if slices.ContainsFunc(attempts, func(a event.Attempt) bool { return a.Reason == event.OutcomeUnknown }) && i >= len(p.legs)-1 {
			break
		}
	}
	result := combine(results, len(p.legs))
	result.Snapshots = w.run.propose(attempts)
	if len(attempts) > len(results) || w.run.options.Repeat > 0 {
		result.Attempts = attempts
	}
	return result
}

// combine makes one result of a case's results on several adapters, of which those after the
// first few are escalations. Of adapters that were all asked for, the gravest decides. A dearer
// plane decides only where the cheaper ones had no evidence, so its pass never hides a fail.
func combine(results []event.Result, asked int) event.Result {
	decides := results[0]
	if len(results) == 1 {
		return decides
	}
	var legs []event.Leg
	var verdicts []event.Verdict
	var words []string
	var total int64
	for i, r := range results {
		escalated := i >= asked
		open := decides.Verdict == event.Unobserved && !decides.Flaky
		if !escalated && r.Verdict.Graver(decides.Verdict) || escalated && (r.Verdict == event.Fail && decides.Verdict != event.Fail || open && (r.Verdict == event.Pass || r.Flaky)) {
			decides = r
		}
		if total += r.DurationMS; r.Verdict != event.Blocked && r.Reason != event.Interrupted && !slices.Contains(verdicts, r.Verdict) {
			verdicts = append(verdicts, r.Verdict)
		}
		legs = append(legs, event.Leg{Adapter: r.Adapter, Plane: r.Plane, Session: r.Session, Escalated: escalated, Outcome: r.Outcome})
		words = append(words, fmt.Sprintf("%s on %s", r.Verdict, r.Adapter))
	}
	decides.Legs, decides.Disagree, decides.DurationMS = legs, len(verdicts) > 1, total
	if decides.Disagree {
		decides.Notes = slices.Concat([]string{"its adapters disagree: " + strings.Join(words, ", ")}, decides.Notes)
	}
	return decides
}
