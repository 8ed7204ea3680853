package cases

import (
	"reflect"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/spelling"
)

// table lists the keys of one kind of map. Reading, spelling hints and the
// reference page all come from it. Keys are read in the table's order.
type table[T any] struct {
	what   string
	fields []field[T]
	// instead says what to write in place of keys that people bring from other
	// tools.
	instead map[string]string
}

type field[T any] struct {
	Key
	read func(d *decoder, n *node, into *T)
	// isSet reports whether a value has the key. It is nil for a key that has no place of its own.
	isSet func(*T) bool
}

// Key describes one key of the format.
type Key struct {
	Name string
	// Form is the shape of its value.
	Form string
	Doc  string
}

// bind makes a field that reads a value into the place that at picks.
func bind[T, V any](name, form, doc string, read func(*decoder, *node) V, at func(*T) *V) field[T] {
	return field[T]{
		Key:   Key{name, form, doc},
		read:  func(d *decoder, n *node, into *T) { *at(into) = read(d, n) },
		isSet: func(value *T) bool { return !reflect.ValueOf(at(value)).Elem().IsZero() },
	}
}

// custom makes a field that read puts in place by itself.
func custom[T any](key Key, read func(d *decoder, n *node, into *T)) field[T] {
	return field[T]{Key: key, read: read}
}

// setIf replaces the way in which a field tells that a value has it.
func (f field[T]) setIf(isSet func(*T) bool) field[T] {
	f.isSet = isSet
	return f
}

// elsewhere makes a field for a key that is read before the table is.
func elsewhere[T any](name, form, doc string) field[T] {
	return custom(Key{name, form, doc}, func(*decoder, *node, *T) {})
}

// within turns the fields of a part into fields of the whole.
func within[T, P any](fields []field[P], at func(*T) *P) []field[T] {
	out := make([]field[T], len(fields))
	for i, f := range fields {
		out[i] = custom(f.Key, func(d *decoder, n *node, into *T) { f.read(d, n, at(into)) })
		if f.isSet != nil {
			out[i].isSet = func(value *T) bool { return f.isSet(at(value)) }
		}
	}
	return out
}

func (t *table[T]) names() []string {
	names := make([]string, len(t.fields))
	for i, f := range t.fields {
		names[i] = f.Name
	}
	return names
}

// read fills into from a map, and reports whether every key was known.
func (t *table[T]) read(d *decoder, n *node, into *T) (ok bool) {
	if n.kind != mapNode {
		d.fail(n, "its keys are "+strings.Join(t.names(), ", "), "expected a map for %s, found %s", t.what, n.describe())
		return false
	}
	ok = true
	for _, p := range n.pairs {
		if d.overrun() {
			return false
		}
		if !slices.ContainsFunc(t.fields, func(f field[T]) bool { return f.Name == p.key.value }) {
			t.unknown(d, p, n.pairs[0].key)
			ok = false
		}
	}
	for _, f := range t.fields {
		if value := n.get(f.Name); value != nil {
			f.read(d, d.resolve(value), into)
		}
	}
	return ok
}

func (t *table[T]) unknown(d *decoder, p pair, first *node) {
	hint, ok := t.instead[strings.ToLower(p.key.value)]
	if !ok {
		hint = spelling.Suggest(p.key.value, t.names())
	}
	if !ok && p.value.empty() && (first.pos.Line == p.key.pos.Line && first != p.key || !strings.HasPrefix(hint, "did you")) {
		hint = "inside { }, put quotes around text that holds a comma; otherwise " + hint
	}
	d.fail(p.key, strings.TrimSuffix(hint, "; otherwise "), "unknown key %q in %s", p.key.value, t.what)
}

// need notes the keys that a map lacks.
func (t *table[T]) need(d *decoder, n *node, keys ...string) {
	for _, key := range keys {
		if n.get(key) == nil {
			d.fail(n, "", "%s needs %q", t.what, key)
		}
	}
}

// Section is the keys of one kind of map.
type Section struct {
	Title string
	Keys  []Key
}

func (t *table[T]) section() Section {
	s := Section{Title: t.what}
	for _, f := range t.fields {
		s.Keys = append(s.Keys, f.Key)
	}
	return s
}

// Reference describes every key that a case file, assay.yaml or a guard's files may hold.
func Reference() []Section {
	sections := []Section{
		caseTable.section(), quarantineTable.section(), admissionTable.section(), requiresTable.section(),
		triggerTable.section(), fileTable.section(), taskTable.section(), serviceTable.section(), readyTable.section(),
		stepTable.section(),
	}
	for _, k := range stepKinds {
		sections = append(sections, k.maps...)
	}
	return append(sections,
		useTable.section(), modelTable.section(), budgetTable.section(), toolTable.section(), controlsTable.section(),
		controlTable.section(), flowTable.section(), configTable.section(), guardTable.section(), screenTable.section(),
		sentTable.section(), assignmentTable.section(),
	)
}
