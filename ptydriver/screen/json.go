package screen

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Run is a stretch of one row's cells that share a style.
type Run struct {
	Row, Col, Len int
	Style         Style
}

// Runs lists the frame's styled stretches, row by row.
func (f *Frame) Runs() []Run {
	var runs []Run
	for y, row := range f.Rows {
		for x := 0; x < len(row.Cells); {
			style := row.Cells[x].Style
			start := x
			for x < len(row.Cells) && row.Cells[x].Style == style {
				x++
			}
			if style != (Style{}) {
				runs = append(runs, Run{Row: y, Col: start, Len: x - start, Style: style})
			}
		}
	}
	return runs
}

// Compose builds a frame from what [Frame.Lines] and [Frame.Runs] return. It
// refuses text or runs that do not fit, and control characters.
func Compose(size Size, lines []string, runs []Run) (*Frame, error) {
	if size.Cols < 1 || size.Rows < 1 || size.Cols > maxSide || size.Rows > maxSide {
		return nil, size.Validate()
	}
	if len(lines) > size.Rows {
		return nil, fmt.Errorf("%d lines do not fit in %s", len(lines), size)
	}
	f := NewFrame(size)
	for y, line := range lines {
		if strings.ContainsFunc(line, unicode.IsControl) {
			return nil, fmt.Errorf("row %d holds a control character", y+1)
		}
		f.Rows[y].Cells = CellsOf(line, Style{})
		if len(f.Rows[y].Cells) > size.Cols {
			return nil, fmt.Errorf("row %d is wider than %d columns", y+1, size.Cols)
		}
	}
	for _, run := range runs {
		if run.Row < 0 || run.Row >= size.Rows || run.Col < 0 || run.Len < 0 || run.Len > size.Cols-run.Col {
			return nil, errors.New("a style lies outside the screen")
		}
		row := &f.Rows[run.Row]
		for len(row.Cells) < run.Col+run.Len {
			row.Cells = append(row.Cells, Blank)
		}
		for x := range run.Len {
			row.Cells[run.Col+x].Style = run.Style
		}
	}
	for y := range f.Rows {
		f.Rows[y].Cells = tidy(f.Rows[y].Cells)
	}
	return f, nil
}

// OfText lays plain text out as a frame that is just large enough, and at least 80 columns wide.
func OfText(text string) *Frame {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\t", "    "), "\n")
	f := NewFrame(Size{Cols: 80, Rows: len(lines)})
	f.Modes.Flags = CursorHidden
	for y, line := range lines {
		f.Rows[y].Cells = CellsOf(line, Style{})
		f.Size.Cols = max(f.Size.Cols, len(f.Rows[y].Cells))
	}
	return f
}

// CellsOf lays one line of text out in cells. It leaves control characters out.
func CellsOf(line string, style Style) []Cell {
	cells := make([]Cell, 0, len(line))
	last := -1
	for _, r := range line {
		switch cols := RuneWidth(r); {
		case unicode.IsControl(r):
		case cols > 0:
			last = len(cells)
			cells = append(cells, Cell{Text: runeText(r), Style: style, Wide: cols == 2})
			if cols == 2 {
				cells = append(cells, Cell{Style: style})
			}
		case last >= 0:
			cells[last].Text += string(r)
		}
	}
	return cells
}

// runeText is string(r), without an allocation for ASCII.
func runeText(r rune) string {
	const printable = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"
	if r >= ' ' && r < del {
		return printable[r-' ' : r-' '+1]
	}
	return string(r)
}

type frameJSON struct {
	Size
	Lines        []string  `json:"lines"`
	Cursor       Point     `json:"cursor"`
	CursorHidden bool      `json:"cursor_hidden,omitempty"`
	Title        string    `json:"title,omitempty"`
	Styles       []runJSON `json:"styles"`
}

type runJSON struct {
	Row   int      `json:"row"`
	Col   int      `json:"col"`
	Len   int      `json:"len"`
	FG    Color    `json:"fg"`
	BG    Color    `json:"bg"`
	Attrs []string `json:"attrs"`
}

// MarshalJSON writes what a person could see: the size, lines, cursor, title
// and styles. Modes, wraps and echo marks are not stored.
func (f *Frame) MarshalJSON() ([]byte, error) {
	out := frameJSON{
		Size: f.Size, Lines: f.Lines(), Cursor: f.Cursor, Title: f.Title,
		CursorHidden: f.Modes.Has(CursorHidden), Styles: []runJSON{},
	}
	for _, r := range f.Runs() {
		out.Styles = append(out.Styles, runJSON{r.Row, r.Col, r.Len, r.Style.FG, r.Style.BG, r.Style.Attrs.Names()})
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Frame) UnmarshalJSON(data []byte) error {
	var in frameJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	runs := make([]Run, len(in.Styles))
	for i, r := range in.Styles {
		runs[i] = Run{Row: r.Row, Col: r.Col, Len: r.Len, Style: Style{FG: r.FG, BG: r.BG}}
		for _, name := range r.Attrs {
			attr, err := ParseAttr(name)
			if err != nil {
				return err
			}
			runs[i].Style.Attrs |= attr
		}
	}
	frame, err := Compose(in.Size, in.Lines, runs)
	if err != nil {
		return err
	}
	frame.Cursor = in.Cursor
	frame.Title = withoutControls(in.Title)
	frame.Modes.set(CursorHidden, in.CursorHidden)
	*f = *frame
	return nil
}

// MarshalJSON writes null, a palette index or "#rrggbb".
func (c Color) MarshalJSON() ([]byte, error) {
	if c == 0 {
		return []byte("null"), nil
	}
	if index, ok := c.Index(); ok {
		return strconv.AppendInt(nil, int64(index), 10), nil
	}
	return strconv.AppendQuote(nil, c.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (c *Color) UnmarshalJSON(data []byte) (err error) {
	*c = 0
	if string(data) != "null" {
		*c, err = ParseColor(strings.Trim(string(data), `"`))
	}
	return err
}
