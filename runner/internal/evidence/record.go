// Package evidence keeps what one attempt finds: its notes, constraints, snapshots, files and events.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/store"
	"github.com/assay/assay/runner/internal/verdict"
)

// Run is where the evidence of a run's attempts goes.
type Run struct {
	ID      string
	Project *cases.Project
	// Store is nil for a run that is not stored.
	Store *store.Run
	// Emit may be called from any goroutine.
	Emit func(event.Event)
	// KeepEvents has each record keep its events too.
	KeepEvents    bool
	NoDiagnostics bool
}

// Record is the evidence of one attempt. Only the attempt's goroutine may use it.
type Record struct {
	Run   Run
	Case  *cases.Case
	Ref   event.Ref
	Began time.Time
	// Serial tells the attempt's files from those of the run's other attempts.
	Serial int64

	Outcome event.Outcome
	Events  []event.Event
	// Secrets is nil if the attempt has none.
	Secrets *redact.Redactor

	// Step is the number of the step in progress, or 0.
	Step int
	// SecretGiven says that a target has been given a secret, and so could show it in any form.
	SecretGiven bool
	// Touched says that a person has used the target.
	Touched bool
	// OutcomeUnknown says that an action may or may not have taken effect, so nothing may be tried again.
	OutcomeUnknown bool
	// MovedOnAt is the snapshot step during which a timer moved the program on, or 0.
	MovedOnAt int
}

// Emit sends an event of the attempt.
func (r *Record) Emit(e event.Event) {
	r.Run.Emit(e)
	if r.Run.KeepEvents {
		r.Events = append(r.Events, e)
	}
}

// Elapsed is the time since the attempt began, as events count it.
func (r *Record) Elapsed() int64 { return time.Since(r.Began).Microseconds() }

// Locate spells a place in the case as events do.
func (r *Record) Locate(pos cases.Pos) event.Location { return verdict.Locate(r.Run.Project, pos) }

// Notef adds a remark to the result.
func (r *Record) Notef(format string, args ...any) {
	r.Outcome.Notes = append(r.Outcome.Notes, r.Secrets.Showable(fmt.Sprintf(format, args...)))
}

// NoteStep adds a remark about the step in progress, unless the result has it already.
func (r *Record) NoteStep(note string) {
	if r.Step > 0 {
		note = fmt.Sprintf("step %d: %s", r.Step, note)
	}
	if !slices.Contains(r.Outcome.Notes, r.Secrets.Showable(note)) {
		r.Notef("%s", note)
	}
}

// Constrain adds a constraint to the result, once.
func (r *Record) Constrain(c verdict.Constraint) {
	if !slices.Contains(r.Outcome.Constraints, string(c)) {
		r.Outcome.Constraints = append(r.Outcome.Constraints, string(c))
	}
}

// AddCaveats adds a session's caveats to the constraints.
func (r *Record) AddCaveats(caveats ...ptydriver.Caveat) {
	for _, c := range caveats {
		r.Constrain(verdict.Constraint(c))
	}
}

// Redacted returns logs without secrets.
func (r *Record) Redacted(logs []event.Log) []event.Log {
	logs = slices.Clone(logs)
	for i := range logs {
		logs[i].Text = r.Secrets.Text(logs[i].Text)
	}
	return logs
}

// KeepObserved adds the logs of an observer to the result.
func (r *Record) KeepObserved(logs []event.Log) {
	r.Outcome.Observed = append(r.Outcome.Observed, r.Redacted(logs)...)
}

// KeepFile stores a file with the run. It returns its path from the project's root, or "" if it was
// not stored.
func (r *Record) KeepFile(name string, data []byte) string {
	name = r.fileName(name)
	if r.Run.Store.Put(name, data) == "" {
		return ""
	}
	return path.Join(event.RunsDir, r.Run.ID, name)
}

// NewCast begins the recording of a terminal.
func (r *Record) NewCast(name string, size screen.Size, options screen.Options) *store.Cast {
	return r.Run.Store.NewCast(r.fileName(name+".cast"), size, options, r.Began, r.Secrets)
}

func (r *Record) fileName(name string) string { return fmt.Sprintf("%d-%s", r.Serial, name) }

// The operations that are not steps; see [event.Operation].
const (
	StartOperation    = 0
	TeardownOperation = -1
)

// Operation collects the diagnostics of one part of the attempt, until end is called.
func (r *Record) Operation(ctx context.Context, step int) (_ context.Context, end func()) {
	if r.Run.NoDiagnostics {
		return ctx, func() {}
	}
	collector := phases.New(time.Now, verdict.Category)
	return collector.In(ctx), func() {
		summary := collector.Summary()
		r.Outcome.Diagnostics.Add(summary)
		r.Outcome.Diagnostics.TotalMS = phases.Millis(time.Since(r.Began))
		r.Emit(event.Operation{Ref: r.Ref, Step: step, Diagnostics: summary})
	}
}

// Conclude writes the verdict into the result.
func (r *Record) Conclude(d verdict.Decision) {
	for _, c := range d.Constraints {
		r.Constrain(c)
	}
	for _, note := range d.Notes {
		r.Notef("%s", note)
	}
	for i, s := range r.Outcome.Snapshots {
		if d.CandidateDoubt != "" && s.Outcome != golden.Matched {
			r.Outcome.Snapshots[i].Doubt = d.CandidateDoubt
		}
	}
	r.Outcome.Verdict = d.Halt.Verdict()
	r.Outcome.Strength = d.Strength
	if h := d.Halt; h != nil {
		r.Outcome.Reason = h.Reason
		r.Outcome.Failure = h.At(cmp.Or(h.Pos, r.Case.Pos)).Shown(r.Run.Project, r.Secrets)
	}
}

// RequestLog lists the last requests, one on each line.
func RequestLog(name string, requests []backend.Request) []event.Log {
	var text []byte
	for _, r := range requests {
		status := strconv.Itoa(r.Status)
		switch {
		case r.Status == 0 && r.Done:
			status = "failed"
		case r.Status == 0:
			status = "pending"
		}
		text = fmt.Appendf(text, "%-3s %s %s\n", status, r.Method, r.URL)
	}
	return verdict.Tail(name, text)
}
