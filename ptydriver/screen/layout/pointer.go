package layout

import (
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

const (
	arrows = ">❯›»→➜➤⮞"
	// folds also mark the closed branches of a tree, and bars may run down several rows of one item.
	folds, openFolds = "▶▸►", "▼▾"
	bars             = "│┃▌"
	// dot is a pointer where the other items have a ring.
	dot, ring = "●◉", "○◯"
)

// pointedRows returns the rows that begin with a pointer, and how many items those are.
func pointedRows(f *screen.Frame, rows []row) (pointed []row, items int) {
	begins := func(glyphs string) func(row) bool {
		return func(r row) bool { return r.indent() >= 0 && isOneOf(glyphs, r.cells[r.indent()]) }
	}
	pointers := arrows + bars
	if !slices.ContainsFunc(rows, begins(openFolds)) {
		pointers += folds
	}
	rings := slices.ContainsFunc(rows, func(r row) bool {
		return r.marker() >= 0 && isOneOf(ring, r.cells[r.marker()])
	})
	for i, r := range rows {
		switch at := r.marker(); {
		case at < 0:
		case rings && isOneOf(dot, r.cells[at]) && !slices.ContainsFunc(rows, begins(arrows)):
			pointed = append(pointed, r)
			items++
		case !begins(pointers)(r) || r.isPrompt(f) && !begins(bars)(r) || rings && begins(bars)(r):
		case len(pointed) > 0 && pointed[len(pointed)-1].y == r.y-1 && begins(bars)(r):
			pointed = append(pointed, r)
		case hasUnmarkedPeer(rows, i):
			pointed = append(pointed, r)
			items++
		}
	}
	return pointed, items
}

// marker returns the index of a sign that stands alone before a row's text, after any line of a margin, or -1.
func (r row) marker() int {
	at := r.indent()
	if at < 0 || at+2 >= len(r.cells) || isInk(r.cells[at+1]) || !slices.ContainsFunc(r.cells[at+1:], isInk) {
		return -1
	}
	rest := row{cells: r.cells[at+1:]}
	if next := rest.marker(); isOneOf(bars, r.cells[at]) && next >= 0 && isOneOf(dot+ring, rest.cells[next]) {
		return at + 1 + next
	}
	return at
}

// textStart is the index of the first character after a row's pointer.
func (r row) textStart() int {
	after := r.indent() + 1
	return after + slices.IndexFunc(r.cells[after:], isInk)
}

// hasUnmarkedPeer reports whether a row near one that has a pointer has none, and has its text in the same column.
func hasUnmarkedPeer(rows []row, i int) bool {
	const reach = 3
	return slices.ContainsFunc(rows[max(i-reach, 0):min(i+reach+1, len(rows))], func(peer row) bool {
		return peer.indent() == rows[i].textStart()
	})
}
