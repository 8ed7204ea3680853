package terminal

import (
	"context"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// Conclude implements target.Target.
func (t *Terminal) Conclude() verdict.Ending {
	t.stopShowing()
	command, crash := t.session.CrashedCommand()
	t.Record.AddCaveats(t.session.Caveats()...)
	t.noteExit()
	t.activity.Ref = t.Record.Ref
	t.activity.Terminal = t.Name()
	t.activity.Queries = int(t.queries.Load())
	t.Record.Emit(t.activity)
	t.session.OnProbe = nil
	t.session.OnNote = nil
	ending := verdict.Ending{
		Name:         t.Name(),
		Pos:          t.spec.Command.Pos,
		Unchecked:    t.session.UncheckedExit(),
		Unexpected:   t.session.UnexpectedExit(),
		Crashed:      t.session.Crashed(),
		Lost:         t.Lost() != nil,
		Command:      command,
		CommandCrash: crash,
	}
	ending.Seen = t.device.Observe() // last, so that it has all that came before the exit
	return ending
}

// Ended reports whether the program has ended.
func (t *Terminal) Ended() bool { return t.device.Observe().Exit != nil }

// AwaitEnd waits for the program to end, and reports whether it did.
func (t *Terminal) AwaitEnd(ctx context.Context, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		changed := t.device.Changed()
		if t.Ended() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// Leave implements target.Target.
func (t *Terminal) Leave(context.Context) {
	if !t.spec.Existing && !t.Workspace.Keeper.Idle() {
		t.stopHangUp = inBackground(t.hangUpOnceIdle)
	}
}

// hangUpOnceIdle closes the terminal of a program that shrugged TERM off and went back to reading, as
// interactive shells do. One that is busy shutting down keeps its terminal for the whole grace period.
func (t *Terminal) hangUpOnceIdle(ctx context.Context) {
	const head = 20 * time.Millisecond // for TERM to arrive, and for most programs to go
	select {
	case <-ctx.Done():
		return
	case <-time.After(head):
	}
	idle := ptydriver.Condition{Idle: true, Settled: true, Timeout: time.Hour}
	evidence, err := ptydriver.NewSession(t.device).Expect(ctx, idle)
	if err == nil && evidence.Basis == ptydriver.OnSettled {
		_ = t.session.Close() // Close closes it again, and reports
	}
}

// Close implements target.Target. It also finishes the recording.
func (t *Terminal) Close() {
	t.stopShowing()
	t.stopHangUp()
	if err := t.device.Close(); err != nil {
		t.Record.Notef("closing the terminal %s: %v", t.Name(), err)
	}
	path, truncated := t.cast.Close(t.device.Observe().Frame)
	if path != "" {
		recording := event.Recording{Terminal: t.Name(), Path: path, Truncated: truncated}
		t.Record.Outcome.Recordings = append(t.Record.Outcome.Recordings, recording)
	}
}
