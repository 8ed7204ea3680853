package terminal

import (
	"fmt"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// describeMoving names the cells that move by themselves, and spells the mask that hides them.
func describeMoving(regions []screen.Rect) string {
	span := func(noun string, first, n int) string {
		if n == 1 {
			return fmt.Sprintf("%s %d", noun, first+1)
		}
		return fmt.Sprintf("%ss %d to %d", noun, first+1, first+n)
	}
	var places, masks []string
	for _, r := range regions {
		places = append(places, span("row", r.Row, r.Rows)+", "+span("column", r.Col, r.Cols))
		mask := fmt.Sprintf("{region: {row: %d, col: %d, rows: %d, cols: %d}}", r.Row+1, r.Col+1, r.Rows, r.Cols)
		masks = append(masks, mask)
	}
	return fmt.Sprintf("cells move with no input at %s; a snapshot can hide them with mask: [%s]",
		strings.Join(places, " and at "), strings.Join(masks, ", "))
}

// noteMoving names moving cells in the result, once. They were found in a region of the screen.
func (t *Terminal) noteMoving(regions []screen.Rect, within screen.Rect) {
	if len(regions) == 0 || t.notedMoving {
		return
	}
	t.notedMoving = true
	t.Record.NoteStep(describeMoving(shifted(regions, within)))
}

// shifted turns blocks of a region into blocks of the screen.
func shifted(blocks []screen.Rect, region screen.Rect) []screen.Rect {
	moved := make([]screen.Rect, len(blocks))
	for i, r := range blocks {
		moved[i] = screen.Rect{Row: r.Row + region.Row, Col: r.Col + region.Col, Rows: r.Rows, Cols: r.Cols}
	}
	return moved
}
