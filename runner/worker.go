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
	if runCtx.Err() != nil {
		cancel() // AfterFunc may not have got to it yet
	}
	first := p.legs[0]
	switch {
	case first.refusal != nil && (len(p.legs) == 1 || first.refusal.reason.Info().Verdict != event.Blocked || !first.info.Counted):
		return first.unrun(first.refusal)
	case ctx.Err() != nil:
		return first.unrun(asHalt(context.Canceled, ""))
	case w.run.trouble != nil:
		return first.unrun(w.run.trouble)
	case w.run.options.Experiment != nil:
		return w.experiment(ctx, first)
	}
	return w.runLegs(ctx, p)
}

// attempts repeats and retries a case on one adapter. Their numbers go on from those made before.
func (w *worker) attempts(ctx context.Context, l *leg, before int) (attempts []event.Attempt) {
	options := w.run.options
	if !l.mayRerun() {
		options.Retries = 0
	}
	for repeats, retries := max(options.Repeat, 1), options.Retries; repeats > 0; {
		number := before + len(attempts) + 1
		if ctx.Err() != nil {
			return append(attempts, event.Attempt{Number: number, Adapter: l.info.Adapter, Outcome: l.unrun(asHalt(context.Canceled, "")).Outcome})
		}
		if len(attempts) > 0 && options.Pause > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(options.Pause):
			}
		}
		last := w.attempt(ctx, l, number, nil)
		attempts = append(attempts, last.Attempt)
		if last.Reason == event.Interrupted || last.unknown {
			break
		}
		if retries > 0 && worthRetrying(last.Outcome) {
			retries--
		} else {
			repeats, retries = repeats-1, options.Retries
		}
	}
	return attempts
}

// worthRetrying leaves out what another attempt cannot change, and what must not
// happen twice because we do not know how it ended.
func worthRetrying(o event.Outcome) bool {
	settled := []event.Reason{event.NoCheck, event.NoBaseline, event.BaselineEdited, event.InputImpossible, event.Touched, event.Internal, event.OutcomeUnknown, event.Interrupted, event.ControlNotFailed, event.ModelUnchecked}
	return (o.Verdict == event.Fail || o.Verdict == event.Unobserved) && !slices.Contains(settled, o.Reason)
}

// unrun is the result of a case that did not start.
func (l *leg) unrun(h *halt) event.Result {
	failure := h.failure
	if failure.File == "" {
		failure.Location = l.info.Location
	}
	outcome := event.Outcome{Verdict: h.reason.Info().Verdict, Reason: h.reason, Failure: &failure, Diagnostics: event.Diagnostics{Version: 1}}
	if h.reason == event.RequiresUnmet && l.strict {
		outcome.Verdict = event.Blocked
	}
	return event.Result{CaseInfo: l.info, Outcome: outcome}
}

// conclude makes one verdict of a case's attempts. An interrupted attempt
// disagrees with none of the others, but keeps the case from passing.
func (l *leg) conclude(attempts []event.Attempt) event.Result {
	result := event.Result{CaseInfo: l.info, Outcome: attempts[len(attempts)-1].Outcome}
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
	result.Notes = slices.Concat(l.quarantineNote(), result.Notes)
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
