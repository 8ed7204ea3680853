package cases

import (
	"path/filepath"
	"slices"
)

// This file refuses the keys of a case that would have no effect on its target. A default from
// assay.yaml is not refused, since a project has cases of several kinds. It applies where it can.

// targetKinds is a set of the things that a case drives.
type targetKinds uint

const (
	// onProgram is the trigger's own program, or in a case without one the first that a step starts.
	// onStarted is that of any start step.
	onProgram targetKinds = 1 << iota
	onStarted
	onPane
	onPage
	// onWindow is a program's window on a display of assay's, and onDisplay one on the user's.
	onWindow
	onDisplay
	onMachine
	onDevice
	// onCommands is a case whose trigger has no target.
	onCommands

	onTerminals = onProgram | onStarted | onPane
	onSurfaces  = onPage | onWindow | onDisplay | onMachine | onDevice
	// onExisting are the targets that may be running before the case is.
	onExisting = onPane | onSurfaces
	onAnything = onTerminals | onSurfaces | onCommands
)

// scope says on which targets a key has an effect.
type scope struct {
	on targetKinds
	// isFor completes "the key is for …".
	isFor string
	hint  string
}

// triggerScopes has every key of a trigger. A key that is missing here is refused everywhere.
var triggerScopes = map[string]scope{
	"run": {on: onAnything}, "url": {on: onAnything}, "pane": {on: onAnything}, "adapter": {on: onAnything},
	"cwd": {on: onAnything}, "grace": {on: onAnything}, "fixtures": {on: onAnything}, "files": {on: onAnything},
	"pass_env": {on: onAnything}, "env": {on: onAnything},

	"size":     {onProgram | onStarted, "a terminal that the case starts", ""},
	"emulator": {onTerminals, "a terminal", ""},
	"theme":    {onProgram | onStarted, "a terminal that the case starts", ""},
	"widths":   {onProgram | onStarted, "a terminal that the case starts", ""},
	"rewrap":   {onProgram | onStarted, "a terminal that the case starts", ""},
	"confined": {onProgram | onStarted, "a terminal that the case starts", ""},
	"horizon":  {onTerminals, "a terminal", ""},
	"settle":   {onTerminals | onSurfaces, "a terminal or a page", ""},
	"stop":     {onProgram, "the case's own program on a terminal", "put those steps under steps"},
	"viewport": {onPage | onWindow, "a page, or a display that assay starts", "a terminal has a size"},
	"locale":   {onPage, "a page", "for a program, set LANG under env"},
	"timezone": {onAnything &^ (onPane | onMachine | onDevice), "a page, or a program that the case starts", ""},

	"block":           {onPage, "a page", ""},
	"cookies":         {onPage, "a page", ""},
	"local_storage":   {onPage, "a page", ""},
	"session_storage": {onPage, "a page", ""},

	"endpoint":     {onPage | onMachine, "a page or a machine", ""},
	"tab":          {onPage, "a page", ""},
	"keep_storage": {onPage, "a page", ""},
	"socket":       {onPane, "a tmux pane", "add trigger.pane"},
	"reset":        {onExisting, "a session that is already running", "put those steps under steps"},
	"rerun":        {onExisting, "a session that is already running", ""},
	"display":      {onPage | onDisplay, "a page or a window", ""},
	"password":     {onMachine, "a machine", ""},
	"device":       {onDevice, "an Android device", ""},
	"app":          {onDevice, "an Android device", ""},
}

// sizeIgnored takes the place of a refusal. Cases of format version 1 give a size to a page, and must go on
// matching the baselines that they made at the default viewport.
const sizeIgnored = "trigger.size was ignored, as it is for terminals; a page or a window has a viewport"

// triggerKind says what the trigger's own target is.
func (t Trigger) triggerKind() targetKinds {
	switch t.Subject {
	case APage:
		return onPage
	case AWindow:
		if t.Session.Display.IsZero() {
			return onWindow
		}
		return onDisplay
	case AMachine:
		return onMachine
	case ADevice:
		return onDevice
	case AProgram:
	}
	switch {
	case !t.Session.Pane.IsZero():
		return onPane
	case t.Run != nil:
		return onProgram
	}
	return onCommands
}

func (c *Case) targetKinds() targetKinds {
	kinds := c.Trigger.triggerKind()
	if slices.ContainsFunc(c.Steps, Is[Start]) {
		if kinds == onCommands {
			kinds = onProgram
		}
		kinds |= onStarted
	}
	return kinds
}

// checkScopes refuses what the case's own file says to no effect.
func (d *decoder) checkScopes(doc *node, c *Case) {
	kinds := c.targetKinds()
	trigger := doc.get("trigger")
	for _, p := range d.entries(trigger, "a map") {
		key := p.key.value
		switch s := triggerScopes[key]; {
		case p.key.isDefault() || s.on&kinds != 0:
		case key == "size" && kinds&onSurfaces != 0:
			c.Constraints = append(c.Constraints, sizeIgnored)
		default:
			d.fail(p.key, s.hint, "trigger.%s would have no effect: it is for %s", key, s.isFor)
		}
	}
	if zone := trigger.get("timezone"); zone != nil && kinds&onPage == 0 {
		d.settleZone(doc, zone, c)
	}
	if masks := doc.get("mask"); masks != nil && !masks.isDefault() {
		for _, m := range c.Masks {
			if s := m.scope(); s.on&kinds == 0 {
				d.fail(masks, s.hint, "this mask would hide nothing: it is for %s", s.isFor)
			}
		}
	}
}

// isDefault reports whether a node was written in assay.yaml.
func (n *node) isDefault() bool { return n.shared || filepath.Base(n.pos.File) == ConfigName }

// settleZone decides between trigger.timezone and TZ, for the programs of a case. What the case says
// itself comes before a default.
func (d *decoder) settleZone(doc, zone *node, c *Case) {
	if zone.isDefault() {
		if c.Sandbox.Passes("TZ") {
			c.Trigger.TimeZone = ""
		}
		return
	}
	for _, env := range []*node{doc.get("env"), doc.get("trigger").get("env")} {
		if variable := env.get("TZ"); variable != nil && !variable.isDefault() {
			d.fail(zone, "keep one of them", "trigger.timezone would have no effect, as env sets TZ")
		}
	}
	c.Sandbox.Env = slices.DeleteFunc(c.Sandbox.Env, func(v Variable) bool { return v.Name == "TZ" })
}

func (m Mask) scope() scope {
	switch {
	case m.Region != Region{}:
		return scope{onTerminals, "the rows and columns of a terminal", "mask an element, an area or a regex"}
	case m.Element.IsElement() || m.Area != Area{}:
		return scope{onSurfaces, "the elements or pixels of a page", "mask a row, a region or a regex"}
	}
	return scope{on: onAnything}
}
