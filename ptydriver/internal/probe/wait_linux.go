package probe

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// wait is what a sleeping thread waits for.
type wait struct {
	terminal bool
	timer    time.Duration
	// what is empty for a wait that says little, such as one for a child.
	what string
}

func (w wait) describe() string {
	if w.what == "" {
		return "is waiting for another process or thread"
	}
	return w.what
}

const (
	onFiles = "is waiting on a file, pipe, socket or timer"
	maxFDs  = 1 << 16
)

// waitOf reads the system call that a thread is blocked in.
func (l *look) waitOf(pid int, dir string) (wait, error) {
	text, err := l.read(dir + "/syscall")
	if err != nil {
		return wait{}, err
	}
	words := strings.Fields(string(text))
	if len(words) < 7 { // "running", or asleep outside any call
		return wait{}, errMoved
	}
	number, _ := strconv.Atoi(words[0])
	var args [6]uint64
	for i := range args {
		args[i], _ = strconv.ParseUint(words[i+1], 0, 64)
	}
	if number == unix.SYS_RESTART_SYSCALL {
		// A poll that was stopped and continued goes on under this number.
		number = unix.SYS_NANOSLEEP
		if where, _ := l.read(dir + "/wchan"); bytes.Contains(where, []byte("poll")) {
			number = sysPoll
		}
	}

	w := wait{what: onFiles}
	var fds []int
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREADV2, unix.SYS_SPLICE:
		fds = []int{int(int32(args[0]))}
	case unix.SYS_SENDFILE:
		fds = []int{int(int32(args[1]))}
	case sysPoll:
		fds, w.timer = pollFDs(pid, args[0], args[1]), milliseconds(args[2])
	case unix.SYS_PPOLL:
		fds, w.timer = pollFDs(pid, args[0], args[1]), timeAt(pid, args[2], time.Nanosecond)
	case sysSelect:
		fds, w.timer = selectFDs(pid, args[1], args[0]), timeAt(pid, args[4], time.Microsecond)
	case unix.SYS_PSELECT6:
		fds, w.timer = selectFDs(pid, args[1], args[0]), timeAt(pid, args[4], time.Nanosecond)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		fds, w.timer = []int{int(int32(args[0]))}, milliseconds(args[3])
	case unix.SYS_EPOLL_PWAIT2:
		fds, w.timer = []int{int(int32(args[0]))}, timeAt(pid, args[3], time.Nanosecond)
	case unix.SYS_WRITE, unix.SYS_WRITEV:
		if l.anyIsTerminal(pid, dir, []int{int(int32(args[0]))}, 0) {
			return wait{}, errMoved // it goes on as soon as we have read
		}
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP:
		w.what = "is sleeping"
	case unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_FUTEX, unix.SYS_RT_SIGSUSPEND:
		w.what = ""
	}
	const epollNesting = 2
	w.terminal = l.anyIsTerminal(pid, dir, fds, epollNesting)
	return w, nil
}

// anyIsTerminal reports whether one of a process's files is the terminal, or
// is an epoll that watches it for input.
func (l *look) anyIsTerminal(pid int, dir string, fds []int, depth int) bool {
	controlling := unix.Mkdev(5, 0) // /dev/tty
	for _, fd := range fds {
		var st unix.Stat_t
		name := strconv.Itoa(fd)
		if unix.Stat(dir+"/fd/"+name, &st) != nil {
			continue
		}
		device := uint64(st.Rdev) //nolint:unconvert // the field's type differs by architecture
		switch kind := st.Mode & unix.S_IFMT; {
		case kind == unix.S_IFCHR:
			if device == l.target.Terminal || device == controlling && l.inSession(pid) {
				return true
			}
		case depth > 0 && kind != unix.S_IFIFO && kind != unix.S_IFSOCK:
			if l.anyIsTerminal(pid, dir, l.epollFDs(dir+"/fdinfo/"+name), depth-1) {
				return true
			}
		}
	}
	return false
}

// epollFDs lists what an epoll watches for input, from lines such as
// "tfd: 5 events: 19 data: …". Other files have no such lines.
func (l *look) epollFDs(fdinfo string) []int {
	text, _ := l.read(fdinfo)
	var fds []int
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 4 && words[0] == "tfd:" {
			fd, _ := strconv.Atoi(words[1])
			if events, _ := strconv.ParseUint(words[3], 16, 32); events&unix.EPOLLIN != 0 {
				fds = append(fds, fd)
			}
		}
	}
	return fds
}

func pollFDs(pid int, address, count uint64) []int {
	const size = 8 // struct pollfd
	var fds []int
	for entry := peek(pid, address, min(count, maxFDs)*size); len(entry) >= size; entry = entry[size:] {
		if binary.NativeEndian.Uint16(entry[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(int32(binary.NativeEndian.Uint32(entry))))
		}
	}
	return fds
}

func selectFDs(pid int, address, count uint64) []int {
	n := uint64(min(uint32(count), maxFDs))
	set := peek(pid, address, (n+63)/64*8)
	var fds []int
	for i := 0; i+8 <= len(set); i += 8 {
		for word := binary.NativeEndian.Uint64(set[i:]); word != 0; word &= word - 1 {
			fds = append(fds, i*8+bits.TrailingZeros64(word))
		}
	}
	return fds
}

func milliseconds(arg uint64) time.Duration {
	return time.Duration(max(int32(arg), 0)) * time.Millisecond
}

// timeAt reads a timespec or a timeval, whose second half counts in unit.
func timeAt(pid int, address uint64, unit time.Duration) time.Duration {
	b := peek(pid, address, 16)
	if len(b) < 16 {
		return 0
	}
	const day = 24 * 60 * 60
	seconds := min(binary.NativeEndian.Uint64(b), day)
	return time.Duration(seconds)*time.Second + time.Duration(binary.NativeEndian.Uint64(b[8:]))*unit
}

// peek reads the argument that a blocked system call points at.
func peek(pid int, address, size uint64) []byte {
	if address == 0 || size == 0 {
		return nil
	}
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/mem", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	buf := make([]byte, size)
	n, _ := unix.Pread(fd, buf, int64(address))
	return buf[:max(n, 0)]
}
