package layout

import "github.com/assay/assay/ptydriver/screen"

// This file finds closed borders. Their sides must be whole, while labels may break their tops and bottoms.

// box has the rows and columns of a border. Those may lie just outside the screen.
type box struct{ top, left, bottom, right int }

func (b box) inside() screen.Rect {
	return screen.Rect{Row: b.top + 1, Col: b.left + 1, Rows: b.bottom - b.top - 1, Cols: b.right - b.left - 1}
}

// holds reports whether another box lies within this one, or shares a part of its border from within.
func (b box) holds(o box) bool {
	return b != o && b.top <= o.top && b.left <= o.left && b.bottom >= o.bottom && b.right >= o.right
}

// surrounds reports whether another box lies within this one, and does not touch its border.
func (b box) surrounds(o box) bool {
	return b.top < o.top && b.left < o.left && b.bottom > o.bottom && b.right > o.right
}

// cuts reports whether this box lies over the top or the bottom of another.
func (b box) cuts(o box) bool {
	across := func(row int) bool { return b.top < row && row < b.bottom }
	onto := func(row, other int) bool { return row == other && b.left > o.left && b.right < o.right }
	overlaps := b.left < o.right && o.left < b.right && b.top < o.bottom && o.top < b.bottom
	return overlaps && !b.holds(o) &&
		(across(o.top) || across(o.bottom) || onto(b.top, o.top) || onto(b.bottom, o.bottom))
}

func (g grid) onScreen(b box) bool {
	return b.top >= 0 && b.left >= 0 && b.bottom < g.Size.Rows && b.right < g.Size.Cols
}

// sideEnd returns the last row of the side that goes down from a cell.
func (g grid) sideEnd(y, x int) int {
	for g.at(y, x).has(down) || g.isScrollbar(y, x) {
		if !g.at(y+1, x).has(up) && !g.isScrollbar(y+1, x) {
			break
		}
		y++
	}
	return y
}

func (g grid) isScrollbar(y, x int) bool { return isScrollGlyph(g.cell(y, x)) }

// boxesFrom returns the boxes whose top left corner is a cell, the smallest first and the largest last.
func (g grid) boxesFrom(top, leftCol int) (boxes []box) {
	leftEnd := g.sideEnd(top, leftCol)
	for x := leftCol + 2; x <= g.Size.Cols && leftEnd > top+1; x++ {
		corner := g.at(top, x)
		if !corner.has(down | left) {
			continue
		}
		end := g.sideEnd(top, x)
		for y := top + 2; y <= min(end, leftEnd); y++ {
			if b := (box{top, leftCol, y, x}); g.closes(b) {
				boxes = append(boxes, b)
			}
		}
		// A corner with a side below it ends the top. One without is only the frame of a label.
		if !corner.has(right) && g.at(top+1, x).has(up) {
			break
		}
	}
	return boxes
}

// closes reports whether a box has a bottom, and whether its edges are more line than text.
func (g grid) closes(b box) bool {
	if !g.at(b.bottom, b.left).has(up|right) || !g.at(b.bottom, b.right).has(up|left) {
		return false
	}
	lines, width := 0, b.right-b.left-1
	for x := b.left + 1; x < b.right; x++ {
		if a := g.at(b.bottom, x); a&^loose == up|left && g.sideStart(b.bottom, x) <= b.top {
			return false // that is the end of another box
		}
		for _, y := range []int{b.top, b.bottom} {
			if g.at(y, x).has(horizontal) {
				lines++
			}
		}
	}
	return 4*lines >= width
}

func (g grid) sideStart(y, x int) int {
	for g.at(y, x).has(up) && g.at(y-1, x).has(down) {
		y--
	}
	return y
}

// findBoxes returns the smallest box at each corner, and the outlines of those that share borders.
func (g grid) findBoxes() (smallest, outlines []box) {
	for y := -1; y < g.Size.Rows; y++ {
		for x := -1; x < g.Size.Cols; x++ {
			corner := g.at(y, x)
			if !corner.has(down | right) {
				continue
			}
			boxes := g.boxesFrom(y, x)
			if len(boxes) == 0 || boxes[0] == (box{-1, -1, g.Size.Rows, g.Size.Cols}) {
				continue
			}
			smallest = append(smallest, boxes[0])
			if largest := boxes[len(boxes)-1]; len(boxes) > 1 && corner&(up|left) == 0 && g.onScreen(largest) {
				outlines = append(outlines, largest)
			}
		}
	}
	return smallest, outlines
}
