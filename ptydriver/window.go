package ptydriver

import (
	"context"
	"syscall"

	"github.com/assay/assay/ptydriver/screen"
)

// This file has the input that comes from a terminal's window, and not from its keyboard or its mouse.

// Focus tells the program that its window has gained the focus, or lost it. As terminals do, it tells only a
// program that has asked.
func (s *Session) Focus(ctx context.Context, gained bool) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	switch {
	case err != nil:
		return err
	case !modesOf(seen).Has(screen.FocusEvents):
		s.beginInput(seen)
		s.note("the program has not asked for focus events (mode 1004), so it was told nothing")
		return nil
	case gained:
		return s.send(ctx, seen, "\x1b[I")
	}
	return s.send(ctx, seen, "\x1b[O")
}

// HangUp closes the terminal, once the program is ready for input. After that, only its exit can be checked.
func (s *Session) HangUp(ctx context.Context) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	device, can := s.device.(interface{ HangUp() error })
	if !can {
		return newMiss(Unreachable, seen, "this terminal cannot be closed while its program is watched")
	}
	s.beginInput(seen)
	s.noteSignal(syscall.SIGHUP)
	s.hungUp = true
	return device.HangUp()
}
