package runner

import (
	"context"
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

var (
	buttons = map[cases.Button]ptydriver.Button{
		cases.LeftButton: ptydriver.Left, cases.MiddleButton: ptydriver.Middle, cases.RightButton: ptydriver.Right,
	}
	wheels = map[cases.Direction]ptydriver.Button{
		cases.Up: ptydriver.WheelUp, cases.Down: ptydriver.WheelDown, cases.Left: ptydriver.WheelLeft, cases.Right: ptydriver.WheelRight,
	}
)

// point finds a pointer action's targets afresh, and performs it.
func (a *attempt) point(ctx context.Context, action cases.Action) (d done, err error) {
	session := a.current.session
	find := func(target cases.Target) (at screen.Point) {
		if err == nil {
			at, err = a.find(ctx, target, &d)
		}
		return at
	}
	repeat := func(times int, do func() error) {
		for ; times > 0 && err == nil; times-- {
			err = do()
		}
	}
	switch action := action.(type) {
	case cases.Click:
		err = session.OutlastDoubleClick(ctx)
		at := find(action.Target)
		repeat(action.Times, func() error { return session.Click(ctx, at, buttons[action.Button], action.Mods) })
	case cases.Scroll:
		at := find(action.Target)
		repeat(action.Times, func() error { return session.Scroll(ctx, at, wheels[action.Direction]) })
	case cases.Hover:
		at := find(action.Target)
		repeat(1, func() error { return session.Hover(ctx, at) })
	case cases.Drag:
		err = session.OutlastDoubleClick(ctx)
		from, to := find(action.From), find(action.To)
		repeat(1, func() error { return session.Drag(ctx, from, to) })
	default:
		err = fmt.Errorf("no way to perform a %T", action)
	}
	return d, err
}

func (a *attempt) byCoordinates() event.Level {
	a.constrain("A target was found by its coordinates, not by what is there")
	return event.ByCoordinates
}

func (a *attempt) find(ctx context.Context, target cases.Target, d *done) (screen.Point, error) {
	switch {
	case target.IsZero():
		size := a.current.device.Observe().Frame.Size
		return screen.Point{Row: size.Rows / 2, Col: size.Cols / 2}, nil
	case target.Text.IsZero():
		d.foundBy = a.byCoordinates()
		return screen.Point{Row: target.At.Row - 1, Col: target.At.Col - 1}, nil
	case d.foundBy == "":
		d.foundBy = event.ByText
	}
	text, err := a.wanted(target.Text)
	if err != nil {
		return screen.Point{}, err
	}
	return a.current.session.Locate(ctx, text, target.Nth)
}
