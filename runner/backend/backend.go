// Package backend is the contract between the runner's loop and the things that
// drive a target.
//
// A backend supplies primitives and declares its capabilities. It does not
// retry, wait for conditions or judge.
package backend

import (
	"context"
	"os"
	"slices"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// Backend starts targets. It must be safe for concurrent use.
type Backend interface {
	Info() Info
	// Available says why the backend cannot be used on this machine, and how to
	// mend that, or returns nil.
	Available() error
	// Acquire starts a target in a known state.
	Acquire(ctx context.Context, spec Spec) (Target, error)
}

// Info describes a backend.
type Info struct {
	// Name is what a case writes as its adapter.
	Name  string
	Plane event.Plane
	// Evidence says, in a few words, what it lets a verdict rest on.
	Evidence     string
	Capabilities []Capability
}

// Can reports whether the backend has a capability.
func (i Info) Can(c Capability) bool { return slices.Contains(i.Capabilities, c) }

// Capability is a kind of input or of evidence.
type Capability string

// The capabilities.
const (
	// Streams: what the target printed, and how it ended.
	Streams Capability = "streams"
	// Cells: a screen, with positions, styles, a cursor and modes.
	Cells Capability = "a screen"
	// ProcessState: whether the target waits for input.
	ProcessState Capability = "process state"
	// Typing: text, Enter, and the keys for end of input and interrupt.
	Typing Capability = "typing"
	// Keyboard: every other key.
	Keyboard Capability = "a keyboard"
	Pointer  Capability = "a pointer"
	Resizing Capability = "resizing"
	Signals  Capability = "signals"
)

// Spec says what to start.
type Spec struct {
	// Config holds the program and its terminal. A backend starts every process
	// through Processes, and so leaves Config.Launcher alone.
	ptydriver.Config
	// Input says whether any step will give the target input.
	Input     bool
	Processes Processes
}

// Processes starts processes on an attempt's behalf. Teardown ends them, and
// whatever they start.
type Processes interface {
	ptydriver.Launcher
	// Spawn starts a command in a new session, without a terminal.
	Spawn(cmd ptydriver.Command, stdin, stdout, stderr *os.File) (ptydriver.Process, error)
}

// Target is a running target, as the primitives for each kind of surface that it
// has.
type Target struct {
	// Terminal is set for a program that is driven by bytes in and bytes out.
	Terminal ptydriver.Device
}
