package screen

import (
	"unicode/utf8"
)

// charsets follows which of G0 to G3 hold the DEC line-drawing set.
type charsets struct {
	drawing [4]bool
	active  uint8
}

// lineDrawing is the DEC special graphics set, from '`' on.
var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func (e *Emulator) ascii(run []byte) {
	if e.charsets.drawing[e.charsets.active] {
		for _, b := range run {
			if b >= '`' {
				e.char(lineDrawing[b-'`'])
			} else {
				e.char(rune(b))
			}
		}
		return
	}
	if !e.echo {
		e.text = append(e.text, run...)
	}
	e.last = rune(run[len(run)-1])
	e.stale = true
	pen := e.pen()
	for len(run) > 0 {
		e.makeRoom(1)
		cells := e.advance(min(len(run), e.lineEnd()-e.at.Col))
		for i, b := range run[:len(cells)] {
			cells[i] = cell{look: pen.look, char: rune(b), extra: pen.extra}
		}
		run = run[len(cells):]
	}
}

// pen is a cell that looks as the next character will.
func (e *Emulator) pen() cell {
	pen := cell{look: lookOf(e.style)}
	if e.echo {
		pen.look |= echoed
	}
	if e.style.Attrs&Underline != 0 {
		pen.extra = e.extras.number(extra{style: Style{Line: e.style.Line, LineColor: e.style.LineColor, Link: e.link}})
	} else if e.link != "" {
		pen.extra = e.extras.number(extra{style: Style{Link: e.link}})
	}
	return pen
}

func (e *Emulator) char(r rune) {
	if r >= 0x80 && r < 0xa0 {
		return
	}
	if !e.echo {
		e.text = utf8.AppendRune(e.text, r)
	}
	e.stale = true
	cols := RuneWidth(r)
	if (cols == 0 || e.options.Clusters) && e.join(r) || cols == 0 {
		return
	}
	if e.options.Clusters {
		cols = clusterWidth(string(r))
	}
	e.last = r
	drawn := e.pen()
	drawn.char = r
	if r == kittyPlaceholder {
		drawn.extra = e.extras.number(extra{style: Style{Image: e.placeholderImage()}})
	}
	e.draw(drawn, cols)
}

// draw puts a character of one or two columns at the cursor.
func (e *Emulator) draw(c cell, cols int) {
	e.makeRoom(cols)
	if e.at.Col+cols > e.lineEnd() {
		return
	}
	cells := e.advance(cols)
	if cols == 2 {
		c.look |= wide
		cells[1] = rightHalfOf(c)
	}
	cells[0] = c
}

func rightHalfOf(c cell) cell { return cell{look: c.look &^ wide, char: rightHalf, extra: c.extra} }

// makeRoom wraps to the next row unless cols more columns fit on this one.
func (e *Emulator) makeRoom(cols int) {
	if !e.atEdge && e.at.Col+cols <= e.lineEnd() || e.modes.Has(noWrap) {
		return
	}
	l := e.line()
	filled := e.at.Col + 1
	if !e.atEdge { // a wide character leaves the last column empty
		filled--
		l.fill(filled, filled+1, e.blank())
	}
	if (e.at.Row == e.bottom || e.at.Row < e.size.Rows-1) && !e.hasSideMargins() {
		l.wrap = filled
		l.edited = false
	}
	e.carriageReturn()
	e.index()
}

// advance returns some cells at the cursor, which fit on the row, and moves the cursor over them.
func (e *Emulator) advance(cols int) []cell {
	if e.modes.Has(insertMode) {
		e.shiftCells('@', cols)
	}
	l := e.line()
	from := e.at.Col
	e.atEdge = from+cols >= e.lineEnd()
	e.at.Col += cols
	if e.atEdge {
		e.at.Col--
		l.edited = true // until the text goes on
	}
	return l.open(from, from+cols)
}

// join adds a code point to the character before the cursor, if it belongs there.
func (e *Emulator) join(r rune) bool {
	const mostBytes = 32
	l := e.line()
	col := e.at.Col
	if !e.atEdge {
		col--
	}
	if l.at(col).char == rightHalf {
		col--
	}
	if col < 0 {
		return false
	}
	c := l.at(col)
	x := *e.extras.all[c.extra]
	before := c.expand(&x).Text
	if RuneWidth(r) > 0 && !isOneCluster(before+string(r)) {
		return false
	}
	if len(before) >= mostBytes {
		return true
	}
	x.marks += string(r)
	c.char = max(c.char, ' ')
	c.extra = e.extras.number(x)
	l.pad(col + 1)
	l.cells[col] = c
	l.dirty = true
	if cols := clusterWidth(before + string(r)); e.options.Clusters && (cols == 2) != (c.look&wide != 0) {
		l.fill(col, col+1, e.blank())
		e.moveTo(Point{Row: e.at.Row, Col: col})
		c.look &^= wide
		e.draw(c, cols)
	}
	return true
}

func (e *Emulator) repeat(n int) {
	if r := e.last; r != 0 {
		for range min(n, e.size.Cols*e.size.Rows) {
			e.char(r)
		}
	}
}
