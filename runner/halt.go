package runner

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"syscall"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/plugin"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/surface"
)

// halt is an error that knows what it means for the verdict. Its failure is as
// the target gave it; redacted makes it fit to show.
type halt struct {
	reason  event.Reason
	failure event.Failure
	// nearRow is the row of the screen that came nearest, counting from 1.
	nearRow int
	// handOver says that a model has given out, and a person could go on from here.
	handOver bool
}

func (h *halt) Error() string { return h.failure.Observed }

// err returns a halt as an error, and no halt as none.
func (h *halt) err() error {
	if h == nil {
		return nil
	}
	return h
}

var missReasons = map[ptydriver.Cause]event.Reason{
	ptydriver.WentIdle: event.Mismatch, ptydriver.Ended: event.Exited, ptydriver.DidNotHold: event.NotHeld,
	ptydriver.Ambiguous: event.AmbiguousTarget, ptydriver.NoMouse: event.MouseOff,
	ptydriver.StillBusy: event.StillBusy, ptydriver.StillDrawing: event.StillDrawing, ptydriver.StillWaiting: event.StillWaiting,
	ptydriver.InputUnread: event.InputUnread, ptydriver.UpdateOpen: event.UpdateOpen, ptydriver.OutputLost: event.OutputLost,
	ptydriver.LineTooLong: event.InputImpossible, ptydriver.Unreachable: event.InputImpossible, ptydriver.OffScreen: event.NoCheck,
}

// asHalt classifies an error. One that it does not recognize gets the given
// reason, which is never a fail: only evidence can be.
func asHalt(err error, otherwise event.Reason) *halt {
	if h, ok := errors.AsType[*halt](err); ok {
		return h
	}
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok {
		return haltOnMiss(miss)
	}
	if miss, ok := errors.AsType[*surface.Miss](err); ok {
		return &halt{reason: miss.Reason, failure: event.Failure{Expected: miss.Expected, Observed: miss.Observed, Detail: miss.Detail, Nearest: miss.Nearest}}
	}
	_, unknown := errors.AsType[*surface.UnknownOutcome](err)
	_, ofPlugin := errors.AsType[*plugin.Fault](err)
	h := &halt{reason: otherwise, failure: event.Failure{Observed: err.Error()}}
	_, missing := errors.AsType[*sandbox.MissingProgramError](err)
	path, _ := errors.AsType[*os.PathError](err)
	starting := path != nil && path.Op == "start"
	switch {
	case errors.Is(err, keeper.ErrLost):
		h.reason = event.Internal
	case unknown && !ofPlugin:
		h.reason = event.OutcomeUnknown
	case errors.Is(err, backend.ErrLost), errors.Is(err, backend.ErrProtocol):
		h.reason = event.AdapterFailed
	case errors.Is(err, backend.ErrUnreachable):
		h.reason = event.Unreachable
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		h.reason, h.failure.Observed = event.Interrupted, "the run was interrupted"
	case missing, starting && errors.Is(err, syscall.EACCES):
		h.reason = event.MissingProgram
	case starting && errors.Is(err, syscall.ENOENT):
		h.reason, h.failure.Detail = event.MissingProgram, "the interpreter on its #! line, or the folder to run in, does not exist"
	case starting && errors.Is(err, syscall.ENOEXEC):
		h.reason, h.failure.Detail = event.MissingProgram, "it is built for another system, or is a script without a #! line"
	}
	return h
}

func haltOnMiss(miss *ptydriver.Miss) *halt {
	h := &halt{reason: missReasons[miss.Cause], nearRow: miss.Row + 1, failure: event.Failure{
		Expected: miss.Expected, Observed: miss.Observed, Detail: miss.Detail, Screen: miss.Seen.Frame,
	}}
	if miss.Seen.Exit != nil {
		h.failure.Exit = miss.Seen.Exit.String()
	}
	if miss.Seen.Frame == nil {
		h.failure.Logs = tail("output", miss.Seen.Output)
	}
	return h
}

// tail returns the end of a stream as a log, or nothing if it is empty.
func tail(name string, stream []byte) []event.Log {
	const mostBytes, mostLines = 8 << 10, 40
	log := event.Log{Name: name, Truncated: len(stream) > mostBytes}
	lines := strings.Split(strings.TrimRight(plainText(stream[max(len(stream)-mostBytes, 0):]), "\n"), "\n")
	if len(lines) > mostLines {
		lines, log.Truncated = lines[len(lines)-mostLines:], true
	}
	if log.Text = strings.Join(lines, "\n"); log.Text == "" {
		return nil
	}
	return []event.Log{log}
}

// shellComplaint is the last line of a shell or an env that could not find a program.
var shellComplaint = regexp.MustCompile(`(?:^|\n)((?:/\S+/)?(?:sh|dash|bash|env): [^\n]*(?:not found|No such file or directory))\n?$`)

// notFound recognizes a script that got no further than a missing program.
func notFound(exit *ptydriver.Exit, output []byte) *halt {
	const code, lastLine = 127, 1 << 10
	if exit == nil || exit.Code != code {
		return nil
	}
	m := shellComplaint.FindSubmatch(output[max(len(output)-lastLine, 0):])
	if m == nil {
		return nil
	}
	return &halt{reason: event.MissingProgram, failure: event.Failure{Observed: string(m[1]), Exit: exit.String()}}
}
