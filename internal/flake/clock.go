package flake

import (
	"slices"

	"github.com/assay/assay/runner/event"
)

// This file asks whether the verdict depends on where in a second an attempt starts.

const secondMS = 1000

// startAt returns the disturbance that starts the target some milliseconds into a second, or before one.
func startAt(ms int64) event.Disturbance {
	return event.Disturbance{Shake: event.ClockPhase, DelayMS: (ms%secondMS+secondMS-1)%secondMS + 1}
}

// phases are the moments to try: those at which it failed by itself, those that let a second turn at three
// points of the steps, and one as far as can be from those. The most telling come last.
func (s *stress) phases() (all []event.Disturbance) {
	const mostSeen = 2
	for _, a := range s.control.failures() {
		if len(a.Steps) > 0 && len(all) < mostSeen {
			all = append(all, startAt(a.Started.UnixMilli()+a.Steps[0].StartUS/1000))
		}
	}
	var lengths []int64
	for _, a := range s.control.passes() {
		if n := len(a.Steps); n > 0 {
			lengths = append(lengths, (a.Steps[n-1].EndUS-a.Steps[0].StartUS)/1000)
		}
	}
	if len(lengths) == 0 {
		return nil
	}
	slices.Sort(lengths)
	usual := lengths[len(lengths)/2]
	return append(all, startAt(-usual/5), startAt(-usual*4/5), startAt(-usual/2-secondMS/2), startAt(-usual/2))
}

// searchClock looks for one moment at which the case fails, and another at which it passes.
func (s *stress) searchClock(c *condition) {
	var harms, helps *event.Disturbance
	for _, d := range s.phases() {
		if s.done() {
			return
		}
		made := s.try(&d)
		c.tried = append(c.tried, made...)
		if len(made.passes()) > 0 {
			helps = &d
		} else if len(made.where(s.isSought)) > 0 {
			harms = &d
		}
	}
	if harms != nil && helps != nil && s.momentsDiffer(c, harms, helps) {
		c.harms = harms
		c.helps = helps
	}
}

// momentsDiffer tries two moments afresh. It compares them with each other and not with the control, since the
// control has no wait before it, and may fail most of the time. The order is random, so that no cycle fits it.
func (s *stress) momentsDiffer(c *condition, harms, helps *event.Disturbance) bool {
	const unlikely, mostSurprises = 0.002, 1
	var others sample
	for !s.lab.Stopped() && len(c.confirming.passes())+len(others.failures()) <= mostSurprises {
		if fisher(len(c.confirming.failures()), len(c.confirming), len(others.failures()), len(others)) < unlikely {
			return true
		}
		for _, turn := range s.random.Perm(2) {
			if turn == 0 {
				c.confirming = append(c.confirming, s.try(harms)...)
			} else {
				others = append(others, s.try(helps)...)
			}
		}
	}
	return false
}

func (q *inquiry) clock() string {
	if !q.shownBy(event.ClockPhase) {
		return ""
	}
	q.say("with %s, it passes", q.matters.helps.Describe())
	return "The verdict depends on where in a second the program runs, as when it compares two times in whole " +
		"seconds. Have the program compare something finer, or give it a fixed time through trigger.env."
}
