package runner

import (
	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/model"
	"github.com/assay/assay/runner/pilot"
)

// Verbs returns the whole grammar of an act step. A turn offers those that apply to its target.
func Verbs() []pilot.Verb { return goal.Verbs() }

// pilotFor returns what decides a case's act and judge steps, and its name.
func (r *Run) pilotFor(c *cases.Case, values cases.Values) (pilot.Pilot, string, error) {
	if r.options.Pilot != nil {
		return r.options.Pilot, "an agent", nil
	}
	p, err := model.New(c.Model, r.chooser.host, values)
	return p, model.Name(c.Model), err
}
