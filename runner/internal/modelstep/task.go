package modelstep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/redact"
)

// writeTask puts the step in words for a model.
func (s *Step) writeTask() (goal.Task, error) {
	const judgeCalls = 4
	c := s.record.Case
	own := s.act.Budget
	task := goal.Task{Judging: s.grant.Judging, Budget: cases.Budget{
		Actions: cmp.Or(own.Actions, c.Budget.Actions),
		Calls:   cmp.Or(own.Calls, c.Budget.Calls),
		Time:    cmp.Or(s.step.Timeout, own.Time, c.Budget.Time),
	}}
	b := newBrief(s.workspace.Box.Values)
	if judge, ok := s.step.Action.(cases.Judge); ok {
		task.Verbs = []string{goal.Conclude}
		task.Budget.Calls = min(task.Budget.Calls, judgeCalls)
		b.section("Rubric", b.Text(judge.Rubric))
	} else {
		task.Verbs = s.verbs()
		task.PictureOnRequest = s.act.PixelsOnRequest
		s.describeAct(b)
	}
	b.section("Vocabulary", listed(c.Vocabulary)...)
	for _, earlier := range c.Steps[:s.record.Step-1] {
		if earlier.UsesTarget() { // how the result is checked is not for the model to know
			task.Earlier = append(task.Earlier, "the case's step: "+s.record.Secrets.Text(earlier.Summary))
		}
	}
	task.Text = s.record.Secrets.Whole(strings.Join(b.sections, "\n\n"))
	return task, b.Err
}

func (s *Step) verbs() []string {
	verbs := append(s.scene.Verbs(), goal.Observe, goal.Expect, goal.Conclude, goal.Type, goal.Press)
	if len(s.act.Secrets) > 0 {
		verbs = append(verbs, goal.TypeSecret)
	}
	if len(s.act.Tools) > 0 {
		verbs = append(verbs, goal.Tool)
	}
	slices.Sort(verbs)
	return verbs
}

func (s *Step) describeAct(b *brief) {
	b.section("Goal", b.Text(s.act.Goal))
	params := slices.Clone(s.record.Case.Params)
	for _, v := range s.act.With {
		params = slices.DeleteFunc(params, func(p cases.Setting) bool { return p.Name == v.Name })
		params = append(params, cases.Setting{Name: v.Name, Value: b.Text(v.Value)})
	}
	b.section("Parameters", listed(params)...)
	b.section("Secrets, for "+goal.TypeSecret, s.act.Secrets...)
	var tools []string
	for _, name := range s.act.Tools {
		t := s.tool(name)
		tools = append(tools,
			strings.Join(append([]string{t.Name + ": " + t.About}, listed(t.Args)...), "\n  argument "))
	}
	b.section("Tools", tools...)
	if s.act.PixelsOnRequest {
		b.section("Pictures", "Ask for one with "+goal.Observe+", where the text is not enough.")
	}
	b.section("Allowed origins", s.scene.Origins()...)
}

// brief writes a task out. Its values have placeholders for secrets.
type brief struct {
	fill.Filler
	sections []string
}

func newBrief(values cases.Values) *brief {
	b := &brief{Filler: fill.Filler{Values: maps.Clone(values)}}
	for ref := range values {
		if name, secret := strings.CutPrefix(ref, "secrets."); secret {
			b.Values[ref] = redact.Placeholder(name)
		}
	}
	return b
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
