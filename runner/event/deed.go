package event

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/base/deedkind"
)

// Deed is something that a person, an agent or a model did, in the terms of a case's step.
type Deed struct {
	// Kind is the step's key, such as "click".
	Kind   string `json:"kind"`
	Target Target `json:"target,omitzero"`
	// To is where a drag ends.
	To Target `json:"to,omitzero"`
	// Value is the text, key, option, direction, address or tool. With Secret it is the name of a secret.
	Value  string `json:"value,omitempty"`
	Secret bool   `json:"secret,omitempty"`
	// Times is 0 for once.
	Times int `json:"times,omitempty"`
	// With has a tool's arguments, or the keys of an expect.
	With map[string]string `json:"with,omitempty"`
}

// Target is how to find something again; see cases.Target.
type Target struct {
	Role  string `json:"role,omitempty"`
	Name  string `json:"name,omitempty"`
	Label string `json:"label,omitempty"`
	Text  string `json:"text,omitempty"`
	CSS   string `json:"css,omitempty"`
	Nth   int    `json:"nth,omitempty"`
	At    *Place `json:"at,omitempty"`
}

// Place is a cell, counted from 1, or if Row is 0 a point in pixels.
type Place struct {
	Row int `json:"row,omitempty"`
	Col int `json:"col,omitempty"`
	X   int `json:"x,omitempty"`
	Y   int `json:"y,omitempty"`
}

// String writes the place as a case file has it.
func (p Place) String() string {
	if p.Row > 0 {
		return fmt.Sprintf("{row: %d, col: %d}", p.Row, p.Col)
	}
	return fmt.Sprintf("{x: %d, y: %d}", p.X, p.Y)
}

// Keys writes the target's keys as a case file has them, with spell for each text.
func (t Target) Keys(spell func(string) string) (keys []string) {
	for _, part := range [][2]string{{"role", t.Role}, {"name", t.Name}, {"label", t.Label}, {"text", t.Text}, {"css", t.CSS}} {
		if part[1] != "" {
			keys = append(keys, part[0]+": "+spell(part[1]))
		}
	}
	if t.Nth > 0 {
		keys = append(keys, fmt.Sprint("nth: ", t.Nth))
	}
	if t.At != nil {
		keys = append(keys, "at: "+t.At.String())
	}
	return keys
}

// Written returns the deed as a step of a case file. spell writes each text, and value is Value as
// it is to be written.
func (d Deed) Written(spell func(string) string, value string) string {
	braced := func(keys []string) string { return "{" + strings.Join(keys, ", ") + "}" }
	keys := d.Target.Keys(spell)
	switch d.Kind {
	case deedkind.Fill:
		keys = append(keys, "with: "+value)
	case deedkind.Select:
		keys = append(keys, "option: "+value)
	case deedkind.Check:
		if d.Value == "false" {
			keys = append(keys, "checked: false")
		}
	case deedkind.Drag:
		keys = []string{"from: " + braced(keys), "to: " + braced(d.To.Keys(spell))}
	case deedkind.Scroll:
		keys = slices.Insert(keys, 0, "direction: "+d.Value)
	case deedkind.Press:
		if d.Times > 1 {
			return "press: [" + strings.Join(slices.Repeat([]string{value}, d.Times), ", ") + "]"
		}
	case deedkind.Expect:
		for _, name := range []string{"text", "absent"} {
			if text := d.With[name]; text != "" {
				keys = append(keys, name+": "+spell(text))
			}
		}
		if timeout := d.With["timeout"]; timeout != "" {
			keys = append(keys, "timeout: "+timeout)
		}
	case deedkind.Tool:
		var with []string
		for _, name := range slices.Sorted(maps.Keys(d.With)) {
			with = append(with, name+": "+spell(d.With[name]))
		}
		if len(with) > 0 {
			keys = []string{"name: " + value, "with: " + braced(with)}
		}
	}
	if d.Times > 1 {
		keys = append(keys, fmt.Sprint("times: ", d.Times))
	}
	if len(keys) > 0 {
		value = braced(keys)
	}
	return d.Kind + ": " + value
}

func (d Deed) String() string {
	value := strconv.Quote(d.Value)
	if d.Secret {
		value = "the secret " + d.Value
	} else if d.Kind == deedkind.Press || d.Kind == deedkind.Tool {
		value = d.Value
	}
	return strings.Replace(d.Written(strconv.Quote, value), ":", "", 1)
}

// Map returns the deed with each of its free texts passed through change.
func (d Deed) Map(change func(string) string) Deed {
	texts := []*string{&d.Target.Name, &d.Target.Label, &d.Target.Text, &d.To.Name, &d.To.Label, &d.To.Text}
	if !d.Secret && slices.Contains([]string{deedkind.Type, deedkind.Fill, deedkind.Select, deedkind.Goto}, d.Kind) {
		texts = append(texts, &d.Value)
	}
	for _, text := range texts {
		*text = change(*text)
	}
	d.With = maps.Clone(d.With)
	for name, value := range d.With {
		d.With[name] = change(value)
	}
	return d
}
