package flake

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// made is what a made-up attempt does. It has one input and then one check, and passes unless it has a reason.
type made struct {
	reason event.Reason
	output string
	exit   string
	took   time.Duration
}

var (
	good = made{output: "saved 3 notes"}
	bad  = made{reason: event.Mismatch, output: "nothing here at all"}
)

// fakeLab makes attempts that do as a function of their number and their disturbance says.
type fakeLab struct {
	behave   func(n int, d event.Disturbance) made
	input    string
	attempts int
}

func (l *fakeLab) Others() []string { return []string{"first", "litters", "third"} }
func (l *fakeLab) Stopped() bool    { return false }

func (l *fakeLab) Try(d *event.Disturbance) []runner.Trial {
	l.attempts++
	m := l.behave(l.attempts, *cmp.Or(d, &event.Disturbance{}))
	outcome := event.Outcome{Verdict: event.Pass, Disturbance: d}
	if m.reason != "" {
		outcome.Verdict = m.reason.Info().Verdict
		outcome.Reason = m.reason
		outcome.Failure = &event.Failure{Step: 2, Expected: `text "saved 3"`, Exit: m.exit}
	}
	return []runner.Trial{{Events: []event.Event{
		event.AttemptStarted{Ref: event.Ref{Attempt: l.attempts}},
		event.StepStarted{Step: event.Step{Number: 1, Kind: cmp.Or(l.input, "press")}},
		event.StepFinished{Number: 1, AtUS: 1, Verdict: event.Pass},
		event.StepStarted{AtUS: 2, Step: event.Step{Number: 2, Kind: "run", TimeoutMS: 1000}},
		event.StepFinished{
			Number: 2, AtUS: 3 + m.took.Microseconds(), Verdict: outcome.Verdict, Logs: []event.Log{{Text: m.output}},
		},
		event.Activity{Queries: 1, Exit: m.exit},
		event.AttemptFinished{Outcome: outcome},
	}}}
}

func diagnosisOf(t *testing.T, l *fakeLab) *event.Diagnosis {
	t.Helper()
	return newStress(l, runs.At(t.TempDir(), "run"),
		Options{Attempts: DefaultAttempts, Shake: true, Seed: 1}).experiment()
}

// sometimes goes wrong in about one attempt in three, in no cycle and whatever the disturbance.
func sometimes(right, wrong made) func(int, event.Disturbance) made {
	return func(n int, _ event.Disturbance) made {
		if rand.New(rand.NewPCG(uint64(n), 7)).IntN(3) == 0 {
			return wrong
		}
		return right
	}
}

func failsWhen(test func(event.Disturbance) bool) func(int, event.Disturbance) made {
	return func(_ int, d event.Disturbance) made {
		if test(d) {
			return bad
		}
		return good
	}
}

// delayedBy fails from a delay of 50 ms.
func delayedBy(way event.Shake) func(int, event.Disturbance) made {
	return failsWhen(func(d event.Disturbance) bool { return d.Shake == way && d.DelayMS >= 50 })
}

func slow(n int, d event.Disturbance) made {
	if d.Patient {
		return made{output: good.output, took: 1500 * time.Millisecond}
	}
	return sometimes(good, made{reason: event.StillBusy})(n, d)
}

func TestCauses(t *testing.T) {
	littered := failsWhen(func(d event.Disturbance) bool { return slices.Contains(d.After, "litters") })
	reordered := made{reason: event.Mismatch, output: "bravo\nalpha"}
	for _, test := range []struct {
		cause  event.Cause
		behave func(int, event.Disturbance) made
	}{
		{event.NoFailure, sometimes(good, good)},
		{event.AlwaysFails, sometimes(bad, bad)},
		{event.ReplyTiming, delayedBy(event.LateReply)},
		{event.InputTiming, delayedBy(event.KeyGap)},
		{event.SharedState, failsWhen(func(d event.Disturbance) bool { return d.Copies > 1 })},
		{event.SharedState, littered},
		{event.SharedState, func(n int, _ event.Disturbance) made { return []made{good, bad}[n%2] }},
		{event.Crash, sometimes(good, made{reason: event.Exited, exit: "SIGSEGV"})},
		{event.OutputOrder, sometimes(made{output: "alpha\nbravo"}, reordered)},
		{event.TightDeadline, slow},
		{event.VolatileContent, sometimes(good, made{reason: event.Mismatch, output: "saved 4 notes"})},
		{event.UnknownCause, sometimes(good, bad)},
	} {
		d := diagnosisOf(t, &fakeLab{behave: test.behave})
		if d.Cause != test.cause {
			t.Errorf("the cause is %s, want %s: %q", d.Cause, test.cause, d.Evidence)
		}
		if d.Remedy == "" && d.Cause != event.NoFailure {
			t.Errorf("%s has no remedy", d.Cause)
		}
	}
}

func TestSmallestDelayIsJustPastTheEdge(t *testing.T) {
	d := diagnosisOf(t, &fakeLab{behave: delayedBy(event.KeyGap)})
	if d.Smallest == nil || d.Smallest.DelayMS < 50 || d.Smallest.DelayMS > 65 {
		t.Errorf("the smallest disturbance is %v", d.Smallest)
	}
}

func TestEveryInputIsShaken(t *testing.T) {
	for kind, want := range map[string]event.Cause{
		"fill": event.InputTiming, "select": event.InputTiming, "signal": event.InputTiming, "expect": event.NoFailure,
	} {
		if d := diagnosisOf(t, &fakeLab{behave: delayedBy(event.KeyGap), input: kind}); d.Cause != want {
			t.Errorf("after a %s step the cause is %s, want %s", kind, d.Cause, want)
		}
	}
}
