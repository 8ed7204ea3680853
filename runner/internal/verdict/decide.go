package verdict

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// Facts are all that was observed in one attempt and that bears on its verdict.
type Facts struct {
	Case *cases.Case
	// Stopped is what ended the attempt early. Deferred is the gravest trouble after which the steps
	// went on, such as a snapshot that differs.
	Stopped, Deferred *Halt
	// Touched says that a person used the target.
	Touched bool
	// PixelSteps lists the checks that held on pixels alone. Steps count from 1.
	PixelSteps []int

	// LastInputStep is the last step that gave a terminal input, or 0.
	LastInputStep int
	// BusyAtOracles is what a program was still doing when the case's own oracles were read, and
	// BusyAtEnd what one was doing when teardown was due.
	BusyAtOracles, BusyAtEnd *Halt
	// Endings has one for each target.
	Endings []Ending

	// Oracles are those that were judged, in the order of [cases.Case.AllOracles].
	Oracles []event.Oracle
	// TurnedAt is the last step with an oracle that came true while a model acted. The case's own
	// oracles count as one step after the last.
	TurnedAt int
	Goals    []event.Goal
	// Control says that the target was broken on purpose, and Replayed that a model's actions were repeated.
	Control, Replayed bool
}

// Ending is how a target's program stood at the end of an attempt.
type Ending struct {
	Name string
	Pos  cases.Pos
	Seen ptydriver.Observation
	// Unchecked is an exit that no step has checked. Unexpected is one that is also a failure of the
	// program's own, and Crashed says that a signal caused it.
	Unchecked, Unexpected *ptydriver.Exit
	Crashed               bool
	// CommandCrash is a crash that the shell of a script hid, and Command names what crashed.
	CommandCrash *ptydriver.Exit
	Command      string
	// Lost says that what hosted the terminal has gone, which may be why the program ended.
	Lost bool
}

// Decision is what an attempt proves.
type Decision struct {
	// Halt is nil for a pass, and only a pass has a Strength.
	Halt        *Halt
	Strength    event.Strength
	Constraints []Constraint
	Notes       []string
	// CandidateDoubt is why the attempt's snapshots should not simply be approved, if there is a reason.
	CandidateDoubt string
}

// Decide gives the verdict on an attempt.
func Decide(f Facts) Decision {
	var d Decision
	if f.guided() {
		d.Constraints = append(d.Constraints, GuidedByPixels)
	}
	stopped := f.Stopped
	switch {
	case f.Touched && !stopped.Because(event.Interrupted, event.Internal):
		stopped = Stop(event.Touched, "the target was used by hand, so the attempt proves nothing")
	case stopped == nil && f.Deferred == nil:
		d.noteUnfinished(f)
		stopped = f.lackOfProof()
	}
	d.Halt = stopped
	if !stopped.Because(event.Touched) {
		d.Halt = Graver(stopped, f.Deferred)
	}
	for _, e := range f.Endings {
		d.weighEnding(e)
	}
	if d.Halt.Because(event.MissingProgram) {
		stopped = d.Halt
	}
	if stopped != nil && stopped != f.Deferred {
		d.CandidateDoubt = doubtFrom(stopped)
	}
	if d.Halt == nil {
		d.Strength = strongest(f.Oracles)
	}
	d.weighModels(f)
	return d
}

// lackOfProof says why an attempt in which every step held is still no pass, or returns nil.
func (f Facts) lackOfProof() *Halt {
	h := cmp.Or(
		f.unreadInput(),
		OracleTooEarly(f.Case, f.Oracles, 0, f.BusyAtOracles),
		f.oracleAfterDeath(),
		f.pixelOnlyEvidence(),
	)
	switch {
	case h != nil:
		return h
	case f.Case.UsesModel() && !f.Control:
		return f.modelUnchecked()
	case f.checksNothing():
		return Stop(event.NoCheck, "the case checks nothing, so it proves nothing").
			Advising("add an expect, snapshot or run step, or an oracle")
	}
	return nil
}

func (f Facts) unreadInput() *Halt {
	busy := cmp.Or(f.BusyAtOracles, f.BusyAtEnd)
	if !busy.Because(event.InputUnread) {
		return nil
	}
	unread := new(*busy)
	if f.LastInputStep == 0 {
		return unread
	}
	return unread.AtStep(f.Case, f.LastInputStep)
}

func (d *Decision) noteUnfinished(f Facts) {
	if f.BusyAtEnd != nil && f.BusyAtEnd.Reason != event.InputUnread && f.LastInputStep > 0 {
		d.Constraints = append(d.Constraints, EndedTooSoon)
		d.Notes = append(d.Notes, "at the end of the case, "+f.BusyAtEnd.Failure.Observed)
	}
}

// AtWork reports whether a program that has not finished is in the middle of work that will end. One
// that only keeps waking may do so for ever.
func AtWork(busy *Halt) bool { return busy != nil && busy.Reason != event.StillWaiting }

// OracleTooEarly halts if an oracle passed only on what a busy program has not done yet. It looks at the
// oracle of one step, or with step 0 at the case's own.
func OracleTooEarly(c *cases.Case, judged []event.Oracle, step int, busy *Halt) *Halt {
	if !AtWork(busy) {
		return nil
	}
	return doubtIdleOracle(c, judged, step, Stop(event.StillBusy, "it holds so far, but "+busy.Failure.Observed))
}

// doubtIdleOracle returns doubt if an oracle of the step would also hold had the program done nothing.
func doubtIdleOracle(c *cases.Case, judged []event.Oracle, step int, doubt *Halt) *Halt {
	claims := c.AllOracles()
	for i, o := range judged {
		noChange := o.Strength == event.Standing || o.Strength != event.ByValue && len(o.Changes) == 0
		if o.Step == step && (noChange || len(claims[i].Match.Absent) > 0 || claims[i].Count != nil) {
			return doubt.Expecting(o.Source + " to stay as it is").At(claims[i].Pos)
		}
	}
	return nil
}

// oracleAfterDeath halts if an oracle held only because a program had failed, and no step has looked
// at how it failed.
func (f Facts) oracleAfterDeath() *Halt {
	if slices.ContainsFunc(f.Case.Steps[f.LastInputStep:], cases.Step.IsCheck) {
		return nil
	}
	for _, e := range f.Endings {
		if e.Unexpected != nil {
			doubt := Stop(event.UnexpectedExit, "it holds so far, but the program "+e.Unexpected.Describe())
			return doubtIdleOracle(f.Case, f.Oracles, 0, doubt)
		}
	}
	return nil
}

// onlyWaits reports whether a step is a condition that asks for nothing but calm.
func onlyWaits(step cases.Step) bool {
	e, ok := step.Action.(cases.Expect)
	return ok && reflect.DeepEqual(e, cases.Expect{Settled: e.Settled, Idle: e.Idle, Hold: e.Hold})
}

// guided reports whether the steps went by something that was made out in pixels.
func (f Facts) guided() bool {
	return slices.ContainsFunc(f.PixelSteps, func(number int) bool { return !onlyWaits(f.Case.Steps[number-1]) })
}

// pixelOnlyEvidence halts if the last check was made on pixels alone.
func (f Facts) pixelOnlyEvidence() *Halt {
	last := 0
	for i, step := range f.Case.Steps {
		if step.IsCheck() && !onlyWaits(step) {
			last = i + 1
		}
	}
	if len(f.Case.Oracles) > 0 || !slices.Contains(f.PixelSteps, last) {
		return nil
	}
	return Stop(event.WeakEvidence, "it was made out in pixels, which can guide a step and cannot prove it").
		Advising("follow it with a snapshot or an oracle").AtStep(f.Case, last)
}

func (f Facts) checksNothing() bool {
	for i, step := range f.Case.Steps {
		if step.IsCheck() && !slices.Contains(f.PixelSteps, i+1) {
			return false
		}
	}
	return len(f.Case.Oracles) == 0
}

// ExpectTheExit is the advice for a program that ended in a way that no step expects.
func ExpectTheExit(exit *ptydriver.Exit) string {
	return fmt.Sprintf("if that is how it should end, add a step such as expect: {exit: %s}", exit)
}

// weighEnding adds what the end of a program means, where no step has checked it.
func (d *Decision) weighEnding(e Ending) {
	missing := NotFound(e.Unchecked, e.Seen.Output)
	switch {
	case missing != nil && !d.Halt.Because(event.Interrupted):
		d.Halt = missing.At(e.Pos)
	case e.CommandCrash != nil && !e.Lost && yieldsToCrash(d.Halt):
		d.Halt = Stop(event.Crashed, e.Command+" "+e.CommandCrash.Describe()+", which the shell's exit code hides").
			Expecting("no command of the script to crash").
			Advising("if that is how it should end, have the script print its $?, and expect that").
			Showing(e.Seen).At(e.Pos)
		d.Halt.Failure.Terminal = e.Name
	case e.Unexpected == nil || e.Lost:
	case e.Crashed && yieldsToCrash(d.Halt):
		d.Halt = Stop(event.Crashed, "the program "+e.Unexpected.Describe()).
			Expecting("the program not to be killed").Advising(ExpectTheExit(e.Unexpected)).Showing(e.Seen).At(e.Pos)
		d.Halt.Failure.Terminal = e.Name
	case d.Halt == nil:
		d.Notes = append(d.Notes,
			fmt.Sprintf("the program on %s %s, and no step checks how it ends", e.Name, e.Unexpected.Describe()))
	}
}

// yieldsToCrash reports whether a crash says more than a halt does.
func yieldsToCrash(h *Halt) bool {
	return h == nil || h.Verdict() == event.Unobserved && !h.Because(event.Interrupted, event.Touched, event.Internal)
}

func doubtFrom(stopped *Halt) string {
	doubt := fmt.Sprintf("its attempt was also %s (%s)", stopped.Verdict(), stopped.Reason)
	if stopped.Verdict() == event.Fail {
		doubt = fmt.Sprintf("its attempt also failed (%s)", stopped.Reason)
	}
	if stopped.Failure.Step > 0 {
		doubt += fmt.Sprintf(" at step %d", stopped.Failure.Step)
	}
	return doubt
}

func strongest(oracles []event.Oracle) event.Strength {
	strength := event.ByDriver
	for _, o := range oracles {
		if o.Strength.Stronger(strength) {
			strength = o.Strength
		}
	}
	return strength
}
