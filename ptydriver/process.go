package ptydriver

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Command is a program to start.
type Command struct {
	// Path is the executable. If it is empty, Args[0] is looked up on PATH.
	Path string
	Args []string
	// Env is the whole environment. If it is nil, the program gets the caller's
	// with TERM set.
	Env []string
	Dir string
}

// Term is the TERM that describes the emulators.
const Term = "xterm-256color"

// Launcher starts programs, and answers for ending them.
type Launcher interface {
	// Launch starts a command in a new session, with the terminal as its
	// controlling terminal and its three standard files.
	Launch(cmd Command, terminal *os.File) (Process, error)
}

// Process is a program that a Launcher started. If another process leads its session, as a shell
// does for a job, it also has a method Session() int that returns that process's id.
type Process interface {
	Pid() int
	// Reaper is the process that adopts this one's orphans, or 0 if not known.
	Reaper() int
	// Done is closed when the process has ended.
	Done() <-chan struct{}
	// Exit is valid after Done.
	Exit() Exit
}

// child is a program started straight from this process.
type child struct {
	cmd  *exec.Cmd
	done chan struct{}
	exit Exit
}

func startChild(c Command, terminal *os.File) (*child, error) {
	path := c.Path
	if path == "" {
		var err error
		if path, err = exec.LookPath(c.Args[0]); err != nil {
			return nil, err
		}
	}
	cmd := &exec.Cmd{
		Path: path, Args: c.Args, Env: c.Env, Dir: c.Dir,
		Stdin: terminal, Stdout: terminal, Stderr: terminal,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if c.Env == nil {
		cmd.Env = append(cmd.Environ(), "TERM="+Term)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &child{cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // its error only repeats the status
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok {
			p.exit = ExitOf(status)
		}
	}()
	return p, nil
}

func (p *child) Pid() int              { return p.cmd.Process.Pid }
func (p *child) Reaper() int           { return 0 }
func (p *child) Done() <-chan struct{} { return p.done }
func (p *child) Exit() Exit            { return p.exit }

// end stops the program's process group: TERM and a hang-up, a grace period,
// then KILL. Once the program has been reaped its number may be another's, so
// nothing is sent after that.
func (p *child) end() {
	const grace = time.Second
	for _, signals := range [][]syscall.Signal{{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGCONT}, {syscall.SIGKILL}} {
		select {
		case <-p.done:
			return
		default:
		}
		for _, sig := range signals {
			_ = syscall.Kill(-p.Pid(), sig) // it may just have gone
		}
		select {
		case <-p.done:
		case <-time.After(grace):
		}
	}
}
