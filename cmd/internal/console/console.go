// Package console reports a run as lines of text.
package console

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

// Reporter prints each case as it finishes, and then a summary.
type Reporter struct {
	// Results takes the verdicts, and Notices what is said on the side.
	Results, Notices io.Writer
	Teller           story.Teller
	// Command is how to call assay on this project, such as "assay -C tests".
	// Without it no commands are suggested.
	Command string
	// Flags are those that a rerun needs to be driven the same way, each after a space.
	Flags string

	tally event.Tally
	// run is empty if it is not stored.
	run string
	// told holds the build failures that have been told in full.
	told map[event.Location]bool
}

// Handle takes the next event.
func (r *Reporter) Handle(e event.Event) {
	r.tally.Add(e)
	switch e := e.(type) {
	case event.RunStarted:
		r.run, r.told = runs.Short(e.Run), map[event.Location]bool{}
	case event.Notice:
		_, _ = fmt.Fprintln(r.Notices, "assay: "+ink.Plain(e.Message))
		if e.Unstored {
			r.run = ""
		}
	case event.CaseFinished:
		r.print(r.Tell(&e.Result))
	case event.RunFinished:
		r.summarize(r.tally.Report())
	}
}

// Recount tells of a run that is over.
func (r *Reporter) Recount(report event.Report) {
	r.Handle(event.RunStarted{Run: report.Run})
	for _, notice := range report.Notices {
		r.Handle(event.Notice{Message: notice})
	}
	for i := range report.Cases {
		r.print(r.Tell(&report.Cases[i]))
	}
	r.summarize(report)
}

func (r *Reporter) print(lines []string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(r.Results, strings.Join(lines, "\n")+"\n") // the exit code still tells
	}
}

// Tell returns a result's lines. Cases that an interrupt kept from starting are
// left to the summary.
func (r *Reporter) Tell(result *event.Result) []string {
	t, f := r.Teller, result.Failure
	lines := append([]string{t.Heading(result)}, t.Legs(result)...)
	switch {
	case neverStarted(result):
		return nil
	case result.Diagnosis != nil:
		return r.tellDiagnosis(result)
	case f == nil:
		return slices.Concat(lines, t.Evidence(result, false), t.Remarks(&result.Outcome))
	case result.Reason == event.BuildFailed && r.told[f.Location]:
		return lines
	case result.Reason == event.BuildFailed && r.told != nil:
		r.told[f.Location] = true
	}
	lines = slices.Concat(lines, t.Failure(&result.Outcome), t.Evidence(result, false), t.Remarks(&result.Outcome))
	if r.Command == "" {
		return lines
	}
	id, plain := story.Quote(result.ID), t
	plain.Width = 0 // a command must stay in one piece
	if r.run != "" && (f.Step > 0 || f.Oracle > 0) {
		lines = append(lines, plain.Field("inspect", fmt.Sprintf("%s show %s %s", r.Command, r.run, id))...)
	}
	for _, s := range result.Snapshots {
		if s.Reviewable() {
			lines = append(lines, plain.Field("review", r.Command+" baseline diff "+story.Quote(s.String()))...)
		}
	}
	if result.Flaky {
		lines = append(lines, plain.Field("diagnose", r.Command+" stress --shake --id "+id+r.Flags)...)
	}
	if result.Counted && result.Reason != event.MarkedBlocked {
		lines = append(lines, plain.Field("rerun", r.Command+" run --id "+id+r.Flags)...)
	}
	return lines
}

func (r *Reporter) tellDiagnosis(result *event.Result) []string {
	d, id, plain := result.Diagnosis, story.Quote(result.ID), r.Teller
	plain.Width = 0
	lines := append([]string{r.Teller.Heading(result)}, flake.Tell(r.Teller, d)...)
	if len(d.Conditions) > 1 {
		lines = append(lines, plain.Field("seed", fmt.Sprint(d.Seed))...)
	}
	if r.run != "" && d.Fail > 0 {
		lines = append(lines, plain.Field("inspect", fmt.Sprintf("%s show %s %s --attempt %d", r.Command, r.run, id, d.Fail))...)
	}
	if replay := flake.ReplayCommand(result.ID, d); replay != "" {
		lines = append(lines, plain.Field("replay", r.Command+" "+replay)...)
	}
	return lines
}

func neverStarted(r *event.Result) bool {
	return r.Reason == event.Interrupted && r.DurationMS == 0 && (r.Failure == nil || r.Failure.Step == 0)
}

// summarize prints a run's last line, after a reminder of what did not pass.
func (r *Reporter) summarize(report event.Report) {
	const mostListed = 20
	var listed []string
	unrun, more, candidates := 0, 0, 0
	for i := range report.Cases {
		for _, s := range report.Cases[i].Snapshots {
			if s.Reviewable() {
				candidates++
			}
		}
		switch result := &report.Cases[i]; {
		case neverStarted(result):
			unrun++
		case result.Verdict == event.Pass || !result.Counted || len(report.Cases) == 1:
		case len(listed) == mostListed:
			more++
		default:
			listed = append(listed, fmt.Sprintf("  %s %s  %s", ink.Mark(result.Verdict), ink.Plain(result.ID), ink.Faint(string(result.Reason))))
		}
	}
	if more > 0 {
		listed = append(listed, fmt.Sprintf("  and %d more", more))
	}
	if candidates > 0 && r.Command != "" {
		listed = append(listed, fmt.Sprintf("  %s to decide on: %s review", ink.Count(candidates, "candidate"), ink.Plain(r.Command)))
	}
	if report.Interrupted {
		listed = append(listed, fmt.Sprintf("  interrupted, with %s not run", ink.Count(unrun, "case")))
	}
	which := "run " + runs.Short(report.Run)
	if report.Run == "" {
		which = "merged from " + ink.Count(len(report.Runs), "run")
	} else if report.Shard != nil {
		which += ", shard " + report.Shard.String()
	}
	last := fmt.Sprintf("%s  %s  %s", ink.Word(report.Verdict), story.Counts(report.Cases), ink.Faint("in "+ink.Millis(report.DurationMS)+", "+which))
	r.print(append(append([]string{""}, listed...), last))
}
