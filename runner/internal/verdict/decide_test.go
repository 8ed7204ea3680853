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

	// A pass has no reason.
	for name, test := range map[string]struct {
		facts  facts
		reason event.Reason
	}{
		"every step held":      {facts{Case: plain}, ""},
		"no step is a check":   {facts{Case: caseOf(press)}, event.NoCheck},
		"an oracle is a check": {facts{Case: withOracle(caseOf(press)), Oracles: byValue}, ""},
		"a step missed":        {facts{Case: plain, Stopped: halt(event.Mismatch)}, event.Mismatch},
		"a snapshot differed":  {facts{Case: plain, Deferred: halt(event.BaselineDiffers)}, event.BaselineDiffers},
		"a fail comes before a later doubt": {
			facts{Case: plain, Deferred: halt(event.BaselineDiffers), Stopped: halt(event.StillBusy)}, event.BaselineDiffers,
		},
		"of two fails, the one that stopped it": {
			facts{Case: plain, Deferred: halt(event.BaselineDiffers), Stopped: halt(event.Mismatch)}, event.Mismatch,
		},

		"a touch takes a pass away": {facts{Case: plain, Touched: true}, event.Touched},
		"and a fail":                {facts{Case: plain, Touched: true, Deferred: halt(event.BaselineDiffers)}, event.Touched},
		"but not an interrupt":      {facts{Case: plain, Touched: true, Stopped: halt(event.Interrupted)}, event.Interrupted},

		"a crash after the last check": {facts{Case: plain, Endings: crashed}, event.Crashed},
		"a crash explains a doubt":     {facts{Case: plain, Endings: crashed, Stopped: halt(event.StillBusy)}, event.Crashed},
		"a crash leaves a fail":        {facts{Case: plain, Endings: crashed, Stopped: halt(event.Exited)}, event.Exited},
		"a crash with its host lost": {
			facts{Case: plain, Endings: []verdict.Ending{{Unexpected: segfault, Crashed: true, Lost: true}}}, "",
		},
		"a missing program is no fail": {
			facts{Case: plain, Endings: missing, Stopped: halt(event.Exited)}, event.MissingProgram,
		},

		"input left unread": {facts{Case: plain, LastInputStep: 1, BusyAtEnd: halt(event.InputUnread)}, event.InputUnread},
		"work left undone":  {facts{Case: plain, LastInputStep: 1, BusyAtEnd: halt(event.StillBusy)}, ""},
		"no change, during work": {
			facts{Case: withOracle(caseOf(press)), Oracles: standing, BusyAtOracles: halt(event.StillBusy)}, event.StillBusy,
		},
		"a new value, during work": {
			facts{Case: withOracle(caseOf(press)), Oracles: byValue, BusyAtOracles: halt(event.StillBusy)}, "",
		},
		"no change, after a failure": {
			facts{Case: withOracle(caseOf(press)), Oracles: standing, LastInputStep: 1, Endings: failed}, event.UnexpectedExit,
		},

		"pixels have the last word": {facts{Case: caseOf(expect, settle), PixelSteps: []int{1}}, event.WeakEvidence},
		"pixels only guide":         {facts{Case: caseOf(expect, expect), PixelSteps: []int{1}}, ""},
		"still pixels are no check": {facts{Case: caseOf(settle), PixelSteps: []int{1}}, event.NoCheck},

		"a model's word":         {facts{Case: caseOf(act, expect), Goals: acted}, event.ModelUnchecked},
		"a model, checked":       {facts{Case: controlled, Oracles: byValue, TurnedAt: 2, Goals: acted}, ""},
		"an oracle already true": {facts{Case: controlled, Oracles: byValue, Goals: acted}, event.ModelUnchecked},
		"a model without a control": {
			facts{Case: withOracle(caseOf(act)), Oracles: byValue, TurnedAt: 2, Goals: acted}, event.ModelUnchecked,
		},
		"a model that did nothing": {
			facts{Case: controlled, Oracles: byValue, TurnedAt: 2, Goals: []event.Goal{{Step: 1}}}, event.ModelUnchecked,
		},
	} {
		d := verdict.Decide(test.facts)
		var reason event.Reason
		if d.Halt != nil {
			reason = d.Halt.Reason
		}
		if reason != test.reason || (d.Strength != "") != (reason == "") {
			t.Errorf("%s: reason %q and strength %q, want reason %q", name, reason, d.Strength, test.reason)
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
			t.Errorf("%s and then %s: repeated, asked for and escalated are %v, want %v", test.first, test.second, got, want)
		}
	}
}
