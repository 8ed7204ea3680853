package cases

import (
	"maps"
	"slices"

	"github.com/assay/assay/internal/base/spelling"
)

var controlsTable = table[struct{}]{what: "controls", fields: []field[struct{}]{
	elsewhere[struct{}]("known_bad", "control or list", "Runs a case that passed again with something broken. It must then fail."),
}}

var controlTable = table[Control]{what: "a known-bad control", fields: []field[Control]{
	elsewhere[Control]("fails_at", "oracles, a name or a number", "Where it must fail: at any oracle, or at the step or oracle with this name, or the step with this number."),
	bind("name", "text", "Names it in reports.", (*decoder).word, func(c *Control) *string { return &c.Name }),
	elsewhere[Control]("env", "map", "Variables that come after all of the case's own, for its services too."),
	elsewhere[Control]("files", "map of path to text", "Files that are written after the case's own."),
	elsewhere[Control]("setup", "list of commands", "Run after the case's own."),
	elsewhere[Control]("trigger", "map", "Laid over the case's."),
	elsewhere[Control]("services", "map", "Laid over the case's."),
}, instead: map[string]string{
	"run": "write trigger: {run: …}", "url": "write trigger: {url: …}",
	"steps": sameChecks, "oracles": sameChecks, "params": sameChecks,
}}

const sameChecks = "a control breaks the target, and keeps the case's checks"

// controls reads each control as the whole case again. known is what the case began with.
func (d *decoder) controls(doc *node, c *Case, known map[string]binding) {
	n := doc.get("controls")
	if n == nil || d.lenient || !controlsTable.read(d, n, &struct{}{}) {
		return
	}
	if controlsTable.need(d, n, "known_bad"); !n.has("known_bad") {
		return
	}
	c.Controls = someOf(func(d *decoder, n *node) Control {
		control := Control{Pos: n.pos}
		if !controlTable.read(d, n, &control) {
			return control
		}
		if controlTable.need(d, n, "fails_at"); len(n.without("fails_at", "name").pairs) == 0 {
			d.fail(n, "add env, files, setup, trigger or services", "the control breaks nothing")
		}
		d.noteCheck("control", n)
		if !d.allowance.spend(costOfCase) || !d.allowance.spendOn(doc) {
			return control
		}
		again := &decoder{problems: d.problems, allowance: d.allowance, known: maps.Clone(known)}
		control.Case = again.readCase(n.without("fails_at", "name", "env", "files", "setup").over(doc.without("controls")), c.Name)
		again.addBreakage(n, control.Case)
		if at := n.get("fails_at"); at != nil {
			d.failsAt(at, c, &control)
		}
		return control
	})(d, n.get("known_bad"))
}

func (d *decoder) addBreakage(n *node, c *Case) {
	env := d.environment(n.get("env"))
	c.Sandbox.Env = append(c.Sandbox.Env, env...)
	for i := range c.Services {
		c.Services[i].Env = append(c.Services[i].Env, env...)
	}
	for _, p := range d.entries(n.get("files"), "a map of paths to contents") {
		c.Sandbox.Files = append(c.Sandbox.Files, d.file(p))
	}
	if n.has("setup") {
		c.Setup = append(c.Setup, listOf((*decoder).task)(d, n.get("setup"))...)
	}
}

func (d *decoder) failsAt(n *node, c *Case, control *Control) {
	control.FailsAt, control.Step = d.word(n), d.stepNamed(n, c.Steps)
	names := namesOf(c.Steps)
	for _, o := range c.Oracles {
		names = append(names, o.Name)
	}
	control.Oracle = slices.IndexFunc(c.Oracles, func(o Oracle) bool { return o.Name == control.FailsAt }) + 1
	switch {
	case control.Step > 0:
		control.Oracle = 0
	case control.FailsAt == "oracles" && len(c.Oracles) == 0:
		d.fail(n, "name a step", "the case has no oracles to fail at")
	case control.FailsAt != "oracles" && control.FailsAt != "" && control.Oracle == 0:
		names = append(slices.DeleteFunc(names, func(s string) bool { return s == "" }), "oracles")
		d.fail(n, spelling.Suggest(control.FailsAt, names),
			"no step or oracle has the name or number %q", control.FailsAt)
	}
}
