package keeper

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/procstat"
)

// adopts says that orphans become the keeper's children.
const adopts = true

// executable still works after the file has been replaced or removed.
func executable() (string, error) {
	own, err := os.Stat("/proc/self/exe")
	if err != nil {
		return os.Executable()
	}
	// Under an emulator, the link names us and leads to the emulator. That of a file that has gone names no file.
	named, _ := os.Readlink("/proc/self/exe") // without it there is no such file either
	if file, err := os.Stat(named); err == nil && !os.SameFile(own, file) {
		return named, nil
	}
	return "/proc/self/exe", nil
}

func becomeReaper() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// childless reports whether the keeper has no children, and so no descendants.
func childless() bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == unix.ECHILD
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

var listsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

func descendants(map[int]bool) []descendant {
	if childless() {
		return nil
	}
	children := listedChildren
	if !listsChildren() {
		children = scannedChildren()
	}
	return family(children(os.Getpid()), children)
}

func listedChildren(pid int) []int {
	var pids []int
	tasks, _ := os.ReadDir(procFile(pid, "task"))
	for _, task := range tasks {
		text, _ := os.ReadFile(procFile(pid, "task/"+task.Name()+"/children"))
		for word := range strings.FieldsSeq(string(text)) {
			pids = append(pids, number(word))
		}
	}
	return pids
}

// scannedChildren is for kernels without children files.
func scannedChildren() func(pid int) []int {
	byParent := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid := number(entry.Name()); pid > 0 {
			if stat := procstat.Read(pid); stat.Has(procstat.Parent) {
				parent := stat.Number(procstat.Parent)
				byParent[parent] = append(byParent[parent], pid)
			}
		}
	}
	return func(pid int) []int { return byParent[pid] }
}

// commandOf returns "" for a process that has already died.
func commandOf(pid int) string {
	line, _ := os.ReadFile(procFile(pid, "cmdline"))
	if len(line) == 0 { // it is dead, or in the middle of an exec
		stat, _ := os.ReadFile(procFile(pid, "stat"))
		if end := bytes.LastIndexByte(stat, ')'); end > 0 && !bytes.HasPrefix(stat[end:], []byte(") Z")) {
			line = stat[bytes.IndexByte(stat, '(')+1 : end]
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
}
