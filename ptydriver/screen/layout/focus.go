package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/ptydriver/screen"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// emphasis scores how much a style draws the eye.
func emphasis(s screen.Style) (score int) {
	rgb := s.FG.Components()
	const hue = 40
	for _, part := range []struct {
		is    bool
		worth int
	}{
		{s.Attrs&screen.Inverse != 0, 4}, {slices.Max(rgb[:])-slices.Min(rgb[:]) > hue, 2},
		{s.Attrs&(screen.Bold|screen.Underline) != 0, 1}, {s.Attrs&screen.Faint != 0 || isDim(s.FG), -1},
	} {
		if part.is {
			score += part.worth
		}
	}
	return score
}

// isDim reports whether a colour is a middling grey.
func isDim(c screen.Color) bool {
	rgb := c.Components()
	return c != 0 && slices.Min(rgb[:]) > 0x20 && slices.Max(rgb[:]) < 0xa0
}

// isRed reports whether a colour is one that tells of an error.
func isRed(c screen.Color) bool {
	rgb := c.Components()
	return int(rgb[0]) > 2*int(max(rgb[1], rgb[2]))
}

// standsOut finds the one thing that scores more than all the others, which must score alike.
func standsOut[T label | *Pane](things []T, score func(T) int) (index int, found bool) {
	scores := make([]int, len(things))
	for i, thing := range things {
		scores[i] = score(thing)
	}
	if len(scores) < 2 {
		return 0, false
	}
	index = slices.Index(scores, slices.Max(scores))
	others := slices.Delete(slices.Clone(scores), index, index+1)
	return index, slices.Max(others) < scores[index] && slices.Min(others) == slices.Max(others)
}

// findFocus goes by the one border that stands out, or else the one title, or else the cursor. If the cursor is
// in another pane than the one that stands out, it finds none.
func findFocus(f *screen.Frame, panes []*Pane) *Pane {
	var withCursor *Pane
	for _, p := range panes {
		if !f.Modes.Has(screen.CursorHidden) && contains(p.Inside, f.Cursor) {
			withCursor = p
		}
	}
	dialogs := slices.DeleteFunc(slices.Clone(panes), func(p *Pane) bool { return !p.hasChosenButton() })
	if len(dialogs) == 1 {
		return dialogs[0]
	}
	corner := func(p *Pane) screen.Cell { return f.At(screen.Point{Row: p.box.top, Col: p.box.left}) }
	byBorder := func(p *Pane) int {
		const heavy = 4
		if strings.ContainsRune(heavyCorners, firstRune(corner(p))) {
			return emphasis(corner(p).Style) + heavy
		}
		return emphasis(corner(p).Style)
	}
	byTitle := func(p *Pane) int {
		if slices.ContainsFunc(p.labels, func(l label) bool { return l.isOnPatch(corner(p).Style) }) {
			return 1
		}
		return 0
	}
	ownCorners := !slices.ContainsFunc(panes, func(p *Pane) bool {
		return glyphArms[firstRune(corner(p))]&(vertical|horizontal) != down|right &&
			!glyphArms[firstRune(corner(p))].has(loose)
	})
	i, found := standsOut(panes, byBorder)
	if !found || !ownCorners || isRed(corner(panes[i]).Style.FG) { // a shared border has the colour of either pane
		i, found = standsOut(panes, byTitle)
	}
	switch {
	case !found:
		return withCursor
	case withCursor != nil && withCursor != panes[i] && withCursor != panes[i].Parent:
		return nil
	}
	return panes[i]
}

func (p *Pane) hasChosenButton() bool {
	return slices.ContainsFunc(p.Buttons, func(b Item) bool { return b.Selected })
}

// isOnPatch reports whether some of a label has another background than its border.
func (l label) isOnPatch(border screen.Style) bool {
	return slices.ContainsFunc(l, func(c screen.Cell) bool { return paperOf(c.Style) != paperOf(border) })
}
