package terminal

import (
	"context"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/target"
)

// steps is all that can be done on a terminal. A step that is not here is refused before its case runs.
var steps = target.Steps[*Terminal]{
	target.Handle((*Terminal).expect, conditionNeeds),
	target.Handle((*Terminal).snapshot, snapshotNeeds),
	target.Handle((*Terminal).typeText, target.Always[cases.Type](backend.Typing)),
	target.Handle((*Terminal).paste, target.Always[cases.Paste](backend.Typing)),
	target.Handle((*Terminal).press, pressNeeds),
	target.Handle((*Terminal).decide, func(n *target.Needs, i cases.If) { conditionNeeds(n, i.Condition) }),
	target.Handle((*Terminal).send, target.Always[cases.Send](backend.Typing, backend.Keyboard)),
	target.Handle((*Terminal).focus, target.Always[cases.Focus](backend.Typing, backend.Cells)),
	target.Handle((*Terminal).hangUp, target.Always[cases.HangUp](backend.HangingUp)),
	target.Handle((*Terminal).resize, target.Always[cases.Resize](backend.Resizing)),
	target.Handle((*Terminal).signal, target.Always[cases.Signal](backend.Signals)),
	target.Handle((*Terminal).click, func(n *target.Needs, c cases.Click) { pointerNeeds(n, c.Target) }),
	target.Handle((*Terminal).scroll, func(n *target.Needs, s cases.Scroll) { pointerNeeds(n, s.Target) }),
	target.Handle((*Terminal).hover, func(n *target.Needs, h cases.Hover) { pointerNeeds(n, h.Target) }),
	target.Handle((*Terminal).drag, func(n *target.Needs, d cases.Drag) { pointerNeeds(n, d.From, d.To) }),
	target.Allow[*Terminal](target.Always[cases.Start]()),
	target.Allow[*Terminal](target.Always[cases.Switch]()),
	target.Allow[*Terminal](actNeeds),
	target.Allow[*Terminal](func(n *target.Needs, j cases.Judge) { maskNeeds(n, j.Masks) }),
}

// Needs says what a step calls for on a terminal.
func Needs(step cases.Step) target.Needs { return steps.Needs(step, cases.AProgram) }

// Perform implements target.Target.
func (t *Terminal) Perform(ctx context.Context, step cases.Step, timeout time.Duration) (target.Result, error) {
	t.session.Timeout = timeout
	phase, placement := event.Observation, event.InRunner
	if step.IsInput() {
		phase, placement = event.Dispatch, event.InAdapter
		t.endSecret()
	}
	var result target.Result
	err := phases.Do(ctx, phase, placement, func() (err error) {
		result, err = steps.Perform(ctx, t, step.Action)
		return err
	})
	return result, err
}

func (t *Terminal) typeText(ctx context.Context, step cases.Type) (target.Result, error) {
	return target.Result{}, t.enter(ctx, step.Text, t.session.Type)
}

func (t *Terminal) paste(ctx context.Context, step cases.Paste) (target.Result, error) {
	return target.Result{}, t.enter(ctx, step.Text, t.session.Paste)
}

func pressNeeds(n *target.Needs, step cases.Press) {
	target.ForKeys(n, step)
	if step.Until != nil {
		n.Add(backend.Cells)
		conditionNeeds(n, *step.Until)
	}
}

func (t *Terminal) press(ctx context.Context, step cases.Press) (target.Result, error) {
	if step.Until == nil {
		return target.Result{}, t.session.Press(ctx, step.Keys...)
	}
	c, err := t.conditionOf(*step.Until)
	if err != nil {
		return target.Result{}, err
	}
	evidence, err := t.session.PressUntil(ctx, step.Keys[0], c)
	return t.takeEvidence(evidence), err
}

func (t *Terminal) decide(ctx context.Context, step cases.If) (target.Result, error) {
	c, err := t.conditionOf(step.Condition)
	if err != nil {
		return target.Result{}, err
	}
	holds, err := t.session.Appears(ctx, c)
	if holds || err != nil {
		return target.Result{}, err
	}
	return target.Result{PassOver: step.Steps}, nil
}

func (t *Terminal) send(ctx context.Context, step cases.Send) (target.Result, error) {
	return target.Result{}, t.enter(ctx, step.Text, t.session.Send)
}

func (t *Terminal) focus(ctx context.Context, step cases.Focus) (target.Result, error) {
	return target.Result{}, t.session.Focus(ctx, step.Gained)
}

func (t *Terminal) hangUp(ctx context.Context, _ cases.HangUp) (target.Result, error) {
	return target.Result{}, t.session.HangUp(ctx)
}

func (t *Terminal) resize(ctx context.Context, step cases.Resize) (target.Result, error) {
	return target.Result{}, t.session.Resize(ctx, screen.Size(step.Size))
}

func (t *Terminal) signal(ctx context.Context, step cases.Signal) (target.Result, error) {
	return target.Result{}, t.session.Signal(ctx, step.Signal)
}

// enter types or pastes text. If it holds a secret, it is recorded as one input with a placeholder.
func (t *Terminal) enter(ctx context.Context, text cases.Text, give func(context.Context, string) error) error {
	filled, err := text.Fill(t.Workspace.Box.Values)
	if err != nil {
		return err
	}
	if secrets := t.Record.Secrets; secrets.Holds(filled) {
		t.Record.SecretGiven = true // the program may pass it on to a page
		t.typingSecret = true
		secrets.Typing(t.device.Observe().Frame)
		defer t.cast.Hush(secrets.Text(filled))()
	}
	return give(ctx, filled)
}

// endSecret takes a last look at what a typed secret has changed on the screen.
func (t *Terminal) endSecret() {
	if t.typingSecret {
		t.Record.Secrets.Frame(t.device.Observe().Frame)
		t.Record.Secrets.Typing(nil)
		t.typingSecret = false
	}
}

// maySuspend reports whether a step may stop the program, which must then have been started as a job.
func maySuspend(step cases.Step) bool {
	switch action := step.Action.(type) {
	case cases.Press:
		return slices.Contains(action.Keys, key.Key{Code: 'z', Mods: key.Ctrl})
	case cases.Type:
		return strings.Contains(action.Text.String(), "\x1a")
	case cases.Send:
		return strings.Contains(action.Text.String(), "\x1a")
	case cases.Signal:
		return action.Signal == syscall.SIGTSTP
	case cases.Act:
		return true
	}
	return false
}
