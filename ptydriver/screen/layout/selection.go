package layout

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/screen"
)

// paper is the colour behind a cell. An inverse cell has its text's.
type paper struct {
	color   screen.Color
	inverse bool
}

func paperOf(s screen.Style) paper {
	if s.Attrs&screen.Inverse != 0 {
		return paper{s.FG, true}
	}
	return paper{color: s.BG}
}

// commonPaper returns the background that most cells have. In a tie, the
// terminal's own is taken for it.
func commonPaper(rows []row) (common paper) {
	counts := map[paper]int{}
	for _, r := range rows {
		for _, c := range r.cells {
			if c != (screen.Cell{}) {
				counts[paperOf(c.Style)]++
			}
		}
	}
	for p, n := range counts {
		tied := n == counts[common] && common != (paper{}) && (p == paper{} || p.color < common.color)
		if !p.inverse && (n > counts[common] || tied) {
			common = p
		}
	}
	return common
}

// mostly reports whether at least half of the row's characters are drawn in some way.
func (r row) mostly(is func(screen.Style) bool) bool {
	all, so := 0, 0
	for _, c := range r.cells {
		if isInk(c) && glyphArms[firstRune(c)] != vertical {
			all++
			if is(c.Style) {
				so++
			}
		}
	}
	return all > 0 && 2*so >= all
}

func (r row) isHighlighted(on paper) bool {
	return r.mostly(func(s screen.Style) bool { return paperOf(s) != on })
}

// isBoldThrough reports whether a row is bold to its very end, blanks and all.
func (r row) isBoldThrough() bool {
	return !r.isEmpty() && !isInk(r.cells[len(r.cells)-1]) &&
		!slices.ContainsFunc(r.cells, func(c screen.Cell) bool { return c.Style.Attrs&screen.Bold == 0 })
}

// isHeading reports whether a highlighted row looks like the head of a table: in capitals, or in several colours.
func (r row) isHeading(on paper) bool {
	papers := map[screen.Color]bool{}
	letters, capitals := 0, 0
	for _, c := range r.cells {
		if p := paperOf(c.Style); p != on && !p.inverse {
			papers[p.color] = true
		}
		if letter := firstRune(c); unicode.IsLetter(letter) {
			letters++
			if unicode.IsUpper(letter) {
				capitals++
			}
		}
	}
	return len(papers) > 1 || letters > 8 && 3*capitals > 2*letters
}

var (
	word        = pattern.Lazy(`\pL\pL`)
	columnNames = pattern.Lazy(`^[\p{Lu}%#/_-]{2,}(?: +[\p{Lu}%#/_-]+)+$`)
)

// hasBadge reports whether a row's highlight begins only after some word.
func (r row) hasBadge(on paper) bool {
	from := slices.IndexFunc(r.cells, func(c screen.Cell) bool { return isInk(c) && paperOf(c.Style) != on })
	return from > 0 && word().MatchString(row{cells: r.cells[:from]}.text())
}

// hasCursorElsewhere reports whether the cursor is on the text of a row that is indented like the given one, as
// in an editor that highlights a match.
func hasCursorElsewhere(f *screen.Frame, rows []row, highlighted row) bool {
	return slices.ContainsFunc(rows, func(r row) bool {
		return r.y != highlighted.y && r.hasCursor(f) && !r.isPrompt(f) && r.indent() == highlighted.indent()
	})
}

// findSelection returns the rows of the one selected item. If there are several, it says why it returns none.
func findSelection(f *screen.Frame, rows []row, on paper) (chosen []int, doubt string) {
	highlighted := where(rows, func(r row) bool { return r.isHighlighted(on) && !r.hasBadge(on) })
	for len(highlighted) > 1 && highlighted[0].isHeading(on) {
		highlighted = highlighted[1:]
	}
	if len(highlighted) == 1 && highlighted[0].y == rows[0].y && columnNames().MatchString(rows[0].text()) {
		highlighted = nil
	}
	if len(highlighted) == 0 && len(rows) > 0 { // the first row may be the head of a table
		highlighted = where(rows[1:], row.isBoldThrough)
	}
	pointed, pointers := pointedRows(f, rows)
	switch {
	case len(highlighted) == 1 && pointers == 1 && pointed[0].y != highlighted[0].y:
		return nil, "one line is highlighted, and another is pointed at"
	case len(highlighted) == 1 && pointers != 1 && hasCursorElsewhere(f, rows, highlighted[0]):
		return nil, "one line is highlighted, and the cursor is on another"
	case len(highlighted) == 1:
		return numbers(highlighted), ""
	case pointers == 1:
		return numbers(pointed), ""
	case len(highlighted) > 1:
		return nil, fmt.Sprintf("%d lines are highlighted", len(highlighted))
	case pointers > 1:
		return nil, fmt.Sprintf("%d lines are pointed at", pointers)
	}
	return numbers(oddColorOut(rows)), ""
}

func where(rows []row, keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

func numbers(rows []row) (ys []int) {
	for _, r := range rows {
		ys = append(ys, r.y)
	}
	return ys
}

// oddColorOut returns the one row that is all in a colour, among several that are all in no colour. The first
// row counts only if it is indented as the others are, and neither bold nor underlined, as a heading would be.
func oddColorOut(rows []row) []row {
	const fewest = 3
	rows = where(rows, func(r row) bool { return !r.isEmpty() })
	inked := func(r row, is func(screen.Style) bool) bool {
		return !slices.ContainsFunc(r.cells, func(c screen.Cell) bool { return isInk(c) && !is(c.Style) })
	}
	colored := func(s screen.Style) bool { return emphasis(screen.Style{FG: s.FG}) > 0 }
	odd := where(rows, func(r row) bool { return inked(r, colored) })
	plain := where(rows, func(r row) bool { return inked(r, func(s screen.Style) bool { return !colored(s) }) })
	if len(rows) < fewest || len(odd) != 1 || len(plain) != len(rows)-1 ||
		slices.ContainsFunc(plain, func(r row) bool { return r.indent() != odd[0].indent() }) {
		return nil
	}
	style := odd[0].cells[odd[0].indent()].Style
	if isRed(style.FG) || odd[0].y == rows[0].y && style.Attrs&(screen.Bold|screen.Underline) != 0 {
		return nil
	}
	return odd
}
