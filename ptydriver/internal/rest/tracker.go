// Package rest follows a case's processes from one look to the next, and says what may yet make
// the program draw: work that is under way, a timer that is due, or a socket.
package rest

import (
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// System answers what a sample leaves out. See [probe.System].
type System interface {
	Files(pid int) []probe.File
	Connections() map[uint64]probe.Connection
	HasTimers(pid int) bool
	Arguments(pid int) []string
	Group(pid int) int
	Computed(pid int) time.Duration
}

// Tracker remembers what the looks so far have shown. Only Input and DismissOutsiders may be called before See.
type Tracker struct {
	system System
	sample *probe.Sample
	// inputs counts the inputs so far. While it is 0, the program's start takes the place of one.
	inputs int

	timers     timers
	links      links
	bystanders bystanders
	clock      clock
	// bornAfter has, for each living process, the number of inputs that came before it.
	bornAfter map[int]int
	// actedAt is when the program was last found to have run, or to have had input. ownActivity is the count by
	// which the first is told, and inputsSeen that for the second.
	actedAt     time.Time
	ownActivity uint64
	inputsSeen  int
}

// New returns a tracker for a program that started at the given time.
func New(started time.Time) *Tracker {
	return &Tracker{timers: newTimers(started), links: newLinks(), bystanders: bystanders{}, bornAfter: map[int]int{}}
}

// See takes the next look.
func (t *Tracker) See(sample *probe.Sample, system System) {
	first := t.sample == nil
	t.sample = sample
	t.system = system
	t.noteBirths()
	t.timers.see(sample, t.inputs == 0)
	t.reviewBystanders()
	t.noteActivity()
	if first {
		t.timers.takeOutsidersAsFound()
		t.DismissOutsiders()
	}
}

func (t *Tracker) noteBirths() {
	living := make(map[int]int, len(t.sample.Processes))
	for i := range t.sample.Processes {
		pid := t.sample.Processes[i].Pid
		after, known := t.bornAfter[pid]
		if !known {
			after = t.inputs
		}
		living[pid] = after
	}
	t.bornAfter = living
}

func (t *Tracker) noteActivity() {
	var sum uint64
	for p := range t.own {
		sum += activity(p)
	}
	if sum != t.ownActivity || t.inputs != t.inputsSeen || t.actedAt.IsZero() || t.Running() != "" {
		t.actedAt = t.sample.Ended
	}
	t.ownActivity = sum
	t.inputsSeen = t.inputs
}

// Input says that the program is about to be given input. What goes on now is no answer to it.
func (t *Tracker) Input() {
	if t.sample != nil {
		t.timers.input(t.sample, t.inputs == 0)
		t.noteTraffic()
	}
	t.inputs++
	t.clock = clock{}
}

// Restart counts the horizon afresh, as the program has shown that it had more to say.
func (t *Tracker) Restart() {
	t.clock.watched = 0
	t.clock.onChores = 0
}

// Computed returns the processor time that the program's living processes have used.
func (t *Tracker) Computed() time.Duration {
	var total time.Duration
	for p := range t.own {
		total += t.system.Computed(p.Pid)
	}
	return total
}

// own yields the program's processes, less the bystanders.
func (t *Tracker) own(yield func(*probe.Process) bool) {
	for i := range t.sample.Processes {
		p := &t.sample.Processes[i]
		if !p.Outside && !t.Ignores(p.Pid) && !yield(p) {
			return
		}
	}
}

// clock measures how much of the horizon has been watched. It stands still during work, so that a
// slow or starved program gets as long as a quick one.
type clock struct {
	watched time.Duration
	last    time.Time
	ran     bool
	// wasIdle says that the program has been idle since the last input.
	wasIdle bool
	// onChores is the part of watched that has gone by during a chore.
	onChores time.Duration
}

// followChore gives back the time that a chore has taken once it is over, as it has then proved to be work.
func (c *clock) followChore(watchedBefore time.Duration, o *Outlook) {
	switch {
	case o.Chore != "":
		c.onChores += max(c.watched-watchedBefore, 0)
	case o.Work == "":
		c.watched = max(c.watched-c.onChores, 0)
		c.onChores = 0
	}
}

// advance takes the gap since the last look. Work may have filled most of a long one: from its start if the
// last look found work, and otherwise from when a timer went off.
func (c *clock) advance(now, timerEnd time.Time, idle, working bool) {
	const longestGap, longestAfterWork = 100 * time.Millisecond, 8 * time.Millisecond
	gap := now.Sub(c.last)
	asleep := max(sooner(now, timerEnd).Sub(c.last), 0)
	switch {
	case idle && !c.wasIdle:
		c.wasIdle = true
		c.watched = 0
	case working || c.last.IsZero():
	case c.ran:
		c.watched += min(gap, longestGap, asleep+longestAfterWork)
	default:
		c.watched += min(gap, longestAfterWork)
	}
	c.last = now
	c.ran = !working
}
