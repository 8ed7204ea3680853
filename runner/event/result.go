package event

import (
	"strconv"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver/screen"
)

// Version is the version of the results and events in this package, as
// reported and as stored.
const Version = 1

// Report is a whole run.
type Report struct {
	Verdict     Verdict   `json:"verdict"`
	Version     int       `json:"version"`
	Run         string    `json:"run"`
	Started     time.Time `json:"started"`
	DurationMS  int64     `json:"duration_ms"`
	Interrupted bool      `json:"interrupted,omitempty"`
	// Revision is git's HEAD, if there is one. Shard is set for a part of a suite.
	Revision string `json:"revision,omitempty"`
	Shard    *Shard `json:"shard,omitempty"`
	// Runs are those that were merged. Such a report has no Run of its own.
	Runs []string `json:"runs,omitempty"`
	// Notices are about the run and not one case.
	Notices []string `json:"notices,omitempty"`
	Cases   []Result `json:"cases"`
}

// Shard is one part of a suite. Index counts from 1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Suite is equal for shards of the same cases, split in the same way.
	Suite string `json:"suite"`
}

// MostShards is how many parts a suite can have.
const MostShards = 1000

// Valid reports whether there can be such a shard.
func (s Shard) Valid() bool { return s.Index >= 1 && s.Index <= s.Count && s.Count <= MostShards }

func (s Shard) String() string { return strconv.Itoa(s.Index) + "/" + strconv.Itoa(s.Count) }

// Plane is where control enters the target.
type Plane string

// The planes, the cheapest first.
const (
	D0 Plane = "D0"
	D1 Plane = "D1"
	D2 Plane = "D2"
	D3 Plane = "D3"
	D4 Plane = "D4"
)

// Meaning says where control enters.
func (p Plane) Meaning() string {
	return map[Plane]string{
		D0: "in process, or through pipes", D1: "a browser's automation protocol", D2: "a browser that is already running",
		D3: "a terminal, or desktop input", D4: "a machine or device",
	}[p]
}

// Decider is who chose the actions.
type Decider string

// The deciders.
const (
	Script Decider = "script"
	Model  Decider = "model"
)

// Origin is where a session came from.
type Origin string

// The origins.
const (
	Fresh    Origin = "fresh"
	Existing Origin = "existing"
)

// Location is a line of a case file.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (l Location) String() string { return l.File + ":" + strconv.Itoa(l.Line) }

// CaseInfo is what is known of a case before it runs.
type CaseInfo struct {
	ID string `json:"id"`
	Location
	Scenario string `json:"scenario,omitempty"`
	// Hash is that of the case as it was run; see cases.Case.
	Hash string `json:"hash"`
	// Adapter is the one that drove, and Observers what else took evidence.
	Adapter   string   `json:"adapter"`
	Observers []string `json:"observers,omitempty"`
	Plane     Plane    `json:"plane"`
	DecidedBy Decider  `json:"decided_by"`
	Session   Origin   `json:"session"`
	// Fidelity and GaveUp are as the case states them.
	Fidelity cases.Fidelity `json:"fidelity,omitempty"`
	GaveUp   []string       `json:"gave_up,omitempty"`
	// Counted says whether its verdict is part of the run's.
	Counted bool `json:"counted"`
}

// Result is a case's verdict. Its details are those of the first attempt that
// did not pass, or else of the last.
type Result struct {
	CaseInfo
	Outcome
	// Flaky says that attempts disagreed.
	Flaky bool `json:"flaky"`
	// Cause and Diagnosis are there after a stress run.
	Cause     Cause      `json:"cause,omitempty"`
	Diagnosis *Diagnosis `json:"diagnosis,omitempty"`
	// Attempts is there if the case was repeated or retried.
	Attempts []Attempt `json:"attempts,omitempty"`
	// Controls has the known-bad controls that were run.
	Controls []Control `json:"controls,omitempty"`
	// Legs is there if the case ran on several adapters. The rest of the result is then that
	// of the leg that decided it, and Disagree says that their verdicts differ.
	Legs     []Leg `json:"legs,omitempty"`
	Disagree bool  `json:"disagree,omitempty"`
}

// Attempt is one go at a case.
type Attempt struct {
	// Number counts from 1.
	Number  int    `json:"number"`
	Adapter string `json:"adapter,omitempty"`
	Outcome
}

// Outcome is how an attempt or a case ended.
type Outcome struct {
	Verdict    Verdict  `json:"verdict"`
	Reason     Reason   `json:"reason,omitempty"`
	DurationMS int64    `json:"duration_ms"`
	Failure    *Failure `json:"failure,omitempty"`
	// Disturbance is set for an attempt that was not left to itself.
	Disturbance *Disturbance `json:"disturbance,omitempty"`
	// Constraints are what the verdict does not cover: the case's own, and the
	// ways in which the evidence was weaker than usual.
	Constraints []string `json:"constraints,omitempty"`
	// Notes tell of trouble that did not decide the verdict.
	Notes      []string    `json:"notes,omitempty"`
	Leaked     []Process   `json:"leaked,omitempty"`
	Snapshots  []Snapshot  `json:"snapshots,omitempty"`
	Recordings []Recording `json:"recordings,omitempty"`
	// Oracles has those that were read, and Strength is that of the strongest that held.
	Oracles  []Oracle `json:"oracles,omitempty"`
	Strength Strength `json:"strength,omitempty"`
	// FoundBy is the weakest level at which a step found its target.
	FoundBy Level `json:"found_by,omitempty"`
	// Goals has what a model did in each of its steps.
	Goals []Goal `json:"goals,omitempty"`
	// Observed holds the logs that observers were asked for.
	Observed    []Log       `json:"observed,omitempty"`
	Diagnostics Diagnostics `json:"diagnostics"`
}

// Failure tells the story of a verdict that is not a pass.
type Failure struct {
	// Location is the step or command, or else the case.
	Location
	// Via lists the use steps that led there, innermost first.
	Via []Location `json:"via,omitempty"`
	// Step counts from 1, of Steps. It is 0 for trouble outside the steps.
	Step     int    `json:"step,omitempty"`
	Steps    int    `json:"steps,omitempty"`
	StepName string `json:"step_name,omitempty"`
	// Oracle counts from 1 among the case's own, if it was one of those.
	Oracle   int    `json:"oracle,omitempty"`
	Terminal string `json:"terminal,omitempty"`

	Expected string `json:"expected,omitempty"`
	Observed string `json:"observed"`
	// Nearest is what came closest to what was expected.
	Nearest string `json:"nearest,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// Exit is how the program or command ended, if it did: "3" or "SIGSEGV".
	Exit string `json:"exit,omitempty"`

	// Changes says how a snapshot differs from its baseline, as far as a few lines can.
	Changes []string `json:"changes,omitempty"`
	// Diff is a PNG of how an image does. Its path starts from the project's root.
	Diff string `json:"diff,omitempty"`

	Screen *screen.Frame `json:"screen,omitempty"`
	Page   *Page         `json:"page,omitempty"`
	Logs   []Log         `json:"logs,omitempty"`
}

// Log is the end of a stream, without escapes.
type Log struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Truncated says that there was more before it.
	Truncated bool `json:"truncated,omitempty"`
}

// Process is one that outlived the command that started it, and that teardown
// had to end.
type Process struct {
	Pid     int    `json:"pid"`
	Command string `json:"command"`
}

// Snapshot is how one of an attempt's snapshots compared with its baseline. Unless
// it matched, it is a candidate for review.
type Snapshot = golden.Candidate

// ReasonFor returns the reason that a snapshot's outcome gives, which is none for a match.
func ReasonFor(o golden.Outcome) Reason {
	return map[golden.Outcome]Reason{golden.New: NoBaseline, golden.Unapproved: BaselineEdited, golden.Unreadable: BaselineDamaged, golden.Changed: BaselineDiffers}[o]
}

// Recording is an asciicast of one terminal. Its clock starts with the attempt.
type Recording struct {
	Terminal string `json:"terminal"`
	// Path starts from the run's folder.
	Path string `json:"path"`
	// Truncated says that the recording reached its size limit.
	Truncated bool `json:"truncated,omitempty"`
}

// Leg is a case's result on one of several adapters.
type Leg struct {
	Adapter string `json:"adapter"`
	Plane   Plane  `json:"plane"`
	Session Origin `json:"session"`
	// Escalated says that it ran because the one before did not pass.
	Escalated bool `json:"escalated,omitempty"`
	Outcome
}

// Page is what a page showed.
type Page struct {
	URL string `json:"url,omitempty"`
	// Tree has a line for each element that has a role, and for the text between them.
	Tree string `json:"tree"`
	// Picture is a PNG. Its path starts from the project's root.
	Picture string `json:"picture,omitempty"`
	// Before is the picture as the step began, and Record a [StepRecord]. The outer planes keep those.
	Before string `json:"before,omitempty"`
	Record string `json:"record,omitempty"`
}

// Frame lays the page's address and tree out as a screen.
func (p *Page) Frame() *screen.Frame { return screen.OfText(p.URL + "\n" + p.Tree) }
