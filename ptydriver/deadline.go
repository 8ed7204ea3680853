package ptydriver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// This file decides a wait whose condition has not been shown to hold.

// benefit is how long past the deadline a program that was lately idle may be busy, as on a loaded
// machine, before that decides.
const benefit = 500 * time.Millisecond

// cannotChange reports whether nothing but input can wake the program before the deadline.
func (x *expectation) cannotChange() bool {
	if !x.ready() || !x.knowsWakers() {
		return false
	}
	// An alarm that the program does not catch cannot be seen, and ends it.
	if want := x.judge.Exit; want != nil &&
		(Exit{Code: 128 + int(syscall.SIGALRM), Signal: syscall.SIGALRM}).Is(*want) {
		return false
	}
	// A timer just after the deadline would not change the result, but might change what it should say.
	return x.session.tracker.OnlyKeyboard(x.question.Deadline.Add(2 * x.question.Horizon))
}

// inOvertime reports whether a wait may go on past its deadline to watch the rest of the horizon.
// So a short timeout does not turn into a short horizon.
func (w *watch) inOvertime() bool {
	late := time.Since(w.question.Deadline)
	lastSeen := w.idleAt
	if w.outlook.Due != "" || w.activity.State == Busy && w.lastDue != "" {
		lastSeen = w.asleepAt
	}
	if late > 2*w.question.Horizon+benefit || late > benefit && w.motion.drawing() {
		return false
	}
	// On a loaded machine the probes are few, and a few can all fall on the ticks of a program that polls.
	const enoughProbes = 25
	return w.probedAt.Sub(lastSeen) < benefit && w.probedAt.Sub(w.freeAt) < benefit ||
		!w.idleAt.IsZero() && w.activity.State == Busy && w.busyProbes < enoughProbes
}

// decideAtDeadline separates a program that has shown its answer from one that has not.
func (x *expectation) decideAtDeadline() (Basis, *Miss) {
	after := " (" + brief(x.timeout) + ")"
	holds := x.finding.holds()
	work := x.outlook.Work
	switch {
	case x.updateOpen() && x.activity.State == Busy && x.getsBenefit(): // a ticker is just redrawing
		return "", nil
	case x.updateOpen():
		return "", x.miss(UpdateOpen, "a synchronized update is still open"+after)
	case x.activity.Unread && !x.reading():
		return "", x.miss(InputUnread, "the program has not read its input"+after)
	case holds && x.first != nil && x.inOvertime(), x.getsBenefit():
		return "", nil
	case x.computing():
		return "", x.missBecause(StillBusy, "the program is still computing"+after, work)
	case !x.reading():
		return x.decideNotReading(after)
	case x.working():
		return "", x.missBecause(StillWaiting, "the program is idle, but work is under way"+after, work)
	case !x.calmed() || holds && x.first == nil:
		return "", x.miss(StillDrawing, "the screen is still changing"+after)
	case holds:
		return "", x.missBecause(StillWaiting, "the program has not come to rest"+after, x.outlook.Holder())
	case x.wantsMovingNumber():
		return "", x.miss(StillDrawing, "that number is still changing"+after)
	case x.blind:
		return "", x.miss(WentIdle, "the screen has stopped changing"+after)
	}
	return "", x.miss(WentIdle, "the program is idle, waiting for input"+after)
}

// getsBenefit gives a program that has only just gone idle, or only just woken, a moment to settle.
func (x *expectation) getsBenefit() bool {
	if time.Since(x.question.Deadline) > max(benefit, 4*x.needed()) || x.probedAt.Sub(x.idleAt) > benefit {
		return false
	}
	return !x.calmed() || x.outlook.Work != "" && !x.working()
}

// decideNotReading passes a condition that has lasted, unless work is under way.
func (x *expectation) decideNotReading(after string) (Basis, *Miss) {
	lasted := time.Since(x.trueSince) >= min(quietFrames, x.timeout/2)
	if x.judge.Settled {
		lasted = time.Since(x.changedAt) >= x.timeout/2
	}
	if lasted && x.finding.holds() && !x.judge.Idle && !x.judge.Healthy && !x.activity.Stopped && !x.working() {
		return OnLasted, nil
	}
	if detail := cmp.Or(x.outlook.Work, x.activity.Detail); detail != "" {
		return "", x.miss(StillWaiting, "the program is not reading the terminal: "+detail+after)
	}
	return "", x.miss(StillWaiting, "the program is not reading the terminal"+after)
}

var digits = regexp.MustCompile(`\d+`)

// wantsMovingNumber reports whether the wanted text is there but for a number that keeps changing,
// as in a progress meter. The program may be on its way to the right one.
func (x *expectation) wantsMovingNumber() bool {
	if x.finding.unmet != partText || x.seen.Frame == nil || !digits.MatchString(x.judge.Text) {
		return false
	}
	anyNumber, err := regexp.Compile(digits.ReplaceAllLiteralString(regexp.QuoteMeta(x.judge.Text), ` *\d+`))
	if err != nil {
		return false
	}
	return slices.ContainsFunc(x.seen.Frame.FindPattern(anyNumber, x.judge.Within), func(m screen.Match) bool {
		return slices.ContainsFunc(m.Cells, x.motion.moves)
	})
}

func (x *expectation) missBecause(cause Cause, observed, because string) *Miss {
	if because != "" {
		observed += ": " + because
	}
	return x.miss(cause, observed)
}

func (x *expectation) miss(cause Cause, observed string) *Miss {
	m := newMiss(cause, x.seen, observed)
	m.Moving = x.moving()
	m.StillOtherwise = x.reading() && x.calm >= quietFrames && !x.motion.drawing() && !x.working() && !x.blind
	x.judge.explain(m, x.finding)
	if m.Detail == "" && cause == WentIdle && x.activity.openLine != "" {
		m.Detail = openLineAdvice
	}
	if x.blind {
		x.session.noteBlind()
	}
	if m.Conclusive() && x.finding.lost && x.seen.Doubt == EscapeOpen {
		m.Cause = OutputLost
		m.Observed = observed + ", inside an escape sequence that hides what follows it"
	} else if m.Conclusive() && x.finding.lost {
		m.Cause = OutputLost
		m.Observed = observed + ", and wrote too much for all of it to be searched"
	}
	if m.Conclusive() && x.isUntold() {
		m.Cause = Untold
	}
	if queries := x.seen.Unanswered; len(queries) > 0 && x.seen.Exit == nil && cause != OffScreen {
		m.Observed += "; it got no answer to " + strings.Join(queries, ", or to ")
	}
	return m
}

// isUntold reports whether the screen left the answer open. It does not count if the program has failed.
func (x *expectation) isUntold() bool {
	return x.finding.untold != nil && (x.seen.Exit == nil || *x.seen.Exit == Exit{})
}
