package redact

import "github.com/assay/assay/ptydriver/screen"

// In a pane with text beside it, the rows of a secret do not follow each other in reading order. Where a row has too
// little of it to be known by itself, it is known by going on in the next row.

// stretch is how many characters of a secret must be found so. At its start or its end, a piece is enough.
const stretch = 6

// trail follows a secret through a text.
type trail struct {
	text   []rune
	places []screen.Point
	// found has the indexes in text of the characters so far.
	found []int
}

// edges are the columns at which the rows so far have started and ended, or -1.
type edges struct{ left, right int }

func (s *secret) coverWrapped(text []rune, places []screen.Point, owners []*secret) {
	t := trail{text: text, places: places}
	for at, c := range text {
		for _, from := range s.places[c] {
			for _, n := range []int{piece, stretch} {
				t.found = append(t.found[:0], at)
				enough := from+n <= len(s.ink) && (n == stretch || from == 0 || from+n == len(s.ink))
				if enough && t.follow(s.ink[from+1:from+n], edges{-1, -1}) {
					t.claim(owners, s)
				}
			}
		}
	}
}

func (t *trail) claim(owners []*secret, s *secret) {
	for _, i := range t.found {
		owners[i] = s
	}
}

// follow reports whether the rest comes after the last character that was found.
func (t *trail) follow(rest []rune, pane edges) bool {
	const farthest = 400 // a row is no longer
	if len(rest) == 0 {
		return true
	}
	last := t.found[len(t.found)-1]
	here := t.places[last]
	// A wide character may leave the last column of a row empty.
	mayWrap := pane.right < 0 || max(here.Col-pane.right, pane.right-here.Col) <= 1
	for next := last + 1; next < min(len(t.text), last+farthest); next++ {
		there, then := t.places[next], pane
		switch {
		case there.Row > here.Row+1 || there.Row > here.Row && (there.Col > here.Col || !mayWrap):
			return false
		case t.text[next] != rest[0] || there.Row == here.Row && next > last+1:
			continue
		case there.Row > here.Row && t.byChance(last, next):
			continue
		case there.Row > here.Row && pane.left >= 0 && there.Col != pane.left:
			continue
		case there.Row > here.Row:
			then = edges{there.Col, here.Col}
		}
		t.found = append(t.found, next)
		if t.follow(rest[1:], then) {
			return true
		}
		t.found = t.found[:len(t.found)-1]
	}
	return false
}

// byChance reports whether two characters in different rows also stand side by side in one of those rows. The secret
// has then not wrapped between them.
func (t *trail) byChance(last, next int) bool {
	pairAt := func(i int) bool {
		return t.places[i].Row == t.places[i+1].Row && t.text[i] == t.text[last] && t.text[i+1] == t.text[next]
	}
	return pairAt(last) || pairAt(next-1)
}
