// Package keeper starts an attempt's processes and ends them all, and nothing
// else.
//
// Killing a process group misses shells' jobs and daemons, and one subreaper for
// all of assay could not tell parallel cases' orphans apart. So each worker has
// a keeper: this binary, run again, which is the parent or the adopter of all
// that the worker starts. If assay dies, the keeper sees its socket close and
// kills what is left.
package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver"
)

// ErrLost says that the keeper has gone, and with it our knowledge of its
// processes.
var ErrLost = errors.New("assay's process keeper ended unexpectedly")

// Keeper is our end of one keeper. One goroutine at a time may make requests.
type Keeper struct {
	// Wrap, if set, changes each command before it is started.
	Wrap func(ptydriver.Command) ptydriver.Command

	terminals

	cmd     *exec.Cmd
	socket  *os.File
	replies chan reply
	lost    chan struct{}

	sending sync.Mutex

	mu      sync.Mutex
	running map[int]*process
	// alone says that the keeper is known to have no descendants.
	alone bool
}

type reply struct {
	words   []string
	process *process
}

// Start starts a keeper. If it has to clean up after us, it also removes the
// scratch folder.
func Start(scratch string) (*Keeper, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	// Given a spare processor, Go's runtime would keep waking to check on the keeper's blocking calls.
	cmd := &exec.Cmd{
		Path: self, Args: []string{processName, scratch}, Env: []string{"GOMAXPROCS=1"}, Dir: "/",
		ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	k := &Keeper{cmd: cmd, socket: ours, replies: make(chan reply, 1), lost: make(chan struct{}), running: map[int]*process{}, alone: true}
	k.spare = make(chan pair, 1)
	go k.listen()
	return k, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	err = unix.SetNonblock(fds[0], true)
	return os.NewFile(uintptr(fds[0]), "keeper"), os.NewFile(uintptr(fds[1]), "assay"), err
}

func (k *Keeper) listen() {
	defer close(k.lost)
	for in := newInbox(k.socket); ; {
		words, err := in.next()
		if err != nil {
			return
		}
		k.mu.Lock()
		switch words[0] {
		case msgStarted:
			p := &process{
				session: number(words[1]), pid: number(words[2]), reaper: k.cmd.Process.Pid, done: make(chan struct{}),
			}
			k.running[p.session] = p
			k.alone = false
			k.replies <- reply{process: p}
		case msgExited:
			if p := k.running[number(words[1])]; p != nil {
				delete(k.running, p.session)
				p.exit = ptydriver.ExitOf(syscall.WaitStatus(number(words[2])))
				k.alone = words[3] == flagYes
				close(p.done)
			}
		default:
			k.replies <- reply{words: words}
		}
		k.mu.Unlock()
	}
}

// Pid returns the keeper's process id.
func (k *Keeper) Pid() int { return k.cmd.Process.Pid }

// Lost is closed if the keeper ends.
func (k *Keeper) Lost() <-chan struct{} { return k.lost }

// Ping returns [ErrLost] if the keeper has been killed, which Lost shows only a moment later.
func (k *Keeper) Ping() error {
	_, err := k.request([]string{msgPing})
	if err != nil {
		<-k.lost // so that teardown knows
	}
	return err
}

func (k *Keeper) send(words []string, files ...*os.File) error {
	k.sending.Lock()
	defer k.sending.Unlock()
	return send(k.socket, words, files...)
}

// Freeze stops every process until the function that it returns is called. Any
// goroutine may call it. If the keeper is lost, Lost says so.
func (k *Keeper) Freeze() (thaw func()) {
	_ = k.send([]string{msgFreeze})
	return func() { _ = k.send([]string{msgThaw}) }
}

func (k *Keeper) request(words []string, files ...*os.File) (reply, error) {
	if err := k.send(words, files...); err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrLost, err)
	}
	select {
	case r := <-k.replies:
		return r, nil
	case <-k.lost:
		return reply{}, ErrLost
	}
}

// Launch implements ptydriver.Launcher.
func (k *Keeper) Launch(cmd ptydriver.Command, terminal *os.File) (ptydriver.Process, error) {
	defer k.restock()
	return k.start(msgStart, cmd, terminal)
}

// Jobs is a keeper that starts each terminal's program as a shell starts a job, so that ctrl+z can
// stop it. That costs a process more.
type Jobs struct{ *Keeper }

// Launch implements ptydriver.Launcher.
func (j Jobs) Launch(cmd ptydriver.Command, terminal *os.File) (ptydriver.Process, error) {
	return j.start(msgStartJob, cmd, terminal)
}

// Spawn starts a command without a terminal.
func (k *Keeper) Spawn(cmd ptydriver.Command, stdin, stdout, stderr *os.File) (ptydriver.Process, error) {
	return k.start(msgStart, cmd, stdin, stdout, stderr)
}

func (k *Keeper) start(message string, cmd ptydriver.Command, files ...*os.File) (ptydriver.Process, error) {
	if k.Wrap != nil {
		cmd = k.Wrap(cmd)
	}
	words := append([]string{message, cmd.Path, cmd.Dir, strconv.Itoa(len(cmd.Args))}, cmd.Args...)
	words = append(words, cmd.Env...)
	for _, word := range words {
		if strings.IndexByte(word, 0) >= 0 {
			return nil, &os.PathError{Op: "start", Path: cmd.Path, Err: errors.New("an argument or variable holds a NUL byte")}
		}
	}
	r, err := k.request(words, files...)
	if err != nil {
		return nil, err
	}
	if r.process == nil {
		return nil, &os.PathError{Op: "start", Path: cmd.Path, Err: syscall.Errno(number(r.words[1]))}
	}
	return r.process, nil
}

// Ended is a process that a sweep found alive.
type Ended struct {
	Pid     int
	Command string
	// Leaked says that it had outlived the command that started it.
	Leaked bool
	// Killed says that it was still there after the grace period.
	Killed bool
}

// Idle reports whether there is known to be nothing to sweep.
func (k *Keeper) Idle() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.alone
}

// Sweep ends every process: TERM, the grace period, then KILL.
func (k *Keeper) Sweep(grace time.Duration) ([]Ended, error) {
	if k.Idle() {
		return nil, nil
	}
	r, err := k.request([]string{msgSweep, strconv.FormatInt(int64(grace), 10)})
	if err != nil {
		return nil, err
	}
	var ended []Ended
	for w := r.words[1:]; len(w) >= 4; w = w[4:] {
		ended = append(ended, Ended{Pid: number(w[0]), Command: w[1], Leaked: w[2] == flagYes, Killed: w[3] == flagYes})
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.alone = true
	return ended, nil
}

// Close ends the keeper, which kills whatever is left. If the keeper was lost,
// the best that can be done is to kill the groups of what it had started.
func (k *Keeper) Close() {
	_ = k.send([]string{msgQuit}) // fails if it is lost
	k.closeTerminals()
	<-k.lost
	_ = k.socket.Close()
	_ = k.cmd.Wait()
	if k.cmd.ProcessState != nil && !k.cmd.ProcessState.Success() {
		for _, p := range k.running {
			if session, err := unix.Getsid(p.pid); err == nil && session == p.session {
				_ = unix.Kill(-p.pid, unix.SIGKILL)
			}
		}
	}
}

type process struct {
	session, pid, reaper int
	done                 chan struct{}
	exit                 ptydriver.Exit
}

func (p *process) Pid() int              { return p.pid }
func (p *process) Session() int          { return p.session }
func (p *process) Reaper() int           { return p.reaper }
func (p *process) Done() <-chan struct{} { return p.done }
func (p *process) Exit() ptydriver.Exit  { return p.exit }
