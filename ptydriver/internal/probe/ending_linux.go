package probe

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/procstat"
)

// Ending tells how a process ended that is not our child.
type Ending struct {
	pid, fd int
	missed  bool
}

// AwaitEnding must be called before the process is reaped. The result must be closed.
func AwaitEnding(pid int) Ending {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return Ending{pid: pid, fd: -1, missed: errors.Is(err, unix.ESRCH)}
	}
	return Ending{pid: pid, fd: fd}
}

// Missed reports whether the process had already gone.
func (e Ending) Missed() bool { return e.missed }

// Status is known while the process is a zombie. From Linux 6.15, it is also known once it has been reaped.
func (e Ending) Status() (status syscall.WaitStatus, known bool) {
	if status, known = zombieStatus(e.pid); known {
		return status, true
	}
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if unix.IoctlPidfdInfo(e.fd, &info) != nil {
		return 0, false
	}
	return syscall.WaitStatus(info.Exit_code), info.Mask&unix.PIDFD_INFO_EXIT != 0
}

func zombieStatus(pid int) (status syscall.WaitStatus, known bool) {
	stat := procstat.Read(pid)
	if !stat.Has(procstat.ExitCode) || stat[procstat.State] != "Z" || stat.Number(procstat.Threads) != 1 {
		return 0, false
	}
	return syscall.WaitStatus(stat.Number(procstat.ExitCode)), true
}

// Close lets the process go.
func (e Ending) Close() { _ = unix.Close(e.fd) } // it may never have been open
