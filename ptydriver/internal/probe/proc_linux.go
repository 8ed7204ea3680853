package probe

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// reader reads the small files of /proc into one buffer.
type reader struct{ buf *[]byte }

var buffers = sync.Pool{New: func() any { return new(make([]byte, 4096)) }}

func newReader() reader {
	buf, _ := buffers.Get().(*[]byte)
	return reader{buf}
}

func (r reader) release() { buffers.Put(r.buf) }

// read returns a file's contents, valid until the next read.
func (r reader) read(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	for size := 0; ; {
		buf := *r.buf
		n, err := unix.Read(fd, buf[size:])
		if err != nil {
			return nil, err
		}
		size += n
		// Lists come a page at a time, so only a read well short of one is the last.
		if n < 2048 && size < len(buf) {
			return buf[:size], nil
		}
		if len(buf)-size < 4096 {
			*r.buf = append(*r.buf, make([]byte, len(buf))...)
		}
	}
}

// numbersIn lists a folder of threads or descriptors.
func numbersIn(path string) ([]int, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	names, err := dir.Readdirnames(-1)
	numbers := make([]int, len(names))
	for i, name := range names {
		numbers[i], _ = strconv.Atoi(name)
	}
	return numbers, err
}

// peek reads the argument that a blocked system call points at.
func peek(pid int, address, size uint64) []byte {
	if address == 0 || size == 0 {
		return nil
	}
	fd, err := unix.Open(procPath(pid, "mem"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	buf := make([]byte, size)
	n, _ := unix.Pread(fd, buf, int64(address))
	return buf[:max(n, 0)]
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// HasTimers reports whether a process has POSIX timers. When they are due cannot be seen.
func (System) HasTimers(pid int) bool {
	text, _ := os.ReadFile(procPath(pid, "timers"))
	return len(text) > 0
}

// Arguments returns a process's command line.
func (System) Arguments(pid int) []string {
	text, _ := os.ReadFile(procPath(pid, "cmdline"))
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}

// Group returns a process's group, or 0 if it has gone.
func (System) Group(pid int) int {
	group, _ := unix.Getpgid(pid)
	return max(group, 0)
}

// Computed returns the processor time that a process has used, or 0 if it has gone.
func (System) Computed(pid int) time.Duration {
	// This is how the kernel numbers the scheduler's clock for a process; see clock_getcpuclockid(3).
	const schedulerClock = 2
	var used unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) != nil {
		return 0
	}
	return time.Duration(used.Nano())
}
