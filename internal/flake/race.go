package flake

import (
	"slices"
	"time"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// This file looks for one system call which, held for a moment, makes the case fail every time.

const (
	// holdMS is far longer than the scheduler's own delays, and far shorter than a deadline.
	holdMS = 80
	// searchTime bounds the search, at the default number of attempts. It grows with them.
	searchTime = 25 * time.Second
)

func holdAt(site string) *event.Disturbance {
	return &event.Disturbance{Shake: event.HoldCall, DelayMS: holdMS, Site: site}
}

// searchCalls holds the likeliest calls in turn, until one of them makes the case fail at will. Failing
// that, it settles for one that cures it, or that makes it fail more often than by chance.
func (s *stress) searchCalls(c *condition) {
	sites, why := s.sitesToHold()
	if why != "" {
		c.skipped = why
		return
	}
	began := time.Now()
	best, longest := "", 2*min(len(s.control.failures()), 1) // where it fails by itself, a short streak is chance
	for i, site := range sites {
		if s.done() {
			return
		}
		if time.Since(began) > searchTime*time.Duration(max(s.Attempts/DefaultAttempts, 1)) {
			c.left = len(sites) - i
			break
		}
		made := s.try(holdAt(site))
		c.tried = append(c.tried, made...)
		streak := 0
		if len(made.failures()) > 0 {
			streak = 1 + s.confirmRace(c, site)
		} else if len(made) > 0 && c.helps == nil {
			s.confirmCure(c, site)
		}
		if c.harms != nil {
			return
		}
		if streak > longest {
			best, longest = site, streak
		}
	}
	if best != "" && c.helps == nil {
		s.confirmTendency(c, best)
	}
}

// confirmTendency decides whether holding a call makes the case fail more often than by chance.
func (s *stress) confirmTendency(c *condition, site string) {
	const tries = 5
	c.confirming = nil
	if !s.differs(c, holdAt(site), sample.failures) {
		return
	}
	if first := c.confirming.failures()[0]; heldIn(first) >= 0 && s.isSought(first) && s.failsGivenTime(site, tries) {
		c.harms = holdAt(site)
	}
}

// sitesToHold watches the case, and returns the calls that it made in two passes. If there are none, it
// says why.
func (s *stress) sitesToHold() (sites []string, why string) {
	const mostTries = 12
	var passes sample
	for range mostTries {
		made := s.tryAside(holdAt(""))
		if len(made) == 0 {
			return nil, "interrupted"
		}
		if made[0].Reason == event.SystemRefused {
			return nil, made[0].Failure.Observed
		}
		passes = append(passes, made.passes()...)
		if len(passes) == 2 {
			break
		}
	}
	if len(passes) == 0 {
		return nil, "it never passes while its calls are watched"
	}
	s.watched = passes[0]
	sites = rankSites(passes[0].Calls, passes[len(passes)-1].Calls, s.suspectSpan(passes[0]))
	if len(sites) == 0 {
		return nil, "it makes no call that can be held"
	}
	return sites, ""
}

// confirmRace decides whether holding a call makes the case fail every time, in a way that it is known
// to fail by itself if there is one, and not merely by making it late. It returns how often it failed running.
func (s *stress) confirmRace(c *condition, site string) (streak int) {
	const most, unlikely = 50, 0.005
	fewest := 6
	if contestedSites(s.watched.Calls)[site] { // it may hold the wrong thread now and then
		fewest = 20
	}
	natural := len(s.control.failures())
	if fisher(most, most, natural, len(s.control)) >= unlikely { // it fails too often for a hold to stand out
		return 0
	}
	var fresh sample
	for len(fresh) < fewest || fisher(len(fresh), len(fresh), natural, len(s.control)) >= unlikely {
		made := s.try(holdAt(site))
		if len(made.failures()) == 0 || heldIn(made[0]) < 0 || !s.isSought(made[0]) {
			return len(fresh)
		}
		fresh = append(fresh, made...)
	}
	if !s.failsGivenTime(site, 1) {
		return 0
	}
	c.harms = holdAt(site)
	c.helps = nil
	c.confirming = fresh
	return len(fresh)
}

// failsGivenTime reports whether a hold fails the case in one of some tries with longer deadlines.
func (s *stress) failsGivenTime(site string, tries int) bool {
	patient := holdAt(site)
	patient.Patient = true
	for range tries {
		if len(s.try(patient).failures()) > 0 {
			return true
		}
	}
	return false
}

// confirmCure decides whether holding a call makes a case pass that mostly fails.
func (s *stress) confirmCure(c *condition, site string) {
	if len(s.control.failures()) <= len(s.control)/2 {
		return
	}
	c.confirming = nil
	if s.differs(c, holdAt(site), sample.passes) && heldIn(c.confirming.passes()[0]) >= 0 {
		c.helps = holdAt(site)
	}
}

// heldIn returns the index of the call that an attempt held, or -1.
func heldIn(a *runs.Attempt) int {
	return slices.IndexFunc(a.Calls, func(c event.Call) bool { return c.HeldUS > 0 })
}

// shortestHold halves a hold while the case still fails several times running. It then takes four times that,
// so that a replay fails on a slower machine too.
func (s *stress) shortestHold(d event.Disturbance) event.Disturbance {
	const shortest, times = 5, 4
	longest := d.DelayMS
	for shorter := d; d.DelayMS > shortest; d = shorter {
		shorter.DelayMS = d.DelayMS / 2
		if !s.failsRunning(shorter, times) {
			break
		}
	}
	d.DelayMS = min(4*d.DelayMS, longest)
	return d
}
