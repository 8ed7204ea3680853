package screen

// savedCursor is what DECSC keeps.
type savedCursor struct {
	undrawn  undrawn
	at       Point
	style    Style
	charsets charsets
	origin   bool
}

func (e *Emulator) moveTo(p Point) {
	e.atEdge = false
	e.batch.moveTo(Point{Row: min(max(p.Row, 0), e.size.Rows-1), Col: min(max(p.Col, 0), e.size.Cols-1)})
}

func (e *Emulator) carriageReturn() {
	e.atEdge = false
	if e.modes.Has(sideMargins) {
		e.sendBytes('\r')
	} else {
		e.batch.moveTo(Point{Row: e.batch.cursor().Row})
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
	at := e.batch.cursor()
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

func (e *Emulator) saveOrRestore(save bool) {
	saved := &e.page.saved
	if save {
		*saved = savedCursor{
			at: e.batch.cursor(), style: e.style, undrawn: e.undrawn, charsets: e.charsets,
			origin: e.modes.Has(originMode),
		}
		return
	}
	e.style = saved.style
	e.undrawn = saved.undrawn
	e.charsets = saved.charsets
	e.modes.set(originMode, saved.origin)
	e.moveTo(saved.at)
}

// setRegion sets the scroll region, and leaves the cursor anywhere.
func (e *Emulator) setRegion(top, bottom int) {
	e.top = top
	e.bottom = bottom
	e.send('r', top+1, bottom+1)
}

// switchScreen goes to or from the alternate screen. The cursor stays where it
// is, unless withCursor has it saved on the way in and restored on the way out.
func (e *Emulator) switchScreen(alt, withCursor bool) {
	if alt != e.modes.Has(AltScreen) {
		if alt && withCursor {
			e.saveOrRestore(true)
		}
		e.page.keys = e.modes.KittyKeys
		e.page, e.other = e.other, e.page
		e.modes.KittyKeys = e.page.keys
		e.modes.set(AltScreen, alt)
		e.usePen(pen{})
		e.batch.direct().swap(alt)
		if alt {
			e.send('J', 2)
			clear(e.page.wraps)
		}
	}
	if !alt && withCursor {
		e.saveOrRestore(false)
	}
}
