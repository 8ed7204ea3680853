package probe

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxFDs = 1 << 16
	// farSeconds stands for any longer time, which could overflow.
	farSeconds = 24 * 60 * 60
)

// errMoved says that a thread ran while it was looked at.
var errMoved = errors.New("moved")

// call is a system call that a thread is blocked in.
type call struct {
	pid    int
	number int
	args   [6]uint64
}

// waitOf reads the system call that a thread is blocked in.
func (l *look) waitOf(pid int, dir string) (Wait, error) {
	text, err := l.read(dir + "/syscall")
	if err != nil {
		return Wait{}, err
	}
	words := strings.Fields(string(text))
	if len(words) < 7 { // "running", or asleep outside any call
		return Wait{}, errMoved
	}
	c := call{pid: pid}
	c.number, _ = strconv.Atoi(words[0])
	for i := range c.args {
		c.args[i], _ = strconv.ParseUint(words[i+1], 0, 64)
	}
	if c.mayBeHeld() {
		if where, _ := l.read(dir + "/wchan"); bytes.Contains(where, []byte("seccomp")) {
			return Wait{}, errMoved // it goes on as soon as its watcher lets it
		}
	}
	var w Wait
	var files []watched
	switch c.number {
	case unix.SYS_RESTART_SYSCALL:
		where, _ := l.read(dir + "/wchan")
		w, files = c.restarted(where)
	case unix.SYS_WRITE, unix.SYS_WRITEV:
		if l.target.file(pid, dir, c.fd(0)).Kind == TheTerminal {
			return Wait{}, errMoved // it goes on as soon as we have read
		}
		w.Kind = OnFiles
		files = []watched{{fd: c.fd(0)}}
	default:
		w, files = c.onFiles()
		if w.Kind == OnOther {
			w = c.onOthers()
		}
	}
	const epollNesting = 3
	l.addFiles(&w, pid, dir, files, epollNesting)
	if c.receives() && len(w.Files) == 1 && w.Files[0].Kind == Socket {
		w.Timeout, err = receiveTimeout(pid, c.fd(0))
		w.Vague = err != nil
	}
	return w, nil
}

func (c call) fd(arg int) int { return int(int32(c.args[arg])) }

// mayBeHeld reports whether a seccomp listener could be what a thread waits for. It leaves out the calls in
// which idle threads spend most of their time, so that a look at those costs no more.
func (c call) mayBeHeld() bool {
	switch c.number {
	case unix.SYS_READ, unix.SYS_FUTEX, unix.SYS_WAIT4:
		return false
	case sysPoll:
		return int32(c.args[2]) > 0
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		return int32(c.args[3]) > 0
	case unix.SYS_PPOLL:
		return c.args[2] != 0
	case sysSelect, unix.SYS_PSELECT6:
		return c.args[4] != 0
	}
	return true
}

// receives reports whether the call obeys a socket's limit on receiving.
func (c call) receives() bool {
	return slices.Contains([]int{unix.SYS_READ, unix.SYS_READV, unix.SYS_RECVFROM, unix.SYS_RECVMSG}, c.number)
}

// restarted reads a call that was stopped and continued. It goes on under another number, with a
// limit that only the kernel has.
func (c call) restarted(where []byte) (Wait, []watched) {
	switch {
	case bytes.Contains(where, []byte("poll")):
		return Wait{Kind: OnFiles, Vague: int32(c.args[2]) > 0}, c.pollFDs()
	case bytes.Contains(where, []byte("futex")):
		return Wait{Kind: OnLock, Vague: true}, nil
	}
	return Wait{Kind: OnSleep, Vague: true}, nil
}

// onFiles reads the calls that wait for files.
func (c call) onFiles() (Wait, []watched) {
	w := Wait{Kind: OnFiles}
	files := []watched{{fd: c.fd(0), forInput: true}}
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_PREADV2, unix.SYS_SPLICE:
		w.Kind = OnRead
	case unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG, unix.SYS_SENDTO, unix.SYS_SENDMSG,
		unix.SYS_ACCEPT, unix.SYS_ACCEPT4, unix.SYS_CONNECT:
	case unix.SYS_SENDFILE:
		files[0].fd = c.fd(1)
	case sysPoll:
		w.Timeout = c.milliseconds(2)
		files = c.pollFDs()
	case unix.SYS_PPOLL:
		w.Timeout = c.span(2, time.Nanosecond)
		files = c.pollFDs()
	case sysSelect:
		w.Timeout = c.span(4, time.Microsecond)
		files = c.selectFDs()
	case unix.SYS_PSELECT6:
		w.Timeout = c.span(4, time.Nanosecond)
		files = c.selectFDs()
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		w.Timeout = c.milliseconds(3)
	case unix.SYS_EPOLL_PWAIT2:
		w.Timeout = c.span(3, time.Nanosecond)
	default:
		return Wait{}, nil
	}
	if len(files) == 0 && w.Timeout > 0 { // an old way to sleep
		w.Kind = OnSleep
	}
	return w, files
}

// onOthers reads the calls that wait for time, a thread, a child or a signal.
func (c call) onOthers() Wait {
	switch c.number {
	case unix.SYS_NANOSLEEP:
		return Wait{Kind: OnSleep, Timeout: c.span(0, time.Nanosecond)}
	case unix.SYS_CLOCK_NANOSLEEP:
		if c.args[1]&unix.TIMER_ABSTIME == 0 {
			return Wait{Kind: OnSleep, Timeout: c.span(2, time.Nanosecond)}
		}
		return Wait{Kind: OnSleep, Due: c.moment(2, int32(c.args[0]))}
	case unix.SYS_FUTEX:
		return c.futex()
	case unix.SYS_WAIT4, unix.SYS_WAITID:
		return Wait{Kind: OnChild}
	case unix.SYS_RT_SIGSUSPEND, sysPause:
		return Wait{Kind: OnSignal}
	case unix.SYS_RT_SIGTIMEDWAIT:
		set := peek(c.pid, c.args[0], 8)
		forAlarm := len(set) == 8 && alarmOf(binary.NativeEndian.Uint64(set)) == ExpectsAlarm
		return Wait{Kind: OnSignal, Timeout: c.span(2, time.Nanosecond), Vague: forAlarm}
	}
	return Wait{}
}

func (c call) futex() Wait {
	const command, wait, waitBitset, realtime = 0x7f, 0, 9, 256
	switch op := c.args[1]; {
	case op&command == wait:
		return Wait{Kind: OnLock, Timeout: c.span(3, time.Nanosecond)}
	case op&command == waitBitset && op&realtime != 0:
		return Wait{Kind: OnLock, Due: c.moment(3, unix.CLOCK_REALTIME)}
	case op&command == waitBitset:
		return Wait{Kind: OnLock, Due: c.moment(3, unix.CLOCK_MONOTONIC)}
	}
	return Wait{Kind: OnLock, Vague: c.args[3] != 0}
}

func (c call) pollFDs() []watched {
	const size = 8 // struct pollfd
	var all []watched
	for entry := peek(c.pid, c.args[0], min(c.args[1], maxFDs)*size); len(entry) >= size; entry = entry[size:] {
		if fd := int(int32(binary.NativeEndian.Uint32(entry))); fd >= 0 {
			all = append(all, watched{fd: fd, forInput: binary.NativeEndian.Uint16(entry[4:])&unix.POLLIN != 0})
		}
	}
	return all
}

func (c call) selectFDs() []watched {
	const readSet, writeSet = 1, 2
	count := uint64(min(uint32(c.args[0]), maxFDs))
	var all []watched
	for _, arg := range []int{readSet, writeSet} {
		set := peek(c.pid, c.args[arg], (count+63)/64*8)
		for i := 0; i+8 <= len(set); i += 8 {
			for word := binary.NativeEndian.Uint64(set[i:]); word != 0; word &= word - 1 {
				all = append(all, watched{fd: i*8 + bits.TrailingZeros64(word), forInput: arg == readSet})
			}
		}
	}
	return all
}

func (c call) milliseconds(arg int) time.Duration {
	return time.Duration(max(int32(c.args[arg]), 0)) * time.Millisecond
}

// pair reads the timespec or timeval that an argument points at.
func (c call) pair(arg int) (seconds, fraction int64, ok bool) {
	b := peek(c.pid, c.args[arg], 16)
	if len(b) < 16 {
		return 0, 0, false
	}
	return int64(binary.NativeEndian.Uint64(b)), int64(binary.NativeEndian.Uint64(b[8:])), true
}

// span reads a length of time whose second half counts in unit. It is 0 if there is none.
func (c call) span(arg int, unit time.Duration) time.Duration {
	seconds, fraction, _ := c.pair(arg)
	return time.Duration(min(seconds, farSeconds))*time.Second + time.Duration(fraction)*unit
}

// moment reads a time on one of the system's clocks. It is zero if there is none.
func (c call) moment(arg int, clock int32) time.Time {
	seconds, nanoseconds, ok := c.pair(arg)
	var now unix.Timespec
	if !ok || unix.ClockGettime(clock, &now) != nil {
		return time.Time{}
	}
	nowSeconds, nowNanoseconds := now.Unix()
	left := time.Duration(min(seconds-nowSeconds, farSeconds))*time.Second + time.Duration(nanoseconds-nowNanoseconds)
	return time.Now().Add(left)
}
