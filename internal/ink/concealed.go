package ink

import (
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

// Concealed returns a row with blanks in place of the text that its program hid. The style alone would not keep
// that text hidden: it is lost in plain text, and many terminals ignore it.
func Concealed(row screen.Row) screen.Row {
	hidden := func(c screen.Cell) bool { return c.Style.Attrs&screen.Hidden != 0 }
	if !slices.ContainsFunc(row.Cells, hidden) {
		return row
	}
	row.Cells = slices.Clone(row.Cells)
	for x, c := range row.Cells {
		if hidden(c) {
			row.Cells[x] = screen.Cell{Text: " ", Style: c.Style}
		}
	}
	return row
}
