// Package probe asks the operating system what a program on a terminal is
// doing.
package probe

import "time"

// State sums up a program with all its threads and children.
type State uint8

const (
	// Unknown means that the system will not say.
	Unknown State = iota
	// Busy means that something can run, or ran while we looked.
	Busy
	// Reading means that nothing can run and something waits on the terminal.
	Reading
	// Elsewhere means that nothing can run and nothing waits on the terminal.
	Elsewhere
)

// Sample is one look at a program.
type Sample struct {
	State State
	// Timer is how long the wait on the terminal may last, or 0 without limit.
	Timer time.Duration
	// Tasks counts the threads, in all processes.
	Tasks int
	// Stopped says that a process has been stopped by a signal.
	Stopped bool
	// Helpers are the processes that neither wait on the terminal nor have children.
	Helpers []int
	// Detail says what an Elsewhere program waits for, or why it is Unknown.
	Detail string
}

// Target says where to look.
type Target struct {
	// Pid is the program, which leads a session of its own.
	Pid int
	// Reaper is the process that adopts the program's orphans, or 0.
	Reaper int
	// Terminal is the device number of the terminal's slave side.
	Terminal uint64
}
