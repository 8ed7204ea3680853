package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// Legs tells how a case went on each of several adapters.
func (t Teller) Legs(r *event.Result) []string {
	var lines []string
	label := "adapters"
	for _, leg := range r.Legs {
		text := fmt.Sprintf("%s %s (%s): %s", ink.Symbol(leg.Verdict), leg.Adapter, leg.Plane, leg.Verdict)
		if leg.Escalated {
			text += ", by escalation"
		}
		if f := leg.Failure; f != nil && leg.Adapter != r.Adapter {
			if f.Step > 0 {
				text += fmt.Sprintf(", at step %d", f.Step)
			}
			text += "; " + f.Observed
		} else if f != nil {
			text += ", as told here"
		}
		lines, label = append(lines, t.Field(label, text)...), ""
	}
	return lines
}

// Page draws a page's tree in a box. Of a long one it keeps the part around some text.
func (t Teller) Page(p *event.Page, around string) []string {
	const mostLines = 40
	lines, from := strings.Split(p.Tree, "\n"), 0
	if _, quoted, ok := strings.Cut(around, `"`); ok {
		quoted, _, _ = strings.Cut(quoted, `"`)
		from = slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, quoted) }) - mostLines/2
	}
	from = max(min(from, len(lines)-mostLines), 0)
	rows, title := []string{ink.Faint(p.URL)}, "page"
	if p.URL == "" {
		rows, title = nil, "tree"
	}
	if from > 0 {
		rows = append(rows, ink.Faint("⋮ "+ink.Count(from, "line")))
	}
	for _, line := range lines[from:min(from+mostLines, len(lines))] {
		rows = append(rows, ink.Plain(line))
	}
	if more := len(lines) - from - mostLines; more > 0 {
		rows = append(rows, ink.Faint("⋮ "+ink.Count(more, "line")))
	}
	for i := range rows {
		if room := t.Width - len(t.Indent) - 4; t.Width > 0 {
			rows[i] = ink.Clip(rows[i], max(room, labelWidth))
		}
	}
	return t.Box(title, rows)
}

// File names a file of the project's. Its path stays in one piece.
func (t Teller) File(label, path string) []string {
	if t.Width = 0; t.Path != nil && path != "" {
		path = t.Path(path)
	}
	return t.Field(label, path)
}
