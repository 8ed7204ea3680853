package modelstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// Permit implements goal.Stage.
func (s *Step) Permit(ctx context.Context, deed event.Deed) error {
	switch {
	case deed.Secret && !slices.Contains(s.act.Secrets, deed.Value):
		return target.Setbackf("the secrets are %s", strings.Join(s.act.Secrets, ", "))
	case deed.Kind == deedkind.Tool:
		return s.permitTool(deed)
	}
	if err := s.scene.Permit(ctx, s.sight, deed, s.stepOf(deed)); err != nil || deed.Target.At == nil {
		return err
	}
	// A place counts only on the screen that it was chosen on.
	was := s.sight.State
	now, err := s.Look(ctx)
	if err == nil && now.State != was {
		return target.Setbackf("the screen has changed since that observation")
	}
	return err
}

func (s *Step) tool(name string) cases.Tool {
	tools := s.record.Case.Tools
	return tools[slices.IndexFunc(tools, func(t cases.Tool) bool { return t.Name == name })]
}

func (s *Step) permitTool(deed event.Deed) error {
	if !slices.Contains(s.act.Tools, deed.Value) {
		return target.Setbackf("the tools are %s", strings.Join(s.act.Tools, ", "))
	}
	var names []string
	for _, arg := range s.tool(deed.Value).Args {
		names = append(names, arg.Name)
	}
	slices.Sort(names)
	if !slices.Equal(names, slices.Sorted(maps.Keys(deed.With))) {
		return target.Setbackf("its arguments are %q", names)
	}
	return nil
}

// Do implements goal.Stage.
func (s *Step) Do(ctx context.Context, deed event.Deed) (output string, err error) {
	if deed.Kind == deedkind.Tool {
		output, err = s.runTool(ctx, deed)
	} else {
		var result target.Result
		result, err = s.loop.Perform(ctx, s.stepOf(deed))
		s.foundBy = s.foundBy.Or(result.FoundBy)
	}
	if _, setback := errors.AsType[goal.Setback](err); err == nil || setback {
		return output, err
	}
	if ctx.Err() != nil {
		s.record.OutcomeUnknown = s.record.OutcomeUnknown || deed.Kind != deedkind.Expect
		return "", context.Cause(ctx)
	}
	h := cmp.Or(s.loop.Lost(), verdict.Of(err, event.Internal))
	blocked := h.Verdict() == event.Blocked && h.Reason != event.Unreachable
	if s.record.OutcomeUnknown || h.Reason == event.Internal || blocked {
		return "", h
	}
	return "", goal.Setback(h.Failure.Observed)
}

func (s *Step) runTool(ctx context.Context, deed event.Deed) (output string, err error) {
	values := s.workspace.Box.Values
	for name, value := range deed.With {
		values["args."+name] = value
		defer delete(values, "args."+name)
	}
	s.loop.NoteInput(ctx)
	timeout := s.record.Case.Timeout
	var printed pipes.Capture
	exit, err := s.workspace.Execute(ctx, cases.Run{Command: s.tool(deed.Value).Command}, timeout, printed.Add)
	data, _ := printed.Bytes()
	for _, log := range verdict.Tail("", data) {
		output = log.Text
		if log.Truncated {
			output = "(TRUNCATED) …" + output
		}
	}
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		s.record.OutcomeUnknown = true
		err = verdict.Stop(event.OutcomeUnknown,
			fmt.Sprintf("the tool %s was still running after %s", deed.Value, timeout))
	case err == nil && exit.Code != 0:
		err = target.Setbackf("it %s", exit.Describe())
	}
	return output, err
}

// stepOf turns a deed into a plain step.
func (s *Step) stepOf(deed event.Deed) cases.Step {
	at := targetOf(deed.Target)
	times := max(deed.Times, 1)
	text := cases.Literal(deed.Value)
	if deed.Secret {
		text = cases.Literal(s.workspace.Box.Values["secrets."+deed.Value])
	}
	step := cases.Step{Kind: deed.Kind, OnPage: s.step.OnPage}
	switch deed.Kind {
	case deedkind.Click:
		step.Action = cases.Click{Target: at, Button: cases.LeftButton, Times: times}
	case deedkind.Type:
		step.Action = cases.Type{Text: text}
	case deedkind.Fill:
		step.Action = cases.Fill{Target: at, With: text}
	case deedkind.Press:
		k, _ := key.Parse(deed.Value) // the grammar has checked it
		step.Action = cases.Press{Keys: slices.Repeat([]key.Key{k}, times)}
	case deedkind.Select:
		step.Action = cases.Select{Target: at, Option: text}
	case deedkind.Check:
		step.Action = cases.Check{Target: at, Checked: deed.Value != "false"}
	case deedkind.Scroll:
		step.Action = cases.Scroll{Target: at, Direction: cases.Direction(deed.Value), Times: times}
	case deedkind.Goto:
		step.Action = cases.Goto{URL: text}
	case deedkind.Expect:
		step.Timeout, _ = time.ParseDuration(deed.With["timeout"]) // without one, it is the case's
		wanted := cases.Expect{Text: literalOrNone(deed.With["text"])}
		if absent := deed.With["absent"]; absent != "" {
			wanted.Absent = []cases.Text{cases.Literal(absent)}
		}
		step.Action = wanted
	case deedkind.Drag:
		step.Action = cases.Drag{From: at, To: targetOf(deed.To)}
	}
	return step
}

func targetOf(t event.Target) cases.Target {
	wanted := cases.Target{
		Text: literalOrNone(t.Text), Role: t.Role, Name: literalOrNone(t.Name),
		Label: literalOrNone(t.Label), Nth: t.Nth,
	}
	if at := t.At; at != nil && at.Row > 0 {
		wanted.At = cases.Cell{Row: at.Row, Col: at.Col}
	} else if at != nil {
		wanted.Point = &cases.Point{X: at.X, Y: at.Y}
	}
	return wanted
}

func literalOrNone(text string) cases.Text {
	if text == "" {
		return cases.Text{}
	}
	return cases.Literal(text)
}
