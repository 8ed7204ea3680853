package cases

import (
	"slices"
	"strconv"
	"strings"
)

type nodeKind uint8

const (
	scalarNode nodeKind = iota
	listNode
	mapNode
)

// node is a YAML value with its aliases and merge keys resolved. Nodes are
// shared, and never changed.
type node struct {
	// shared says that it is a default of a file or a folder.
	shared bool
	kind   nodeKind
	pos    Pos
	// value is a scalar as it was spelt.
	value string
	// plain says that a scalar has no quotes.
	plain bool
	// flow says that a list or a map is in brackets.
	flow bool
	// comment is what follows on the same line.
	comment string
	items   []*node
	pairs   []pair
	// size counts the nodes below this one, each alias in full.
	size int
}

type pair struct{ key, value *node }

// empty reports whether nothing was written, as in "key:".
func (n *node) empty() bool { return n.kind == scalarNode && n.plain && n.value == "" }

// null reports whether the node stands for nothing where a list or a map may go.
func (n *node) null() bool {
	return n.empty() || n.kind == scalarNode && n.plain && (n.value == "~" || n.value == "null")
}

// get returns a map's value for a key, or nil. It may be called on nil.
func (n *node) get(key string) *node {
	if n != nil {
		for _, p := range n.pairs {
			if p.key.value == key {
				return p.value
			}
		}
	}
	return nil
}

func (n *node) keys() []string {
	if n == nil {
		return nil
	}
	keys := make([]string, len(n.pairs))
	for i, p := range n.pairs {
		keys[i] = p.key.value
	}
	return keys
}

// without returns a map less some keys.
func (n *node) without(keys ...string) *node {
	out := *n
	out.pairs = slices.DeleteFunc(slices.Clone(n.pairs), func(p pair) bool { return slices.Contains(keys, p.key.value) })
	return &out
}

// over lays n over defaults: maps merge, and other values replace.
func (n *node) over(defaults *node) *node {
	if defaults == nil || n.kind != mapNode || defaults.kind != mapNode {
		return n
	}
	out := *n
	out.pairs = make([]pair, 0, len(n.pairs)+len(defaults.pairs))
	for _, p := range defaults.pairs {
		if n.get(p.key.value) == nil {
			out.pairs = append(out.pairs, p)
		}
	}
	for _, p := range n.pairs {
		out.pairs = append(out.pairs, pair{p.key, p.value.over(defaults.get(p.key.value))})
	}
	return &out
}

func (n *node) describe() string {
	switch {
	case n.kind == listNode:
		return "a list"
	case n.kind == mapNode:
		return "a map"
	case n.empty():
		return "nothing"
	}
	return strconv.Quote(n.value)
}

// inline writes the node on one line, spelling each scalar with spell.
func (n *node) inline(b *strings.Builder, spell func(*node) string) {
	switch n.kind {
	case scalarNode:
		b.WriteString(spell(n))
	case listNode:
		b.WriteByte('[')
		for i, item := range n.items {
			if i > 0 {
				b.WriteString(", ")
			}
			item.inline(b, spell)
		}
		b.WriteByte(']')
	case mapNode:
		b.WriteByte('{')
		for i, p := range n.pairs {
			if i > 0 {
				b.WriteString(", ")
			}
			b.WriteString(p.key.value + ": ")
			p.value.inline(b, spell)
		}
		b.WriteByte('}')
	}
}

// has reports whether a map has any of the keys.
func (n *node) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return n.get(key) != nil })
}

// mentions reports whether any scalar in the node has the text.
func (n *node) mentions(text string) bool {
	return strings.Contains(n.value, text) || slices.ContainsFunc(n.items, func(item *node) bool { return item.mentions(text) }) ||
		slices.ContainsFunc(n.pairs, func(p pair) bool { return p.value.mentions(text) })
}
