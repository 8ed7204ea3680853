package screen

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// RuneWidth returns how many columns a code point takes, by the rule of
// wcwidth(3), which most programs lay their screens out by: none for marks,
// joiners and variation selectors, two for East Asian wide characters and
// emoji, otherwise one. Sequences are not measured as a whole.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300 || r >= 0x2500 && r <= 0x259f:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || r >= 0x1160 && r <= 0x11ff:
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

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
	for len(run) > 0 {
		at := e.makeRoom(1)
		n := min(len(run), e.size.Cols-at.Col)
		e.prepare(n)
		e.batch.ascii(run[:n])
		e.advanced(at, n)
		run = run[n:]
	}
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
	if cols == 0 {
		e.combine(r)
		return
	}
	if cols == 2 && e.modes.Has(noWrap) && e.batch.cursor().Col == e.size.Cols-1 {
		return
	}
	e.last = r
	at := e.makeRoom(cols)
	e.prepare(cols)
	if cols == 1 {
		e.batch.narrow(r)
	} else {
		e.batch.direct().put(r, true)
	}
	e.advanced(at, cols)
}

// makeRoom wraps to the next row unless cols more columns fit on this one, and
// returns where they go.
func (e *Emulator) makeRoom(cols int) Point {
	at := e.batch.cursor()
	if e.modes.Has(noWrap) || !e.atEdge && at.Col+cols <= e.size.Cols {
		return at
	}
	if at.Row == e.bottom || at.Row < e.size.Rows-1 {
		e.page.wraps[at.Row] = at.Col
		if e.atEdge {
			e.page.wraps[at.Row] = e.size.Cols
		}
	}
	e.carriageReturn()
	e.index()
	return e.batch.cursor()
}

func (e *Emulator) prepare(cols int) {
	if e.modes.Has(insertMode) {
		e.shiftCells('@', cols)
	}
	e.usePen(pen{style: e.style, echo: e.echo})
}

func (e *Emulator) advanced(from Point, cols int) {
	e.atEdge = from.Col+cols >= e.size.Cols
	if e.atEdge {
		e.page.wraps[from.Row] = 0 // until the text goes on
	}
}

// combine adds a zero-width code point to the character before the cursor.
func (e *Emulator) combine(r rune) {
	const maxCellBytes = 32
	cursor := e.batch.cursor()
	atEdge := e.atEdge
	at := cursor
	if !atEdge {
		at.Col--
	}
	if at.Col > 0 && e.batch.direct().cell(at).Text == "" {
		at.Col--
	}
	if at.Col < 0 {
		return
	}
	if c := e.batch.direct().cell(at); c.Text != "" && len(c.Text) < maxCellBytes {
		c.Text += string(r)
		e.usePen(pen{style: c.Style, echo: c.Echo})
		e.batch.direct().amend(at, c)
		e.moveTo(cursor)
		e.atEdge = atEdge
	}
}

func (e *Emulator) repeat(n int) {
	if e.last != 0 {
		for range min(n, e.size.Cols*e.size.Rows) {
			e.char(e.last)
		}
	}
}
