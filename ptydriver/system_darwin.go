package ptydriver

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios   = unix.TIOCGETA
	setTermios   = unix.TIOCSETA
	inputQueued  = 0x4004667f // FIONREAD
	disabledChar = 0xff
	maxLine      = 1023
)

func nap(d time.Duration) { time.Sleep(d) }

// foreground returns the process group in front on a process's terminal, or 0.
func foreground(pid int) int {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0
	}
	return int(info.Eproc.Tpgid)
}

func readable(fd int) bool {
	const selectable = 1024
	if fd < selectable {
		return awaitReadable(fd, 0)
	}
	queued, err := unix.IoctlGetInt(fd, inputQueued)
	return err == nil && queued > 0
}
