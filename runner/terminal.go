package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/adapters"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/store"
)

// terminal is one of an attempt's programs.
type terminal struct {
	name    string
	pos     cases.Pos
	size    screen.Size
	device  ptydriver.Device
	session *ptydriver.Session
	cast    *store.Cast
	// lost is the target's; see backend.Target.
	lost func() error
	// stored is the frame of its last step.
	stored *screen.Frame

	activity event.Activity
	queries  atomic.Int64
}

func (t *terminal) noteState(state ptydriver.State, since time.Time) {
	const most = 2000
	states := &t.activity.States
	if n := len(*states); n == 0 || (*states)[n-1].State != string(state) && (n < most || state == ptydriver.Exited) {
		*states = append(*states, event.State{AtUS: time.Since(since).Microseconds(), State: string(state)})
	}
}

func (t *terminal) noteExit(since time.Time) {
	if exit := t.device.Observe().Exit; exit != nil {
		t.noteState(ptydriver.Exited, since)
		t.activity.Exit = exit.String()
	}
}

// open starts a program on a terminal of its own, and turns to it.
func (a *attempt) open(ctx context.Context, start cases.Start) error {
	var cmd ptydriver.Command
	var session backend.Session
	var err error
	driver, attaching := a.adapter, a.existing && !a.Trigger.HasSurface() && start.As == cases.MainTerminal
	if attaching {
		session, err = a.session()
	} else {
		cmd, err = a.box.Command(start.Command, start.Env)
	}
	if err != nil {
		return err
	}
	if a.Trigger.HasSurface() {
		driver, _ = a.run.chooser.set.Find(adapters.PTY)
	}
	t := &terminal{name: start.As, pos: start.Command.Pos, size: screen.Size(cmp.Or(start.Size, a.Trigger.Size))}
	t.cast = a.run.store.NewCast(fmt.Sprintf("%d-%d-%s.cast", a.serial, len(a.terminals)+1, t.name), t.size, a.began, a.secrets)
	target, err := a.acquire(ctx, driver, backend.Spec{
		Config: ptydriver.Config{
			Command: cmd, Size: t.size, Engine: screen.Engine(a.Trigger.Emulator), Tap: t.cast, Pace: a.shaker.pace(),
			ReplyDelay: func() time.Duration {
				t.queries.Add(1)
				return a.shaker.replyDelay()
			},
		},
		Input:     slices.ContainsFunc(slices.Concat(a.Steps, a.Trigger.Stop), func(s cases.Step) bool { return slices.Contains(stepNeeds(s, a.Trigger.Subject), backend.Typing) }),
		Processes: a.processes(), Session: session,
	})
	if err != nil {
		return asHalt(err, event.SystemRefused)
	}
	t.device, t.session = target.Terminal, ptydriver.NewSession(target.Terminal)
	if t.lost = target.Lost; attaching {
		t.session.NoteInput() // what is already there is no answer
	}
	t.session.Settle, t.session.KeyGap = a.Trigger.Settle, a.shaker.keyGap()
	t.session.Horizon = a.Trigger.Horizon
	t.session.OnNote = a.noteStep
	t.session.OnProbe = func(found ptydriver.Activity) { t.noteState(found.State, a.began) }
	a.mu.Lock()
	defer a.mu.Unlock()
	a.terminals, a.current = append(a.terminals, t), t
	return nil
}

// processes starts programs as jobs where one may be asked to stop.
func (a *attempt) processes() backend.Processes {
	if a.run.options.Take != nil || slices.ContainsFunc(a.Steps, maySuspend) {
		return keeper.Jobs{Keeper: a.keeper}
	}
	return a.keeper
}

func maySuspend(step cases.Step) bool {
	switch action := step.Action.(type) {
	case cases.Press:
		return slices.Contains(action.Keys, key.Key{Code: 'z', Mods: key.Ctrl})
	case cases.Type:
		return strings.Contains(action.Text.String(), "\x1a")
	case cases.Signal:
		return action.Signal == syscall.SIGTSTP
	case cases.Act:
		return true
	}
	return false
}

// lostTerminal returns a halt if what hosts any terminal has gone, since what that showed last
// may be the result of its going.
func (a *attempt) lostTerminal() *halt {
	for _, t := range a.terminals {
		if t.lost != nil {
			if err := t.lost(); err != nil {
				return asHalt(err, event.AdapterFailed)
			}
		}
	}
	return nil
}

// newFrame returns the frame to store for a step: the one that it was judged
// on, or else the present one, or nil if the last step stored the same.
func (t *terminal) newFrame(judged *screen.Frame) *screen.Frame {
	if judged == nil {
		judged = t.device.Observe().Frame
	}
	if judged == t.stored {
		return nil
	}
	t.stored = judged
	return judged
}

// showScreens emits the terminals' screens as they change, until the function
// that it returns is called.
func (a *attempt) showScreens() (stop func()) {
	const interval = time.Second / 30
	type state struct {
		frame  *screen.Frame
		output int
	}
	shown := map[*terminal]state{}
	show := func() {
		a.mu.Lock()
		terminals := a.terminals
		a.mu.Unlock()
		for _, t := range terminals {
			seen := t.device.Observe()
			now := state{frame: seen.Frame}
			if seen.Frame == nil {
				now.output = 1 + seen.Dropped + len(seen.Output)
			}
			if now == shown[t] {
				continue
			}
			if shown[t] = now; seen.Frame == nil {
				seen.Frame = frameOfOutput(seen.Output, t.size)
			}
			a.run.emit(event.Screen{Ref: a.ref, Terminal: t.name, Frame: a.secrets.Passing(seen.Frame)})
		}
	}
	done := make(chan struct{})
	var shower sync.WaitGroup
	shower.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				show()
			case <-done:
				show()
				return
			}
		}
	})
	return func() {
		close(done)
		shower.Wait()
	}
}

// frameOfOutput shows the end of a stream, for a program that has no screen.
func frameOfOutput(output []byte, size screen.Size) *screen.Frame {
	emulator, err := screen.New(screen.CVT, size)
	if err != nil {
		return nil
	}
	defer emulator.Close()
	end := output[max(len(output)-size.Cols*size.Rows, 0):]
	_, _ = emulator.Write([]byte(strings.ReplaceAll(string(end), "\n", "\r\n"))) // never fails
	return emulator.Frame()
}
