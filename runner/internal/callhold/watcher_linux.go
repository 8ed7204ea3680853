//go:build linux && (amd64 || arm64)

package callhold

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/internal/redact"
)

// Watcher watches the commands of one attempt. Close it once their processes have ended, as a watched
// call fails when nothing is there to answer it.
type Watcher struct {
	*ledger
	self   string
	socket *net.UnixListener
	// closing ends when the watcher is closed.
	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
}

var available = sync.OnceValue(func() error {
	w, err := Start(Plan{Redact: redact.Plain})
	if err != nil {
		return err
	}
	defer w.Close()
	trial := exec.Cmd{Path: w.self, Args: []string{wrapperName, w.socket.Addr().String()}}
	out, err := trial.CombinedOutput()
	if err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return nil
})

// Available says why calls cannot be held on this system, or returns nil.
func Available() error { return available() }

// Start begins to wait for watched commands.
func Start(plan Plan) (*Watcher, error) {
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: "@assay-" + rand.Text()})
	if err != nil {
		return nil, err
	}
	w := &Watcher{ledger: newLedger(plan), self: "/proc/self/exe", socket: socket}
	w.closing, w.close = context.WithCancel(context.Background())
	w.running.Go(w.accept)
	return w, nil
}

// Wrap returns a command that becomes cmd, watched.
func (w *Watcher) Wrap(cmd ptydriver.Command) ptydriver.Command {
	cmd.Args = append([]string{wrapperName, w.socket.Addr().String(), cmd.Path}, cmd.Args...)
	cmd.Path = w.self
	return cmd
}

// Close lets a held call go on, and stops watching.
func (w *Watcher) Close() {
	w.close()
	_ = w.socket.Close() // which ends accept
	w.running.Wait()
}

func (w *Watcher) accept() {
	for {
		conn, err := w.socket.AcceptUnix()
		if err != nil {
			return
		}
		w.running.Go(func() {
			if listener, ok := w.receiveListener(conn); ok {
				w.serve(listener)
			}
		})
	}
}

// receiveListener takes what a wrapper sends. Any user can reach the socket, so it must be one of ours.
func (w *Watcher) receiveListener(conn *net.UnixConn) (listener int, ok bool) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(w.closing, func() { _ = conn.Close() })()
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
	_     int32
	flags uint32
}

// serve answers one filter's calls, until its last process has gone or the watcher is closed.
func (w *Watcher) serve(listener int) {
	const lookEveryMS = 20
	var holding sync.WaitGroup
	defer func() { _ = unix.Close(listener) }()
	defer holding.Wait()
	for w.closing.Err() == nil {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, lookEveryMS) // if it is interrupted, nothing is ready
		var n notification
		switch events := ready[0].Revents; {
		case events == 0:
		case events&unix.POLLIN == 0:
			return
		case control(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &n) != 0: // the thread got a signal meanwhile
		case w.holds(n):
			holding.Go(func() {
				w.wait()
				release(listener, n)
			})
		default:
			release(listener, n)
		}
	}
}

// holds notes a call, and reports whether it is the one to hold.
func (w *Watcher) holds(n notification) bool {
	i := slices.IndexFunc(watchedCalls, func(c watchedCall) bool { return c.number == n.number })
	s := sighting{verb: watchedCalls[i].verb}
	t := thread(n.thread)
	if !watchedCalls[i].describe(t, n.args, &s) {
		return false
	}
	t.identify(&s)
	return s.args[0] != wrapperName && w.note(s)
}

func (w *Watcher) wait() {
	select {
	case <-time.After(w.plan.Delay):
	case <-w.closing.Done():
	}
}

// release lets a call go on. That fails only if its thread has been killed.
func release(listener int, n notification) {
	_ = control(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &response{
		id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE,
	})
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
