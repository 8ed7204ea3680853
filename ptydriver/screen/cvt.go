package screen

import (
	"image/color"
	"slices"
	"sync"

	"charm.land/cvt"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// cvtGrid keeps cells in cvt. An underline colour, which frames do not record,
// marks the cells that were echoed.
type cvtGrid struct {
	term *cvt.Emulator
	size Size
	// main holds the main screen while the alternate one is up. cvt's own
	// alternate screen has a scrollback that cannot be capped.
	main    [][]uv.Cell
	line    []uv.Cell
	texts   map[rune]string
	scratch []byte
}

// cvtPool spares each terminal the 4.6 MB that a new cvt allocates.
var cvtPool sync.Pool

func newCVT(size Size) *cvtGrid {
	g, ok := cvtPool.Get().(*cvtGrid)
	if !ok {
		g = &cvtGrid{term: cvt.NewEmulator(size.Cols, size.Rows), size: size, texts: map[rune]string{}}
		g.term.SetScrollbackSize(1)
	}
	g.resize(size)
	return g
}

func (g *cvtGrid) release() {
	g.write([]byte("\x1bc"))
	cvtPool.Put(g)
}

func (g *cvtGrid) write(p []byte) { _, _ = g.term.Write(p) } // fails only once closed

var (
	narrowStandIn = []byte("?")
	wideStandIn   = []byte("一")
)

// put draws a stand-in and renames it, because cvt has its own opinion of a
// character's width and of what it joins.
func (g *cvtGrid) put(r rune, wide bool) {
	const maxTexts = 4096
	text, ok := g.texts[r]
	if !ok {
		text = string(r)
		if len(g.texts) < maxTexts {
			g.texts[r] = text
		}
	}
	at := g.cursor()
	if wide {
		g.term.SetCell(at.Col+1, at.Row, nil) // or half of a wide neighbour stays behind
		g.write(wideStandIn)
	} else {
		g.write(narrowStandIn)
	}
	g.amend(at, Cell{Text: text})
}

func (g *cvtGrid) amend(at Point, c Cell) {
	cell := g.term.CellAt(at.Col, at.Row)
	if cell.Content != " " {
		cell.Content = c.Text
		return
	}
	marked := *cell
	marked.Content = c.Text
	g.term.SetCell(at.Col, at.Row, &marked) // or cvt takes the row for blank, and never clears it
}

// shift does what cvt's own insert and delete would, if they kept wide
// characters and worked outside the scroll region.
func (g *cvtGrid) shift(n int, blank Style) {
	at := g.cursor()
	fill := uv.EmptyCell
	fill.Style.Bg = toColor(blank.BG)
	split := func(col int) {
		if c := g.term.CellAt(col, at.Row); c != nil && c.Width == 0 {
			g.term.SetCell(col, at.Row, &fill)
		}
	}
	split(at.Col)
	if n > 0 {
		split(g.size.Cols - n)
	} else {
		split(at.Col - n)
	}
	g.line = g.line[:0]
	for col := at.Col; col < g.size.Cols; col++ {
		if from := col - n; from >= at.Col && from < g.size.Cols {
			g.line = append(g.line, *g.term.CellAt(from, at.Row))
		} else {
			g.line = append(g.line, fill)
		}
	}
	for i := range g.line {
		if g.line[i].Width > 0 {
			g.term.SetCell(at.Col+i+g.line[i].Width-1, at.Row, nil)
			g.term.SetCell(at.Col+i, at.Row, &g.line[i])
		}
	}
}

func (g *cvtGrid) setPen(p pen) {
	g.scratch = p.style.appendSGR(g.scratch[:0])
	if p.echo {
		g.scratch = append(g.scratch, ";58;5;1"...)
	}
	g.scratch = append(g.scratch, 'm')
	g.write(g.scratch)
}

func (g *cvtGrid) cursor() Point {
	at := g.term.CursorPosition()
	return Point{Row: at.Y, Col: at.X}
}

func (g *cvtGrid) cell(at Point) Cell { return fromUV(g.term.CellAt(at.Col, at.Row)) }

// used returns how many of a row's cells come before its trailing blanks.
func (g *cvtGrid) used(row int) int {
	for n := g.size.Cols; n > 0; n-- {
		c := g.term.CellAt(n-1, row)
		if c.Content != " " || c.Style.Bg != nil || c.Style.Attrs != 0 || c.Style.Underline != 0 || c.Style.UnderlineColor != nil {
			return n
		}
	}
	return 0
}

func (g *cvtGrid) appendRow(dst []Cell, row int) []Cell {
	for col := range g.used(row) {
		dst = append(dst, fromUV(g.term.CellAt(col, row)))
	}
	return dst
}

func (g *cvtGrid) swap(alt bool) {
	if alt {
		g.main = slices.Grow(g.main[:0], g.size.Rows)[:g.size.Rows]
		for row := range g.main {
			g.main[row] = g.main[row][:0]
			for col := range g.used(row) {
				g.main[row] = append(g.main[row], *g.term.CellAt(col, row))
			}
		}
		return
	}
	g.write([]byte("\x1b[2J"))
	for row, cells := range g.main {
		for col := range cells {
			if cells[col].Width > 0 {
				g.term.SetCell(col, row, &cells[col])
			}
		}
	}
}

func (g *cvtGrid) resize(size Size) {
	if size != g.size {
		g.size = size
		g.term.Resize(size.Cols, size.Rows)
	}
}

var uvAttrs = [...]Attrs{Bold, Faint, Italic, Blink, Blink, Inverse, Hidden, Strike}

func fromUV(c *uv.Cell) Cell {
	style := Style{FG: fromColor(c.Style.Fg), BG: fromColor(c.Style.Bg)}
	for bit := 0; c.Style.Attrs>>bit != 0; bit++ {
		if c.Style.Attrs&(1<<bit) != 0 {
			style.Attrs |= uvAttrs[bit]
		}
	}
	if c.Style.Underline != uv.UnderlineNone {
		style.Attrs |= Underline
	}
	return Cell{Text: c.Content, Style: style, Wide: c.Width > 1, Echo: c.Style.UnderlineColor != nil}
}

func fromColor(c color.Color) Color {
	switch c := c.(type) {
	case nil:
		return 0
	case ansi.BasicColor:
		return Palette(uint8(c))
	case ansi.IndexedColor:
		return Palette(uint8(c))
	}
	r, g, b, _ := c.RGBA()
	return RGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}

func toColor(c Color) color.Color {
	if index, ok := c.Index(); ok {
		return ansi.IndexedColor(index)
	}
	if c == 0 {
		return nil
	}
	rgb := c.Components()
	return color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 0xff}
}
