package ptydriver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	// OnSettled: it was true once the program had settled, or was at rest if it had to be.
	OnSettled Basis = "settled"
	// OnHorizon: it was true when the horizon had been watched, though the program can still wake.
	OnHorizon Basis = "horizon"
	// OnExit: it was true of all that the program left.
	OnExit Basis = "exit"
	// OnLasted: it lasted to the deadline, on a program that does not read the terminal.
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
	// Detail says what could still wake the program, where something could.
	Detail string
	// Moving has the cells that changed by themselves during the wait, on the masked frame.
	Moving []screen.Rect
	// ByDefault says that the condition would be just as true of a program that had died at once:
	// it claims an absence, or what was there before the last input. After an
	// [Session.UnexpectedExit], that proves nothing.
	ByDefault bool
	// CutShort says that the program ended before the hold was over.
	CutShort bool
}

// expectation is one wait for a condition. It has two parts. First the whole condition must be
// true on one observation. Then what it claims about things not happening must be true at rest.
type expectation struct {
	*watch
	// judge is for the whole condition, and then for what is left of it.
	whole, judge judge
	timeout      time.Duration
	// atRest is what is left of the condition for the second part, or nil if nothing is.
	atRest *Condition
	// first is the finding on which the first part held, once it has.
	first *finding
	// pointing says that the text is a target, which need only have stopped moving.
	pointing bool

	finding finding
	// trueSince is when the condition last became true, and zero while it is false.
	trueSince time.Time
	// wasFalse says that it has been seen false, and late that it was so at the deadline.
	wasFalse, late bool
	// heldFrom is how far the stream has been searched during a hold. wentBy is what was to be absent,
	// and was written in that time.
	heldFrom int
	wentBy   string
	// flashed is an absent text that came onto the screen while the program was watched.
	flashed string
}

// Expect waits until the condition holds. Otherwise the error is a [*Miss], or
// the cause of ctx's end.
func (s *Session) Expect(ctx context.Context, c Condition) (Evidence, error) {
	return s.newExpectation(c).run(ctx)
}

func (s *Session) newExpectation(c Condition) *expectation {
	timeout := cmp.Or(max(c.Timeout, 0), s.timeout())
	x := &expectation{watch: s.newWatch(timeout, c.Mask), timeout: timeout, judge: newJudge(c, s)}
	x.whole = x.judge
	x.atRest = x.judge.restingPart(s.before)
	// The common case needs no probe, so the first one is put off. A pipeline's commands must be seen while they live.
	if x.atRest == nil && !c.Idle && !c.Settled && !strings.Contains(string(s.script.text), "|") {
		x.interval = probeInterval
		x.probeAt = x.start.Add(min(probeInterval, timeout))
	}
	return x
}

func (x *expectation) toPointAt() *expectation {
	x.pointing = true
	return x
}

func (x *expectation) run(ctx context.Context) (Evidence, error) {
	x.seen = x.session.device.Observe()
	if x.judge.offScreen(x.seen) {
		return Evidence{}, x.miss(OffScreen,
			"that is outside the "+x.seen.Frame.Size.String()+" screen, so the check could not fail")
	}
	if x.session.hungUp && (x.judge.readsScreen() || x.judge.Restored != nil || x.judge.Idle || x.judge.Healthy) {
		return Evidence{}, x.miss(OffScreen, "the terminal has been closed, so only the exit can be checked")
	}
	x.seen = Observation{}
	for {
		x.look()
		x.evaluate()
		basis, miss := x.decide()
		switch {
		case miss != nil:
			return Evidence{}, miss
		case basis != "" && x.wentBy != "":
			return Evidence{}, x.miss(OutputLost, fmt.Sprintf("the program wrote %q during the hold, though no frame that was seen has it", x.wentBy))
		case basis != "":
			return x.conclude(basis), nil
		}
		if err := x.pause(ctx); err != nil {
			return Evidence{}, err
		}
	}
}

func (x *expectation) evaluate() {
	x.finding = x.judge.evaluate(x.seen)
	x.awaitsEvent = !x.finding.holds()
	x.searchHeld()
	if x.finding.oldOutput && x.atRest == nil && !x.judge.showsSomething() {
		x.atRest = &Condition{}
	}
	if x.probed && x.judge.Settled && x.awaitsHelper() {
		x.quiet = 0
	}
}

// searchHeld looks in the stream for what is to stay absent, as a burst may scroll it away between two frames.
func (x *expectation) searchHeld() {
	if x.judge.Hold > 0 && !x.trueSince.IsZero() && x.judge.Within == (screen.Rect{}) && x.judge.Place == nil {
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
// this holds settling up only for a while.
func (x *expectation) awaitsHelper() bool {
	const longest = 2 * time.Second
	s, a := x.session, x.activity
	if !s.helpersKnown || a.State != Idle || !slices.ContainsFunc(a.Helpers, func(pid int) bool { return !slices.Contains(s.helpers, pid) }) {
		return false
	}
	if time.Since(x.start) > min(longest, x.timeout/2) {
		s.helpers = a.Helpers
	}
	return true
}

// decide returns the grounds for a pass, or a miss, or neither to go on.
func (x *expectation) decide() (Basis, *Miss) {
	if miss := x.followTruth(); miss != nil {
		return "", miss
	}
	holds := x.finding.holds()
	switch {
	case x.seen.Exit != nil:
		return x.decideOnExit()
	case holds && time.Since(x.trueSince) < x.judge.Hold:
		return "", nil
	case holds:
		if basis := x.grounds(); basis != "" {
			return basis, nil
		}
	case x.cannotChange():
		return "", x.miss(WentIdle, "the program is waiting only for the keyboard")
	}
	if !x.probed || !x.overdue() {
		return "", nil
	}
	x.late = !holds
	return x.decideAtDeadline()
}

// followTruth notes when the condition turns true or false.
func (x *expectation) followTruth() *Miss {
	wasTrue := !x.trueSince.IsZero()
	switch holds := x.finding.holds(); {
	case !holds && wasTrue && x.judge.Hold > 0:
		return x.miss(DidNotHold, fmt.Sprintf("it was true for only %s of %s",
			brief(min(time.Since(x.trueSince), x.judge.Hold)), x.judge.Hold))
	case !holds:
		if wasTrue && !x.idleAt.IsZero() {
			x.flashed = cmp.Or(x.judge.present(x.seen), x.flashed)
		}
		x.trueSince = time.Time{}
		x.wasFalse = true
	case x.late:
		return x.miss(StillDrawing, "it came true only after the deadline ("+x.timeout.String()+")")
	case !wasTrue:
		x.trueSince = time.Now()
		if x.wasFalse { // what follows this answer gets a whole horizon too
			x.session.tracker.Restart()
			x.probed = false
			x.hurry()
		}
		if end := x.trueSince.Add(x.judge.Hold); x.judge.Hold > 0 && end.After(x.question.Deadline) {
			x.question.Deadline = end
		}
	}
	return nil
}

func (x *expectation) updateOpen() bool {
	return modesOf(x.seen).Has(screen.Synchronized) && x.judge.readsScreen()
}

// grounds says whether a condition that is true now may be trusted now.
func (x *expectation) grounds() Basis {
	if x.first == nil {
		basis := x.firstGrounds()
		if basis == "" || x.atRest == nil {
			return basis
		}
		if x.atRest.Text == "" { // new text may have gone by the end
			x.noteOwnEcho()
		}
		x.first = new(x.finding)
		x.session.lineChecked = x.session.lineChecked || x.aboutTypedText()
		x.judge = newJudge(*x.atRest, x.session)
	}
	if x.pointing && (x.settled() || x.calmed()) {
		return x.settledBasis()
	}
	if x.judge.Healthy && !x.judge.restsOnScreen() {
		return x.answering()
	}
	return x.rested()
}

func (x *expectation) firstGrounds() Basis {
	idle := x.probed && waitsForInput(x.activity)
	switch {
	case x.finding.unfinished && (!x.probed || x.activity.State != Idle) && time.Since(x.trueSince) < lately:
		return "" // the rest of the line may be on its way
	case !x.judge.Settled && !x.judge.Idle && (x.judge.Hold == 0 || !x.updateOpen()):
		return OnEvent
	case x.probed && x.session.suspended(x.activity) && !x.judge.Idle:
		return OnSettled
	case !idle || x.updateOpen():
		return ""
	case !x.judge.Settled && !x.blind:
		return OnIdle
	case x.settled() || x.pointing && x.calmed():
		return x.settledBasis()
	}
	return ""
}

func (x *expectation) settledBasis() Basis {
	switch {
	case x.seen.Exit != nil:
		return OnExit
	case x.blind:
		return OnQuiet
	}
	return OnSettled
}

func (x *expectation) decideOnExit() (Basis, *Miss) {
	ended := "the program " + x.seen.Exit.Describe()
	switch {
	case x.updateOpen() && (x.atRest != nil || x.judge.Settled || !x.finding.holds()) && !x.finding.wrongExit:
		return "", x.miss(UpdateOpen, ended+" in the middle of a synchronized update")
	case !x.finding.holds() || x.judge.Idle:
		return "", x.miss(Ended, ended)
	case x.awaitsLeftOvers():
		return "", nil
	case !x.cutShort():
	case x.seen.Exit.Crashed():
		return "", x.miss(DidNotHold, ended+" before the hold was over")
	default:
		x.session.caveat(HoldCutShort)
	}
	return OnExit, nil
}

// awaitsLeftOvers reports whether a process that the program left behind may yet write what is to be
// absent. At the deadline the condition is judged as it stands.
func (x *expectation) awaitsLeftOvers() bool {
	if x.atRest == nil || x.seen.Frame == nil || x.cutShort() {
		return false
	}
	if x.activity.State != Exited {
		x.hurry()
		return true
	}
	if !x.outlook.Writers || x.outlook.Holder() == "" && x.outlook.Unseen == "" {
		return false
	}
	if x.outlook.Holder() != "" && !x.overdue() {
		return true
	}
	x.session.caveat(StreamOpen)
	return false
}

func (x *expectation) cutShort() bool {
	return x.seen.Exit != nil && time.Since(x.trueSince) < x.judge.Hold && x.judge.Exit == nil && !x.session.exitChecked
}

// unchanged reports whether the last input has had no effect on what is shown.
func (x *expectation) unchanged() bool {
	before := x.session.before
	if x.seen.Frame == nil || before.Frame == nil {
		return len(x.seen.since(before)) == 0
	}
	if x.mask != nil {
		return x.mask(before.Frame).SameCells(x.masked)
	}
	return before.Frame.SameCells(x.seen.Frame)
}

func (x *expectation) conclude(basis Basis) Evidence {
	s := x.session
	evidence := Evidence{
		Basis: basis, Seen: x.seen, Groups: x.finding.groups, Moving: x.moving(), CutShort: x.cutShort(),
	}
	evidence.ByDefault = x.atRest != nil || x.seen.Exit != nil && x.judge.Settled && x.unchanged()
	found := x.finding
	if x.first != nil {
		found = *x.first
		if evidence.Groups == nil {
			evidence.Groups = found.groups
		}
	}
	if basis == OnQuiet {
		s.noteBlind()
	}
	if found.oldOutput {
		s.caveat(OldOutput)
	}
	if x.seen.Doubt != "" && x.judge.claimsAbsence() {
		s.caveat(x.seen.Doubt)
	}
	x.whole.noteDoubts(x.seen.Frame)
	if !x.pointing {
		evidence.Detail = x.remark(basis)
	}
	s.answered = true
	s.heldByDefault = s.heldByDefault || evidence.ByDefault
	s.answeredAnew = s.answeredAnew || x.foundSomethingNew()
	if evidence.ByDefault && s.severalLines {
		s.caveat(severalLines)
	}
	s.exitChecked = s.exitChecked || x.whole.acceptsExit(x.seen.Exit)
	x.acceptHealthyExit()
	x.doubtHealth()
	s.lineChecked = s.lineChecked || x.aboutTypedText()
	if x.quiet >= x.needed() && x.mask == nil {
		s.settledOn = x.seen.Frame
	}
	if found.outputEnd > 0 {
		s.outputFrom = found.outputEnd
	}
	return evidence
}

// foundSomethingNew reports whether a condition that has held needed something to happen after the last input.
func (x *expectation) foundSomethingNew() bool {
	if x.atRest == nil {
		return x.whole.showsSomething() || !x.whole.Settled && !x.whole.Idle
	}
	return x.whole.Text != "" && x.atRest.Text == "" || x.whole.Regex != nil && x.atRest.Regex == nil
}

// remark tells the session what weakens a pass, and returns the detail of its basis.
func (x *expectation) remark(basis Basis) string {
	s, o := x.session, x.outlook
	x.noteOwnEcho()
	x.noteScrolledAway()
	if x.flashed != "" {
		s.note("%q came onto the screen, and went again before the program was at rest", x.flashed)
	}
	if x.atRest == nil || basis == OnLasted {
		return ""
	}
	x.noteLongWait()
	if o.Bystander != "" {
		s.note("%s was busy, and was taken to have nothing to do with the last input", o.Bystander)
	}
	switch {
	case basis == OnHorizon:
		s.caveat(HorizonOnly)
		return cmp.Or(o.Chore, o.Unseen)
	case basis == OnSettled && o.Later != "":
		s.caveat(TimerBeyond)
		return o.Later
	}
	return ""
}

// aboutTypedText reports whether the check is about how a line looks while it is being typed.
func (x *expectation) aboutTypedText() bool {
	typed := strings.TrimSpace(x.session.typed)
	related := func(text string) bool {
		return text != "" && typed != "" && (strings.Contains(typed, text) || strings.Contains(text, typed))
	}
	return x.judge.Settled || len(x.judge.Modes) > 0 || related(x.judge.Text) ||
		slices.ContainsFunc(x.judge.Absent, related)
}

func brief(d time.Duration) string {
	if d < time.Second {
		return d.Round(time.Millisecond).String()
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}
