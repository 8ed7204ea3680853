package flake

import (
	"math"
	"slices"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// The delays that shaking spreads its attempts over, in milliseconds.
const shortestDelay, longestDelay = 5, 400

// condition is one way of shaking, and what came of it.
type condition struct {
	shake   event.Shake
	skipped string
	// tried are the planned attempts, from which its rate comes.
	tried sample
	// harms or helps is a disturbance that was shown to make the case fail, or pass, and
	// confirming holds the fresh attempts that showed it.
	harms, helps *event.Disturbance
	confirming   sample
}

// shake varies one thing at a time. The ways that can leave something behind come last.
func (s *stress) shake() {
	for _, way := range []event.Shake{event.LateReply, event.KeyGap, event.SlowRead, event.Pause, event.Beside, event.After} {
		if s.done() {
			return
		}
		c := &condition{shake: way, skipped: s.inapplicable(way)}
		if s.shaken = append(s.shaken, c); c.skipped != "" {
			continue
		}
		for _, d := range s.plan(way) {
			if !s.done() {
				c.tried = append(c.tried, s.try(&d)...)
			}
		}
		s.confirm(c)
	}
}

func (s *stress) inapplicable(way event.Shake) string {
	has := func(test func(*runs.Attempt) bool) bool { return slices.ContainsFunc(s.control, test) }
	switch {
	case way == event.LateReply && !has(func(a *runs.Attempt) bool {
		return slices.ContainsFunc(a.Activities, func(t event.Activity) bool { return t.Queries > 0 })
	}):
		return "no queries"
	case way == event.KeyGap && !has(func(a *runs.Attempt) bool {
		return slices.ContainsFunc(a.Steps, func(step runs.Step) bool {
			return slices.Contains([]string{"type", "press", "paste", "click", "scroll", "drag", "hover"}, step.Kind)
		})
	}):
		return "no input"
	case way == event.SlowRead && !has(func(a *runs.Attempt) bool { return len(a.Activities) > 0 }):
		return "no terminal"
	case way == event.After && len(s.lab.Others()) == 0:
		return "no other cases"
	}
	return ""
}

// plan lists a way's disturbances. Delays are spread evenly on a logarithmic scale, and the
// last is the longest.
func (s *stress) plan(way event.Shake) []event.Disturbance {
	const fewest, copies, mostOthers = 8, 3, 64
	n := max(s.Attempts/4, fewest)
	var plan []event.Disturbance
	switch way {
	case event.Beside:
		plan = slices.Repeat([]event.Disturbance{{Shake: way, Copies: copies}}, (n+copies-1)/copies)
	case event.After:
		others := s.lab.Others()
		s.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
		others = others[:min(len(others), mostOthers)]
		for batch := range slices.Chunk(others, (len(others)+n-1)/n) {
			plan = append(plan, event.Disturbance{Shake: way, After: batch})
		}
	default:
		for i := range n {
			share := (float64(i) + s.random.Float64()) / float64(n)
			if i == n-1 {
				share = 1
			}
			delay := shortestDelay * math.Pow(longestDelay/shortestDelay, share)
			plan = append(plan, event.Disturbance{Shake: way, DelayMS: int64(math.Round(delay)), Seed: s.random.Uint32N(1 << 16)})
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
		d := failures[len(failures)-1].Disturbance
		if c.shake == event.After { // what it leaves behind may fail all that follow
			d = failures[0].Disturbance
		}
		if s.differs(c, d, sample.failures) {
			c.harms = d
		}
	case rate(c.tried) < rate(s.control) && len(passes) > 0 && (c.shake == event.KeyGap || c.shake == event.LateReply):
		if d := passes[len(passes)-1].Disturbance; s.differs(c, d, sample.passes) {
			c.helps = d
		}
	}
}

// differs tries a disturbance until it has clearly more hits than the control, or no longer can.
func (s *stress) differs(c *condition, d *event.Disturbance, hits func(sample) sample) bool {
	const most = 15
	unlikely, theirs := 0.001, len(hits(s.control))
	if theirs == 0 {
		unlikely = 0.005
	}
	for !s.lab.Stopped() {
		ours, n := len(hits(c.confirming)), len(c.confirming)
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
func (s *stress) shrink(d event.Disturbance) *event.Disturbance {
	fails := func(smaller event.Disturbance) bool {
		for range 2 {
			if len(s.try(&smaller).failures()) == 0 {
				return false
			}
		}
		return true
	}
	smaller := d
	switch d.Shake {
	case event.Beside:
		if smaller.Copies = 2; d.Copies > 2 && fails(smaller) {
			return &smaller
		}
	case event.After:
		for len(d.After) > 1 {
			if smaller.After = d.After[:len(d.After)/2]; !fails(smaller) {
				if smaller.After = d.After[len(d.After)/2:]; !fails(smaller) {
					break
				}
			}
			d.After = smaller.After
		}
	default:
		// It stops within a tenth of the edge, and then steps back from it, so that a replay fails.
		longest := d.DelayMS
		for passes := int64(0); d.DelayMS-passes > max(d.DelayMS/10, 1) && !s.lab.Stopped(); {
			if smaller.DelayMS = (passes + d.DelayMS) / 2; fails(smaller) {
				d.DelayMS = smaller.DelayMS
			} else {
				passes = smaller.DelayMS
			}
		}
		if smaller.DelayMS = min(d.DelayMS+d.DelayMS/10+1, longest); fails(smaller) {
			return &smaller
		}
	}
	return &d
}
