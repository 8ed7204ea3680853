//go:build linux && (amd64 || arm64)

package callhold

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// wrapperName is the first argument of a watched command as it starts. The others are the address to
// send the listener to, the command's path, and its own arguments.
const wrapperName = "assay-watched"

// The wrapper takes over before main, so that any binary that links the runner can be one. During init
// the goroutine is locked to its thread, which is the one that gets the filter and that execs.
func init() {
	if len(os.Args) < 2 || os.Args[0] != wrapperName {
		return
	}
	if err := becomeWatched(os.Args[1:]); err != nil {
		const cannotRun = 126
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(cannotRun)
	}
	syscall.Exit(0)
}

// becomeWatched execs a command under the filter. Without a command it only tries the filter.
func becomeWatched(args []string) error {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = unix.Connect(socket, &unix.SockaddrUnix{Name: args[0]})
	}
	if err != nil {
		return fmt.Errorf("cannot reach assay: %w", err)
	}
	listener, err := installFilter()
	if err != nil {
		return fmt.Errorf("the system does not let a call be held, which takes Linux 5.19 and seccomp: %w", err)
	}
	if err := unix.Sendmsg(socket, []byte{0}, unix.UnixRights(listener), nil, 0); err != nil || len(args) == 1 {
		return err
	}
	return syscall.Exec(args[1], args[2:], os.Environ())
}

// installFilter returns the listener of a filter on this thread. A call that is held then ignores
// signals, so that holding it cannot make it fail with EINTR.
func installFilter() (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	code := filterCode()
	filter := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

// filterCode hands the watched calls to the listener, and allows all else.
func filterCode() []unix.SockFilter {
	const numberAt, archAt, argumentsAt = 0, 4, 16 // in struct seccomp_data
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// skip goes past some instructions if a test holds, and past others if it does not.
	skip := func(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	code := []unix.SockFilter{load(archAt), skip(unix.BPF_JEQ, auditArch, 1, 0), allow, load(numberAt)}
	for _, call := range watchedCalls {
		answer := []unix.SockFilter{notify}
		if only := call.only; only != nil {
			answer = []unix.SockFilter{
				load(argumentsAt + 8*only.index),
				skip(unix.BPF_JSET, only.none, 2, 0), skip(unix.BPF_JSET, only.some, 0, 1), notify, allow,
			}
		}
		code = append(code, skip(unix.BPF_JEQ, call.number, 0, uint8(len(answer))))
		code = append(code, answer...)
	}
	return append(code, allow)
}
