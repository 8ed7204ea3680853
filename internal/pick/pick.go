// Package pick finds the parts of a screen that a condition can rely on: text that will be the same next time,
// the names of panes, and what is selected.
package pick

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

// Phrase is a word, or some that are side by side.
type Phrase struct {
	Text  string
	Cells []screen.Point
}

// Screen is a frame with its structure.
type Screen struct {
	*screen.Frame
	Layout *layout.Layout
	// Phrases are the runs of words that can be expected to be the same next time, in short pieces.
	Phrases []Phrase
	// Panes are those that a condition can name.
	Panes []Pane

	barred map[screen.Point]bool
}

// Pane is a pane, with a name that finds it and no other. The name is empty for a list that has no title.
type Pane struct {
	*layout.Pane
	Name string
}

// Read reads a frame. It keeps out of the phrases each of some texts, and each word that unsteady reports.
func Read(f *screen.Frame, barred []string, unsteady func(word Phrase) bool) *Screen {
	barredCells := map[screen.Point]bool{}
	for _, text := range barred {
		for _, match := range f.Find(text, screen.Rect{}) {
			for _, at := range match.Cells {
				barredCells[at] = true
			}
		}
	}
	avoid := func(word Phrase) bool {
		return unsteady(word) || slices.ContainsFunc(word.Cells, func(at screen.Point) bool { return barredCells[at] })
	}
	s := &Screen{Frame: f, Layout: layout.Of(f), barred: barredCells}
	for row := range f.Size.Rows {
		s.Phrases = append(s.Phrases, phrasesOf(f, row, avoid)...)
	}
	for _, p := range s.Layout.Panes {
		if name := s.nameOf(p); name != "" {
			s.Panes = append(s.Panes, Pane{p, name})
		}
	}
	return s
}

// IsAlphanumeric reports whether a character is a letter or a digit.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Words splits a row at blanks, lines and blocks, and leaves out echoed and concealed text.
func Words(f *screen.Frame, row int) (all []Phrase) {
	parts := func(r rune) bool { return unicode.IsSpace(r) || r >= '─' && r <= '▟' }
	var word Phrase
	for col := range f.Size.Cols + 1 {
		at := screen.Point{Row: row, Col: col}
		cell := f.At(at)
		if !cell.Echo && cell.Style.Attrs&screen.Hidden == 0 && !strings.ContainsFunc(cell.Text, parts) {
			word.Text += cell.Text
			word.Cells = append(word.Cells, at)
		} else if word.Text != "" {
			all = append(all, word)
			word = Phrase{}
		}
	}
	return all
}

func phrasesOf(f *screen.Frame, row int, avoid func(Phrase) bool) (all []Phrase) {
	const longest = 40
	words := Words(f, row)
	end := math.MinInt
	for i, w := range words {
		if draft.Varies(words[max(i-1, 0)].Text, w.Text, words[min(i+1, len(words)-1)].Text) || avoid(w) {
			continue
		}
		follows := w.Cells[0].Col == end+2 && f.At(screen.Point{Row: row, Col: end + 1}).Text == " "
		if last := len(all) - 1; follows && len(all[last].Cells)+len(w.Cells) < longest {
			all[last].Text += " " + w.Text
			all[last].Cells = append(all[last].Cells, w.Cells...)
		} else {
			all = append(all, w)
		}
		end = w.Cells[len(w.Cells)-1].Col
	}
	return slices.DeleteFunc(all, func(p Phrase) bool { return !strings.ContainsFunc(p.Text, IsAlphanumeric) })
}

// nameOf returns the first run of plain words in a pane's title that finds it, or "".
func (s *Screen) nameOf(p *layout.Pane) string {
	plain := func(word string) bool {
		return !strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter) &&
			slices.ContainsFunc(s.Phrases, func(steady Phrase) bool { return strings.Contains(steady.Text, word) })
	}
	var run []string
	for _, word := range append(strings.Fields(p.Title), "") {
		if plain(word) {
			run = append(run, word)
			continue
		}
		name := strings.Join(run, " ")
		if found, _ := s.Layout.Find(name); name != "" && found == p {
			return name
		}
		run = nil
	}
	return ""
}

// Named returns the pane that has a name, if it is in sight.
func (s *Screen) Named(name string) (Pane, bool) {
	find := s.Layout.List
	if name != "" {
		find = func() (*layout.Pane, error) { return s.Layout.Find(name) }
	}
	p, err := find()
	return Pane{p, name}, err == nil
}

// PaneAt returns the smallest named pane that has a cell inside it.
func (s *Screen) PaneAt(at screen.Point) (found Pane, ok bool) {
	area := func(p Pane) int { return p.Inside.Rows * p.Inside.Cols }
	for _, p := range s.Panes {
		if p.Holds(at) && (!ok || area(p) < area(found)) {
			found, ok = p, true
		}
	}
	return found, ok
}

// Holds reports whether a cell is inside the pane.
func (p Pane) Holds(at screen.Point) bool {
	r := p.Inside
	return at.Row >= r.Row && at.Row < r.Row+r.Rows && at.Col >= r.Col && at.Col < r.Col+r.Cols
}

// Lists returns the named panes, and the list that a person would look at if that has no name.
func (s *Screen) Lists() []Pane {
	list, ok := s.Named("")
	if !ok || slices.ContainsFunc(s.Panes, func(p Pane) bool { return p.Pane == list.Pane }) {
		return s.Panes
	}
	return append(slices.Clip(s.Panes), list)
}

// Focused reports whether a pane is known to have the focus.
func (s *Screen) Focused(p Pane) bool {
	has, err := s.Layout.HasFocus(p.Pane)
	return has && err == nil
}

// Selected returns, for a pane's selected item and its selected button, the steady phrases that no other has.
// The longest come first.
func (s *Screen) Selected(p Pane) (phrases []Phrase) {
	if _, err := p.Selection(); err != nil {
		return nil
	}
	items := slices.Concat(p.Items, p.Buttons)
	for _, item := range items {
		for _, phrase := range s.Phrases {
			if !item.Selected || phrase.Cells[0].Row != item.Row || !p.Holds(phrase.Cells[0]) {
				continue
			}
			if !strings.Contains(item.Text, phrase.Text) { // a button may be one word of several
				phrase.Text = sharedPart(phrase.Text, item.Text)
			}
			phrase.Text = strings.TrimLeftFunc(phrase.Text, func(r rune) bool { return !IsAlphanumeric(r) })
			another := func(other layout.Item) bool {
				return !other.Selected && strings.Contains(other.Text, phrase.Text)
			}
			if phrase.Text != "" && !slices.ContainsFunc(items, another) {
				phrases = append(phrases, phrase)
			}
		}
	}
	slices.SortStableFunc(phrases, func(a, b Phrase) int { return len(b.Text) - len(a.Text) })
	return phrases
}

func sharedPart(phrase, item string) string {
	if strings.Contains(phrase, item) {
		return item
	}
	return ""
}

// Count returns how often a text is inside a pane, or with the zero Pane on the screen.
func (s *Screen) Count(text string, p Pane) int {
	if p.Pane == nil {
		return len(s.Find(text, screen.Rect{}))
	}
	return len(s.Find(text, p.Inside))
}

// Exactly returns the key that looks for a phrase. A text would also match within a longer number or word, so a
// phrase that is very short, or has a digit at an end, becomes a pattern.
func (s *Screen) Exactly(p Phrase, spell func(string) string) string {
	const short = 3
	runes := []rune(p.Text)
	first, last := runes[0], runes[len(runes)-1]
	if len(runes) >= short && !unicode.IsDigit(first) && !unicode.IsDigit(last) {
		return "text: " + spell(p.Text)
	}
	if line := s.Rows[p.Cells[0].Row].String(); line == p.Text {
		return "regex: " + spell(WholeLine(line))
	}
	edge := func(r rune) string {
		if r < unicode.MaxASCII && IsAlphanumeric(r) {
			return `\b`
		}
		return ""
	}
	return "regex: " + spell(edge(first)+regexp.QuoteMeta(p.Text)+edge(last))
}

// WholeLine returns the pattern for a row that has just some text.
func WholeLine(text string) string { return "^" + regexp.QuoteMeta(text) + "$" }

// Condition writes a condition's keys, narrowed to a pane if that has a name. spell writes a text.
func Condition(p Pane, spell func(string) string, keys ...string) string {
	if p.Name != "" {
		keys = slices.Insert(keys, 0, "within: "+spell(p.Name))
	}
	if text, onlyText := strings.CutPrefix(keys[0], "text: "); onlyText && len(keys) == 1 {
		return text
	}
	return "{" + strings.Join(keys, ", ") + "}"
}
