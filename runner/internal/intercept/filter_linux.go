//go:build linux && (amd64 || arm64)

package intercept

import (
	"fmt"
	"math"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Self is the path of a wrapper.
const Self = "/proc/self/exe"

// Filter says which calls to intercept.
type Filter struct {
	Rules []Rule
	// Missing are calls that fail as if the system did not have them.
	Missing []uint32
	// NativeOnly kills a process that makes the calls of another architecture, which have other numbers.
	NativeOnly bool
}

// Rule intercepts a system call.
type Rule struct {
	Number uint32
	// Only, if set, lets other uses of the call go by.
	Only *Argument
}

// Argument is a test of the low half of an argument. It must be among some values, if any are given. Otherwise it
// must have one of some bits, and none of some others.
type Argument struct {
	index, some, none uint32
	among             []uint32
}

// HasFlag requires an argument to have any of some bits.
func HasFlag(index, flags uint32) *Argument { return &Argument{index: index, some: flags} }

// IsSet requires an argument that is not zero.
func IsSet(index uint32) *Argument { return HasFlag(index, math.MaxUint32) }

// IsPositive requires an argument that is above zero.
func IsPositive(index uint32) *Argument {
	return &Argument{index: index, some: math.MaxInt32, none: math.MaxInt32 + 1}
}

// IsAmong requires an argument to have one of some values.
func IsAmong(index uint32, values ...uint32) *Argument { return &Argument{index: index, among: values} }

// Wrapper becomes the process that does some work and then a command, if this process was started under that name.
// Call it from init, so that any binary that links the runner can be a wrapper. During init the goroutine is locked
// to its thread, which is the one that gets the filter and that execs.
func Wrapper(args []string, name string, become func(args []string) error) {
	const cannotRun = 126
	if len(args) < 2 || args[0] != name {
		return
	}
	if err := become(args[1:]); err != nil {
		_, _ = syscall.Write(syscall.Stderr, []byte(err.Error()+"\n"))
		syscall.Exit(cannotRun)
	}
	syscall.Exit(0)
}

// Install puts this thread under the filter, for the server at an address to answer.
func (f Filter) Install(address string) error {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Connect(socket, &unix.SockaddrUnix{Name: address})
	}
	if err != nil {
		return fmt.Errorf("cannot reach assay: %w", err)
	}
	// The filter may intercept the sending of its own listener, so a thread that does not have it does that.
	// That thread must be there already, as one that is made later may inherit the filter.
	runtime.LockOSThread()
	pinned, listeners, sent := make(chan struct{}), make(chan int), make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		close(pinned)
		sent <- unix.Sendmsg(socket, []byte{0}, unix.UnixRights(<-listeners), nil, 0)
	}()
	<-pinned
	listener, err := f.load()
	if err != nil {
		return fmt.Errorf("the system does not let a call be held, which takes Linux 5.19 and seccomp: %w", err)
	}
	listeners <- listener
	return <-sent
}

// load returns the listener of a filter on this thread. A call that is held then ignores signals, so that holding it
// cannot make it fail with EINTR.
func (f Filter) load() (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	code := f.code()
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

const numberAt, archAt, argumentsAt = 0, 4, 16 // in struct seccomp_data

func loadWord(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// skip goes past some instructions if a test holds, and past others if it does not.
func skip(test uint16, value uint32, ifSo, ifNot int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(ifSo), Jf: uint8(ifNot)}
}

func answer(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func (f Filter) code() []unix.SockFilter {
	const x32Bit = 0x40000000
	foreign := answer(unix.SECCOMP_RET_ALLOW)
	if f.NativeOnly {
		foreign = answer(unix.SECCOMP_RET_KILL_PROCESS)
	}
	missing := answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))
	code := []unix.SockFilter{
		loadWord(archAt), skip(unix.BPF_JEQ, auditArch, 1, 0), foreign,
		loadWord(numberAt), skip(unix.BPF_JSET, x32Bit, 0, 1), foreign,
	}
	for _, number := range f.Missing {
		code = append(code, skip(unix.BPF_JEQ, number, 0, 1), missing)
	}
	for _, rule := range f.Rules {
		decision := rule.Only.code()
		code = append(code, skip(unix.BPF_JEQ, rule.Number, 0, len(decision)))
		code = append(code, decision...)
	}
	return append(code, answer(unix.SECCOMP_RET_ALLOW))
}

// code hands a call to the listener if it passes the test, which a nil one always does.
func (a *Argument) code() []unix.SockFilter {
	notify, allow := answer(unix.SECCOMP_RET_USER_NOTIF), answer(unix.SECCOMP_RET_ALLOW)
	if a == nil {
		return []unix.SockFilter{notify}
	}
	code := []unix.SockFilter{loadWord(argumentsAt + 8*a.index)}
	if a.among == nil {
		return append(code, skip(unix.BPF_JSET, a.none, 2, 0), skip(unix.BPF_JSET, a.some, 0, 1), notify, allow)
	}
	for _, value := range a.among {
		code = append(code, skip(unix.BPF_JEQ, value, 0, 1), notify)
	}
	return append(code, allow)
}
