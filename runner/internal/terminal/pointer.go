package terminal

import (
	"context"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

var buttons = map[cases.Button]ptydriver.Button{
	cases.LeftButton: ptydriver.Left, cases.MiddleButton: ptydriver.Middle, cases.RightButton: ptydriver.Right,
}

var wheels = map[cases.Direction]ptydriver.Button{
	cases.Up: ptydriver.WheelUp, cases.Down: ptydriver.WheelDown,
	cases.Left: ptydriver.WheelLeft, cases.Right: ptydriver.WheelRight,
}

func pointerNeeds(n *target.Needs, targets ...cases.Target) {
	n.Add(backend.Pointer)
	n.Find(targets...)
}

func (t *Terminal) click(ctx context.Context, step cases.Click) (target.Result, error) {
	if err := t.session.OutlastDoubleClick(ctx); err != nil {
		return target.Result{}, err
	}
	at, foundBy, err := t.find(ctx, step.Target)
	for i := 0; i < step.Times && err == nil; i++ {
		err = t.session.Click(ctx, at, buttons[step.Button], step.Mods)
	}
	return target.Result{FoundBy: foundBy}, err
}

func (t *Terminal) scroll(ctx context.Context, step cases.Scroll) (target.Result, error) {
	at, foundBy, err := t.find(ctx, step.Target)
	for i := 0; i < step.Times && err == nil; i++ {
		err = t.session.Scroll(ctx, at, wheels[step.Direction])
	}
	return target.Result{FoundBy: foundBy}, err
}

func (t *Terminal) hover(ctx context.Context, step cases.Hover) (target.Result, error) {
	at, foundBy, err := t.find(ctx, step.Target)
	if err == nil {
		err = t.session.Hover(ctx, at)
	}
	return target.Result{FoundBy: foundBy}, err
}

func (t *Terminal) drag(ctx context.Context, step cases.Drag) (target.Result, error) {
	if err := t.session.OutlastDoubleClick(ctx); err != nil {
		return target.Result{}, err
	}
	from, fromFoundBy, err := t.find(ctx, step.From)
	if err != nil {
		return target.Result{FoundBy: fromFoundBy}, err
	}
	to, toFoundBy, err := t.find(ctx, step.To)
	if err == nil {
		err = t.session.Drag(ctx, from, to)
	}
	return target.Result{FoundBy: fromFoundBy.Or(toFoundBy)}, err
}

// find looks for a target afresh, and says how it was found. No target means the middle of the screen.
func (t *Terminal) find(ctx context.Context, wanted cases.Target) (screen.Point, event.Level, error) {
	switch {
	case wanted.IsZero():
		size := t.device.Observe().Frame.Size
		return screen.Point{Row: size.Rows / 2, Col: size.Cols / 2}, "", nil
	case wanted.Text.IsZero() && wanted.Regex.IsZero():
		t.Record.Constrain(verdict.ByCoordinates)
		return screen.Point{Row: wanted.At.Row - 1, Col: wanted.At.Col - 1}, event.ByCoordinates, nil
	}
	f := t.Workspace.Filler()
	c := ptydriver.Condition{
		Text: f.Sought(wanted.Text), Regex: f.Pattern(wanted.Regex), Within: fill.Rect(wanted.Region),
		Place: newReader(wanted.Within, f).place(),
	}
	if f.Err != nil {
		return screen.Point{}, event.ByText, f.Err
	}
	at, err := t.session.LocateMatch(ctx, c, wanted.Nth)
	return at, event.ByText, err
}
