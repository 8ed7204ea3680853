package verdict

import (
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// modelUnchecked says why an attempt whose checks held is still no more than a model's word, or returns nil.
func (f Facts) modelUnchecked() *Halt {
	lastAct := 0
	for i, step := range f.Case.Steps {
		if cases.Is[cases.Act](step) {
			lastAct = i + 1
		}
	}
	var lacks []string
	switch {
	case lastAct == 0 && len(f.Oracles) > 0, f.TurnedAt > lastAct:
	case len(f.Oracles) > 0:
		lacks = append(lacks, "an oracle that comes after the model's actions and was false before them")
	default:
		lacks = append(lacks, "an oracle")
	}
	if !hasOracleControl(f.Case, lastAct) {
		lacks = append(lacks, "a known-bad control that fails at an oracle")
	}
	if len(lacks) > 0 {
		return Stop(event.ModelUnchecked, "a model's word is no evidence").
			Advising("the case needs " + strings.Join(lacks, ", and "))
	}
	acted := slices.ContainsFunc(f.Goals, func(g event.Goal) bool { return g.Actions > 0 })
	if lastAct > 0 && !f.Replayed && !acted {
		return Stop(event.ModelUnchecked, "the model did nothing, so what the oracles found is not its doing")
	}
	return nil
}

// hasOracleControl reports whether a control must fail at an oracle after the model's last action. In a
// case where a model only judges, one that must fail at a judge step will do.
func hasOracleControl(c *cases.Case, lastAct int) bool {
	return slices.ContainsFunc(c.Controls, func(control cases.Control) bool {
		if control.Step == 0 {
			return true
		}
		step := c.Steps[control.Step-1]
		return control.Step > lastAct && (cases.Is[cases.Oracle](step) || lastAct == 0 && cases.Is[cases.Judge](step))
	})
}

// weighModels adds what a model's part in an attempt means for its verdict.
func (d *Decision) weighModels(f Facts) {
	for _, g := range f.Goals {
		judged := cases.Is[cases.Judge](f.Case.Steps[g.Step-1])
		controlled := slices.ContainsFunc(f.Case.Controls, func(c cases.Control) bool { return c.Step == g.Step })
		switch {
		case judged && !controlled && d.Halt == nil:
			d.Constraints = append(d.Constraints, uncontrolledJudge(g.Step))
		case !judged && d.Halt.Verdict() == event.Fail:
			d.Constraints = append(d.Constraints, ModelChose)
		}
	}
}
