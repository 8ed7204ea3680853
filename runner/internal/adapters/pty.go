package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/creack/pty"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

type ptyBackend struct{}

var terminalCapabilities = []backend.Capability{
	backend.Programs, backend.Streams, backend.Exit, backend.Cells, backend.ProcessState, backend.Typing, backend.Keyboard,
	backend.Pointer, backend.Resizing, backend.Signals,
}

func (ptyBackend) Info() backend.Info {
	return backend.Info{
		Name: PTY, Plane: event.D3, Evidence: "cells, stream, process state", Realism: "a real pseudo-terminal, emulated",
		Cost: "milliseconds", Parallel: "yes",
		Capabilities: append(slices.Clip(terminalCapabilities), backend.Scrollback, backend.Graphics,
			backend.HangingUp),
	}
}

func (ptyBackend) Available() error {
	master, slave, err := pty.Open()
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return nil // there are some, and one may be free when a case needs it
	case err != nil:
		return fmt.Errorf("cannot open a pseudo-terminal (is /dev/pts mounted?): %w", err)
	}
	return errors.Join(master.Close(), slave.Close())
}

func (ptyBackend) Acquire(_ context.Context, spec backend.Spec) (backend.Target, error) {
	spec.Launcher = spec.Processes
	device, err := ptydriver.Open(spec.Config)
	return backend.Target{Terminal: device}, err
}
