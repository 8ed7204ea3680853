// Package terminal performs a case's steps on a program, whether it runs on a terminal or on pipes.
// The table in steps.go lists all that it can do.
package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/store"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// Terminal is one of an attempt's programs. It implements [target.Target].
type Terminal struct {
	target.Setting
	spec    Spec
	device  ptydriver.Device
	session *ptydriver.Session
	cast    *store.Cast
	// lost is the backend's; see backend.Target.
	lost func() error

	// old says that it emulates the terminal on which the case's baselines were made; see needsOldTerminal.
	old bool

	activity event.Activity
	queries  atomic.Int64
	// stored is the frame of its last step.
	stored *screen.Frame
	// notedMoving says that the result names the cells that move.
	notedMoving bool
	// typingSecret says that its last input held a secret.
	typingSecret bool
	// stopShowing and stopHangUp each end a goroutine, and wait for it.
	stopShowing, stopHangUp func()
}

// Spec says which terminal to open.
type Spec struct {
	cases.Start
	// Number counts the attempt's terminals from 1.
	Number int
	// Existing takes up the pane that the setting's session names, and starts nothing.
	Existing bool
	// ByHand says that a person will use it in place of the steps.
	ByHand bool
}

// Open starts a program on a terminal of its own, or takes up an existing pane.
func Open(ctx context.Context, setting target.Setting, spec Spec) (*Terminal, error) {
	trigger := setting.Case.Trigger
	spec.Size = cmp.Or(spec.Size, trigger.Size)
	t := &Terminal{Setting: setting, spec: spec, stopShowing: func() {}, stopHangUp: func() {}}
	command, err := t.command()
	if err != nil {
		return nil, err
	}
	t.old = needsOldTerminal(t.Case)
	emulation := t.emulation()
	t.cast = t.Record.NewCast(fmt.Sprintf("%d-%s", spec.Number, spec.As), screen.Size(spec.Size), emulation)
	hooks := t.Shaker.Hooks()
	acquired, err := t.Acquire(ctx, backend.Spec{
		Config: ptydriver.Config{
			Command: command, Size: screen.Size(spec.Size), Engine: screen.Engine(trigger.Emulator),
			Emulation: emulation, Tap: t.cast, Pace: hooks.Pace,
			ReplyDelay: func() time.Duration {
				t.queries.Add(1)
				return hooks.ReplyDelay
			},
		},
		Input:     slices.ContainsFunc(slices.Concat(t.Case.Steps, trigger.Stop), types),
		Processes: t.processes(),
	})
	if err != nil {
		return nil, verdict.Of(err, event.SystemRefused)
	}
	t.cast.Prepare()
	t.device = acquired.Terminal
	t.lost = acquired.Lost
	t.session = ptydriver.NewSession(t.device)
	if spec.Existing {
		t.session.NoteInput() // what is already there is no answer
	}
	t.session.FollowScript(command.Args)
	t.session.Settle = trigger.Settle
	t.session.Horizon = trigger.Horizon
	t.session.KeyGap = hooks.KeyGap
	t.session.OnNote = t.Record.NoteStep
	t.session.OnProbe = func(found ptydriver.Activity) { t.noteState(found.State) }
	if t.Live {
		t.stopShowing = inBackground(t.showScreens)
	}
	return t, nil
}

func (t *Terminal) command() (ptydriver.Command, error) {
	if t.spec.Existing {
		return ptydriver.Command{}, nil
	}
	command, err := t.Workspace.Box.Command(t.spec.Command, t.spec.Env)
	trigger := t.Case.Trigger
	ownZone := slices.ContainsFunc(slices.Concat(t.Case.Sandbox.Env, t.spec.Env), func(v cases.Variable) bool {
		return v.Name == "TZ"
	})
	// Beside a page the sandbox has no zone, so that the page's server keeps its own.
	if err == nil && trigger.Subject == cases.APage && trigger.TimeZone != "" && !ownZone {
		command.Env, err = sandbox.Env(command.Env).InZone(trigger.TimeZone)
		err = verdict.Of(err, event.SetupFailed).Err()
	}
	if err == nil && trigger.Confined {
		return t.Workspace.Confine(command)
	}
	return command, err
}

// types reports whether a step writes to a program's input.
func types(step cases.Step) bool {
	return slices.Contains(Needs(step).Capabilities, backend.Typing)
}

// processes starts programs as jobs where one may be asked to stop.
func (t *Terminal) processes() backend.Processes {
	if t.spec.ByHand || slices.ContainsFunc(t.Case.Steps, maySuspend) {
		return keeper.Jobs{Keeper: t.Workspace.Keeper}
	}
	return t.Workspace.Keeper
}

// inBackground runs work until the function that it returns is called, which then waits for it.
func inBackground(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Name implements target.Target.
func (t *Terminal) Name() string { return t.spec.As }

// Driver returns what drives the program, for someone who takes the place of the steps.
func (t *Terminal) Driver() (*ptydriver.Session, ptydriver.Device) { return t.session, t.device }

// Lost halts if what hosts the terminal has gone, since what it showed last may be the result of that.
func (t *Terminal) Lost() *verdict.Halt {
	if t.lost == nil {
		return nil
	}
	return verdict.Of(t.lost(), event.AdapterFailed)
}

// NoteInput implements target.Target.
func (t *Terminal) NoteInput(context.Context) {
	t.session.NoteInput()
	t.endSecret()
}

// Deliver makes the system hand over what was typed, and wake the program. The system does that a moment after the
// write, unless someone asks whether the terminal has input, as a probe does.
func (t *Terminal) Deliver() { t.device.Probe() }

var sequels = map[target.Sequel]ptydriver.Sequel{
	target.BeforeCommand:  ptydriver.Intervention,
	target.BeforeOracle:   ptydriver.Inspection,
	target.BeforeModel:    ptydriver.Inspection,
	target.BeforeTeardown: ptydriver.Teardown,
}

// Finish implements target.Target.
func (t *Terminal) Finish(ctx context.Context, sequel target.Sequel, timeout time.Duration) *verdict.Halt {
	t.session.Timeout = timeout
	miss, unfinished := errors.AsType[*ptydriver.Miss](t.session.Finish(ctx, sequels[sequel]))
	if !unfinished {
		return nil
	}
	if sequel == target.BeforeOracle {
		t.Record.Constrain(verdict.OracleTooSoon)
	}
	h := verdict.OfMiss(miss)
	h.Failure.Terminal = t.Name()
	return h
}

// HandOver implements target.Target. One key cannot be told from part of a secret, so where there are
// any secrets, the recording says only that there was a key.
func (t *Terminal) HandOver(ctx context.Context) func(key.Key) {
	return func(k key.Key) {
		if t.Record.Secrets != nil {
			defer t.cast.Hush("[by hand]")()
		}
		_ = t.session.Hit(ctx, k) // the person sees that nothing happened
	}
}
