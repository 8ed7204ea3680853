package verdict

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"syscall"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
	"github.com/assay/assay/runner/internal/plugin"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/surface"
)

var missReasons = map[ptydriver.Cause]event.Reason{
	ptydriver.WentIdle:     event.Mismatch,
	ptydriver.Ended:        event.Exited,
	ptydriver.DidNotHold:   event.NotHeld,
	ptydriver.Ambiguous:    event.AmbiguousTarget,
	ptydriver.NoMouse:      event.MouseOff,
	ptydriver.StillBusy:    event.StillBusy,
	ptydriver.StillDrawing: event.StillDrawing,
	ptydriver.StillWaiting: event.StillWaiting,
	ptydriver.InputUnread:  event.InputUnread,
	ptydriver.UpdateOpen:   event.UpdateOpen,
	ptydriver.OutputLost:   event.OutputLost,
	ptydriver.LineTooLong:  event.InputImpossible,
	ptydriver.Unreachable:  event.InputImpossible,
	ptydriver.OffScreen:    event.NoCheck,
	ptydriver.Untold:       event.LayoutUnclear,
}

// Of classifies an error, and returns nil for none. An error that it does not recognize gets the
// given reason. That must never be a fail, as only evidence can be one.
func Of(err error, otherwise event.Reason) *Halt {
	if err == nil {
		return nil
	}
	if h, ok := errors.AsType[*Halt](err); ok {
		return h
	}
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok {
		return OfMiss(miss)
	}
	if miss, ok := errors.AsType[*surface.Miss](err); ok {
		return &Halt{Reason: miss.Reason, Failure: event.Failure{
			Expected: miss.Expected, Observed: miss.Observed, Detail: miss.Detail, Nearest: miss.Nearest,
		}}
	}
	_, unknown := errors.AsType[*surface.UnknownOutcome](err)
	_, ofPlugin := errors.AsType[*plugin.Fault](err)
	switch {
	case errors.Is(err, keeper.ErrLost):
		return Stop(event.Internal, err.Error())
	case unknown && !ofPlugin:
		return Stop(event.OutcomeUnknown, err.Error())
	case errors.Is(err, backend.ErrLost), errors.Is(err, backend.ErrProtocol):
		return Stop(event.AdapterFailed, err.Error())
	case errors.Is(err, backend.ErrUnreachable):
		return Stop(event.Unreachable, err.Error())
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Interrupted()
	}
	return cmp.Or(cannotStart(err), Stop(otherwise, err.Error()))
}

// Interrupted is the halt of an attempt that was interrupted.
func Interrupted() *Halt { return Stop(event.Interrupted, "the run was interrupted") }

// cannotStart recognizes a program that is not there to be run.
func cannotStart(err error) *Halt {
	h := Stop(event.MissingProgram, err.Error())
	if _, missing := errors.AsType[*sandbox.MissingProgramError](err); missing {
		return h
	}
	if path, ok := errors.AsType[*os.PathError](err); !ok || path.Op != "start" {
		return nil
	}
	switch {
	case errors.Is(err, syscall.EACCES):
		return h
	case errors.Is(err, syscall.ENOENT):
		return h.Advising("the interpreter on its #! line, or the folder to run in, does not exist")
	case errors.Is(err, syscall.ENOEXEC):
		return h.Advising("it is built for another system, or is a script without a #! line")
	}
	return nil
}

// OfMiss classifies what a terminal's session missed.
func OfMiss(miss *ptydriver.Miss) *Halt {
	h := Stop(missReasons[miss.Cause], miss.Observed).Expecting(miss.Expected).Advising(miss.Detail)
	h.nearRow = miss.Row + 1
	return h.Showing(miss.Seen)
}

// Showing adds what a program had shown, and how it had ended.
func (h *Halt) Showing(seen ptydriver.Observation) *Halt {
	h.Failure.Screen = seen.Frame
	if seen.Exit != nil {
		h.Failure.Exit = seen.Exit.String()
	}
	if seen.Frame == nil {
		h.Failure.Logs = Tail("output", seen.Output)
	}
	return h
}

// shellComplaint is the last line of a shell or an env that could not find a program.
var shellComplaint = regexp.MustCompile(
	`(?:^|\n)((?:/\S+/)?(?:sh|dash|bash|env): [^\n]*(?:not found|No such file or directory))\n?$`)

// NotFound recognizes a script that got no further than a missing program, and otherwise returns nil.
func NotFound(exit *ptydriver.Exit, output []byte) *Halt {
	const code, lastLine = 127, 1 << 10
	if exit == nil || exit.Code != code {
		return nil
	}
	m := shellComplaint.FindSubmatch(output[max(len(output)-lastLine, 0):])
	if m == nil {
		return nil
	}
	h := Stop(event.MissingProgram, string(m[1]))
	h.Failure.Exit = exit.String()
	return h
}

// Category classifies an error for diagnostics.
func Category(err error) event.Category {
	switch {
	case errors.Is(err, backend.ErrProtocol):
		return event.CategoryProtocol
	case errors.Is(err, backend.ErrStale):
		return event.CategoryNotActionable
	}
	return Of(err, event.Internal).Reason.Category()
}
