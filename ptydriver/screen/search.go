package screen

import (
	"bytes"
	"regexp"
	"sort"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/internal/base/pattern"
)

// Match is a piece of text found on a frame.
type Match struct {
	Text string
	// Cells are the cells that show it, in reading order.
	Cells []Point
	// Groups holds what a pattern's named groups matched.
	Groups map[string]string
}

// trailing says which blanks at the end of a line count as its text.
type trailing uint8

const (
	noBlanks trailing = iota
	blanksToCursor
	allBlanks
)

// reading is a region's visible text as a person reads it: rows that the
// terminal wrapped are one line, and hidden text is blank.
type reading struct {
	frame *Frame
	text  []byte
	lines []span
}

// span says which row and columns the text from an offset on came from.
type span struct {
	offset, row, from, to int
}

// visible returns a cell's text as it is searched.
func visible(c Cell) string {
	switch {
	case c.Style.Attrs&Hidden != 0:
		return " "
	case len(c.Text) > 1:
		return norm.NFC.String(c.Text)
	}
	return c.Text
}

func (f *Frame) read(within Rect, blanks trailing) reading {
	r := reading{frame: f}
	within, ok := within.Clip(f.Size)
	if !ok {
		return r
	}
	r.text = make([]byte, 0, within.Rows*(within.Cols+1))
	r.lines = make([]span, 0, within.Rows)
	for y := within.Row; y < within.Row+within.Rows; y++ {
		row := f.Rows[y]
		end := within.Col + within.Cols
		joined := row.Wrap > 0 && within.Cols == f.Size.Cols && y < within.Row+within.Rows-1
		if joined {
			end = row.Wrap
		} else if blanks != allBlanks {
			keep := within.Col
			if blanks == blanksToCursor && y == f.Cursor.Row {
				keep = max(keep, f.Cursor.Col)
			}
			for end = min(end, max(len(row.Cells), keep)); end > keep && visible(row.At(end-1)) == " "; {
				end--
			}
		}
		r.lines = append(r.lines, span{offset: len(r.text), row: y, from: within.Col, to: end})
		for x := within.Col; x < end; x++ {
			r.text = append(r.text, visible(row.At(x))...)
		}
		if !joined && y < within.Row+within.Rows-1 {
			r.text = append(r.text, '\n')
		}
	}
	return r
}

func (r reading) match(start, end int) Match {
	m := Match{Text: string(r.text[start:end])}
	after := sort.Search(len(r.lines), func(i int) bool { return r.lines[i].offset > start })
	for _, line := range r.lines[after-1:] {
		if line.offset >= end {
			break
		}
		offset := line.offset
		inside := false
		for x := line.from; x < line.to; x++ {
			size := len(visible(r.frame.Rows[line.row].At(x)))
			if size > 0 { // a right half goes with its left
				inside = offset+size > start && offset < end
			}
			if inside {
				m.Cells = append(m.Cells, Point{Row: line.row, Col: x})
			}
			offset += size
		}
	}
	return m
}

// Find returns each place inside a region that shows the text, without
// overlaps. It reads across a wrap that the terminal made, and across a real
// line break only where the text has one.
func (f *Frame) Find(text string, within Rect) []Match {
	text = norm.NFC.String(text)
	blanks := noBlanks
	if strings.Contains(text, "\n") {
		lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
		text = strings.Join(lines, "\n")
	} else if strings.HasSuffix(text, " ") {
		blanks = allBlanks
	}
	if text == "" {
		return nil
	}
	r := f.read(within, blanks)
	var matches []Match
	for from := 0; ; {
		i := bytes.Index(r.text[from:], []byte(text))
		if i < 0 {
			return matches
		}
		from += i + len(text)
		matches = append(matches, r.match(from-len(text), from))
	}
}

// FindPattern is Find for a regular expression. Lines end at their last
// character; failing that, the cursor's line ends at the cursor, so that a
// pattern can ask for a prompt's trailing space.
func (f *Frame) FindPattern(re *regexp.Regexp, within Rect) []Match {
	var matches []Match
	for _, blanks := range []trailing{noBlanks, blanksToCursor} {
		r := f.read(within, blanks)
		if len(r.lines) == 0 {
			return nil
		}
		for _, at := range re.FindAllSubmatchIndex(r.text, -1) {
			m := r.match(at[0], at[1])
			m.Groups = pattern.NamedGroups(re, r.text, at)
			matches = append(matches, m)
		}
		if len(matches) > 0 {
			break
		}
	}
	return matches
}
