package tui

import (
	"slices"

	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

// withStructure redraws a screen to show what was found on it. Borders are cyan, or green and bold with the focus.
// Items are plain, a selection is inverse, and all else is faint.
func withStructure(f *screen.Frame) *screen.Frame {
	const green, cyan = 2, 6
	structure := layout.Of(f)
	panes := structure.Panes
	if list, err := structure.List(); err == nil && !slices.Contains(panes, list) {
		panes = append([]*layout.Pane{list}, panes...)
	}
	f = painted(f, screen.Rect{}, screen.Style{Attrs: screen.Faint})
	for _, p := range panes {
		r := p.Inside
		border := screen.Style{FG: screen.Palette(cyan)}
		if focused, _ := structure.HasFocus(p); focused {
			border = screen.Style{FG: screen.Palette(green), Attrs: screen.Bold}
		}
		if slices.Contains(structure.Panes, p) {
			f = painted(f, around(r), border)
		}
		f = painted(f, r, screen.Style{Attrs: screen.Faint})
		for _, item := range p.Items {
			var style screen.Style
			if item.Selected {
				style.Attrs = screen.Inverse
			}
			f = painted(f, screen.Rect{Row: item.Row, Col: r.Col, Rows: 1, Cols: r.Cols}, style)
		}
	}
	return f
}

// around returns a block with its border, which may lie off the screen at the top or the left.
func around(r screen.Rect) screen.Rect {
	row, col := max(r.Row-1, 0), max(r.Col-1, 0)
	return screen.Rect{Row: row, Col: col, Rows: r.Row + r.Rows + 1 - row, Cols: r.Col + r.Cols + 1 - col}
}

// painted returns a frame with a block of it in one style.
func painted(f *screen.Frame, r screen.Rect, style screen.Style) *screen.Frame {
	r, _ = r.Clip(f.Size)
	out := *f
	out.Rows = slices.Clone(f.Rows)
	for y := r.Row; y < r.Row+r.Rows; y++ {
		cells := slices.Clone(f.Rows[y].Cells)
		for x := r.Col; x < min(r.Col+r.Cols, len(cells)); x++ {
			hidden := cells[x].Style.Attrs & screen.Hidden
			cells[x].Style = style
			cells[x].Style.Attrs |= hidden
		}
		out.Rows[y].Cells = cells
	}
	return &out
}
