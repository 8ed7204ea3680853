package runs

import (
	"time"

	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// Attempt is all that the events tell of one attempt.
type Attempt struct {
	Number  int       `json:"number"`
	Started time.Time `json:"started"`
	// Outcome has no verdict if the run was cut short.
	event.Outcome
	Steps []Step `json:"steps"`
}

// Step is one step of an attempt, with the screen after it.
type Step struct {
	event.Step
	// Verdict is empty for a step that never ended.
	Verdict  event.Verdict `json:"verdict,omitempty"`
	StartUS  int64         `json:"start_us"`
	EndUS    int64         `json:"end_us"`
	Basis    string        `json:"basis,omitempty"`
	FoundBy  string        `json:"found_by,omitempty"`
	Terminal string        `json:"terminal,omitempty"`
	Frame    *screen.Frame `json:"frame,omitempty"`
}

// Attempts reads a case's attempts.
func (r Run) Attempts(id string) ([]Attempt, error) {
	var attempts []Attempt
	frames := map[string]*screen.Frame{}
	current := func(ref event.Ref) *Attempt {
		if ref.Case != id || len(attempts) == 0 {
			return &Attempt{}
		}
		return &attempts[len(attempts)-1]
	}
	err := r.Replay(func(e event.Event) {
		switch e := e.(type) {
		case event.AttemptStarted:
			if e.Case == id {
				attempts = append(attempts, Attempt{Number: e.Attempt, Started: e.Time})
				clear(frames)
			}
		case event.StepStarted:
			a := current(e.Ref)
			a.Steps = append(a.Steps, Step{Step: e.Step, StartUS: e.AtUS, EndUS: e.AtUS})
		case event.StepFinished:
			if a := current(e.Ref); len(a.Steps) > 0 {
				if e.Frame != nil {
					frames[e.Terminal] = e.Frame
				}
				s := &a.Steps[len(a.Steps)-1]
				s.Verdict, s.EndUS, s.Basis, s.FoundBy, s.Terminal, s.Frame = e.Verdict, e.AtUS, e.Basis, e.FoundBy, e.Terminal, frames[e.Terminal]
			}
		case event.AttemptFinished:
			current(e.Ref).Outcome = e.Outcome
		}
	}, event.AttemptStarted{}, event.StepStarted{}, event.StepFinished{}, event.AttemptFinished{})
	return attempts, err
}
