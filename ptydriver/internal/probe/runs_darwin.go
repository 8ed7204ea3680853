package probe

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// taskInfo is struct proc_taskinfo.
type taskInfo struct {
	_       [6]uint64
	_       [10]int32
	running int32
	_       int32
}

// Runs reports whether a thread of one of the terminal's processes can run.
func Runs(t Target) (running, known bool) {
	const aboutPid, aboutTask, zombie = 2, 4, 5
	if t.Pid == 0 || t.Terminal == 0 {
		return false, false
	}
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.tty", int(t.Terminal))
	for i := range processes {
		if p := &processes[i].Proc; p.P_stat != zombie {
			var info taskInfo
			_, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, //nolint:staticcheck // x/sys has no proc_pidinfo
				aboutPid, uintptr(p.P_pid), aboutTask, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
			if errno != 0 && errno != unix.ESRCH {
				return false, false
			}
			running = running || info.running > 0
		}
	}
	return running, err == nil && len(processes) > 0
}
