package layout

import (
	"errors"
	"regexp"
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

// openList finds a list that has no border, by its selection.
func openList(f *screen.Frame, panes []*Pane) (*Pane, error) {
	rows := rowsOf(f, screen.Rect{Rows: f.Size.Rows, Cols: f.Size.Cols}, panes)
	paper := commonPaper(rows)
	rows = withoutBars(f, rows, paper)
	chosen, doubt := findSelection(f, rows, paper)
	if doubt != "" {
		return nil, errors.New("the selection cannot be told: " + doubt)
	}
	if len(chosen) == 0 {
		return nil, errors.New("no line is highlighted or pointed at")
	}
	at := slices.IndexFunc(rows, func(r row) bool { return r.y == chosen[0] })
	from, to := listEnd(f, rows, at, -1, paper), listEnd(f, rows, at, 1, paper)
	inside := screen.Rect{Row: rows[from].y, Rows: rows[to].y - rows[from].y + 1, Cols: f.Size.Cols}
	hides := func(p *Pane) bool { return p.box.top <= rows[to].y+1 && p.box.bottom >= rows[from].y && p.box.left > 0 }
	items := itemsOf(rows[from:to+1], chosen)
	more := slices.ContainsFunc(panes, hides) || countOnRule(rows) > len(items)
	faint := mayBeDecoration(f, rows[from:to+1], chosen, paper)
	return &Pane{Inside: inside, Items: items, more: more, faint: faint}, nil
}

// withoutBars leaves out the highlighted rows at the very bottom, which give a status or keys. It leaves out the
// top row too, if that is highlighted as one of those is, or if some other row is.
func withoutBars(f *screen.Frame, rows []row, on paper) []row {
	const bottomRows = 2
	highlighted := where(rows, func(r row) bool { return r.isHighlighted(on) })
	bars := where(highlighted, func(r row) bool { return r.y >= f.Size.Rows-bottomRows && r.y > bottomRows })
	if len(highlighted) > 0 && highlighted[0].y == 0 {
		top := highlighted[0]
		alike := func(r row) bool {
			return paperOf(r.cells[r.indent()].Style) == paperOf(top.cells[top.indent()].Style)
		}
		if len(highlighted) > len(bars)+1 || slices.ContainsFunc(bars, alike) {
			bars = append(bars, top)
		}
	}
	// A list that reaches the bottom can have its selection there, which a pointer then tells.
	pointed, _ := pointedRows(f, rows)
	return where(rows, func(r row) bool {
		return !slices.Contains(numbers(bars), r.y) || slices.Contains(numbers(pointed), r.y)
	})
}

var asciiHeading = regexp.MustCompile(`^--+ .* -{5,}$`)

// listEnd goes up or down from the selection, and returns the last row that belongs to its list. The list goes
// on past an empty row, if the next is indented as the selection is.
func listEnd(f *screen.Frame, rows []row, selected, step int, on paper) int {
	pointed, _ := pointedRows(f, rows)
	isPointed := func(r row) bool { return slices.Contains(numbers(pointed), r.y) }
	chosen := rows[selected]
	indent := chosen.indent()
	margin := isPointed(chosen) && chosen.marker() == indent
	if margin {
		indent = chosen.textStart()
	}
	end := selected
	for i := selected + step; i >= 0 && i < len(rows) && rows[i].y == rows[i-step].y+step; i += step {
		r := rows[i]
		switch {
		case r.isEmpty():
			continue
		case isPointed(r):
		case r.isRule(f), r.isPrompt(f), r.isHighlighted(on), r.text() == "~", asciiHeading.MatchString(r.text()):
			return end
		case margin && r.indent() < indent && r.marker() < 0, i != end+step && r.indent() != indent:
			return end
		case isPointed(chosen) && r.marker() >= 0 && r.indent() <= chosen.indent() && !r.hasItemMark(chosen):
			return end
		}
		end = i
	}
	return end
}

// hasItemMark reports whether the sign before a row's text is one that items have, and not that of a question.
func (r row) hasItemMark(chosen row) bool {
	return r.marker() == chosen.marker() &&
		!slices.Contains([]string{"?", "◆", "◇", "✔", "$"}, r.cells[r.marker()].Text)
}
