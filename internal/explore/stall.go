package explore

import (
	"context"
	"slices"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
)

// stall watches a program that has not come back for input. After half of the time it presses some keys, since a
// program may be busy and still answer.
type stall struct {
	*visit
	limit time.Duration
	began time.Time
	// nudges are the keys that are still to be pressed, and nudged says that one has been.
	nudges []key.Key
	nudged bool
	// seen is the latest observation. drew says that the program has drawn something else in the second half.
	seen ptydriver.Observation
	drew bool
	// slept says that it was found asleep in the second half.
	slept bool
	// sleep is the longest pause that it was found in.
	sleep time.Duration
	last  ptydriver.Activity
}

// watchStall reports how a stall ended. resumed says that the program came back with no key pressed, so that the
// visit can go on.
func (v *visit) watchStall(ctx context.Context, limit time.Duration) (o outcome, resumed bool) {
	const interval = 10 * time.Millisecond
	s := &stall{visit: v, limit: limit, began: time.Now(), seen: v.Session.Observe(), nudges: v.nudgesHere()}
	for ctx.Err() == nil {
		s.look()
		switch {
		case s.seen.Exit != nil && s.nudged && v.Session.Harm().Crash == "":
			return v.outcome(), false
		case s.seen.Exit != nil:
			return v.ending(), false
		case answers(s.last) && s.last.State == ptydriver.Idle:
			v.noteReaders(s.last)
			return v.outcome(), !s.nudged
		case time.Since(s.began) >= limit:
			return s.judge(ctx), false
		case s.inSecondHalf() && !s.last.Unread && len(s.nudges) > 0:
			_ = v.Session.Hit(ctx, s.nudges[0]) // the next look shows what came of it
			s.nudges = s.nudges[1:]
			s.nudged = true
		}
		time.Sleep(interval)
	}
	return v.outcome(), false
}

// nudgesHere begins with ctrl+q if ctrl+s may have stopped the output, and ends with the keys that quit.
func (v *visit) nudgesHere() (keys []key.Key) {
	if slices.Contains(v.route.inputs, pressing("ctrl+s")) {
		keys = append(keys, pressing("ctrl+q").key)
	}
	keys = append(keys, nudgeFor(v.Device.Line()))
	for _, in := range pressingEach("up j k tab right ? x enter") {
		keys = append(keys, in.key)
	}
	for _, h := range read(v.frame()).hints {
		if in := (input{key: h.key}); in != interrupt && !slices.Contains(never, in) && len(keys) < 20 {
			keys = append(keys, h.key)
		}
	}
	return append(keys, pressing("q").key, enter.key)
}

func (s *stall) inSecondHalf() bool { return time.Since(s.began) > s.limit/2 }

func (s *stall) look() {
	s.last = s.Device.Probe()
	s.sleep = max(s.sleep, s.last.Sleep)
	earlier := s.seen
	s.seen = s.Session.Observe()
	if s.inSecondHalf() {
		s.drew = s.drew || !sameButForEcho(earlier, s.seen)
		s.slept = s.slept || s.last.State != ptydriver.Busy
	}
}

func sameButForEcho(a, b ptydriver.Observation) bool {
	echoed := slices.ContainsFunc(b.Frame.Rows, func(row screen.Row) bool {
		return slices.ContainsFunc(row.Cells, func(c screen.Cell) bool { return c.Echo })
	})
	wrote := a.Dropped+len(a.Output) != b.Dropped+len(b.Output)
	return a.Frame.SameCells(b.Frame) || !wrote && (echoed || b.Frame.Cursor.Col == 0)
}

// judge decides at the end of the time. A hang is a program that leaves a key unread, or that computes all along and
// answers none. Anything that could be slow work is not.
func (s *stall) judge(ctx context.Context) outcome {
	const longestSleep = 5 * time.Minute
	o, a := s.outcome(), s.last
	isNew := func(pid int) bool { return !slices.Contains(s.known, pid) }
	// A program that waits for a child is no longer among the helpers or the readers itself.
	waitsForChild := s.inChild || len(s.known) > 0 && slices.ContainsFunc(slices.Concat(a.Helpers, a.Readers), isNew)
	switch refusal := s.freshRefusal(); {
	case !a.Unread && (s.slept || s.drew) || a.Stopped || a.State == ptydriver.Exited:
	case waitsForChild:
		o.doubt = "the program was waiting for a child"
	case s.drew:
		o.doubt = "the program took no input, but went on drawing"
	case refusal != "":
		o.doubt = "the program stalled when the confinement did not let it " + refusal
	case s.sleep > s.limit/2 && s.sleep <= longestSleep:
		o.doubt = "the program slept for " + s.sleep.Round(time.Second).String()
	case s.comesBackOnInterrupt(ctx):
		o.doubt = "the program took no input until ctrl+c"
	default:
		o.kind = Hang
		o.watched = s.limit
		o.summary = "the program was blocked, and took no input for " + ink.Duration(s.limit)
		if !s.slept {
			o.summary = "the program computed, and answered no input for " + ink.Duration(s.limit)
		}
	}
	return o
}

// comesBackOnInterrupt tells a hang from a mode that lasts until ctrl+c, such as following a file.
func (s *stall) comesBackOnInterrupt(ctx context.Context) bool {
	const wait = 250 * time.Millisecond
	if s.Device.Line().Signals == "" {
		return false
	}
	_ = s.Session.Hit(ctx, interrupt.key) // if it is not taken, the program does not come back
	return s.await(ctx, wait) == answered
}
