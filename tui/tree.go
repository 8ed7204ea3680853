package tui

import (
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// node is a row of the tree: a case, or a group of the cases whose ids start alike.
type node struct {
	// key names the node across reloads: a case's id, or a group's path and a slash.
	key   string
	label string
	depth int
	// cases is the one case, or all that are below the group.
	cases    []*cases.Case
	group    bool
	parent   *node
	children []*node
}

// buildTree groups cases by the parts of their ids, and a matrix under its name.
func buildTree(all []*cases.Case) *node {
	root := &node{group: true, depth: -1, cases: all}
	groups := map[string]*node{}
	for _, c := range all {
		parent, parts := root, strings.Split(c.Name, "/")
		if c.ID != c.Name {
			parts = append(parts, strings.TrimSuffix(strings.TrimPrefix(c.ID, c.Name+"["), "]"))
		}
		add := func(n *node) *node {
			n.parent, n.depth = parent, parent.depth+1
			parent.children = append(parent.children, n)
			return n
		}
		for _, part := range parts[:len(parts)-1] {
			key := parent.key + part + "/"
			if groups[key] == nil {
				groups[key] = add(&node{key: key, label: part, group: true})
			}
			parent = groups[key]
			parent.cases = append(parent.cases, c)
		}
		add(&node{key: c.ID, label: parts[len(parts)-1], cases: []*cases.Case{c}})
	}
	return root
}

// flatten appends the rows below n that are not folded away.
func (n *node) flatten(rows []*node, folded map[string]bool) []*node {
	for _, child := range n.children {
		if rows = append(rows, child); !folded[child.key] {
			rows = child.flatten(rows, folded)
		}
	}
	return rows
}

// matches reports whether a case has every term of a filter: a word in its id or
// scenario, "#tag", or "is:" and a verdict or status.
func matches(c *cases.Case, verdict event.Verdict, terms []string) bool {
	for _, term := range terms {
		var has bool
		if tag, ok := strings.CutPrefix(term, "#"); ok {
			has = slices.ContainsFunc(c.Tags, func(t string) bool { return strings.HasPrefix(strings.ToLower(t), tag) })
		} else if state, ok := strings.CutPrefix(term, "is:"); ok {
			has = strings.HasPrefix(string(verdict), state) || strings.HasPrefix(string(c.Status), state)
		} else {
			has = strings.Contains(strings.ToLower(c.ID), term) || strings.Contains(strings.ToLower(c.Scenario), term)
		}
		if !has {
			return false
		}
	}
	return true
}
