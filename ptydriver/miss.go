package ptydriver

import (
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// Cause says why a condition did not hold, or why input could not be given.
type Cause uint8

// These causes are conclusive: the program has shown its answer.
const (
	// WentIdle: the program waits for input, and the condition is false.
	WentIdle Cause = iota + 1
	// Ended: the program has exited.
	Ended
	// DidNotHold: the condition was true, and stopped being so too soon.
	DidNotHold
	// Ambiguous: a target is on the screen more than once.
	Ambiguous
	// NoMouse: the program does not listen to the mouse.
	NoMouse
)

// These leave the question open.
const (
	// StillBusy: the program was computing at the deadline.
	StillBusy Cause = iota + 100
	// StillDrawing: the screen was still changing.
	StillDrawing
	// StillWaiting: the program waited on something other than the terminal.
	StillWaiting
	// InputUnread: the program did not take our input.
	InputUnread
	// UpdateOpen: a synchronized update was never finished.
	UpdateOpen
	// OutputLost: the part of the stream that may have matched was not kept, or was never seen.
	OutputLost
	// LineTooLong: the terminal would have cut the input.
	LineTooLong
	// Unreachable: the terminal cannot express the input.
	Unreachable
	// OffScreen: the condition looks for an absence outside the screen.
	OffScreen
	// Untold: a pane, a selection or the focus could not be made out.
	Untold
)

// Miss is the error for a condition that did not hold or input that could not
// be given.
type Miss struct {
	Cause Cause
	// Expected is the part of the condition that was not met. It is empty for
	// input.
	Expected string
	// Observed says what the program was doing.
	Observed string
	// Row is the row that came nearest to what was expected, or -1.
	Row int
	// Detail says what was there instead, where that is known.
	Detail string
	// Moving has the cells that changed by themselves during the wait, on the masked frame.
	Moving []screen.Rect
	// StillOtherwise says that the program was idle, and drew nothing outside those cells.
	StillOtherwise bool
	// Seen is the last evidence.
	Seen Observation
}

func newMiss(cause Cause, seen Observation, observed string) *Miss {
	return &Miss{Cause: cause, Observed: observed, Row: -1, Seen: seen}
}

// Conclusive reports whether the program was shown to be wrong, as opposed to
// not shown to be right.
func (m *Miss) Conclusive() bool { return m.Cause < StillBusy }

func (m *Miss) Error() string {
	var b strings.Builder
	if m.Expected != "" {
		b.WriteString("expected " + m.Expected + ", but ")
	}
	b.WriteString(m.Observed)
	if m.Detail != "" {
		b.WriteString(": " + m.Detail)
	}
	if m.Seen.Frame != nil {
		b.WriteString("\n" + m.Seen.Frame.String())
	}
	return b.String()
}

func modesOf(seen Observation) screen.Modes {
	if seen.Frame == nil {
		return screen.Modes{}
	}
	return seen.Frame.Modes
}

func bellsOf(seen Observation) int {
	if seen.Frame == nil {
		return 0
	}
	return seen.Frame.Bells
}
