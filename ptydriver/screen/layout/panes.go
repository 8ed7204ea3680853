package layout

import (
	"cmp"
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

// This file decides which boxes are panes, and which only divide one.

func findPanes(f *screen.Frame) []*Pane {
	g := newGrid(f)
	boxes, outlines := g.findBoxes()
	titled := func(b box) bool { return len(g.labels(b.top, b)) > 0 }
	for _, outline := range outlines {
		boxes = joinParts(boxes, outline, titled)
	}
	slices.SortFunc(boxes, func(a, b box) int { return cmp.Or(a.top-b.top, a.left-b.left) })
	var panes []*Pane
	for _, b := range slices.Compact(boxes) {
		// The screen's edge closes off any rule, such as the one under a heading.
		if !g.onScreen(b) && !titled(b) && (b.left < 0 && b.right >= f.Size.Cols || b.inside().Rows < 2) {
			continue
		}
		p := &Pane{box: b, Inside: b.inside()}
		p.readTitle(g)
		p.covered = slices.ContainsFunc(boxes, func(other box) bool { return g.onScreen(other) && other.cuts(b) })
		for _, outer := range panes { // the innermost comes last
			if outer.box.surrounds(b) {
				p.Parent = outer
			}
		}
		panes = append(panes, p)
	}
	return adoptLists(panes)
}

// joinParts makes one pane of an outline with one title, or with none and no columns. Among several titles, a
// part without one belongs to the part above it.
func joinParts(boxes []box, outline box, titled func(box) bool) []box {
	isPart := func(b box) bool {
		return outline.holds(b) && (!outline.surrounds(b) || slices.ContainsFunc(boxes, b.sharesEdge))
	}
	parts := slices.DeleteFunc(slices.Clone(boxes), func(b box) bool { return !isPart(b) })
	others := slices.DeleteFunc(slices.Clone(boxes), isPart)
	titles := slices.DeleteFunc(slices.Clone(parts), func(b box) bool { return !titled(b) })
	columns := slices.ContainsFunc(parts, func(b box) bool { return b.right < outline.right })
	if len(titles) == 1 && titles[0].top == outline.top || len(titles) == 0 && !columns {
		return append(others, outline)
	}
	for _, part := range parts {
		above := slices.IndexFunc(others, func(b box) bool {
			return b.bottom == part.top && b.left == part.left && b.right == part.right && titled(b)
		})
		if above >= 0 && !titled(part) {
			others[above].bottom = part.bottom
		} else {
			others = append(others, part)
		}
	}
	return others
}

func (b box) sharesEdge(o box) bool {
	beside := (b.left == o.right || b.right == o.left) && b.top < o.bottom && o.top < b.bottom
	stacked := (b.top == o.bottom || b.bottom == o.top) && b.left < o.right && o.left < b.right
	return beside || stacked
}

// adoptLists links each pane to those within it. A dialog's one inner box without a title is its list, and no
// pane of its own.
func adoptLists(panes []*Pane) []*Pane {
	for _, p := range panes {
		if p.Parent != nil {
			p.Parent.inner = append(p.Parent.inner, p)
		}
	}
	return slices.DeleteFunc(panes, func(p *Pane) bool {
		outer := p.Parent
		const margin = 4
		isList := outer != nil && len(outer.inner) == 1 && p.Title == "" && len(p.inner) == 0 &&
			p.Inside.Cols >= outer.Inside.Cols-2*margin
		if isList {
			outer.list = p.box
			outer.inner = nil
		}
		return isList
	})
}

// holdsDialog reports whether a pane within this one may hide some of it: one with buttons, or one that floats
// clear of both sides.
func (p *Pane) holdsDialog() bool {
	const margin = 4
	nearSide := func(inner *Pane) bool {
		return inner.box.left-p.box.left <= margin || p.box.right-inner.box.right <= margin
	}
	hasButtons := func(inner *Pane) bool { return len(inner.Buttons) > 0 }
	return slices.ContainsFunc(p.inner, hasButtons) || len(p.inner) > 0 && !slices.ContainsFunc(p.inner, nearSide)
}
