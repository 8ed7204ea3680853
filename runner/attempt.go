package runner

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
	"github.com/assay/assay/runner/internal/workspace"
)

// attempt is one go at a case. This file is the loop that every adapter shares: prepare, acquire,
// perform, judge, clean up. How one step is performed is in step.go.
type attempt struct {
	*leg
	run    *Run
	worker *worker

	record    *evidence.Record
	shaker    *shake.Shaker
	workspace *workspace.Workspace
	targets   *targets
	oracles   *oracles
	// facts are gathered as the attempt goes, and decide its verdict.
	facts verdict.Facts
	// wasReset says that an existing session was reset, and so must be again.
	wasReset bool
	// ranCommand says that there has been a run step.
	ranCommand bool
	// passOver counts the steps that an if has left out, and that are still to come.
	passOver int
}

// Trial is an attempt with its events.
type Trial struct {
	event.Attempt
	// Events are kept only in an experiment.
	Events []event.Event

	// outcomeUnknown says that an action may or may not have taken effect.
	outcomeUnknown bool
}

func (w *worker) attempt(ctx context.Context, l *leg, number int, d *event.Disturbance) Trial {
	a := w.newAttempt(l, number, d)
	record := a.record
	record.Emit(event.AttemptStarted{
		Ref: record.Ref, Time: record.Began.UTC(), Steps: len(l.Steps), Adapter: l.info.Adapter, Disturbance: d,
	})

	a.facts.Stopped = recovering(func() *verdict.Halt { return a.play(ctx) })
	a.judge()
	a.cleanUp(ctx)

	record.Outcome.DurationMS = time.Since(record.Began).Milliseconds()
	record.Emit(event.AttemptFinished{Ref: record.Ref, Outcome: record.Outcome})
	return Trial{
		Attempt:        event.Attempt{Number: number, Adapter: l.info.Adapter, Outcome: record.Outcome},
		Events:         record.Events,
		outcomeUnknown: record.OutcomeUnknown,
	}
}

func (w *worker) newAttempt(l *leg, number int, d *event.Disturbance) *attempt {
	a := &attempt{leg: l, run: w.run, worker: w, shaker: newShaker(d, l.Case)}
	a.record = &evidence.Record{
		Run: w.run.evidence(), Case: l.Case, Ref: event.Ref{Case: l.ID, Attempt: number},
		Began: time.Now(), Serial: w.run.attempts.Add(1),
		Outcome: event.Outcome{
			Disturbance: d, Constraints: slices.Clone(l.Constraints), Diagnostics: event.Diagnostics{Version: 1},
		},
	}
	a.workspace = workspace.New(a.record, a.shaker)
	a.oracles = newOracles(a.record, a.workspace, a.shaker)
	a.targets = &targets{run: w.run, existing: l.existing, setting: target.Setting{
		Case: l.Case, Record: a.record, Workspace: a.workspace, Shaker: a.shaker,
		Backend: l.adapter, Info: l.adapterInfo, Live: w.run.options.Screens,
	}}
	a.facts = verdict.Facts{Case: l.Case, Control: l.isControl, Replayed: l.replay != nil}
	return a
}

// recovering turns a panic into a verdict that blames assay.
func recovering(work func() *verdict.Halt) (h *verdict.Halt) {
	defer func() {
		if value := recover(); value != nil {
			h = verdict.Stop(event.Internal, fmt.Sprint("assay panicked: ", value))
			h.Failure.Logs = verdict.Tail("stack", debug.Stack())
		}
	}()
	return work()
}

// play does all that comes before the verdict, and returns what stopped it early, if anything did.
func (a *attempt) play(ctx context.Context) *verdict.Halt {
	processes, err := a.worker.processes()
	if err != nil {
		return verdict.Of(fmt.Errorf("cannot start assay's process keeper: %w", err), event.SystemRefused)
	}
	a.workspace.Keeper = processes
	ctx, stopWatching := whileKept(ctx, processes)
	defer stopWatching()
	defer a.shaker.Stop()

	if h := a.begin(ctx); h != nil {
		return h
	}
	if h := a.performSteps(ctx); h != nil || a.record.Touched {
		return h
	}
	return a.finish(ctx)
}

// whileKept returns a context that also ends if the keeper does, since exits could no longer be seen.
func whileKept(ctx context.Context, processes *keeper.Keeper) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-processes.Lost():
			cancel(keeper.ErrLost)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// begin prepares, acquires the trigger's target, and resets one that was already there.
func (a *attempt) begin(ctx context.Context) *verdict.Halt {
	ctx, end := a.record.Operation(ctx, evidence.StartOperation)
	defer end()
	err := phases.Do(ctx, event.Readiness, event.InRunner, func() error { return a.prepare(ctx).Err() })
	if err != nil {
		return verdict.Of(err, event.Internal)
	}
	if !a.existing {
		a.oracles.readBefore(ctx, 0)
		a.shaker.BeforeTrigger(ctx)
		return a.targets.acquire(ctx)
	}
	if h := a.targets.acquire(ctx); h != nil {
		return h
	}
	if h := a.reset(ctx); h != nil {
		return h
	}
	a.wasReset = true
	a.oracles.readBefore(ctx, 0)
	return nil
}

func (a *attempt) prepare(ctx context.Context) *verdict.Halt {
	byReference, redactor, h := a.run.secretsOf(a.Case)
	if h != nil {
		return h
	}
	a.record.Secrets = redactor
	return a.workspace.Prepare(ctx, workspace.Plan{
		Scratch: a.run.scratch, Caller: a.run.caller, Secrets: byReference,
		Proxy: a.Proxied || slices.Contains(a.run.chooser.observers(a.Case), "proxy"),
		// What a target that was broken on purpose reaches is not covered.
		Cover: a.run.options.Cover, DropCover: a.isControl,
	})
}

// reset performs the steps that put an existing session in a known state. Its checks prove nothing about
// the case.
func (a *attempt) reset(ctx context.Context) *verdict.Halt {
	for _, step := range a.Trigger.Session.Reset {
		if _, err := a.Perform(ctx, step); err != nil {
			h := verdict.Of(err, event.Internal).Expecting("trigger.reset to " + step.Summary).At(step.Pos)
			if h.Reason != event.Interrupted {
				h.Reason = event.ResetFailed
			}
			return h
		}
	}
	return nil
}

func (a *attempt) performSteps(ctx context.Context) *verdict.Halt {
	if take := a.run.options.Take; take != nil {
		a.record.Touched = true
		if handover, ok := a.targets.handover(); ok {
			take(ctx, handover)
		}
		return nil
	}
	if drive := a.run.options.Drive; drive != nil {
		drive(ctx, &Driver{a})
		a.record.Touched = true
		return nil
	}
	if a.run.options.HoldAtStart {
		a.holding.Store(true)
	}
	for i, step := range a.Steps {
		number := i + 1
		a.HoldIfAsked(ctx, fmt.Sprintf("before step %d, %s", number, a.record.Secrets.Whole(step.Summary)))
		a.shaker.BeforeStep(number, a.workspace.Keeper.Freeze)
		if h := a.step(ctx, number); h != nil {
			a.holdAfter(ctx, h)
			return h
		}
	}
	if h := a.facts.Deferred; h != nil {
		a.holdAfter(ctx, h)
	}
	return nil
}

// finish lets the targets act on the input that the steps ended with, so that teardown does not race
// it, and judges the case's own oracles.
func (a *attempt) finish(ctx context.Context) *verdict.Halt {
	a.record.Step = 0
	timeout := a.shaker.Deadline(a.Timeout)
	if len(a.Oracles) > 0 {
		a.facts.BusyAtOracles = a.letFinish(ctx, target.BeforeOracle, timeout)
	}
	if a.facts.BusyAtOracles == nil {
		a.facts.BusyAtEnd = a.targets.finish(ctx, target.BeforeTeardown, timeout)
	}
	if h := a.Lost(); h != nil {
		return h
	}
	if h := a.oracles.checkOwn(ctx); h != nil {
		a.targets.show(ctx, target.Report{Halt: h, Finished: &event.StepFinished{}})
		a.holdAfter(ctx, h)
		return h
	}
	return verdict.Of(context.Cause(ctx), event.Internal)
}

// judge records the verdict.
func (a *attempt) judge() {
	a.record.Step = 0
	a.facts.Touched = a.record.Touched
	a.facts.LastInputStep = a.targets.lastInputStep
	a.facts.Endings = a.targets.conclude()
	a.facts.Oracles = a.record.Outcome.Oracles
	a.facts.TurnedAt = a.oracles.turnedAt
	a.facts.Goals = a.record.Outcome.Goals

	decision := verdict.Decide(a.facts)
	a.workspace.Report(decision.Halt)
	if decision.Halt != nil && len(a.targets.terminals) < 2 { // there is no need to say which
		decision.Halt.Failure.Terminal = ""
	}
	a.record.Conclude(decision)
}

// cleanUp does all that comes after the verdict, which it never changes.
func (a *attempt) cleanUp(ctx context.Context) {
	ctx, end := a.record.Operation(ctx, evidence.TeardownOperation)
	defer end()
	err := phases.Do(ctx, event.Cleanup, event.InRunner, func() error {
		return recovering(func() *verdict.Halt { return verdict.Of(a.tearDown(ctx), event.Internal) }).Err()
	})
	if err != nil {
		a.worker.close() // which kills whatever is left
		a.record.Notef("teardown went wrong: %v", err)
	}
}
