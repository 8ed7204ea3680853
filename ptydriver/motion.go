package ptydriver

import (
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

const (
	// slowestAnimation is the longest gap between unprompted redraws that still counts as drawing.
	// A clock that ticks once a second is not.
	slowestAnimation = 300 * time.Millisecond
	oneFrame         = 20 * time.Millisecond
)

// motion learns which cells change with no input, as those of a spinner or a clock do. A program
// that keeps reaching new cells, or that scrolls, is still drawing.
type motion struct {
	cells map[screen.Point]cellChanges
	// advances are the last two times at which the program drew something new.
	advances [2]time.Time
	front    front
}

// cellChanges counts a cell's unprompted changes, and those of them from one character to another.
type cellChanges struct{ all, swaps int }

// front is the last new cell of something that grows in reading order, as a progress bar does.
type front struct {
	at      screen.Point
	reached time.Time
	// pace is how long the last step took, and steps how many there have been in a row.
	pace  time.Duration
	steps int
}

// reach takes a step. One that comes after a far longer wait than the last begins anew: a clock that gains
// a digit pushes the text beside it along, ever more rarely, and that is no progress.
func (f *front) reach(at screen.Point) {
	const slowdown = 4
	pace := time.Since(f.reached)
	backwards := at.Row < f.at.Row || at.Row == f.at.Row && at.Col <= f.at.Col
	if backwards || pace/slowdown > max(f.pace, slowestAnimation) {
		f.steps = 0
	}
	*f = front{at: at, reached: time.Now(), pace: pace, steps: f.steps + 1}
}

func (f *front) growing() bool { return f.steps >= 3 && time.Since(f.reached) <= 2*f.pace }

// follow takes an unprompted change, and reports whether it drew something new.
func (m *motion) follow(before, after *screen.Frame, newLines bool) bool {
	if m.cells == nil {
		m.cells = map[screen.Point]cellChanges{}
	}
	advanced := before.Size != after.Size || scrolled(before, after, newLines)
	var last *screen.Point
	for y := range min(len(before.Rows), len(after.Rows)) {
		for x := range changedColumns(before.Rows[y], after.Rows[y]) {
			at := screen.Point{Row: y, Col: x}
			changes := m.cells[at]
			if changes.all < 2 {
				advanced = true
				if !inNumber(after.At(at)) {
					last = &at
				}
			}
			changes.all++
			if before.At(at).Text != " " && after.At(at).Text != " " {
				changes.swaps++
			}
			m.cells[at] = changes
		}
	}
	if last != nil && time.Since(m.front.reached) > oneFrame {
		m.front.reach(*last)
	}
	// One frame may come in several pieces.
	if advanced && time.Since(m.advances[1]) > oneFrame {
		m.advances = [2]time.Time{m.advances[1], time.Now()}
	}
	return advanced
}

func inNumber(c screen.Cell) bool {
	return strings.ContainsAny(c.Text, "0123456789:.,%")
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
	if newLines && !after.Modes.Has(screen.AltScreen) && after.Cursor.Row == after.Size.Rows-1 &&
		!before.Rows[0].Equal(after.Rows[0]) {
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
	quick := m.advances[1].Sub(m.advances[0]) <= slowestAnimation && time.Since(m.advances[1]) <= slowestAnimation
	return quick || m.front.growing()
}

// moves reports whether a cell has changed more than a message does that comes and goes.
func (m *motion) moves(p screen.Point) bool { return m.cells[p].swaps >= 2 || m.cells[p].all >= 4 }

// regions returns the blocks of a frame that move. Each takes in whole words, since the minutes of
// a clock will move too.
func (m *motion) regions(frame *screen.Frame) []screen.Rect {
	const most = 6
	if frame == nil || len(m.cells) == 0 {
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
		return m.moves(at) || inNumber(frame.At(at))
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
