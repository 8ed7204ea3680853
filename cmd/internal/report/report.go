// Package report writes a run, or several that were merged, for other programs and for browsers.
// Whatever a target wrote stays text in each.
package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

// Source is what to report on.
type Source struct {
	event.Report
	// Root is the project's, which has the baselines.
	Root string
	// RunOf returns the run that has a case's evidence.
	RunOf func(id string) runs.Run
	// Bundles names the file that each run is packed in, by the run's id.
	Bundles map[string]string
	// Flags are those that a rerun needs, each after a space. They are not known of a stored run.
	Flags *string
}

// plain takes the styles off lines that are safe already.
func plain(lines ...string) string { return ansi.Strip(strings.Join(lines, "\n")) }

// tell is a result's story, without its heading.
func tell(r *event.Result) string {
	var t story.Teller
	lines := slices.Concat(t.Legs(r), t.Failure(&r.Outcome), t.Evidence(r, false), t.Remarks(&r.Outcome))
	if r.Diagnosis != nil {
		lines = append(flake.Tell(t, r.Diagnosis), lines...)
	}
	return plain(lines...)
}

// gist is why an outcome is no pass, on one line.
func gist(o *event.Outcome) string {
	f := cmp.Or(o.Failure, &event.Failure{Observed: o.Reason.Info().Meaning})
	text := f.Observed
	if f.Expected != "" {
		text = "expected " + f.Expected + "; " + text
	}
	return ink.Safe(strings.Join(strings.Fields(text), " "))
}

// place is where a result went wrong, or else where its case is.
func place(r *event.Result) event.Location {
	if r.Failure != nil && r.Failure.File != "" {
		return r.Failure.Location
	}
	return r.Location
}

// gravestFirst puts what needs a look on top, and what does not count last.
func gravestFirst(results []event.Result) []event.Result {
	rank := func(r event.Result) int {
		if !r.Counted {
			return len(event.Verdicts())
		}
		return slices.Index(event.Verdicts(), r.Verdict)
	}
	return slices.SortedStableFunc(slices.Values(results), func(a, b event.Result) int { return rank(a) - rank(b) })
}

func troubled(results []event.Result) []event.Result {
	return slices.DeleteFunc(gravestFirst(results), func(r event.Result) bool { return !r.Counted || r.Verdict == event.Pass })
}

const nothingCounted = "no case counted, so nothing is proved"
