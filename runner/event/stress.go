package event

import (
	"fmt"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/shake"
)

// Shake is one way to disturb an attempt.
type Shake string

// The ways. [Undisturbed] is the control that they are measured against.
const (
	Undisturbed Shake = "undisturbed"
	// Pause stops the target's processes once, for the delay.
	Pause Shake = "pause"
	// KeyGap leaves the delay before keys.
	KeyGap Shake = "key-gap"
	// SlowRead reads output in small pieces, with waits of up to the delay.
	SlowRead Shake = "slow-read"
	// LateReply answers the terminal's queries after the delay.
	LateReply Shake = "late-reply"
	// ClockPhase starts the target when the system's clock is the delay into a second.
	ClockPhase Shake = "clock"
	// HoldCall holds one system call for the delay.
	HoldCall Shake = "hold"
	// Beside runs copies of the case at the same time.
	Beside Shake = "beside"
	// After runs other cases first.
	After Shake = "after"
	// Prelude marks the attempts of those other cases.
	Prelude Shake = "prelude"
	// KnownBad marks the attempt of a control.
	KnownBad Shake = "known-bad"
	// Replayed marks the attempt that repeats what a model did, before the controls.
	Replayed Shake = "replayed"
	// Hand marks an attempt that a person held.
	Hand Shake = "held"
)

// Controls reports whether it marks an attempt that tests the case, and not the target.
func (s Shake) Controls() bool { return s == KnownBad || s == Replayed }

// Disturbance is exactly how an attempt was disturbed. The same one disturbs another
// attempt in the same way.
type Disturbance struct {
	Shake   Shake  `json:"shake"`
	DelayMS int64  `json:"delay_ms,omitempty"`
	Seed    uint32 `json:"seed,omitempty"`
	// Copies counts the attempts that run at once.
	Copies int      `json:"copies,omitempty"`
	After  []string `json:"after,omitempty"`
	// Site is the call to hold; see [Call]. Without one, calls are only watched.
	Site string `json:"site,omitempty"`
	// Patient lengthens every deadline, to see whether more time is all that was lacking.
	Patient bool `json:"patient,omitempty"`
}

// Delay returns DelayMS as a duration.
func (d Disturbance) Delay() time.Duration { return time.Duration(d.DelayMS) * time.Millisecond }

func (d Disturbance) amount() shake.Amount {
	return shake.Amount{Delay: d.Delay(), Seed: d.Seed, Copies: d.Copies, After: d.After, Site: d.Site}
}

// String returns what [ParseDisturbance] reads: "key-gap:57ms:12", "beside:2" or "after:ID,ID".
func (d Disturbance) String() string {
	if d.Shake == HoldCall && d.Site == "" {
		return string(HoldCall)
	}
	if way, ok := shake.Find(string(d.Shake)); ok {
		return way.Name + ":" + way.Spell(d.amount())
	}
	return string(d.Shake)
}

// Describe puts the disturbance in words.
func (d Disturbance) Describe() string {
	if way, ok := shake.Find(string(d.Shake)); ok {
		return way.Describe(d.amount())
	}
	if d.Shake == Prelude {
		return "another case, which runs first"
	}
	return string(d.Shake)
}

// ParseDisturbance reads what [Disturbance.String] writes. The seed may be left out.
func ParseDisturbance(text string) (Disturbance, error) {
	name, rest, _ := strings.Cut(text, ":")
	way, known := shake.Find(name)
	a, sound := way.Parse(rest)
	d := Disturbance{
		Shake: Shake(name), DelayMS: a.Delay.Milliseconds(), Seed: a.Seed, Copies: a.Copies, After: a.After,
		Site: a.Site,
	}
	if !known || !sound {
		return d, fmt.Errorf("%q is not a disturbance; write one such as %s", text, shake.Examples())
	}
	return d, nil
}

// Cause is why a case flakes.
type Cause string

// The causes.
const (
	NoFailure       Cause = "none"
	AlwaysFails     Cause = "always-fails"
	VolatileContent Cause = "volatile-content"
	OutputOrder     Cause = "output-order"
	TightDeadline   Cause = "tight-deadline"
	Crash           Cause = "crash"
	SharedState     Cause = "shared-state"
	ReplyTiming     Cause = "reply-timing"
	InputTiming     Cause = "input-timing"
	Race            Cause = "race"
	Clock           Cause = "clock"
	Wrapping        Cause = "wrapping"
	UnknownCause    Cause = "unknown"
)

// Diagnosis is what a stress run found. A failure is any attempt that did not pass.
type Diagnosis struct {
	Cause    Cause    `json:"cause"`
	Evidence []string `json:"evidence,omitempty"`
	Remedy   string   `json:"remedy,omitempty"`
	Seed     uint32   `json:"seed"`
	// Conditions has the control first.
	Conditions []Condition `json:"conditions"`
	Clusters   []Cluster   `json:"clusters,omitempty"`
	// Smallest is the least disturbance that was found to fail, if one is the cause.
	Smallest *Disturbance `json:"smallest,omitempty"`
	// Replay is Smallest as the value of --replay.
	Replay string `json:"replay,omitempty"`
	// Patch is a change to the case that was tried, and made it pass.
	Patch *Patch `json:"patch,omitempty"`
	// Pass and Fail are the numbers of two attempts to compare, and Parting says where
	// those part.
	Pass    int    `json:"pass,omitempty"`
	Fail    int    `json:"fail,omitempty"`
	Parting string `json:"parting,omitempty"`
}

// Patch is a remedy that was tried on a copy of the case, under the disturbance that made it fail if one did.
type Patch struct {
	Amendment cases.Amendment `json:"amendment"`
	// Diff is the change to the case's file, as a unified diff.
	Diff   string    `json:"diff"`
	Before Condition `json:"before"`
	After  Condition `json:"after"`
}

// Condition is the failure rate under one way of shaking.
type Condition struct {
	Shake    Shake `json:"shake"`
	Attempts int   `json:"attempts"`
	Failures int   `json:"failures"`
	// Matters says that further attempts showed a difference from the control that is
	// not chance.
	Matters bool `json:"matters,omitempty"`
	// Skipped says why it could not affect the case, if so.
	Skipped string `json:"skipped,omitempty"`
}

// Cluster is the failures that share a signature.
type Cluster struct {
	Signature string `json:"signature"`
	Count     int    `json:"count"`
}

// Signature is the same for failures that went wrong in the same way, and empty for a pass.
func (o *Outcome) Signature() string {
	signature := string(o.Reason)
	if o.Failure != nil && o.Failure.Step > 0 {
		signature += fmt.Sprintf(" at step %d", o.Failure.Step)
	}
	if o.Failure != nil && o.Failure.Oracle > 0 {
		signature += fmt.Sprintf(" at oracle %d", o.Failure.Oracle)
	}
	if o.Failure != nil && o.Failure.Exit != "" {
		signature += " (" + o.Failure.Exit + ")"
	}
	return signature
}
