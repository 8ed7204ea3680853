package runs

import (
	"slices"
	"time"

	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// Attempt is all that the events tell of one attempt.
type Attempt struct {
	Number  int       `json:"number"`
	Started time.Time `json:"started"`
	Adapter string    `json:"adapter,omitempty"`
	// Outcome has no verdict if the run was cut short.
	event.Outcome
	Steps      []Step           `json:"steps"`
	Activities []event.Activity `json:"activities,omitempty"`
	// Calls are there only if its system calls were watched.
	Calls []event.Call `json:"calls,omitempty"`
}

// Step is one step of an attempt, with the screen after it.
type Step struct {
	event.Step
	// Verdict is empty for a step that never ended.
	Verdict     event.Verdict     `json:"verdict,omitempty"`
	StartUS     int64             `json:"start_us"`
	EndUS       int64             `json:"end_us"`
	Basis       string            `json:"basis,omitempty"`
	BasisDetail string            `json:"basis_detail,omitempty"`
	FoundBy     event.Level       `json:"found_by,omitempty"`
	Terminal    string            `json:"terminal,omitempty"`
	Frame       *screen.Frame     `json:"frame,omitempty"`
	Page        *event.Page       `json:"page,omitempty"`
	Logs        []event.Log       `json:"logs,omitempty"`
	Diagnostics event.Diagnostics `json:"diagnostics,omitzero"`
}

// Took is how long the step lasted.
func (s *Step) Took() time.Duration { return time.Duration(s.EndUS-s.StartUS) * time.Microsecond }

// refOf returns the attempt that an event is about, if it is about one.
func refOf(e event.Event) event.Ref {
	switch e := e.(type) {
	case event.AttemptStarted:
		return e.Ref
	case event.StepStarted:
		return e.Ref
	case event.StepFinished:
		return e.Ref
	case event.Operation:
		return e.Ref
	case event.Activity:
		return e.Ref
	case event.Calls:
		return e.Ref
	case event.AttemptFinished:
		return e.Ref
	}
	return event.Ref{}
}

// Add takes the attempt's next event.
func (a *Attempt) Add(e event.Event) {
	switch e := e.(type) {
	case event.AttemptStarted:
		a.Number, a.Started, a.Adapter = e.Attempt, e.Time, e.Adapter
	case event.StepStarted:
		a.Steps = append(a.Steps, Step{Step: e.Step, StartUS: e.AtUS, EndUS: e.AtUS})
	case event.StepFinished:
		if len(a.Steps) == 0 {
			return
		}
		for i := len(a.Steps) - 2; i >= 0 && e.Frame == nil; i-- {
			if a.Steps[i].Terminal == e.Terminal {
				e.Frame = a.Steps[i].Frame
			}
		}
		for i := len(a.Steps) - 2; i >= 0 && e.Page != nil && e.Page.Tree == ""; i-- {
			if earlier := a.Steps[i].Page; earlier != nil {
				e.Page = &event.Page{URL: e.Page.URL, Tree: earlier.Tree, Picture: e.Page.Picture}
			}
		}
		s := &a.Steps[len(a.Steps)-1]
		s.Page = e.Page
		s.Verdict, s.EndUS, s.Basis, s.FoundBy, s.Terminal, s.Frame, s.Logs = e.Verdict, e.AtUS, e.Basis, e.FoundBy, e.Terminal, e.Frame, e.Logs
		s.BasisDetail = e.BasisDetail
	case event.Operation:
		if e.Step > 0 && e.Step <= len(a.Steps) {
			a.Steps[e.Step-1].Diagnostics = e.Diagnostics
		}
	case event.Activity:
		a.Activities = append(a.Activities, e)
	case event.Calls:
		a.Calls = e.Calls
	case event.AttemptFinished:
		a.Outcome = e.Outcome
	}
}

// sharedRows lets stored frames share the rows that are alike, as live ones do. It has them by their text.
type sharedRows map[string][]screen.Cell

func (s sharedRows) share(f *screen.Frame) {
	for i, row := range f.Rows {
		text := row.String()
		if slices.Equal(s[text], row.Cells) {
			f.Rows[i].Cells = s[text]
		} else {
			s[text] = row.Cells
		}
	}
}

// Attempts reads a case's attempts.
func (r Run) Attempts(id string) ([]Attempt, error) {
	byCase, err := r.AttemptsOf(func(other string) bool { return other == id })
	return byCase[id], err
}

// AttemptsOf reads the attempts of several cases, by id.
func (r Run) AttemptsOf(wanted func(id string) bool) (map[string][]Attempt, error) {
	attempts := map[string][]Attempt{}
	rows := sharedRows{}
	err := r.Replay(func(e event.Event) {
		const mostSkipped = 1 << 10
		if ref, have := refOf(e), attempts[refOf(e).Case]; wanted(ref.Case) && ref.Attempt > 0 && ref.Attempt <= len(have)+mostSkipped {
			attempts[ref.Case] = append(have, make([]Attempt, max(ref.Attempt-len(have), 0))...)
			if step, isStep := e.(event.StepFinished); isStep && step.Frame != nil {
				rows.share(step.Frame)
			}
			attempts[ref.Case][ref.Attempt-1].Add(e)
		}
	}, event.AttemptStarted{}, event.StepStarted{}, event.StepFinished{}, event.Activity{}, event.Operation{}, event.AttemptFinished{})
	return attempts, err
}

// AttemptAt reads the attempt whose first event is at an offset.
func (r Run) AttemptAt(offset int64) (*Attempt, error) {
	var a Attempt
	var first event.Ref
	err := r.Scan(func(e event.Event, at int64) {
		if at == offset {
			first = refOf(e)
		}
		if refOf(e) == first {
			a.Add(e)
		}
	}, offset, func() bool { return a.Verdict == "" })
	return &a, err
}
