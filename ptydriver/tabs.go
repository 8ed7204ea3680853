package ptydriver

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// A screen has no tabs, only the blanks that they skipped.
const tabStop = 8

// findOnScreen is Frame.Find, where a tab in the text matches the blanks up to the next tab stop.
func findOnScreen(frame *screen.Frame, text string, within screen.Rect) []screen.Match {
	if !strings.Contains(text, "\t") {
		return frame.Find(text, within)
	}
	var all []screen.Match
	for start := range tabStop {
		for _, m := range frame.Find(expandTabs(text, start), within) {
			if len(m.Cells) > 0 && m.Cells[0].Col%tabStop == start {
				all = append(all, m)
			}
		}
	}
	slices.SortFunc(all, func(a, b screen.Match) int {
		return (a.Cells[0].Row-b.Cells[0].Row)*frame.Size.Cols + a.Cells[0].Col - b.Cells[0].Col
	})
	return all
}

// expandTabs returns text as it is drawn from a column.
func expandTabs(text string, col int) string {
	var drawn strings.Builder
	for _, r := range text {
		switch r {
		case '\t':
			drawn.WriteString(strings.Repeat(" ", tabStop-col%tabStop))
			col = 0
		case '\n':
			drawn.WriteRune(r)
			col = 0
		default:
			drawn.WriteRune(r)
			col += screen.RuneWidth(r)
		}
	}
	return drawn.String()
}

// findWithAnyTabs also finds text whose tabs the program has turned into blanks by stops of its own.
// An absence must not pass on that difference.
func findWithAnyTabs(frame *screen.Frame, text string, within screen.Rect) []screen.Match {
	matches := findOnScreen(frame, text, within)
	if len(matches) > 0 || !strings.Contains(text, "\t") {
		return matches
	}
	pattern, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(text), "\t", " +"))
	if err != nil {
		return nil
	}
	return frame.FindPattern(pattern, within)
}

// withDrawnTabs returns a pattern in which each literal tab also matches the blanks that one can draw.
func withDrawnTabs(re *regexp.Regexp) *regexp.Regexp {
	if re == nil || !strings.Contains(re.String(), "\t") && !strings.Contains(re.String(), `\t`) {
		return re
	}
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return re
	}
	widened, err := regexp.Compile(widenTabs(tree).String())
	if err != nil {
		return re
	}
	return widened
}

func widenTabs(node *syntax.Regexp) *syntax.Regexp {
	for i, sub := range node.Sub {
		node.Sub[i] = widenTabs(sub)
	}
	if node.Op != syntax.OpLiteral || !slices.Contains(node.Rune, '\t') {
		return node
	}
	drawn, _ := syntax.Parse(`\t| {1,8}`, syntax.Perl) // a constant
	joined := &syntax.Regexp{Op: syntax.OpConcat}
	for _, r := range node.Rune {
		part := &syntax.Regexp{Op: syntax.OpLiteral, Flags: node.Flags, Rune: []rune{r}}
		if r == '\t' {
			part = drawn
		}
		joined.Sub = append(joined.Sub, part)
	}
	return joined
}
