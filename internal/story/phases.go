package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Phases draws a summary as bars, and says what to do about each way in which it went wrong.
func (t Teller) Phases(d event.Diagnostics) []string {
	const barWidth = 10
	if len(d.Phases) == 0 {
		return nil
	}
	lines := []string{t.Indent + ink.Faint("phases, which may overlap, in "+ink.Millis(d.TotalMS))}
	var categories []event.Category
	for _, r := range d.Phases {
		filled := int(min((r.DurationMS*barWidth+d.TotalMS/2)/max(d.TotalMS, 1), barWidth))
		bar, ending := ink.Accent(strings.Repeat("▇", filled))+ink.Faint(strings.Repeat("·", barWidth-filled)), ink.Faint(string(r.Placement))
		if r.Category != "" {
			if ending = ink.Bad(string(r.Category)); !slices.Contains(categories, r.Category) {
				categories = append(categories, r.Category)
			}
		}
		lines = append(lines, fmt.Sprintf("%s%s %s %6s %s", t.Indent, ink.Fit(ink.Plain(string(r.Phase)), len(event.Observation)), bar, ink.Millis(r.DurationMS), ending))
	}
	if d.Truncated {
		lines = append(lines, t.Indent+ink.Faint(fmt.Sprintf("only the first %d were kept", event.MaxPhases)))
	}
	for _, c := range categories {
		lines = append(lines, t.Field("guidance", c.Guidance())...)
	}
	return lines
}

// Strip puts the latest phases on one line.
func Strip(records []event.PhaseRecord, width int) string {
	var words []string
	for _, r := range records {
		word := ink.Faint(string(r.Phase) + " " + ink.Millis(r.DurationMS))
		if r.Category != "" {
			word = ink.Bad(string(r.Phase) + " " + string(r.Category))
		}
		words = append(words, word)
	}
	for len(words) > 1 && ink.Width(strings.Join(words, " › ")) > width {
		words = words[1:]
	}
	return strings.Join(words, ink.Faint(" › "))
}
