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
	failures, passes sample
	// step is where those failures came, counting from 1, or 0.
	step int
	// failed and passed replay a few of each.
	failed, passed []*timeline.Timeline
}

func (q *inquiry) say(format string, args ...any) {
	q.Evidence = append(q.Evidence, fmt.Sprintf(format, args...))
}

func (q *inquiry) name(cause event.Cause, remedy string, args ...any) bool {
	q.Cause, q.Remedy = cause, fmt.Sprintf(remedy, args...)
	return true
}

// diagnose prefers what an experiment showed to what the attempts merely look like, unless
// the experiment may have made a failure of its own.
func (s *stress) diagnose() *event.Diagnosis {
	const fewestForABound = 10
	if len(s.all.failures()) == 0 {
		q := &inquiry{stress: s}
		if q.say("%d of %d attempts passed", len(s.all), len(s.all)); len(s.control) >= fewestForABound {
			q.say("so it fails less than about %.0f%% of the time here", 300/float64(len(s.control)))
		}
		if q.Cause = event.NoFailure; !s.Shake && s.Replay == nil {
			q.Remedy = "If it fails elsewhere, add --shake, or raise -n."
		}
		return &q.Diagnosis
	}
	found, natural := s.decisive(), s.control.failures()
	if found == nil || found.harms == nil || len(natural) == 0 {
		return s.explain(found)
	}
	made := clusters(found.confirming.failures())[0].Signature
	same := slices.ContainsFunc(natural, func(a *runs.Attempt) bool { return a.Signature() == made })
	// Any case fails if it is stalled for long enough.
	if same && found.shake != event.Pause && found.shake != event.SlowRead {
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

// explain names the cause of a condition's failures, or with nil the control's.
func (s *stress) explain(found *condition) *event.Diagnosis {
	q := &inquiry{stress: s}
	switch {
	case found != nil && found.harms != nil:
		q.study(found.confirming.failures(), slices.Concat(s.control, s.all).passes())
		q.say("with %s, %d of %d fresh attempts failed; undisturbed, %d of %d did",
			found.harms.Describe(), len(found.confirming.failures()), len(found.confirming), len(s.control.failures()), len(s.control))
		q.Smallest = s.shrink(*found.harms)
	case found != nil:
		q.study(s.control.failures(), found.confirming.passes())
		q.say("with %s, %d of %d fresh attempts passed; undisturbed, %d of %d did",
			found.helps.Describe(), len(found.confirming.passes()), len(found.confirming), len(s.control.passes()), len(s.control))
	case len(s.control.failures()) > 0:
		q.study(s.control.failures(), slices.Concat(s.control, s.all).passes())
	default:
		q.study(s.all.failures(), s.control)
	}
	_ = q.unreplayed() || q.byExperiment(found) || q.alwaysFails() || q.leftBehind() || q.crashes() || q.outOfOrder() || q.tooSlow() || q.varies() || q.unknown()
	return &q.Diagnosis
}

// decisive returns the first condition that matters. A late reply and a gap between keys are
// tried first, since a pause, a slow read or a crowded machine can bring either about.
func (s *stress) decisive() *condition {
	for _, ways := range [][]event.Shake{{event.LateReply, event.KeyGap}, {event.Beside, event.After}, {event.Pause, event.SlowRead}} {
		for _, c := range s.shaken {
			if slices.Contains(ways, c.shake) && (c.harms != nil || c.helps != nil) {
				return c
			}
		}
	}
	return nil
}

func (q *inquiry) study(failures, passes sample) {
	const replayed = 6
	commonest := clusters(failures)[0].Signature
	q.failures, q.passes = failures.where(func(a *runs.Attempt) bool { return a.Signature() == commonest }), passes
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
	q.failed, q.passed = replay(q.failures), replay(passes)
	if q.Fail = q.failures[0].Number; len(passes) > 0 {
		q.Pass, q.Parting = passes[0].Number, timeline.Part(q.failed[0], q.passed...).Describe(q.failed[0])
	}
}

// unreplayed names no cause for a replay, which has no control to set against.
func (q *inquiry) unreplayed() bool {
	if q.Replay == nil {
		return false
	}
	q.say("with %s, %d of %d attempts failed", q.Replay.Describe(), len(q.all.failures()), len(q.all))
	return q.name(event.UnknownCause, "A replay has no control, so it names no cause; --shake does.")
}

func (q *inquiry) byExperiment(c *condition) bool {
	switch {
	case c == nil:
		return false
	case c.shake == event.LateReply:
		return q.name(event.ReplyTiming, "The program depends on how soon the terminal answers its query. Have it wait for the answer, "+
			"or for that to a primary-attributes query sent after it; or give it the value through trigger.env so that it need not ask.")
	case c.shake == event.KeyGap && c.helps != nil:
		return q.name(event.InputTiming, "Input reaches the program before it is ready for it. Before step %d's input, "+
			"expect something that shows that it is ready, or add expect: {settled: true}.", q.step)
	case c.shake == event.KeyGap:
		return q.name(event.InputTiming, "The program depends on how far apart keys come. Lengthen its key timeout for the case, "+
			"or send the keys in one piece with paste.")
	case c.shake == event.After:
		return q.name(event.SharedState, "It fails %s, which must leave something outside its own folder. "+
			"Keep such state under ${{ work }} or ${{ home }}, or remove it in that case's cleanup.", q.Smallest.Describe())
	case c.shake == event.Beside && q.failures[0].Reason != event.StillBusy: // that is only a lack of processors
		return q.name(event.SharedState, "Copies of it get in each other's way, over something such as a fixed port, path or lock. "+
			"Take a port from a service, and put files under ${{ work }} or name them with ${{ handle }}.")
	}
	return false
}

func (q *inquiry) alwaysFails() bool {
	const fewest = 2
	if len(q.control.passes()) > 0 {
		return false
	}
	if len(q.all.passes()) > 0 || len(q.all) < fewest && q.UntilFail {
		return false
	}
	q.say("all %d attempts failed", len(q.all))
	if f := q.failures[0].Failure; f != nil {
		q.say("%s: %s", q.failures[0].Signature(), f.Observed)
	}
	if q.failures[0].Reason == event.BaselineDiffers {
		return q.name(event.AlwaysFails, "This is no flake. Review its snapshot; `assay baseline stability` shows whether that needs a mask.")
	}
	return q.name(event.AlwaysFails, "This is no flake. Mend the program or the case; `assay run` tells the whole failure.")
}

// leftBehind finds a control whose order is no accident: each attempt is changed by the one before.
func (q *inquiry) leftBehind() bool {
	const fewest = 10
	n, passes, turns := len(q.control), len(q.control.passes()), 0
	for i := 1; i < n; i++ {
		if (q.control[i].Verdict == event.Pass) != (q.control[i-1].Verdict == event.Pass) {
			turns++
		}
	}
	switch cycle := cycleOf(q.control); {
	case n < fewest:
		return false
	case turns > 0 && cycle > 0:
		q.say("its %d undisturbed attempts passed and failed in a strict cycle of %d", n, cycle)
	// By chance, the passes all come first in one order of (n choose passes).
	case turns == 1 && q.control[0].Verdict == event.Pass && n-passes >= fewest-1 && len(q.all.passes()) == passes:
		q.say("the first %d of its attempts passed, and all %d after them failed", passes, len(q.all)-passes)
	default:
		return false
	}
	return q.name(event.SharedState, "An attempt leaves something that changes the next. Keep it under ${{ work }} or ${{ home }}, or remove it in cleanup.")
}

// cycleOf returns the length of a pattern that the attempts repeat too often for chance, or 0.
func cycleOf(attempts sample) int {
	const longest, repeats = 5, 5
	for length := 2; length <= longest && length*repeats <= len(attempts); length++ {
		if slices.EqualFunc(attempts[length:], attempts[:len(attempts)-length], func(a, b *runs.Attempt) bool { return a.Verdict == b.Verdict }) {
			return length
		}
	}
	return 0
}

func (q *inquiry) unknown() bool {
	q.say("%d of %d attempts failed, most of them as: %s", len(q.all.failures()), len(q.all), clusters(q.all.failures())[0].Signature)
	if f := q.failures[0].Failure; f != nil && f.Expected != "" {
		q.say("attempt %d expected %s, but %s", q.failures[0].Number, f.Expected, f.Observed)
	}
	if !q.Shake {
		return q.name(event.UnknownCause, "Add --shake to try timing and company, or compare a pass with a failure in the workbench.")
	}
	return q.name(event.UnknownCause, "Compare a pass with a failure in the workbench, or raise -n for more failures to go by.")
}
