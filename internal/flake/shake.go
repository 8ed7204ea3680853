package flake

import (
	"math"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/shake"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// The delays that shaking spreads its attempts over, in milliseconds.
const shortestDelay, longestDelay = 5, 400

// mostOthers bounds the other cases that a stress run runs.
const mostOthers = 64

// condition is one way of shaking, and what came of it.
type condition struct {
	way shake.Way
	// skipped says why the way could not affect the case, if so.
	skipped string
	// left counts the calls that there was no time to hold.
	left int
	// tried are the planned attempts, from which its rate comes.
	tried sample
	// harms and helps are disturbances that were shown to make the case fail, and pass. confirming holds
	// the fresh attempts that showed it, for harms if there are both.
	harms, helps *event.Disturbance
	confirming   sample
}

func (c *condition) shake() event.Shake { return event.Shake(c.way.Name) }

func (c *condition) matters() bool { return c.harms != nil || c.helps != nil }

// tryEachWay varies one thing at a time.
func (s *stress) tryEachWay() {
	for _, way := range shake.Ways {
		if s.done() {
			return
		}
		c := &condition{way: way}
		s.shaken = append(s.shaken, c)
		switch {
		case !s.meets(way):
			c.skipped = string(way.Needs)
		case way.Form == shake.AtCall:
			s.searchCalls(c)
		case way.Form == shake.Phased:
			s.searchClock(c)
		default:
			s.tryPlan(c)
		}
	}
}

// noteObvious keeps what the control shows, if that is a cause that no hold or clock could be behind.
func (s *stress) noteObvious() {
	if len(s.control.failures()) == 0 || len(s.control.passes()) == 0 {
		return
	}
	if d := s.explain(nil); d.Cause == event.TightDeadline || d.Cause == event.Wrapping || d.Patch != nil {
		s.obvious = d
	}
}

// restoreState looks for a case that undoes what another one has left behind, so that this stress run
// does not spoil the next run.
func (s *stress) restoreState() {
	i := slices.IndexFunc(s.shaken, func(c *condition) bool { return c.way.Form == shake.AfterCases && c.harms != nil })
	if i < 0 || len(s.tryAside(nil).failures()) == 0 || len(s.tryAside(nil).failures()) == 0 {
		return
	}
	others := s.lab.Others()
	for _, id := range others[:min(len(others), mostOthers)] {
		if len(s.tryAside(&event.Disturbance{Shake: event.After, After: []string{id}}).passes()) > 0 {
			s.remarks = append(s.remarks, "what was left behind lasts, until "+id+" runs; assay has run that")
			return
		}
	}
	s.remarks = append(s.remarks, "what was left behind is still there, so the case will fail until you remove it")
}

func (s *stress) tryPlan(c *condition) {
	for _, d := range s.plan(c.way) {
		if !s.done() {
			c.tried = append(c.tried, s.try(&d)...)
		}
	}
	s.confirm(c)
}

// meets reports whether the attempts so far have shown what a way needs.
func (s *stress) meets(way shake.Way) bool {
	var terminals []event.Activity
	var steps []runs.Step
	for _, a := range s.control {
		terminals = append(terminals, a.Activities...)
		steps = append(steps, a.Steps...)
	}
	switch way.Needs {
	case shake.Queries:
		return slices.ContainsFunc(terminals, func(t event.Activity) bool { return t.Queries > 0 })
	case shake.Input:
		return slices.ContainsFunc(steps, func(step runs.Step) bool { return cases.Step{Kind: step.Kind}.IsInput() })
	case shake.OtherCases:
		return len(s.lab.Others()) > 0
	case shake.Mystery:
		found := s.decisive()
		return s.obvious == nil && len(s.control.passes()) > 0 && (found == nil || found.way.Rank >= way.Rank)
	case shake.Nothing:
	}
	return true
}

// plan lists a way's disturbances. Delays are spread evenly on a logarithmic scale, and the
// last is the longest.
func (s *stress) plan(way shake.Way) []event.Disturbance {
	const fewest, copies = 8, 3
	n := max(s.Attempts/4, fewest)
	var plan []event.Disturbance
	name := event.Shake(way.Name)
	switch way.Form {
	case shake.Copied:
		plan = slices.Repeat([]event.Disturbance{{Shake: name, Copies: copies}}, (n+copies-1)/copies)
	case shake.AfterCases:
		others := s.lab.Others()
		s.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		others = others[:min(len(others), mostOthers)]
		for batch := range slices.Chunk(others, (len(others)+n-1)/n) {
			plan = append(plan, event.Disturbance{Shake: name, After: batch})
		}
	case shake.Phased, shake.AtCall: // their searches choose as they go
	case shake.Delayed:
		for i := range n {
			share := (float64(i) + s.random.Float64()) / float64(n)
			if i == n-1 {
				share = 1
			}
			delay := shortestDelay * math.Pow(longestDelay/shortestDelay, share)
			plan = append(plan, event.Disturbance{
				Shake: name, DelayMS: int64(math.Round(delay)), Seed: s.random.Uint32N(1 << 16),
			})
		}
	}
	return plan
}

// confirm decides whether a condition matters. It takes the most telling disturbance and
// tries it afresh, so that the luck which made it stand out does not count twice.
func (s *stress) confirm(c *condition) {
	rate := func(x sample) float64 { return float64(len(x.failures())) / float64(max(len(x), 1)) }
	switch failures, passes := c.tried.failures(), c.tried.passes(); {
	case rate(c.tried) > rate(s.control):
		if sought := failures.where(s.isSought); len(sought) > 0 {
			failures = sought
		}
		d := failures[len(failures)-1].Disturbance
		if c.way.Form == shake.AfterCases { // what it leaves behind may fail all that follow
			d = failures[0].Disturbance
		}
		if s.differs(c, d, sample.failures) {
			c.harms = d
		}
	case rate(c.tried) < rate(s.control) && len(passes) > 0 && c.way.MayHelp:
		if d := passes[len(passes)-1].Disturbance; s.differs(c, d, sample.passes) {
			c.helps = d
		}
	}
}

// differs tries a disturbance until it has clearly more hits than the control, or no longer can.
func (s *stress) differs(c *condition, d *event.Disturbance, hits func(sample) sample) bool {
	const most = 15
	unlikely := 0.001
	theirs := len(hits(s.control))
	if theirs == 0 {
		unlikely = 0.005
	}
	for !s.lab.Stopped() {
		ours := len(hits(c.confirming))
		n := len(c.confirming)
		if ours >= 3 && fisher(ours, n, theirs, len(s.control)) < unlikely {
			return true
		}
		if left := most - n; left <= 0 || fisher(ours+left, most, theirs, len(s.control)) >= unlikely {
			return false
		}
		c.confirming = append(c.confirming, s.try(d)...)
	}
	return false
}

// fisher returns the chance of at least a hits in n attempts, against b in m, if both had one rate.
func fisher(a, n, b, m int) (p float64) {
	logChoose := func(n, k int) float64 {
		whole, _ := math.Lgamma(float64(n + 1))
		part, _ := math.Lgamma(float64(k + 1))
		rest, _ := math.Lgamma(float64(n - k + 1))
		return whole - part - rest
	}
	for k := a; k <= min(n, a+b); k++ {
		p += math.Exp(logChoose(n, k) + logChoose(m, a+b-k) - logChoose(n+m, a+b))
	}
	return p
}

// shrink looks for the least of a disturbance that still fails twice running.
func (s *stress) shrink(c *condition) *event.Disturbance {
	d := *c.harms
	switch c.way.Form {
	case shake.Copied:
		d = s.fewestCopies(d)
	case shake.AfterCases:
		d = s.fewestCases(d)
	case shake.Delayed:
		d = s.shortestDelay(d)
	case shake.AtCall:
		d = s.shortestHold(d)
	case shake.Phased: // one moment is no less than another
	}
	return &d
}

func (s *stress) failsTwice(d event.Disturbance) bool { return s.failsRunning(d, 2) }

func (s *stress) failsRunning(d event.Disturbance, times int) bool {
	for range times {
		if len(s.try(&d).failures()) == 0 {
			return false
		}
	}
	return true
}

func (s *stress) fewestCopies(d event.Disturbance) event.Disturbance {
	pair := d
	pair.Copies = 2
	if d.Copies > 2 && s.failsTwice(pair) {
		return pair
	}
	return d
}

func (s *stress) fewestCases(d event.Disturbance) event.Disturbance {
	for len(d.After) > 1 {
		first, second := d, d
		first.After = d.After[:len(d.After)/2]
		second.After = d.After[len(d.After)/2:]
		switch {
		case s.failsTwice(first):
			d = first
		case s.failsTwice(second):
			d = second
		default:
			return d
		}
	}
	return d
}

// shortestDelay stops within a tenth of the edge, and then steps back from it, so that a replay fails.
func (s *stress) shortestDelay(d event.Disturbance) event.Disturbance {
	longest := d.DelayMS
	other := d
	for passes := int64(0); d.DelayMS-passes > max(d.DelayMS/10, 1) && !s.lab.Stopped(); {
		other.DelayMS = (passes + d.DelayMS) / 2
		if s.failsTwice(other) {
			d = other
		} else {
			passes = other.DelayMS
		}
	}
	other.DelayMS = min(d.DelayMS+d.DelayMS/10+1, longest)
	if s.failsTwice(other) {
		return other
	}
	return d
}
