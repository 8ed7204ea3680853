// Package verdict decides what an attempt proves. It classifies errors, and it turns what was observed
// into a verdict. Nothing in it waits, or touches a target.
package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/redact"
)

// Halt is an error that knows what it means for the verdict. Its Failure is as the target gave it, and
// [Halt.Shown] makes that fit for an event.
type Halt struct {
	Reason  event.Reason
	Failure event.Failure
	// Pos is the part of the case that it is about, and Via lists the use steps that led there.
	Pos cases.Pos
	Via []cases.Pos
	// HandOver says that a model has given up, and a person could go on from here.
	HandOver bool

	// nearRow is the row of the screen that came nearest, counting from 1.
	nearRow int
}

// Stop returns a halt that says only what was observed.
func Stop(reason event.Reason, observed string) *Halt {
	return &Halt{Reason: reason, Failure: event.Failure{Observed: observed}}
}

// Expecting says what was wanted instead.
func (h *Halt) Expecting(expected string) *Halt {
	h.Failure.Expected = expected
	return h
}

// Advising says what to do about it.
func (h *Halt) Advising(detail string) *Halt {
	h.Failure.Detail = detail
	return h
}

// At says which part of the case it is about.
func (h *Halt) At(pos cases.Pos) *Halt {
	h.Pos = pos
	return h
}

// AtStep says which of a case's steps it is about, counting from 1.
func (h *Halt) AtStep(c *cases.Case, number int) *Halt {
	step := c.Steps[number-1]
	h.Pos = step.Pos
	h.Via = step.Via
	h.Failure.Step = number
	h.Failure.Steps = len(c.Steps)
	h.Failure.StepName = step.Name
	if h.Failure.Expected == "" && h.Reason != event.Interrupted {
		h.Failure.Expected = "to " + step.Summary
	}
	return h
}

func (h *Halt) Error() string { return h.Failure.Observed }

// Err returns the halt as an error. A nil halt gives a nil error.
func (h *Halt) Err() error {
	if h == nil {
		return nil
	}
	return h
}

// Verdict is the verdict of an attempt that ends so. Without a halt it is a pass.
func (h *Halt) Verdict() event.Verdict {
	if h == nil {
		return event.Pass
	}
	return h.Reason.Info().Verdict
}

// Because reports whether there is a halt, and it has one of the reasons.
func (h *Halt) Because(reasons ...event.Reason) bool {
	return h != nil && slices.Contains(reasons, h.Reason)
}

// Graver returns the halt that decides the verdict, which is the first if they rank alike.
func Graver(first, second *Halt) *Halt {
	if first == nil || second != nil && second.Verdict().Graver(first.Verdict()) {
		return second
	}
	return first
}

// Locate spells a place as events do.
func Locate(project *cases.Project, pos cases.Pos) event.Location {
	return event.Location{File: project.Rel(pos.File), Line: pos.Line}
}

// Shown returns the failure as an event may hold it: located in the project, plain, and without secrets.
func (h *Halt) Shown(project *cases.Project, secrets *redact.Redactor) *event.Failure {
	f := h.Failure
	if h.Pos.File != "" {
		f.Location = Locate(project, h.Pos)
	}
	for _, pos := range h.Via {
		f.Via = append(f.Via, Locate(project, pos))
	}
	for _, text := range []*string{&f.Expected, &f.Observed, &f.Detail, &f.Nearest} {
		*text = secrets.Showable(*text)
	}
	f.Logs = slices.Clone(f.Logs) // its Changes come from snapshots, which have no secrets
	for i := range f.Logs {
		f.Logs[i].Text = secrets.Text(f.Logs[i].Text)
	}
	f.Screen = secrets.Frame(f.Screen)
	if f.Screen != nil && h.nearRow > 0 {
		row := f.Screen.Rows[h.nearRow-1].Concealed()
		f.Nearest = fmt.Sprintf("row %d: %q", h.nearRow, strings.TrimSpace(row.String()))
	}
	return &f
}

// Tail returns the end of a stream as a log, or nothing if the stream is empty.
func Tail(name string, stream []byte) []event.Log {
	const mostBytes, mostLines = 8 << 10, 40
	log := event.Log{Name: name, Truncated: len(stream) > mostBytes}
	end := redact.Plain(string(stream[max(len(stream)-mostBytes, 0):]))
	lines := strings.Split(strings.TrimRight(end, "\n"), "\n")
	if len(lines) > mostLines {
		lines = lines[len(lines)-mostLines:]
		log.Truncated = true
	}
	log.Text = strings.Join(lines, "\n")
	if log.Text == "" {
		return nil
	}
	return []event.Log{log}
}
