package ptydriver

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/procstat"
)

const (
	getTermios   = unix.TCGETS
	setTermios   = unix.TCSETS
	inputQueued  = unix.TIOCINQ
	disabledChar = 0
	maxLine      = 4095
)

// nap sleeps for less than the millisecond to which Go rounds its timers.
func nap(d time.Duration) {
	ts := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&ts, nil) // waking early does no harm
}

// foreground returns the process group in front on a process's terminal, or 0.
func foreground(pid int) int {
	return procstat.Read(pid).Number(procstat.Foreground)
}

func readable(fd int) bool {
	fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	for {
		if _, err := unix.Poll(fds, 0); err != unix.EINTR {
			return fds[0].Revents&unix.POLLIN != 0 && fds[0].Revents&unix.POLLHUP == 0
		}
	}
}
