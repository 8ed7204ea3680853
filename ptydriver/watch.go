package ptydriver

import (
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

const (
	// probeInterval is how often a wait asks what the program is doing.
	probeInterval = 4 * time.Millisecond
	// quietFrames is how long an idle program must leave the screen alone: a
	// few frames of one that draws on a timer.
	quietFrames = 60 * time.Millisecond
	// quietAlone takes its place where the system will not say what is idle.
	quietAlone = 300 * time.Millisecond
	// slowestAnimation is the longest gap between unprompted redraws that still
	// counts as drawing. A clock that ticks once a second is not.
	slowestAnimation = 300 * time.Millisecond
)

// watch follows a program through one wait, and knows when it has settled.
type watch struct {
	start  time.Time
	mask   func(*screen.Frame) *screen.Frame
	needed time.Duration
	settle time.Duration

	raw, masked *screen.Frame
	output      int
	changedAt   time.Time
	// redraws are the last two changes that came while the program was idle.
	redraws      [2]time.Time
	idleOnScreen bool

	activity Activity
	probedAt time.Time
	// idleAt and asleepAt are when it was last found idle, and not computing.
	idleAt, asleepAt time.Time
	quiet            time.Duration
	// blind says that quiet time alone is deciding.
	blind bool
}

func (s *Session) newWatch(mask func(*screen.Frame) *screen.Frame) *watch {
	now := time.Now()
	return &watch{start: now, changedAt: now, mask: mask, needed: quietFrames, settle: s.Settle}
}

func restful(a Activity) bool { return a.State == Idle || a.State == Unknown && !a.Unread }

// update takes an observation, and the probe made just before it if there was
// one. Quiet time restarts when an unmasked cell changes, and stands still
// while the program can run, so a starved program does not settle.
func (w *watch) update(seen Observation, a *Activity) {
	now := time.Now()
	moved := w.moved(seen)
	if moved {
		if w.idleOnScreen {
			w.redraws = [2]time.Time{w.redraws[1], now}
		}
		w.changedAt, w.quiet, w.idleOnScreen = now, 0, false
	}
	if a == nil {
		return
	}
	if a.State == Unknown && !w.blind {
		w.blind, w.needed = true, quietAlone
		if w.settle > 0 {
			w.needed = w.settle
		}
	}
	switch {
	case modesOf(seen).Has(screen.Synchronized) || a.State == Waiting || a.Unread:
		w.quiet = 0
	case restful(*a) && restful(w.activity):
		// A long gap means that we were starved ourselves, and saw nothing.
		w.quiet += min(now.Sub(w.probedAt), now.Sub(w.changedAt), 4*probeInterval)
	}
	if restful(*a) {
		w.idleAt, w.idleOnScreen = now, true
	}
	if a.State != Busy {
		w.asleepAt = now
	} else if a.Detail == "" {
		a.Detail = w.activity.Detail
	}
	w.activity, w.probedAt = *a, now
}

func (w *watch) moved(seen Observation) bool {
	if seen.Frame == nil {
		before := w.output
		w.output = seen.Dropped + len(seen.Output)
		return w.output != before
	}
	if seen.Frame == w.raw {
		return false
	}
	before := w.masked
	if w.raw, w.masked = seen.Frame, seen.Frame; w.mask != nil {
		w.masked = w.mask(seen.Frame)
	}
	return before != nil && !before.SameCells(w.masked)
}

func (w *watch) settled() bool { return w.quiet >= w.needed }

// animating reports whether the program keeps redrawing by itself.
func (w *watch) animating() bool {
	return !w.redraws[0].IsZero() && w.redraws[1].Sub(w.redraws[0]) <= slowestAnimation &&
		time.Since(w.redraws[1]) <= slowestAnimation
}

// lately is how far back the end of a wait looks to say what the program is
// doing, so that one unlucky probe does not decide.
const lately = 100 * time.Millisecond

// reading reports whether the program waits on the terminal, apart from the
// moments when a timer wakes it.
func (w *watch) reading() bool {
	return restful(w.activity) || w.activity.State == Busy && w.idleAt.Equal(w.asleepAt) && w.resting()
}

// resting reports whether the program was lately found not computing.
func (w *watch) resting() bool { return !w.asleepAt.IsZero() && w.probedAt.Sub(w.asleepAt) <= lately }
