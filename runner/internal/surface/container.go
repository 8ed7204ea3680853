package surface

import (
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

// scopeOf returns the element inside which a query looks. A container that is missing or ambiguous is a miss, and
// so proves no absence.
func (r *Reading) scopeOf(q Query) (*element, *Miss) {
	if q.Within == nil {
		return r.root, nil
	}
	if _, miss := r.scopeOf(*q.Within); miss != nil {
		return nil, miss
	}
	all, _ := r.containers(*q.Within)
	switch found := pick(all, q.Within.Nth); {
	case len(found) == 1:
		return found[0], nil
	case len(all) > 0:
		return nil, r.ambiguous(*q.Within, all)
	}
	return nil, &Miss{
		Reason: event.Mismatch, Nearest: r.nearest(*q.Within),
		Observed: r.idleAnd() + "has nothing with " + q.Within.String() + " to look within",
	}
}

// containers prefers those with a part that has just the text, so that the row of Beta is not that of Beta 2.
// Of such elements that lie inside each other, it keeps the innermost.
func (r *Reading) containers(q Query) (found []*element, loosely bool) {
	text := plainName(q.Text)
	q.Text = ""
	all := r.all(q, false)
	if text == "" {
		return all, false
	}
	candidates, exact := map[*element]bool{}, map[*element]bool{}
	for _, e := range all {
		candidates[e] = true
	}
	for _, e := range r.elements {
		isRun := func(child *backend.Node) bool { return plainName(child.Text) == text }
		if r.textOf(e) == text || slices.ContainsFunc(e.Children, isRun) {
			for around := e; around != nil; around = around.parent {
				exact[around] = true
			}
		}
	}
	if found := r.innermost(func(e *element) bool { return candidates[e] && exact[e] }); len(found) > 0 {
		return found, false
	}
	words := wordsPattern(text)
	return r.innermost(func(e *element) bool {
		return candidates[e] && strings.Contains(r.textOf(e), text) && words.MatchString(r.textOf(e))
	}), true
}

const looseContainer ptydriver.Caveat = "A container was found by words within a longer text, and may be another"

// foundLoosely reports whether a container of the query has its text only within a longer one.
func (r *Reading) foundLoosely(q Query) bool {
	for ; q.Within != nil; q = *q.Within {
		if _, loosely := r.containers(*q.Within); loosely {
			return true
		}
	}
	return false
}
