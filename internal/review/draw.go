package review

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/ptydriver/screen"
)

// Side is one of the two snapshots in a comparison.
type Side uint8

// The sides.
const (
	Old Side = iota
	New
)

var (
	red, green, yellow = screen.Palette(1), screen.Palette(2), screen.Palette(3)
	// What was taken out and put in differ by more than colour.
	removed = screen.Style{FG: red, Attrs: screen.Inverse | screen.Strike}
	added   = screen.Style{FG: green, Attrs: screen.Inverse}
	dimmed  = screen.Style{Attrs: screen.Faint}
)

// Plain returns a side's rows exactly as they are.
func (c *Comparison) Plain(side Side) []screen.Row {
	if side == Old && c.Before != nil {
		return c.Before.Rows()
	}
	return c.After.Rows()
}

func restyle(row *screen.Row, span golden.Span, style func(screen.Style) screen.Style) {
	for len(row.Cells) < span.To {
		row.Cells = append(row.Cells, screen.Blank)
	}
	for x := span.From; x < span.To; x++ {
		row.Cells[x].Style = style(row.Cells[x].Style)
	}
}

func always(s screen.Style) func(screen.Style) screen.Style {
	return func(screen.Style) screen.Style { return s }
}

// Mark is a run of cells that differ from the other side.
type Mark struct {
	Row int
	golden.Span
	// OnlyStyle says that the text is the same. Cursor says that it is the cursor that differs.
	OnlyStyle, Cursor bool
}

// Marks returns all that changed on a side.
func (c *Comparison) Marks(side Side) (marks []Mark) {
	rows, others := c.Plain(side), c.Plain(1-side)
	for _, change := range c.Diff.Changes {
		if change.Pair < 0 {
			continue
		}
		pair := c.Diff.Pairs[change.Pair]
		y, span := pair.Old, change.Old
		otherY, otherSpan := pair.New, change.New
		if side == New {
			y, otherY = otherY, y
			span, otherSpan = otherSpan, span
		}
		if y >= 0 {
			sameText := otherY >= 0 && textIn(rows[y], span) == textIn(others[otherY], otherSpan)
			marks = append(marks, Mark{Row: y, Span: span, OnlyStyle: sameText, Cursor: change.Where == "cursor"})
		}
	}
	return marks
}

// Marked returns a side's rows in their own styles, with changed text marked. Text that
// only changed style is left as it is, since that is what there is to see.
func (c *Comparison) Marked(side Side) []screen.Row {
	rows, style := c.Plain(side), removed
	if side == New {
		style = added
	}
	for _, mark := range c.Marks(side) {
		if !mark.OnlyStyle && !mark.Cursor {
			restyle(&rows[mark.Row], mark.Span, always(style))
		}
	}
	return rows
}

func textIn(row screen.Row, s golden.Span) string {
	return screen.Row{Cells: row.Cells[min(s.From, len(row.Cells)):min(s.To, len(row.Cells))]}.String()
}

// Overlay returns the new snapshot dimmed, with only the changed cells standing out.
// Where something was taken out and nothing put in its place, that shows too.
func (c *Comparison) Overlay() []screen.Row {
	old, fresh := c.Plain(Old), c.Plain(New)
	rows := make([]screen.Row, len(c.Diff.Pairs))
	for i, pair := range c.Diff.Pairs {
		if pair.New >= 0 {
			rows[i] = fresh[pair.New]
			restyle(&rows[i], golden.Span{To: len(rows[i].Cells)}, always(dimmed))
		}
	}
	for _, change := range c.Diff.Changes {
		if change.Pair < 0 {
			continue
		}
		row, pair := &rows[change.Pair], c.Diff.Pairs[change.Pair]
		style := added
		if pair.Old >= 0 && textIn(old[pair.Old], change.Old) == textIn(*row, change.New) {
			style.FG = yellow
		}
		restyle(row, change.New, always(style))
		if pair.Old >= 0 && textIn(*row, change.New) == "" && textIn(*row, change.Old) == "" {
			restyle(row, change.Old, always(removed))
			for x := change.Old.From; x < change.Old.To; x++ {
				row.Cells[x].Text = old[pair.Old].At(x).Text
			}
		}
	}
	return rows
}

// Unified returns the changed rows, old above new, with a little of what is around
// them. Its lines are styled and safe to print.
func (c *Comparison) Unified() []string {
	const context = 2
	pairs, old, fresh := c.Diff.Pairs, c.Marked(Old), c.Marked(New)
	width := len(strconv.Itoa(max(len(old), len(fresh))))
	line := func(sign string, style ink.Style, rows []screen.Row, y int) string {
		return style(fmt.Sprintf("%s%*d│", sign, width, y+1)) + rows[y].ANSI()
	}
	var lines []string
	skipped := false
	for i, pair := range pairs {
		near := slices.ContainsFunc(pairs[max(i-context, 0):min(i+context+1, len(pairs))], func(p golden.Pair) bool { return p.Changed })
		if c.Before == nil { // all of it is new, and only runs of empty rows are left out
			near = len(fresh[i].Cells) > 0 || i > 0 && i+1 < len(fresh) && len(fresh[i-1].Cells) > 0 && len(fresh[i+1].Cells) > 0
		}
		if !near {
			skipped = true
			continue
		}
		if skipped && len(lines) > 0 {
			lines = append(lines, ink.Faint(fmt.Sprintf(" %*s", width, "⋮")))
		}
		skipped = false
		switch {
		case c.Before == nil:
			lines = append(lines, line("+", ink.Good, fresh, i))
		case !pair.Changed:
			lines = append(lines, line(" ", ink.Faint, fresh, pair.New))
		default:
			if pair.Old >= 0 {
				lines = append(lines, line("-", ink.Bad, old, pair.Old))
			}
			if pair.New >= 0 {
				lines = append(lines, line("+", ink.Good, fresh, pair.New))
			}
		}
	}
	return lines
}

// Draw returns the rows of the first sample that have cells which vary, with those marked.
func (s *Stability) Draw() []string {
	rows := s.Samples[0].Rows()
	varies := map[int]bool{}
	for _, p := range s.Varying {
		varies[p.Row] = true
		restyle(&rows[p.Row], golden.Span{From: p.Col, To: p.Col + 1}, always(screen.Style{FG: yellow, Attrs: screen.Inverse}))
	}
	var lines []string
	for y, row := range rows {
		if !varies[y] {
			continue
		}
		carets := make([]screen.Cell, len(row.Cells))
		for x := range carets {
			if carets[x] = screen.Blank; slices.Contains(s.Varying, screen.Point{Row: y, Col: x}) {
				carets[x].Text = "^"
			}
		}
		lines = append(lines, ink.Faint(fmt.Sprintf("%3d│", y+1))+row.ANSI(), "    "+ink.Doubt(screen.Row{Cells: carets}.String()))
	}
	return lines
}

// Tell puts the check's result in lines, with text wrapped to a width if that is not 0.
func (s *Stability) Tell(width int) []string {
	const mostChanges = 10
	var lines []string
	say := func(style ink.Style, format string, args ...any) {
		for _, line := range ink.Wrap(fmt.Sprintf(format, args...), width) {
			lines = append(lines, style(line))
		}
	}
	switch n := len(s.Samples); {
	case n < 2:
		say(ink.Doubt, "%s was reached in only %d of %d attempts, so nothing is known", s.Ref, n, s.Tries)
		return lines
	case s.Stable():
		say(ink.Good, "%s was the same in %s", s.Ref, ink.Count(n, "attempt"))
		return lines
	default:
		say(ink.Doubt, "%s varied over %s", s.Ref, ink.Count(n, "attempt"))
	}
	lines = append(lines, s.Draw()...)
	for _, change := range s.Changes[:min(len(s.Changes), mostChanges)] {
		say(ink.Faint, "  %s", change)
	}
	for _, mask := range s.Masks {
		say(ink.Accent, "  mask: %s", mask)
	}
	if !s.Enough {
		say(ink.Plain, "  Masks cannot hide all of this: all of the text varies, or rows, the cursor or the size do. Make the program's output steady, or take a snapshot of a region.")
	}
	return lines
}

// StateStyle returns the colour of a baseline's state.
func StateStyle(s golden.State) ink.Style {
	return map[golden.State]ink.Style{golden.Approved: ink.Good, golden.Missing: ink.Faint, golden.Edited: ink.Doubt, golden.Damaged: ink.Bad}[s]
}

// TellVersion puts a log entry, less its reason, on one line.
func TellVersion(v golden.Version) string {
	number := ink.Accent(fmt.Sprintf("v%d", v.Number))
	if v.Damage != nil {
		return number + "  " + ink.Bad("damaged: "+v.Damage.Error())
	}
	action, how := string(v.Action), "not interactive"
	if v.Restores > 0 {
		action += fmt.Sprintf(" v%d", v.Restores)
	}
	if v.Interactive {
		how = "interactive"
	}
	if v.Run != "" {
		how += ", run " + runs.Short(v.Run)
	}
	return fmt.Sprintf("%s  %s  %s by %s  %s", number, v.Time.Local().Format("2006-01-02 15:04"), ink.Plain(action), ink.Strong(v.By), ink.Faint(how))
}

// VersionChange says what a version of a history changed.
func VersionChange(history []golden.Version, i int) string {
	if history[i].Snapshot == nil || i == 0 || history[i-1].Snapshot == nil {
		return ""
	}
	return golden.Compare(history[i-1].Snapshot, history[i].Snapshot).Summary(true)
}
