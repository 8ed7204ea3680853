package golden

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
)

// rows lays any kind of snapshot out in cells, to be compared and shown.
func (s *Snapshot) rows() []screen.Row {
	if s.kind == Screen {
		return s.frame.Rows
	}
	var rows []screen.Row
	for line := range strings.Lines(s.text) {
		rows = append(rows, rowOfText(line))
	}
	return rows
}

// rowOfText spells out what would not show, in a style that plain text never has,
// so that different lines always give different rows.
func rowOfText(line string) screen.Row {
	spelt := screen.Style{Attrs: screen.Faint | screen.Underline}
	line, ended := strings.CutSuffix(line, "\n")
	var cells []screen.Cell
	body, from := len(strings.TrimRight(line, " ")), 0
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRuneInString(line[i:])
		shows := unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) || line[i:i+size] == masked
		if !shows || i >= body || i == from && screen.RuneWidth(r) == 0 {
			escape := "·"
			if i < body {
				escape = strings.Trim(strconv.QuoteToASCII(line[i:i+size]), `"`)
			}
			cells = append(append(cells, screen.CellsOf(line[from:i], screen.Style{})...), screen.CellsOf(escape, spelt)...)
			from = i + size
		}
		i += size
	}
	cells = append(cells, screen.CellsOf(line[from:], screen.Style{})...)
	if !ended {
		cells = append(append(cells, screen.Blank), screen.CellsOf("(no-newline)", spelt)...)
	}
	return screen.Row{Cells: cells}
}

// Rows returns the snapshot as it is to be shown, with MaskGlyph in masked cells.
func (s *Snapshot) Rows() []screen.Row {
	rows := slices.Clone(s.rows())
	for y := range rows {
		rows[y].Cells = slices.Clone(rows[y].Cells)
		for x, c := range rows[y].Cells {
			if c.Text == masked {
				rows[y].Cells[x] = screen.Cell{Text: MaskGlyph, Style: cmp.Or(c.Style, screen.Style{Attrs: screen.Faint})}
			}
		}
	}
	return rows
}

// Frame returns a screen snapshot as it is to be shown, and nil for another kind.
func (s *Snapshot) Frame() *screen.Frame {
	if s.kind != Screen {
		return nil
	}
	shown := *s.frame
	shown.Rows = s.Rows()
	return &shown
}

// token is a word, a run of blanks or of masked cells, or one other character.
type token struct {
	class    tokenClass
	from, to int
	// key is equal for tokens that look the same, apart from the length of a run.
	key string
}

type tokenClass uint8

const (
	wordToken tokenClass = iota
	// A fill is a run of one character that pads: blanks, or a border.
	fillToken
	// A bar is such a run whose length may mean something, as in a gauge.
	barToken
	maskToken
	signToken
)

func (t token) width() int { return t.to - t.from }

func classOf(c screen.Cell) tokenClass {
	r, _ := utf8.DecodeRuneInString(c.Text)
	switch {
	case c.Text == masked:
		return maskToken
	case c.Text == "" || isWordRune(r):
		return wordToken
	case r == ' ' || r == '─' || r == '━' || r == '═':
		return fillToken
	}
	return signToken
}

func tokensOf(row screen.Row) []token {
	var tokens []token
	var key []byte
	for x := 0; x < len(row.Cells); {
		first := row.Cells[x]
		t := token{class: classOf(first), from: x}
		key = appendCell(key[:0], first, screen.Style{})
		for x++; x < len(row.Cells); x++ {
			c := row.Cells[x]
			if c.Text == "" || t.class == wordToken && classOf(c) == wordToken {
				key = appendCell(key, c, row.Cells[x-1].Style)
			} else if t.class == wordToken || t.class == signToken || c != first {
				break
			}
		}
		t.to, t.key = x, string(key)
		tokens = append(tokens, t)
	}
	for i, t := range tokens {
		if t.class == fillToken && !pads(row, t) {
			tokens[i].class, tokens[i].key = barToken, t.key+strconv.Itoa(t.width())
		}
	}
	return tokens
}

// pads reports whether a run only fills room: plain blanks, blanks in the colour of
// the text beside them, or a line that runs into the corner of a box.
func pads(row screen.Row, t token) bool {
	cell := row.Cells[t.from]
	return cell == screen.Blank || slices.ContainsFunc([]int{t.from - 1, t.to}, func(x int) bool {
		if x < 0 || classOf(row.At(x)) == fillToken {
			return false
		}
		beside := row.At(x)
		if cell.Text == " " {
			return cell == screen.Cell{Text: " ", Style: beside.Style}.Seen()
		}
		return beside.Text >= "┌" && beside.Text <= "╰"
	})
}

// anchor places a column by what comes before it, so that it is the same wherever
// masks have pushed it: how many tokens that are no padding, and how far past them.
func anchor(row screen.Row, col int) (before, past int) {
	end := 0
	for _, t := range tokensOf(row) {
		switch {
		case t.class == fillToken || t.from > col:
		case t.to <= col:
			before, end = before+1, t.to
		case t.class == maskToken:
			return before, -1
		default:
			return before, t.from - col - 2
		}
	}
	return before, col - end
}

func appendCell(key []byte, c screen.Cell, before screen.Style) []byte {
	if c.Style != before {
		key = append(append(append(key, 0), c.Style.String()...), 0)
	}
	return append(key, c.Text...)
}

func hasMask(row screen.Row) bool {
	return slices.ContainsFunc(row.Cells, func(c screen.Cell) bool { return c.Text == masked })
}

// alike reports whether two rows are the same but for the lengths of what is
// masked. Text may move by as much as the masks grew or shrank, and padding may
// take that up; nothing else may differ.
func alike(a, b screen.Row) bool {
	if slices.Equal(a.Cells, b.Cells) {
		return true
	}
	if !hasMask(a) || !hasMask(b) {
		return false
	}
	var grown, shrunk, padded, unpadded int
	as, bs := tokensOf(a), tokensOf(b)
	for len(as) > 0 || len(bs) > 0 {
		var by int
		class := fillToken
		switch {
		case len(as) > 0 && len(bs) > 0 && as[0].key == bs[0].key:
			by, class, as, bs = bs[0].width()-as[0].width(), as[0].class, as[1:], bs[1:]
		case len(as) > 0 && as[0].class == fillToken: // the padding was used up
			by, as = -as[0].width(), as[1:]
		case len(bs) > 0 && bs[0].class == fillToken:
			by, bs = bs[0].width(), bs[1:]
		default:
			return false
		}
		if class == maskToken {
			grown, shrunk = grown+max(by, 0), shrunk+max(-by, 0)
		} else {
			padded, unpadded = padded+max(by, 0), unpadded+max(-by, 0)
		}
	}
	return unpadded <= grown && padded <= shrunk
}
