package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/pipes"
)

// stage is an attempt as a model's step uses it. A deed becomes a plain step, and is done as any other.
type stage struct {
	*attempt
	// grant is what the step allows.
	grant   cases.Act
	step    cases.Step
	judging bool
	// hidden is what a judge is not shown, besides the case's masks.
	hidden []cases.Mask
	// origins each end in a slash. For files they are folders.
	origins []string
	// seen is the last sight, and frame its screen if it was of a terminal.
	seen    goal.Sight
	frame   *screen.Frame
	foundBy event.Level
}

func (s *stage) can(c backend.Capability) bool {
	return s.step.OnPage != s.Trigger.HasSurface() || s.adapterInfo.Can(c) // beside a page, a program is on pty
}

func (s *stage) verbs() []string {
	page, pointer := s.step.OnPage, s.can(backend.Pointer)
	placed := pointer && (!page || s.can(backend.Layout))
	offered := map[string]bool{
		goal.Observe: true, goal.Conclude: true, goal.Type: true, goal.Press: true,
		goal.TypeSecret: len(s.grant.Secrets) > 0, goal.Tool: len(s.grant.Tools) > 0,
		goal.Tap: pointer, goal.Scroll: placed, goal.Drag: placed, goal.Point: placed && (!page || s.grant.Pixels),
		goal.Select: page && s.can(backend.Structure), goal.Check: page && pointer && s.can(backend.Structure), goal.Navigate: len(s.origins) > 0,
	}
	maps.DeleteFunc(offered, func(_ string, so bool) bool { return !so })
	return slices.Sorted(maps.Keys(offered))
}

func (s *stage) tool(name string) cases.Tool {
	return s.Tools[slices.IndexFunc(s.Tools, func(t cases.Tool) bool { return t.Name == name })]
}

// located writes an address so that it starts with its origin, or for a file with its folders. It
// is empty for one that a browser could read otherwise.
func located(u *url.URL) string {
	switch {
	case u.User != nil || strings.Contains(u.Host+u.Path, `\`):
	case u.Scheme == "file" && u.Host == "":
		return "file://" + strings.TrimSuffix(path.Clean(u.Path), "/") + "/"
	case u.Scheme == "http" || u.Scheme == "https":
		return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme]) + "/"
	}
	return ""
}

// allowOrigins starts from the trigger's, or on an existing tab from where that is.
func (s *stage) allowOrigins() error {
	if !s.step.OnPage || s.Trigger.Subject != cases.APage {
		return nil
	}
	here, _ := url.Parse(s.page.session.Last().URL)
	first := *cmp.Or(s.page.base, here, &url.URL{})
	first.Path = path.Dir(first.Path)
	addresses := []*url.URL{&first}
	for _, text := range s.grant.Origins {
		u, err := s.address(text, &url.URL{})
		if err != nil {
			return err
		}
		addresses = append(addresses, u)
	}
	for _, u := range addresses {
		if origin := located(u); origin != "" {
			s.origins = append(s.origins, origin)
		}
	}
	return nil
}

func (s *stage) allows(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.ContainsFunc(s.origins, func(origin string) bool { return strings.HasPrefix(located(u), origin) })
}

// astray reports whether the page has left the allowed origins.
func (s *stage) astray() bool {
	address := s.page.session.Last().URL
	return len(s.origins) > 0 && !s.allows(address)
}

func setbackf(format string, args ...any) error { return goal.Setback(fmt.Sprintf(format, args...)) }

// Permit implements goal.Stage.
func (s *stage) Permit(ctx context.Context, deed event.Deed) error {
	switch {
	case deed.Secret && !slices.Contains(s.grant.Secrets, deed.Value):
		return setbackf("the secrets are %s", strings.Join(s.grant.Secrets, ", "))
	case deed.Kind == "tool":
		return s.permitTool(deed)
	case deed.Kind == "goto":
		if u, err := s.destination(cases.Literal(deed.Value)); err != nil || !s.allows(u.String()) {
			return setbackf("it is outside the allowed origins")
		}
		return nil
	case s.seen.Unavailable != "" && (!s.step.OnPage || s.page.session.Last().Treeless == "" || s.astray() || deed.Target != event.Target{}): // keys need no sight of a machine
		return setbackf("the observation is unavailable")
	}
	for _, need := range stepNeeds(s.stepOf(deed), s.Trigger.Subject) {
		if !s.can(need) || !s.step.OnPage && need == backend.Structure {
			return setbackf("that takes %s, which there is not here", need.Meaning())
		}
	}
	if deed.Target.At != nil {
		return s.permitPlace(ctx, *deed.Target.At)
	}
	err := cmp.Or(s.resolve(deed.Target, deed.Kind), s.resolve(deed.To, deed.Kind))
	if err == nil && s.step.OnPage { // it may have moved on while the model thought
		if s.page.session.Refresh(ctx); s.astray() {
			return setbackf("the page has left the allowed origins")
		}
	}
	return err
}

func (s *stage) permitTool(deed event.Deed) error {
	if !slices.Contains(s.grant.Tools, deed.Value) {
		return setbackf("the tools are %s", strings.Join(s.grant.Tools, ", "))
	}
	var names []string
	for _, arg := range s.tool(deed.Value).Args {
		names = append(names, arg.Name)
	}
	if slices.Sort(names); !slices.Equal(names, slices.Sorted(maps.Keys(deed.With))) {
		return setbackf("its arguments are %q", names)
	}
	return nil
}

// permitPlace takes a place only on the screen that it was chosen on.
func (s *stage) permitPlace(ctx context.Context, at event.Place) error {
	if s.step.OnPage {
		if size := s.page.size(); at.Row != 0 || at.Col != 0 || at.X < 0 || at.Y < 0 || at.X >= size.Width || at.Y >= size.Height || s.seen.Picture == nil {
			return setbackf("it takes x and y within the picture")
		}
	} else if size := s.frame.Size; at.Row < 1 || at.Col < 1 || at.Row > size.Rows || at.Col > size.Cols {
		return setbackf("it takes row and col within %s, from 1", size)
	}
	was := s.seen.State
	now, err := s.Look(ctx)
	if err == nil && now.State != was {
		return setbackf("the screen has changed since that observation")
	}
	return err
}

// resolve looks for a target in the last sight.
func (s *stage) resolve(t event.Target, kind string) error {
	switch {
	case t == event.Target{}, s.step.OnPage && s.page.session.Last().Treeless != "": // pixels are searched as it is done
		return nil
	case s.step.OnPage:
		f := &filler{attempt: s.attempt}
		if miss := s.page.session.Last().Resolve(f.query(targetOf(t)), kind == "fill" || kind == "select" || kind == "check"); miss != nil {
			return goal.Setback(strings.TrimSpace(miss.Observed + "\n" + miss.Detail))
		}
		return nil
	}
	switch found := len(s.frame.Find(t.Text, screen.Rect{})); {
	case found < max(t.Nth, 1):
		return setbackf("the screen shows that text %d times", found)
	case found > 1 && t.Nth == 0:
		return setbackf("the screen shows that text %d times; pick one with nth", found)
	}
	return nil
}

func literalOrNone(text string) cases.Text {
	if text == "" {
		return cases.Text{}
	}
	return cases.Literal(text)
}

func targetOf(t event.Target) cases.Target {
	target := cases.Target{Text: literalOrNone(t.Text), Role: t.Role, Name: literalOrNone(t.Name), Label: literalOrNone(t.Label), Nth: t.Nth}
	if at := t.At; at != nil && at.Row > 0 {
		target.At = cases.Cell{Row: at.Row, Col: at.Col}
	} else if at != nil {
		target.Point = &cases.Point{X: at.X, Y: at.Y}
	}
	return target
}

func (s *stage) stepOf(deed event.Deed) cases.Step {
	target, text, times := targetOf(deed.Target), cases.Literal(deed.Value), max(deed.Times, 1)
	if deed.Secret {
		text = cases.Literal(s.box.Values["secrets."+deed.Value])
	}
	step := cases.Step{Kind: deed.Kind, OnPage: s.step.OnPage}
	switch deed.Kind {
	case "click":
		step.Action = cases.Click{Target: target, Button: cases.LeftButton, Times: times}
	case "type":
		step.Action = cases.Type{Text: text}
	case "fill":
		step.Action = cases.Fill{Target: target, With: text}
	case "press":
		k, _ := key.Parse(deed.Value) // the grammar has checked it
		step.Action = cases.Press{Keys: slices.Repeat([]key.Key{k}, times)}
	case "select":
		step.Action = cases.Select{Target: target, Option: text}
	case "check":
		step.Action = cases.Check{Target: target, Checked: deed.Value != "false"}
	case "scroll":
		step.Action = cases.Scroll{Target: target, Direction: cases.Direction(deed.Value), Times: times}
	case "goto":
		step.Action = cases.Goto{URL: text}
	case "drag":
		step.Action = cases.Drag{From: target, To: targetOf(deed.To)}
	}
	return step
}

// Do implements goal.Stage.
func (s *stage) Do(ctx context.Context, deed event.Deed) (output string, err error) {
	if deed.Kind == "tool" {
		output, err = s.runTool(ctx, deed)
	} else {
		var d done
		d, err = s.perform(ctx, s.stepOf(deed))
		s.foundBy = s.foundBy.Or(d.foundBy)
	}
	if _, passing := errors.AsType[goal.Setback](err); err == nil || passing {
		return output, err
	}
	if ctx.Err() != nil {
		s.unknown = true
		return "", context.Cause(ctx)
	}
	h := cmp.Or(s.lostTerminal(), asHalt(err, event.Internal))
	if s.unknown || h.reason == event.Internal || h.reason.Info().Verdict == event.Blocked && h.reason != event.Unreachable {
		return "", h
	}
	return "", goal.Setback(h.failure.Observed)
}

func (s *stage) runTool(ctx context.Context, deed event.Deed) (string, error) {
	for name, value := range deed.With {
		s.box.Values["args."+name] = value
		defer delete(s.box.Values, "args."+name)
	}
	s.noteInput(ctx, nil)
	var printed pipes.Capture
	exit, err := s.execute(ctx, cases.Run{Command: s.tool(deed.Value).Command}, s.Timeout, false, printed.Add)
	data, _ := printed.Bytes()
	output := ""
	for _, log := range tail("", data) {
		output = map[bool]string{true: "(TRUNCATED) …"}[log.Truncated] + log.Text
	}
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		s.unknown = true
		err = &halt{reason: event.OutcomeUnknown, failure: event.Failure{Observed: fmt.Sprintf("the tool %s was still running after %s", deed.Value, s.Timeout)}}
	case err == nil && exit.Code != 0:
		err = setbackf("it %s", exit.Describe())
	}
	return output, err
}

// Hold implements goal.Stage.
func (s *stage) Hold(ctx context.Context) bool {
	held := s.holding.Load()
	if held {
		s.hold(ctx, fmt.Sprintf("in step %d, before the model's next call", s.stepNumber))
	}
	return held
}

// Redact implements goal.Stage.
func (s *stage) Redact(text string) string { return showable(text, s.secrets) }

// Moved implements goal.Stage.
func (s *stage) Moved(m event.Move) { s.emit(event.Moved{Ref: s.ref, Step: s.stepNumber, Move: m}) }
