package screen

import (
	"unicode"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v2/graphemes"
	"golang.org/x/text/width"
)

// RuneWidth returns how many columns a code point takes, by the rule of
// wcwidth(3), which most programs lay their screens out by: none for marks,
// joiners and variation selectors, two for East Asian wide characters and
// emoji, otherwise one. Sequences are not measured as a whole.
func RuneWidth(r rune) int {
	switch {
	case r < 0x300 || r >= 0x2500 && r <= 0x259f:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) || r >= 0x1160 && r <= 0x11ff:
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// clusterWidth measures a grapheme cluster as a whole. Each takes one column or two.
func clusterWidth(cluster string) int { return min(max(displaywidth.String(cluster), 1), 2) }

func isOneCluster(text string) bool { return graphemes.FromString(text).First() == text }

// clusterCells is CellsOf for a terminal that measures clusters.
func clusterCells(line string) (cells []Cell) {
	var texts []string
	for _, r := range line {
		if n := len(texts) - 1; n >= 0 && (RuneWidth(r) == 0 || isOneCluster(texts[n]+string(r))) {
			texts[n] += string(r)
		} else {
			texts = append(texts, string(r))
		}
	}
	for _, text := range texts {
		cells = append(cells, Cell{Text: text, Wide: clusterWidth(text) == 2})
		if cells[len(cells)-1].Wide {
			cells = append(cells, Cell{})
		}
	}
	return cells
}
