package ptydriver

import (
	"context"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/screen"
)

// Device is a program and the means to reach it. It supplies primitives only:
// waiting and judging are the Session's. Observe and Changed may be called from
// any goroutine.
type Device interface {
	// Observe returns what the program has shown so far.
	Observe() Observation
	// Changed returns a channel that is closed when there may be more to observe.
	Changed() <-chan struct{}
	// Probe asks what the program is doing. It reports Idle only after drawing
	// everything that the program wrote.
	Probe() Activity
	// Line returns how the terminal treats input at this moment.
	Line() Line
	// Send writes input, until ctx ends.
	Send(ctx context.Context, input []byte) error
	Resize(size screen.Size) error
	// Signal reaches the processes in the foreground.
	Signal(sig syscall.Signal) error
	// Close releases the device. The last Observation stays readable.
	Close() error
}

// Observation is the evidence at one moment. It does not change afterwards.
type Observation struct {
	// Frame is nil where there is no screen, as on pipes.
	Frame *screen.Frame
	// Output is the latest text of the stream, without escapes or echo.
	Output []byte
	// Dropped counts the bytes that came before Output and were not kept.
	Dropped int
	// Doubt, if set, is why something that the program wrote may be missing. It weakens an absence.
	Doubt Caveat
	// Unanswered names the queries that the program sent to the terminal, and that got no answer.
	Unanswered []string
	// Exit is set once the program has ended and its output has been drawn.
	Exit *Exit
}

// since returns the text that was written after an earlier observation, as far as it was kept.
func (o *Observation) since(earlier Observation) []byte {
	from := earlier.Dropped + len(earlier.Output) - o.Dropped
	return o.Output[min(max(from, 0), len(o.Output)):]
}

// Line is the state of a terminal's line discipline.
type Line struct {
	Echo bool
	// Canonical is line mode: the program gets input a line at a time.
	Canonical bool
	// Signals holds the characters that raise a signal.
	Signals string
	// Translates says that newlines are translated both ways, as is usual.
	Translates bool
	// Pipe says that there is no terminal, and input simply queues.
	Pipe bool
}

// Exit is how a program ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal, as a shell reports it.
	Code int
	// Signal is what killed the program, or 0.
	Signal syscall.Signal
}

// ExitOf interprets what wait(2) reported.
func ExitOf(status syscall.WaitStatus) Exit {
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Exit{Code: status.ExitStatus()}
}

// String returns a code such as "3" or a name such as "SIGSEGV".
func (e Exit) String() string {
	if name := unix.SignalName(e.Signal); e.Signal != 0 && name != "" {
		return name
	}
	return strconv.Itoa(e.Code)
}

// Describe completes the sentence "the program …".
func (e Exit) Describe() string {
	if e.Signal != 0 {
		return "was killed by " + e.String()
	}
	return "exited with code " + e.String()
}

// Crashed reports whether the program died of a fault of its own.
func (e Exit) Crashed() bool {
	return slices.Contains([]syscall.Signal{unix.SIGSEGV, unix.SIGABRT, unix.SIGBUS, unix.SIGILL, unix.SIGFPE}, syscall.Signal(e.Code-128))
}

// Killed reports whether a signal ended the program, or a shell's code says that one ended its
// child. A shell's code for an interrupt, a hang-up or a closed pipe is too common to count.
func (e Exit) Killed() bool {
	relayed := []syscall.Signal{unix.SIGKILL, unix.SIGTERM, unix.SIGSYS, unix.SIGTRAP}
	return e.Signal != 0 || e.Crashed() || slices.Contains(relayed, syscall.Signal(e.Code-128))
}

// Is reports whether the program ended as wanted. A death by signal also
// answers to its shell code, so SIGINT is 130.
func (e Exit) Is(want Exit) bool {
	if want.Signal != 0 {
		return e.Signal == want.Signal
	}
	return e.Code == want.Code
}

// MaxOutput is how much of a stream a device keeps, at the least.
const MaxOutput = 8 << 20

// roomForOutput is enough for a stream until it is trimmed.
const roomForOutput = 2*MaxOutput + 1<<20

// Take adds the text that an emulator has read, and trims.
func (o *Observation) Take(from *screen.Emulator) {
	const flood = 256 << 10
	if len(o.Output) > flood && cap(o.Output) < MaxOutput { // append would copy it some twenty times
		o.Output = append(make([]byte, 0, roomForOutput), o.Output...)
	}
	o.Output = from.TakeText(o.Output)
	o.Doubt = ""
	if from.InString() {
		o.Doubt = EscapeOpen
	}
	o.Trim()
}

// Trim drops the oldest output once there is twice [MaxOutput] of it. Earlier
// observations keep theirs.
func (o *Observation) Trim() {
	if over := len(o.Output) - MaxOutput; over > MaxOutput {
		kept := make([]byte, MaxOutput, roomForOutput)
		copy(kept, o.Output[over:])
		o.Output = kept
		o.Dropped += over
	}
}
