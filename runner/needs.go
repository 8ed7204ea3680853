package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
)

// Need is something that a case calls for in its adapter.
type Need struct {
	Capability backend.Capability `json:"capability"`
	// By says what calls for it, such as "the step `click Save`".
	By string `json:"by"`

	pos cases.Pos
}

var subjectNeeds = map[cases.Subject]backend.Capability{
	cases.AProgram: backend.Programs, cases.APage: backend.Pages, cases.AWindow: backend.Windows, cases.AMachine: backend.Machines, cases.ADevice: backend.Devices,
}

var observerNeeds = map[string]backend.Capability{"tree": backend.Structure, "pixels": backend.Pixels, "network": backend.Network, "console": backend.Console}

// needsOf lists a case's needs, each with the first thing that calls for it. In a case with a page, the
// programs that it starts are on pty and ask nothing of its adapter.
func needsOf(c *cases.Case, observe []string, existing bool) []Need {
	var needs []Need
	add := func(by string, pos cases.Pos, capabilities ...backend.Capability) {
		for _, capability := range capabilities {
			if !slices.ContainsFunc(needs, func(n Need) bool { return n.Capability == capability }) {
				needs = append(needs, Need{capability, by, pos})
			}
		}
	}
	add("the trigger", c.Pos, subjectNeeds[c.Trigger.Subject])
	page := c.Trigger.Page
	if c.Trigger.Subject == cases.APage && len(page.Cookies)+len(page.LocalStorage)+len(page.SessionStorage) > 0 {
		add("the trigger", c.Pos, backend.Storage)
	}
	if c.Trigger.Subject == cases.APage && len(page.Block) > 0 {
		add("the trigger", c.Pos, backend.Blocking)
	}
	for _, step := range stepsOf(c, existing) {
		if step.OnPage == c.Trigger.HasSurface() {
			add(nameOf(step), step.Pos, stepNeeds(step, c.Trigger.Subject).Capabilities...)
		}
	}
	for _, name := range c.Needs {
		add("its needs", c.Pos, backend.Capability(name))
	}
	for _, name := range observe {
		if need := observerNeeds[name]; need != "" { // the proxy is the runner's own
			add("the observer "+name, c.Pos, need)
		}
	}
	return needs
}

func nameOf(step cases.Step) string { return "the step `" + step.Summary + "`" }

// misplacedSteps finds the steps that their kind of target cannot do, whatever the case's adapter.
func (ch chooser) misplacedSteps(c *cases.Case, steps []cases.Step) (problems cases.Problems) {
	for _, step := range steps {
		needs := stepNeeds(step, c.Trigger.Subject)
		problem := cases.Problem{Pos: step.Pos}
		place := "a " + string(c.Trigger.Subject)
		if !step.OnPage {
			place = "a terminal"
		}
		if besidePage := !step.OnPage && c.Trigger.HasSurface(); besidePage {
			problem.Hint = "for the " + string(c.Trigger.Subject) + ", put switch: main before it"
			lacks := slices.DeleteFunc(needs.Capabilities, ch.besidePage().Info().Can)
			if len(lacks) > 0 {
				problem.Message = fmt.Sprintf("%s needs %s, which a terminal lacks", nameOf(step), lacks[0].Meaning())
			}
		}
		if len(needs.Refused) > 0 {
			problem.Message = fmt.Sprintf("%s cannot be done on %s, which has no use for %s",
				nameOf(step), place, strings.Join(needs.Refused, " or "))
		}
		if problem.Message != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

// stepsOf lists all the steps that an attempt may perform.
func stepsOf(c *cases.Case, existing bool) []cases.Step {
	switch {
	case existing:
		return slices.Concat(c.Trigger.Session.Reset, c.Steps)
	case c.Trigger.HasSurface():
		return c.Steps
	}
	return slices.Concat(c.Steps, c.Trigger.Stop)
}
