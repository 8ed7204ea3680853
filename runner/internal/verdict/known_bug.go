package verdict

import "github.com/assay/assay/runner/event"

// OfKnownBug turns the result of a case that is expected to fail round: a fail does not count, and a pass is
// reported. Any other verdict shows nothing of the bug, and counts as usual.
func OfKnownBug(r event.Result) event.Result {
	switch r.Verdict {
	case event.Fail:
		r.Counted = false
		r.Notes = append(r.Notes, "it is expected to fail, because of a known bug")
	case event.Pass:
		r.Verdict = event.Fail
		r.Reason = event.BugGone
		r.Failure = &event.Failure{
			Location: r.Location, Expected: "it to fail, because of a known bug", Observed: "every check passed",
		}
	case event.Unobserved, event.Blocked:
	}
	return r
}
