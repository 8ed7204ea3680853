// Package vnc drives a machine by its pixels, keyboard and pointer.
package vnc

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/gesture"
	"github.com/assay/assay/runner/internal/lock"
)

// Backend reaches machines.
type Backend struct{}

// Info implements backend.Backend.
func (Backend) Info() backend.Info {
	return backend.Info{
		Name: "vnc", Plane: event.D4, Evidence: "pixels", Realism: "a whole machine, from outside", Cost: "seconds", Parallel: "one case per machine",
		Capabilities: []backend.Capability{backend.Machines, backend.Layout, backend.Pixels, backend.Typing, backend.Keyboard, backend.Pointer},
	}
}

// Available implements backend.Backend.
func (Backend) Available() error { return nil }

// split reads an address as viewers do: after one colon, a small number is a display's.
func split(address string) (host, port string, err error) {
	const firstPort, displays = 5900, 100
	address = strings.TrimSuffix(strings.TrimPrefix(address, "vnc://"), "/")
	if i := strings.LastIndex(address, "::"); i > strings.LastIndex(address, "]") {
		return strings.Trim(address[:i], "[]"), address[i+2:], nil
	}
	if !strings.Contains(address[strings.LastIndex(address, "]")+1:], ":") {
		address += ":0"
	}
	host, port, err = net.SplitHostPort(address)
	if display, notNumber := strconv.Atoi(port); notNumber == nil && display < displays {
		port = strconv.Itoa(firstPort + display)
	}
	return host, port, err
}

// identify names a machine the same however its address is spelt, as far as that can be told.
func identify(ctx context.Context, host, port string) (string, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return "", err
	}
	var names []string
	for _, a := range addresses {
		if a.IsLoopback() || a.IsUnspecified() {
			return "loopback " + port, nil
		}
		names = append(names, a.Unmap().String())
	}
	return slices.Min(names) + " " + port, nil
}

// Acquire implements backend.Backend.
func (Backend) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	unreachable := func(err error) (backend.Target, error) {
		return backend.Target{}, cmp.Or(context.Cause(ctx), fmt.Errorf("the machine at %s %w: %v", spec.Session.Endpoint, backend.ErrUnreachable, err)) //nolint:errorlint // its deadline is no interrupt
	}
	host, port, err := split(spec.Session.Endpoint)
	host = cmp.Or(host, "localhost")
	if err != nil {
		return unreachable(err)
	}
	name, err := identify(ctx, host, port)
	if err != nil {
		return unreachable(err)
	}
	held, err := lock.Take(ctx, "vnc "+name, spec.Session.Waiting)
	if err != nil {
		return backend.Target{}, err
	}
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return unreachable(errors.Join(err, held.Close()))
	}
	c, err := greet(ctx, conn, spec.Session.Password)
	if err != nil {
		_ = conn.Close() // it may be closed already
		return unreachable(errors.Join(err, held.Close()))
	}
	return backend.Target{Surface: &machine{client: c, held: held}}, nil
}

// machine is a surface with nothing but pixels. It is also its own hands.
type machine struct {
	*client
	held    io.Closer
	fetched bool
	// gone is why it could not be seen, once it could not.
	gone    error
	at      image.Point
	buttons byte
	shifted bool
}

func (m *machine) Observe(ctx context.Context, _ []string) (*backend.View, error) {
	if m.gone != nil {
		return nil, m.gone
	}
	screen, err := m.fetch(ctx, !m.fetched)
	if errors.Is(err, context.DeadlineExceeded) {
		m.gone = fmt.Errorf("%w: the machine does not send its screen", backend.ErrLost)
	}
	if err != nil {
		return nil, cmp.Or(m.gone, err)
	}
	m.fetched = true
	return &backend.View{Root: &backend.Node{}, Title: m.name, Screen: screen, Treeless: "a machine shows only pixels"}, nil
}

func (*machine) Reach(context.Context, string) (backend.Reach, error) {
	return backend.Reach{}, backend.ErrStale // it has no elements
}

func (m *machine) Picture(ctx context.Context) ([]byte, error) {
	view, err := m.Observe(ctx, nil)
	if err != nil {
		return nil, err
	}
	return pngfile.Encode(view.Screen), nil
}

func (m *machine) Act(ctx context.Context, a backend.Action) error { return gesture.Perform(ctx, m, a) }

func (m *machine) Close(context.Context) error { return errors.Join(m.close(), m.held.Close()) }

func (m *machine) Move(to image.Point) error {
	if !to.In(m.latest().Rect) {
		return fmt.Errorf("%w: that place is outside the screen of %v", backend.ErrUnsupported, m.latest().Rect.Max)
	}
	m.at = to
	return m.send(words([]byte{5, m.buttons}, to.X, to.Y))
}

func (m *machine) Button(number int, down bool) error {
	m.buttons &^= 1 << (number - 1)
	if down {
		m.buttons |= 1 << (number - 1)
	}
	return m.send(words([]byte{5, m.buttons}, m.at.X, m.at.Y))
}

// CatchUp cannot tell when a machine has acted on its input.
func (*machine) CatchUp() {}

func keyEvent(sym gesture.Keysym, down bool) []byte {
	return binary.BigEndian.AppendUint32([]byte{4, map[bool]byte{true: 1}[down], 0, 0}, uint32(sym))
}

// Key holds Shift where a US keyboard would. An emulator that turns keysyms back into keys needs
// that, and other servers put it right.
func (m *machine) Key(sym gesture.Keysym, down bool) error {
	switch {
	case sym == gesture.Shift:
		m.shifted = down
	case m.shifted || sym > unicode.MaxASCII || !unicode.IsUpper(rune(sym)) && !strings.ContainsRune(`~!@#$%^&*()_+{}|:"<>?`, rune(sym)):
	case down:
		return m.send(slices.Concat(keyEvent(gesture.Shift, true), keyEvent(sym, true)))
	default:
		return m.send(slices.Concat(keyEvent(sym, false), keyEvent(gesture.Shift, false)))
	}
	return m.send(keyEvent(sym, down))
}
