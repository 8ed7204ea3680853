package target

import (
	"reflect"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner/backend"
)

// Needs is what a step calls for on one kind of target.
type Needs struct {
	// Subject is that of the case's trigger.
	Subject cases.Subject
	// Capabilities are what its backend must have.
	Capabilities []backend.Capability
	// Refused lists the keys that this kind of target has no use for, whatever its backend.
	Refused []string
}

// Always is for a step whose needs do not depend on its keys.
func Always[A cases.Action](capabilities ...backend.Capability) func(*Needs, A) {
	return func(n *Needs, _ A) { n.Add(capabilities...) }
}

// Add adds capabilities.
func (n *Needs) Add(capabilities ...backend.Capability) {
	n.Capabilities = append(n.Capabilities, capabilities...)
}

// AddIf adds a capability if it is called for.
func (n *Needs) AddIf(calledFor bool, c backend.Capability) {
	if calledFor {
		n.Add(c)
	}
}

// Refuse adds keys that cannot be used.
func (n *Needs) Refuse(keys ...string) { n.Refused = append(n.Refused, keys...) }

// Find adds what it takes to find some targets.
func (n *Needs) Find(targets ...cases.Target) {
	for _, t := range targets {
		n.AddIf(t.IsElement(), backend.Structure)
		n.AddIf(!t.CSS.IsZero() || !t.Placeholder.IsZero(), backend.Selectors)
		if t.Container != nil {
			n.Find(*t.Container)
		}
		n.AddIf(t.Point != nil, backend.Layout)
		n.AddIf(t.Image != "", backend.Pixels)
	}
}

// ForKeys is what a press step needs: a keyboard, unless a pipe can carry all of its keys.
func ForKeys(n *Needs, press cases.Press) {
	n.Add(backend.Typing)
	n.AddIf(slices.ContainsFunc(press.Keys, needsKeyboard), backend.Keyboard)
}

func needsKeyboard(k key.Key) bool {
	if k.Mods == key.Ctrl {
		return k.Code != 'c' && k.Code != 'd'
	}
	return k.Mods&^key.Shift != 0 || k.Code >= key.Up || k.Code == key.Escape || k.Code == key.Backspace
}

// Take returns one part of a condition and clears it. If the part was given, the condition needs the
// capabilities. Whatever is never taken is left for [Needs.RefuseRest], so no key can be dropped.
func Take[V any](n *Needs, part *V, capabilities ...backend.Capability) V {
	value := *part
	if place := reflect.ValueOf(part).Elem(); !place.IsZero() {
		n.Add(capabilities...)
		place.SetZero()
	}
	return value
}

// RefuseRest refuses all that is left of a condition.
func (n *Needs) RefuseRest(rest cases.Expect) {
	if reflect.ValueOf(rest).IsZero() {
		return
	}
	keys := rest.Keys()
	if len(keys) == 0 {
		keys = []string{"this condition"}
	}
	n.Refuse(keys...)
}
