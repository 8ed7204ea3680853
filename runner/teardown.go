package runner

import (
	"context"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// tearDown ends all that the attempt began. After an interrupt it skips only the polite stop.
func (a *attempt) tearDown(ctx context.Context) error {
	defer a.workspace.Close()
	defer a.targets.close()
	if a.workspace.Keeper == nil {
		return nil
	}
	if h := recovering(func() *verdict.Halt { return a.stopPolitely(ctx) }); h != nil && ctx.Err() == nil {
		a.record.Notef("trigger.stop did not end the program: %s", h.Failure.Observed)
	}
	if h := recovering(func() *verdict.Halt { return a.resetAgain(ctx) }); h != nil {
		a.record.Notef("trigger.reset went wrong after the case, so the session may not be as it was: %s",
			h.Failure.Observed)
	}
	a.targets.leave(ctx)
	err := a.workspace.Sweep()
	if !a.workspace.NeedsCleanup() {
		return err
	}
	a.workspace.Keeper, err = a.worker.processes() // a new one, if that sweep lost it
	if err != nil {
		return err
	}
	ctx, stopWatching := whileKept(context.WithoutCancel(ctx), a.workspace.Keeper)
	defer stopWatching()
	a.workspace.RunCleanup(ctx)
	return a.workspace.Sweep()
}

// stopPolitely asks the trigger's program to quit, and gives it a step's time to do so.
func (a *attempt) stopPolitely(ctx context.Context) *verdict.Halt {
	program := a.targets.ownProgram()
	if len(a.Trigger.Stop) == 0 || program == nil || program.Ended() {
		return nil
	}
	_ = a.targets.rewind(ctx) // only a page can fail to
	for _, step := range a.Trigger.Stop {
		if _, err := a.Perform(ctx, step); err != nil && !program.Ended() {
			return verdict.Of(err, event.Internal)
		}
	}
	if !program.AwaitEnd(ctx, a.Timeout) {
		return verdict.Stop(event.StillBusy, "it was still running after "+a.Timeout.String())
	}
	return nil
}

// resetAgain leaves an existing session as its reset does, after an interrupt too.
func (a *attempt) resetAgain(ctx context.Context) *verdict.Halt {
	untrusted := a.record.OutcomeUnknown || a.record.Outcome.Reason == event.AdapterFailed
	if !a.wasReset || len(a.Trigger.Session.Reset) == 0 || untrusted {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := a.targets.rewind(ctx); err != nil {
		return verdict.Of(err, event.Internal)
	}
	return a.reset(ctx)
}
