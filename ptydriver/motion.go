package ptydriver

import (
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// slowestAnimation is the longest gap between unprompted redraws that still counts as drawing.
// A clock that ticks once a second is not.
const slowestAnimation = 300 * time.Millisecond

// motion learns which cells change with no input, as those of a spinner or a clock do. A program
// that keeps reaching new cells, or that scrolls, is still drawing.
type motion struct {
	// changes counts each cell's unprompted changes.
	changes map[screen.Point]int
	// advances are the last two times at which the program drew something new.
	advances [2]time.Time
}

// follow takes an unprompted change, and reports whether it drew something new.
func (m *motion) follow(before, after *screen.Frame, newLines bool) bool {
	if m.changes == nil {
		m.changes = map[screen.Point]int{}
	}
	advanced := before == nil || before.Size != after.Size || scrolled(before, after, newLines)
	for y := 0; !advanced && y < len(after.Rows); y++ {
		advanced = m.hasNewCell(y, before.Rows[y], after.Rows[y])
	}
	for y := 0; before != nil && y < min(len(before.Rows), len(after.Rows)); y++ {
		for x := range changedColumns(before.Rows[y], after.Rows[y]) {
			m.changes[screen.Point{Row: y, Col: x}]++
		}
	}
	if advanced {
		m.advance()
	}
	return advanced
}

func (m *motion) advance() { m.advances = [2]time.Time{m.advances[1], time.Now()} }

func (m *motion) hasNewCell(y int, before, after screen.Row) bool {
	for x := range changedColumns(before, after) {
		if m.changes[screen.Point{Row: y, Col: x}] == 0 {
			return true
		}
	}
	return false
}

func changedColumns(before, after screen.Row) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for x := range max(len(before.Cells), len(after.Cells)) {
			if before.At(x) != after.At(x) && !yield(x) {
				return
			}
		}
	}
}

// scrolled reports whether lines have moved up: a row has the text that a lower one had, or the
// program writes lines at the bottom while the top changes.
func scrolled(before, after *screen.Frame, newLines bool) bool {
	if newLines && !after.Modes.Has(screen.AltScreen) && after.Cursor.Row == after.Size.Rows-1 && !before.Rows[0].Equal(after.Rows[0]) {
		return true
	}
	moved := 0
	for y, row := range after.Rows {
		if len(row.Cells) > 0 && !row.Equal(before.Rows[y]) && slices.ContainsFunc(before.Rows[y+1:], row.Equal) {
			moved++
		}
	}
	return moved >= 2
}

// drawing reports whether the program keeps drawing new things by itself.
func (m *motion) drawing() bool {
	return !m.advances[0].IsZero() && m.advances[1].Sub(m.advances[0]) <= slowestAnimation &&
		time.Since(m.advances[1]) <= slowestAnimation
}

func (m *motion) moves(p screen.Point) bool { return m.changes[p] >= 2 }

// regions returns the blocks of a frame that move. Each takes in whole words, since the minutes of
// a clock will move too.
func (m *motion) regions(frame *screen.Frame) []screen.Rect {
	const most = 6
	if frame == nil || len(m.changes) == 0 {
		return nil
	}
	var regions []screen.Rect
	for y := range frame.Rows {
		for _, run := range m.runs(frame, y) {
			above := func(r screen.Rect) bool { return r.Row+r.Rows == y && r.Col == run.Col && r.Cols == run.Cols }
			if i := slices.IndexFunc(regions, above); i >= 0 {
				regions[i].Rows++
			} else {
				regions = append(regions, run)
			}
		}
	}
	if len(regions) > most {
		return []screen.Rect{bounds(regions)}
	}
	return regions
}

func (m *motion) runs(frame *screen.Frame, y int) []screen.Rect {
	inWord := func(x int) bool {
		at := screen.Point{Row: y, Col: x}
		text := frame.At(at).Text
		return m.moves(at) || len(text) == 1 && strings.Contains("0123456789:.,%", text)
	}
	var runs []screen.Rect
	for x := 0; x < frame.Size.Cols; x++ {
		if !m.moves(screen.Point{Row: y, Col: x}) {
			continue
		}
		from := x
		for from > 0 && inWord(from-1) {
			from--
		}
		for x+1 < frame.Size.Cols && inWord(x+1) {
			x++
		}
		runs = append(runs, screen.Rect{Row: y, Col: from, Rows: 1, Cols: x - from + 1})
	}
	return runs
}

func bounds(regions []screen.Rect) screen.Rect {
	top, left := regions[0].Row, regions[0].Col
	bottom, right := 0, 0
	for _, r := range regions {
		left = min(left, r.Col)
		bottom = max(bottom, r.Row+r.Rows)
		right = max(right, r.Col+r.Cols)
	}
	return screen.Rect{Row: top, Col: left, Rows: bottom - top, Cols: right - left}
}
