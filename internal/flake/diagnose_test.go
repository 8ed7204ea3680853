package flake

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/cases"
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
	behave func(n int, d event.Disturbance) made
	input  string
	// folder is where its processes' file is.
	folder   string
	attempts int
}

func (l *fakeLab) Others() []string { return []string{"first", "litters", "third"} }
func (l *fakeLab) Stopped() bool    { return false }

func (l *fakeLab) TryAmended(cases.Amendment, *event.Disturbance) ([]runner.Trial, error) {
	return nil, errors.New("there is no file")
}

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
		event.Calls{Calls: callsUnder(d, l.folder)},
		event.AttemptFinished{Outcome: outcome},
	}}}
}

// callsUnder makes up the calls of two processes that share a file, if calls are watched.
func callsUnder(d *event.Disturbance, folder string) []event.Call {
	if d == nil || d.Shake != event.HoldCall {
		return nil
	}
	calls := []event.Call{
		{Site: "status", Process: "status", Verb: event.Removes, Object: "lock", Shared: "/lock", Pid: 1, Thread: 1},
		{Site: "add", Process: "add", Verb: event.Creates, Object: "lock", Shared: "/lock", Pid: 2, Thread: 2},
	}
	for i, c := range calls {
		calls[i].Shared = folder + c.Shared
		if c.Site == d.Site {
			calls[i].HeldUS = d.Delay().Microseconds()
		}
	}
	return calls
}

func diagnosisOf(t *testing.T, l *fakeLab, known ...string) *event.Diagnosis {
	t.Helper()
	c := &cases.Case{Steps: []cases.Step{
		{Action: cases.Signal{Signal: syscall.SIGTERM}}, {Action: cases.Expect{Text: cases.Literal("saved 3")}},
	}}
	s := newStress(l, c, runs.At(t.TempDir(), "run"), Options{Attempts: DefaultAttempts, Shake: true, Seed: 1})
	s.known = known
	return s.experiment()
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
		{event.Race, failsWhen(heldAt("status"))},
		{event.Race, sometimes(good, made{reason: event.Exited, exit: "141"})},
		{
			event.Clock,
			failsWhen(func(d event.Disturbance) bool { return d.Shake == event.ClockPhase && d.DelayMS > 900 }),
		},
		{event.Wrapping, sometimes(good, made{reason: event.Mismatch, output: "in /tmp/1234 it saved\n3 notes"})},
		{event.SharedState, sometimes(good, made{reason: event.Exited, exit: "1", output: "Address already in use"})},
		{event.UnknownCause, sometimes(good, bad)},
		// An error is no harmless variation, and a signal that the case sent is no crash.
		{event.UnknownCause, sometimes(good, made{reason: event.Mismatch, output: "failed 3 notes"})},
		{event.UnknownCause, sometimes(good, made{reason: event.Exited, exit: "SIGTERM"})},
		// A hold that only outlasts a deadline is no race, and a wait that harms at any moment is no clock.
		{event.UnknownCause, failsWhen(func(d event.Disturbance) bool { return heldAt("status")(d) && !d.Patient })},
		{event.UnknownCause, failsWhen(func(d event.Disturbance) bool { return d.Shake == event.ClockPhase })},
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

func heldAt(site string) func(event.Disturbance) bool {
	return func(d event.Disturbance) bool { return d.Site == site && d.DelayMS >= 10 }
}

func TestARaceIsToldInTheProgramsTerms(t *testing.T) {
	d := diagnosisOf(t, &fakeLab{behave: failsWhen(heldAt("status"))})
	if want := "it fails when `add` creates lock before `status` removes lock"; !slices.Contains(d.Evidence, want) {
		t.Errorf("the evidence is %q", d.Evidence)
	}
	if d.Replay != "hold:40ms:status" {
		t.Errorf("the replay is %q", d.Replay)
	}
}

func TestTheSearchAimsAtStoredFailures(t *testing.T) {
	d := diagnosisOf(t, &fakeLab{behave: func(_ int, d event.Disturbance) made {
		return map[string]made{"add": bad, "status": {reason: event.Exited, exit: "2"}, "": good}[d.Site]
	}}, "exited at step 2 (2)")
	if d.Smallest == nil || d.Smallest.Site != "status" {
		t.Errorf("it found %v: %q", d.Smallest, d.Evidence)
	}
}

func TestCopiesThatShareNothingAreNoSharedState(t *testing.T) {
	l := &fakeLab{behave: failsWhen(func(d event.Disturbance) bool { return d.Copies > 1 }), folder: "/work000001"}
	if d := diagnosisOf(t, l); d.Cause != event.UnknownCause {
		t.Errorf("the cause is %s: %q", d.Cause, d.Evidence)
	}
}

func TestOnlyAMessageTellsOfATimeout(t *testing.T) {
	for text, want := range map[string]bool{
		"Error: timed out after 70ms": true, "subprocess.TimeoutExpired: Command": true, "fetch: timeout": true,
		"    return fut.result(timeout)": false, "timeout = 5": false,
	} {
		if got := timeoutWords.MatchString(text); got != want {
			t.Errorf("of %q it is %v", text, got)
		}
	}
}

func TestAHoldThatCuresIsEvidence(t *testing.T) {
	d := diagnosisOf(t, &fakeLab{behave: func(n int, d event.Disturbance) made {
		if d.Site == "add" || n%11 == 1 {
			return good
		}
		return bad
	}})
	if d.Cause != event.Race {
		t.Errorf("the cause is %s: %q", d.Cause, d.Evidence)
	}
}
