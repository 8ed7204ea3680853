package screen

// savedCursor is what DECSC keeps.
type savedCursor struct {
	overline bool
	at       Point
	style    Style
	charsets charsets
	origin   bool
}

func (e *Emulator) moveTo(p Point) {
	e.atEdge = false
	e.at = Point{Row: min(max(p.Row, 0), e.size.Rows-1), Col: min(max(p.Col, 0), e.size.Cols-1)}
}

func (e *Emulator) carriageReturn() {
	e.atEdge = false
	if e.at.Col >= e.left {
		e.at.Col = e.left
	} else {
		e.at.Col = 0
	}
}

// position moves to a row that origin mode counts from the scroll region.
func (e *Emulator) position(row, col int) {
	if e.modes.Has(originMode) {
		row = min(e.top+row, e.bottom)
	}
	e.moveTo(Point{Row: row, Col: col})
}

func (e *Emulator) move(seq *sequence) {
	at := e.at
	n := seq.count(0)
	switch seq.final {
	case 'H', 'f':
		e.position(n-1, seq.count(1)-1)
		return
	case 'd':
		e.position(n-1, at.Col)
		return
	case 'A', 'F':
		// A margin stops the cursor from either side of the other margin.
		if at.Row >= e.top {
			n = min(n, at.Row-e.top)
		}
		at.Row -= n
	case 'B', 'E', 'e':
		if at.Row <= e.bottom {
			n = min(n, e.bottom-at.Row)
		}
		at.Row += n
	case 'C', 'a':
		at.Col += n
	case 'D':
		at.Col -= n
	case 'G', '`':
		at.Col = n - 1
	}
	if seq.final == 'E' || seq.final == 'F' {
		at.Col = 0
	}
	e.moveTo(at)
}

func (e *Emulator) resetMargins() {
	e.top = 0
	e.bottom = e.size.Rows - 1
	e.left = 0
	e.right = e.size.Cols - 1
}

// setMargins reads two margins, and keeps them if they leave some room.
func (e *Emulator) setMargins(seq *sequence, length int, first, last *int) {
	end := seq.arg(1, 0)
	if end == 0 || end > length {
		end = length
	}
	if start := seq.count(0); start < end {
		*first = start - 1
		*last = end - 1
		e.position(0, 0)
	}
}

func (e *Emulator) hasSideMargins() bool { return e.left > 0 || e.right < e.size.Cols-1 }

// lineEnd is the column before which text wraps.
func (e *Emulator) lineEnd() int {
	if e.at.Col <= e.right {
		return e.right + 1
	}
	return e.size.Cols
}

func (e *Emulator) cursorNow() savedCursor {
	return savedCursor{
		at: e.at, style: e.style, overline: e.overline, charsets: e.charsets, origin: e.modes.Has(originMode),
	}
}

func (e *Emulator) restore(saved savedCursor) {
	e.style = saved.style
	e.overline = saved.overline
	e.charsets = saved.charsets
	e.modes.set(originMode, saved.origin)
	e.moveTo(saved.at)
}

func (e *Emulator) saveOrRestore(save bool) {
	if save {
		e.page.saved = e.cursorNow()
	} else {
		e.restore(e.page.saved)
	}
}

// switchScreen goes to or from the alternate screen. The cursor stays where it
// is, unless withCursor has it restored on the way out.
func (e *Emulator) switchScreen(alt, withCursor bool) {
	if alt != e.modes.Has(AltScreen) {
		e.page.keys = e.modes.KittyKeys
		e.page, e.other = e.other, e.page
		e.modes.KittyKeys = e.page.keys
		e.modes.set(AltScreen, alt)
		if withCursor { // such a program has no use for a saved cursor of each screen's own
			e.page.saved = e.other.saved
		}
		if alt {
			e.beforeAlt = e.cursorNow()
			e.page.lines = newLines(e.size.Rows)
			e.page.cols = e.size.Cols
		} else {
			e.resumeMain()
		}
	}
	if !alt && withCursor {
		e.restore(e.beforeAlt)
	}
}
