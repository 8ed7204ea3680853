// Package target is the contract between the runner's loop and the kinds of thing that steps act on. The
// packages terminal and page implement it.
package target

import (
	"context"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/verdict"
	"github.com/assay/assay/runner/internal/workspace"
)

// Target is a terminal or a page, for the length of one attempt.
type Target interface {
	// Name is what a switch step calls it.
	Name() string

	// Perform does one step, within the timeout.
	Perform(ctx context.Context, step cases.Step, timeout time.Duration) (Result, error)
	// NoteInput says that something else is about to get input, which may reach this target too. What
	// it shows now is then no answer to what comes next.
	NoteInput(ctx context.Context)
	// Finish lets it finish with the last input. If it has not, the halt says what it is doing.
	Finish(ctx context.Context, sequel Sequel, timeout time.Duration) *verdict.Halt
	// Show adds what it shows to the report of a step.
	Show(ctx context.Context, report Report)

	// Scene is the target as a model may see it and use it.
	Scene(ctx context.Context, grant Grant) (Scene, error)
	// HandOver returns a way for a person to press its keys.
	HandOver(ctx context.Context) func(key.Key)

	// Conclude adds the last of its evidence to the record, and says how its program stands.
	Conclude() verdict.Ending
	// Leave is called before the attempt's processes are ended, and Close after.
	Leave(ctx context.Context)
	Close()
}

// Sequel is what comes after [Target.Finish]. It decides how much is worth waiting for.
type Sequel int

// The sequels.
const (
	BeforeCommand Sequel = iota
	BeforeOracle
	BeforeModel
	BeforeTeardown
)

// Result is what a step has to say, besides whether it went wrong.
type Result struct {
	Basis       ptydriver.Basis
	BasisDetail string
	FoundBy     event.Level
	// PixelsOnly says that a check was made on pixels alone, and so only guides.
	PixelsOnly bool
	// Frame is the screen that a check was judged on.
	Frame *screen.Frame
	Logs  []event.Log
	// GoOn says that later steps make sense even though this one went wrong.
	GoOn bool
	// PassOver counts the next steps that are not to be done.
	PassOver int
}

// Despite ends a step whose trouble, if it has any, keeps no later step from making sense.
func (r Result) Despite(h *verdict.Halt) (Result, error) {
	r.GoOn = h != nil
	return r, h.Err()
}

// Report is a step that has ended. For the case's own oracles, only Halt and Finished are set.
type Report struct {
	Step   cases.Step
	Result Result
	// Halt is nil if the step held.
	Halt *verdict.Halt
	// Started has been emitted, and Finished is about to be.
	Started  event.Step
	Finished *event.StepFinished
}

// Setting is what a target has of the attempt that it belongs to.
type Setting struct {
	Case      *cases.Case
	Record    *evidence.Record
	Workspace *workspace.Workspace
	Shaker    *shake.Shaker
	Backend   backend.Backend
	// Info is the backend's, less what it cannot do on this session.
	Info backend.Info
	// Session names what is already running, if anything is.
	Session backend.Session
	// Live asks for an event.Screen whenever what the target shows changes.
	Live bool
}

// Acquire asks the backend for its target, as a phase of the attempt.
func (s Setting) Acquire(ctx context.Context, spec backend.Spec) (acquired backend.Target, err error) {
	spec.Session = s.Session
	err = phases.Do(ctx, event.Launch, event.InAdapter, func() error {
		acquired, err = s.Backend.Acquire(ctx, spec)
		return err
	})
	if acquired.Note != "" {
		s.Record.Notef("%s", acquired.Note)
	}
	return acquired, err
}
