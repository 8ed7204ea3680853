package screen

// This file erases and scrolls. Neither library says where text wrapped, so
// each operation also keeps page.wraps in step with the rows.

// lineFeed is an index that the program asked for, which makes the next row a
// line of its own.
func (e *Emulator) lineFeed() {
	e.page.wraps[e.batch.cursor().Row] = 0
	e.index()
}

func (e *Emulator) index() {
	e.atEdge = false
	at := e.batch.cursor()
	if at.Row != e.bottom {
		e.moveTo(Point{Row: at.Row + 1, Col: at.Col})
		return
	}
	e.shiftWraps(e.top, 1)
	if e.top == 0 && e.bottom == e.size.Rows-1 && !e.modes.Has(sideMargins) {
		e.batch.scroll(e.style.BG)
		return
	}
	e.useEraser()
	e.sendBytes(esc, 'D')
}

func (e *Emulator) reverseIndex() {
	e.atEdge = false
	if e.batch.cursor().Row == e.top {
		e.useEraser()
		e.shiftWraps(e.top, -1)
	}
	e.sendBytes(esc, 'M')
}

// shiftWraps follows the rows from first to the bottom margin as they move up
// by n, or down if n is negative.
func (e *Emulator) shiftWraps(first, n int) {
	wraps := e.page.wraps[first : e.bottom+1]
	if n > 0 {
		clear(wraps[copy(wraps, wraps[min(n, len(wraps)):]):])
	} else {
		n = min(-n, len(wraps))
		copy(wraps[n:], wraps)
		clear(wraps[:n])
		wraps[len(wraps)-1] = 0
	}
	e.unwrap(first - 1)
}

func (e *Emulator) unwrap(row int) {
	if row >= 0 {
		e.page.wraps[row] = 0
	}
}

// shiftLines inserts (L) or deletes (M) lines, or scrolls up (S) or down (T).
func (e *Emulator) shiftLines(final byte, n int) {
	first := e.top
	if final == 'L' || final == 'M' {
		first = e.batch.cursor().Row
		if first < e.top || first > e.bottom {
			return
		}
		e.atEdge = false
	}
	n = min(n, e.size.Rows)
	e.useEraser()
	e.send(final, n)
	if final == 'L' || final == 'T' {
		n = -n
	}
	e.page.wraps[e.bottom] = 0
	e.shiftWraps(first, n)
}

// shiftCells inserts (@) or deletes (P) cells at the cursor.
func (e *Emulator) shiftCells(final byte, n int) {
	at := e.batch.cursor()
	n = min(n, e.size.Cols-at.Col)
	e.atEdge = false
	e.useEraser()
	e.unwrap(at.Row)
	if final == 'P' {
		n = -n
	}
	e.batch.direct().shift(n, Style{BG: e.style.BG})
}

func (e *Emulator) eraseCells(n int) {
	at := e.batch.cursor()
	if n >= e.size.Cols-at.Col {
		n = e.size.Cols - at.Col
		e.unwrap(at.Row)
	}
	if at.Col == 0 {
		e.unwrap(at.Row - 1)
	}
	e.atEdge = false
	e.useEraser()
	e.send('X', n)
}

func (e *Emulator) eraseLine(part int) {
	// Past a full row there is nothing to the right to erase.
	if part > 2 || part == 0 && e.atEdge {
		return
	}
	at := e.batch.cursor()
	if part != 1 {
		e.unwrap(at.Row)
	}
	if part != 0 || at.Col == 0 {
		e.unwrap(at.Row - 1)
	}
	if part == 1 {
		e.useEraser()
		e.send('K', part)
		return
	}
	if part == 2 {
		at.Col = 0
	}
	e.batch.erase(at, e.style.BG)
}

func (e *Emulator) eraseDisplay(part int) {
	at := e.batch.cursor()
	atEdge := e.atEdge
	from := 0
	to := at.Row
	switch part {
	case 0:
		from = at.Row + 1
		to = e.size.Rows
	case 1:
	case 2:
		e.useEraser()
		e.send('J', 2)
		clear(e.page.wraps)
		return
	default: // 3 is the scrollback, which is not kept
		return
	}
	e.eraseLine(part)
	for row := from; row < to; row++ {
		e.moveTo(Point{Row: row})
		e.eraseLine(2)
	}
	e.moveTo(at)
	e.atEdge = atEdge
}
