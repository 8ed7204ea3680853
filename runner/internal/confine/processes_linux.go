//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/intercept"
)

// ioOfProcess is IOPRIO_WHO_PROCESS.
const ioOfProcess = 1

// isOwn reports whether a process or thread is a confined one of this attempt.
func (s *Supervisor) isOwn(pid int) bool {
	const filters = "Seccomp_filters"
	process := intercept.Thread(pid)
	if process.Number("status", filters) <= intercept.Thread(s.plan.Keeper).Number("status", filters) {
		return false
	}
	for process > 1 {
		process = intercept.Thread(process.Number("status", "PPid"))
		if int(process) == s.plan.Keeper {
			return true
		}
	}
	return false
}

// stranger puts a deed on a process in words, unless the process is the program's own.
func (s *Supervisor) stranger(verb string, pid int) string {
	// 0 is the caller. With less, or with a process that is not there, the call fails as it usually does.
	if pid <= 0 || s.isOwn(pid) || unix.Kill(pid, 0) == unix.ESRCH {
		return ""
	}
	name, _ := os.ReadFile(intercept.Thread(pid).File("comm"))
	return fmt.Sprintf("%s process %d (%s)", verb, pid, strings.TrimSpace(string(name)))
}

// actsOn is for a call whose first argument is a process or a thread.
func actsOn(verb string) check {
	return func(s *Supervisor, c intercept.Call) string { return s.stranger(verb, int(int32(c.Args[0]))) }
}

// setsPriority is for a call that can also act on a group, or on all of a user's processes.
func setsPriority(ofProcess uint64) check {
	return func(s *Supervisor, c intercept.Call) string {
		if uint64(uint32(c.Args[0])) != ofProcess {
			return "set the priority of a group of processes"
		}
		return s.stranger("set the priority of", int(int32(c.Args[1])))
	}
}

func (s *Supervisor) kills(c intercept.Call) string {
	switch pid := int(int32(c.Args[0])); {
	case pid == -1:
		return "signal every process"
	case pid < 0:
		return s.killsGroup(-pid)
	default: // the caller's own group, which is 0, lies within the session that its command leads
		return s.stranger("signal", pid)
	}
}

func (s *Supervisor) killsGroup(group int) string {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return "signal " + unreadable
	}
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if its, err := unix.Getpgid(pid); pid == 0 || err != nil || its != group {
			continue
		}
		if what := s.stranger("signal", pid); what != "" {
			return what
		}
	}
	return ""
}

func (s *Supervisor) killsByDescriptor(c intercept.Call) string {
	pid := c.Thread.Number("fdinfo/"+strconv.Itoa(int(int32(c.Args[0]))), "Pid")
	if pid == 0 { // one that has ended is -1
		return "signal " + unreadable
	}
	return s.stranger("signal", pid)
}
