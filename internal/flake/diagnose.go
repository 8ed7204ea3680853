package flake

import (
	"fmt"
	"slices"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// inquiry is the commonest kind of failure, set beside attempts that passed.
type inquiry struct {
	*stress
	event.Diagnosis
	// matters is the way of shaking that was shown to matter, or nil.
	matters          *condition
	failures, passes sample
	// step is where those failures came, counting from 1, or 0.
	step int
	// failed and passed replay a few of each.
	failed, passed []*timeline.Timeline
}

func (q *inquiry) say(format string, args ...any) {
	q.Evidence = append(q.Evidence, fmt.Sprintf(format, args...))
}

// diagnose prefers what an experiment showed to what the attempts merely look like, unless the
// experiment may have made a failure of its own.
func (s *stress) diagnose() *event.Diagnosis {
	if len(s.all.failures()) == 0 {
		return s.noFailure()
	}
	found := s.decisive()
	natural := s.control.failures()
	if found == nil || found.harms == nil || len(natural) == 0 {
		return s.explain(found)
	}
	made := clusters(found.confirming.failures())[0].Signature
	same := slices.ContainsFunc(natural, func(a *runs.Attempt) bool { return a.Signature() == made })
	if same && !found.way.Stalls {
		return s.explain(found)
	}
	d := s.explain(nil)
	if same && d.Cause == event.UnknownCause {
		if other := s.explain(found); other.Cause != event.UnknownCause {
			return other
		}
	}
	d.Evidence = append(d.Evidence, fmt.Sprintf("apart from that, it fails with %s: %s", found.harms.Describe(), made))
	return d
}

func (s *stress) noFailure() *event.Diagnosis {
	const fewestForABound = 10
	q := &inquiry{stress: s}
	q.Cause = event.NoFailure
	q.say("%d of %d attempts passed", len(s.all), len(s.all))
	if len(s.control) >= fewestForABound {
		q.say("so it fails less than about %.0f%% of the time here", 300/float64(len(s.control)))
	}
	if !s.Shake && s.Replay == nil {
		q.Remedy = "If it fails elsewhere, add --shake, or raise -n."
	}
	return &q.Diagnosis
}

// explain names the cause of a condition's failures, or with nil the control's.
func (s *stress) explain(found *condition) *event.Diagnosis {
	q := &inquiry{stress: s, matters: found}
	switch {
	case found != nil && found.harms != nil:
		q.study(found.confirming.failures(), slices.Concat(s.control, s.all).passes())
		q.say("with %s, %d of %d fresh attempts failed; undisturbed, %d of %d did",
			found.harms.Describe(), len(found.confirming.failures()), len(found.confirming),
			len(s.control.failures()), len(s.control))
		q.Smallest = s.shrink(found)
	case found != nil:
		q.study(s.control.failures(), found.confirming.passes())
		q.say("with %s, %d of %d fresh attempts passed; undisturbed, %d of %d did",
			found.helps.Describe(), len(found.confirming.passes()), len(found.confirming),
			len(s.control.passes()), len(s.control))
	case len(s.control.failures()) > 0:
		q.study(s.control.failures(), slices.Concat(s.control, s.all).passes())
	default:
		q.study(s.all.failures(), s.control)
	}
	for _, c := range causes {
		if remedy := c.find(q); remedy != "" {
			q.Cause = c.name
			q.Remedy = remedy
			break
		}
	}
	return &q.Diagnosis
}

// decisive returns the condition that matters and whose way has the lowest rank, or nil.
func (s *stress) decisive() (best *condition) {
	for _, c := range s.shaken {
		if c.matters() && (best == nil || c.way.Rank < best.way.Rank) {
			best = c
		}
	}
	return best
}

func (q *inquiry) study(failures, passes sample) {
	const replayed = 6
	commonest := clusters(failures)[0].Signature
	q.failures = failures.where(func(a *runs.Attempt) bool { return a.Signature() == commonest })
	q.passes = passes
	if f := q.failures[0].Failure; f != nil {
		q.step = f.Step
	}
	replay := func(attempts sample) (all []*timeline.Timeline) {
		for _, a := range attempts {
			if len(all) < replayed && !slices.ContainsFunc(all, func(t *timeline.Timeline) bool { return t.Attempt == a }) {
				all = append(all, timeline.Replay(q.run, a))
			}
		}
		return all
	}
	q.failed = replay(q.failures)
	q.passed = replay(passes)
	q.Fail = q.failures[0].Number
	if len(passes) > 0 {
		q.Pass = passes[0].Number
		q.Parting = timeline.Part(q.failed[0], q.passed...).Describe(q.failed[0])
	}
}
