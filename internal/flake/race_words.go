package flake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// This file says which two calls changed places.

const raceRemedy = "The fault is the program's: what it does depends on the order in which its threads or processes " +
	"get to run. Mend it so that either order works. If both outcomes are right, have the case accept both."

// race names the two operations that changed places.
func (q *inquiry) race() string {
	if !q.shownBy(event.HoldCall) {
		return ""
	}
	outcome := "fails"
	attempt := q.failures[0]
	if q.matters.helps != nil {
		outcome = "passes"
		attempt = q.passes[0]
	}
	at := heldIn(attempt)
	if at < 0 {
		return ""
	}
	q.Evidence = slices.Insert(q.Evidence, 0, "it "+outcome+" "+describeOrder(attempt.Calls, at))
	if q.matters.helps != nil {
		return raceRemedy
	}
	return raceRemedy + " Check the fix with the replay."
}

// Swapped returns the call that an attempt held and the one that overtook it, or as many of those as
// there are.
func Swapped(a *runs.Attempt) (sites []string) {
	if at := heldIn(a); at >= 0 {
		sites = append(sites, a.Calls[at].Site)
		if other, found := overtaker(a.Calls, at); found {
			sites = append(sites, other.Site)
		}
	}
	return sites
}

// overtaker picks, of the calls that were begun during a hold, the one that most likely matters: the first
// on a file that the held process uses too, or else the first that another process could notice.
func overtaker(calls []event.Call, at int) (best event.Call, found bool) {
	held := calls[at]
	used := map[string]bool{}
	for _, c := range calls {
		if c.Pid == held.Pid && onFile(c) {
			used[c.Shared] = true
		}
	}
	bestScore := 0
	for _, c := range calls[at+1:] {
		if c.Thread == held.Thread || c.AtUS > held.AtUS+held.HeldUS {
			break
		}
		score := 0
		switch {
		case used[c.Shared] || held.Shared != "" && c.Shared == held.Shared ||
			c.Verb == event.Sends && c.Object == held.Object:
			score = 4
		case c.Verb == held.Verb && c.Object == held.Object:
			score = 3
		case c.Verb == event.Exits:
			score = 2
		case c.Verb != event.Handles && c.Verb != event.Sleeps && c.Verb != event.Waits:
			score = 1
		}
		if score > bestScore {
			best = c
			bestScore = score
		}
	}
	return best, bestScore > 0
}

// DescribeCall puts a call in words, as in "`git add` creates .git/index.lock".
func DescribeCall(c event.Call) string { return "`" + c.Process + "` " + deed(c) }

func deed(c event.Call) string {
	object := c.Object
	if c.Verb == event.Starts {
		object = "`" + object + "`"
	}
	words := strings.TrimSpace(string(c.Verb) + " " + object)
	if c.Nth > 1 {
		words += " again"
	}
	return words
}

// describeOrder says what happened while a call was held, as a clause that follows "it fails".
func describeOrder(calls []event.Call, at int) string {
	held := calls[at]
	other, found := overtaker(calls, at)
	madeByHeld := func(c event.Call) bool {
		return c.Pid == held.Pid && c.Verb == event.Creates && c.Shared == other.Shared
	}
	switch {
	case !found:
		return "if there is a delay just before " + DescribeCall(held)
	case other.Pid == held.Pid:
		return fmt.Sprintf("when `%s` %s before another of its threads %s", other.Process, deed(other), deed(held))
	case other.Process == held.Process:
		return fmt.Sprintf("when `%s` %s before another of its processes %s", other.Process, deed(other), deed(held))
	case other.Verb == event.Creates && strings.Contains(other.Object, "lock") &&
		slices.ContainsFunc(calls[:at], madeByHeld):
		return fmt.Sprintf("when `%s` runs while `%s` holds %s", other.Process, held.Process, other.Object)
	}
	return fmt.Sprintf("when %s before %s", DescribeCall(other), DescribeCall(held))
}
