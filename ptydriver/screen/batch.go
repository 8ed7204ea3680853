package screen

import (
	"strconv"
	"unicode/utf8"
)

// batch stands before a grid, and holds back the commonest operations until
// something reads the grid or needs it. In a flood most text scrolls away or is
// painted over before then, and the library never has to draw it.
type batch struct {
	grid grid
	size Size
	// pen is the one to draw with, and held the one that the grid has.
	pen, held pen

	// open says that the fields below hold what the grid has not been told.
	open     bool
	at       Point
	scrolled int          // rows, at most the screen's
	rows     []pendingRow // a ring, whose first is the top row
	first    int

	sequence, text []byte
}

// pendingRow has strokes only between from and to.
type pendingRow struct {
	strokes  []stroke
	from, to int
}

// stroke is the last thing that was done to a cell.
type stroke struct {
	char rune // one column wide, or untouched or erased
	pen  pen
}

const (
	untouched rune = 0
	erased    rune = -1
)

func newBatch(g grid, size Size) *batch {
	return &batch{grid: g, size: size, rows: make([]pendingRow, size.Rows)}
}

// direct returns the grid, up to date.
func (b *batch) direct() grid {
	if b.open {
		b.flush()
	}
	b.hold(b.pen)
	return b.grid
}

func (b *batch) cursor() Point {
	if b.open {
		return b.at
	}
	return b.grid.cursor()
}

func (b *batch) moveTo(p Point) {
	b.at = p
	b.open = true
}

// span returns the strokes of n cells from a point on, to be set.
func (b *batch) span(at Point, n int) []stroke {
	row := &b.rows[(b.first+at.Row)%len(b.rows)]
	if row.strokes == nil {
		row.strokes = make([]stroke, b.size.Cols)
	}
	if row.to == 0 || at.Col < row.from {
		row.from = at.Col
	}
	row.to = max(row.to, at.Col+n)
	return row.strokes[at.Col : at.Col+n]
}

// advance returns the strokes of n cells, which fit on the row, and moves the cursor over them.
func (b *batch) advance(n int) []stroke {
	at := b.cursor()
	b.moveTo(Point{Row: at.Row, Col: min(at.Col+n, b.size.Cols-1)})
	return b.span(at, n)
}

func (b *batch) ascii(run []byte) {
	strokes := b.advance(len(run))
	p := b.pen
	for i, c := range run {
		strokes[i] = stroke{rune(c), p}
	}
}

func (b *batch) narrow(r rune) { b.advance(1)[0] = stroke{r, b.pen} }

// erase blanks a row from a point on, and leaves the cursor.
func (b *batch) erase(from Point, bg Color) {
	b.moveTo(b.cursor())
	strokes := b.span(from, b.size.Cols-from.Col)
	for i := range strokes {
		strokes[i] = stroke{erased, pen{style: Style{BG: bg}}}
	}
}

// scroll moves the whole screen up by a row, and leaves the cursor.
func (b *batch) scroll(bg Color) {
	b.moveTo(b.cursor())
	b.rows[b.first].clear()
	b.first = (b.first + 1) % len(b.rows)
	b.scrolled = min(b.scrolled+1, len(b.rows))
	if bg != 0 {
		b.erase(Point{Row: b.size.Rows - 1}, bg)
	}
}

func (r *pendingRow) clear() {
	clear(r.strokes[r.from:r.to])
	r.from, r.to = 0, 0
}

func (b *batch) resize(size Size) {
	b.direct().resize(size)
	b.size = size
	b.rows = make([]pendingRow, size.Rows)
	b.first = 0
}

func (b *batch) flush() {
	if b.scrolled > 0 {
		b.hold(pen{})
		b.send('S', b.scrolled)
	}
	for i := range b.rows {
		row := &b.rows[(b.first+i)%len(b.rows)]
		for col := row.from; col < row.to; {
			col += b.draw(Point{Row: i, Col: col}, row.strokes[col:row.to])
		}
		row.clear()
	}
	b.place(b.at)
	b.open = false
	b.scrolled = 0
}

// draw gives the grid as many of the strokes as go in one operation, and counts them.
func (b *batch) draw(at Point, strokes []stroke) (n int) {
	first := strokes[0]
	if first.char == untouched {
		return 1
	}
	b.place(at)
	b.hold(first.pen)
	switch {
	case first.char >= utf8.RuneSelf:
		b.grid.put(first.char, false)
		return 1
	case first.char == erased:
		for n < len(strokes) && strokes[n] == first {
			n++
		}
		b.send('X', n)
	default:
		for b.text = b.text[:0]; n < len(strokes) && strokes[n].pen == first.pen && strokes[n].char > 0 && strokes[n].char < utf8.RuneSelf; n++ {
			b.text = append(b.text, byte(strokes[n].char))
		}
		b.grid.write(b.text)
	}
	return n
}

func (b *batch) place(at Point) {
	if at != b.grid.cursor() {
		b.send('H', at.Row+1, at.Col+1)
	}
}

func (b *batch) hold(p pen) {
	if p != b.held {
		b.held = p
		b.grid.setPen(p)
	}
}

// send gives the grid one control sequence, whatever is held back.
func (b *batch) send(final byte, params ...int) {
	b.sequence = append(b.sequence[:0], esc, '[')
	for i, p := range params {
		if i > 0 {
			b.sequence = append(b.sequence, ';')
		}
		b.sequence = strconv.AppendInt(b.sequence, int64(p), 10)
	}
	b.sequence = append(b.sequence, final)
	b.grid.write(b.sequence)
}
