package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

func (p *casesPage) preview(width int) []string {
	switch row := p.selected(); {
	case row.key == "":
		return ink.Wrap("No case matches the filter. Press Escape to clear it.", width)
	case row.key == mistakesKey:
		return p.w.previewMistakes(width)
	case row.group:
		return p.w.previewGroup(row)
	default:
		return p.w.previewCase(row.cases[0], width)
	}
}

// styled wraps text and styles each line.
func styled(style ink.Style, text string, width int) []string {
	if text == "" {
		return nil
	}
	lines := ink.Wrap(text, width)
	for i := range lines {
		lines[i] = style(lines[i])
	}
	return lines
}

func (w *workbench) previewMistakes(width int) []string {
	const most = 200
	lines := styled(ink.Faint, "Cases with mistakes are not listed. Press e to mend the first.", width)
	for _, problem := range w.project.problems[:min(len(w.project.problems), most)] {
		problem.Pos.File = w.project.loaded.Rel(problem.Pos.File)
		lines = slices.Concat(lines, []string{"", ink.Strong(problem.Pos.String())}, styled(ink.Bad, problem.Message, width), styled(ink.Accent, problem.Hint, width))
	}
	return lines
}

func (w *workbench) previewGroup(group *node) []string {
	const most = 200
	count := func(v event.Verdict, n int) string { return fmt.Sprint(n, " ", cmp.Or(v, "not run")) }
	lines := []string{w.tally(group.cases, ", ", count), ""}
	listed := 0
	for _, verdict := range []event.Verdict{event.Fail, event.Blocked, event.Unobserved, "", event.Pass} {
		for _, c := range group.cases {
			if listed == most {
				return append(lines, ink.Faint(fmt.Sprintf("and %d more", len(group.cases)-most)))
			}
			if w.project.verdict(c) == verdict {
				listed++
				lines = append(lines, w.symbol(c)+" "+ink.Plain(c.ID))
			}
		}
	}
	return lines
}

func (w *workbench) previewCase(c *cases.Case, width int) []string {
	t := story.Teller{Width: width}
	about := append([]string{fmt.Sprintf("%s:%d", w.project.loaded.Rel(c.Pos.File), c.Pos.Line)}, strings.Fields(c.Priority)...)
	for _, tag := range c.Tags {
		about = append(about, "#"+tag)
	}
	lines := slices.Concat(styled(ink.Plain, c.Scenario, width), styled(ink.Faint, strings.Join(about, "  "), width), w.tellStanding(c, width), []string{""})

	past, current := w.project.result(c)
	switch {
	case current:
		lines = append(lines, tellResult(t, past)...)
		lines = append(lines, w.gallery.inPreview(pictureOf(past.Failure), width)...)
	case past.Verdict != "":
		lines = append(lines, styled(ink.Faint, fmt.Sprintf("Changed since its last verdict, which was %s. Press r to run it.", past.Verdict), width)...)
	default:
		lines = append(lines, ink.Faint("Not run yet. Press r to run it."))
	}
	lines = append(lines, "")
	if c.Trigger.Run != nil {
		lines = append(lines, ink.Clip(ink.Faint("   $ ")+ink.Plain(c.Trigger.Run.String()), width))
	} else if !c.Trigger.Page.URL.IsZero() {
		lines = append(lines, ink.Clip(ink.Faint("   → ")+ink.Plain(c.Trigger.Page.URL.String()), width))
	}
	for i, step := range c.Steps {
		var verdict event.Verdict
		if current {
			verdict = stepVerdict(&past.Outcome, i+1, step)
		}
		kind, rest, _ := strings.Cut(step.Summary, " ")
		line := fmt.Sprintf("%s%s %s %s", ink.Mark(verdict), ink.Faint(fmt.Sprintf("%3d", i+1)), ink.Accent(kind), ink.Plain(rest))
		if step.Name != "" {
			line += "  " + ink.Faint(step.Name)
		}
		lines = append(lines, ink.Clip(line, width))
	}
	read := slices.DeleteFunc(slices.Clone(past.Oracles), func(o event.Oracle) bool { return o.Step > 0 || !current })
	for i, o := range c.Oracles {
		var verdict event.Verdict
		if i < len(read) {
			verdict = read[i].Verdict
		}
		lines = append(lines, ink.Clip(fmt.Sprintf("%s    %s %s", ink.Mark(verdict), ink.Accent("oracle"), ink.Plain(o.Summary)), width))
	}
	return lines
}

// stepVerdict says how a step went, as far as the outcome tells.
func stepVerdict(o *event.Outcome, number int, step cases.Step) event.Verdict {
	switch {
	case o.Failure == nil || o.Failure.Oracle > 0 || o.Reason == event.ControlNotFailed:
		return event.Pass
	case number < o.Failure.Step && !cases.Is[cases.Snapshot](step):
		return event.Pass
	case number < o.Failure.Step:
		if s, ok := step.Action.(cases.Snapshot); ok && slices.ContainsFunc(o.Snapshots, func(c event.Snapshot) bool {
			return strings.HasPrefix(c.Name+"@", s.Name+"@") && c.Outcome == golden.Matched
		}) {
			return event.Pass
		}
		return event.Unobserved
	case number == o.Failure.Step:
		return o.Verdict
	}
	return ""
}

// tellResult tells a result's whole story.
func tellResult(t story.Teller, past history.Past) []string {
	head := ink.Word(past.Verdict)
	if past.Reason != "" {
		head += " " + ink.Of(past.Verdict)(string(past.Reason))
	}
	if past.Adapter != "exec" && past.Adapter != "pty" {
		head += ink.Faint(fmt.Sprintf(" on %s (%s)", past.Adapter, past.Plane))
	}
	if !past.Counted {
		head += ink.Faint(" (not counted)")
	}
	lines := []string{head, ink.Faint(fmt.Sprintf("took %s, %s, in run %s", ink.Millis(past.DurationMS), ink.Ago(past.Started), runs.Short(past.Run)))}
	if past.Failure != nil {
		lines = append(lines, t.Field("at", t.Where(past.Failure))...)
	}
	return slices.Concat(lines, t.Legs(&past.Result), t.Failure(&past.Outcome), t.Evidence(&past.Result, true), t.Remarks(&past.Outcome))
}
