package flake

import (
	"fmt"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

// ReplayCommand returns the arguments with which assay repeats a diagnosis's smallest
// disturbance, or "" if it has none.
func ReplayCommand(id string, d *event.Diagnosis) string {
	if d.Smallest == nil {
		return ""
	}
	return fmt.Sprintf("stress --id %s --replay %s", story.Quote(id), story.Quote(d.Smallest.String()))
}

// Tell puts a diagnosis in lines: the cause and its remedy first, then what they rest on.
func Tell(t story.Teller, d *event.Diagnosis) []string {
	style := ink.Doubt
	if d.Cause == event.NoFailure {
		style = ink.Good
	}
	lines := []string{t.Indent + ink.Fit(ink.Faint("cause"), 10) + style(string(d.Cause))}
	lines = append(lines, t.Field("remedy", d.Remedy)...)
	lines = append(lines, t.Field("evidence", strings.Join(d.Evidence, "\n"))...)
	if d.Smallest != nil {
		lines = append(lines, t.Field("smallest", d.Smallest.Describe())...)
	}
	if d.Patch != nil {
		lines = append(lines, tellPatch(t, d.Patch)...)
	}
	if d.Parting != "" {
		lines = append(lines, t.Field("they part", fmt.Sprintf("attempts %d and %d, at %s", d.Pass, d.Fail, d.Parting))...)
	}
	var clusters []string
	for _, c := range d.Clusters {
		clusters = append(clusters, fmt.Sprintf("%d %s", c.Count, c.Signature))
	}
	return append(append(lines, t.Field("failures", strings.Join(clusters, "\n"))...), TellRates(t, d.Conditions)...)
}

// tellPatch gives the rates, and the changed lines.
func tellPatch(t story.Teller, p *event.Patch) []string {
	const header = 2
	lines := t.Field("patch", fmt.Sprintf("%d of %d attempts failed before it, and %d of %d with it",
		p.Before.Failures, p.Before.Attempts, p.After.Failures, p.After.Attempts))
	for _, line := range strings.Split(p.Diff, "\n")[header:] {
		switch {
		case strings.HasPrefix(line, "+"):
			lines = append(lines, t.Indent+ink.Fit("", 10)+ink.Good(line))
		case strings.HasPrefix(line, "-"):
			lines = append(lines, t.Indent+ink.Fit("", 10)+ink.Bad(line))
		case strings.HasPrefix(line, " "):
			lines = append(lines, t.Indent+ink.Fit("", 10)+ink.Faint(line))
		}
	}
	return lines
}

// TellRates lists each condition's failure rate.
func TellRates(t story.Teller, conditions []event.Condition) []string {
	var lines []string
	label := "failed"
	for _, c := range conditions {
		line := t.Indent + ink.Fit(ink.Faint(label), 10) + ink.Fit(ink.Plain(string(c.Shake)), 12)
		switch rate := fmt.Sprintf("%3d/%-3d %3d%%", c.Failures, c.Attempts, 100*c.Failures/max(c.Attempts, 1)); {
		case c.Skipped != "":
			line += ink.Faint(" not tried: " + c.Skipped)
		case c.Matters:
			line += ink.Doubt(rate + "  matters")
		default:
			line += rate
		}
		lines = append(lines, line)
		label = ""
	}
	return lines
}
