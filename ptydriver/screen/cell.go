package screen

import "slices"

// cell is a Cell as the grid keeps it. It has no pointer, so that filling a line is quick. The zero cell
// has never been drawn in.
type cell struct {
	look look
	// char is 0 in an erased cell, and rightHalf after a wide character.
	char rune
	// extra is an index into the emulator's extras.
	extra uint32
}

const rightHalf rune = -1

// look packs the common parts of a style, and two marks.
type look uint64

const (
	colorBits       = 26
	colorMask  look = 1<<colorBits - 1
	background      = colorMask << colorBits
	echoed     look = 1 << 60
	wide       look = 1 << 61
)

func lookOf(s Style) look { return look(s.FG) | look(s.BG)<<colorBits | look(s.Attrs)<<(2*colorBits) }

// extra is what few cells have.
type extra struct {
	// marks are the code points that follow the cell's first.
	marks string
	// style has only the parts that a look lacks.
	style Style
}

func (c cell) expand(x *extra) Cell {
	out := Cell{Text: runeText(max(c.char, ' ')), Style: x.style, Wide: c.look&wide != 0, Echo: c.look&echoed != 0}
	out.Style.FG = Color(c.look & colorMask)
	out.Style.BG = Color(c.look >> colorBits & colorMask)
	out.Style.Attrs = Attrs(c.look >> (2 * colorBits) & 0xff)
	if c.char == rightHalf {
		out.Text = ""
	} else if x.marks != "" {
		out.Text += x.marks
	}
	return out
}

// extras numbers each distinct extra. The empty one is 0.
type extras struct {
	all     []*extra
	numbers map[extra]uint32
}

func newExtras() extras { return extras{all: []*extra{{}}} }

func (t *extras) number(x extra) uint32 {
	n, known := t.numbers[x]
	if known || x == (extra{}) {
		return n
	}
	if t.numbers == nil {
		t.numbers = map[extra]uint32{}
	}
	n = uint32(len(t.all))
	t.all = append(t.all, new(x))
	t.numbers[x] = n
	return n
}

// renumbered returns a table of only the extras that some lines use, and changes the lines to match.
func (t *extras) renumbered(lines []*line) extras {
	fresh := newExtras()
	for _, l := range lines {
		for i := range l.cells {
			l.cells[i].extra = fresh.number(*t.all[l.cells[i].extra])
		}
	}
	return fresh
}

// line is a row as the grid keeps it.
type line struct {
	// cells may stop short of the screen's width.
	cells []cell
	// wrap is how many columns the text filled before the terminal carried it on, or 0. A resize joins such
	// a line to the next. A search does too, unless the program has since edited the line's end.
	wrap   int
	edited bool
	// overlays are images that lie over the cells, and that text does not erase.
	overlays []overlay

	// shown is the cells as a frame last had them, which stands unless the line is dirty.
	shown []Cell
	dirty bool
}

// overlay is the part of a kitty image that lies on one line.
type overlay struct {
	from, to int
	id       string
	image    string
}

func (l *line) at(col int) cell {
	if col < 0 || col >= len(l.cells) {
		return cell{}
	}
	return l.cells[col]
}

// open returns some cells, to be drawn over. A wide character that lies half in them becomes blanks.
func (l *line) open(from, to int) []cell {
	l.dirty = true
	had := len(l.cells)
	if from < had {
		l.split(from)
		l.split(to)
	}
	if to > had {
		l.cells = slices.Grow(l.cells, to-had)[:to]
		if from > had {
			clear(l.cells[had:from])
		}
	}
	return l.cells[from:to]
}

// split blanks a wide character whose right half is in a column.
func (l *line) split(col int) {
	if col > 0 && l.at(col).char == rightHalf {
		blank := cell{look: l.cells[col].look & background}
		l.cells[col-1] = blank
		l.cells[col] = blank
	}
}

func (l *line) fill(from, to int, with cell) {
	if with == (cell{}) && to >= len(l.cells) {
		l.cut(from)
		return
	}
	cells := l.open(from, to)
	for i := range cells {
		cells[i] = with
	}
}

// cut drops the cells from a column on.
func (l *line) cut(col int) {
	if col < len(l.cells) {
		l.split(col)
		l.cells = l.cells[:col]
		l.dirty = true
	}
}

// pad makes sure that there are n cells.
func (l *line) pad(n int) {
	if had := len(l.cells); had < n {
		clear(l.open(had, n))
	}
}

// shift moves the cells between two columns right by n, or left if n is negative, and fills the gap.
func (l *line) shift(from, to, n int, blank cell) {
	l.pad(to)
	cells := l.open(from, to)
	gap := from
	if n > 0 {
		l.split(to - n)
		copy(cells[n:], cells)
	} else {
		n = -n
		l.split(from + n)
		copy(cells, cells[n:])
		gap = to - n
	}
	for i := range n {
		l.cells[gap+i] = blank
	}
}

// reset makes the line a new one.
func (l *line) reset(cols int, blank cell) {
	l.cells = l.cells[:0]
	l.wrap = 0
	l.edited = false
	l.overlays = nil
	l.dirty = true
	if blank != (cell{}) {
		l.fill(0, cols, blank)
	}
}

// readWrap is the line's Row.Wrap.
func (l *line) readWrap() int {
	if l.edited {
		return 0
	}
	return l.wrap
}

// flattened returns the line's cells, with its overlays made part of them.
func (l *line) flattened(table *extras) []cell {
	if len(l.overlays) == 0 {
		return l.cells
	}
	flat := line{cells: slices.Clone(l.cells)}
	for _, o := range l.overlays {
		flat.pad(o.to)
		for col := o.from; col < o.to; col++ {
			x := *table.all[flat.cells[col].extra]
			x.style.Image = over(o.image, x.style.Image)
			flat.cells[col].extra = table.number(x)
		}
	}
	return flat.cells
}

func newLines(n int) []*line {
	store := make([]line, n)
	lines := make([]*line, n)
	for i := range lines {
		lines[i] = &store[i]
	}
	return lines
}
