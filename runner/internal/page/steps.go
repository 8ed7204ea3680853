package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// steps is all that can be done on a page. A step that is not here is refused before its case runs.
var steps = target.Steps[*Page]{
	target.Handle((*Page).expect, conditionNeeds),
	target.Handle((*Page).snapshot, snapshotNeeds),
	target.Handle((*Page).typeText, target.Always[cases.Type](backend.Typing)),
	target.Handle((*Page).paste, target.Always[cases.Paste](backend.Typing)),
	target.Handle((*Page).press, target.ForKeys),
	target.Handle((*Page).resize, target.Always[cases.Resize](backend.Resizing)),
	target.Handle((*Page).navigate, target.Always[cases.Goto](backend.Pages)),
	target.Handle((*Page).turn, func(n *target.Needs, s cases.Switch) {
		n.AddIf(s.To != cases.MainTerminal, backend.Tabs)
	}),
	target.Handle((*Page).click, func(n *target.Needs, c cases.Click) { pointerNeeds(n, c.Target) }),
	target.Handle((*Page).hover, func(n *target.Needs, h cases.Hover) { pointerNeeds(n, h.Target) }),
	target.Handle((*Page).scroll, func(n *target.Needs, s cases.Scroll) {
		pointerNeeds(n, s.Target)
		n.Add(backend.Layout)
	}),
	target.Handle((*Page).drag, func(n *target.Needs, d cases.Drag) {
		pointerNeeds(n, d.From, d.To)
		n.Add(backend.Layout)
	}),
	target.Handle((*Page).check, func(n *target.Needs, c cases.Check) {
		n.Add(backend.Structure)
		pointerNeeds(n, c.Target)
	}),
	target.Handle((*Page).fill, func(n *target.Needs, f cases.Fill) {
		n.Add(backend.Structure, backend.Typing)
		n.Find(f.Target)
	}),
	target.Handle((*Page).choose, func(n *target.Needs, s cases.Select) {
		n.Add(backend.Structure)
		n.Find(s.Target)
	}),
	target.Handle((*Page).upload, func(n *target.Needs, u cases.Upload) {
		n.Add(backend.Uploads)
		pointerNeeds(n, u.Target)
	}),
	target.Handle(travel[cases.Reload](backend.Reload), target.Always[cases.Reload](backend.History)),
	target.Handle(travel[cases.Back](backend.Back), target.Always[cases.Back](backend.History)),
	target.Handle(travel[cases.Forward](backend.Forward), target.Always[cases.Forward](backend.History)),
	target.Allow[*Page](actNeeds),
	target.Allow[*Page](func(n *target.Needs, j cases.Judge) {
		n.Add(backend.Pixels)
		maskNeeds(n, j.Masks)
	}),
}

// Needs says what a step calls for on the target of a trigger with that subject.
func Needs(step cases.Step, subject cases.Subject) target.Needs { return steps.Needs(step, subject) }

// readsTree reports whether text is found in a tree. On a machine it is read from the pixels.
func readsTree(n *target.Needs) bool { return n.Subject != cases.AMachine }

func pointerNeeds(n *target.Needs, targets ...cases.Target) {
	n.Add(backend.Pointer)
	n.AddIf(readsTree(n), backend.Structure)
	n.Find(targets...)
}

// Perform implements target.Target.
func (p *Page) Perform(ctx context.Context, step cases.Step, timeout time.Duration) (target.Result, error) {
	p.beginStep(ctx)
	f := p.filler()
	p.session.Masks = f.masks(p.Case.Masks)
	if f.Err != nil {
		return target.Result{}, f.Err
	}
	p.session.Timeout = timeout
	p.session.Level = ""
	if step.IsInput() {
		p.unfinished = true
		p.unchecked = true
	} else if step.IsCheck() {
		p.unchecked = false
	}
	result, err := steps.Perform(ctx, p, step.Action)
	result.FoundBy = result.FoundBy.Or(p.session.Level)
	if _, unknown := errors.AsType[*surface.UnknownOutcome](err); unknown {
		p.Record.OutcomeUnknown = true
	}
	return result, err
}

func (p *Page) typeText(ctx context.Context, step cases.Type) (target.Result, error) {
	if p.Case.Trigger.Subject == cases.ADevice { // where each input is a command of its own
		return p.paste(ctx, cases.Paste(step))
	}
	f := p.filler()
	keys := surface.Typing(f.given(step.Text))
	return f.then(func() error { return p.session.Give(ctx, keys...) })
}

func (p *Page) paste(ctx context.Context, step cases.Paste) (target.Result, error) {
	f := p.filler()
	insert := backend.Action{Kind: backend.Insert, Text: f.given(step.Text)}
	return f.then(func() error { return p.session.Give(ctx, insert) })
}

func (p *Page) press(ctx context.Context, step cases.Press) (target.Result, error) {
	var presses []backend.Action
	for _, k := range step.Keys {
		press := surface.Pressing(k)
		// A browser that is driven from outside gets real keys, and acts on them itself.
		if p.Case.Trigger.Subject == cases.APage && !p.seenFromOutside() {
			press.Shortcut = surface.ShortcutOf(k)
		}
		if press.Shortcut != "" && !p.Info.Can(backend.History) {
			return target.Result{}, verdict.Stop(event.InputImpossible,
				fmt.Sprintf("%s would leave the page, and the %s adapter has no history", k, p.Info.Name))
		}
		presses = append(presses, press)
	}
	for len(presses) > 0 { // the key after a shortcut waits for the next page to load
		n := slices.IndexFunc(presses, func(a backend.Action) bool { return a.Shortcut != "" }) + 1
		n = cmp.Or(n, len(presses))
		if err := p.session.Give(ctx, presses[:n]...); err != nil {
			return target.Result{}, err
		}
		presses = presses[n:]
	}
	return target.Result{}, nil
}

// travel performs a step that moves in the tab's history.
func travel[A cases.Action](kind backend.ActionKind) func(*Page, context.Context, A) (target.Result, error) {
	return func(p *Page, ctx context.Context, _ A) (target.Result, error) { //nolint:revive // as a method has them
		return target.Result{}, p.session.Leave(ctx, backend.Action{Kind: kind})
	}
}

func (p *Page) resize(ctx context.Context, step cases.Resize) (target.Result, error) {
	p.viewport = step.Viewport
	size := backend.Spot{X: float64(step.Viewport.Width), Y: float64(step.Viewport.Height)}
	return target.Result{}, p.session.Give(ctx, backend.Action{Kind: backend.Resize, To: size})
}

func (p *Page) navigate(ctx context.Context, step cases.Goto) (target.Result, error) {
	f := p.filler()
	f.given(step.URL)
	address, err := p.address(step.URL, p.home())
	f.Fail(err)
	return f.then(func() error { return p.session.Goto(ctx, address.String(), false) })
}

func (p *Page) turn(ctx context.Context, step cases.Switch) (target.Result, error) {
	tab, _ := strconv.Atoi(strings.TrimPrefix(step.To, "tab")) // the first is main
	return target.Result{}, p.session.Turn(ctx, max(tab, 1))
}

func (p *Page) click(ctx context.Context, step cases.Click) (target.Result, error) {
	f := p.filler()
	at := f.target(step.Target)
	how := backend.Action{Button: string(step.Button), Times: step.Times, Modifiers: surface.Modifiers(step.Mods)}
	return f.then(func() error { return p.session.Click(ctx, at, how) })
}

func (p *Page) hover(ctx context.Context, step cases.Hover) (target.Result, error) {
	f := p.filler()
	at := f.target(step.Target)
	return f.then(func() error { return p.session.Hover(ctx, at) })
}

// notch is how many pixels one notch of a wheel scrolls.
const notch = 100

var wheelSteps = map[cases.Direction]backend.Spot{
	cases.Up: {Y: -notch}, cases.Down: {Y: notch}, cases.Left: {X: -notch}, cases.Right: {X: notch},
}

func (p *Page) scroll(ctx context.Context, step cases.Scroll) (target.Result, error) {
	f := p.filler()
	at := f.target(step.Target)
	by := wheelSteps[step.Direction]
	by.X *= float64(step.Times)
	by.Y *= float64(step.Times)
	return f.then(func() error { return p.session.Scroll(ctx, at, by) })
}

func (p *Page) drag(ctx context.Context, step cases.Drag) (target.Result, error) {
	f := p.filler()
	from := f.target(step.From)
	to := f.target(step.To)
	return f.then(func() error { return p.session.Drag(ctx, from, to) })
}

func (p *Page) fill(ctx context.Context, step cases.Fill) (target.Result, error) {
	f := p.filler()
	field := f.target(step.Target)
	text := f.given(step.With)
	return f.then(func() error { return p.session.Fill(ctx, field, text) })
}

func (p *Page) choose(ctx context.Context, step cases.Select) (target.Result, error) {
	f := p.filler()
	list := f.target(step.Target)
	option := f.Sought(step.Option)
	return f.then(func() error { return p.session.Select(ctx, list, option) })
}

func (p *Page) check(ctx context.Context, step cases.Check) (target.Result, error) {
	f := p.filler()
	box := f.target(step.Target)
	return f.then(func() error { return p.session.Check(ctx, box, step.Checked) })
}
