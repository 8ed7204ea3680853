package ptydriver

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// Basis says on what grounds a condition was taken to hold.
type Basis string

// The grounds.
const (
	// OnEvent: it became true after the last input.
	OnEvent Basis = "event"
	// OnIdle: it was true while the program waited for input.
	OnIdle Basis = "idle"
	// OnSettled: it was true once the program had settled.
	OnSettled Basis = "settled"
	// OnExit: it was true of all that the program left.
	OnExit Basis = "exit"
	// OnLasted: it lasted to the deadline, on a program that never settles.
	OnLasted Basis = "lasted"
	// OnQuiet: it was true after quiet time, with no word from the system.
	OnQuiet Basis = "quiet-time"
)

// Evidence is what a condition held on.
type Evidence struct {
	Basis Basis
	Seen  Observation
	// Groups holds what the condition's named groups captured.
	Groups map[string]string
}

// expectation is one wait for a condition.
type expectation struct {
	*watch
	session  *Session
	judge    judge
	timeout  time.Duration
	deadline time.Time
	// patient says that rule 3 applies.
	patient bool

	seen    Observation
	finding finding
	// trueSince is when the condition last became true, and zero while it is false.
	trueSince time.Time
	// overdue says that the deadline passed with the condition false.
	overdue bool
	// heldFrom is how far the stream has been searched during a hold. wentBy is what was to be absent,
	// and was written in that time.
	heldFrom int
	wentBy   string
}

// Expect waits until the condition holds. Otherwise the error is a [*Miss], or
// the cause of ctx's end.
func (s *Session) Expect(ctx context.Context, c Condition) (Evidence, error) {
	x := expectation{watch: s.newWatch(c.Mask), session: s, timeout: c.Timeout, judge: judge{Condition: c, session: s}}
	if x.timeout <= 0 {
		x.timeout = s.timeout()
	}
	x.deadline = x.start.Add(x.timeout)
	x.patient = x.judge.needsSettling(s.before)
	if seen := s.device.Observe(); x.judge.offScreen(seen) {
		return Evidence{}, x.missAt(seen, OffScreen, "that is outside the "+seen.Frame.Size.String()+" screen, so the check could not fail")
	}

	// The common case needs no probe, so the first one is put off.
	probeAt := x.start.Add(min(probeInterval, x.timeout))
	if x.patient || c.Idle {
		probeAt = x.start
	}
	for {
		changed := s.device.Changed()
		var activity *Activity
		if began := time.Now(); !began.Before(probeAt) {
			a := s.probe()
			activity = &a
			// A large tree is slow to walk, and must not take up the machine.
			probeAt = time.Now().Add(max(probeInterval, 3*time.Since(began)))
		}
		x.look(activity)
		basis, miss := x.decide(activity != nil)
		if miss != nil {
			return Evidence{}, miss
		}
		if basis != "" && x.wentBy != "" {
			return Evidence{}, x.miss(OutputLost, fmt.Sprintf("the program wrote %q during the hold, though no frame that was seen has it", x.wentBy))
		}
		if basis != "" {
			return x.conclude(basis), nil
		}
		if err := pause(ctx, changed, max(time.Until(probeAt), time.Millisecond)); err != nil {
			return Evidence{}, err
		}
	}
}

func (x *expectation) look(activity *Activity) {
	x.seen = x.session.device.Observe()
	x.finding = x.judge.weigh(x.seen)
	x.update(x.seen, activity)
	x.searchHeld()
	if x.finding.oldOutput && !x.judge.showsSomething() {
		x.patient = true
	}
	if activity != nil && x.awaitsHelper(*activity) {
		x.quiet = 0
	}
	if activity != nil && restful(*activity) && x.seen.Frame != nil && x.seen.Frame == x.session.settledOn {
		x.quiet = max(x.quiet, x.needed)
	}
}

// searchHeld looks in the stream for what is to stay absent, as a burst may scroll it away between two frames.
func (x *expectation) searchHeld() {
	if x.judge.Hold > 0 && !x.trueSince.IsZero() && x.judge.Within == (screen.Rect{}) {
		for _, text := range x.judge.Absent {
			if from := max(x.heldFrom-len(text)+1-x.seen.Dropped, 0); bytes.Contains(x.seen.Output[min(from, len(x.seen.Output)):], []byte(text)) {
				x.wentBy = text
			}
		}
	}
	x.heldFrom = x.seen.Dropped + len(x.seen.Output)
}

// awaitsHelper reports whether a process that the last input started is still
// there, and so may yet give the program something to draw. Some stay for good, so
// this holds things up only for a while.
func (x *expectation) awaitsHelper(a Activity) bool {
	const longest = 2 * time.Second
	s := x.session
	if !s.helpersKnown || a.State != Idle || !slices.ContainsFunc(a.Helpers, func(pid int) bool { return !slices.Contains(s.helpers, pid) }) {
		return false
	}
	if time.Since(x.start) > min(longest, x.timeout/2) {
		s.helpers = a.Helpers
	}
	return true
}

// decide returns the grounds for a pass, or a miss, or neither to go on.
func (x *expectation) decide(probed bool) (Basis, *Miss) {
	now, holds := time.Now(), x.finding.holds()
	switch {
	case !holds && !x.trueSince.IsZero() && x.judge.Hold > 0:
		return "", x.miss(DidNotHold, fmt.Sprintf("it was true for only %s of %s", brief(now.Sub(x.trueSince)), x.judge.Hold))
	case !holds:
		x.trueSince = time.Time{}
	case x.overdue:
		return "", x.miss(StillDrawing, "it came true only after the deadline ("+x.timeout.String()+")")
	case x.trueSince.IsZero():
		x.trueSince = now
	}
	if x.seen.Exit != nil {
		return x.decideOnExit()
	}
	if holds && now.Sub(x.trueSince) < x.judge.Hold {
		return "", nil
	}
	if holds {
		if basis := x.grounds(probed); basis != "" {
			return basis, nil
		}
	}
	if !probed || now.Before(x.deadline) {
		return "", nil
	}
	x.overdue = !holds
	return x.decideAtDeadline(now)
}

func (x *expectation) updateOpen() bool {
	return modesOf(x.seen).Has(screen.Synchronized) && x.judge.readsScreen()
}

// grounds says whether a condition that is true now may be trusted now.
func (x *expectation) grounds(probed bool) Basis {
	switch {
	case x.finding.unfinished && (!probed || x.activity.State != Idle) && time.Since(x.trueSince) < lately:
		return "" // the rest of the line may be on its way
	case !x.patient && !x.judge.Idle && (x.judge.Hold == 0 || !x.updateOpen()):
		return OnEvent
	case !probed || !restful(x.activity) || x.updateOpen():
		return ""
	case x.settled() && x.blind:
		return OnQuiet
	case x.blind:
		return ""
	case !x.patient:
		return OnIdle
	case x.settled():
		return OnSettled
	case x.judge.Hold >= quietFrames && x.animating() && !x.judge.Settled:
		return OnIdle // an animation never settles; the hold stands in for that
	}
	return ""
}

func (x *expectation) decideOnExit() (Basis, *Miss) {
	ended := "the program " + x.seen.Exit.Describe()
	switch {
	case x.updateOpen() && (x.patient || !x.finding.holds()) && !x.finding.wrongExit:
		return "", x.miss(UpdateOpen, ended+" in the middle of a synchronized update")
	case !x.finding.holds() || x.judge.Idle:
		return "", x.miss(Ended, ended)
	case time.Since(x.trueSince) >= x.judge.Hold || x.judge.Exit != nil || x.session.exitChecked:
	case x.seen.Exit.Crashed():
		return "", x.miss(DidNotHold, ended+" before the hold was over")
	default:
		x.session.caveat(HoldCutShort)
	}
	return OnExit, nil
}

// decideAtDeadline separates a program that has shown its answer from one that
// has not. One that has only just gone idle gets a moment to settle.
func (x *expectation) decideAtDeadline(now time.Time) (Basis, *Miss) {
	after := " (" + brief(x.timeout) + ")"
	switch {
	case x.updateOpen():
		return "", x.miss(UpdateOpen, "a synchronized update is still open"+after)
	case x.activity.Unread && !x.reading():
		return "", x.miss(InputUnread, "the program has not read its input"+after)
	case !x.resting():
		return "", x.miss(StillBusy, "the program is still computing"+after)
	case !x.reading():
		if x.lasted(now) {
			return OnLasted, nil
		}
		if x.activity.Detail == "" {
			return "", x.miss(StillWaiting, "the program is not reading the terminal"+after)
		}
		return "", x.miss(StillWaiting, "the program is not reading the terminal: "+x.activity.Detail+after)
	case x.animating() || !x.settled() && now.Sub(x.deadline) > 4*x.needed:
		return "", x.miss(StillDrawing, "the screen is still changing"+after)
	case !x.settled() || x.finding.holds() && now.Sub(x.deadline) <= 4*x.needed:
		return "", nil
	case x.finding.holds():
		return "", x.miss(StillBusy, "the program is still computing"+after)
	case x.blind:
		return "", x.miss(WentIdle, "the screen has stopped changing"+after)
	}
	return "", x.miss(WentIdle, "the program is idle, waiting for input"+after)
}

// lasted is rule 3 for a program that does not read the terminal.
func (x *expectation) lasted(now time.Time) bool {
	if !x.finding.holds() || x.judge.Idle || x.activity.Stopped {
		return false
	}
	if x.judge.Settled {
		return now.Sub(x.changedAt) >= x.timeout/2
	}
	return now.Sub(x.trueSince) >= min(quietFrames, x.timeout/2)
}

func (x *expectation) conclude(basis Basis) Evidence {
	s := x.session
	if basis == OnQuiet {
		s.caveat(QuietTimeOnly)
	}
	if x.finding.oldOutput {
		s.caveat(OldOutput)
	}
	if x.seen.Doubt != "" && x.judge.claimsAbsence() {
		s.caveat(x.seen.Doubt)
	}
	s.begun, s.exitChecked = true, s.exitChecked || x.judge.Exit != nil
	if x.settled() && x.mask == nil {
		s.settledOn = x.seen.Frame
	}
	if x.finding.outputEnd > 0 {
		s.outputFrom = x.finding.outputEnd
	}
	return Evidence{Basis: basis, Seen: x.seen, Groups: x.finding.groups}
}

func (x *expectation) missAt(seen Observation, cause Cause, observed string) *Miss {
	x.seen = seen
	return x.miss(cause, observed)
}

func (x *expectation) miss(cause Cause, observed string) *Miss {
	m := newMiss(cause, x.seen, observed)
	x.judge.explain(m, x.finding)
	if x.blind {
		x.session.caveat(QuietTimeOnly)
	}
	if m.Conclusive() && x.finding.lost && x.seen.Doubt == EscapeOpen {
		m.Cause, m.Observed = OutputLost, observed+", inside an escape sequence that hides what follows it"
	} else if m.Conclusive() && x.finding.lost {
		m.Cause, m.Observed = OutputLost, observed+", and wrote too much for all of it to be searched"
	}
	return m
}

func brief(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}
