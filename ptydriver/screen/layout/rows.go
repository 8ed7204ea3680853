package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// row is the part of a screen's row that belongs to a pane.
type row struct {
	y int
	// col is the column of its first cell.
	col   int
	cells []screen.Cell
}

// rowsOf cuts a block out of a frame, and blanks what lies in some boxes.
func rowsOf(f *screen.Frame, r screen.Rect, without []*Pane) []row {
	rows := make([]row, max(r.Rows, 0))
	for i := range rows {
		rows[i] = row{y: r.Row + i, col: r.Col, cells: make([]screen.Cell, r.Cols)}
		for x := range rows[i].cells {
			at := screen.Point{Row: r.Row + i, Col: r.Col + x}
			c := f.At(at)
			if c.Style.Attrs&screen.Hidden != 0 {
				c.Text = " "
			}
			if slices.ContainsFunc(without, func(p *Pane) bool { return p.box.has(at) }) {
				c = screen.Cell{}
			}
			rows[i].cells[x] = c
		}
	}
	return rows
}

func (b box) has(p screen.Point) bool {
	return p.Row >= b.top && p.Row <= b.bottom && p.Col >= b.left && p.Col <= b.right
}

func isInk(c screen.Cell) bool { return c.Text != " " && c.Text != "" }

func (r row) text() string { return strings.TrimSpace(screen.Row{Cells: r.cells}.String()) }

// indent is the index of the first cell with something in it, or -1.
func (r row) indent() int { return slices.IndexFunc(r.cells, isInk) }

// isEmpty reports whether a row has nothing but blanks, and the lines between columns.
func (r row) isEmpty() bool {
	return !slices.ContainsFunc(r.cells, func(c screen.Cell) bool {
		return isInk(c) && glyphArms[firstRune(c)] != vertical
	})
}

var rule = regexp.MustCompile(`^(?:(\d{1,9})/\d+(?: \(\d+\))? )?[─━═╌┄┬┴┼]{5,}$`)

// countOnRule returns how many matches a rule says that there are, or 0.
func countOnRule(rows []row) int {
	for _, r := range rows {
		if m := rule.FindStringSubmatch(r.text()); m != nil && m[1] != "" {
			count, _ := strconv.Atoi(m[1]) // it is a few digits
			return count
		}
	}
	return 0
}

// isRule reports whether a row only divides, with at most a count of matches before its line.
func (r row) isRule(f *screen.Frame) bool {
	before := glyphArms[firstRune(f.At(screen.Point{Row: r.y, Col: r.col - 1}))]
	return rule.MatchString(r.text()) ||
		before.has(loose|horizontal) && strings.Trim(r.text(), "-+=") == "" && !r.isEmpty()
}

func (r row) hasCursor(f *screen.Frame) bool {
	inside := screen.Rect{Row: r.y, Col: r.col, Rows: 1, Cols: len(r.cells)}
	return !f.Modes.Has(screen.CursorHidden) && contains(inside, f.Cursor)
}

// isPrompt reports whether a row is one that is typed into: the cursor is after all of its text.
func (r row) isPrompt(f *screen.Frame) bool {
	return r.hasCursor(f) && !slices.ContainsFunc(r.cells[f.Cursor.Col-r.col:], isInk)
}

// removeScrollbar blanks a column of scrollbar glyphs to the right of all the text, and reports whether there
// was one. A column of bars in a chart has no arrows and no track, and is not in the last column.
func removeScrollbar(rows []row) (found bool) {
	columns := map[int][]row{}
	for _, r := range rows {
		for x, c := range slices.Backward(r.cells) {
			if isScrollGlyph(c) && x > r.indent() || isScrollGlyph(c) && x == len(r.cells)-1 {
				columns[x] = append(columns[x], r)
			}
			if isInk(c) {
				break
			}
		}
	}
	for x, members := range columns {
		hasArrow := isOneOf("▲↑", members[0].cells[x])
		if len(members) > 1 && (hasArrow || x == len(members[0].cells)-1) {
			found = true
			for _, r := range members {
				r.cells[x] = screen.Cell{}
			}
		}
	}
	return found
}
