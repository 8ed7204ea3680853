package surface

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/runner/backend"
)

// Reading is a view with its text laid out, so that an element's is one stretch of it.
type Reading struct {
	*backend.View
	// lines has a newline between blocks, and one space for any other run of blanks. flat is as
	// long, with spaces for the newlines.
	lines, flat string
	// elements are in reading order.
	elements []*element
	root     *element
	// selectors are those that the view was asked about.
	selectors []string
	// noun is what messages call the target, if that is not "page".
	noun string
}

// it names the target at the start of a message.
func (r *Reading) it() string { return "the " + cmp.Or(r.noun, "page") }

// idleAnd begins a message about a target that has settled.
func (r *Reading) idleAnd() string { return r.it() + " is idle, and " }

type element struct {
	*backend.Node
	parent   *element
	from, to int
}

func read(v *backend.View, selectors []string) *Reading {
	r := &Reading{View: v, selectors: selectors}
	if v.Root == nil {
		return r
	}
	var text []byte
	blank := func(b byte) {
		if n := len(text) - 1; n >= 0 && text[n] != ' ' && text[n] != '\n' {
			text = append(text, b)
		} else if n >= 0 && b == '\n' {
			text[n] = b
		}
	}
	var visit func(n *backend.Node, parent *element) *element
	visit = func(n *backend.Node, parent *element) *element {
		if n.Block {
			blank('\n')
			defer blank('\n')
		}
		e := &element{Node: n, parent: parent, from: len(text)}
		if n.Ref != "" {
			r.elements = append(r.elements, e)
		}
		for _, c := range n.Text {
			switch {
			case c == '\n':
				blank('\n')
			case unicode.IsSpace(c):
				blank(' ')
			case c != softHyphen && c != zeroWidthSpace:
				text = append(text, string(c)...)
			}
		}
		for _, child := range n.Children {
			visit(child, e)
		}
		e.to = len(text)
		return e
	}
	r.root = visit(v.Root, nil)
	r.lines = string(text)
	r.flat = string(bytes.ReplaceAll(text, []byte{'\n'}, []byte{' '}))
	return r
}

const softHyphen, zeroWidthSpace = '\u00ad', '\u200b'

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *Reading) textOf(e *element) string  { return strings.TrimSpace(r.flat[e.from:e.to]) }
func (r *Reading) linesOf(e *element) string { return strings.TrimSpace(r.lines[e.from:e.to]) }

// isDialog reports whether a dialog of the browser's own is all that is shown.
func (r *Reading) isDialog() bool {
	return r.Root != nil && len(r.Root.Children) == 1 && r.Root.Children[0].Role == "alertdialog"
}

// empty reports whether the page shows nothing at all.
func (r *Reading) empty() bool {
	return r.flat == "" && !slices.ContainsFunc(r.elements, func(e *element) bool { return e.Role != "" })
}

// innermost keeps the elements that match and have none inside them that does.
func (r *Reading) innermost(match func(*element) bool) []*element {
	var found []*element
	for _, e := range r.elements {
		if !match(e) {
			continue
		}
		if n := len(found) - 1; n >= 0 && e.within(found[n]) {
			found = found[:n]
		}
		found = append(found, e)
	}
	return found
}

func (e *element) within(ancestor *element) bool {
	for e != nil && e != ancestor {
		e = e.parent
	}
	return e != nil
}
