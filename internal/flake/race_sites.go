package flake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// This file chooses the order in which calls are held.

// likeness is what the calls have in common that a site tells apart only by their count.
func likeness(c event.Call) event.Call {
	return event.Call{Process: c.Process, Verb: c.Verb, Object: c.Object}
}

// contestedSites returns the sites whose count runs over several threads, as with two copies of one command.
// Which thread's call such a site names can itself depend on the race.
func contestedSites(calls []event.Call) map[string]bool {
	firstThread := map[event.Call]int{}
	several := map[event.Call]bool{}
	for _, c := range calls {
		if thread, seen := firstThread[likeness(c)]; !seen {
			firstThread[likeness(c)] = c.Thread
		} else if thread != c.Thread {
			several[likeness(c)] = true
		}
	}
	contested := map[string]bool{}
	for _, c := range calls {
		contested[c.Site] = several[likeness(c)]
	}
	return contested
}

// rankSites orders the calls that two attempts both made, the likeliest side of a race first.
func rankSites(calls, again []event.Call, suspect span) []string {
	const firstFew = 4 // of many like calls, the first few and the last stand for all
	users := map[string]map[int]bool{}
	counts := map[event.Call]int{}
	contested := contestedSites(calls)
	for _, c := range calls {
		counts[likeness(c)]++
		if users[c.Shared] == nil {
			users[c.Shared] = map[int]bool{}
		}
		users[c.Shared][c.Thread] = true
	}
	steady := map[string]bool{}
	for _, c := range again {
		steady[c.Site] = true
	}
	calls = slices.DeleteFunc(slices.Clone(calls), func(c event.Call) bool {
		return !steady[c.Site] || c.Nth > firstFew && c.Nth < counts[likeness(c)]
	})
	slices.Reverse(calls) // what comes late is nearest to the failure
	rank := func(c event.Call) int {
		const inSpan = 2
		score := suspicion(c, len(users[c.Shared]) > 1)
		if suspect.fromUS <= c.AtUS && c.AtUS <= suspect.toUS {
			score += inSpan
		}
		score *= 2
		if contested[c.Site] { // among equals, a site that always names the same call makes the better replay
			score--
		}
		return score
	}
	slices.SortStableFunc(calls, func(a, b event.Call) int { return cmp.Compare(rank(b), rank(a)) })
	sites := make([]string, len(calls))
	for i, c := range calls {
		sites[i] = c.Site
	}
	return sites
}

func onFile(c event.Call) bool {
	return strings.HasPrefix(c.Shared, "/") && c.Object != event.TheTerminal
}

// suspicion scores a call. shared says that another thread uses what it acts on.
func suspicion(c event.Call, shared bool) int {
	switch {
	case onFile(c) && shared:
		return 4
	case c.Object == event.APipe || c.Object == event.ASocket || c.Object == event.TheTerminal && shared:
		return 3
	case c.Verb == event.Exits || c.Verb == event.Starts || c.Verb == event.Binds:
		return 2
	case c.Verb == event.Handles:
		return 0
	}
	return 1
}

// span is a time within an attempt.
type span struct{ fromUS, toUS int64 }

// suspectSpan is when a watched pass did the step in which the control's failures first look different, counted
// from the input before that step. It is empty if the control has no failure.
func (s *stress) suspectSpan(watched *runs.Attempt) span {
	if len(s.control.failures()) == 0 {
		return span{}
	}
	q := &inquiry{stress: s}
	q.study(s.control.failures(), s.control.passes())
	step := q.failed[0].Moments[timeline.Part(q.failed[0], q.passed...).Moment].Step
	if step < 1 || step > len(watched.Steps) {
		return span{}
	}
	q.step = step
	suspect := span{toUS: watched.Steps[step-1].EndUS}
	if input := q.lastInputStep(); input > 0 {
		suspect.fromUS = watched.Steps[input-1].StartUS
	}
	return suspect
}
