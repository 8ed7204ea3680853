package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Evidence tells what a verdict rests on: its oracles, its controls, and what the case states of
// itself. Unless in full, an oracle that held takes one line.
func (t Teller) Evidence(r *event.Result, inFull bool) []string {
	var lines []string
	for _, g := range r.Goals {
		told := fmt.Sprintf("%s, in step %d: %s, %s", g.Model, g.Step, ink.Count(g.Actions, "action"), ink.Count(g.Calls, "call"))
		if g.Said != "" {
			told += fmt.Sprintf("\nit said %q", g.Said)
		}
		lines = append(lines, t.Field("model", told)...)
	}
	for _, o := range r.Oracles {
		lines = append(lines, t.Oracle(o, inFull)...)
	}
	for _, c := range r.Controls {
		if c.Failed {
			lines = append(lines, t.Field("control", fmt.Sprintf("%s %s: %s", ink.Symbol(event.Pass), cmp.Or(c.Name, "known bad"), c.Observed))...)
		}
	}
	if r.Strength != "" && len(r.Oracles) > 0 {
		lines = append(lines, t.Field("evidence", string(r.Strength)+": "+r.Strength.Meaning())...)
	}
	if r.FoundBy.Or(event.ByText) != event.ByText {
		lines = append(lines, t.Field("found by", string(r.FoundBy))...)
	}
	if r.Fidelity != "" {
		lines = append(lines, t.Field("fidelity", string(r.Fidelity)+", "+r.Fidelity.Meaning())...)
	}
	return append(lines, t.Field("gave up", strings.Join(r.GaveUp, "\n"))...)
}

// Oracle tells what one oracle read.
func (t Teller) Oracle(o event.Oracle, inFull bool) []string {
	head := ink.Symbol(o.Verdict) + " " + cmp.Or(o.Name, o.Source)
	if o.Strength != "" {
		head += " (" + string(o.Strength) + ")"
	}
	if o.Verdict == event.Pass && !inFull {
		return t.Field("oracle", fmt.Sprintf("%s: %s, then %s", head, o.Before.Summary, o.After.Summary))
	}
	reading := func(r event.Reading) string { return strings.TrimSpace(r.Summary + "\n" + r.Excerpt) }
	return slices.Concat(t.Field("oracle", head), t.Field("  before", reading(o.Before)), t.Field("  after", reading(o.After)), t.Field("  changes", strings.Join(o.Changes, "\n")))
}
