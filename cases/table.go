package cases

import (
	"slices"
	"strings"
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
	return field[T]{Key{name, form, doc}, func(d *decoder, n *node, into *T) { *at(into) = read(d, n) }}
}

// elsewhere makes a field for a key that is read before the table is.
func elsewhere[T any](name, form, doc string) field[T] {
	return field[T]{Key{name, form, doc}, func(*decoder, *node, *T) {}}
}

// within turns the fields of a part into fields of the whole.
func within[T, P any](fields []field[P], at func(*T) *P) []field[T] {
	out := make([]field[T], len(fields))
	for i, f := range fields {
		out[i] = field[T]{f.Key, func(d *decoder, n *node, into *T) { f.read(d, n, at(into)) }}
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
		hint = Suggest(p.key.value, t.names())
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
	return []Section{
		caseTable.section(), quarantineTable.section(), admissionTable.section(), requiresTable.section(), triggerTable.section(), fileTable.section(),
		taskTable.section(), serviceTable.section(), readyTable.section(),
		stepTable.section(), expectTable.section(), regionTable.section(), cellTable.section(),
		snapshotTable.section(), maskTable.section(), targetTable.section(), clickTable.section(), scrollTable.section(), dragTable.section(),
		pointTable.section(), areaTable.section(), fillTable.section(), selectTable.section(), checkTable.section(), requestTable.section(), toleranceTable.section(),
		runTable.section(), matchTable.section(), startTable.section(), useTable.section(),
		actTable.section(), judgeTable.section(), modelTable.section(), budgetTable.section(), toolTable.section(), toolStepTable.section(),
		oracleTable.section(), httpTable.section(), sqlTable.section(), editTable.section(), controlsTable.section(), controlTable.section(),
		flowTable.section(), configTable.section(), guardTable.section(), screenTable.section(), assignmentTable.section(),
	}
}
