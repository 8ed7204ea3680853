package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/surface"
)

// done is what a step has to say besides whether it went wrong.
type done struct {
	basis       ptydriver.Basis
	basisDetail string
	foundBy     event.Level
	// weak says that a check was made on pixels alone, and so only guides.
	weak bool
	// frame is the screen that a check was judged on.
	frame *screen.Frame
	logs  []event.Log
	// goOn says that later steps make sense even if this one went wrong.
	goOn bool
}

// perform does one step on the current terminal, or on the page.
func (a *attempt) perform(ctx context.Context, step cases.Step) (d done, err error) {
	if err := context.Cause(ctx); err != nil {
		return done{}, err
	}
	timeout := a.shaker.deadline(cmp.Or(step.Timeout, a.Timeout))
	if run, ok := step.Action.(cases.Run); ok {
		return a.runStep(ctx, run, timeout)
	}
	if _, ok := step.Action.(cases.Oracle); ok {
		unfinished := a.finishForOracle(ctx, timeout)
		if err := a.consult(ctx, cmp.Or(step.Timeout, a.Timeout)); err != nil {
			return done{}, err
		}
		return done{}, a.tooEarly(unfinished, a.stepNumber).err()
	}
	if step.UsesModel() {
		return a.pursue(ctx, step)
	}
	if !step.OnPage {
		return a.performOnTerminal(ctx, step.Action, timeout)
	}
	a.current, a.page.session.Timeout = nil, timeout
	d, err = a.performOnPage(ctx, step.Action)
	if _, unknown := errors.AsType[*surface.UnknownOutcome](err); unknown {
		a.unknown = true
	}
	return d, err
}

func (a *attempt) performOnTerminal(ctx context.Context, action cases.Action, timeout time.Duration) (done, error) {
	if a.current != nil {
		a.current.session.Timeout = timeout
	}
	switch action := action.(type) {
	case cases.Expect:
		a.checks++
		return inPhase(ctx, event.Observation, event.InRunner, func() (done, error) { return a.expect(ctx, action) })
	case cases.Snapshot:
		a.checks++
		return inPhase(ctx, event.Observation, event.InRunner, func() (done, error) { return a.snapshot(ctx, action) })
	case cases.Start:
		a.noteInput(ctx, nil)
		return done{}, a.open(ctx, action)
	case cases.Switch:
		i := slices.IndexFunc(a.terminals, func(t *terminal) bool { return t.name == action.To })
		if i < 0 {
			return done{}, fmt.Errorf("the terminal %s was never started", action.To)
		}
		a.current = a.terminals[i]
		return done{}, nil
	default:
		a.noteInput(ctx, a.current)
		a.lastInputStep = min(a.stepNumber, len(a.Steps))
		return inPhase(ctx, event.Dispatch, event.InAdapter, func() (done, error) { return a.act(ctx, action) })
	}
}

// noteInput tells the page and the other terminals that what they show now is no answer to
// what comes next, since one program's input may reach another.
func (a *attempt) noteInput(ctx context.Context, except *terminal) {
	if a.noteTerminals(except); a.page != nil {
		a.page.session.NoteInput(ctx)
	}
}

func (a *attempt) noteTerminals(except *terminal) {
	for _, t := range a.terminals {
		if t != except {
			t.session.NoteInput()
		}
	}
	if a.secrets != nil && a.current != nil {
		a.secrets.Frame(a.current.device.Observe().Frame) // a last look at what a typed secret changed
		a.secrets.Typing(nil)
	}
}

// act gives the current terminal input.
func (a *attempt) act(ctx context.Context, action cases.Action) (done, error) {
	session := a.current.session
	switch action := action.(type) {
	case cases.Type:
		return done{}, a.enter(ctx, action.Text, session.Type)
	case cases.Paste:
		return done{}, a.enter(ctx, action.Text, session.Paste)
	case cases.Press:
		return done{}, session.Press(ctx, action.Keys...)
	case cases.Resize:
		return done{}, session.Resize(ctx, screen.Size(action.Size))
	case cases.Signal:
		return done{}, session.Signal(ctx, action.Signal)
	}
	return a.point(ctx, action)
}

// enter types or pastes text. If it holds a secret, it is recorded as one input
// with a placeholder.
func (a *attempt) enter(ctx context.Context, text cases.Text, give func(context.Context, string) error) error {
	filled, err := text.Fill(a.box.Values)
	if err != nil {
		return err
	}
	if a.secrets.Holds(filled) {
		if a.page != nil { // the program may pass it on
			a.page.secretGiven = true
		}
		a.secrets.Typing(a.current.device.Observe().Frame)
		defer a.current.cast.Hush(a.secrets.Text(filled))()
	}
	return give(ctx, filled)
}
