package story

import (
	"fmt"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

// Screen draws a frame in a box, less its empty rows and columns at the end, and
// with long gaps folded.
func (t Teller) Screen(name string, f *screen.Frame) []string {
	const longestGap = 3
	var rows []string
	next := 0
	for y, row := range f.Rows {
		if len(row.Cells) == 0 {
			continue
		}
		if y-next > longestGap {
			rows = append(rows, ink.Faint(fmt.Sprintf("⋮ rows %d to %d are empty", next+1, y)))
		} else {
			rows = append(rows, make([]string, y-next)...)
		}
		rows, next = append(rows, row.Concealed().ANSI()), y+1
	}
	if len(rows) == 0 {
		rows = []string{ink.Faint("(the screen is empty)")}
	}
	return t.Box(strings.TrimSpace(name+" "+f.Size.String()), rows)
}

// Log draws the end of a stream in a box.
func (t Teller) Log(log event.Log) []string {
	const frame = 4
	title, width := log.Name, 0
	if log.Truncated {
		title += ", the end"
	}
	if t.Width > 0 {
		width = max(t.Width-len(t.Indent)-frame, labelWidth)
	}
	return t.Box(title, ink.Wrap(log.Text, width))
}

// Box draws styled rows in a box. Where that would be too wide, it gives up the
// sides and the indent to leave the rows all the room there is.
func (t Teller) Box(title string, rows []string) []string {
	const narrowest = 30
	title = " " + title + " "
	width := max(ink.Width(title), narrowest)
	for _, row := range rows {
		width = max(width, ink.Width(row))
	}
	rule := func(n int) string { return strings.Repeat("─", max(n, 0)) }
	if t.Width > 0 && len(t.Indent)+width+4 > t.Width {
		top := ink.Faint("─" + title + rule(t.Width-1-ink.Width(title)))
		return append(append([]string{top}, rows...), ink.Faint(rule(t.Width)))
	}
	side := ink.Faint("│")
	lines := []string{t.Indent + ink.Faint("┌"+title+rule(width+2-ink.Width(title))+"┐")}
	for _, row := range rows {
		lines = append(lines, t.Indent+side+" "+ink.Fit(row, width)+" "+side)
	}
	return append(lines, t.Indent+ink.Faint("└"+rule(width+2)+"┘"))
}
