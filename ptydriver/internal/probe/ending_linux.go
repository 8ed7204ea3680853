package probe

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// Ending tells how a process ended that is not our child.
type Ending struct {
	fd     int
	missed bool
}

// AwaitEnding must be called while the process lives. The result must be closed.
func AwaitEnding(pid int) Ending {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return Ending{fd: -1, missed: errors.Is(err, unix.ESRCH)}
	}
	return Ending{fd: fd}
}

// Missed reports whether the process had already gone.
func (e Ending) Missed() bool { return e.missed }

// Status is known once the process has been reaped, from Linux 6.15.
func (e Ending) Status() (status syscall.WaitStatus, known bool) {
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(e.fd, &info) != nil {
		return 0, false
	}
	return syscall.WaitStatus(info.Exit_code), info.Mask&unix.PIDFD_INFO_EXIT != 0
}

// Close lets the process go.
func (e Ending) Close() { _ = unix.Close(e.fd) } // it may never have been open
