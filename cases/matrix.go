package cases

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

const (
	maxCombinations = 10000
	maxMatrixSteps  = 500_000 // in all of its combinations
)

// combination is one choice of a value for each name in a matrix.
type combination struct {
	settings []Setting
	known    map[string]binding
}

// combinations expands a matrix, the last name varying fastest. Without a
// matrix there is one, and it is empty.
func (d *decoder) combinations(matrix *node) []combination {
	all := []combination{{}}
	for _, p := range d.entries(matrix, "a map of names to lists") {
		name := d.name(p.key)
		values := someOf(func(_ *decoder, n *node) *node { return n })(d, p.value)
		if len(all)*len(values) > maxCombinations {
			d.fail(matrix, "", "the matrix has over %d combinations", maxCombinations)
			return nil
		}
		labels := make([]string, len(values))
		listed := map[string]bool{}
		for i, value := range values {
			labels[i] = label(value)
			if listed[labels[i]] {
				d.fail(value, "", "the matrix lists %q twice", labels[i])
				return nil
			}
			listed[labels[i]] = true
		}
		if !d.allowance.spend(len(all) * len(values) * len(matrix.pairs) * costOfValue * costOfByte) {
			return nil
		}
		var next []combination
		for _, c := range all {
			for i, value := range values {
				known := map[string]binding{"matrix." + name: {node: value}}
				for _, field := range value.pairs {
					known["matrix."+name+"."+field.key.value] = binding{node: field.value}
				}
				maps.Copy(known, c.known)
				next = append(next, combination{append(slices.Clone(c.settings), Setting{name, labels[i]}), known})
			}
		}
		all = next
	}
	return all
}

// label is how a matrix value shows in an id. A map goes by its name, if it has
// one.
func label(value *node) string {
	if name := value.get("name"); name != nil {
		value = name
	}
	var b strings.Builder
	value.inline(&b, func(n *node) string { return n.value })
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, b.String())
}
