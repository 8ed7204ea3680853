package layout

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/screen"
)

// label is a run of text on a border.
type label []screen.Cell

func (l label) String() string { return strings.Trim(screen.Row{Cells: l}.String(), " │") }

// labels returns the runs of text on the top or the bottom of a box. A hyphen within a text is no line.
func (g grid) labels(y int, b box) (labels []label) {
	asciiBorder := g.at(b.top, b.left).has(loose)
	isLine := func(x int) bool {
		a := g.at(y, x)
		if a.has(loose) {
			inRule := g.at(y, x-1).has(loose) || g.at(y, x+1).has(loose)
			return asciiBorder && inRule
		}
		return a != 0 && g.cell(y, x).Text != "│" // that parts tabs
	}
	var run label
	for x := b.left + 1; x <= b.right && y >= 0 && y < g.Size.Rows; x++ {
		if x < b.right && !isLine(x) {
			run = append(run, g.cell(y, x))
			continue
		}
		if strings.ContainsFunc(run.String(), isWordRune) {
			labels = append(labels, run)
		}
		run = nil
	}
	return labels
}

// tab is one of the views that a title offers.
type tab struct {
	text  string
	shown bool
}

func (p *Pane) readTitle(g grid) {
	p.labels = g.labels(p.box.top, p.box)
	var words []string
	for _, l := range p.labels {
		words = append(words, l.String())
		p.tabs = append(p.tabs, tabsOf(l)...)
	}
	p.Title = strings.Join(words, " ")
	p.footer = g.labels(p.box.bottom, p.box)
}

// tabsOf splits a label at its separators. The parts are tabs if one of them stands out from all the others.
func tabsOf(l label) []tab {
	var parts []label
	from := 0
	for x := 0; x <= len(l); x++ {
		if part := l[from:x]; x == len(l) || l.separatesAt(x) {
			if part.String() != "" {
				parts = append(parts, part)
			}
			from = min(x+1, len(l))
		}
	}
	shown, stands := standsOut(parts, func(part label) int { return emphasis(part.style()) })
	if !stands {
		return bracketedTabs(l.String())
	}
	tabs := make([]tab, len(parts))
	for i, part := range parts {
		tabs[i] = tab{text: part.String(), shown: i == shown}
	}
	return tabs
}

func (l label) separatesAt(x int) bool {
	afterSpace := x > 0 && l[x-1].Text == " "
	beforeSpace := x == len(l)-1 || l[x+1].Text == " "
	return isOneOf("│", l[x]) || afterSpace && (l[x].Text == " " || isOneOf("-|•·/", l[x]) && beforeSpace)
}

var oneInBrackets = pattern.Lazy(`^(?:\p{Lu}\p{Ll}+[ |│]+)*\[\p{Lu}\p{Ll}+\](?:[ |│]+\p{Lu}\p{Ll}+)*$`)

// bracketedTabs reads a title such as "[Files] Tags Remotes".
func bracketedTabs(title string) (tabs []tab) {
	words := strings.FieldsFunc(title, func(r rune) bool { return strings.ContainsRune(" |│", r) })
	if len(words) < 2 || !oneInBrackets().MatchString(title) {
		return nil
	}
	for _, word := range words {
		tabs = append(tabs, tab{text: strings.Trim(word, "[]"), shown: word[0] == '['})
	}
	return tabs
}

// hasFromWord reports whether a title has a text that does not begin within a word: "files" is not in "Profiles".
func hasFromWord(title, text string) bool {
	isCased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	before := ' '
	for i, r := range title {
		if strings.HasPrefix(title[i:], text) && (!isCased(before) || !isCased(r)) {
			return true
		}
		before = r
	}
	return false
}

// style is that of the label's last letter. The first may be a shortcut.
func (l label) style() screen.Style {
	for _, c := range slices.Backward(l) {
		if isWordRune(firstRune(c)) {
			return c.Style
		}
	}
	return screen.Style{}
}

func (p *Pane) isNamed(text string) bool {
	return p.Title == text || slices.ContainsFunc(p.labels, func(l label) bool { return l.String() == text }) ||
		slices.Contains(p.tabs, tab{text, true})
}

func (p *Pane) isHiddenTab(text string) bool {
	has := func(shown bool) bool {
		return slices.ContainsFunc(p.tabs, func(t tab) bool {
			return t.shown == shown && hasFromWord(t.text, text)
		})
	}
	return has(false) && !has(true)
}

// position matches what a border says of a list, such as "2 of 9", "2/9" or "60%".
var position = regexp.MustCompile(`^\d+ ?(?:of|/) ?(\d+)$|^(\d\d?)%$|^[↓↑v^] ?\([+-]\)$`)

var positionInTitle = regexp.MustCompile(`(?:^|[ (\[])\d+ ?(?:of|/) ?(\d+)(?:$|[ )\]])`)
