package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/backend"
)

func meanings(capabilities []backend.Capability) string {
	words := make([]string, len(capabilities))
	for i, c := range capabilities {
		words[i] = c.Meaning()
	}
	return strings.Join(words, ", ")
}

// TellPlan says which adapter would drive a case, and why.
func TellPlan(t story.Teller, p runner.Plan) []string {
	var needs []backend.Capability
	for _, n := range p.Needs {
		needs = append(needs, n.Capability)
	}
	lines := slices.Concat([]string{ink.Strong(p.ID) + "  " + ink.Accent(strings.Join(p.Chosen, ", "))},
		t.Field("needs", meanings(needs)), t.Field("observers", strings.Join(p.Observers, ", ")))
	var otherKind []string
	for _, group := range []struct {
		label            string
		chosen, suffices bool
	}{{"chosen", true, true}, {"refuses", true, false}, {"suffices", false, true}, {"cannot", false, false}} {
		for _, o := range p.Options {
			switch {
			case o.Chosen != group.chosen || o.Suffices != group.suffices:
			case !o.Chosen && o.Plane != "" && !o.Can(needs[0]):
				otherKind = append(otherKind, o.Name)
			case o.Unavailable != "" && !o.Chosen:
				lines = append(lines, t.Field(group.label, fmt.Sprintf("%s (not available): %s", o.Name, o.Why))...)
			default:
				lines = append(lines, t.Field(group.label, fmt.Sprintf("%s (%s): %s", o.Name, o.Plane, o.Why))...)
			}
		}
	}
	if len(otherKind) > 0 {
		lines = append(lines, t.Field("cannot", strings.Join(otherKind, ", ")+": the trigger needs "+needs[0].Meaning())...)
	}
	return slices.Concat(lines, t.Field("gives up", meanings(p.GivesUp)), t.Field("then", strings.Join(p.Escalation, ", ")), t.Field("blocked", p.Blocked))
}
