package oracle

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/assay/assay/cases"
)

// Discover finds the innermost JSON object of a source that has all of some values. It returns a
// path to the objects like it, and for each of its fields the name of the value that it holds. The
// path is empty if there is none.
func (w World) Discover(ctx context.Context, source cases.Source, values []cases.Setting) (path string, fields map[string]string) {
	d, _, err := parseJSON(w.read(ctx, cases.Oracle{Source: source}, nil).text)
	if err != nil {
		return "", nil
	}
	return discover(d, "$", values)
}

var plainKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func discover(d document, at string, values []cases.Setting) (path string, fields map[string]string) {
	switch d := d.(type) {
	case []document:
		for _, item := range d {
			path, fields = discover(item, at+"[*]", values)
			if path != "" {
				return path, fields
			}
		}
	case map[string]document:
		for _, key := range slices.Sorted(maps.Keys(d)) {
			step := "." + key
			if quoted, _ := json.Marshal(key); !plainKey.MatchString(key) {
				step = "[" + string(quoted) + "]"
			}
			path, fields = discover(d[key], at+step, values)
			if path != "" {
				return path, fields
			}
		}
		own := jsonRecord(d).fields
		fields := map[string]string{}
		for _, v := range values {
			holds := func(f field) bool { return fields[f.name] == "" && f.is(v.Value) }
			i := slices.IndexFunc(own, func(f field) bool { return f.name == v.Name && holds(f) })
			if i < 0 {
				i = slices.IndexFunc(own, holds)
			}
			if i < 0 {
				return "", nil
			}
			fields[own[i].name] = v.Name
		}
		return at, fields
	}
	return "", nil
}
