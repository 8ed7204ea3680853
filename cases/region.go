package cases

import "strconv"

// Region is a block of cells. Row and Col count from 1, and a negative Row from
// the bottom. Zero Rows or Cols reach the edge. The zero Region is everything.
type Region struct{ Row, Col, Rows, Cols int }

func (r Region) isRow() bool { return r == Region{Row: r.Row, Col: 1, Rows: 1} }

var regionTable = table[Region]{what: "a region", fields: []field[Region]{
	bind("row", "number", "Its first row, from 1, or from -1 at the bottom. The default is 1.", (*decoder).row, func(r *Region) *int { return &r.Row }),
	bind("col", "number", "Its first column, from 1. The default is 1.", between(1, maxSide), func(r *Region) *int { return &r.Col }),
	bind("rows", "number", "Its height. The default reaches the bottom.", between(1, maxSide), func(r *Region) *int { return &r.Rows }),
	bind("cols", "number", "Its width. The default reaches the right edge.", between(1, maxSide), func(r *Region) *int { return &r.Cols }),
}, instead: map[string]string{
	"x": "write col", "y": "write row", "left": "write col", "top": "write row",
	"width": "write cols", "height": "write rows",
}}

func (d *decoder) row(n *node) int {
	return parse(d, n, "a row", "rows count from 1, or from -1 at the bottom", func(s string) (int, bool) {
		row, err := strconv.Atoi(s)
		return row, err == nil && row != 0 && row >= -maxSide && row <= maxSide
	})
}

func (d *decoder) rowRegion(n *node) Region { return Region{Row: d.row(n), Col: 1, Rows: 1} }

func (d *decoder) region(n *node) Region {
	r := Region{Row: 1, Col: 1}
	regionTable.read(d, n, &r)
	return r
}
