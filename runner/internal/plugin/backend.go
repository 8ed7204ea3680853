package plugin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/calls"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/lock"
	"github.com/assay/assay/runner/internal/sandbox"
)

// Backend is a plug-in, with a process for each attempt that runs at once.
type Backend struct {
	host    *helper.Host
	name    string
	command func() (ptydriver.Command, error)
	// describe starts it, unless what it would say is known.
	describe func() (backend.Info, error)
	// passedOver says why it is not chosen by default.
	passedOver string

	mu   sync.Mutex
	idle []*process
}

// Rules implements fit.Ruled.
func (b *Backend) Rules() fit.Rules {
	return fit.Rules{PassedOver: cmp.Or(b.passedOver, "a plug-in is used only when it is named")}
}

// New returns the backend for a plug-in that a project names. It is not started until it is asked
// about, or used.
func New(ctx context.Context, host *helper.Host, spec cases.Plugin) *Backend {
	b := &Backend{host: host, name: spec.Name, command: func() (ptydriver.Command, error) {
		return sandbox.Resolve(spec.Command, cases.Values{"root": host.Root}, host.Env, host.Root, host.Root)
	}}
	b.describe = sync.OnceValues(func() (backend.Info, error) {
		p, info, err := b.start(ctx)
		if err != nil {
			return backend.Info{Name: b.name}, err
		}
		b.rest(p)
		return info, nil
	})
	return b
}

// Info implements backend.Backend. A plug-in that is not available has only its name.
func (b *Backend) Info() backend.Info {
	info, _ := b.describe()
	return info
}

// Available implements backend.Backend.
func (b *Backend) Available() error {
	_, err := b.describe()
	return err
}

type greeting struct {
	Protocol int `json:"protocol"`
	backend.Info
}

func (b *Backend) start(ctx context.Context) (*process, backend.Info, error) {
	cmd, err := b.command()
	if err != nil {
		return nil, backend.Info{}, fmt.Errorf("the plug-in %s cannot be started: %w", b.name, err)
	}
	started, err := b.host.Start(cmd, false)
	if err != nil {
		return nil, backend.Info{}, fmt.Errorf("the plug-in %s cannot be started: %w", b.name, err)
	}
	p := &process{Process: started, name: b.name, calls: calls.NewTable[response]()}
	go p.read()
	go p.watch()
	hello, err := call[greeting](ctx, p, "initialize", map[string]int{"protocol": protocolVersion})
	// A capability that this version does not know is one that no case can ask for.
	info := hello.Info
	info.Name = b.name
	info.Capabilities = slices.DeleteFunc(info.Capabilities, func(c backend.Capability) bool {
		return c.Meaning() == ""
	})
	info.Parallel = map[bool]string{true: "one case at a time", false: "yes"}[info.Exclusive]
	info.Evidence = cmp.Or(info.Evidence, "not stated")
	info.Realism = cmp.Or(info.Realism, "not stated")
	info.Cost = cmp.Or(info.Cost, "not stated")
	switch {
	case err != nil:
	case hello.Protocol != protocolVersion:
		err = p.fail(backend.ErrProtocol, "speaks version %d of the protocol, and this assay speaks %d", hello.Protocol, protocolVersion)
	case !slices.Contains([]event.Plane{event.D0, event.D1, event.D2, event.D3, event.D4}, info.Plane):
		err = p.fail(backend.ErrProtocol, "names no plane from D0 to D4")
	case !info.Can(backend.Pages) || info.Can(backend.Programs):
		err = p.fail(backend.ErrProtocol, "must have the capability %q, and cannot have %q", backend.Pages, backend.Programs)
	}
	if err != nil {
		p.Close()
		return nil, info, err
	}
	return p, info, nil
}

// rest keeps a process for the next attempt, unless it has failed.
func (b *Backend) rest(p *process) {
	if p.calls.Err() != nil {
		p.Close()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle = append(b.idle, p)
}

func (b *Backend) wake() *process {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.idle) > 0 {
		p := b.idle[0]
		b.idle = b.idle[1:]
		if p.calls.Err() == nil {
			return p
		}
		p.Close()
	}
	return nil
}

type openParams struct {
	URL       string `json:"url"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Locale    string `json:"locale"`
	TimeZone  string `json:"timezone"`
	Downloads string `json:"downloads,omitempty"`
	*backend.Stored
}

// Acquire implements backend.Backend.
func (b *Backend) Acquire(ctx context.Context, spec backend.Spec) (_ backend.Target, err error) {
	s := &session{backend: b}
	if b.Info().Exclusive {
		if s.lock, err = lock.Take(ctx, "plug-in "+b.name, spec.Session.Waiting); err != nil {
			return backend.Target{}, err
		}
	}
	s.process = b.wake()
	if s.process == nil {
		s.process, _, err = b.start(ctx)
	}
	if page := spec.Page; err == nil {
		_, err = call[none](ctx, s.process, "open", openParams{
			page.URL, page.Viewport.Width, page.Viewport.Height, page.Locale, page.TimeZone,
			page.Downloads, page.Stored,
		})
	}
	if err != nil {
		s.release()
		return backend.Target{}, err
	}
	return backend.Target{Surface: s}, nil
}

// Close ends its processes.
func (b *Backend) Close() {
	for p := b.wake(); p != nil; p = b.wake() {
		p.Close()
	}
}

// session implements backend.Surface.
type session struct {
	backend *Backend
	process *process
	lock    io.Closer
}

func (s *session) Observe(ctx context.Context, selectors []string) (*backend.View, error) {
	view, err := call[*backend.View](ctx, s.process, "observe", map[string][]string{"selectors": append([]string{}, selectors...)})
	if err == nil && (view == nil || view.Root != nil && !whole(view.Root)) {
		err = s.process.fail(backend.ErrProtocol, "answered observe with null for a view or a node")
	}
	return view, err
}

func whole(n *backend.Node) bool {
	return n != nil && !slices.ContainsFunc(n.Children, func(child *backend.Node) bool { return !whole(child) })
}

func (s *session) Reach(ctx context.Context, ref string) (backend.Reach, error) {
	reach, err := call[backend.Reach](ctx, s.process, "reach", map[string]string{"ref": ref})
	reach.Spot.Ref = ref
	return reach, err
}

func (s *session) Act(ctx context.Context, action backend.Action) error {
	_, err := call[none](ctx, s.process, "act", action)
	return err
}

func (s *session) Picture(ctx context.Context) ([]byte, error) {
	picture, err := call[struct {
		PNG []byte `json:"png"`
	}](ctx, s.process, "picture", none{})
	return picture.PNG, err
}

func (s *session) Close(ctx context.Context) (err error) {
	if s.process.calls.Err() == nil {
		_, err = call[none](ctx, s.process, "close", none{})
	}
	s.release()
	return err
}

func (s *session) release() {
	if s.process != nil {
		s.backend.rest(s.process)
	}
	if s.lock != nil {
		_ = s.lock.Close() // nothing was written to it
	}
}
