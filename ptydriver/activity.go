package ptydriver

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// State is what a program is doing.
type State string

// The states.
const (
	// Busy: a thread can run.
	Busy State = "busy"
	// Idle: it has taken all input, nothing can run, and it waits on the terminal.
	Idle State = "idle"
	// Waiting: nothing can run, and it waits on something else.
	Waiting State = "waiting"
	// Exited: it has ended.
	Exited State = "exited"
	// Unknown: the system will not say.
	Unknown State = "unknown"
)

// Activity is the answer to a probe.
type Activity struct {
	State State
	// Unread says that input is waiting for the program to take it, or that it ended without.
	Unread bool
	// Timer is when an idle program's wait on the terminal times out, or 0.
	Timer time.Duration
	// Alone says that the program is one thread with no children.
	Alone bool
	// Stopped says that one of its processes has been stopped by a signal.
	Stopped bool
	// Helpers are its processes that neither read the terminal nor have children.
	Helpers []int
	// Readers are its processes that wait on the terminal.
	Readers []int
	// Sleep is the longest limit on a pause of one of its threads, or 0.
	Sleep time.Duration
	// Detail says what a Waiting program waits for, or why the state is Unknown.
	Detail string

	// onlyReplies says that all that is Unread are the terminal's answers to queries.
	onlyReplies bool
	// discarded says that the last input has left the queue without being read, unless the program is Busy.
	discarded bool
	// likelyDiscarded says that it had done so at some moment, at which a read may have been under way.
	likelyDiscarded bool
	// openLine is what was typed in line mode, and cannot be read until Enter.
	openLine string
	// sample is the look that the answer rests on. It is nil where the system will not say.
	sample *probe.Sample
	target probe.Target
	// byRunState says that there is no sample, but that the system said whether a thread can run.
	byRunState bool
	// still says that nothing was read or written around the look.
	still bool
}

// lookAt takes a sample. The caller then adds what it knows of the terminal, and calls sumUp.
func lookAt(target probe.Target) Activity {
	sample, err := probe.Look(target)
	if err != nil {
		running, known := probe.Runs(target)
		if running {
			return Activity{State: Busy, byRunState: known}
		}
		return Activity{State: Unknown, Detail: err.Error(), byRunState: known}
	}
	return Activity{sample: sample, target: target}
}

// lookAfterExit samples what a program that has ended has left running, and the rest of its case.
func lookAfterExit(target probe.Target) Activity {
	target.Pid = 0
	a := lookAt(target)
	a.State = Exited
	a.Detail = ""
	return a
}

// sumUp works the state out from the sample, without the processes that are to be ignored.
func (a *Activity) sumUp(ignored func(pid int) bool) {
	if a.sample == nil || a.State == Exited {
		return
	}
	sum := a.sample.Summarize(ignored)
	a.Timer = sum.Timer
	a.Helpers = sum.Helpers
	a.Readers = sum.Readers
	a.Sleep = sum.Sleep
	a.Detail = sum.Detail
	a.Alone = sum.Threads == 1
	a.Stopped = sum.Stopped
	switch {
	case sum.Running || !a.still:
		a.State = Busy
	case !sum.Reading:
		a.State = Waiting
	case a.Unread:
		a.State = Busy
	default:
		a.State = Idle
	}
}

// addReadTimeout gives plain reads of the terminal the limit that VTIME sets on them.
func (a *Activity) addReadTimeout(modes *unix.Termios) {
	limit := readTimeout(modes)
	if limit == 0 || a.sample == nil {
		return
	}
	for _, p := range a.sample.Processes {
		for i := range p.Threads {
			if thread := &p.Threads[i]; thread.Kind == probe.OnRead && thread.Terminal {
				thread.Timeout = limit
			}
		}
	}
}

// targetOf says where to look for a process that a Launcher started.
func targetOf(process Process, terminal uint64) probe.Target {
	target := probe.Target{Pid: process.Pid(), Session: process.Pid(), Reaper: process.Reaper(), Terminal: terminal}
	if job, ok := process.(interface{ Session() int }); ok {
		target.Session = job.Session()
	}
	return target
}

// ProbePipes is Probe for a device whose program runs on pipes, and so is never Idle. ended says that
// the device has published the exit, and unread that the program has input to take. drain takes in the
// output so far, and reports whether the device has had any since before ProbePipes was called.
func ProbePipes(process Process, ended, unread bool, drain func() (more bool)) Activity {
	look := lookAt
	if ended {
		look = lookAfterExit
	}
	a := look(targetOf(process, 0))
	a.Unread = unread
	a.still = !drain()
	a.sumUp(nil)
	if a.State == Unknown {
		a.State = Waiting
		a.Detail = "it runs on pipes and has not ended"
	}
	return a
}
