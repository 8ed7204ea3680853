package screen

import (
	"cmp"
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
	return ComposeWith(size, lines, runs, Options{})
}

// ComposeWith is Compose for a terminal with options, of which only Clusters matters.
func ComposeWith(size Size, lines []string, runs []Run, options Options) (*Frame, error) {
	if size.Cols < 1 || size.Rows < 1 || size.Cols > maxSide || size.Rows > maxRows {
		return nil, size.Validate()
	}
	if len(lines) > size.Rows {
		return nil, fmt.Errorf("%d lines do not fit in %s", len(lines), size)
	}
	f := NewFrame(size)
	f.Modes.set(Clustered, options.Clusters)
	for y, line := range lines {
		if strings.ContainsFunc(line, unicode.IsControl) {
			return nil, fmt.Errorf("row %d holds a control character", y+1)
		}
		f.Rows[y].Cells = CellsOf(line, Style{})
		if options.Clusters {
			f.Rows[y].Cells = clusterCells(line)
		}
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
	Clusters     bool      `json:"clusters,omitempty"`
	Styles       []runJSON `json:"styles"`
}

type runJSON struct {
	Row   int      `json:"row"`
	Col   int      `json:"col"`
	Len   int      `json:"len"`
	FG    Color    `json:"fg"`
	BG    Color    `json:"bg"`
	Attrs []string `json:"attrs"`

	Line      string `json:"underline,omitempty"`
	LineColor Color  `json:"underline_color,omitempty"`
	Link      string `json:"link,omitempty"`
	Image     string `json:"image,omitempty"`
}

func (r Run) toJSON() runJSON {
	s := r.Style
	out := runJSON{
		Row: r.Row, Col: r.Col, Len: r.Len, FG: s.FG, BG: s.BG, Attrs: s.Attrs.Names(),
		LineColor: s.LineColor, Link: s.Link, Image: s.Image,
	}
	if s.Line != SingleLine {
		out.Line = s.Line.String()
	}
	return out
}

func (r runJSON) toRun() (Run, error) {
	s := Style{
		FG: r.FG, BG: r.BG, LineColor: r.LineColor, Link: withoutControls(r.Link), Image: withoutControls(r.Image),
	}
	for _, name := range r.Attrs {
		attr, err := ParseAttr(name)
		if err != nil {
			return Run{}, err
		}
		s.Attrs |= attr
	}
	var err error
	s.Line, err = ParseLineShape(cmp.Or(r.Line, SingleLine.String()))
	return Run{Row: r.Row, Col: r.Col, Len: r.Len, Style: s}, err
}

// MarshalJSON writes what a person could see: the size, lines, cursor, title
// and styles. Modes, wraps, echo marks, the scrollback and the clipboard are not stored.
func (f *Frame) MarshalJSON() ([]byte, error) {
	out := frameJSON{
		Size: f.Size, Lines: f.Lines(), Cursor: f.Cursor, Title: f.Title,
		CursorHidden: f.Modes.Has(CursorHidden), Clusters: f.Modes.Has(Clustered), Styles: []runJSON{},
	}
	for _, r := range f.Runs() {
		out.Styles = append(out.Styles, r.toJSON())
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
		run, err := r.toRun()
		if err != nil {
			return err
		}
		runs[i] = run
	}
	frame, err := ComposeWith(in.Size, in.Lines, runs, Options{Clusters: in.Clusters})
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
