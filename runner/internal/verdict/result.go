package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// This file makes one result of several attempts.

// WorthRetrying leaves out what another attempt cannot change, and what must not happen twice because
// it is not known how it ended.
func WorthRetrying(o event.Outcome) bool {
	settled := []event.Reason{
		event.NoCheck, event.NoBaseline, event.BaselineEdited, event.InputImpossible, event.Touched, event.Internal,
		event.OutcomeUnknown, event.Interrupted, event.ControlNotFailed, event.ModelUnchecked,
	}
	return (o.Verdict == event.Fail || o.Verdict == event.Unobserved) && !slices.Contains(settled, o.Reason)
}

// OfAttempts makes one result of a case's attempts on one adapter, with some notes before their own. An
// interrupted attempt disagrees with none of the others, but keeps the case from passing.
func OfAttempts(info event.CaseInfo, attempts []event.Attempt, notes []string) event.Result {
	result := event.Result{CaseInfo: info, Outcome: attempts[len(attempts)-1].Outcome}
	if i := slices.IndexFunc(attempts, func(a event.Attempt) bool { return a.Verdict != event.Pass }); i >= 0 {
		result.Outcome = attempts[i].Outcome
	}
	result.DurationMS = 0
	result.Leaked = nil
	result.Notes = slices.Concat(notes, result.Notes)
	counts := map[event.Verdict]int{}
	for _, a := range attempts {
		result.DurationMS += a.DurationMS
		result.Leaked = append(result.Leaked, a.Leaked...)
		if a.Reason != event.Interrupted {
			counts[a.Verdict]++
		}
	}
	if len(counts) <= 1 {
		return result
	}
	var tally []string
	for _, v := range event.Verdicts() {
		if counts[v] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[v], v))
		}
	}
	result.Verdict = event.Unobserved
	result.Reason = event.Disagreement
	result.Flaky = true
	result.Notes = append([]string{"its attempts disagree: " + strings.Join(tally, ", ")}, result.Notes...)
	return result
}

// OfAdapters makes one result of a case's results on several adapters. The first ones were asked for,
// and the gravest of those decides. The rest are escalations.
func OfAdapters(results []event.Result, asked int) event.Result {
	decides := results[0]
	if len(results) == 1 {
		return decides
	}
	var legs []event.Leg
	var verdicts []event.Verdict
	var words []string
	var total int64
	for i, r := range results {
		escalated := i >= asked
		if !escalated && r.Verdict.Graver(decides.Verdict) || escalated && overrules(r, decides) {
			decides = r
		}
		if r.Verdict != event.Blocked && r.Reason != event.Interrupted && !slices.Contains(verdicts, r.Verdict) {
			verdicts = append(verdicts, r.Verdict)
		}
		total += r.DurationMS
		legs = append(legs, event.Leg{
			Adapter: r.Adapter, Plane: r.Plane, Session: r.Session, Escalated: escalated, Outcome: r.Outcome,
		})
		words = append(words, fmt.Sprintf("%s on %s", r.Verdict, r.Adapter))
	}
	if decides.Verdict == event.Fail && contradicted(results) {
		decides.Verdict = event.Unobserved
		decides.Reason = event.Contradicted
	}
	decides.Legs = legs
	decides.DurationMS = total
	decides.Disagree = len(verdicts) > 1
	if decides.Disagree {
		decides.Notes = slices.Concat([]string{"its adapters disagree: " + strings.Join(words, ", ")}, decides.Notes)
	}
	return decides
}

// contradicted reports whether the case passed on a plane above all those on which it failed.
func contradicted(results []event.Result) bool {
	highest := map[event.Verdict]event.Plane{}
	for _, r := range results {
		highest[r.Verdict] = max(highest[r.Verdict], r.Plane)
	}
	return highest[event.Pass] > highest[event.Fail]
}

// overrules reports whether the result on a dearer plane replaces the one so far. A pass does so only
// where the cheaper planes had no evidence, so it never turns a fail into a pass.
func overrules(dearer, soFar event.Result) bool {
	if dearer.Verdict == event.Fail {
		return soFar.Verdict != event.Fail
	}
	open := soFar.Verdict == event.Unobserved && !soFar.Flaky
	return open && (dearer.Verdict == event.Pass || dearer.Flaky)
}

// ControlFailed reports whether a known-bad control failed where it must, and says what it did.
func ControlFailed(c cases.Control, o event.Outcome) (failed bool, observed string) {
	if i := slices.IndexFunc(o.Goals, func(g event.Goal) bool { return g.Step == c.Step && g.Objected }); i >= 0 {
		return true, fmt.Sprintf("the model objected at step %d: %s", c.Step, o.Goals[i].Said)
	}
	if o.Verdict == event.Pass {
		return false, "it passed, so the case cannot tell good from bad"
	}
	f := o.Failure
	where := ""
	if f.Step > 0 {
		where = fmt.Sprint(" at step ", f.Step)
	} else if f.Oracle > 0 {
		where = fmt.Sprint(" at oracle ", f.Oracle)
	}
	if o.Verdict != event.Fail {
		return false, fmt.Sprintf("it was %s%s: %s", o.Verdict, where, f.Observed)
	}
	return failedInPlace(c, o), fmt.Sprintf("it failed%s: %s", where, f.Observed)
}

func failedInPlace(c cases.Control, o event.Outcome) bool {
	switch {
	case c.Step > 0 || o.Failure.Step > 0:
		return o.Failure.Step == c.Step
	case c.Oracle == 0:
		return o.Failure.Oracle > 0
	}
	own := slices.DeleteFunc(slices.Clone(o.Oracles), func(one event.Oracle) bool { return one.Step > 0 })
	return c.Oracle <= len(own) && own[c.Oracle-1].Verdict == event.Fail
}
