package rest

import (
	"maps"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

const (
	// slack allows for rounding, and for the time between arming a timer and going idle.
	slack = 50 * time.Millisecond
	// repeating is how many timers in a row make a ticker.
	repeating = 3
	// helperReach is the longest timer on which a helper's event loop is taken to be at work. Longer
	// ones are for housekeeping, such as an editor's swap file or a server's idle connections.
	helperReach = 3 * time.Second
)

// wait is one stay of a thread in a system call. The system tells a wait's limit as it was passed,
// so when it ends depends on when it began: between after and before.
type wait struct {
	switches      uint64
	after, before time.Time
	// counts says that its timer was found to be within the horizon.
	counts bool
	// prompted says that its thread had no timer at the input before it began.
	prompted bool
}

// timer is a wait that ends by itself, between earliest and latest.
type timer struct {
	*wait
	process          *probe.Process
	thread           *probe.Thread
	earliest, latest time.Time
}

func (t timer) span() time.Duration { return t.latest.Sub(t.before) }

func (t timer) String() string {
	return t.process.Name + " has a timer of " + t.span().Round(100*time.Millisecond).String()
}

// streak follows the timers of one thread or process, to tell a ticker from an answer to input.
type streak struct {
	pid     int
	lineage lineage
	last    timer
	seen    time.Time
	longest time.Duration
	rounds  int
	// engaged says that the streak began because of input, or that input broke its rhythm.
	engaged bool
	// earlier says that it began before the last input, and ticked that a short timer was running then.
	earlier, ticked bool
	// offBeat says that the last timer differs in length from the one before.
	offBeat bool
}

// lineage names the processes that take one another's place, as in `while true; do sleep 1; done`.
type lineage struct {
	parent int
	name   string
}

// streakKey names a thread's sleeps, or with no thread, the nearest timers of a whole process.
type streakKey struct{ pid, thread int }

func (s *streak) follow(next timer, now time.Time, starting bool) {
	s.seen = now
	if next.wait == s.last.wait {
		return
	}
	wokenEarly := now.Add(slack).Before(s.last.earliest)
	if next.span() > 2*s.longest+slack || wokenEarly && !s.engaged {
		s.engaged = true
		s.earlier = false
		s.rounds = 0
	}
	s.offBeat = s.last.wait != nil && (next.span()-s.last.span()).Abs() > slack
	s.last = next
	s.longest = max(s.longest, next.span())
	s.rounds++
	if starting && s.repeats() {
		s.engaged = false
	}
}

// carryOver keeps a streak across an input, as routine if that is what it has proved to be.
func (s *streak) carryOver(routine bool) {
	s.earlier = true
	s.ticked = s.last.span() <= helperReach
	s.engaged = s.engaged && !routine && !s.repeats()
}

// mayBeWork reports whether a process's streak is no routine. That of a child which the program started at its
// launch is routine only once it has found a beat.
func (s *streak) mayBeWork(p *probe.Process) bool {
	unproved := s.rounds == 1 || s.offBeat && !s.repeats()
	return s.engaged || unproved && !p.Outside && p.Parent != 0 && !p.Reads()
}

func (s *streak) repeats() bool { return s.rounds >= repeating }

// timers knows when the case's threads will wake by themselves.
type timers struct {
	lastLook time.Time
	waits    map[int]*wait
	streaks  map[streakKey]*streak
	// atInput is what waits was at the last input. It is nil before any.
	atInput map[int]*wait
	// all are the timers of the latest sample.
	all []timer
	// firstEnd is the first time at which a timer of the sample before may have gone off, tickers aside.
	// It is zero if there was no such timer.
	firstEnd time.Time
}

func newTimers(started time.Time) timers {
	return timers{lastLook: started, streaks: map[streakKey]*streak{}}
}

func (ts *timers) see(sample *probe.Sample, starting bool) {
	waits := map[int]*wait{}
	earlier := ts.all
	ts.all = nil
	for i := range sample.Processes {
		p := &sample.Processes[i]
		var nearest timer
		for j := range p.Threads {
			next, timed := ts.timerOf(p, &p.Threads[j], sample.Ended)
			if !timed {
				continue
			}
			waits[next.thread.ID] = next.wait
			ts.all = append(ts.all, next)
			if next.thread.Kind == probe.OnSleep {
				ts.streak(streakKey{p.Pid, next.thread.ID}, p, sample).follow(next, sample.Ended, starting)
			}
			if nearest.wait == nil || next.latest.Before(nearest.latest) {
				nearest = next
			}
		}
		if nearest.wait != nil && !p.Running {
			ts.streak(streakKey{pid: p.Pid}, p, sample).follow(nearest, sample.Ended, starting)
		}
	}
	ts.waits = waits
	ts.lastLook = sample.Began
	ts.firstEnd = ts.firstEndOf(earlier)
}

func (ts *timers) firstEndOf(earlier []timer) (first time.Time) {
	for _, t := range earlier {
		switch s := ts.streaks[streakKey{pid: t.process.Pid}]; {
		case s != nil && s.repeats():
		case ts.waits[t.thread.ID] == t.wait:
			first = sooner(t.latest, first)
		default:
			first = sooner(t.earliest, first)
		}
	}
	return first
}

func (ts *timers) timerOf(p *probe.Process, thread *probe.Thread, now time.Time) (timer, bool) {
	if thread.Timeout == 0 && thread.Due.IsZero() {
		return timer{}, false
	}
	w := ts.waits[thread.ID]
	if w == nil || w.switches != thread.Switches {
		w = &wait{switches: thread.Switches, after: ts.lastLook, before: now}
		w.prompted = ts.atInput != nil && ts.atInput[thread.ID] == nil
	}
	t := timer{wait: w, process: p, thread: thread, earliest: thread.Due, latest: thread.Due}
	if thread.Timeout > 0 {
		t.earliest = sooner(w.after.Add(thread.Timeout), thread.Due)
		t.latest = sooner(w.before.Add(thread.Timeout), thread.Due)
	}
	return t, true
}

// sooner returns the first of two times, of which the second may be unset.
func sooner(a, b time.Time) time.Time {
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// streak finds a streak, takes over the one of a process that p has replaced, or begins one.
func (ts *timers) streak(key streakKey, p *probe.Process, sample *probe.Sample) *streak {
	if s := ts.streaks[key]; s != nil {
		return s
	}
	s := &streak{lineage: lineage{p.Parent, p.Name}, engaged: true}
	for oldKey, old := range ts.streaks {
		sameKind := (oldKey.thread == 0) == (key.thread == 0)
		if sameKind && old.lineage == s.lineage && sample.Find(old.pid) == nil {
			delete(ts.streaks, oldKey)
			s = old
			break
		}
	}
	s.pid = p.Pid
	ts.streaks[key] = s
	return s
}

// input makes routine of what has been ticking, and of all that the program's start set going. It
// forgets the streaks that are over, unless a running process may be about to go on with one.
func (ts *timers) input(sample *probe.Sample, starting bool) {
	const betweenTicks = 100 * time.Millisecond
	ts.atInput = ts.waits
	running := func(pid int) bool {
		p := sample.Find(pid)
		return p != nil && p.Running
	}
	maps.DeleteFunc(ts.streaks, func(_ streakKey, s *streak) bool {
		gap := sample.Ended.Sub(s.seen)
		return gap > 0 && (gap > betweenTicks || !running(s.pid) && !running(s.lineage.parent))
	})
	for _, s := range ts.streaks {
		s.carryOver(starting)
	}
}

// takeOutsidersAsFound makes routine of the timers that other processes had before the program began.
func (ts *timers) takeOutsidersAsFound() {
	for _, s := range ts.streaks {
		if s.last.process.Outside {
			s.carryOver(true)
		}
	}
}

// Ticks reports whether the program wakes again and again at short intervals, as one that polls does.
func (t *Tracker) Ticks() bool {
	const slowest = time.Second + slack
	for p := range t.own {
		s := t.timers.streaks[streakKey{pid: p.Pid}]
		if s != nil && s.seen.Equal(t.sample.Ended) && s.repeats() && s.last.span() <= slowest {
			return true
		}
	}
	return false
}
