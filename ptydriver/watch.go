package ptydriver

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/assay/assay/ptydriver/internal/rest"
	"github.com/assay/assay/ptydriver/screen"
)

const (
	// probeInterval is how often a wait asks what the program is doing. A wait that needs the answer
	// begins at firstInterval, and slows down.
	probeInterval = 4 * time.Millisecond
	firstInterval = 20 * time.Microsecond
	// quietFrames is how long an idle program must leave the screen alone while it has a timer: a
	// few frames of one that draws on it.
	quietFrames = 60 * time.Millisecond
	// quietAlone takes its place where the system will not say what is idle.
	quietAlone = 300 * time.Millisecond
	// lately is how far back the end of a wait looks to say what the program is doing, so that one
	// unlucky probe does not decide.
	lately = 100 * time.Millisecond
)

// watch follows a program through one wait, and knows when it has settled and when it is at rest.
type watch struct {
	session  *Session
	start    time.Time
	question rest.Question
	mask     func(*screen.Frame) *screen.Frame

	seen    Observation
	changed <-chan struct{}
	masked  *screen.Frame
	motion  motion
	// changedAt is when the screen last changed, and advancedAt when it last showed something new.
	changedAt, advancedAt time.Time

	// probed says that activity and outlook are from just before seen.
	probed            bool
	activity          Activity
	outlook           rest.Outlook
	probedAt, probeAt time.Time
	interval          time.Duration
	// These are when it was last found idle, not computing, and with no work under way.
	idleAt, asleepAt, freeAt time.Time
	// awaitsEvent says that what is waited for is false so far.
	awaitsEvent bool
	// busyProbes counts the probes in a row that have found it computing.
	busyProbes int
	// quiet is how long it has been idle on this screen, and calm how long apart from moving cells.
	quiet, calm time.Duration
	// blind says that quiet time alone is deciding.
	blind bool
	waits waits
	// lastDue is the latest reason to watch on within the horizon.
	lastDue string
}

func (s *Session) newWatch(timeout time.Duration, mask func(*screen.Frame) *screen.Frame) *watch {
	now := time.Now()
	return &watch{
		session: s, start: now, question: rest.Question{Horizon: s.horizon(), Deadline: now.Add(timeout)}, mask: mask,
		changedAt: now, advancedAt: now, probeAt: now, interval: firstInterval,
	}
}

func waitsForInput(a Activity) bool { return a.State == Idle || a.State == Unknown && !a.Unread }

// look observes the program, after a probe if one is due.
func (w *watch) look() {
	w.changed = w.session.device.Changed()
	began := time.Now()
	w.probed = !began.Before(w.probeAt)
	if !w.probed {
		w.observe()
		return
	}
	a := w.session.probe()
	w.outlook = w.session.outlook(a, w.question)
	w.observe()
	w.takeProbe(a)
	w.slowDown()
	// A large tree is slow to walk, and must not take up the machine.
	w.probeAt = time.Now().Add(max(w.interval, min(3*time.Since(began), 12*w.interval)))
}

// slowDown lengthens the time between probes, and more so once the wait has proved to be a long one.
// While only an event can end the wait, they are rare until the deadline nears.
func (w *watch) slowDown() {
	const long = 250 * time.Millisecond
	longest := probeInterval
	onlyEvent := w.awaitsEvent && !w.session.script.isUnderWay()
	switch waited := time.Since(w.start); {
	case onlyEvent && waited > 2*long && time.Until(w.question.Deadline) > 2*w.question.Horizon+benefit:
		longest = 15 * probeInterval
	case waited > long:
		longest = 3 * probeInterval
	}
	w.interval = min(w.interval+w.interval/2, longest)
}

// pause waits for output or for the next probe.
func (w *watch) pause(ctx context.Context) error {
	left := time.Until(w.probeAt)
	if w.interval >= time.Millisecond {
		left = max(left, time.Millisecond) // output does not end a shorter pause
	}
	return pause(ctx, w.changed, left)
}

// hurry makes the next probe at once, as the wait has come to depend on the answer.
func (w *watch) hurry() {
	w.probeAt = time.Now()
	w.interval = firstInterval
}

func (w *watch) overdue() bool { return !time.Now().Before(w.question.Deadline) }

// observe restarts quiet time if an unmasked cell has changed.
func (w *watch) observe() {
	old, oldMasked := w.seen, w.masked
	w.seen = w.session.device.Observe()
	written := w.seen.since(old)
	if w.seen.Frame != old.Frame {
		w.masked = w.seen.Frame
		if w.mask != nil {
			w.masked = w.mask(w.seen.Frame)
		}
	}
	if w.seen.Frame == nil && len(written) == 0 ||
		w.seen.Frame != nil && (oldMasked == nil || oldMasked.SameCells(w.masked)) {
		return
	}
	w.changedAt = time.Now()
	w.quiet = 0
	prompted := w.idleAt.IsZero() || w.masked == nil
	if prompted || w.motion.follow(oldMasked, w.masked, bytes.IndexByte(written, '\n') >= 0) {
		w.advancedAt = w.changedAt
		w.calm = 0
	}
}

// takeProbe moves quiet time on. It stands still while the program can run, so a starved program
// does not settle.
func (w *watch) takeProbe(a Activity) {
	now := time.Now()
	w.blind = w.blind || a.State == Unknown || a.byRunState
	switch {
	case modesOf(w.seen).Has(screen.Synchronized) || a.State == Waiting || a.Unread:
		w.quiet, w.calm = 0, 0
	case waitsForInput(a) && waitsForInput(w.activity):
		// A long gap means that we were starved ourselves, and saw nothing.
		gap := min(now.Sub(w.probedAt), 4*probeInterval)
		w.quiet += min(gap, now.Sub(w.changedAt))
		w.calm += min(gap, now.Sub(w.advancedAt))
	}
	if waitsForInput(a) {
		w.idleAt = now
		if w.seen.Frame != nil && w.seen.Frame == w.session.settledOn {
			w.quiet = max(w.quiet, w.needed())
			w.calm = max(w.calm, w.quiet)
		}
	}
	if a.State != Busy {
		w.asleepAt = now
		w.busyProbes = 0
	} else {
		w.busyProbes++
		a.Detail = cmp.Or(a.Detail, w.activity.Detail)
	}
	if w.outlook.Work == "" {
		w.freeAt = now
	}
	w.lastDue = cmp.Or(w.outlook.Due, w.lastDue)
	if !w.probedAt.IsZero() {
		w.waits.add(w.outlook.Holder(), now.Sub(w.probedAt))
	}
	w.activity = a
	w.probedAt = now
}

// needed is how much quiet time settles a screen.
func (w *watch) needed() time.Duration {
	switch {
	case !w.blind:
		return quietFrames
	case w.session.Settle > 0:
		return w.session.Settle
	}
	return quietAlone
}

// ready reports whether the program has just been found waiting for input, on a whole frame.
func (w *watch) ready() bool {
	return w.probed && waitsForInput(w.activity) && !modesOf(w.seen).Has(screen.Synchronized)
}

// knowsWakers reports whether the outlook tells what can wake the program.
func (w *watch) knowsWakers() bool { return !w.blind && w.activity.sample != nil }

// nothingDue reports whether the program has just been found idle, with no way to draw again soon.
func (w *watch) nothingDue() bool {
	o := w.outlook
	return w.ready() && w.knowsWakers() && o.Holder() == "" && o.Unseen == "" && !o.Unsure
}

// settled reports whether the screen has stopped changing.
func (w *watch) settled() bool { return w.nothingDue() || w.ready() && w.quiet >= w.needed() }

// calmed reports whether the screen has stopped changing, apart from its moving cells, and the
// program is not in the middle of drawing something at a slower pace.
func (w *watch) calmed() bool {
	return w.nothingDue() || !w.motion.drawing() && (w.settled() || w.ready() && !w.blind && w.calm >= quietFrames)
}

// rested returns the grounds on which the program is at rest, or "" if it is not.
func (w *watch) rested() Basis {
	o := w.outlook
	switch {
	case w.probed && w.session.suspended(w.activity) && o.Holder() == "":
		return OnSettled
	case !w.calmed():
		return ""
	case !w.knowsWakers() && time.Since(w.session.inputAt) < w.question.Horizon:
		return ""
	case w.blind:
		return OnQuiet
	}
	return w.restedByOutlook()
}

// restedByOutlook is rested, for an idle program whose screen does not matter.
func (w *watch) restedByOutlook() Basis {
	switch o := w.outlook; {
	case o.Work != "" || o.Due != "" || o.Chore != "" && !w.overdue():
		return ""
	case o.Unseen != "" || o.Chore != "":
		return OnHorizon
	}
	return OnSettled
}

// reading reports whether the program waits on the terminal, apart from the
// moments when a timer wakes it.
func (w *watch) reading() bool {
	return waitsForInput(w.activity) || w.activity.State == Busy && w.idleAt.Equal(w.asleepAt) && !w.computing()
}

// computing reports whether every probe has lately found the program computing.
func (w *watch) computing() bool { return w.probedAt.Sub(w.asleepAt) > lately }

// working reports whether every probe has lately found work under way.
func (w *watch) working() bool { return w.probedAt.Sub(w.freeAt) > lately }

// moving returns the cells that have been seen to move by themselves.
func (w *watch) moving() []screen.Rect { return w.motion.regions(w.masked) }
