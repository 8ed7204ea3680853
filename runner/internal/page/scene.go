package page

import (
	"cmp"
	"context"
	"image"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/target"
)

func actNeeds(n *target.Needs, act cases.Act) {
	n.Add(backend.Typing)
	n.AddIf(readsTree(n), backend.Structure)
	n.AddIf(act.Pixels, backend.Pixels)
	if len(act.Origins) > 0 && n.Subject != cases.APage {
		n.Refuse("origins")
	}
}

// scene is a page as a model may use it. What the model sees of it is in sight.go.
type scene struct {
	*Page
	grant target.Grant
	// origins each end in a slash. For files they are folders.
	origins []string
}

// Scene implements target.Target.
func (p *Page) Scene(ctx context.Context, grant target.Grant) (target.Scene, error) {
	p.beginStep(ctx)
	s := &scene{Page: p, grant: grant}
	if grant.Judging || p.Case.Trigger.Subject != cases.APage {
		return s, nil
	}
	first := *p.home()
	first.Path = path.Dir(first.Path)
	s.allow(&first)
	for _, text := range grant.Origins {
		u, err := p.address(text, &url.URL{})
		if err != nil {
			return nil, err
		}
		s.allow(u)
	}
	return s, nil
}

func (s *scene) allow(u *url.URL) {
	if allowed := originOf(u); allowed != "" {
		s.origins = append(s.origins, allowed)
	}
}

// originOf returns an address's origin, or for a file its path. It is empty for an address that a
// browser could read otherwise.
func originOf(u *url.URL) string {
	switch {
	case u.User != nil || strings.Contains(u.Host+u.Path, `\`):
		return ""
	case u.Scheme == "file" && u.Host == "":
		return "file://" + strings.TrimSuffix(path.Clean(u.Path), "/") + "/"
	case u.Scheme == "http" || u.Scheme == "https":
		return origin.Of(u) + "/"
	}
	return ""
}

func (s *scene) allows(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.ContainsFunc(s.origins, func(allowed string) bool {
		return strings.HasPrefix(originOf(u), allowed)
	})
}

// astray reports whether the page has left the allowed origins.
func (s *scene) astray() bool { return len(s.origins) > 0 && !s.allows(s.session.Last().URL) }

func (s *scene) Origins() []string { return s.origins }

func (s *scene) Verbs() (verbs []string) {
	offer := func(verb string, possible bool) {
		if possible {
			verbs = append(verbs, verb)
		}
	}
	pointer := s.Info.Can(backend.Pointer)
	placed := pointer && s.Info.Can(backend.Layout)
	tree := s.Info.Can(backend.Structure)
	offer(goal.Tap, pointer)
	offer(goal.Scroll, placed)
	offer(goal.Drag, placed)
	offer(goal.Point, placed && s.grant.Pixels)
	offer(goal.Select, tree)
	offer(goal.Check, tree && pointer)
	offer(goal.Navigate, len(s.origins) > 0)
	return verbs
}

func (s *scene) Permit(ctx context.Context, sight goal.Sight, deed event.Deed, step cases.Step) error {
	if move, ok := step.Action.(cases.Goto); ok {
		if u, err := s.address(move.URL, s.home()); err != nil || !s.allows(u.String()) {
			return target.Setbackf("it is outside the allowed origins")
		}
		return nil
	}
	keysToMachine := s.session.Last().Treeless != "" && !s.astray() && deed.Target == event.Target{}
	if sight.Unavailable != "" && !keysToMachine { // those need no sight
		return target.ErrUnseen
	}
	needs := Needs(step, s.Case.Trigger.Subject)
	if err := needs.Permit(s.Info); err != nil {
		return err
	}
	if at := deed.Target.At; at != nil {
		return s.permitPlace(sight, *at)
	}
	if err := s.resolve(step.Action); err != nil {
		return err
	}
	s.session.Refresh(ctx) // it may have moved on while the model thought
	if s.astray() {
		return target.Setbackf("the page has left the allowed origins")
	}
	return nil
}

func (s *scene) permitPlace(sight goal.Sight, at event.Place) error {
	size := s.size()
	within := image.Pt(at.X, at.Y).In(image.Rect(0, 0, size.Width, size.Height))
	if at.Row != 0 || at.Col != 0 || !within || sight.Picture == nil {
		return target.Setbackf("it takes x and y within the picture")
	}
	return nil
}

// resolve looks for an action's targets in the last sight.
func (s *scene) resolve(action cases.Action) error {
	switch action := action.(type) {
	case cases.Click:
		return s.find(action.Target, false)
	case cases.Scroll:
		return s.find(action.Target, false)
	case cases.Drag:
		return cmp.Or(s.find(action.From, false), s.find(action.To, false))
	case cases.Fill:
		return s.find(action.Target, true)
	case cases.Select:
		return s.find(action.Target, true)
	case cases.Check:
		return s.find(action.Target, true)
	}
	return nil
}

// find looks for one target. The text of a field may be its label.
func (s *scene) find(t cases.Target, isField bool) error {
	view := s.session.Last()
	if t.IsZero() || view.Treeless != "" { // pixels are searched as the deed is done
		return nil
	}
	if miss := view.Resolve(queryOf(s.Workspace.Filler(), t), isField); miss != nil {
		return goal.Setback(strings.TrimSpace(miss.Observed + "\n" + miss.Detail))
	}
	return nil
}
