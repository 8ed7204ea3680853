package pick

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/ptydriver/screen"
)

// Conditions returns conditions about what is at a cell, the sturdiest first. One that names a pane or the
// selection outlasts a change of layout, and one with a pattern outlasts a number that varies.
func (s *Screen) Conditions(at screen.Point) (all []string) {
	add := func(p Pane, keys ...string) {
		if written := Condition(p, draft.Literal, keys...); !slices.Contains(all, written) {
			all = append(all, written)
		}
	}
	for _, list := range s.Lists() {
		for _, p := range s.Selected(list) {
			if list.Holds(at) && p.Cells[0].Row == at.Row && (len(list.Buttons) == 0 || slices.Contains(p.Cells, at)) {
				add(list, "selected: "+draft.Literal(p.Text))
			}
		}
	}
	pane, inPane := s.PaneAt(at)
	if text, steady := s.textAt(at); steady {
		if s.Count(text, pane) > 1 && !inPane {
			add(pane, "text: "+draft.Literal(text), "row: "+strconv.Itoa(at.Row+1))
		}
		add(pane, "text: "+draft.Literal(text))
	} else if text != "" {
		add(pane, "regex: "+draft.Literal(text))
	}
	if !inPane {
		pane, inPane = s.borderAt(at)
		if inPane && len(all) > 0 { // the title is better checked as that of a pane
			all = nil
		}
	}
	if inPane {
		for _, keys := range s.aboutPane(pane) {
			add(pane, keys...)
		}
	}
	return all
}

var numberOrHash = regexp.MustCompile(`\b[0-9a-f]{7,}\b|\d+`)

// textAt returns the phrase on a cell. For a word that will vary it returns a pattern, which has the word before it
// too. It returns "" for a blank, and for a varying word that no pattern fits.
func (s *Screen) textAt(at screen.Point) (text string, steady bool) {
	on := func(p Phrase) bool { return slices.Contains(p.Cells, at) }
	for _, p := range s.Phrases {
		first, last := p.Cells[0], p.Cells[len(p.Cells)-1]
		if first.Row == at.Row && first.Col <= at.Col && at.Col <= last.Col {
			return p.Text, true
		}
	}
	words := Words(s.Frame, at.Row)
	i := slices.IndexFunc(words, on)
	if i < 0 || s.barred[at] || !numberOrHash.MatchString(words[i].Text) {
		return "", false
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
	return pattern, false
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
func (s *Screen) aboutPane(p Pane) (all [][]string) {
	if s.Focused(p) {
		all = append(all, []string{"focused: true"})
	}
	if lines, ok := s.linesOf(p); ok {
		all = append(all, []string{"lines: [" + strings.Join(lines, ", ") + "]"})
	}
	return append(all, nil)
}

// linesOf spells the longest phrase of each item, if the pane has few items and each has a phrase.
func (s *Screen) linesOf(p Pane) (lines []string, ok bool) {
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
		lines = append(lines, draft.Literal(longest))
	}
	return lines, true
}
