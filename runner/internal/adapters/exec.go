package adapters

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/pipes"
)

type execBackend struct{}

func (execBackend) Info() backend.Info {
	return backend.Info{
		Name: Exec, Plane: event.D0, Evidence: "streams and exit code", Realism: "pipes, and no terminal", Cost: "milliseconds", Parallel: "yes",
		Capabilities: []backend.Capability{backend.Programs, backend.Streams, backend.Exit, backend.Typing, backend.Signals},
	}
}

func (execBackend) Rules() fit.Rules {
	return fit.Rules{
		PassedOver: "a program behaves otherwise without a terminal, so it is used only when it is named",
		Refuses: func(r fit.Request) string {
			t := r.Case.Trigger
			t.Emulator = "" // cases of format version 1 may have it
			if key := unusualTerminal(t); key != "" {
				return "pipes are no terminal, so they have no trigger." + key
			}
			return ""
		},
	}
}

func (execBackend) Available() error { return nil }

func (execBackend) Acquire(_ context.Context, spec backend.Spec) (backend.Target, error) {
	emulator, err := screen.New(spec.Engine, spec.Size)
	if err != nil {
		return backend.Target{}, err
	}
	d := &pipeDevice{emulator: emulator, tap: spec.Tap, changed: make(chan struct{}), closing: make(chan struct{})}
	if d.command, err = pipes.Start(spec.Processes, spec.Command, pipes.Paced(d.take, spec.Pace)); err != nil {
		emulator.Close()
		return backend.Target{}, err
	}
	if !spec.Input {
		d.command.Feed("")
	}
	d.waiter.Go(d.awaitExit)
	return backend.Target{Terminal: d}, nil
}

// pipeDevice is a program on pipes. It has no screen; the emulator only strips
// escapes and draws the recording.
type pipeDevice struct {
	command *pipes.Command
	tap     ptydriver.Tap
	closing chan struct{}
	close   sync.Once
	waiter  sync.WaitGroup

	mu       sync.Mutex
	emulator *screen.Emulator
	seen     ptydriver.Observation
	changed  chan struct{}
}

func (d *pipeDevice) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *pipeDevice) take(p []byte) {
	p = bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))
	d.update(func() {
		_, _ = d.emulator.Write(p) // never fails
		d.emulator.TakeReplies()
		d.seen.Take(d.emulator)
		if d.seen.Exit != nil {
			d.seen.Doubt = cmp.Or(d.seen.Doubt, ptydriver.StreamOpen)
		}
		if d.tap != nil {
			d.tap.Output(p, d.emulator.Frame)
		}
	})
}

func (d *pipeDevice) awaitExit() {
	select {
	case <-d.closing:
	case <-d.command.Done():
		const forHelpers = 200 * time.Millisecond
		ended := d.command.AwaitEnd(context.Background(), forHelpers)
		d.update(func() {
			if !ended {
				d.seen.Doubt = cmp.Or(d.seen.Doubt, ptydriver.StreamOpen)
			}
			_, _ = d.emulator.Write([]byte("\x18\x1b[?2026l")) // on a pipe, nothing is held back
			d.seen.Output = d.emulator.TakeText(d.seen.Output)
			d.seen.Exit = new(d.command.Exit())
		})
	}
}

func (d *pipeDevice) Observe() ptydriver.Observation {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

func (d *pipeDevice) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changed
}

// Probe never reports Idle: on pipes only an exit is an answer.
func (d *pipeDevice) Probe() ptydriver.Activity {
	changed := d.Changed()
	return ptydriver.ProbePipes(d.command.Process, d.Observe().Exit != nil, d.command.Unread(), func() bool {
		d.command.Drain()
		return d.Changed() != changed
	})
}

func (d *pipeDevice) Line() ptydriver.Line { return ptydriver.Line{Pipe: true} }

// Send stands in for a line discipline: Enter is a newline, Ctrl+D ends the
// input and Ctrl+C interrupts.
func (d *pipeDevice) Send(ctx context.Context, input []byte) error {
	if d.tap != nil {
		d.update(func() { d.tap.Input(input) })
	}
	switch string(input) {
	case "\x03":
		return d.Signal(syscall.SIGINT)
	case "\x04":
		d.command.Feed("")
		return nil
	}
	stdin := d.command.Stdin
	defer context.AfterFunc(ctx, func() { _ = stdin.SetWriteDeadline(time.Now()) })()
	_, err := stdin.Write(bytes.ReplaceAll(input, []byte("\r"), []byte("\n")))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ctx.Err()
	case err != nil:
		return ptydriver.ErrClosed
	}
	return nil
}

func (d *pipeDevice) Resize(screen.Size) error { return errors.New("pipes have no size") }

func (d *pipeDevice) Signal(sig syscall.Signal) error {
	select {
	case <-d.command.Done():
		return ptydriver.ErrClosed
	default:
		return syscall.Kill(-d.command.Pid(), sig)
	}
}

func (d *pipeDevice) Close() (err error) {
	d.close.Do(func() {
		close(d.closing)
		d.waiter.Wait()
		d.command.Drain()
		err = d.command.Close()
		d.update(d.emulator.Close)
	})
	return err
}
