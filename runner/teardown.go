package runner

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// windDown does all that comes after the verdict, which it never changes. After
// an interrupt it skips only the polite stop.
func (a *attempt) windDown(ctx context.Context) *halt {
	defer a.release()
	if a.keeper == nil {
		return nil
	}
	for _, t := range a.terminals {
		for _, caveat := range t.session.Caveats() {
			a.constrain(string(caveat))
		}
		t.noteExit(a.began)
		t.activity.Ref, t.activity.Terminal, t.activity.Queries = a.ref, t.name, int(t.queries.Load())
		a.emit(t.activity)
		t.session.OnProbe, t.session.OnNote = nil, nil
	}
	if h := guarded(func() *halt { return a.stop(ctx) }); h != nil && ctx.Err() == nil {
		a.note("trigger.stop did not end the program: %s", h.failure.Observed)
	}
	if h := guarded(func() *halt { return a.resetAgain(ctx) }); h != nil {
		a.note("trigger.reset went wrong after the case, so the session may not be as it was: %s", h.failure.Observed)
	}
	if a.page != nil {
		a.closePage(ctx)
	}
	err := a.sweep()
	if a.furnished && len(a.Cleanup) > 0 {
		if a.keeper, err = a.worker.processes(); err == nil {
			a.cleanUp(context.WithoutCancel(ctx))
			err = a.sweep()
		}
	}
	if err != nil {
		return asHalt(err, event.Internal)
	}
	return nil
}

// resetAgain leaves an existing session as its reset does, after an interrupt too. A page first
// goes back to where the reset began, whatever it was left showing.
func (a *attempt) resetAgain(ctx context.Context) *halt {
	if !a.wasReset || len(a.Trigger.Session.Reset) == 0 || a.unknown || a.outcome.Reason == event.AdapterFailed {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if a.page == nil {
		a.current = a.terminals[0]
	} else if a.Trigger.Subject == cases.APage {
		if err := a.page.session.Return(ctx, a.page.base); err != nil {
			return asHalt(err, event.Internal)
		}
	}
	return a.reset(ctx)
}

// stop asks the trigger's program to quit, and gives it a step's time to do so.
func (a *attempt) stop(ctx context.Context) *halt {
	if len(a.Trigger.Stop) == 0 || len(a.terminals) == 0 || a.existing || a.page != nil || a.terminals[0].session.Observe().Exit != nil {
		return nil
	}
	main := a.terminals[0]
	a.current = main
	for _, step := range a.Trigger.Stop {
		if _, err := a.perform(ctx, step); err != nil && main.session.Observe().Exit == nil {
			return asHalt(err, event.Internal)
		}
	}
	deadline := time.NewTimer(a.Timeout)
	defer deadline.Stop()
	for {
		changed := main.device.Changed()
		if main.device.Observe().Exit != nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil
		case <-deadline.C:
			return &halt{failure: event.Failure{Observed: "it was still running after " + a.Timeout.String()}}
		}
	}
}

// sweep ends every process that the attempt started.
func (a *attempt) sweep() error {
	if a.keeper.Idle() {
		return nil
	}
	ctx, cancel := context.WithCancel(context.Background())
	var watchers sync.WaitGroup
	for _, t := range a.terminals {
		watchers.Go(func() { hangUpOnceIdle(ctx, t) })
	}
	ended, err := a.keeper.Sweep(a.Trigger.Grace)
	cancel()
	watchers.Wait()

	const longest, mostNamed = 200, 5
	var killed []string
	for _, p := range ended {
		command := showable(p.Command, a.secrets)
		if command = strings.Join(strings.Fields(command), " "); len(command) > longest {
			command = strings.ToValidUTF8(command[:longest], "") + "…"
		}
		if p.Leaked && command != "" {
			a.outcome.Leaked = append(a.outcome.Leaked, event.Process{Pid: p.Pid, Command: command})
		} else if p.Killed && command != "" && len(killed) < mostNamed && !slices.Contains(killed, command) {
			killed = append(killed, command)
			a.note("killed after ignoring TERM for %s: %s", a.Trigger.Grace, command)
		}
	}
	return err
}

// hangUpOnceIdle closes the terminal of a program that shrugged TERM off and
// went back to reading, as interactive shells do. One that is busy shutting down
// keeps its terminal for the whole grace period.
func hangUpOnceIdle(ctx context.Context, t *terminal) {
	const head = 20 * time.Millisecond // for TERM to arrive, and for most programs to go
	select {
	case <-ctx.Done():
		return
	case <-time.After(head):
	}
	evidence, err := ptydriver.NewSession(t.device).Expect(ctx, ptydriver.Condition{Idle: true, Settled: true, Timeout: time.Hour})
	if err == nil && evidence.Basis == ptydriver.OnSettled {
		_ = t.device.Close() // release closes it again, and reports
	}
}

func (a *attempt) cleanUp(ctx context.Context) {
	ctx, stop := a.watchKeeper(ctx)
	defer stop()
	for _, task := range a.Cleanup {
		if h := a.task(ctx, task, "cleanup"); h != nil {
			said := ""
			if logs := h.failure.Logs; len(logs) > 0 {
				said = ": " + logs[0].Text[strings.LastIndexByte(logs[0].Text, '\n')+1:]
			}
			a.note("cleanup at %s failed: %s%s", h.failure.Location, h.failure.Observed, said)
		}
	}
}

// release frees what the attempt holds, and finishes its recordings.
func (a *attempt) release() {
	for _, t := range a.terminals {
		if err := t.device.Close(); err != nil {
			a.note("closing the terminal %s: %v", t.name, err)
		}
		if path, truncated := t.cast.Close(t.device.Observe().Frame); path != "" {
			a.outcome.Recordings = append(a.outcome.Recordings, event.Recording{Terminal: t.name, Path: path, Truncated: truncated})
		}
	}
	for _, c := range a.commands {
		_ = c.Close() // only pipes that we made
	}
	for _, s := range a.services {
		s.Close()
	}
	if a.proxy != nil {
		a.proxy.Close()
	}
	if a.box != nil {
		a.box.Release()
	}
}
