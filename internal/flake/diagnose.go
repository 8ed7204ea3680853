package flake

import (
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/shake"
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
	// amendment is a change to the case that the cause calls for, if it calls for one.
	amendment *cases.Amendment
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
	s.noteUnheld(q)
	if len(s.control) >= fewestForABound {
		q.say("so it fails less than about %.0f%% of the time here", 300/float64(len(s.control)))
	}
	if len(s.known) > 0 {
		q.say("its stored failures were not reproduced: %s", s.known[0])
	}
	if !s.Shake && s.Replay == nil {
		q.Remedy = "If it fails elsewhere, add --shake, or raise -n."
	}
	return &q.Diagnosis
}

// noteUnheld says so if a replay did not find its call, as passes then prove less.
func (s *stress) noteUnheld(q *inquiry) {
	unheld := s.all.where(func(a *runs.Attempt) bool { return heldIn(a) < 0 })
	if s.Replay != nil && s.Replay.Site != "" && len(unheld) > 0 {
		q.say("in %d of them the call was never made, so nothing was held", len(unheld))
		q.Remedy = "If the fix did not remove that call, the race may only have moved. Run with --shake again."
	}
}

// explain names the cause of a condition's failures, or with nil the control's.
func (s *stress) explain(found *condition) *event.Diagnosis {
	if found == nil && s.obvious != nil {
		return s.obvious
	}
	q := &inquiry{stress: s, matters: found}
	switch {
	case found != nil && found.harms != nil:
		q.study(found.confirming.failures(), s.passesBeside(found))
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
		q.say("it failed only when it was disturbed, as with %s", q.failures[0].Disturbance.Describe())
	}
	for _, c := range causes {
		if remedy := c.find(q); remedy != "" {
			q.Cause = c.name
			q.Remedy = remedy
			break
		}
	}
	q.readClues()
	if len(s.control.failures()) == 0 && len(s.known) > 0 {
		q.compareWithHistory()
	}
	if q.amendment != nil && s.Shake && !q.mayWeaken(*q.amendment) {
		q.prove(*q.amendment)
	}
	return &q.Diagnosis
}

// passesBeside returns the passes to set beside a condition's failures, the most alike first.
func (s *stress) passesBeside(c *condition) sample {
	passes := slices.Concat(s.control, s.all).passes()
	if c.way.Form == shake.AtCall {
		return slices.Insert(passes, 0, s.watched)
	}
	return passes
}

func (q *inquiry) compareWithHistory() {
	if signature := q.failures[0].Signature(); slices.Contains(q.known, signature) {
		q.say("its stored failures are of the same kind: %s", signature)
	} else {
		q.say("its stored failures are of another kind, which was not reproduced: %s", q.known[0])
	}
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
