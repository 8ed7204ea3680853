package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/runner/event"
)

// Like starts a draft from what a case's file says, less its standing and the given keys. It also
// returns the case's steps.
func Like(c *cases.Case, without ...string) (d Draft, steps []cases.Part, err error) {
	parts, err := c.Parts()
	d = Draft{Scenario: c.Scenario, Params: c.Params, Secrets: slices.Clone(c.Secrets), Values: map[string]string{}}
	if err == nil {
		d.Defaults, err = c.FileDefaults()
	}
	for _, part := range parts {
		if part.Key == "steps" {
			steps = append(steps, part)
		} else if !slices.Contains(append(without, "id", "scenario", "status", "admitted", "quarantine"), part.Key) {
			d.Kept = append(d.Kept, part)
		}
	}
	return d, steps, err
}

// StepsOf writes what a model did as plain steps. Each action is followed by a wait for some text that
// it brought up, or else for the screen to settle, as the model's was.
func (d *Draft) StepsOf(g event.Goal) (steps []Step) {
	maps.Copy(d.Values, g.Values)
	for _, m := range g.Moves {
		if m.Deed == nil || m.Trouble != "" {
			continue
		}
		if m.Deed.Kind == deedkind.Expect { // it takes the place of a guess at what the action before it brings
			if last := len(steps) - 1; last >= 0 && steps[last].Written == "" {
				steps = steps[:last]
			}
			steps = append(steps, Step{Written: m.Deed.Written(d.check, "")})
			continue
		}
		var guesses []Guess
		for _, text := range m.Appeared {
			if steady(text) {
				guesses = append(guesses, Guess{Written: d.check(text), Text: text})
			}
		}
		steps = append(steps, Step{Written: d.step(*m.Deed)})
		if len(guesses) > 0 || m.Deed.Kind != deedkind.Type && m.Deed.Kind != deedkind.Fill {
			steps = append(steps, Step{Guesses: append(guesses, settled)})
		}
	}
	return steps
}

// Compile writes a draft that does with plain steps what a model did in a result, which must be a
// pass of the case as it is now. A judge step becomes a snapshot.
func Compile(ctx context.Context, project *cases.Project, c *cases.Case, result event.Result, id string) (Saved, error) {
	switch {
	case !c.UsesModel():
		return Saved{}, errors.New(c.ID + " has no act or judge step")
	case result.Hash != c.Hash:
		return Saved{}, errors.New(c.ID + " has not been run as it is now; run it first")
	case result.Verdict != event.Pass:
		return Saved{}, fmt.Errorf("only a pass can be compiled, and %s was last %s", c.ID, result.Verdict)
	}
	d, parts, err := Like(c, "model", "budget", "vocabulary")
	if err != nil {
		return Saved{}, err
	}
	if d.ID, err = FreeID(project, id, c.Name+"-plain"); err != nil {
		return Saved{}, err
	}
	var steps []Step
	renumbered := map[int]int{0: 0}
	for i, step := range c.Steps {
		number := 1
		for _, s := range steps {
			number += 1 + s.More
		}
		renumbered[i+1] = number
		plain, err := d.compile(c, i, parts, result.Goals)
		if err != nil {
			return Saved{}, err
		}
		if len(plain) == 0 && !step.UsesModel() { // it goes on with a flow
			steps[len(steps)-1].More++
		}
		steps = append(steps, plain...)
	}
	bench := Bench{Project: project, Dir: c.Dir()}
	compiled, err := bench.Parse(d, lines(steps, false)...)
	if err != nil || !slices.EqualFunc(c.AllOracles(), compiled.AllOracles(), func(was, is cases.Oracle) bool { return renumbered[was.Since] == is.Since }) ||
		!slices.EqualFunc(c.Controls, compiled.Controls, func(was, is cases.Control) bool { return renumbered[was.Step] == is.Step }) {
		return Saved{}, errors.Join(err, errors.New("compiling changes the steps' numbers, so fails_at and since must go by a step's name"))
	}
	return bench.Save(ctx, d, steps, "Compiled from what a model did in "+c.ID)
}

// compile returns what takes the place of one step of a case, which is nothing in the middle of a flow.
func (d *Draft) compile(c *cases.Case, i int, parts []cases.Part, goals []event.Goal) ([]Step, error) {
	written := func(s cases.Step) cases.Pos { return append([]cases.Pos{s.Pos}, s.Via...)[len(s.Via)] }
	step := c.Steps[i]
	at := slices.IndexFunc(parts, func(p cases.Part) bool { return p.Pos == written(step) })
	var plain []Step
	switch {
	case at < 0 || step.UsesModel() && len(step.Via) > 0:
		return nil, fmt.Errorf("step %d must be written in the case itself, and not in a flow, to be compiled", i+1)
	case len(step.Via) > 0 && i > 0 && written(c.Steps[i-1]) == written(step):
		return nil, nil
	case cases.Is[cases.Act](step):
		plain = d.StepsOf(goals[slices.IndexFunc(goals, func(g event.Goal) bool { return g.Step == i+1 })])
		for i := range plain {
			plain[i].onlyWaits = strings.HasPrefix(plain[i].Written, deedkind.Expect+":")
		}
	case cases.Is[cases.Judge](step):
		plain = []Step{{Written: fmt.Sprintf("snapshot: {name: judged-%d%s}", i+1, map[bool]string{true: ", kind: image"}[step.OnPage])}}
	default:
		return []Step{{Written: parts[at].YAML}}, nil
	}
	if step.Name != "" && len(plain) > 0 {
		plain[0].Written += "\nname: " + Literal(step.Name)
	}
	return plain, nil
}

// FreeID returns an id that no case has: the one wanted, or if that is empty the usual one, with a
// number if need be.
func FreeID(project *cases.Project, wanted, usual string) (string, error) {
	id := cmp.Or(wanted, usual)
	for n := 2; slices.ContainsFunc(project.Cases, func(c *cases.Case) bool { return c.Name == id }); n++ {
		if id = fmt.Sprint(usual, "-", n); wanted != "" {
			return "", fmt.Errorf("the id %q is taken", wanted)
		}
	}
	return id, nil
}
