package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/service"
)

// attempt is one go at a case. This file is the loop that every adapter shares:
// prepare, acquire, then each step, judge, and clean up.
type attempt struct {
	*plan
	run    *Run
	worker *worker
	ref    event.Ref
	serial int64
	began  time.Time

	keeper   *keeper.Keeper
	box      *sandbox.Sandbox
	secrets  *redact.Redactor
	services []*service.Service
	commands []*pipes.Command
	// furnished says that commands can run, and so that cleanup must.
	furnished bool

	mu        sync.Mutex // guards terminals against the goroutine that shows them
	terminals []*terminal
	current   *terminal

	shaker *shaker
	events []event.Event
	// touched says that a person has used the target.
	touched bool

	checks int
	// deferred is trouble after which the steps went on.
	deferred *halt
	outcome  event.Outcome
}

// Trial is an attempt with its events.
type Trial struct {
	event.Attempt
	// Events are kept only in an experiment.
	Events []event.Event
}

func (w *worker) attempt(ctx context.Context, p *plan, number int, d *event.Disturbance) Trial {
	a := &attempt{plan: p, run: w.run, worker: w, ref: event.Ref{Case: p.ID, Attempt: number}, serial: w.run.attempts.Add(1), began: time.Now()}
	a.outcome = event.Outcome{Verdict: event.Pass, Disturbance: d, Constraints: slices.Clone(p.Constraints), Diagnostics: event.Diagnostics{Version: 1}}
	a.shaker = newShaker(d, p.Case)
	a.emit(event.AttemptStarted{Ref: a.ref, Time: a.began.UTC(), Steps: len(p.Steps), Disturbance: d})

	stopped := guarded(func() *halt { return a.play(ctx) })
	a.judge(stopped)
	a.doubtCandidates(stopped)
	if h := guarded(func() *halt { return a.windDown(ctx) }); h != nil {
		w.close() // which kills whatever is left
		a.note("teardown went wrong: %s", h.failure.Observed)
	}
	a.outcome.DurationMS = time.Since(a.began).Milliseconds()
	a.emit(event.AttemptFinished{Ref: a.ref, Outcome: a.outcome})
	return Trial{event.Attempt{Number: number, Outcome: a.outcome}, a.events}
}

func (a *attempt) emit(e event.Event) {
	if a.run.emit(e); a.run.options.Experiment != nil {
		a.events = append(a.events, e)
	}
}

// guarded turns a panic into a verdict that blames assay.
func guarded(f func() *halt) (h *halt) {
	defer func() {
		if value := recover(); value != nil {
			h = &halt{reason: event.Internal, failure: event.Failure{Observed: fmt.Sprint("assay panicked: ", value), Logs: tail("stack", debug.Stack())}}
		}
	}()
	return f()
}

func (a *attempt) play(ctx context.Context) *halt {
	var err error
	if a.keeper, err = a.worker.processes(); err != nil {
		return asHalt(fmt.Errorf("cannot start assay's process keeper: %w", err), event.SystemRefused)
	}
	ctx, stop := a.watchKeeper(ctx)
	defer stop()
	if h := a.prepare(ctx); h != nil {
		return h
	}
	if a.run.options.Screens {
		defer a.showScreens()()
	}
	if command := a.Trigger.Run; command != nil {
		if err := a.open(ctx, cases.Start{Command: *command, As: cases.MainTerminal}); err != nil {
			return a.at(command.Pos, asHalt(err, event.SystemRefused))
		}
	}
	defer a.shaker.stop()
	if a.run.options.HoldAtStart {
		a.holding.Store(true)
	}
	if h := a.steps(ctx); a.touched && (h == nil || h.reason != event.Interrupted) {
		return &halt{reason: event.Touched, failure: event.Failure{Observed: "the target was used by hand, so the attempt proves nothing"}}
	} else if h != nil {
		a.holdAfter(ctx, h)
		return h
	}
	a.letFinish(ctx)
	if a.checks == 0 {
		return &halt{reason: event.NoCheck, failure: event.Failure{Observed: "the case checks nothing, so it proves nothing", Detail: "add an expect, snapshot or run step"}}
	}
	return nil
}

func (a *attempt) steps(ctx context.Context) *halt {
	for i, step := range a.Steps {
		if a.holding.Load() {
			a.hold(ctx, fmt.Sprintf("before step %d, %s", i+1, a.secrets.Whole(step.Summary)))
		}
		a.shaker.beforeStep(i, a.keeper)
		if h := a.step(ctx, i+1, step); h != nil {
			return h
		}
	}
	if a.deferred != nil {
		a.holdAfter(ctx, a.deferred)
	}
	return nil
}

// letFinish gives the program a moment to act on input that the steps ended with,
// so that teardown does not race it.
func (a *attempt) letFinish(ctx context.Context) {
	if n := len(a.Steps); n > 0 && a.current != nil && slices.Contains([]string{"type", "press", "paste", "click"}, a.Steps[n-1].Kind) {
		_, _ = a.current.session.Expect(ctx, ptydriver.Condition{Idle: true, Timeout: a.Trigger.Grace}) // it is no check
	}
}

// watchKeeper returns a context that also ends if the keeper does, since exits
// could no longer be seen.
func (a *attempt) watchKeeper(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func(lost <-chan struct{}) {
		select {
		case <-lost:
			cancel(keeper.ErrLost)
		case <-ctx.Done():
		}
	}(a.keeper.Lost())
	return ctx, func() { cancel(nil) }
}

func (a *attempt) step(ctx context.Context, number int, step cases.Step) *halt {
	a.emit(event.StepStarted{Ref: a.ref, AtUS: time.Since(a.began).Microseconds(), Step: event.Step{
		Number: number, Kind: step.Kind, Name: step.Name, Summary: a.secrets.Whole(step.Summary), Location: a.run.locate(step.Pos),
		TimeoutMS: cmp.Or(step.Timeout, a.Timeout).Milliseconds(),
	}})
	done, err := a.perform(ctx, step)
	finished := event.StepFinished{
		Ref: a.ref, Number: number, AtUS: time.Since(a.began).Microseconds(),
		Verdict: event.Pass, Basis: string(done.basis), FoundBy: done.foundBy,
	}
	var h *halt
	if err != nil {
		h = a.atStep(number, step, asHalt(err, event.Internal))
		if finished.Verdict = h.reason.Info().Verdict; h.failure.Screen != nil {
			done.frame = h.failure.Screen
		}
	}
	if t := a.current; t != nil {
		t.noteExit(a.began)
		finished.Terminal, finished.Frame = t.name, a.secrets.Frame(t.newFrame(done.frame))
	}
	for _, log := range done.logs {
		log.Text = a.secrets.Text(log.Text)
		finished.Logs = append(finished.Logs, log)
	}
	a.emit(finished)
	if h != nil && done.goOn {
		a.deferred = graver(a.deferred, h)
		return nil
	}
	return h
}

// graver returns the halt that decides the verdict, the first if they rank alike.
func graver(first, second *halt) *halt {
	if first == nil || second != nil && second.reason.Info().Verdict.Graver(first.reason.Info().Verdict) {
		return second
	}
	return first
}

func (a *attempt) at(pos cases.Pos, h *halt) *halt {
	h.failure.Location = a.run.locate(pos)
	return h
}

func (a *attempt) atStep(number int, step cases.Step, h *halt) *halt {
	f := &a.at(step.Pos, h).failure
	f.Step, f.Steps, f.StepName = number, len(a.Steps), step.Name
	for _, pos := range step.Via {
		f.Via = append(f.Via, a.run.locate(pos))
	}
	if f.Expected == "" && h.reason != event.Interrupted {
		f.Expected = "to " + step.Summary
	}
	if f.Screen != nil && len(a.terminals) > 1 {
		f.Terminal = a.current.name
	}
	return h
}

// judge records the verdict. What stopped the steps comes before trouble that
// they went on from.
func (a *attempt) judge(h *halt) {
	if h == nil || h.reason != event.Touched {
		h = graver(h, a.deferred)
	}
	for _, t := range a.terminals {
		exit := t.session.UncheckedExit()
		if missing := notFound(exit, t.device.Observe().Output); missing != nil && (h == nil || h.reason != event.Interrupted) {
			h = a.at(t.pos, missing)
		} else if exit != nil && exit.Crashed() && h == nil {
			a.note("the program on %s %s, and no step checks how it ends", t.name, exit.Describe())
		}
	}
	for _, s := range a.services {
		if trouble := s.Trouble(); trouble != "" && (h == nil || h.reason != event.ServiceFailed) {
			a.note("the service %s %s during the case", s.Name, trouble)
			if log, _ := s.Log.Bytes(); h != nil {
				h.failure.Logs = append(h.failure.Logs, tail("service "+s.Name, log)...)
			}
		}
	}
	if h == nil {
		return
	}
	if h.failure.File == "" {
		h.failure.Location = a.info.Location
	}
	a.outcome.Verdict, a.outcome.Reason, a.outcome.Failure = h.reason.Info().Verdict, h.reason, h.redacted(a.secrets)
}

func (a *attempt) note(format string, args ...any) {
	a.outcome.Notes = append(a.outcome.Notes, showable(fmt.Sprintf(format, args...), a.secrets))
}

func (a *attempt) constrain(constraint string) {
	if !slices.Contains(a.outcome.Constraints, constraint) {
		a.outcome.Constraints = append(a.outcome.Constraints, constraint)
	}
}
