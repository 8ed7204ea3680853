package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/model"
	"github.com/assay/assay/runner/internal/redact"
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

// pursue is the act and the judge step.
func (a *attempt) pursue(ctx context.Context, step cases.Step) (done, error) {
	s, task, err := a.setStage(step)
	if err != nil {
		return done{}, err
	}
	if !task.Judging {
		a.markOracles(ctx)
	}
	if a.replay != nil && a.replay.askAt != a.stepNumber {
		return done{}, s.replay(ctx, a.replay.goalAt(a.stepNumber))
	}
	p, name, err := a.run.pilotFor(a.Case, a.box.Values)
	if err != nil {
		return done{}, asHalt(err, event.NoModel)
	}
	record := event.Goal{Step: a.stepNumber, Model: a.secrets.Whole(name)}
	err = goal.Pursue(ctx, task, p, s, &record)
	record.Values = s.valuesIn(record.Moves)
	a.outcome.Goals = append(a.outcome.Goals, record)
	var ledger []byte
	for _, m := range record.Moves {
		ledger = fmt.Appendln(ledger, m)
	}
	d := done{logs: tail("what the model did", ledger), foundBy: s.foundBy, goOn: record.Objected}
	if err == nil {
		return d, nil
	}
	h := asHalt(err, event.ModelFailed)
	if ending, early := errors.AsType[*goal.Ending](err); early {
		h.reason, h.handOver = ending.Reason, !task.Judging
	}
	if h.failure.Logs = append(h.failure.Logs, d.logs...); a.current != nil {
		h.failure.Screen = a.current.device.Observe().Frame
	}
	return d, h
}

// setStage fills a model's step in.
func (a *attempt) setStage(step cases.Step) (*stage, goal.Task, error) {
	s, task := &stage{attempt: a, step: step}, goal.Task{Budget: a.Budget}
	b := brief{values: cases.Values{}}
	for ref, value := range a.box.Values {
		if name, secret := strings.CutPrefix(ref, "secrets."); secret {
			value = redact.Placeholder(name)
		}
		b.values[ref] = value
	}
	switch action := step.Action.(type) {
	case cases.Act:
		s.grant = action
		own := action.Budget
		task.Budget = cases.Budget{Actions: cmp.Or(own.Actions, a.Budget.Actions), Calls: cmp.Or(own.Calls, a.Budget.Calls), Time: cmp.Or(own.Time, a.Budget.Time)}
		b.err = s.allowOrigins()
		b.section("Goal", b.fill(action.Goal))
		b.forAct(s)
		task.Verbs = s.verbs()
	case cases.Judge:
		const tries = 4
		s.hidden, s.grant.Pixels, s.judging = action.Masks, step.OnPage, true
		task.Judging, task.Verbs, task.Budget.Calls = true, []string{goal.Conclude}, min(a.Budget.Calls, tries)
		b.section("Rubric", b.fill(action.Rubric))
	}
	b.section("Vocabulary", listed(a.Vocabulary)...)
	for _, earlier := range a.Steps[:a.stepNumber-1] {
		if earlier.Kind != "run" && earlier.Kind != "oracle" { // how the result is checked is not for the model to know
			task.Earlier = append(task.Earlier, "the case's step: "+a.secrets.Text(earlier.Summary))
		}
	}
	task.Text, task.Budget.Time = a.secrets.Whole(strings.Join(b.sections, "\n\n")), cmp.Or(step.Timeout, task.Budget.Time)
	return s, task, b.err
}

// brief writes a task out for a model. Its values have placeholders for secrets.
type brief struct {
	values   cases.Values
	sections []string
	err      error
}

func (b *brief) fill(t cases.Text) string {
	text, err := t.Fill(b.values)
	b.err = errors.Join(b.err, err)
	return text
}

func (b *brief) section(title string, lines ...string) {
	if len(lines) > 0 {
		b.sections = append(b.sections, "# "+title+"\n"+strings.Join(lines, "\n"))
	}
}

func listed(settings []cases.Setting) (lines []string) {
	for _, s := range settings {
		lines = append(lines, fmt.Sprintf("%s: %q", s.Name, s.Value))
	}
	return lines
}

func (b *brief) forAct(s *stage) {
	params := slices.Clone(s.Params)
	for _, v := range s.grant.With {
		params = slices.DeleteFunc(params, func(p cases.Setting) bool { return p.Name == v.Name })
		params = append(params, cases.Setting{Name: v.Name, Value: b.fill(v.Value)})
	}
	b.section("Parameters", listed(params)...)
	b.section("Secrets, for "+goal.TypeSecret, s.grant.Secrets...)
	var tools []string
	for _, name := range s.grant.Tools {
		t := s.tool(name)
		tools = append(tools, strings.Join(append([]string{t.Name + ": " + t.About}, listed(t.Args)...), "\n  argument "))
	}
	b.section("Tools", tools...)
	b.section("Allowed origins", s.origins...)
}

// unchecked says why an attempt whose checks held is still no more than a model's word, if it is.
func (a *attempt) unchecked() *halt {
	last, acts := 0, false
	for i, step := range a.Steps {
		if step.Kind == "act" {
			last, acts = i+1, true
		}
	}
	independent := !acts && len(a.outcome.Oracles) > 0 || a.turnedAt > last
	tested := slices.ContainsFunc(a.Controls, func(c cases.Control) bool {
		return c.Step == 0 || c.Step > last && (a.Steps[c.Step-1].Kind == "oracle" || !acts && a.Steps[c.Step-1].Kind == "judge")
	})
	var lacks []string
	switch {
	case !independent && len(a.outcome.Oracles) > 0:
		lacks = append(lacks, "an oracle that comes after the model's actions and was false before them")
	case !independent:
		lacks = append(lacks, "an oracle")
	}
	if !tested {
		lacks = append(lacks, "a known-bad control that fails at an oracle")
	}
	if len(lacks) == 0 && acts && a.replay == nil && !slices.ContainsFunc(a.outcome.Goals, func(g event.Goal) bool { return g.Actions > 0 }) {
		return &halt{reason: event.ModelUnchecked, failure: event.Failure{Observed: "the model did nothing, so what the oracles found is not its doing"}}
	} else if len(lacks) == 0 {
		return nil
	}
	return &halt{reason: event.ModelUnchecked, failure: event.Failure{Observed: "a model's word is no evidence", Detail: "the case needs " + strings.Join(lacks, ", and ")}}
}

// weighModels says what a model's part in an attempt means for its verdict.
func (a *attempt) weighModels() {
	for _, g := range a.outcome.Goals {
		judged := a.Steps[g.Step-1].Kind == "judge"
		switch {
		case judged && !slices.ContainsFunc(a.Controls, func(c cases.Control) bool { return c.Step == g.Step }) && a.outcome.Verdict == event.Pass:
			a.constrain(fmt.Sprintf("A model judged step %d, and no control shows that it would object to a wrong screen", g.Step))
		case !judged && a.outcome.Verdict == event.Fail:
			a.constrain("A model chose actions, so the fault may be its own")
		}
	}
}
