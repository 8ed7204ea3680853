package screen

import "slices"

// This file erases and scrolls.

// blank is what erasing leaves. It takes the background colour and nothing else.
func (e *Emulator) blank() cell { return cell{look: look(e.style.BG) << colorBits} }

func (e *Emulator) line() *line { return e.page.lines[e.at.Row] }

// lineFeed is an index that the program asked for, which makes the next row a line of its own.
func (e *Emulator) lineFeed() {
	e.line().wrap = 0
	e.index()
}

func (e *Emulator) index() {
	e.atEdge = false
	if e.at.Row == e.bottom {
		e.scrollUp(1)
	} else if e.at.Row < e.size.Rows-1 {
		e.at.Row++
	}
}

func (e *Emulator) reverseIndex() {
	e.atEdge = false
	if e.at.Row == e.top {
		e.moveLines(e.top, -1)
	} else if e.at.Row > 0 {
		e.at.Row--
	}
}

// scrollUp scrolls the region. What leaves the top of the main screen goes to the scrollback.
func (e *Emulator) scrollUp(n int) {
	if e.top > 0 || e.modes.Has(AltScreen) || e.hasSideMargins() {
		e.moveLines(e.top, n)
		return
	}
	lines := e.page.lines[:e.bottom+1]
	for range min(n, len(lines)) {
		first := lines[0]
		e.keep(first)
		copy(lines, lines[1:])
		first.reset(e.size.Cols, e.blank())
		lines[len(lines)-1] = first
	}
}

func (e *Emulator) keep(lines ...*line) {
	for _, l := range lines {
		e.scrollback.add(l, &e.extras)
		e.scrolled = true
	}
}

// moveLines moves the rows from first to the bottom margin up by n, or down if n is negative.
func (e *Emulator) moveLines(first, n int) {
	lines := e.page.lines[first : e.bottom+1]
	down := n < 0
	n = min(max(n, -n), len(lines))
	if down {
		slices.Reverse(lines)
	}
	if e.hasSideMargins() {
		e.moveBlock(lines, n)
	} else {
		for range n {
			gone := lines[0]
			copy(lines, lines[1:])
			gone.reset(e.size.Cols, e.blank())
			lines[len(lines)-1] = gone
		}
	}
	if down {
		slices.Reverse(lines)
		lines[len(lines)-1].wrap = 0
	}
	e.unwrap(first - 1)
}

// moveBlock moves the cells between the side margins n lines towards the first.
func (e *Emulator) moveBlock(lines []*line, n int) {
	from, to := e.left, e.right+1
	for i, l := range lines {
		l.wrap = 0
		if i+n >= len(lines) {
			l.fill(from, to, e.blank())
			continue
		}
		source := lines[i+n]
		source.pad(to)
		copy(l.open(from, to), source.open(from, to))
	}
}

// unwrap ends a line at a row. Row -1 is the last of the scrollback.
func (e *Emulator) unwrap(row int) {
	if row >= 0 {
		e.page.lines[row].wrap = 0
	} else if !e.modes.Has(AltScreen) && e.scrollback.endLastLine() {
		e.scrolled = true
	}
}

// shiftLines inserts (L) or deletes (M) lines, or scrolls up (S) or down (T).
func (e *Emulator) shiftLines(final byte, n int) {
	if final == 'L' || final == 'M' {
		e.atEdge = false
		if e.at.Row < e.top || e.at.Row > e.bottom {
			return
		}
		e.at.Col = e.left
	}
	e.unwrap(e.bottom)
	switch final {
	case 'L':
		e.moveLines(e.at.Row, -n)
	case 'M':
		e.moveLines(e.at.Row, n)
	case 'S':
		e.scrollUp(n)
	default:
		e.moveLines(e.top, -n)
	}
}

// shiftCells inserts (@) or deletes (P) cells at the cursor.
func (e *Emulator) shiftCells(final byte, n int) {
	end := e.lineEnd()
	n = min(n, end-e.at.Col)
	if final == 'P' {
		n = -n
	}
	e.atEdge = false
	e.line().shift(e.at.Col, end, n, e.blank())
	e.line().edited = true
}

// erase blanks some columns of a row.
func (e *Emulator) erase(row, from, to int) {
	l := e.page.lines[row]
	l.fill(from, to, e.blank())
	if to == e.size.Cols {
		l.cut(to) // what a resize has hidden goes too
	}
	switch {
	case from == 0 && to == e.size.Cols:
		l.wrap = 0
		e.unwrap(row - 1)
	case to == e.size.Cols:
		l.edited = true
	case from == 0 && row > 0:
		e.page.lines[row-1].edited = true
	}
}

func (e *Emulator) eraseCells(n int) {
	e.atEdge = false
	e.erase(e.at.Row, e.at.Col, min(e.at.Col+n, e.size.Cols))
}

// The parts of a line or of the display that can be erased.
const (
	fromCursor = iota
	toCursor
	whole
	savedLines
)

func (e *Emulator) eraseLine(part int) {
	switch {
	case part == fromCursor && !e.atEdge: // past a full row there is nothing to the right
		e.erase(e.at.Row, e.at.Col, e.size.Cols)
	case part == toCursor:
		e.erase(e.at.Row, 0, e.at.Col+1)
	case part == whole:
		e.erase(e.at.Row, 0, e.size.Cols)
	}
}

func (e *Emulator) eraseDisplay(part int) {
	var rows []*line
	switch part {
	case fromCursor:
		e.line().wrap = 0
		rows = e.page.lines[e.at.Row+1:]
	case toCursor:
		rows = e.page.lines[:e.at.Row]
	case whole:
		rows = e.page.lines
	case savedLines:
		e.eraseScrollback()
	}
	if len(rows) > 0 && rows[0] == e.page.lines[0] {
		e.unwrap(-1)
	}
	for _, l := range rows {
		l.reset(e.size.Cols, e.blank())
	}
	e.eraseLine(part)
}

func (e *Emulator) eraseScrollback() {
	e.scrollback = Scrollback{}
	e.scrolled = true
}
