package record

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver/screen"
)

// condition is a guess, and how telling it is.
type condition struct {
	written, text string
	score         int
}

// phrase is a word, or some that are side by side.
type phrase struct {
	text  string
	cells []screen.Point
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words splits a row at blanks, lines and blocks, and leaves out the terminal's echo.
func words(f *screen.Frame, row int) (all []phrase) {
	var word phrase
	for col := range f.Size.Cols + 1 {
		at := screen.Point{Row: row, Col: col}
		if cell := f.At(at); !cell.Echo && !strings.ContainsFunc(cell.Text, func(r rune) bool { return unicode.IsSpace(r) || r >= '─' && r <= '▟' }) {
			word.text, word.cells = word.text+cell.Text, append(word.cells, at)
		} else if word.text != "" {
			all, word = append(all, word), phrase{}
		}
	}
	return all
}

// restless reports whether any cell kept changing with no input.
func (s *scene) restless(p phrase) bool {
	return slices.ContainsFunc(p.cells, func(at screen.Point) bool { return s.changes[at].times > 2 })
}

// phrases lists the runs of words that can be expected to be the same next time, in short pieces.
func (s *script) phrases(in *scene) (all []phrase) {
	const longest = 40
	barred := map[screen.Point]bool{}
	for _, text := range slices.Concat(s.secrets, s.tape.particulars) {
		for _, match := range in.Find(text, screen.Rect{}) {
			for _, at := range match.Cells {
				barred[at] = true
			}
		}
	}
	for row := range in.Size.Rows {
		line, end := words(in.Frame, row), math.MinInt
		for i, w := range line {
			before, after := line[max(i-1, 0)].text, line[min(i+1, len(line)-1)].text
			switch {
			case draft.Varies(before, w.text, after), strings.ContainsFunc(w.text, unicode.IsDigit) && in.restless(w),
				slices.ContainsFunc(w.cells, func(at screen.Point) bool { return barred[at] }),
				slices.ContainsFunc(s.secrets, func(secret string) bool { return sharesPiece(w.text, secret) }):
				continue
			case w.cells[0].Col == end+2 && in.At(screen.Point{Row: row, Col: end + 1}).Text == " " && len(all[len(all)-1].cells)+len(w.cells) < longest:
				last := &all[len(all)-1]
				last.text, last.cells = last.text+" "+w.text, append(last.cells, w.cells...)
			default:
				all = append(all, w)
			}
			end = w.cells[len(w.cells)-1].Col
		}
	}
	return slices.DeleteFunc(all, func(p phrase) bool { return !strings.ContainsFunc(p.text, isAlphanumeric) })
}

// sharesPiece reports whether a word shows some of a secret, as one that is cut short or partly starred does.
func sharesPiece(word, secret string) bool {
	const piece = 4
	for i := 0; i+piece <= len(secret); i++ {
		if strings.Contains(word, secret[i:i+piece]) {
			return true
		}
	}
	return false
}

func shows(f *screen.Frame, text string) int { return len(f.Find(text, screen.Rect{})) }

// wordAt returns the phrase on a cell, if that names the place.
func (s *script) wordAt(in *scene, at screen.Point) string {
	for _, p := range s.phrases(in) {
		if slices.Contains(p.cells, at) && shows(in.Frame, p.text) == 1 {
			return p.text
		}
	}
	return ""
}

// deadline gives what was slow to come three times as long.
func deadline(took time.Duration) string {
	if took*3 <= cases.DefaultTimeout {
		return ""
	}
	return fmt.Sprintf(", timeout: %.0fs", (took * 3).Seconds())
}

// gained says how a cell's style has come to stand out, as a condition's key.
func gained(was, is screen.Style) string {
	switch attrs := is.Attrs &^ was.Attrs; {
	case attrs&screen.Inverse != 0:
		return "inverse: true"
	case attrs&screen.Bold != 0:
		return "bold: true"
	case attrs&screen.Underline != 0:
		return "underline: true"
	case is.BG != was.BG && is.BG != 0:
		return "bg: " + spelling.Scalar(is.BG.String())
	case is.FG != was.FG && is.FG != 0:
		return "fg: " + spelling.Scalar(is.FG.String())
	}
	return ""
}

// conditions lists what a move made true, the most telling first: new text, a highlight that
// moved, text that went, and the cursor's place. last says that the program then exited.
func (s *script) conditions(m move, last bool) (guesses []draft.Guess) {
	var all []condition
	const newText, restyled, gone, late = 3000, 2000, 1000, 100 * time.Millisecond
	before, after, typed := m.before, m.after, strings.TrimSpace(m.typed)
	for _, p := range s.phrases(after) {
		var took time.Duration
		for _, at := range p.cells {
			took = max(took, after.changes[at].last)
		}
		c, style := condition{text: p.text, score: min(len(p.cells), 20)}, gained(before.At(p.cells[0]).Style, after.At(p.cells[0]).Style)
		for bonus, earned := range map[int]bool{
			40:   took > late, // the answer, where what came first was "Loading"
			30:   typed != "" && strings.Contains(p.text, typed),
			10:   p.cells[0].Row == after.Cursor.Row && !after.Modes.Has(screen.CursorHidden),
			-100: after.restless(p),
		} {
			if earned {
				c.score += bonus
			}
		}
		switch {
		case shows(before.Frame, p.text) == 0 || last && before.Modes.Has(screen.AltScreen):
			if c.score, c.written = c.score+newText, s.spell(p.text); deadline(took) != "" {
				c.written = "{text: " + c.written + deadline(took) + "}"
			}
		case style != "" && !slices.ContainsFunc(p.cells, func(at screen.Point) bool {
			return before.At(at).Text != after.At(at).Text || gained(before.At(at).Style, after.At(at).Style) != style
		}):
			c.score, c.written = c.score+restyled, "{text: "+s.spell(p.text)+", "+style+"}"
		default:
			continue
		}
		all = append(all, c)
	}
	if !last && len(m.takes) > 0 && m.takes[0].Kind < Check && !m.takes[0].line.Canonical {
		for _, p := range s.phrases(before) {
			if shows(after.Frame, p.text) == 0 {
				all = append(all, condition{written: "{absent: " + s.spell(p.text) + "}", score: gone + min(len(p.cells), 20)})
			}
		}
		if at := after.Cursor; at != before.Cursor && !after.Modes.Has(screen.CursorHidden) {
			all = append(all, condition{written: fmt.Sprintf("{cursor: {row: %d, col: %d}}", at.Row+1, at.Col+1)})
		}
	}
	slices.SortStableFunc(all, func(a, b condition) int { return cmp.Compare(b.score, a.score) })
	for _, c := range all {
		guesses = append(guesses, draft.Guess{Written: c.written, Text: c.text})
	}
	return guesses
}
