package ptydriver

import (
	"slices"
	"syscall"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// fate is what the case has done, and asked, about the way that the program ends.
type fate struct {
	// exitChecked says that a condition has accepted how the program ended.
	exitChecked bool
	// heldByDefault says that a condition has held that would also be true of a program that had died.
	heldByDefault bool
	// sent has the signals that the case has sent, or whose keys it has pressed.
	sent []syscall.Signal
	// exposed says that the last input came some other way, and so may have been any signal.
	exposed bool
	// stopSent says that the case has asked the program to stop, and not yet to go on.
	stopSent bool
	// hungUp says that the case has closed the terminal.
	hungUp bool
}

// signalKeys has what each key usually raises. A program in raw mode often raises it on itself.
var signalKeys = map[string]syscall.Signal{"\x03": syscall.SIGINT, "\x1c": syscall.SIGQUIT, "\x1a": syscall.SIGTSTP}

func (f *fate) noteKey(k key.Key) {
	if k.Code >= key.Up {
		return
	}
	if sig, raises := signalKeys[legacyKey(k, screen.Modes{})]; raises {
		f.noteSignal(sig)
	}
}

func (f *fate) noteSignal(sig syscall.Signal) {
	if !slices.Contains(f.sent, sig) {
		f.sent = append(f.sent, sig)
	}
	switch sig {
	case syscall.SIGTSTP, syscall.SIGSTOP, syscall.SIGTTIN, syscall.SIGTTOU:
		f.stopSent = true
	case syscall.SIGCONT:
		f.stopSent = false
	default:
	}
}

// suspended reports whether the program is stopped because the case asked for that.
func (f *fate) suspended(a Activity) bool { return f.stopSent && a.State == Waiting && a.Stopped }

func (f *fate) caused(exit Exit) bool {
	return slices.Contains(f.sent, syscall.Signal(exit.Code-128))
}

// UncheckedExit returns how the program ended, if it has and no condition has asked.
func (s *Session) UncheckedExit() *Exit {
	if s.exitChecked {
		return nil
	}
	return s.device.Observe().Exit
}

// UnexpectedExit returns how the program ended, if it has ended badly: not with code 0, not by a
// signal that the session sent, and not in a way that a condition has accepted.
func (s *Session) UnexpectedExit() *Exit {
	if exit := s.UncheckedExit(); exit != nil && exit.Code != 0 && !s.caused(*exit) {
		return exit
	}
	return nil
}

// Crashed reports whether the unexpected exit was a death by a signal. After input that came some
// other way, a signal that kill(1) is used for does not count, as that input may have sent it.
func (s *Session) Crashed() bool {
	exit := s.UnexpectedExit()
	if exit == nil || !exit.Killed() {
		return false
	}
	usual := []syscall.Signal{
		syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1,
		syscall.SIGUSR2,
	}
	return !s.exposed || !slices.Contains(usual, syscall.Signal(exit.Code-128))
}
