package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// done is what a step has to say besides whether it went wrong.
type done struct {
	basis   ptydriver.Basis
	foundBy string
	// frame is the screen that a check was judged on.
	frame *screen.Frame
	logs  []event.Log
	// goOn says that later steps make sense even if this one went wrong.
	goOn bool
}

// perform does one step on the current terminal.
func (a *attempt) perform(ctx context.Context, step cases.Step) (done, error) {
	if err := context.Cause(ctx); err != nil {
		return done{}, err
	}
	timeout := a.shaker.deadline(cmp.Or(step.Timeout, a.Timeout))
	if a.current != nil {
		a.current.session.Timeout = timeout
	}
	switch action := step.Action.(type) {
	case cases.Expect:
		a.checks++
		return a.expect(ctx, action)
	case cases.Snapshot:
		a.checks++
		return a.snapshot(ctx, action)
	case cases.Run:
		a.checks++
		a.noteInput(nil)
		return a.runCommand(ctx, action, timeout)
	case cases.Start:
		a.noteInput(nil)
		return done{}, a.open(ctx, action)
	case cases.Switch:
		i := slices.IndexFunc(a.terminals, func(t *terminal) bool { return t.name == action.To })
		if i < 0 {
			return done{}, fmt.Errorf("the terminal %s was never started", action.To)
		}
		a.current = a.terminals[i]
		return done{}, nil
	default:
		a.noteInput(a.current)
		return a.act(ctx, action)
	}
}

// noteInput tells the other terminals that what they show now is no answer to
// what comes next, since one program's input may reach another.
func (a *attempt) noteInput(except *terminal) {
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
		a.secrets.Typing(a.current.device.Observe().Frame)
		defer a.current.cast.Hush(a.secrets.Text(filled))()
	}
	return give(ctx, filled)
}
