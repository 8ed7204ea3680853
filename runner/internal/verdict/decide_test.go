package verdict_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

var (
	press  = cases.Step{Action: cases.Press{}}
	expect = cases.Step{Action: cases.Expect{Text: cases.Literal("Saved")}}
	settle = cases.Step{Action: cases.Expect{Settled: true}}
	act    = cases.Step{Action: cases.Act{}}
)

func caseOf(steps ...cases.Step) *cases.Case { return &cases.Case{Steps: steps} }

func withOracle(c *cases.Case, controls ...cases.Control) *cases.Case {
	c.Oracles = []cases.Oracle{{}}
	c.Controls = controls
	return c
}

func halt(reason event.Reason) *verdict.Halt { return verdict.Stop(reason, "observed") }

func TestDecide(t *testing.T) {
	type facts = verdict.Facts
	plain := caseOf(press, expect)
	segfault := &ptydriver.Exit{Code: 139, Signal: syscall.SIGSEGV}
	crashed := []verdict.Ending{{Unchecked: segfault, Unexpected: segfault, Crashed: true}}
	failed := []verdict.Ending{{Unexpected: &ptydriver.Exit{Code: 1}}}
	missing := []verdict.Ending{{
		Unchecked: &ptydriver.Exit{Code: 127}, Seen: ptydriver.Observation{Output: []byte("sh: 1: nope: not found\n")},
	}}
	standing := []event.Oracle{{Strength: event.Standing}}
	byValue := []event.Oracle{{Strength: event.ByValue}}
	controlled := withOracle(caseOf(act), cases.Control{})
	acted := []event.Goal{{Step: 1, Actions: 1}}

	for want, examples := range map[event.Reason]map[string]facts{
		"": { // a pass
			"every step held":      {Case: plain},
			"an oracle is a check": {Case: withOracle(caseOf(press)), Oracles: byValue},
			"a crash with its host lost": {
				Case: plain, Endings: []verdict.Ending{{Unexpected: segfault, Crashed: true, Lost: true}},
			},
			"work left undone": {Case: plain, LastInputStep: 1, BusyAtEnd: halt(event.StillBusy)},
			"a new value, during work": {
				Case: withOracle(caseOf(press)), Oracles: byValue, BusyAtOracles: halt(event.StillBusy),
			},
			"pixels only guide": {Case: caseOf(expect, expect), PixelSteps: []int{1}},
			"a model, checked":  {Case: controlled, Oracles: byValue, TurnedAt: 2, Goals: acted},
		},
		event.NoCheck: {
			"no step is a check":        {Case: caseOf(press)},
			"still pixels are no check": {Case: caseOf(settle), PixelSteps: []int{1}},
		},
		event.Mismatch: {
			"a step missed": {Case: plain, Stopped: halt(event.Mismatch)},
			"of two fails, the one that stopped it": {
				Case: plain, Deferred: halt(event.BaselineDiffers), Stopped: halt(event.Mismatch),
			},
		},
		event.BaselineDiffers: {
			"a snapshot differed": {Case: plain, Deferred: halt(event.BaselineDiffers)},
			"a fail comes before a later doubt": {
				Case: plain, Deferred: halt(event.BaselineDiffers), Stopped: halt(event.StillBusy),
			},
		},
		event.Touched: {
			"a touch takes a pass away": {Case: plain, Touched: true},
			"a touch takes a fail away": {Case: plain, Touched: true, Deferred: halt(event.BaselineDiffers)},
		},
		event.Interrupted: {
			"a touch and then an interrupt": {Case: plain, Touched: true, Stopped: halt(event.Interrupted)},
		},
		event.Crashed: {
			"a crash after the last check": {Case: plain, Endings: crashed},
			"a crash explains a doubt":     {Case: plain, Endings: crashed, Stopped: halt(event.StillBusy)},
		},
		event.Exited: {
			"a crash leaves a fail": {Case: plain, Endings: crashed, Stopped: halt(event.Exited)},
		},
		event.MissingProgram: {
			"a missing program is no fail": {Case: plain, Endings: missing, Stopped: halt(event.Exited)},
		},
		event.InputUnread: {
			"input left unread": {Case: plain, LastInputStep: 1, BusyAtEnd: halt(event.InputUnread)},
		},
		event.StillBusy: {
			"no change, during work": {
				Case: withOracle(caseOf(press)), Oracles: standing, BusyAtOracles: halt(event.StillBusy),
			},
		},
		event.UnexpectedExit: {
			"no change, after a failure": {
				Case: withOracle(caseOf(press)), Oracles: standing, LastInputStep: 1, Endings: failed,
			},
		},
		event.WeakEvidence: {
			"pixels have the last word": {Case: caseOf(expect, settle), PixelSteps: []int{1}},
		},
		event.ModelUnchecked: {
			"a model's word":         {Case: caseOf(act, expect), Goals: acted},
			"an oracle already true": {Case: controlled, Oracles: byValue, Goals: acted},
			"a model without a control": {
				Case: withOracle(caseOf(act)), Oracles: byValue, TurnedAt: 2, Goals: acted,
			},
			"a model that did nothing": {
				Case: controlled, Oracles: byValue, TurnedAt: 2, Goals: []event.Goal{{Step: 1}},
			},
		},
	} {
		for name, f := range examples {
			d := verdict.Decide(f)
			var reason event.Reason
			if d.Halt != nil {
				reason = d.Halt.Reason
			}
			if reason != want || (d.Strength != "") != (reason == "") {
				t.Errorf("%s: reason %q and strength %q, want reason %q", name, reason, d.Strength, want)
			}
		}
	}
}

func TestDecisionSaysWhatWeakensIt(t *testing.T) {
	plain := caseOf(press, expect)
	d := verdict.Decide(verdict.Facts{Case: plain, LastInputStep: 1, BusyAtEnd: halt(event.StillBusy)})
	if !slices.Contains(d.Constraints, verdict.EndedTooSoon) || len(d.Notes) != 1 {
		t.Errorf("a case that ended during work: %+v", d)
	}
	d = verdict.Decide(verdict.Facts{Case: plain, Deferred: halt(event.NoBaseline)})
	if d.CandidateDoubt != "" {
		t.Errorf("a candidate is in doubt because of itself: %q", d.CandidateDoubt)
	}
	d = verdict.Decide(verdict.Facts{Case: plain, Deferred: halt(event.NoBaseline), Stopped: halt(event.Mismatch)})
	if d.CandidateDoubt == "" {
		t.Error("the candidate of a failed attempt is not in doubt")
	}
}

func TestOnlyEvidenceIsAFail(t *testing.T) {
	for _, test := range []struct {
		err  error
		want event.Verdict
	}{
		{nil, event.Pass},
		{fmt.Errorf("step: %w", &ptydriver.Miss{Cause: ptydriver.WentIdle}), event.Fail},
		{&ptydriver.Miss{Cause: ptydriver.StillBusy}, event.Unobserved},
		{context.Canceled, event.Unobserved},
		{errors.New("something new"), event.Unobserved},
		{backend.ErrUnreachable, event.Blocked},
		{&os.PathError{Op: "start", Err: syscall.ENOENT}, event.Blocked},
	} {
		if got := verdict.Of(test.err, event.Internal).Verdict(); got != test.want {
			t.Errorf("%v is %s, want %s", test.err, got, test.want)
		}
	}
}

func TestSeveralResults(t *testing.T) {
	const pass, fail, unobserved = event.Pass, event.Fail, event.Unobserved
	for _, test := range []struct {
		first, second              event.Verdict
		repeated, asked, escalated event.Verdict
	}{
		{pass, pass, pass, pass, pass},
		{fail, fail, fail, fail, fail},
		{pass, fail, unobserved, fail, fail},
		{fail, pass, unobserved, fail, fail},
		{unobserved, pass, unobserved, unobserved, pass},
	} {
		first, second := event.Outcome{Verdict: test.first}, event.Outcome{Verdict: test.second}
		results := []event.Result{{Outcome: first}, {Outcome: second}}
		got := [3]event.Verdict{
			verdict.OfAttempts(event.CaseInfo{}, []event.Attempt{{Outcome: first}, {Outcome: second}}, nil).Verdict,
			verdict.OfAdapters(results, 2).Verdict,
			verdict.OfAdapters(results, 1).Verdict,
		}
		if want := [3]event.Verdict{test.repeated, test.asked, test.escalated}; got != want {
			t.Errorf("%s and then %s: repeated, asked for and escalated are %v, want %v",
				test.first, test.second, got, want)
		}
	}
}

func TestAHigherPlaneTakesAFailBack(t *testing.T) {
	on := func(plane event.Plane, v event.Verdict) (r event.Result) {
		r.Plane = plane
		r.Verdict = v
		return r
	}
	for want, results := range map[event.Verdict][]event.Result{
		event.Unobserved: {on(event.D0, event.Fail), on(event.D1, event.Pass)},
		event.Fail:       {on(event.D0, event.Fail), on(event.D1, event.Pass), on(event.D3, event.Fail)},
	} {
		for _, asked := range []int{1, len(results)} {
			if got := verdict.OfAdapters(results, asked).Verdict; got != want {
				t.Errorf("%d results, of which %d were asked for, give %s", len(results), asked, got)
			}
		}
	}
}
