package adapters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/lock"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/tmux"
)

type tmuxBackend struct {
	host    *helper.Host
	servers atomic.Int64
}

func (*tmuxBackend) Info() backend.Info {
	return backend.Info{
		Name: Tmux, Plane: event.D3, Evidence: "tmux's cells, stream, process state", Realism: "a terminal that people use",
		Cost: "tens of ms", Parallel: "yes; one case per existing pane", Capabilities: terminalCapabilities,
	}
}

func (*tmuxBackend) Rules() fit.Rules {
	return fit.Rules{
		Existing:     func(c *cases.Case) bool { return !c.Trigger.Session.Pane.IsZero() },
		ExistingName: "an existing pane",
		// Its exit is not ours to see, and its size and its shell are not ours to touch.
		ExistingLacks: []backend.Capability{backend.Exit, backend.Resizing, backend.Signals},
		Refuses: func(r fit.Request) string {
			if key := unusualTerminal(r.Case.Trigger); key != "" {
				return "tmux draws the screen itself, so it cannot stand in for trigger." + key
			}
			return ""
		},
	}
}

// unusualTerminal returns a key with which a trigger asks for another terminal than the usual one, or "".
func unusualTerminal(t cases.Trigger) string {
	switch {
	case screen.Engine(t.Emulator) == screen.VT10x:
		return "emulator: vt10x"
	case t.Light:
		return "theme: light"
	case t.Clusters:
		return "widths: clusters"
	case t.Rewrap != nil && !*t.Rewrap:
		return "rewrap: false"
	}
	return ""
}

func (b *tmuxBackend) program() (string, error) {
	path, err := b.host.Find("ASSAY_TMUX", "tmux")
	if err != nil {
		err = fmt.Errorf("%w; install tmux 3.2 or later (apt install tmux, or brew install tmux)", err)
	}
	return path, err
}

func (b *tmuxBackend) Available() error {
	_, err := b.program()
	return err
}

func (b *tmuxBackend) starter(env sandbox.Env) tmux.Starter {
	return func(args ...string) (io.WriteCloser, io.Reader, func(), error) {
		path, err := b.program()
		if err != nil {
			return nil, nil, nil, err
		}
		p, err := b.host.Start(ptydriver.Command{Path: path, Args: append([]string{"tmux"}, args...), Env: env, Dir: b.host.Scratch}, true)
		if err != nil {
			return nil, nil, nil, err
		}
		return p.In, p.Out, p.Close, nil
	}
}

func (b *tmuxBackend) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	var host ptydriver.Host
	var pane *tmux.Pane
	var err error
	if spec.Session.Pane != "" {
		err = phases.Do(ctx, event.Binding, event.InAdapter, func() error {
			pane, host, err = b.attach(ctx, spec.Session)
			return err
		})
	} else {
		// A socket's path may be only about 100 bytes, so this one starts from tmux's folder.
		socket := "./tmux" + strconv.FormatInt(b.servers.Add(1), 10)
		pane, err = tmux.Start(b.starter(sandbox.Env{"PATH=" + b.host.Env.Get("PATH"), "LANG=" + sandbox.Locale()}), socket, spec.Size)
		host = pane
	}
	if err != nil {
		return backend.Target{}, asLost(err)
	}
	spec.Size = pane.Size()
	spec.Launcher = spec.Processes
	if slices.Contains(spec.Env, "TERM="+ptydriver.Term) {
		spec.Env = sandbox.Env(spec.Env).With("TERM", "tmux-256color")
	}
	device, err := ptydriver.OpenHosted(spec.Config, host)
	return backend.Target{Terminal: device, Lost: func() error { return asLost(pane.Err()) }}, asLost(err)
}

func asLost(err error) error {
	if errors.Is(err, tmux.ErrLost) {
		return fmt.Errorf("%w: %w", backend.ErrLost, err)
	}
	return err
}

// heldPane is an existing pane with its lock.
type heldPane struct {
	*tmux.Pane
	lock io.Closer
}

func (h heldPane) Close() error { return errors.Join(h.Pane.Close(), h.lock.Close()) }

// attach learns which pane is meant, waits for its lock, and only then looks at it.
func (b *tmuxBackend) attach(ctx context.Context, session backend.Session) (*tmux.Pane, ptydriver.Host, error) {
	socket := session.Socket
	if socket != "" && !filepath.IsAbs(socket) {
		socket = filepath.Join(b.host.Root, socket)
	}
	pane, err := tmux.Attach(b.starter(b.host.Env), socket, session.Pane)
	if err != nil {
		return nil, nil, fmt.Errorf("the pane %s %w: %v", session.Pane, backend.ErrUnreachable, err) //nolint:errorlint // a server that was never there is not lost
	}
	held, err := lock.Take(ctx, "tmux "+pane.Identity(), session.Waiting)
	if err != nil {
		return nil, nil, errors.Join(err, pane.Close())
	}
	host := heldPane{pane, held}
	why, err := pane.Diverted()
	if why != "" {
		err = fmt.Errorf("the pane %s %w, as %s", session.Pane, backend.ErrUnreachable, why)
	}
	if err != nil {
		return nil, nil, errors.Join(err, host.Close())
	}
	return pane, host, nil
}
