package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/modelstep"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// step performs one of the case's steps and reports it. It returns what ends the attempt, if anything does.
func (a *attempt) step(ctx context.Context, number int) *verdict.Halt {
	step := a.Steps[number-1]
	record := a.record
	started := event.Step{
		Number: number, Kind: step.Kind, Name: step.Name, Summary: record.Secrets.Whole(step.Summary),
		Location: record.Locate(step.Pos), TimeoutMS: cmp.Or(step.Timeout, a.Timeout).Milliseconds(),
	}
	record.Step = number
	record.Emit(event.StepStarted{Ref: record.Ref, AtUS: record.Elapsed(), Step: started})
	ctx, end := record.Operation(ctx, number)
	a.oracles.readBefore(ctx, number)

	result, err := a.Perform(ctx, step)
	var h *verdict.Halt
	if err != nil {
		h = cmp.Or(a.Lost(), verdict.Of(err, event.Internal))
		if h.Verdict() == event.Fail { // without the keeper, an exit would not have been seen
			h = cmp.Or(verdict.Of(a.workspace.Keeper.Ping(), event.Internal), h)
		}
		h = h.AtStep(a.Case, number)
	}

	finished := event.StepFinished{
		Ref: record.Ref, Number: number, AtUS: record.Elapsed(), Verdict: h.Verdict(),
		Basis: string(result.Basis), BasisDetail: record.Secrets.Showable(result.BasisDetail),
		FoundBy: result.FoundBy, Logs: record.Redacted(result.Logs),
	}
	a.targets.show(ctx, target.Report{Step: step, Result: result, Halt: h, Started: started, Finished: &finished})
	end()
	record.Emit(finished)
	return a.weighStep(result, h)
}

// weighStep adds a step's result to the facts, and decides whether the steps go on.
func (a *attempt) weighStep(result target.Result, h *verdict.Halt) *verdict.Halt {
	record := a.record
	record.Outcome.FoundBy = record.Outcome.FoundBy.Or(result.FoundBy)
	if result.PixelsOnly {
		a.facts.PixelSteps = append(a.facts.PixelSteps, record.Step)
	}
	switch {
	case result.GoOn:
		a.facts.Deferred = verdict.Graver(a.facts.Deferred, h)
		return nil
	case h.Verdict() == event.Fail && record.MovedOnAt > 0:
		record.NoteStep(fmt.Sprintf("%s, but the program had moved on while step %d waited for its snapshot",
			h.Failure.Observed, record.MovedOnAt))
		return a.facts.Deferred
	}
	return h
}

// Perform does any step, whether it is the case's own, a part of its reset or stop, or a model's deed.
func (a *attempt) Perform(ctx context.Context, step cases.Step) (target.Result, error) {
	if err := context.Cause(ctx); err != nil {
		return target.Result{}, err
	}
	if a.passOver > 0 {
		a.passOver--
		return target.Result{Basis: passedOver}, nil
	}
	timeout := cmp.Or(step.Timeout, a.Timeout)
	switch action := step.Action.(type) {
	case cases.Run:
		return a.runCommand(ctx, action, a.shaker.Deadline(timeout))
	case cases.Oracle:
		return target.Result{}, a.checkOracle(ctx, timeout)
	case cases.Act, cases.Judge:
		return a.runModelStep(ctx, step)
	default:
		result, err := a.targets.perform(ctx, step, a.shaker.Deadline(timeout))
		a.passOver = result.PassOver
		return result, err
	}
}

// passedOver is the basis of a step under an if whose condition did not come true.
const passedOver ptydriver.Basis = "passed-over"

// NoteInput tells every target that a command is about to run.
func (a *attempt) NoteInput(ctx context.Context) { a.targets.noteInput(ctx, nil) }

// Lost halts if what hosts any terminal has gone.
func (a *attempt) Lost() *verdict.Halt { return a.targets.lost() }

// letFinish lets the targets finish before a look from outside. Services are watched only through a target.
func (a *attempt) letFinish(ctx context.Context, sequel target.Sequel, timeout time.Duration) (busy *verdict.Halt) {
	if a.ranCommand && len(a.Services) > 0 && len(a.targets.all) == 0 {
		a.record.Constrain(verdict.ServicesUnseen)
	}
	return a.targets.finish(ctx, sequel, timeout)
}

// runCommand is the run step. A command that begins while the program is still at work may be meant to,
// but it cannot have the last word on that work.
func (a *attempt) runCommand(ctx context.Context, run cases.Run, timeout time.Duration) (target.Result, error) {
	busy := a.letFinish(ctx, target.BeforeCommand, timeout)
	a.ranCommand = true
	a.NoteInput(ctx)
	var result target.Result
	err := phases.Do(ctx, event.Dispatch, event.InRunner, func() (err error) {
		printed, h := a.workspace.CheckCommand(ctx, run, timeout)
		result.Logs = printed.Logs()
		if h != nil {
			return h
		}
		result, err = result.Despite(a.workspace.CompareOutput(run, printed))
		return err
	})
	if busy == nil || a.targets.lastInputStep == 0 {
		return result, err
	}
	a.record.Constrain(verdict.CommandTooSoon)
	checksLater := len(a.Oracles) > 0 || slices.ContainsFunc(a.Steps[a.record.Step:], cases.Step.IsCheck)
	mismatch := verdict.Of(err, event.Internal).Because(event.CommandMismatch)
	if verdict.AtWork(busy) && (mismatch || err == nil && !checksLater) {
		return result, busy.Expecting("the program to finish with the last input before the command").
			Advising("raise the timeout, or first expect something that shows that the work is done")
	}
	return result, err
}

// checkOracle is the oracle step. The targets finish first, as "Saved" may be shown before the work is done.
func (a *attempt) checkOracle(ctx context.Context, timeout time.Duration) error {
	busy := a.letFinish(ctx, target.BeforeOracle, a.shaker.Deadline(timeout))
	if err := a.oracles.checkNext(ctx, timeout); err != nil {
		return err
	}
	return verdict.OracleTooEarly(a.Case, a.record.Outcome.Oracles, a.record.Step, busy).Err()
}

// runModelStep is the act step and the judge step.
func (a *attempt) runModelStep(ctx context.Context, step cases.Step) (target.Result, error) {
	model, err := modelstep.New(ctx, step, a.targets.turnTo(step), a, a.record, a.workspace)
	if err != nil {
		return target.Result{}, err
	}
	if step.IsInput() {
		_ = a.targets.finish(ctx, target.BeforeModel, a.Trigger.Grace) // the reading is as good as can be had
		a.oracles.mark(ctx)
	}
	if a.replay != nil && a.replay.askAt != a.record.Step {
		return target.Result{}, model.Replay(ctx, a.replay.goals)
	}
	p, name, err := a.run.pilotFor(a.Case, a.workspace.Box.Values)
	if err != nil {
		return target.Result{}, verdict.Of(err, event.NoModel)
	}
	return model.Run(ctx, p, name)
}
