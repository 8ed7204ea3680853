package rest

import (
	"cmp"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// Question is what a wait wants to know of the latest look.
type Question struct {
	// Idle says that the program waits for input.
	Idle bool
	// Held says that the horizon stands still, as the program is stopped or has input to take.
	Held     bool
	Horizon  time.Duration
	Deadline time.Time
	// Brief says that what may go on for ever, such as a ticker or an open socket, is no reason to watch.
	Brief bool
	// Last says that nothing will be judged afterwards, so work that cannot end in time is not waited for.
	Last bool
}

// Outlook says what may yet happen. Each text is a clause such as "node has a timer due in 0.6s",
// or is empty.
type Outlook struct {
	// Work is under way, and can be expected to end.
	Work string
	// Chore may be work, and may just as well go on for ever: a loop that the input started, say.
	Chore string
	// Due is a reason to watch on within the horizon.
	Due string
	// Unseen is what could still wake the program soon, though the horizon has been watched.
	Unseen string
	// Later is a timer beyond the horizon that may well be part of the answer.
	Later string
	// Unsure says that the program can be reached in ways that a look does not show at once.
	Unsure bool
	// Writers says that a process outside the program holds the terminal.
	Writers bool
	// Bystander names a busy process that was left aside.
	Bystander string
}

// Holder says what keeps the program from being at rest, if anything does.
func (o Outlook) Holder() string { return cmp.Or(o.Work, o.Due, o.Chore) }

// Outlook weighs the latest look, and moves the horizon's clock on.
func (t *Tracker) Outlook(q Question) Outlook {
	o := Outlook{Unsure: !t.sample.Whole}
	o.Work = t.Running()
	if o.Work != "" {
		t.clock.advance(t.sample.Ended, t.timers.firstEnd, false, true)
		return o
	}
	r := t.reach()
	o.Writers = r.writers
	t.findBusyOutsiders(&o, r)
	t.findWorkers(&o, r, q)
	watched := t.clock.watched
	t.clock.advance(t.sample.Ended, t.timers.firstEnd, q.Idle, o.Work != "" || q.Held)
	t.clock.followChore(watched, &o)
	t.findTimers(&o, r, q)
	hidden := t.findHidden(&o, r)
	if t.clock.watched < q.Horizon && !q.Brief {
		o.Due = cmp.Or(o.Due, hidden)
	} else {
		o.Unseen = cmp.Or(hidden, o.Unseen)
	}
	return o
}

// Running says which of the program's processes is computing, if any is.
func (t *Tracker) Running() string {
	running := ""
	for p := range t.own {
		if p.Running {
			running = cmp.Or(p.Name, "a process") + " is computing"
		}
	}
	return running
}

func (t *Tracker) findBusyOutsiders(o *Outlook, r reach) {
	for i := range t.sample.Processes {
		switch p := &t.sample.Processes[i]; {
		case !p.Running:
		case r.heard[p.Pid] || !t.Ignores(p.Pid):
			o.Work = cmp.Or(p.Name, "a process") + " is computing"
		default:
			o.Bystander = p.Name
		}
	}
}

// longestSleep is the longest that is work. A longer one is a way to stay alive.
const longestSleep = 15 * time.Second

// findWorkers looks for work that is asleep for the moment.
func (t *Tracker) findWorkers(o *Outlook, r reach, q Question) {
	if r.unanswered != "" {
		o.Chore = r.unanswered + " has had no reply from outside the case"
	}
	for _, timer := range t.timers.all {
		p := timer.process
		heard := r.heard[p.Pid] || r.open && p.Outside
		if !heard && t.Ignores(p.Pid) {
			continue
		}
		what, s := t.workOf(timer, r, q)
		inTime := timer.earliest.Before(q.Deadline)
		switch {
		case what == "":
		case timer.span() > longestSleep && (timer.thread.Kind != probe.OnSleep || s.earlier || t.inputs == 0):
		case timer.span() > longestSleep || !inTime && (s.earlier && !r.asked[p.Pid] || !heard || q.Last):
			o.Later = timer.String()
		case s.repeats() || !s.engaged:
			o.Chore = what
		default:
			o.Work = what
		}
	}
}

// isWorkersTimer reports whether a timer is that of a thread which input started or woke, and which waits on a
// lock. That may be its way to sleep, or it may only be there to take a message away.
func isWorkersTimer(timer timer) bool {
	return timer.prompted && !timer.process.Outside && timer.thread.Kind == probe.OnLock && timer.span() <= longestSleep
}

// workOf says what work a timer is part of, if any.
func (t *Tracker) workOf(timer timer, r reach, q Question) (string, *streak) {
	p := timer.process
	if s := t.timers.streaks[streakKey{p.Pid, timer.thread.ID}]; timer.thread.Kind == probe.OnSleep && s.mayBeWork(p) {
		if r.asked[p.Pid] {
			return p.Name + " has a request", s
		}
		return p.Name + " is sleeping", s
	}
	s := t.timers.streaks[streakKey{pid: p.Pid}]
	isProgram := !p.Outside && (p == &t.sample.Processes[0] || t.trunk()[p.Pid])
	switch {
	case s == nil || p.Reads():
	case r.asked[p.Pid]:
		return p.Name + " has a request", s
	case !s.mayBeWork(p) || isProgram:
	case p.Outside && r.peers[p.Pid] && timer.earliest.Before(q.Deadline):
		return p.Name + " may have a request", s
	case !p.Outside && !t.serves(p), !s.ticked && timer.span() > q.Horizon && timer.span() <= helperReach:
		return p.Name + " waits on a timer", s
	}
	return "", nil
}

// findTimers looks for timers within the horizon. One that is set within the horizon counts if it
// is no longer than the horizon, so that a timer that starts another is followed.
func (t *Tracker) findTimers(o *Outlook, r reach, q Question) {
	const aLittleBeyond = 3
	now := t.sample.Ended
	left := q.Horizon - t.clock.watched
	for _, timer := range t.timers.all {
		if !t.matters(timer.process, r, q) && !t.mayActOnPoll(timer, q) {
			continue
		}
		soon := timer.latest.Sub(now) <= q.Horizon+slack
		timer.counts = timer.counts || left > 0 && soon
		name := timer.process.Name
		switch {
		case timer.counts || left > 0 && timer.earliest.Sub(now) <= left:
			o.Due = name + " has a timer due"
		case soon:
			o.Unseen = name + " keeps setting timers, which may hide others"
		case timer.earliest.Sub(now) <= aLittleBeyond*q.Horizon || isWorkersTimer(timer):
			o.Later = timer.String()
		}
	}
}

// matters reports whether what a process does next bears on the question.
func (t *Tracker) matters(p *probe.Process, r reach, q Question) bool {
	s := t.timers.streaks[streakKey{pid: p.Pid}]
	if q.Brief && s != nil && s.repeats() && !s.engaged {
		return false
	}
	if r.heard[p.Pid] || r.open && p.Outside {
		return true
	}
	return p.Outside && s != nil && s.engaged // it may send a signal, or change a file
}

// mayActOnPoll reports whether a process outside the program may be polling for what the program has just done,
// such as write a file, or be acting on that. An event loop has done so once it has come round, and kept its beat.
// A loop of plain sleeps is there for nothing but polling, and one of its sleeps looks like another.
func (t *Tracker) mayActOnPoll(timer timer, q Question) bool {
	if !timer.process.Outside || q.Last || timer.span() > helperReach {
		return false
	}
	s := t.timers.streaks[streakKey{pid: timer.process.Pid}]
	offBeat := s != nil && s.offBeat && s.last.wait == timer.wait
	return timer.after.Before(t.actedAt) || offBeat || timer.thread.Kind == probe.OnSleep
}

// findHidden returns what could wake the program at a time that cannot be seen.
func (t *Tracker) findHidden(o *Outlook, r reach) string {
	hidden := ""
	for i := range t.sample.Processes {
		p := &t.sample.Processes[i]
		if !r.heard[p.Pid] {
			continue
		}
		hidden = cmp.Or(hidden, t.hiddenIn(p))
		o.Unsure = o.Unsure || p.Has(probe.Stopped)
		for f := range awaited(p) {
			o.Unsure = o.Unsure || f.Kind == probe.OtherTerminal || f.Kind == probe.OtherFile
		}
	}
	switch {
	case o.Bystander != "" && t.inputs == 0:
		return o.Bystander + " is busy, and the program may be waiting for it"
	case r.outside != "":
		return r.outside + " has a socket that leads outside the case"
	case r.sending != "":
		return r.sending + " is sending data"
	}
	return hidden
}

func (t *Tracker) hiddenIn(p *probe.Process) string {
	switch {
	case p.Hidden:
		return p.Name + " cannot be inspected"
	case p.Alarm == probe.ExpectsAlarm:
		return p.Name + " may have set an alarm"
	case t.system.HasTimers(p.Pid):
		return p.Name + " has a timer that cannot be read"
	}
	for i := range p.Threads {
		if thread := &p.Threads[i]; thread.Vague || thread.Kind == probe.OnOther {
			return p.Name + " waits in a way that cannot be read"
		}
	}
	return ""
}
