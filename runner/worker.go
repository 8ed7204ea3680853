package runner

import (
	"context"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/verdict"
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
		return first.notRun(first.refusal)
	case ctx.Err() != nil:
		return first.notRun(interrupted())
	case w.run.trouble != nil:
		return first.notRun(w.run.trouble)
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
			return append(attempts, event.Attempt{
				Number: number, Adapter: l.info.Adapter, Outcome: l.notRun(interrupted()).Outcome,
			})
		}
		if len(attempts) > 0 && options.Pause > 0 {
			select {
			case <-ctx.Done():
			case <-time.After(options.Pause):
			}
		}
		var last Trial
		for i, trial := range w.attemptAsAsked(ctx, l, number) {
			attempts = append(attempts, trial.Attempt)
			if i == 0 || trial.Verdict.Graver(last.Verdict) || trial.outcomeUnknown {
				last = trial
			}
		}
		if last.Reason == event.Interrupted || last.outcomeUnknown {
			break
		}
		if retries > 0 && verdict.WorthRetrying(last.Outcome) {
			retries--
		} else {
			repeats--
			retries = options.Retries
		}
	}
	return attempts
}

// attemptAsAsked makes one attempt, under the run's or the case's replay if there is one. That may call
// for several at once.
func (w *worker) attemptAsAsked(ctx context.Context, l *leg, number int) []Trial {
	d := w.run.options.Replay
	if own, err := event.ParseDisturbance(l.Replay); d == nil && err == nil {
		d = &own
	}
	if d == nil {
		return []Trial{w.attempt(ctx, l, number, nil)}
	}
	lab := w.newLab(ctx, l)
	defer lab.close()
	lab.numbered = number - 1
	return lab.try(d)
}

// refusal is why a case does not start.
type refusal struct {
	reason  event.Reason
	failure event.Failure
}

func interrupted() *refusal { return &refusal{event.Interrupted, verdict.Interrupted().Failure} }

// notRun is the result of a case that did not start.
func (l *leg) notRun(why *refusal) event.Result {
	failure := why.failure
	if failure.File == "" {
		failure.Location = l.info.Location
	}
	outcome := event.Outcome{
		Verdict: why.reason.Info().Verdict, Reason: why.reason, Failure: &failure,
		Diagnostics: event.Diagnostics{Version: 1},
	}
	if why.reason == event.RequiresUnmet && l.strict {
		outcome.Verdict = event.Blocked
	}
	return event.Result{CaseInfo: l.info, Outcome: outcome}
}

// conclude makes one result of a case's attempts.
func (l *leg) conclude(attempts []event.Attempt) event.Result {
	return verdict.OfAttempts(l.info, attempts, l.quarantineNote())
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
