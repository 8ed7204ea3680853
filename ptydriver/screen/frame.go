// Package screen turns a terminal's output stream into frames: grids of
// styled cells that can be searched, compared, stored and drawn again.
//
// Rows and columns count from 0 here. Case files count from 1.
package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxSide is the most columns or rows that a screen may have.
const maxSide = 1000

// Size is the extent of a screen, in cells.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// ParseSize reads a size such as "80x24".
func ParseSize(s string) (Size, error) {
	c, r, _ := strings.Cut(strings.ToLower(s), "x")
	cols, colsErr := strconv.Atoi(c)
	rows, rowsErr := strconv.Atoi(r)
	if colsErr != nil || rowsErr != nil {
		return Size{}, fmt.Errorf("%q is not a size; write columns x rows, as in 80x24", s)
	}
	size := Size{Cols: cols, Rows: rows}
	return size, size.Validate()
}

// Validate reports a size that no screen may have.
func (s Size) Validate() error {
	if s.Cols < 2 || s.Rows < 1 || s.Cols > maxSide || s.Rows > maxSide {
		return fmt.Errorf("size %s is outside the limits, 2x1 to %dx%d", s, maxSide, maxSide)
	}
	return nil
}

func (s Size) String() string { return strconv.Itoa(s.Cols) + "x" + strconv.Itoa(s.Rows) }

// Point is the position of a cell.
type Point struct {
	Row int `json:"row"`
	Col int `json:"col"`
}

// Rect is a block of cells. Zero Rows or Cols reach the screen's edge, so the
// zero Rect is the whole screen. A negative Row counts from the bottom.
type Rect struct {
	Row, Col, Rows, Cols int
}

// Clip returns the part of r that lies on a screen of the given size, with
// nothing left implicit, and whether there is such a part.
func (r Rect) Clip(size Size) (Rect, bool) {
	if r.Row < 0 {
		r.Row += size.Rows
	}
	if r.Row < 0 || r.Col < 0 || r.Row >= size.Rows || r.Col >= size.Cols {
		return Rect{}, false
	}
	if r.Rows <= 0 || r.Rows > size.Rows-r.Row {
		r.Rows = size.Rows - r.Row
	}
	if r.Cols <= 0 || r.Cols > size.Cols-r.Col {
		r.Cols = size.Cols - r.Col
	}
	return r, true
}

// Cell is one column of one row.
type Cell struct {
	// Text is a character with its combining marks. It is empty in the right
	// half of a wide character.
	Text  string
	Style Style
	// Wide says that the character also covers the next cell.
	Wide bool
	// Echo says that the terminal drew this cell in reply to typing, and the
	// program did not.
	Echo bool
}

// Blank is a cell in which nothing was drawn.
var Blank = Cell{Text: " "}

// Seen returns the cell without what a person cannot see: whether it was
// echoed, and on a blank, the parts of a style that only show on ink.
func (c Cell) Seen() Cell {
	c.Echo = false
	if c.Text == " " {
		c.Style.Attrs &= Underline | Inverse | Strike
		if c.Style.Attrs == 0 {
			c.Style.FG = 0
			c.Style.Link = ""
		}
	}
	return c
}

// Row is one line of a frame.
type Row struct {
	// Cells may stop short of the frame's width; the rest are Blank.
	Cells []Cell
	// Wrap is how many columns the text filled before the terminal carried it
	// on to the next row, or 0 if it did not.
	Wrap int
}

// Concealed returns the row with blanks in place of the text that its program hid. The style alone does not keep
// that text hidden: it is lost in plain text, and many terminals ignore it.
func (r Row) Concealed() Row {
	hidden := func(c Cell) bool { return c.Style.Attrs&Hidden != 0 }
	if !slices.ContainsFunc(r.Cells, hidden) {
		return r
	}
	r.Cells = slices.Clone(r.Cells)
	for x, c := range r.Cells {
		if hidden(c) {
			r.Cells[x] = Cell{Text: " ", Style: c.Style}
		}
	}
	return r
}

// At returns the cell in a column.
func (r Row) At(col int) Cell {
	if col < 0 || col >= len(r.Cells) {
		return Blank
	}
	return r.Cells[col]
}

// Equal reports whether two rows hold the same cells.
func (r Row) Equal(o Row) bool {
	shared := len(r.Cells) > 0 && len(r.Cells) == len(o.Cells) && &r.Cells[0] == &o.Cells[0]
	return r.Wrap == o.Wrap && (shared || slices.Equal(r.Cells, o.Cells))
}

// String returns the row's text without trailing blanks.
func (r Row) String() string {
	var b strings.Builder
	b.Grow(len(r.Cells))
	for i := range r.Cells {
		b.WriteString(r.Cells[i].Text)
	}
	return strings.TrimRight(b.String(), " ")
}

// Frame is what a terminal showed at one moment. Frames share rows, so one
// must not be changed once it has been handed out; see [Frame.Edit].
type Frame struct {
	Size   Size
	Rows   []Row
	Cursor Point
	Title  string
	Modes  Modes
	// Scrollback is nil where there is none, or it is not known.
	Scrollback *Scrollback
	// Clipboard is what OSC 52 last set.
	Clipboard string
	// Bells counts how often the bell has rung.
	Bells int
}

// SameState reports whether two frames are the same in all but their cells.
func (f *Frame) SameState(o *Frame) bool {
	return f.Size == o.Size && f.Cursor == o.Cursor && f.Title == o.Title && f.Modes == o.Modes &&
		f.Scrollback == o.Scrollback && f.Clipboard == o.Clipboard && f.Bells == o.Bells
}

// NewFrame returns an empty frame.
func NewFrame(size Size) *Frame { return &Frame{Size: size, Rows: make([]Row, size.Rows)} }

// At returns the cell at p, or Blank outside the frame.
func (f *Frame) At(p Point) Cell {
	if p.Row < 0 || p.Row >= len(f.Rows) {
		return Blank
	}
	return f.Rows[p.Row].At(p.Col)
}

// Lines returns the text of each row.
func (f *Frame) Lines() []string {
	lines := make([]string, len(f.Rows))
	for i, row := range f.Rows {
		lines[i] = row.String()
	}
	return lines
}

// String returns the frame's text without trailing empty rows.
func (f *Frame) String() string { return strings.TrimRight(strings.Join(f.Lines(), "\n"), "\n") }

// SameCells reports whether two frames have the same size and cells.
func (f *Frame) SameCells(o *Frame) bool {
	return f == o || f.Size == o.Size && slices.EqualFunc(f.Rows, o.Rows, Row.Equal)
}

// Edit returns a copy of f in which each listed cell is replaced by one that
// is one column wide. What is left of a wide character becomes a blank.
func (f *Frame) Edit(points []Point, replace func(Cell) Cell) *Frame {
	if len(points) == 0 {
		return f
	}
	out := *f
	out.Rows = slices.Clone(f.Rows)
	copied := make([]bool, len(f.Rows))
	for _, p := range points {
		if p.Row < 0 || p.Row >= f.Size.Rows || p.Col < 0 || p.Col >= f.Size.Cols {
			continue
		}
		row := &out.Rows[p.Row]
		if !copied[p.Row] {
			copied[p.Row] = true
			row.Cells = make([]Cell, f.Size.Cols)
			for col := range row.Cells {
				row.Cells[col] = f.Rows[p.Row].At(col)
			}
		}
		row.Cells[p.Col] = replace(f.At(p))
		row.Cells[p.Col].Wide = false
	}
	for i, changed := range copied {
		if changed {
			out.Rows[i].Cells = tidy(out.Rows[i].Cells)
		}
	}
	return &out
}

// MarkEcho returns a copy of f in which the listed cells are marked as echo.
func (f *Frame) MarkEcho(points []Point) *Frame {
	out := *f
	out.Rows = slices.Clone(f.Rows)
	copied := make([]bool, len(f.Rows))
	for _, p := range points {
		if p.Row >= len(f.Rows) || p.Col >= len(f.Rows[p.Row].Cells) {
			continue
		}
		if !copied[p.Row] {
			copied[p.Row] = true
			out.Rows[p.Row].Cells = slices.Clone(f.Rows[p.Row].Cells)
		}
		out.Rows[p.Row].Cells[p.Col].Echo = true
	}
	return &out
}

// Crop returns the part of f inside r as a frame of its own. A cursor outside
// r is hidden and put in the corner.
func (f *Frame) Crop(r Rect) *Frame {
	r, _ = r.Clip(f.Size)
	out := NewFrame(Size{Cols: r.Cols, Rows: r.Rows})
	out.Title, out.Modes = f.Title, f.Modes
	for i := range out.Rows {
		row := f.Rows[r.Row+i]
		from := min(r.Col, len(row.Cells))
		to := min(r.Col+r.Cols, len(row.Cells))
		out.Rows[i].Cells = tidy(slices.Clone(row.Cells[from:to]))
		if r.Cols == f.Size.Cols && i < r.Rows-1 {
			out.Rows[i].Wrap = row.Wrap
		}
	}
	at := Point{Row: f.Cursor.Row - r.Row, Col: f.Cursor.Col - r.Col}
	if at.Row >= 0 && at.Row < r.Rows && at.Col >= 0 && at.Col < r.Cols {
		out.Cursor = at
	} else {
		out.Modes.Flags |= CursorHidden
	}
	return out
}

// tidy blanks the halves of broken wide characters and drops trailing blanks,
// in place.
func tidy(cells []Cell) []Cell {
	for i := 0; i < len(cells); i++ {
		c := &cells[i]
		switch {
		case c.Wide && i+1 < len(cells) && cells[i+1].Text == "":
			cells[i+1] = Cell{Style: c.Style, Echo: c.Echo}
			i++
		case c.Wide || c.Text == "":
			*c = Cell{Text: " ", Style: c.Style}
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == Blank {
		cells = cells[:len(cells)-1]
	}
	return cells
}
