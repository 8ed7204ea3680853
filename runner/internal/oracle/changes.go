package oracle

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
)

// difference is one record's: it has no before if it was added, and no after if it was removed.
type difference struct{ before, after *record }

func (d difference) fields() (names []string) {
	for _, f := range slices.Concat(d.before.fields, d.after.fields) {
		was, had := d.before.get(f.name)
		if now, has := d.after.get(f.name); (was != now || had != has) && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

func (d difference) String() string {
	switch {
	case d.before == nil:
		return "+ " + d.after.String()
	case d.after == nil:
		return "- " + d.before.String()
	}
	var words []string
	for _, name := range d.fields() {
		was, had := d.before.get(name)
		switch now, has := d.after.get(name); {
		case !has:
			words = append(words, fmt.Sprintf("%s %s removed", name, was))
		case !had:
			words = append(words, fmt.Sprintf("%s %s added", name, now))
		default:
			words = append(words, fmt.Sprintf("%s %s to %s", name, was, now))
		}
	}
	identity := *d.before
	identity.fields = slices.DeleteFunc(slices.Clone(identity.fields), func(f field) bool { return !slices.Contains(identity.key, f.name) })
	return "~ " + identity.String() + ": " + strings.Join(words, ", ")
}

// ignored reports whether a pattern matches a name, or what the name is within.
func ignored(patterns []string, name, separator string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // loading has checked it
		return matched || strings.HasPrefix(name, strings.TrimSuffix(pattern, "/")+separator)
	})
}

// compared returns a reading's records without what is ignored, each with its key.
func compared(r *reading, changes *cases.Changes) []record {
	var kept []record
	for _, one := range r.records {
		if one.table != "" && ignored(changes.Ignore, one.table, ".") || r.unit == "file" && ignored(changes.Ignore, one.text, "/") {
			continue
		}
		lacks := func(name string) bool { _, has := one.get(name); return !has }
		if len(changes.Key) > 0 && !slices.ContainsFunc(changes.Key, lacks) {
			one.key = changes.Key
		} else if len(one.key) == 0 && !lacks("id") {
			one.key = []string{"id"}
		}
		if len(changes.Ignore) > 0 && r.unit != "file" {
			one.fields = slices.DeleteFunc(slices.Clone(one.fields), func(f field) bool {
				return !slices.Contains(one.key, f.name) && (ignored(changes.Ignore, f.name, ".") || ignored(changes.Ignore, one.table+"."+f.name, "."))
			})
		}
		kept = append(kept, one)
	}
	return kept
}

// emptyParts lists the empty tables or folders that have gone. New ones count only where nothing
// is to change, as a program's first save may make them.
func emptyParts(before, after *reading, changes *cases.Changes) (all []difference) {
	only := func(in, notIn *reading) (records []*record) {
		what := "empty table"
		separator := "."
		if in.unit == "file" {
			what = "empty folder"
			separator = "/"
		}
		for _, name := range slices.Sorted(maps.Keys(in.parts)) {
			if _, inBoth := notIn.parts[name]; in.parts[name] && !inBoth && !ignored(changes.Ignore, name, separator) {
				records = append(records, &record{fields: []field{{what, value{text: name}}}})
			}
		}
		return records
	}
	for _, r := range only(before, after) {
		all = append(all, difference{before: r})
	}
	if len(changes.Added)+len(changes.Changed)+len(changes.Removed) == 0 {
		for _, r := range only(after, before) {
			all = append(all, difference{after: r})
		}
	}
	return all
}

// differences sets aside the records that are the same on both sides, as often as they are, and
// pairs what is left by key. One JSON object on each side is one record, key or not.
func differences(before, after []record, single bool) (all []difference) {
	left := map[string]int{}
	for _, r := range before {
		left[r.String()]++
	}
	var added []*record
	for i := range after {
		if whole := after[i].String(); left[whole] > 0 {
			left[whole]--
		} else {
			added = append(added, &after[i])
		}
	}
	keyOf := func(r *record) string {
		key := []string{r.table}
		for _, name := range r.key {
			v, _ := r.get(name)
			key = append(key, v.String())
		}
		return strings.Join(key, "\n")
	}
	gone := map[string][]int{}
	for i := range before {
		if whole := before[i].String(); left[whole] > 0 {
			left[whole]--
			all = append(all, difference{before: &before[i]})
			if len(before[i].key) > 0 || single {
				gone[keyOf(&before[i])] = append(gone[keyOf(&before[i])], len(all)-1)
			}
		}
	}
	for _, r := range added {
		if same := gone[keyOf(r)]; len(same) > 0 {
			all[same[0]].after = r
			gone[keyOf(r)] = same[1:]
		} else {
			all = append(all, difference{after: r})
		}
	}
	return all
}

// expectation is one difference that must be there.
type expectation struct {
	words string
	fits  func(difference) bool
	// near says how a difference of the right kind misses, or is empty for one of another kind.
	near func(difference) string
}

func lacking(w wanted, r *record) string {
	names := w.differs(*r)
	if slices.Contains(names, cases.TableField) {
		return ""
	}
	return r.String() + " differs in " + strings.Join(names, ", ")
}

func expectAdded(w wanted) expectation {
	return expectation{"a new record " + w.String(), func(d difference) bool { return d.before == nil && w.matches(*d.after) }, func(d difference) string {
		if d.before != nil {
			return ""
		}
		return lacking(w, d.after)
	}}
}

func expectRemoved(w wanted) expectation {
	return expectation{"the record " + w.String() + " removed", func(d difference) bool { return d.after == nil && w.matches(*d.before) }, func(difference) string { return "" }}
}

func expectChanged(where, to wanted) expectation {
	edits := func(d difference) bool { return d.before != nil && d.after != nil && where.matches(*d.before) }
	return expectation{"the record " + where.String() + " changed to " + to.String(), func(d difference) bool {
		return edits(d) && to.matches(*d.after) && !slices.ContainsFunc(d.fields(), func(name string) bool {
			return !slices.ContainsFunc(to, func(s cases.Setting) bool { return s.Name == name })
		})
	}, func(d difference) string {
		if !edits(d) {
			return ""
		}
		return d.String()
	}}
}

// account gives each expectation a difference of its own, and returns the first of either that is
// left without. A looser expectation gives way to a stricter one.
func account(expected []expectation, found []difference) (unmet *expectation, stray []difference) {
	owners := slices.Repeat([]int{-1}, len(found))
	var place func(e int, tried map[int]bool) bool
	place = func(e int, tried map[int]bool) bool {
		for i, d := range found {
			if !tried[i] && expected[e].fits(d) {
				tried[i] = true
				if owners[i] < 0 || place(owners[i], tried) {
					owners[i] = e
					return true
				}
			}
		}
		return false
	}
	for e := range expected {
		if !place(e, map[int]bool{}) && unmet == nil {
			unmet = &expected[e]
		}
	}
	for i, d := range found {
		if owners[i] < 0 {
			stray = append(stray, d)
		}
	}
	return unmet, stray
}
