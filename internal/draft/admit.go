package draft

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// A case must pass this often to be admitted. One that was known to flake has more to prove.
const (
	passes      = 3
	flakyPasses = 20
)

// Candidate is a case that is up for admission: a draft, or a flaky or blocked case that has been repaired.
type Candidate struct {
	// Source is what to show of it.
	Source string
	// Cases and Options are the run that must pass. A matrix has several cases.
	Cases   []cases.Selected
	Options runner.Options

	root string
}

// Nominate puts a case up, together with the rest of its matrix.
func Nominate(project *cases.Project, c *cases.Case) (*Candidate, error) {
	if c.Status == cases.Live {
		return nil, errors.New(c.Name + " is live already")
	}
	compares := func(o cases.Oracle) bool { return o.Changes != nil }
	if c.WritesForReal && (!slices.ContainsFunc(c.Oracles, compares) || len(c.Controls) == 0) {
		return nil, errors.New(c.Name + " writes for real, so it needs a known-bad control, " +
			"and an oracle that nothing else changed: one with added, changed or removed")
	}
	source, err := c.Written()
	n := &Candidate{Source: source, Options: runner.Options{Repeat: passes, Strict: true}, root: project.Root}
	if c.Status == cases.Flaky {
		n.Options.Repeat = flakyPasses
	}
	for _, other := range project.Cases {
		if other.Pos == c.Pos {
			live := *other
			live.Status, live.Quarantine = cases.Live, nil
			n.Cases = append(n.Cases, cases.Selected{Case: &live, Named: true})
		}
	}
	if t := c.Trigger.Session; (!t.Endpoint.IsZero() || !t.Pane.IsZero()) && !t.Rerun || n.NeedsConsent() {
		n.Options.Repeat = 1
	}
	return n, err
}

// NeedsConsent reports whether running the case changes an app that nothing puts back.
func (n *Candidate) NeedsConsent() bool {
	c := n.Cases[0]
	return c.WritesForReal && len(c.Setup)+len(c.Cleanup) == 0
}

// Plan says in a sentence what admitting does.
func (n *Candidate) Plan() string {
	controls := ", and has no known-bad control to show that it can fail"
	if len(n.Cases[0].Controls) > 0 {
		controls = ", and its known-bad controls must fail"
	}
	if n.NeedsConsent() {
		return "It WRITES FOR REAL, and has no setup or cleanup that puts the app back. It must pass" + controls + "."
	}
	if n.Options.Repeat == 1 {
		return "It must pass" + controls + "."
	}
	return fmt.Sprintf("It must pass %d times%s.", n.Options.Repeat, controls)
}

// Admit makes the case live, if the results are all passes and it is still what was run.
func (n *Candidate) Admit(results []event.Result, a cases.Admission) error {
	first := n.Cases[0].Case
	for _, c := range n.Cases {
		i := slices.IndexFunc(results, func(r event.Result) bool { return r.ID == c.ID })
		switch {
		case i >= 0 && results[i].Reason == event.NoBaseline:
			return fmt.Errorf("%s is not admitted, as its snapshots have no baselines; review them, and admit it again", first.Name)
		case i < 0 || results[i].Verdict != event.Pass:
			return fmt.Errorf("%s is not admitted, as it did not pass", first.Name)
		}
	}
	project, err := runner.Load(n.root, first.Pos.File)
	if project == nil {
		return err
	}
	now := slices.DeleteFunc(project.Cases, func(c *cases.Case) bool { return c.Name != first.Name })
	if !slices.EqualFunc(now, n.Cases, func(c *cases.Case, ran cases.Selected) bool { return c.ID == ran.ID && c.Hash == ran.Hash }) {
		return fmt.Errorf("%s is not admitted, as it has changed since it was shown", first.Name)
	}
	a.On = time.Now()
	return cases.Admit(now[0], a)
}
