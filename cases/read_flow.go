package cases

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/spelling"
)

// flow is a named list of steps, as written.
type flow struct {
	steps  *node
	params *node
}

var flowTable = table[flow]{what: "a flow", fields: []field[flow]{
	custom(Key{"params", "map", "Its parameters with their defaults. One with no value must be given."}, func(d *decoder, n *node, f *flow) {
		d.entries(n, "a map of parameters")
		f.params = n
	}),
	custom(Key{"steps", "list of steps", "Its steps. The list may also stand alone, without this map."}, func(_ *decoder, n *node, f *flow) { f.steps = n }),
}}

type use struct {
	flow *node
	with []pair
}

var useTable = table[use]{what: "a use step", fields: []field[use]{
	custom(Key{"flow", "name", "The flow to run."}, func(_ *decoder, n *node, u *use) { u.flow = n }),
	custom(Key{"with", "map", "Values for its `${{ params.NAME }}`."}, func(d *decoder, n *node, u *use) { u.with = d.entries(n, "a map of parameters") }),
}, instead: map[string]string{"name": "write flow", "params": "write with"}}

func (d *decoder) flow(n *node) flow {
	f := flow{steps: n}
	if n.kind == mapNode {
		f.steps = &node{kind: listNode}
		if flowTable.read(d, n, &f) {
			flowTable.need(d, n, "steps")
		}
	}
	return f
}

// bindAll returns known with each pair added under a prefix. The values are read
// in the decoder's present scope.
func (d *decoder) bindAll(known map[string]binding, prefix string, pairs []pair) map[string]binding {
	if len(pairs) == 0 {
		return known
	}
	out := make(map[string]binding, len(known)+len(pairs))
	maps.Copy(out, known)
	for _, p := range pairs {
		out[prefix+d.name(p.key)] = binding{node: d.resolve(p.value), known: d.known}
	}
	return out
}

// use expands a use step.
func (d *decoder) use(n *node, outer Step) []Step {
	u := use{flow: n}
	if n.kind == mapNode {
		if u.flow = nil; !useTable.read(d, n, &u) {
			return nil
		}
		if useTable.need(d, n, "flow"); u.flow == nil {
			return nil
		}
	}
	name, ok := d.constant(u.flow, "a flow's name")
	switch {
	case !ok:
		return nil
	case d.flows.get(name) == nil:
		hint := spelling.Suggest(name, d.flows.keys())
		if hint == "" {
			hint = "define it under flows in assay.yaml"
		}
		if !d.lenient {
			d.fail(u.flow, hint, "there is no flow named %q", name)
		}
		return nil
	case slices.Contains(d.inFlows, name):
		d.fail(u.flow, "", "the flow %q uses itself: %s", name, strings.Join(append(slices.Clone(d.inFlows), name), " uses "))
		return nil
	}

	f := d.flow(d.flows.get(name))
	if !slices.Contains(d.usedFlows, d.flows.get(name)) {
		d.usedFlows = append(d.usedFlows, d.flows.get(name))
	}
	known, via, inFlows := d.known, d.via, d.inFlows
	d.known = d.bindAll(known, "params.", d.arguments(n, f, u.with))
	d.via, d.inFlows = append([]Pos{outer.Pos}, via...), append(slices.Clone(inFlows), name)
	steps := d.steps(f.steps)
	d.known, d.via, d.inFlows = known, via, inFlows
	return inherit(steps, outer)
}

// inherit gives an outer step's name and timeout to the steps that have none.
func inherit(steps []Step, outer Step) []Step {
	for i := range steps {
		if steps[i].Name == "" {
			steps[i].Name = outer.Name
		}
		if steps[i].Timeout == 0 {
			steps[i].Timeout = outer.Timeout
		}
	}
	return steps
}

// arguments checks what a use step gives against what its flow declares or
// mentions, and returns the defaults followed by what was given.
func (d *decoder) arguments(at *node, f flow, given []pair) []pair {
	names := f.steps.mentioned("params.", f.params.keys())
	for _, p := range given {
		if !slices.Contains(names, p.key.value) {
			d.fail(p.key, spelling.Suggest(p.key.value, names), "the flow has no parameter %q", p.key.value)
		}
	}
	var all []pair
	for _, name := range names {
		_, inherited := d.known["params."+name]
		key := &node{value: name, pos: at.pos}
		switch value := f.params.get(name); {
		case slices.ContainsFunc(given, func(p pair) bool { return p.key.value == name }):
		case value != nil && !value.empty():
			all = append(all, pair{key, value})
		case !inherited && !d.lenient:
			d.fail(at, "add with: {"+name+": …}", "the flow needs the parameter %q", name)
			all = append(all, pair{key, key})
		}
	}
	return append(all, given...)
}

// mentioned adds to names the references with a prefix that are used below n.
func (n *node) mentioned(prefix string, names []string) []string {
	if strings.Contains(n.value, "${{") {
		for _, m := range reference.FindAllStringSubmatch(n.value, -1) {
			if name, ok := strings.CutPrefix(m[1], prefix); ok && m[0][1] != '$' && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, item := range n.items {
		names = item.mentioned(prefix, names)
	}
	for _, p := range n.pairs {
		names = p.value.mentioned(prefix, p.key.mentioned(prefix, names))
	}
	return names
}

// checkFlows reads each flow on its own, to find mistakes in those that no case
// uses.
func checkFlows(flows *node, problems *Problems, left *allowance) {
	for _, p := range (&decoder{problems: problems}).entries(flows, "a map of names to flows") {
		d := &decoder{problems: problems, allowance: left, flows: flows, lenient: true, inFlows: []string{p.key.value}}
		if d.steps(d.flow(p.value).steps); d.filled > maxFilled || d.overrun() {
			return // those that use it would take as long to say the same
		}
	}
}
