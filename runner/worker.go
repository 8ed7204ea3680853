package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
)

// worker runs cases one after another, on a keeper of its own.
type worker struct {
	run    *Run
	keeper *keeper.Keeper
}

// processes returns the worker's keeper, starting one if need be.
func (w *worker) processes() (_ *keeper.Keeper, err error) {
	if w.keeper != nil {
		select {
		case <-w.keeper.Lost():
			w.close()
		default:
			return w.keeper, nil
		}
	}
	w.keeper, err = keeper.Start(w.run.scratch.Dir())
	return w.keeper, err
}

func (w *worker) close() {
	if w.keeper != nil {
		w.keeper.Close()
		w.keeper = nil
	}
}

func (w *worker) runCase(runCtx context.Context, p *plan) event.Result {
	ctx, cancel := context.WithCancel(p.cancelled)
	defer cancel()
	defer context.AfterFunc(runCtx, cancel)()
	stopped := func() bool { return ctx.Err() != nil || runCtx.Err() != nil }

	switch {
	case p.refusal != nil:
		return p.unrun(p.refusal)
	case stopped():
		return p.unrun(asHalt(context.Canceled, ""))
	case w.run.trouble != nil:
		return p.unrun(w.run.trouble)
	}
	options := w.run.options
	if options.Experiment != nil {
		return w.experiment(ctx, p)
	}
	var attempts []event.Attempt
	for repeats, retries := max(options.Repeat, 1), options.Retries; repeats > 0; {
		if stopped() {
			attempts = append(attempts, event.Attempt{Number: len(attempts) + 1, Outcome: p.unrun(asHalt(context.Canceled, "")).Outcome})
			break
		}
		if len(attempts) > 0 && options.Pause > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(options.Pause):
			}
		}
		last := w.attempt(ctx, p, len(attempts)+1, nil).Attempt
		attempts = append(attempts, last)
		if last.Reason == event.Interrupted {
			break
		}
		if retries > 0 && worthRetrying(last.Outcome) {
			retries--
		} else {
			repeats, retries = repeats-1, options.Retries
		}
	}
	result := p.conclude(attempts)
	result.Snapshots = w.run.propose(attempts)
	if len(attempts) > 1 || options.Repeat > 0 {
		result.Attempts = attempts
	}
	return result
}

// worthRetrying leaves out what another attempt cannot change, and what must not
// happen twice because we do not know how it ended.
func worthRetrying(o event.Outcome) bool {
	settled := []event.Reason{event.NoCheck, event.NoBaseline, event.BaselineEdited, event.InputImpossible, event.Touched, event.Internal}
	return (o.Verdict == event.Fail || o.Verdict == event.Unobserved) && !slices.Contains(settled, o.Reason)
}

// unrun is the result of a case that did not start.
func (p *plan) unrun(h *halt) event.Result {
	failure := h.failure
	if failure.File == "" {
		failure.Location = p.info.Location
	}
	outcome := event.Outcome{Verdict: h.reason.Info().Verdict, Reason: h.reason, Failure: &failure, Diagnostics: event.Diagnostics{Version: 1}}
	if h.reason == event.RequiresUnmet && p.strict {
		outcome.Verdict = event.Blocked
	}
	return event.Result{CaseInfo: p.info, Outcome: outcome}
}

// conclude makes one verdict of a case's attempts. An interrupted attempt
// disagrees with none of the others, but keeps the case from passing.
func (p *plan) conclude(attempts []event.Attempt) event.Result {
	result := event.Result{CaseInfo: p.info, Outcome: attempts[len(attempts)-1].Outcome}
	if i := slices.IndexFunc(attempts, func(a event.Attempt) bool { return a.Verdict != event.Pass }); i >= 0 {
		result.Outcome = attempts[i].Outcome
	}
	counts := map[event.Verdict]int{}
	result.DurationMS, result.Leaked = 0, nil
	for _, a := range attempts {
		result.DurationMS += a.DurationMS
		result.Leaked = append(result.Leaked, a.Leaked...)
		if a.Reason != event.Interrupted {
			counts[a.Verdict]++
		}
	}
	result.Notes = slices.Concat(p.quarantineNote(), result.Notes)
	if len(counts) > 1 {
		var tally []string
		for _, v := range event.Verdicts() {
			if counts[v] > 0 {
				tally = append(tally, fmt.Sprintf("%d %s", counts[v], v))
			}
		}
		result.Verdict, result.Reason, result.Flaky = event.Unobserved, event.Disagreement, true
		result.Notes = append([]string{"its attempts disagree: " + strings.Join(tally, ", ")}, result.Notes...)
	}
	return result
}

func (p *plan) quarantineNote() []string {
	switch q := p.Quarantine; {
	case p.Status != cases.Flaky:
		return nil
	case q == nil:
		return []string{"it is marked flaky with no end; give it one with: assay quarantine"}
	case p.Quarantined(time.Now()):
		return []string{"quarantined " + q.String()}
	default:
		return []string{"it counts again, as it was quarantined only " + q.String()}
	}
}
