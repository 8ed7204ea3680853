package runner

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/optics"
	"github.com/assay/assay/runner/internal/surface"
)

// filler fills in a step's texts, and keeps what went wrong.
type filler struct {
	*attempt
	done
	err error
}

func (f *filler) keep(text string, err error) string {
	f.err = errors.Join(f.err, err)
	return text
}

// sought fills in text to look for, which must not be empty.
func (f *filler) sought(t cases.Text) string { return f.keep(f.wanted(t)) }

func (f *filler) exact(t *cases.Text) *string {
	if t == nil {
		return nil
	}
	return new(f.keep(t.Fill(f.box.Values)))
}

// given fills in text to give to the page.
func (f *filler) given(t cases.Text) string {
	text := f.keep(t.Fill(f.box.Values))
	f.page.secretGiven = f.page.secretGiven || f.secrets.Holds(text)
	f.page.session.Discreet = f.page.secretGiven
	return text
}

func (f *filler) query(t cases.Target) surface.Query {
	return surface.Query{Text: f.sought(t.Text), Role: t.Role, Name: f.sought(t.Name), Label: f.sought(t.Label), CSS: f.sought(t.CSS), Nth: t.Nth}
}

// target is query for something to act on, and records the level that finds it.
func (f *filler) target(t cases.Target) surface.Query {
	switch {
	case t.IsZero():
		size := f.page.size()
		return surface.Query{Point: &backend.Spot{X: float64(size.Width / 2), Y: float64(size.Height / 2)}}
	case t.Image != "":
		return surface.Query{Image: f.template(t.Image), Nth: t.Nth}
	case t.Point != nil:
		f.foundBy = f.byCoordinates()
		return surface.Query{Point: &backend.Spot{X: float64(t.Point.X), Y: float64(t.Point.Y)}}
	case t.IsElement():
		f.foundBy = f.foundBy.Or(event.BySelector)
	default:
		f.foundBy = f.foundBy.Or(event.ByText)
	}
	return f.query(t)
}

func (f *filler) template(path string) *optics.Template {
	if path == "" {
		return nil
	}
	t, err := optics.LoadTemplate(filepath.Base(path), path)
	if err != nil {
		f.err = errors.Join(f.err, &halt{reason: event.NoCheck, failure: event.Failure{Observed: err.Error()}})
	}
	return t
}

func pixelsOf(a cases.Area) image.Rectangle { return image.Rect(a.X, a.Y, a.X+a.Width, a.Y+a.Height) }

func (f *filler) masks(masks []cases.Mask) (all []surface.Mask) {
	for _, m := range masks {
		pattern, err := m.Regex.Compile(f.box.Values)
		mask := surface.Mask{Element: f.query(m.Element), Pattern: pattern, Area: pixelsOf(m.Area), Word: f.keep(m.Text.Fill(f.box.Values))}
		if f.err = errors.Join(f.err, err); mask != (surface.Mask{}) { // a region is for terminals
			all = append(all, mask)
		}
	}
	return all
}

func (f *filler) condition(e cases.Expect) surface.Condition {
	c := surface.Condition{
		Element: f.query(e.Page.Element), Text: f.sought(e.Text), Count: e.Count, Value: f.exact(e.Page.Value),
		Checked: e.Page.Checked, Enabled: e.Page.Enabled, Focused: e.Page.Focused, Title: f.exact(e.Title),
		URL: f.keep(e.Page.URL.FillURL(f.box.Values)), Request: e.Page.Request, Console: f.sought(e.Page.Console), ConsoleErrors: e.Page.ConsoleErrors,
		Settled: e.Settled || e.Idle, Hold: e.Hold, Image: f.template(e.Page.Image),
	}
	if e.Exit != nil {
		c.Exit = new(ptydriver.Exit(*e.Exit))
	}
	for _, text := range e.Absent {
		c.Absent = append(c.Absent, f.sought(text))
	}
	if c.Request != nil {
		c.RequestURL = f.keep(c.Request.URL.FillURL(f.box.Values))
	}
	var err error
	c.Regex, err = e.Regex.Compile(f.box.Values)
	f.err = errors.Join(f.err, err)
	return c
}

// performOnPage does one step on the page.
func (a *attempt) performOnPage(ctx context.Context, action cases.Action) (done, error) {
	f := &filler{attempt: a}
	a.page.session.Masks = f.masks(a.Masks)
	do := f.prepare(action)
	if f.err == nil {
		a.page.session.Level = ""
		f.err = do(ctx)
		f.foundBy = f.foundBy.Or(a.page.session.Level)
	}
	if miss, ok := errors.AsType[*surface.Miss](f.err); ok && a.Trigger.Subject != cases.APage {
		if rest, about := strings.CutPrefix(miss.Observed, "the page "); about {
			miss.Observed = "the " + string(a.Trigger.Subject) + " " + rest
		}
	}
	return f.done, f.err
}

// prepare fills a step in, and returns what does it.
func (f *filler) prepare(action cases.Action) func(context.Context) error {
	s := f.page.session
	switch action := action.(type) {
	case cases.Expect:
		f.checks++
		condition := f.condition(action)
		return func(ctx context.Context) error {
			evidence, err := s.Expect(ctx, condition)
			f.basis, f.weak = evidence.Basis, evidence.Weak
			f.capture(evidence.Groups)
			return err
		}
	case cases.Snapshot:
		f.checks++
		of, masks := f.query(action.Of), f.masks(action.Masks)
		return func(ctx context.Context) error { return f.snapshotPage(ctx, action, of, masks) }
	case cases.Switch:
		tab, _ := strconv.Atoi(strings.TrimPrefix(action.To, "tab"))
		return func(ctx context.Context) error { return s.Turn(ctx, max(tab, 1)) }
	}
	f.noteTerminals(nil)
	return f.prepareInput(action)
}

// notch is how many pixels one notch of a wheel scrolls.
const notch = 100

var wheelSteps = map[cases.Direction]backend.Spot{cases.Up: {Y: -notch}, cases.Down: {Y: notch}, cases.Left: {X: -notch}, cases.Right: {X: notch}}

func (f *filler) prepareInput(action cases.Action) func(context.Context) error {
	s := f.page.session
	give := func(actions ...backend.Action) func(context.Context) error {
		return func(ctx context.Context) error { return s.Give(ctx, actions...) }
	}
	switch action := action.(type) {
	case cases.Type:
		if f.Trigger.Subject == cases.ADevice { // where each input is a command of its own
			return give(backend.Action{Kind: backend.Insert, Text: f.given(action.Text)})
		}
		return give(surface.Typing(f.given(action.Text))...)
	case cases.Paste:
		return give(backend.Action{Kind: backend.Insert, Text: f.given(action.Text)})
	case cases.Press:
		var presses []backend.Action
		for _, k := range action.Keys {
			presses = append(presses, surface.Pressing(k))
		}
		return give(presses...)
	case cases.Resize:
		f.page.viewport = action.Viewport
		return give(backend.Action{Kind: backend.Resize, To: backend.Spot{X: float64(action.Viewport.Width), Y: float64(action.Viewport.Height)}})
	case cases.Goto:
		f.given(action.URL)
		address, err := f.destination(action.URL)
		f.err = errors.Join(f.err, err)
		return func(ctx context.Context) error { return s.Goto(ctx, address.String(), false) }
	case cases.Click:
		q := f.target(action.Target)
		return func(ctx context.Context) error {
			return s.Click(ctx, q, backend.Action{Button: string(action.Button), Times: action.Times, Modifiers: surface.Modifiers(action.Mods)})
		}
	case cases.Hover:
		q := f.target(action.Target)
		return func(ctx context.Context) error { return s.Hover(ctx, q) }
	case cases.Scroll:
		q, by := f.target(action.Target), wheelSteps[action.Direction]
		return func(ctx context.Context) error {
			return s.Scroll(ctx, q, backend.Spot{X: by.X * float64(action.Times), Y: by.Y * float64(action.Times)})
		}
	case cases.Drag:
		from, to := f.target(action.From), f.target(action.To)
		return func(ctx context.Context) error { return s.Drag(ctx, from, to) }
	case cases.Fill:
		q, text := f.target(action.Target), f.given(action.With)
		return func(ctx context.Context) error { return s.Fill(ctx, q, text) }
	case cases.Select:
		q, option := f.target(action.Target), f.sought(action.Option)
		return func(ctx context.Context) error { return s.Select(ctx, q, option) }
	case cases.Check:
		q := f.target(action.Target)
		return func(ctx context.Context) error { return s.Check(ctx, q, action.Checked) }
	}
	f.err = fmt.Errorf("no way to perform a %T on a page", action)
	return nil
}
