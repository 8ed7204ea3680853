// Package procstat reads Linux's /proc/PID/stat; see proc_pid_stat(5).
package procstat

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// Field is a place among the fields that follow the process's name.
type Field int

// The fields that are used.
const (
	State      Field = 0
	Parent     Field = 1
	Foreground Field = 5
	Threads    Field = 17
	ExitCode   Field = 49
)

// Stat is what the file says of one process. It is empty for a process that has gone.
type Stat []string

// Read reads a process's file.
func Read(pid int) Stat {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // one that has gone has no fields
	return strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
}

// Has reports whether a field is there.
func (s Stat) Has(f Field) bool { return int(f) < len(s) }

// Number returns a field's value, or 0 if it is not there.
func (s Stat) Number(f Field) int {
	if !s.Has(f) {
		return 0
	}
	n, _ := strconv.Atoi(s[f]) // the kernel writes only numbers there
	return n
}
