package redact

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
)

// Dot takes the place of each cell of a secret, so that columns stay in place.
const Dot = "•"

// typedRun is a few characters that appeared as a secret was typed, too few to
// be known by themselves. They are known by the row that leads up to them.
type typedRun struct {
	lead     string
	from, to int
}

// Typing says that a secret is about to be typed on a terminal that shows
// before. With nil it says that some other input follows.
func (r *Redactor) Typing(before *screen.Frame) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.before = before
	}
}

// Frame redacts a screen that is complete.
func (r *Redactor) Frame(f *screen.Frame) *screen.Frame { return r.frame(f, false) }

// Passing redacts a screen that is still being drawn, on which the characters
// before the cursor may be the start of a secret.
func (r *Redactor) Passing(f *screen.Frame) *screen.Frame { return r.frame(f, true) }

func (r *Redactor) frame(f *screen.Frame, passing bool) *screen.Frame {
	if r == nil || f == nil {
		return f
	}
	var inked []rune
	var at, hide []screen.Point
	// A secret at the top may have begun in the row that has just scrolled away.
	for _, first := range ink(f.Scrollback.Last().String()) {
		inked = append(inked, first)
		at = append(at, screen.Point{Row: -1})
	}
	beforeCursor := len(at)
	for y, row := range f.Rows {
		for x, c := range row.Cells {
			if first, _ := utf8.DecodeRuneInString(c.Text); c.Text != "" && isInk(first) {
				inked = append(inked, first)
				at = append(at, screen.Point{Row: y, Col: x})
				if y < f.Cursor.Row || y == f.Cursor.Row && (x < f.Cursor.Col || f.Cursor.Col == f.Size.Cols-1) {
					beforeCursor = len(at)
				}
			}
		}
	}
	for i, s := range r.cover(inked, at) {
		if s != nil {
			hide = append(hide, at[i])
		}
	}
	if passing {
		hide = append(hide, at[beforeCursor-r.begun(inked[:beforeCursor]):beforeCursor]...)
	}
	hide = append(hide, r.typedCells(f)...)
	for _, p := range hide {
		if f.At(p).Wide {
			hide = append(hide, screen.Point{Row: p.Row, Col: p.Col + 1})
		}
	}
	out := f.Edit(hide, func(c screen.Cell) screen.Cell { return screen.Cell{Text: Dot, Style: c.Style} })
	safe := *r.Links(out)
	safe.Title = r.Text(f.Title)
	safe.Clipboard = ""
	safe.Scrollback = nil // it is too long to search at each change
	if safe.SameState(f) && safe.SameCells(f) {
		return f
	}
	return &safe
}

// Links redacts the addresses of a screen's links.
func (r *Redactor) Links(f *screen.Frame) *screen.Frame {
	if r == nil {
		return f
	}
	out := *f
	out.Rows = slices.Clone(f.Rows)
	for _, run := range f.Runs() {
		if safe := r.Text(run.Style.Link); safe != run.Style.Link {
			cells := slices.Clone(out.Rows[run.Row].Cells)
			for x := range run.Len {
				cells[run.Col+x].Style.Link = safe
			}
			out.Rows[run.Row].Cells = cells
		}
	}
	return &out
}

// begun returns how many characters at the end of text could start a secret.
func (r *Redactor) begun(text []rune) (most int) {
	for _, s := range r.secrets {
		for n := min(piece-1, len(s.ink), len(text)); n > most; n-- {
			if slices.Equal(text[len(text)-n:], s.ink[:n]) {
				most = n
			}
		}
	}
	return most
}

// typedCells returns the cells that show part of a typed secret: those that
// change while it is typed, and the same ones wherever their row goes later.
func (r *Redactor) typedCells(f *screen.Frame) []screen.Point {
	r.mu.Lock()
	defer r.mu.Unlock()
	var cells []screen.Point
	for y, row := range f.Rows {
		if r.before != nil {
			r.learn(y, row)
		}
		for _, run := range r.typed {
			if run.to <= len(row.Cells) && lead(row, run.to) == run.lead && (run.from > 0 || row.At(run.to).Text == " ") {
				for x := run.from; x < run.to; x++ {
					cells = append(cells, screen.Point{Row: y, Col: x})
				}
			}
		}
	}
	return cells
}

func (r *Redactor) learn(y int, row screen.Row) {
	const mostRuns = 256
	changed := func(x int) bool {
		text := row.At(x).Text
		return text != " " && text != r.before.At(screen.Point{Row: y, Col: x}).Text
	}
	for x := 0; x < len(row.Cells); x++ {
		from := x
		for changed(x) {
			x++
		}
		// The last cell may be the program's own cursor.
		for to := x; to > from && to >= x-1; to-- {
			if r.isPart(ink(screen.Row{Cells: row.Cells[from:to]}.String())) {
				if run := (typedRun{lead(row, to), from, to}); len(r.typed) < mostRuns && !slices.Contains(r.typed, run) {
					r.typed = append(r.typed, run)
				}
				break
			}
		}
	}
}

func (r *Redactor) isPart(text []rune) bool {
	return len(text) > 0 && len(text) < piece &&
		slices.ContainsFunc(r.secrets, func(s secret) bool { return strings.Contains(string(s.ink), string(text)) })
}

func lead(row screen.Row, to int) string { return screen.Row{Cells: row.Cells[:to]}.String() }
