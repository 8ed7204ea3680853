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
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/proxy"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/service"
)

// attempt is one go at a case. This file is the loop that every adapter shares:
// prepare, acquire, then each step, judge, and clean up.
type attempt struct {
	*leg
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
	// wasReset says that an existing session was reset, and so must be again.
	wasReset bool

	mu        sync.Mutex // guards terminals against the goroutine that shows them
	terminals []*terminal
	// current is nil while the steps are turned to the page.
	current *terminal
	page    *page

	proxy        *proxy.Proxy
	proxyAddress string
	// oracles are all of the case's, and begun has each once it has been read before.
	oracles []cases.Oracle
	begun   []*oracle.Check
	// turnedAt is the last step with an oracle that came true while a model acted. The case's own come after the last.
	turnedAt int
	// stepNumber is that of the step in progress.
	stepNumber int
	// lastInputStep is the last step that gave a terminal input, or 0.
	lastInputStep int
	// notedMoving says that the result names the cells that move.
	notedMoving bool
	// lookedOn is the snapshot step during which a timer moved the program on, or 0.
	lookedOn int

	shaker *shaker
	events []event.Event
	// touched says that a person has used the target.
	touched bool
	// unknown says that an action may or may not have taken effect.
	unknown bool

	checks int
	// guidedAt is the last check if that was made on pixels alone, and otherwise 0.
	guidedAt int
	// deferred is trouble after which the steps went on.
	deferred *halt
	outcome  event.Outcome
}

// Trial is an attempt with its events.
type Trial struct {
	event.Attempt
	// Events are kept only in an experiment.
	Events []event.Event

	unknown bool
}

func (w *worker) attempt(ctx context.Context, p *leg, number int, d *event.Disturbance) Trial {
	a := &attempt{leg: p, run: w.run, worker: w, ref: event.Ref{Case: p.ID, Attempt: number}, serial: w.run.attempts.Add(1), began: time.Now()}
	a.outcome = event.Outcome{Verdict: event.Pass, Disturbance: d, Constraints: slices.Clone(p.Constraints), Diagnostics: event.Diagnostics{Version: 1}}
	a.shaker, a.oracles = newShaker(d, p.Case), p.AllOracles()
	a.begun = make([]*oracle.Check, len(a.oracles))
	a.emit(event.AttemptStarted{Ref: a.ref, Time: a.began.UTC(), Steps: len(p.Steps), Adapter: p.info.Adapter, Disturbance: d})

	stopped := guarded(func() *halt { return a.play(ctx) })
	a.judge(stopped)
	a.weighEvidence()
	a.weighModels()
	a.doubtCandidates(stopped)
	ctx, end := a.operation(ctx, teardownOperation)
	if err := phases.Do(ctx, event.Cleanup, event.InRunner, func() error { return guarded(func() *halt { return a.windDown(ctx) }).err() }); err != nil {
		w.close() // which kills whatever is left
		a.note("teardown went wrong: %v", err)
	}
	end()
	a.outcome.DurationMS = time.Since(a.began).Milliseconds()
	a.emit(event.AttemptFinished{Ref: a.ref, Outcome: a.outcome})
	return Trial{event.Attempt{Number: number, Adapter: p.info.Adapter, Outcome: a.outcome}, a.events, a.unknown}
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
	if a.run.options.Screens {
		defer a.showScreens()()
	}
	if h := a.begin(ctx); h != nil {
		return h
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
	if h := a.finishCase(ctx); h != nil {
		return h
	}
	if h := a.unbacked(); h != nil && a.deferred == nil {
		return h
	}
	if a.UsesModel() && !a.isControl && a.deferred == nil {
		return a.unchecked()
	}
	if a.checks == 0 && a.deferred == nil {
		return &halt{reason: event.NoCheck, failure: event.Failure{Observed: "the case checks nothing, so it proves nothing", Detail: "add an expect, snapshot or run step, or an oracle"}}
	}
	return nil
}

// begin prepares, acquires the trigger's target, and resets one that was already there.
func (a *attempt) begin(ctx context.Context) *halt {
	ctx, end := a.operation(ctx, startOperation)
	defer end()
	if err := phases.Do(ctx, event.Readiness, event.InRunner, func() error { return a.prepare(ctx).err() }); err != nil {
		return asHalt(err, event.Internal)
	}
	if !a.existing {
		a.readBefore(ctx, 0)
	}
	var err error
	pos := a.Pos
	switch t := a.Trigger; {
	case t.HasSurface():
		pos, err = cmp.Or(t.Page.Pos, pos), a.openPage(ctx)
	case t.Run != nil:
		pos, err = t.Run.Pos, a.open(ctx, cases.Start{Command: *t.Run, As: cases.MainTerminal})
	case a.existing:
		err = a.open(ctx, cases.Start{As: cases.MainTerminal})
	}
	if err != nil {
		h := a.at(pos, asHalt(err, event.SystemRefused))
		if h.reason == event.OutcomeUnknown || h.reason == event.StillWaiting { // trouble before the steps is blocked
			h.reason = event.Unreachable
		}
		return h
	}
	h := a.reset(ctx)
	if h == nil && a.existing {
		a.readBefore(ctx, 0)
	}
	return h
}

// reset performs an existing session's reset. Its checks prove nothing about the case.
func (a *attempt) reset(ctx context.Context) *halt {
	if !a.existing {
		return nil
	}
	defer func(checks int) { a.checks = checks }(a.checks)
	for _, step := range a.Trigger.Session.Reset {
		if _, err := a.perform(ctx, step); err != nil {
			h := a.at(step.Pos, asHalt(err, event.Internal))
			if h.failure.Expected = "trigger.reset to " + step.Summary; h.reason != event.Interrupted {
				h.reason = event.ResetFailed
			}
			return h
		}
	}
	a.wasReset = true
	return nil
}

func (a *attempt) steps(ctx context.Context) *halt {
	if take := a.run.options.Take; take != nil {
		if a.touched = true; a.current != nil {
			take(ctx, Handover{Session: a.current.session, Device: a.current.device, Particulars: a.box.Particulars()})
		}
		return nil
	}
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
	told := event.Step{
		Number: number, Kind: step.Kind, Name: step.Name, Summary: a.secrets.Whole(step.Summary), Location: a.run.locate(step.Pos),
		TimeoutMS: cmp.Or(step.Timeout, a.Timeout).Milliseconds(),
	}
	a.emit(event.StepStarted{Ref: a.ref, AtUS: time.Since(a.began).Microseconds(), Step: told})
	ctx, end := a.operation(ctx, number)
	a.stepNumber = number
	a.readBefore(ctx, number)
	before, kept := "", a.keepsSteps(step)
	if kept {
		before, a.page.session.Points = a.storePicture(ctx), nil
	}
	done, err := a.perform(ctx, step)
	if a.outcome.FoundBy = a.outcome.FoundBy.Or(done.foundBy); err == nil || done.goOn {
		a.weighCheck(step, done)
	}
	if kept && err == nil {
		a.awaitEffect(ctx, step)
	}
	finished := event.StepFinished{
		Ref: a.ref, Number: number, AtUS: time.Since(a.began).Microseconds(),
		Verdict: event.Pass, Basis: string(done.basis), BasisDetail: showable(done.basisDetail, a.secrets), FoundBy: done.foundBy,
	}
	var h *halt
	if err != nil {
		h = a.atStep(number, step, cmp.Or(a.lostTerminal(), asHalt(err, event.Internal)))
		if finished.Verdict = h.reason.Info().Verdict; h.failure.Screen != nil {
			done.frame = h.failure.Screen
		}
	}
	if t := a.current; t != nil {
		t.noteExit(a.began)
		finished.Terminal, finished.Frame = t.name, a.secrets.Frame(t.newFrame(done.frame))
	}
	if step.OnPage && step.Kind != "run" && step.Kind != "oracle" {
		a.keepPage(ctx, &finished, h, kept)
	}
	if kept {
		a.keepRecord(told, &finished, before)
	}
	end()
	for _, log := range done.logs {
		log.Text = a.secrets.Text(log.Text)
		finished.Logs = append(finished.Logs, log)
	}
	a.emit(finished)
	if h != nil && done.goOn {
		a.deferred = graver(a.deferred, h)
		return nil
	}
	if h != nil && a.lookedOn > 0 && h.reason.Info().Verdict == event.Fail {
		a.noteStep(fmt.Sprintf("%s, but the program had moved on while step %d waited for its snapshot", h.failure.Observed, a.lookedOn))
		return a.deferred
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

func (a *attempt) note(format string, args ...any) {
	a.outcome.Notes = append(a.outcome.Notes, showable(fmt.Sprintf(format, args...), a.secrets))
}

// noteStep adds a note about the step in progress, unless the result has it already.
func (a *attempt) noteStep(note string) {
	if a.stepNumber > 0 {
		note = fmt.Sprintf("step %d: %s", a.stepNumber, note)
	}
	if !slices.Contains(a.outcome.Notes, showable(note, a.secrets)) {
		a.note("%s", note)
	}
}

func (a *attempt) constrain(constraint string) {
	if !slices.Contains(a.outcome.Constraints, constraint) {
		a.outcome.Constraints = append(a.outcome.Constraints, constraint)
	}
}
