// Package probe asks the operating system what a case's processes are doing, and what can wake them.
package probe

import (
	"slices"
	"time"
)

// Target says where to look.
type Target struct {
	// Pid is the program, or 0 once it has ended. All that is left is then outside it.
	Pid int
	// Session is the leader of the program's session. That is the program itself, or a stand-in
	// for a shell, which is not looked at.
	Session int
	// Reaper is the parent or adopter of all of the case's processes, or 0 if there is none.
	Reaper int
	// Terminal is the device number of the terminal's slave side, or 0 for a program on pipes.
	Terminal uint64
}

// Sample is one look at a case's processes.
type Sample struct {
	// Began is when the look started, and Ended when it was over.
	Began, Ended time.Time
	// Processes has each parent before its children. The first is the program, while that lives.
	Processes []Process
	// Zombies have ended, and their parents have yet to reap them.
	Zombies []Process
	// Whole says that the case has no other processes than these.
	Whole bool
}

// Process is a living process.
type Process struct {
	Pid int
	// Parent is 0 for the program, and for a process whose parent is not in the sample.
	Parent int
	Name   string
	// Outside says that it does not belong to the program: it is a service, a daemon, or the
	// program of another terminal.
	Outside bool
	// Running says that one of its threads can run, or ran during the look.
	Running bool
	// Hidden says that the system will not say what it waits for.
	Hidden bool
	Alarm  Alarm
	// Threads has those that were asleep or stopped.
	Threads []Thread
}

// Alarm says what a process does about SIGALRM. The timer that sends it cannot be seen.
type Alarm uint8

// The ways to treat SIGALRM.
const (
	// NoAlarm means that the process has no handler.
	NoAlarm Alarm = iota
	// AnySignal means that it catches SIGALRM among all the signals that would end it.
	AnySignal
	// ExpectsAlarm means that it has a handler for SIGALRM in particular.
	ExpectsAlarm
)

// Thread is a thread that is not running.
type Thread struct {
	ID int
	// Switches counts how often it has left a processor. It is the same for as long as one wait lasts.
	Switches uint64
	Wait
}

// WaitKind says what sort of call a thread is blocked in.
type WaitKind uint8

// The kinds of wait.
const (
	// OnOther is a call that is not understood.
	OnOther WaitKind = iota
	// OnRead is a read of one file, and OnFiles any other wait for files.
	OnRead
	OnFiles
	// OnSleep is a pause that waits for nothing but time.
	OnSleep
	OnChild
	// OnLock is a wait for another thread.
	OnLock
	OnSignal
	// Stopped means that a signal has stopped the thread.
	Stopped
)

// Wait is what a thread waits for.
type Wait struct {
	Kind WaitKind
	// Terminal says that it waits for input from the terminal.
	Terminal bool
	// Files are the others that it waits on.
	Files []File
	// Timeout is the wait's limit as it was passed, and not what is left of it. It is 0 without one.
	Timeout time.Duration
	// Due is when the nearest timer with a known end goes off.
	Due time.Time
	// Vague says that it has a limit which cannot be read, or that it waits for an alarm.
	Vague bool
}

// FileKind is a kind of open file.
type FileKind uint8

// The kinds of file.
const (
	// OtherFile is a device, or anything else that is not listed here.
	OtherFile FileKind = iota
	// Inert is a file through which nothing arrives from another process, such as an eventfd.
	Inert
	TheTerminal
	// OtherTerminal is either side of another pseudo-terminal.
	OtherTerminal
	Pipe
	FIFO
	Socket
	// Watcher is told of changes to files.
	Watcher
)

// File is an open file.
type File struct {
	FD    int
	Kind  FileKind
	Inode uint64
}

// Connection describes a socket.
type Connection struct {
	Listening, TCP bool
	// Accepted says that it is the server's end of a TCP connection.
	Accepted bool
	// Peer is the inode of the socket at the other end, or of the one that has yet to accept it.
	// It is 0 if that end is not on this machine.
	Peer uint64
	// Sent and Received count the bytes of a TCP connection.
	Sent, Received uint64
	// SentLast says that it has sent since it last received.
	SentLast bool
	// InFlight says that data has been written to it, and is not known to have arrived.
	InFlight bool
}

// Reads reports whether the process waits for input from the terminal.
func (p *Process) Reads() bool {
	return slices.ContainsFunc(p.Threads, func(t Thread) bool { return t.Terminal })
}

// Has reports whether one of its threads is in such a wait.
func (p *Process) Has(kind WaitKind) bool {
	return slices.ContainsFunc(p.Threads, func(t Thread) bool { return t.Kind == kind })
}

// Find returns the process with that pid, or nil.
func (s *Sample) Find(pid int) *Process {
	for i := range s.Processes {
		if s.Processes[i].Pid == pid {
			return &s.Processes[i]
		}
	}
	return nil
}

// System answers the questions that cost too much to ask at every look.
type System struct{ Target Target }
