package keeper

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/sandbox"
)

// processName is the first argument of a keeper, by which it knows itself.
const processName = "assay-keeper"

// A keeper takes over before main, so that any binary that links the runner,
// such as a test, can be one. During init the goroutine is locked to the main
// thread, which makes that thread the parent of every process, where the idle
// probe looks for them.
func init() {
	if len(os.Args) == 2 && os.Args[0] == processName {
		serve(os.Args[1])
		syscall.Exit(0)
	}
	if len(os.Args) > 2 && os.Args[0] == jobLeaderName {
		leadJob(os.Args[1], os.Args[2:])
		syscall.Exit(0)
	}
}

// server is the keeper's own state.
type server struct {
	socket  *os.File
	spawned chan struct{} // wakes the reaper
	reaped  chan struct{} // wakes a sweep

	frozen []int

	mu sync.Mutex // also keeps messages in the order of what they tell
	// started holds the processes that we were asked to start, since the last
	// sweep, and whether each still runs.
	started map[int]bool
	// jobs has the job leaders among them that still run.
	jobs map[int]*job
}

func serve(scratch string) {
	const socketFD = 3
	sealDescriptors(socketFD)
	becomeReaper()
	unix.Umask(0o022)
	// A signal that assay's caller ignored would be ignored by every target. One
	// that we handle goes back to its default in a child.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGPIPE,
		unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)

	s := &server{
		socket: os.NewFile(socketFD, "assay"), started: map[int]bool{}, jobs: map[int]*job{},
		spawned: make(chan struct{}, 1), reaped: make(chan struct{}, 1),
	}
	go s.reap()
	files := &fileReader{socket: socketFD}
	for in := newInbox(files); ; {
		words, err := in.next()
		switch {
		case err != nil: // assay died
			s.killAll(nil)
			_ = sandbox.Remove(scratch)
			return
		case words[0] == msgStart || words[0] == msgStartJob:
			s.start(words[1:], files.fds, words[0] == msgStartJob)
			files.fds = nil
		case words[0] == msgSweep:
			s.sweep(time.Duration(number(words[1])))
		case words[0] == msgFreeze:
			s.freeze()
		case words[0] == msgThaw:
			s.thaw()
		case words[0] == msgPing:
			s.mu.Lock()
			s.tell(msgPing)
			s.mu.Unlock()
		default:
			s.killAll(nil)
			return
		}
	}
}

// sealDescriptors keeps files that assay's caller left open from the targets.
func sealDescriptors(from int) {
	unix.CloseOnExec(from)
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd := number(entry.Name()); fd > from {
			unix.CloseOnExec(fd)
		}
	}
}

// tell sends a message. If assay has died, the next read will say so.
func (s *server) tell(words ...string) { _ = send(s.socket, words) }

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// start takes one file as a controlling terminal, and three as plain files.
func (s *server) start(words []string, fds []int, asJob bool) {
	path := words[0]
	dir := words[1]
	argc := number(words[2])
	attr := &syscall.ProcAttr{Dir: dir, Env: words[3+argc:], Sys: &syscall.SysProcAttr{Setsid: true, Setctty: len(fds) == 1}}
	s.mu.Lock()
	defer s.mu.Unlock()
	pid := 0
	err := error(unix.EMFILE) // the files did not arrive
	var led *job
	if len(fds) == 1 || len(fds) == 3 {
		for i := range 3 {
			attr.Files = append(attr.Files, uintptr(fds[i%len(fds)]))
		}
		if asJob {
			pid, led, err = startJob(path, words[3:3+argc], attr)
		} else {
			pid, err = syscall.ForkExec(path, words[3:3+argc], attr)
		}
	}
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		s.tell(msgFailed, strconv.Itoa(int(errno)))
		return
	}
	s.started[pid] = true
	program := pid
	if led != nil {
		s.jobs[pid] = led
		program = led.pid
	}
	s.tell(msgStarted, strconv.Itoa(pid), strconv.Itoa(program))
	nudge(s.spawned)
}

func (s *server) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			<-s.spawned
		}
		if err != nil {
			continue
		}
		s.mu.Lock()
		if led := s.jobs[pid]; led != nil {
			status = led.status(status)
			delete(s.jobs, pid)
		}
		if s.started[pid] {
			s.started[pid] = false
			s.tell(msgExited, strconv.Itoa(pid), strconv.Itoa(int(status)), flag(childless()))
		}
		s.mu.Unlock()
		nudge(s.reaped)
	}
}
