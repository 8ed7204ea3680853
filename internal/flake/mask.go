package flake

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// measuredTime matches a duration or a time of day, after a word that says that it was measured. Only those
// get a mask. Any other number, such as a total or a setting, may be what the snapshot is there to check.
var measuredTime = regexp.MustCompile(`(?i)\b(in|took|elapsed|duration|time|at)(:?) +` +
	`(?:\d+(?:\.\d+)? ?([mµun]?s|seconds?)\b|\d\d?:\d\d(?::\d\d)?)`)

// timeMasks returns a pattern for each measured time that a text has exactly one of.
func timeMasks(text string) (patterns []string) {
	for _, m := range measuredTime.FindAllStringSubmatch(text, -1) {
		pattern := `\b` + m[1] + m[2] + ` +\d+(?:\.\d+)? ?(?:[mµun]?s|seconds?)\b`
		if m[3] == "" {
			pattern = `\b` + m[1] + m[2] + ` +\d\d?:\d\d(?::\d\d)?`
		}
		if len(regexp.MustCompile(pattern).FindAllString(text, -1)) == 1 {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// timeVaries finds that a snapshot differs from its baseline in nothing but a time, which takes several values.
func (q *inquiry) timeVaries() string {
	first := q.failures[0]
	if len(q.passes) == 0 || first.Reason != event.BaselineDiffers || len(first.Snapshots) == 0 {
		return ""
	}
	name := first.Snapshots[len(first.Snapshots)-1].Name
	for _, pattern := range timeMasks(strings.Join(q.judged(q.failed[0]), "\n")) {
		mended := func(a *runs.Attempt) bool { return q.maskMends(&a.Outcome, pattern) }
		values := map[string]bool{}
		for _, a := range q.all.where(mended) {
			values[a.Failure.Changes[0]] = true
		}
		if len(values) < 2 || len(q.failures.where(mended)) < len(q.failures) {
			continue
		}
		q.amendment = &cases.Amendment{Snapshot: name, Mask: pattern}
		q.say("failures differ from the baseline only in a time: %s", first.Failure.Changes[0])
		return fmt.Sprintf("If that time is measured, and not a setting, give the snapshot %s the mask %s, "+
			"and approve it again.", name, cases.RegexMask(pattern))
	}
	return ""
}

// maskMends reports whether an attempt failed on a snapshot that, with a mask, is the same as its baseline.
func (q *inquiry) maskMends(o *event.Outcome, pattern string) bool {
	if o.Reason != event.BaselineDiffers || len(o.Snapshots) == 0 || len(o.Failure.Changes) == 0 {
		return false
	}
	last := o.Snapshots[len(o.Snapshots)-1]
	taken, err := golden.Queue{Root: q.root}.Open(last)
	approved := golden.Load(runner.BaselineOf(q.c, last.Name)).Approved()
	if err != nil || approved == nil {
		return false
	}
	masks := []golden.Mask{{Pattern: regexp.MustCompile(pattern)}}
	return !taken.With(masks).Vacuous() && golden.Compare(approved.With(masks), taken.With(masks)).Same()
}
