package event

import (
	"errors"
	"fmt"
	"slices"
)

// The version and limits of Diagnostics.
const (
	DiagnosticsVersion = 1
	MaxPhases          = 64
	MaxPhaseMS         = 60 * 60 * 1000
)

// Diagnostics says how an operation's time was spent, and in what way it went wrong. It holds
// only numbers and words from closed lists, so nothing of the target's can be in it.
type Diagnostics struct {
	Version int `json:"version"`
	// Phases are in the order in which they ended. One may lie within another, so they do not
	// add up to TotalMS.
	Phases []PhaseRecord `json:"phases,omitempty"`
	// Truncated says that more than MaxPhases ended, and the later ones were left out.
	Truncated bool  `json:"truncated,omitempty"`
	TotalMS   int64 `json:"total_ms,omitempty"`
}

// PhaseRecord is one phase that has ended.
type PhaseRecord struct {
	Phase     Phase     `json:"phase"`
	Placement Placement `json:"placement"`
	Outcome   Ending    `json:"outcome"`
	// Category is set exactly when the outcome is not ok.
	Category   Category `json:"category,omitempty"`
	DurationMS int64    `json:"duration_ms"`
}

// Phase is a kind of work.
type Phase string

// The phases.
const (
	Binding     Phase = "binding"     // getting hold of a session, its lock included
	Launch      Phase = "launch"      // starting a program, a browser or a context
	Navigation  Phase = "navigation"  // opening an address
	Readiness   Phase = "readiness"   // waiting until a target can be acted on
	Observation Phase = "observation" // waiting for a condition
	Dispatch    Phase = "dispatch"    // giving input
	Projection  Phase = "projection"  // making evidence fit to compare and keep
	Cleanup     Phase = "cleanup"
)

// Placement is whose work a phase was.
type Placement string

// The placements.
const (
	InRunner  Placement = "runner"
	InAdapter Placement = "adapter"
	InPlugin  Placement = "plugin"
)

// Ending is how a phase ended.
type Ending string

// The endings.
const (
	PhaseOK        Ending = "ok"
	PhaseFailed    Ending = "failed"
	PhaseCancelled Ending = "cancelled"
)

// Category is a way for a phase to go wrong.
type Category string

// The categories. [Category.Guidance] says what to do about each.
const (
	CategoryUnavailable   Category = "unavailable"
	CategoryUnreachable   Category = "unreachable"
	CategoryUnsupported   Category = "unsupported"
	CategoryTimeout       Category = "timeout"
	CategoryMismatch      Category = "mismatch"
	CategoryAmbiguous     Category = "ambiguous"
	CategoryNotActionable Category = "not-actionable"
	CategoryDisconnected  Category = "disconnected"
	CategoryProtocol      Category = "protocol"
	CategoryInterrupted   Category = "interrupted"
	CategoryInternal      Category = "internal"
)

var guidance = map[Category]string{
	CategoryUnavailable:   "Something that the case needs is missing or would not start. Run assay doctor.",
	CategoryUnreachable:   "Nothing answered at the address. Check that the service or browser is running, and its port.",
	CategoryUnsupported:   "The adapter cannot do or see this. Run assay plan for those that can.",
	CategoryTimeout:       "The target was still at work at the deadline. Raise the step's timeout, or find what it waits for.",
	CategoryMismatch:      "The target showed its answer, and it was not the one expected. Look at the evidence.",
	CategoryAmbiguous:     "Several things match the target. Narrow it with a role or a label, or pick one with nth.",
	CategoryNotActionable: "The target was disabled, covered or out of reach. Add the step that a person would take first.",
	CategoryDisconnected:  "The browser, tmux or plug-in went away. Check memory limits, and look at the target's state before a rerun.",
	CategoryProtocol:      "The other side broke the protocol. Run assay doctor --backend NAME.",
	CategoryInterrupted:   "The run was stopped. Run the case again.",
	CategoryInternal:      "The error is not one that assay knows. Please report it, with the case's failure.",
}

// Guidance says what to try. It is empty for a category that is not in the list.
func (c Category) Guidance() string { return guidance[c] }

var phases = []Phase{Binding, Launch, Navigation, Readiness, Observation, Dispatch, Projection, Cleanup}

// Validate reports the first way in which a summary breaks the format. The error does not
// repeat the summary's words.
func (d Diagnostics) Validate() error {
	inRange := func(ms int64) bool { return ms >= 0 && ms <= MaxPhaseMS }
	if d.Version != DiagnosticsVersion || len(d.Phases) > MaxPhases || !inRange(d.TotalMS) {
		return errors.New("its version, length or total is out of range")
	}
	for i, r := range d.Phases {
		ended := r.Outcome == PhaseOK && r.Category == "" || (r.Outcome == PhaseFailed || r.Outcome == PhaseCancelled) && r.Category.Guidance() != ""
		if !ended || !inRange(r.DurationMS) || !slices.Contains(phases, r.Phase) || !slices.Contains([]Placement{InRunner, InAdapter, InPlugin}, r.Placement) {
			return fmt.Errorf("record %d has a value that is not in its list", i+1)
		}
	}
	return nil
}

// Add appends another summary's records, as far as there is room.
func (d *Diagnostics) Add(other Diagnostics) {
	room := min(MaxPhases-len(d.Phases), len(other.Phases))
	d.Phases = append(d.Phases, other.Phases[:room]...)
	d.Truncated = d.Truncated || other.Truncated || room < len(other.Phases)
}

// Category returns the way of going wrong that a reason stands for.
func (r Reason) Category() Category {
	switch r {
	case AmbiguousTarget:
		return CategoryAmbiguous
	case NotActionable, MouseOff:
		return CategoryNotActionable
	case StillBusy, StillDrawing, StillWaiting, InputUnread, UpdateOpen, TimeSpent:
		return CategoryTimeout
	case InputImpossible, OutputLost, ViewPartial, LayoutUnclear,
		WeakEvidence, NoCheck, UnsupportedStep, SessionRefused:
		return CategoryUnsupported
	case MissingProgram, MissingSecret, AdapterMissing, SetupFailed, ServiceFailed, ResetFailed, SystemRefused, NoBaseline, BaselineEdited, BaselineDamaged, NoModel:
		return CategoryUnavailable
	case Unreachable, OracleUnreadable, ModelFailed:
		return CategoryUnreachable
	case AdapterFailed, OutcomeUnknown:
		return CategoryDisconnected
	case Interrupted:
		return CategoryInterrupted
	}
	if r.Info().Verdict == Fail {
		return CategoryMismatch
	}
	return CategoryInternal
}
