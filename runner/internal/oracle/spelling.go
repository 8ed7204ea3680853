package oracle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/theory/jsonpath"
)

// nameSelector finds the names in a JSON path's canonical form. Quotes inside its strings are escaped.
var nameSelector = regexp.MustCompile(`\[("(?:[^"\\]|\\.)*")\]`)

// misspelt tells of a name in a path that no object has, though one has a name very like it. A name that is
// merely not there may be that of an optional field.
func misspelt(path *jsonpath.Path, d document) string {
	known := map[string]bool{}
	collectNames(d, known)
	for _, found := range nameSelector.FindAllStringSubmatch(path.String(), -1) {
		name, err := strconv.Unquote(found[1])
		if err != nil || known[name] {
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(known)) {
			if isSlip(name, other) {
				return fmt.Sprintf("the JSON path has %q where the data has %q", name, other)
			}
		}
	}
	return ""
}

func collectNames(d document, names map[string]bool) {
	switch d := d.(type) {
	case []document:
		for _, item := range d {
			collectNames(item, names)
		}
	case map[string]document:
		for name, value := range d {
			names[name] = true
			collectNames(value, names)
		}
	}
}

var separators = strings.NewReplacer("_", "", "-", "")

// isSlip reports whether two names differ only in case and separators, and at most by one letter or one swap.
func isSlip(one, other string) bool {
	a := []rune(separators.Replace(strings.ToLower(one)))
	b := []rune(separators.Replace(strings.ToLower(other)))
	short := max(len(a), len(b)) < 4 // id and ip are two names
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	switch {
	case len(a)+len(b) == 0:
		return true
	case short || strings.ContainsAny(string(a)+string(b), "0123456789"): // and so are line1 and line2
		return false
	}
	return max(len(a), len(b)) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
