package event

import (
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// Event is one of the types in this file.
//
// A stream begins with RunStarted and ends with RunFinished, and has one
// CaseFinished for each case. The events of one attempt are in order; those of
// different cases interleave.
type Event interface {
	// Type is the event's name in JSON.
	Type() string
}

// RunStarted lists what will run.
type RunStarted struct {
	Version int       `json:"version"`
	Run     string    `json:"run"`
	Time    time.Time `json:"time"`
	// Revision is git's HEAD, if there is one. Code is the same for two runs only if the
	// project's files were, committed or not; it is empty if that cannot be told.
	Revision string `json:"revision,omitempty"`
	Code     string `json:"code,omitempty"`
	// Stress says that the attempts were chosen to find a flake.
	Stress bool       `json:"stress,omitempty"`
	Shard  *Shard     `json:"shard,omitempty"`
	Cases  []CaseInfo `json:"cases"`
}

// BuildStarted says that one of the project's build commands is running.
type BuildStarted struct {
	Command string `json:"command"`
}

// Notice is something the user should know about the run.
type Notice struct {
	Message string `json:"message"`
	// Unstored says that the run cannot be relied on to be there later.
	Unstored bool `json:"unstored,omitempty"`
}

// Ref names an attempt within a run.
type Ref struct {
	Case    string `json:"case"`
	Attempt int    `json:"attempt"`
}

// AttemptStarted opens an attempt.
type AttemptStarted struct {
	Ref
	Time        time.Time    `json:"time"`
	Steps       int          `json:"steps"`
	Adapter     string       `json:"adapter,omitempty"`
	Disturbance *Disturbance `json:"disturbance,omitempty"`
}

// Step describes a step.
type Step struct {
	// Number counts from 1, with flows expanded.
	Number    int    `json:"number"`
	Kind      string `json:"kind"`
	Name      string `json:"name,omitempty"`
	Summary   string `json:"summary"`
	TimeoutMS int64  `json:"timeout_ms"`
	Location
}

// StepStarted opens a step.
type StepStarted struct {
	Ref
	Step Step `json:"step"`
	// AtUS counts microseconds from the start of the attempt.
	AtUS int64 `json:"at_us"`
}

// StepFinished closes a step.
type StepFinished struct {
	Ref
	Number int   `json:"number"`
	AtUS   int64 `json:"at_us"`
	// Verdict is pass for an action that was done, as for a check that held.
	Verdict Verdict `json:"verdict"`
	// Basis says on what grounds a condition held; see ptydriver.Basis.
	Basis string `json:"basis,omitempty"`
	// BasisDetail says what could still wake the program then, where something could.
	BasisDetail string `json:"basis_detail,omitempty"`
	// FoundBy is the level that found a target.
	FoundBy  Level  `json:"found_by,omitempty"`
	Terminal string `json:"terminal,omitempty"`
	// Frame is that terminal's screen. It is left out if it is the same as after
	// the terminal's last step.
	Frame *screen.Frame `json:"frame,omitempty"`
	// Page is what the step was judged or done on. Its Tree is left out if it is the same as
	// in the last step that had a page.
	Page *Page `json:"page,omitempty"`
	// Logs are the ends of a run step's streams.
	Logs []Log `json:"logs,omitempty"`
}

// Moved tells of one call of a model's, within an act step.
type Moved struct {
	Ref
	Step int `json:"step"`
	Move
}

// Activity tells what a terminal's program was seen doing, once its attempt is over.
type Activity struct {
	Ref
	Terminal string `json:"terminal"`
	// States are as the waits' probes found them, so a brief one may be missing.
	States []State `json:"states,omitempty"`
	// Queries counts the times that the program asked the terminal something.
	Queries int `json:"queries,omitempty"`
	// Exit is how it ended, if it did so before teardown.
	Exit string `json:"exit,omitempty"`
}

// State is a change in what a program is doing; see ptydriver.State.
type State struct {
	AtUS  int64  `json:"at_us"`
	State string `json:"state"`
}

// Held says that an attempt waits for a person, or with On false, that it goes on.
type Held struct {
	Ref
	On bool `json:"on"`
	// Why is such as "before step 3".
	Why      string `json:"why,omitempty"`
	Terminal string `json:"terminal,omitempty"`
}

// Screen shows a running terminal, or a page's tree. These events are sent only on request, are
// not stored, and are skipped for a consumer that falls behind.
type Screen struct {
	Ref
	Terminal string        `json:"terminal"`
	Frame    *screen.Frame `json:"frame"`
}

// Operation gives the diagnostics of one part of an attempt, as it ends.
type Operation struct {
	Ref
	// Step is 0 for the start, one past the last for the oracles, and -1 for teardown.
	Step        int         `json:"step"`
	Diagnostics Diagnostics `json:"diagnostics"`
}

// AttemptFinished closes an attempt, after its cleanup.
type AttemptFinished struct {
	Ref
	Outcome
}

// CaseFinished gives a case's verdict.
type CaseFinished struct {
	Result
}

// RunFinished gives the run's verdict.
type RunFinished struct {
	Verdict     Verdict `json:"verdict"`
	DurationMS  int64   `json:"duration_ms"`
	Interrupted bool    `json:"interrupted,omitempty"`
}

// Type implements Event.
func (RunStarted) Type() string { return "run-started" }

// Type implements Event.
func (BuildStarted) Type() string { return "build-started" }

// Type implements Event.
func (Notice) Type() string { return "notice" }

// Type implements Event.
func (AttemptStarted) Type() string { return "attempt-started" }

// Type implements Event.
func (StepStarted) Type() string { return "step-started" }

// Type implements Event.
func (StepFinished) Type() string { return "step-finished" }

// Type implements Event.
func (Screen) Type() string { return "screen" }

// Type implements Event.
func (AttemptFinished) Type() string { return "attempt-finished" }

// Type implements Event.
func (CaseFinished) Type() string { return "case-finished" }

// Type implements Event.
func (RunFinished) Type() string { return "run-finished" }

// Type implements Event.
func (Activity) Type() string { return "activity" }

// Type implements Event.
func (Held) Type() string { return "held" }

// Type implements Event.
func (Operation) Type() string { return "operation" }

// Type implements Event.
func (Moved) Type() string { return "moved" }
