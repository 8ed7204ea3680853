package keeper

import (
	"os"

	"golang.org/x/sys/unix"
)

// macOS has no subreapers. An orphan is found only while it stays in the session
// that we made for its ancestor.
const adopts = false

func executable() (string, error) { return os.Executable() }

func becomeReaper() {}

func childless() bool { return false }

func descendants(started map[int]bool) []descendant {
	const zombie = 5
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	byParent := map[int][]int{}
	var orphans []int
	for i := range table {
		pid, parent := int(table[i].Proc.P_pid), int(table[i].Eproc.Ppid)
		if table[i].Proc.P_stat == zombie {
			continue
		}
		byParent[parent] = append(byParent[parent], pid)
		if session, err := unix.Getsid(pid); err == nil && parent == 1 && session != pid {
			if _, ours := started[session]; ours {
				orphans = append(orphans, pid)
			}
		}
	}
	return family(append(byParent[os.Getpid()], orphans...), func(pid int) []int { return byParent[pid] })
}

func commandOf(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}
