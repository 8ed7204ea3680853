package layout

import (
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// mayBeDecoration reports whether all that marks the chosen row is something that also decorates rows which are not
// selected: the sign of a closed folder, or a grey stripe in a list too short to have a second stripe.
func mayBeDecoration(f *screen.Frame, rows []row, chosen []int, on paper) bool {
	const mostRows = 4 // three and a heading
	at := slices.IndexFunc(rows, func(r row) bool { return slices.Contains(chosen, r.y) })
	if at < 0 {
		return false
	}
	r := rows[at]
	isStripe := func(s screen.Style) bool {
		return paperOf(s) != on && s.Attrs&(screen.Inverse|screen.Bold) == 0 && isGrey(s.BG)
	}
	short := len(where(rows, func(r row) bool { return !r.isEmpty() })) <= mostRows
	if r.isBoldThrough() || r.isHighlighted(on) && (!short || !r.mostly(isStripe)) {
		return false
	}
	if _, pointers := pointedRows(f, rows); pointers == 1 {
		return isOneOf(folds, r.cells[r.indent()])
	}
	return r.isHighlighted(on)
}

// isGrey allows for the tint that themes give their greys.
func isGrey(c screen.Color) bool {
	const tint = 32
	rgb := c.Components()
	return slices.Max(rgb[:])-slices.Min(rgb[:]) <= tint
}

// MayBeDecoration reports whether the selected item could instead be a striped row or a closed folder. One frame cannot
// tell. It is a selection if it has moved since an earlier sight of the pane, which may be nil.
func (p *Pane) MayBeDecoration(earlier *Pane) bool {
	if earlier == nil || !p.faint {
		return p.faint
	}
	isSelected := func(item Item) bool { return item.Selected }
	was := slices.IndexFunc(earlier.Items, isSelected)
	moved := was >= 0 && was != slices.IndexFunc(p.Items, isSelected)
	sameItems := slices.EqualFunc(earlier.Items, p.Items, func(a, b Item) bool { return unmarked(a) == unmarked(b) })
	return !moved || !sameItems
}

func unmarked(item Item) string { return strings.TrimLeft(item.Text, folds+" ") }
