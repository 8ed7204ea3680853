// Package backend is the contract between the runner's loop and the things that
// drive a target.
//
// A backend supplies primitives and declares its capabilities. It does not
// retry, wait for conditions or judge.
package backend

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// Backend starts targets. It must be safe for concurrent use.
type Backend interface {
	Info() Info
	// Available says why the backend cannot be used on this machine, and how to
	// mend that, or returns nil.
	Available() error
	// Acquire starts a target in a known state, or takes hold of an existing one.
	Acquire(ctx context.Context, spec Spec) (Target, error)
}

// Info describes a backend.
type Info struct {
	// Name is what a case writes as its adapter.
	Name  string      `json:"name"`
	Plane event.Plane `json:"plane"`
	// Evidence says, in a few words, what it lets a verdict rest on. Realism, Cost and
	// Parallel are as short.
	Evidence     string       `json:"evidence"`
	Realism      string       `json:"realism"`
	Cost         string       `json:"cost"`
	Parallel     string       `json:"parallel"`
	Capabilities []Capability `json:"capabilities"`
	// Untried says what it has never been run against, if that matters.
	Untried string `json:"untried,omitempty"`
	// Exclusive says that it drives one case at a time, whatever the case.
	Exclusive bool `json:"exclusive,omitempty"`
}

// Can reports whether the backend has a capability.
func (i Info) Can(c Capability) bool { return slices.Contains(i.Capabilities, c) }

// Spec says what to start.
type Spec struct {
	// Config holds the program and its terminal. A backend starts every process
	// through Processes, and so leaves Config.Launcher alone.
	ptydriver.Config
	// Input says whether any step will give the target input.
	Input     bool
	Processes Processes

	Page    Page
	Session Session
}

// Page says how a page is to be shown. The runner then opens URL with a Navigate action.
type Page struct {
	URL      string
	Viewport cases.Extent
	Locale   string
	TimeZone string
	// Proxy is the host and port of one to send its requests through, if the backend can.
	Proxy string
	// Downloads, if set, is the folder to put those in.
	Downloads string
	// Stored, if set, is what the site of URL is to have at the start.
	Stored *Stored
	// Blocker, if set, picks the requests that are to get a 503 and not be sent.
	Blocker Blocker
}

// Blocker picks requests. It is safe for concurrent use.
type Blocker interface{ Blocks(Request) bool }

// Stored is what a browser keeps for a site.
type Stored struct {
	Cookies map[string]string `json:"cookies,omitempty"`
	Local   map[string]string `json:"local_storage,omitempty"`
	Session map[string]string `json:"session_storage,omitempty"`
}

// Session names something that is already running; see cases.Session.
type Session struct {
	Endpoint, Tab string
	KeepStorage   bool
	Pane, Socket  string
	// Display is an X display.
	Display string
	// Password is for the machine at Endpoint. Serial picks a device, and App is what to launch on it.
	Password, Serial, App string
	// Waiting, if set, is called once if another process has the session.
	Waiting func()
}

// Processes starts processes on an attempt's behalf. Teardown ends them, and
// whatever they start.
type Processes interface {
	ptydriver.Launcher
	// Spawn starts a command in a new session, without a terminal.
	Spawn(cmd ptydriver.Command, stdin, stdout, stderr *os.File) (ptydriver.Process, error)
}

// Target is a running target, as the primitives for the kind that it is.
type Target struct {
	// Terminal is set for a program that is driven by bytes in and bytes out.
	Terminal ptydriver.Device
	// Lost, if set, returns an error once what stands between assay and that terminal has
	// gone. Nothing that the terminal shows after that is evidence.
	Lost func() error
	// Surface is set for a page, a window, a machine or a device.
	Surface Surface
	// Note is something for the result to say about how it was started.
	Note string
}

// What a backend's errors may wrap.
var (
	// ErrLost: the browser, server or plug-in has gone.
	ErrLost = errors.New("the connection was lost")
	// ErrProtocol: it answered with something that makes no sense.
	ErrProtocol = errors.New("the protocol was broken")
	// ErrUnreachable: there is nothing at an address.
	ErrUnreachable = errors.New("cannot be reached")
	// ErrStale: an element has gone or moved, and nothing was done to it.
	ErrStale = errors.New("the element has gone")
	// ErrUnsupported: the backend found that it cannot carry the action through.
	ErrUnsupported = errors.New("the adapter cannot do this")
	// ErrRefused: an element does not take this action, and nothing was done to it.
	ErrRefused = errors.New("the action was refused")
)
