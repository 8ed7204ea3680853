package screen

import (
	"fmt"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// vt10xGrid keeps cells in vt10x, which has one narrow code point per cell and
// loses part of a style: it brightens bold text, swaps inverse colours and
// takes dark direct colours for palette entries. So each cell holds two
// numbers that stand for its real text and its real pen.
type vt10xGrid struct {
	term  vt10x.Terminal
	size  Size
	pens  numbering[pen]
	texts numbering[glyph]
}

type glyph struct {
	text string
	wide bool
}

// The ranges of numbers, in private-use code points and in direct colours.
const (
	rightHalf  = 0xf0000
	firstGlyph = rightHalf + 1
	maxGlyphs  = 0x1fff0
	firstPen   = 256
	maxPens    = 1 << 18
)

// numbering gives each distinct value a number, up to a limit past which new
// values get the first one's.
type numbering[T comparable] struct {
	values  []T
	numbers map[T]int
}

func (n *numbering[T]) number(v T, limit int) int {
	i, ok := n.numbers[v]
	if !ok && len(n.values) < limit {
		if n.numbers == nil {
			n.numbers = map[T]int{}
		}
		i = len(n.values)
		n.values = append(n.values, v)
		n.numbers[v] = i
	}
	return i
}

func newVT10x(size Size) *vt10xGrid {
	g := &vt10xGrid{term: vt10x.New(vt10x.WithSize(size.Cols, size.Rows)), size: size}
	g.pens.number(pen{}, maxPens)
	g.texts.number(glyph{text: string(utf8.RuneError)}, maxGlyphs)
	return g
}

func (g *vt10xGrid) release() {}

func (g *vt10xGrid) write(p []byte) { _, _ = g.term.Write(p) } // short only on a cut character

func (g *vt10xGrid) put(r rune, wide bool) { g.draw(glyph{text: string(r), wide: wide}) }

func (g *vt10xGrid) draw(c glyph) {
	b := utf8.AppendRune(nil, firstGlyph+rune(g.texts.number(c, maxGlyphs)))
	if c.wide {
		b = utf8.AppendRune(b, rightHalf)
	}
	g.write(b)
}

func (g *vt10xGrid) amend(at Point, c Cell) {
	g.write(fmt.Appendf(nil, "\x1b[%d;%dH", at.Row+1, at.Col+1))
	g.draw(glyph{text: c.Text, wide: c.Wide})
}

// shift takes the blanks' style from the pen.
func (g *vt10xGrid) shift(n int, _ Style) {
	if n > 0 {
		g.write(fmt.Appendf(nil, "\x1b[%d@", n))
	} else {
		g.write(fmt.Appendf(nil, "\x1b[%dP", -n))
	}
}

func (g *vt10xGrid) setPen(p pen) {
	n := firstPen + g.pens.number(p, maxPens)
	g.write(fmt.Appendf(nil, "\x1b[38;2;%d;%d;%dm", n>>16, n>>8&0xff, n&0xff))
}

func (g *vt10xGrid) cursor() Point {
	at := g.term.Cursor()
	return Point{Row: at.Y, Col: at.X}
}

func (g *vt10xGrid) cell(at Point) Cell {
	var c Cell
	held := g.term.Cell(at.Col, at.Row)
	if n := int(held.FG) - firstPen; n >= 0 && n < len(g.pens.values) {
		c.Style, c.Echo = g.pens.values[n].style, g.pens.values[n].echo
	}
	switch {
	case held.Char >= firstGlyph:
		drawn := g.texts.values[held.Char-firstGlyph]
		c.Text, c.Wide = drawn.text, drawn.wide
	case held.Char < rightHalf:
		c.Text = string(max(held.Char, ' '))
	}
	return c
}

func (g *vt10xGrid) appendRow(dst []Cell, row int) []Cell {
	for col := range g.size.Cols {
		dst = append(dst, g.cell(Point{Row: row, Col: col}))
	}
	return dst
}

func (g *vt10xGrid) swap(alt bool) {
	if alt {
		g.write([]byte("\x1b[?47h"))
	} else {
		g.write([]byte("\x1b[?47l"))
	}
}

func (g *vt10xGrid) resize(size Size) {
	g.size = size
	g.term.Resize(size.Cols, size.Rows)
}
