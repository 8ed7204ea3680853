package layout

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/screen"
)

// This file decides which of a pane's rows are its items.

func (p *Pane) read(f *screen.Frame) {
	rows := rowsOf(f, p.Inside, p.inner)
	paper := commonPaper(rows)
	rows = p.takeButtons(rows, paper)
	border := p.box
	if p.list != (box{}) {
		border = p.list
		rows = rowsOf(f, border.inside(), nil)
		paper = commonPaper(rows)
	}
	scrolls := removeScrollbar(rows)
	matches := countOnRule(rows)
	rows = withoutSurroundings(f, rows)
	chosen, doubt := findSelection(f, rows, paper)
	if len(p.Buttons) > 0 && p.list == (box{}) && len(chosen) > 0 { // a dialog's question is set apart from its list
		rows = blockAround(rows, chosen[0])
	}
	p.doubt = doubt
	p.faint = mayBeDecoration(f, rows, chosen, paper)
	p.Items = itemsOf(rows, chosen)
	p.more = matches > len(p.Items) || p.hasMore(f, border, scrolls, rows)
}

func itemsOf(rows []row, chosen []int) (items []Item) {
	for _, r := range rows {
		if !r.isEmpty() {
			text := strings.TrimRight(r.text(), " │") // a thin scrollbar
			items = append(items, Item{Text: text, Row: r.y, Selected: slices.Contains(chosen, r.y)})
		}
	}
	return items
}

// withoutSurroundings leaves out the rules, and a single row beyond one that is a prompt or a line of status.
func withoutSurroundings(f *screen.Frame, rows []row) (kept []row) {
	for i, r := range rows {
		ruled := func(j int) bool { return j >= 0 && j < len(rows) && rows[j].isRule(f) }
		alone := i == 0 && ruled(1) || i == len(rows)-1 && ruled(i-1)
		// A rule that joins the border sets a footer apart.
		footer := i > 2 && glyphArms[firstRune(f.At(screen.Point{Row: r.y - 1, Col: r.col - 1}))].has(vertical|right)
		if !ruled(i) && (!alone || !r.hasCursor(f) && !strings.HasPrefix(r.text(), ">") && !footer) {
			kept = append(kept, r)
		}
	}
	return kept
}

// blockAround returns the rows that no empty row parts from one of them.
func blockAround(rows []row, y int) []row {
	from := slices.IndexFunc(rows, func(r row) bool { return r.y == y })
	to := from + 1
	for from > 0 && !rows[from-1].isEmpty() {
		from--
	}
	for to < len(rows) && !rows[to].isEmpty() {
		to++
	}
	return rows[from:to]
}

// hasMore reports whether a scrollbar or a count says that some items are out of sight.
func (p *Pane) hasMore(f *screen.Frame, border box, scrollsInside bool, rows []row) bool {
	if border == (box{}) || len(rows) == 0 {
		return scrollsInside
	}
	labels := p.footer
	if border != p.box {
		g := newGrid(f)
		labels = slices.Concat(g.labels(border.top, border), g.labels(border.bottom, border))
	}
	for _, l := range labels {
		if m := position.FindStringSubmatch(l.String()); m != nil {
			total, err := strconv.Atoi(m[1])
			return err != nil || total > len(p.Items)
		}
	}
	thumb := func(y int) bool { return isThumb(f, y, border) }
	full := !rows[len(rows)-1].isEmpty()
	if m := positionInTitle.FindStringSubmatch(p.Title); m != nil && full {
		total, err := strconv.Atoi(m[1])
		return err != nil || total > len(p.Items)
	}
	if scrollsInside {
		return full
	}
	return slices.ContainsFunc(rows, func(r row) bool { return thumb(r.y) }) && (full || !thumb(border.top+1))
}

// isThumb reports whether the right side of a border has a scrollbar's thumb in a row.
func isThumb(f *screen.Frame, y int, b box) bool {
	side := f.At(screen.Point{Row: y, Col: b.right})
	blockBorder := isOneOf("▌▐", f.At(screen.Point{Row: y, Col: b.left}))
	return isScrollGlyph(side) && !blockBorder
}

var button = pattern.Lazy(`<[^<>]*\pL[^<>]*>|\[[ <][^\[\]]*\pL[^\[\]]*[ >]\]`)

// takeButtons reads the last row with anything in it as buttons, if it has nothing else, and returns the others.
func (p *Pane) takeButtons(rows []row, paper paper) []row {
	last := len(rows) - 1
	for last >= 0 && rows[last].isEmpty() {
		last--
	}
	if last < 1 {
		return rows
	}
	r := rows[last]
	texts := button().FindAllString(r.text(), -1)
	// A single item may have brackets, but does not stand in the middle.
	if len(texts) < 2 && r.indent() < 2 || strings.TrimSpace(button().ReplaceAllString(r.text(), "")) != "" {
		return rows
	}
	from := 0
	for _, text := range texts {
		from += slices.IndexFunc(r.cells[from:], isInk)
		to := min(from+len(screen.CellsOf(text, screen.Style{})), len(r.cells))
		p.Buttons = append(p.Buttons, Item{
			Text: strings.Trim(text, "<>[] "), Row: r.y, Selected: row{cells: r.cells[from:to]}.isHighlighted(paper),
		})
		from = to
	}
	if !slices.ContainsFunc(p.Buttons, func(b Item) bool { return !b.Selected }) && len(p.Buttons) > 1 {
		for i := range p.Buttons { // that is just how buttons look here
			p.Buttons[i].Selected = false
		}
	}
	return rows[:last]
}
