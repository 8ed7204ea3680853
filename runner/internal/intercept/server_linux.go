//go:build linux && (amd64 || arm64)

package intercept

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Call is a system call that waits for an answer.
type Call struct {
	Number uint32
	Thread Thread
	Args   [6]uint64
}

// Answer is what becomes of a call. The zero Answer lets it go on at once.
type Answer struct {
	Delay time.Duration
	// Refusal, if set, is the error with which it fails.
	Refusal syscall.Errno
}

// Server answers the calls of some wrapped commands. Close it once their processes have ended, as an intercepted
// call fails when nothing is there to answer it.
type Server struct {
	decide func(Call) Answer
	socket *net.UnixListener
	// closing ends when the server is closed.
	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

// Listen begins to wait for wrapped commands. decide may be called from several goroutines at once.
func Listen(decide func(Call) Answer) (*Server, error) {
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: "@assay-" + rand.Text()})
	if err != nil {
		return nil, err
	}
	s := &Server{decide: decide, socket: socket}
	s.closing, s.close = context.WithCancel(context.Background())
	s.running.Go(s.accept)
	return s, nil
}

// Address is what a wrapper gives to [Filter.Install].
func (s *Server) Address() string { return s.socket.Addr().String() }

// Close lets a held call go on, and stops answering.
func (s *Server) Close() {
	s.close()
	_ = s.socket.Close() // which ends accept
	s.running.Wait()
}

// Try runs a wrapper that has no command, and returns its complaint if it has one.
func Try(args ...string) error {
	out, err := (&exec.Cmd{Path: Self, Args: args}).CombinedOutput()
	if err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return nil
}

func (s *Server) accept() {
	for {
		conn, err := s.socket.AcceptUnix()
		if err != nil {
			return
		}
		s.running.Go(func() {
			if listener, ok := s.receiveListener(conn); ok {
				s.serve(listener)
			}
		})
	}
}

// receiveListener takes what a wrapper sends. Any user can reach the socket, so it must be one of ours.
func (s *Server) receiveListener(conn *net.UnixConn) (listener int, ok bool) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(s.closing, func() { _ = conn.Close() })()
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, false
	}
	_ = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		ok = err == nil && int(peer.Uid) == os.Geteuid()
	})
	if !ok {
		return 0, false
	}
	oob := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, _ := conn.ReadMsgUnix(make([]byte, 1), oob)
	messages, _ := unix.ParseSocketControlMessage(oob[:max(n, 0)])
	if len(messages) != 1 {
		return 0, false
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 1 {
		return 0, false
	}
	return fds[0], true
}

// notification and response are struct seccomp_notif and struct seccomp_notif_resp.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// serve answers one filter's calls, until its last process has gone or the server is closed.
func (s *Server) serve(listener int) {
	const lookEveryMS = 20
	var holding sync.WaitGroup
	defer func() { _ = unix.Close(listener) }()
	defer holding.Wait()
	for s.closing.Err() == nil {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, lookEveryMS) // if it is interrupted, nothing is ready
		var n notification
		switch events := ready[0].Revents; {
		case events == 0:
			continue
		case events&unix.POLLIN == 0:
			return
		case control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) != 0: // the thread got a signal meanwhile
			continue
		}
		a := s.decide(Call{Number: n.number, Thread: Thread(n.thread), Args: n.args})
		if a.Delay == 0 {
			reply(listener, n, a)
			continue
		}
		holding.Go(func() {
			select {
			case <-time.After(a.Delay):
			case <-s.closing.Done():
			}
			reply(listener, n, a)
		})
	}
}

// reply fails only if the call's thread has been killed.
func reply(listener int, n notification, a Answer) {
	r := response{id: n.id, errno: -int32(a.Refusal)}
	if a.Refusal == 0 {
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_ = control(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &r)
}

// control makes a request of a listener. A signal to us does not lose it.
func control[T notification | response](listener int, request uintptr, value *T) syscall.Errno {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), request, uintptr(unsafe.Pointer(value)))
		if errno != unix.EINTR {
			return errno
		}
	}
}
