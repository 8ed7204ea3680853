package pick

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// Conditions returns conditions about what is at a cell, the sturdiest first. One that names a pane or the
// selection outlasts a change of layout, and one with a pattern outlasts a number that varies.
func (s *Screen) Conditions(at screen.Point, spell func(string) string) (all []string) {
	add := func(p Pane, keys ...string) {
		if written := Condition(p, spell, keys...); !slices.Contains(all, written) {
			all = append(all, written)
		}
	}
	for _, list := range s.Lists() {
		for _, p := range s.Selected(list) {
			if list.Holds(at) && p.Cells[0].Row == at.Row && (len(list.Buttons) == 0 || slices.Contains(p.Cells, at)) {
				add(list, "selected: "+spell(p.Text))
			}
		}
	}
	pane, inPane := s.PaneAt(at)
	if p, ok := s.phraseAt(at); ok {
		if s.Count(p.Text, pane) > 1 && !inPane {
			add(pane, s.Exactly(p, spell), "row: "+strconv.Itoa(at.Row+1))
		}
		add(pane, s.Exactly(p, spell))
		add(pane, "text: "+spell(p.Text))
	} else if pattern := s.patternAt(at); pattern != "" {
		add(pane, "regex: "+spell(pattern))
	}
	if !inPane {
		pane, inPane = s.borderAt(at)
		if inPane && len(all) > 0 { // the title is better checked as that of a pane
			all = nil
		}
	}
	if inPane {
		for _, keys := range s.aboutPane(pane, spell) {
			add(pane, keys...)
		}
	}
	return all
}

var numberOrHash = regexp.MustCompile(`\b[0-9a-f]{7,}\b|\d+`)

func (s *Screen) phraseAt(at screen.Point) (Phrase, bool) {
	for _, p := range s.Phrases {
		first, last := p.Cells[0], p.Cells[len(p.Cells)-1]
		if first.Row == at.Row && first.Col <= at.Col && at.Col <= last.Col {
			return p, true
		}
	}
	return Phrase{}, false
}

// patternAt returns a pattern for a word whose numbers will vary, with the word before it. It returns "" for a
// blank, and for a word that no pattern fits.
func (s *Screen) patternAt(at screen.Point) string {
	words := Words(s.Frame, at.Row)
	i := slices.IndexFunc(words, func(p Phrase) bool { return slices.Contains(p.Cells, at) })
	if i < 0 || s.barred[at] || !numberOrHash.MatchString(words[i].Text) {
		return ""
	}
	pattern := numberOrHash.ReplaceAllStringFunc(regexp.QuoteMeta(words[i].Text), func(number string) string {
		if strings.ContainsAny(number, "abcdef") {
			return "[0-9a-f]+"
		}
		return `\d+`
	})
	hasWordBefore := func(p Phrase) bool { return slices.Contains(p.Cells, words[i-1].Cells[0]) }
	if i > 0 && slices.ContainsFunc(s.Phrases, hasWordBefore) {
		if gap := words[i].Cells[0].Col - 1; s.At(screen.Point{Row: at.Row, Col: gap}).Text == " " {
			pattern = regexp.QuoteMeta(words[i-1].Text) + " +" + pattern
		}
	}
	return pattern
}

func (s *Screen) borderAt(at screen.Point) (Pane, bool) {
	for _, p := range slices.Backward(s.Panes) {
		r := p.Inside
		if at.Row >= r.Row-1 && at.Row <= r.Row+r.Rows && at.Col >= r.Col-1 && at.Col <= r.Col+r.Cols {
			return p, true
		}
	}
	return Pane{}, false
}

// aboutPane returns the keys of conditions about a whole pane.
func (s *Screen) aboutPane(p Pane, spell func(string) string) (all [][]string) {
	if s.Focused(p) {
		all = append(all, []string{"focused: true"})
	}
	if lines, ok := s.linesOf(p, spell); ok {
		all = append(all, []string{"lines: [" + strings.Join(lines, ", ") + "]"})
	}
	return append(all, nil)
}

// linesOf spells the longest phrase of each item, if the pane has few items and each has a phrase.
func (s *Screen) linesOf(p Pane, spell func(string) string) (lines []string, ok bool) {
	const most = 8
	if _, err := p.Lines(); err != nil || len(p.Items) > most {
		return nil, false
	}
	for _, item := range p.Items {
		longest := ""
		for _, phrase := range s.Phrases {
			inItem := phrase.Cells[0].Row == item.Row && strings.Contains(item.Text, phrase.Text)
			if inItem && len(phrase.Text) > len(longest) {
				longest = phrase.Text
			}
		}
		if longest == "" {
			return nil, false
		}
		lines = append(lines, spell(longest))
	}
	return lines, true
}
