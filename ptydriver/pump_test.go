package ptydriver

import (
	"errors"
	"os"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// On macOS the master is opened in a way that keeps it out of Go's poller.
func TestOutputIsDrawnFromAMasterThatGoCannotWaitOn(t *testing.T) {
	defer func() { openPair = pty.Open }()
	openPair = func() (master, slave *os.File, err error) {
		if master, slave, err = pty.Open(); err != nil {
			return nil, nil, err
		}
		fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		err = errors.Join(err, unix.SetNonblock(fd, false), master.Close())
		return os.NewFile(uintptr(fd), "master"), slave, err
	}
	d, err := Open(Config{Command: Command{Args: []string{"sh", "-c", "read a; seq 50000"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = d.Close() }()
	if err := d.Send(t.Context(), []byte("\n")); err != nil {
		t.Fatal(err)
	}
	// Nothing here probes, so only the pump can make the room that the program needs to end.
	for changed := d.Changed(); d.Observe().Exit == nil; changed = d.Changed() {
		<-changed
	}
}
