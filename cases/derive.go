package cases

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/internal/base/spelling"
)

// Part is one of a case's keys, or one of its steps, written out again without its comments.
type Part struct {
	// Key is "steps" for a step.
	Key string
	// Pos is a step's, as in [Step].
	Pos Pos
	// YAML is a key with its value, or a step without its dash. It may have several lines.
	YAML string
}

// Parts returns what a case's file says of it, to make another case from. The defaults are left
// out, and a matrix has only this case's combination.
func (c *Case) Parts() ([]Part, error) {
	s, doc, err := openCase(c)
	if err != nil {
		return nil, err
	}
	var parts []Part
	var addSteps func(list *node)
	addSteps = func(list *node) {
		for _, item := range list.items {
			if item.kind == listNode {
				addSteps(item)
			} else {
				parts = append(parts, Part{"steps", item.pos, item.yaml()})
			}
		}
	}
	for _, p := range withoutExtensions(s.docs[doc]).pairs {
		switch p.key.value {
		case "steps":
			addSteps(p.value)
		case "matrix":
			p.value = c.ownCombination(p.value)
			fallthrough
		default:
			parts = append(parts, Part{p.key.value, p.key.pos, (&node{kind: mapNode, pairs: []pair{p}}).yaml()})
		}
	}
	return parts, nil
}

// FileDefaults returns the document of defaults that the case's own file begins with, or "" if it has none.
func (c *Case) FileDefaults() (string, error) {
	s, _, err := openCase(c)
	if err != nil || !s.docs[0].has("defaults") {
		return "", err
	}
	return withoutExtensions(s.docs[0]).yaml(), nil
}

func (c *Case) ownCombination(matrix *node) *node {
	for _, choice := range (&decoder{problems: new(Problems)}).combinations(matrix) {
		if slices.Equal(choice.settings, c.Matrix) {
			one := &node{kind: mapNode}
			for _, p := range matrix.pairs {
				one.pairs = append(one.pairs, pair{p.key, &node{kind: listNode, flow: true, items: []*node{choice.known["matrix."+p.key.value].node}}})
			}
			return one
		}
	}
	return matrix
}

// yaml writes a node in blocks and brackets where it had them.
func (n *node) yaml() string {
	indent := func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n  "), "\n  \n", "\n\n")
	}
	var lines []string
	switch {
	case n.kind == scalarNode && n.fitsBlock():
		return "|\n" + strings.TrimSuffix(n.value, "\n")
	case n.kind == scalarNode || n.flow || len(n.items)+len(n.pairs) == 0:
		return n.oneLine()
	}
	for _, item := range n.items {
		lines = append(lines, "- "+indent(item.yaml()))
	}
	for _, p := range n.pairs {
		gap := " "
		if v := p.value; v.kind != scalarNode && !v.flow && len(v.items)+len(v.pairs) > 0 {
			gap = "\n"
		}
		lines = append(lines, strings.TrimSuffix(spelling.Scalar(p.key.value)+":"+indent(gap+p.value.yaml()), " "))
	}
	return strings.Join(lines, "\n")
}

// fitsBlock reports whether a scalar reads back the same after a "|".
func (n *node) fitsBlock() bool {
	body, ended := strings.CutSuffix(n.value, "\n")
	return ended && body != "" && strings.TrimSpace(body) == body &&
		!strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}

func (n *node) oneLine() string {
	var words []string
	for _, item := range n.items {
		words = append(words, item.oneLine())
	}
	for _, p := range n.pairs {
		words = append(words, spelling.Scalar(p.key.value)+": "+p.value.oneLine())
	}
	switch {
	case n.kind == listNode:
		return "[" + strings.Join(words, ", ") + "]"
	case n.kind == mapNode:
		return "{" + strings.Join(words, ", ") + "}"
	case n.null():
		return n.value
	case n.value == "null":
		return quote(n.value)
	}
	return spelling.Scalar(n.value)
}

// WithParams returns a case of the project's with other values for some of its Params. They are
// text, and nothing in them is filled in.
func (p *Project) WithParams(c *Case, values []Setting) (*Case, error) {
	s, i, err := openCase(c)
	if err != nil {
		return nil, err
	}
	given := &node{kind: mapNode, pos: c.Pos}
	for _, v := range values {
		if !slices.ContainsFunc(c.Params, func(own Setting) bool { return own.Name == v.Name }) {
			return nil, fmt.Errorf("%s has no parameter %q", c.ID, v.Name)
		}
		given.pairs = append(given.pairs, pair{&node{value: v.Name, pos: c.Pos}, &node{value: strings.ReplaceAll(v.Value, "${{", "$${{"), pos: c.Pos}})
	}
	doc := (&node{kind: mapNode, pos: c.Pos, pairs: []pair{{&node{value: "params", pos: c.Pos}, given}}}).over(s.docs[i])
	file := p.readFile(c.Pos.File, []*node{doc}, nil)
	if at := slices.IndexFunc(file.cases, func(other loadedCase) bool { return other.ID == c.ID }); at >= 0 {
		return file.cases[at].Case, file.problems.Err()
	}
	return nil, errors.Join(file.problems.Err(), errMoved)
}

// WithConfig returns a project with the same root and no cases, whose assay.yaml holds data. It is
// for [Project.Parse] to read cases as they once were, so mistakes in data are passed over.
func (p *Project) WithConfig(data []byte) *Project {
	var problems Problems
	docs, _ := parseDocuments(filepath.Join(p.Root, ConfigName), data)
	cfg := configOf(docs, &problems)
	return &Project{Root: p.Root, Build: cfg.build, Plugins: cfg.plugins, defaults: cfg.defaults}
}
