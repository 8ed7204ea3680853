// Package story puts a result into words, the same for the console and the
// workbench. Its lines are styled, and safe to print.
package story

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Teller lays lines out for one place.
type Teller struct {
	// Width is where text wraps, or 0 for nowhere. Screens are never wrapped.
	Width int
	// Indent goes before every line.
	Indent string
	// Path turns a path from the project's root into one for the reader. It may be nil.
	Path func(string) string
}

const labelWidth = 10

// Field writes a label and its text.
func (t Teller) Field(label, text string) []string {
	if text == "" {
		return nil
	}
	width := 0
	if t.Width > 0 {
		width = max(t.Width-len(t.Indent)-labelWidth, labelWidth)
	}
	lines := ink.Wrap(text, width)
	for i := range lines {
		lines[i] = t.Indent + ink.Fit(ink.Faint(label), labelWidth) + lines[i]
		label = ""
	}
	return lines
}

// Place writes a location.
func (t Teller) Place(l event.Location) string {
	if t.Path != nil {
		l.File = t.Path(l.File)
	}
	return l.String()
}

// Where says at which line and step a failure came.
func (t Teller) Where(f *event.Failure) string {
	where := t.Place(f.Location)
	if f.Step > 0 {
		where += fmt.Sprintf("  step %d of %d", f.Step, f.Steps)
	}
	if f.Oracle > 0 {
		where += fmt.Sprintf("  oracle %d", f.Oracle)
	}
	if f.StepName != "" {
		where += " (" + f.StepName + ")"
	}
	return where
}

// Heading is a result on one line.
func (t Teller) Heading(r *event.Result) string {
	line := ink.Word(r.Verdict) + " " + ink.Strong(r.ID)
	switch {
	case r.Verdict == event.Pass && len(r.Attempts) > 1:
		line += "  " + ink.Faint(ink.Count(len(r.Attempts), "attempt")+", "+ink.Millis(r.DurationMS))
	case r.Verdict == event.Pass:
		line += "  " + ink.Faint(ink.Millis(r.DurationMS))
	case r.Failure != nil && r.Failure.File != "":
		line += "  " + ink.Plain(t.Where(r.Failure))
	}
	if r.Verdict != event.Pass && r.Verdict != event.Fail {
		line += "  " + ink.Of(r.Verdict)(string(r.Reason))
	}
	if !r.Counted {
		line += "  " + ink.Faint("(not counted)")
	}
	return line
}

// Failure tells what was expected and what was seen.
func (t Teller) Failure(o *event.Outcome) []string {
	f := o.Failure
	if f == nil {
		return nil
	}
	var lines []string
	add := func(more []string) { lines = append(lines, more...) }
	for _, via := range f.Via {
		add(t.Field("used at", t.Place(via)))
	}
	add(t.Field("expected", f.Expected))
	add(t.Field("observed", f.Observed))
	add(t.Field("detail", f.Detail))
	add(t.Field("nearest", f.Nearest))
	add(t.Field("changed", strings.Join(f.Changes, "\n")))
	if f.Screen != nil {
		add(t.Screen(f.Terminal, f.Screen))
	}
	if f.Page != nil {
		add(t.Page(f.Page, f.Nearest+f.Expected))
	}
	for _, log := range f.Logs {
		add(t.Log(log))
	}
	if f.Page != nil {
		add(t.File("picture", f.Page.Picture))
	}
	add(t.File("diff", f.Diff))
	add(t.Field("advice", o.Reason.Info().Advice))
	return lines
}

// Remarks tells what did not decide the verdict but should be known.
func (t Teller) Remarks(o *event.Outcome) []string {
	const mostLeaks = 10
	var lines []string
	for _, note := range o.Notes {
		lines = append(lines, t.Field("note", note)...)
	}
	for _, p := range o.Leaked[:min(len(o.Leaked), mostLeaks)] {
		lines = append(lines, t.Field("leaked", fmt.Sprintf("%s (pid %d, ended by teardown)", p.Command, p.Pid))...)
	}
	if more := len(o.Leaked) - mostLeaks; more > 0 {
		lines = append(lines, t.Field("leaked", fmt.Sprintf("and %d more", more))...)
	}
	for _, constraint := range o.Constraints {
		lines = append(lines, t.Field("limit", constraint)...)
	}
	return lines
}

// Counts writes how many counted results have each verdict, and how many are not
// counted.
func Counts(results []event.Result) string {
	counts, uncounted := map[event.Verdict]int{}, 0
	for i := range results {
		if results[i].Counted {
			counts[results[i].Verdict]++
		} else {
			uncounted++
		}
	}
	var parts []string
	for _, v := range event.Verdicts() {
		if counts[v] > 0 {
			parts = append(parts, ink.Of(v)(fmt.Sprintf("%d %s", counts[v], v)))
		}
	}
	if uncounted > 0 {
		parts = append(parts, fmt.Sprintf("%d not counted", uncounted))
	}
	return strings.Join(parts, ", ")
}

var plainWord = regexp.MustCompile(`^[\w./:=,@%+-]+$`)

// Quote makes text one word of a shell command.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
