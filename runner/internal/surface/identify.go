package surface

import (
	"slices"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

// Read lays out a view that was taken with these selectors.
func Read(v *backend.View, selectors []string) *Reading { return read(v, selectors) }

// Shown returns what each element that a query finds shows: a field's value, or else its text.
func (r *Reading) Shown(q Query) (texts []string) {
	for _, e := range pick(r.all(q, false), q.Nth) {
		if e.Value != nil {
			texts = append(texts, *e.Value)
		} else {
			texts = append(texts, r.textOf(e))
		}
	}
	return texts
}

// Held returns the value of the first element that a query finds, if that is a field.
func (r *Reading) Held(q Query) (value string, isField bool) {
	if found := pick(r.all(q, false), q.Nth); len(found) > 0 && found[0].Value != nil {
		return *found[0].Value, true
	}
	return "", false
}

// Identify returns the plainest target that finds an element and no other, or failing that one
// with nth. It reports false for an element that has nothing to be found by.
func (r *Reading) Identify(ref string) (event.Target, bool) {
	i := slices.IndexFunc(r.elements, func(e *element) bool { return e.Ref == ref })
	if i < 0 {
		return event.Target{}, false
	}
	e := r.elements[i]
	var choices []Query
	if len(e.Labels) > 0 && (e.Value != nil || e.Checked != "") {
		choices = append(choices, Query{Label: bareLabel(e.Labels[0])})
	}
	if e.Role != "" && e.Name != "" {
		choices = append(choices, Query{Role: e.Role, Name: e.Name})
	}
	if text := r.textOf(e); text != "" && len(text) <= 80 {
		choices = append(choices, Query{Text: text})
	}
	if e.Role != "" {
		choices = append(choices, Query{Role: e.Role})
	}
	var counted Query
	for _, q := range choices {
		found := r.all(q, false)
		at := slices.IndexFunc(found, func(other *element) bool { return other.within(e) })
		if at >= 0 && len(found) == 1 {
			counted = q
			break
		}
		if at >= 0 && counted.IsZero() {
			counted = q
			counted.Nth = at + 1
		}
	}
	return event.Target{Role: counted.Role, Name: counted.Name, Label: counted.Label, Text: counted.Text, Nth: counted.Nth}, !counted.IsZero()
}

// Resolve says why a query does not find one element in this view, if it does not. With field,
// text alone may be a label.
func (r *Reading) Resolve(q Query, field bool) *Miss {
	all := r.candidates(aim{Query: q, field: field}, true)
	switch {
	case len(all) == 0:
		miss := &Miss{Reason: event.Mismatch, Observed: r.it() + " has nothing with " + q.String()}
		if nearest := r.nearest(q); nearest != "" {
			miss.Detail = "the nearest is " + nearest
		}
		return miss
	case len(pick(all, q.Nth)) != 1:
		return r.ambiguous(q, all)
	}
	return nil
}

// Text returns the page's text, with a line for each block.
func (r *Reading) Text() string { return r.lines }

// Focus describes the element that has the focus, if one does.
func (r *Reading) Focus() string {
	for _, e := range slices.Backward(r.elements) {
		if e.Focused && e.Role != "" {
			return r.describe(e)
		}
	}
	return ""
}
