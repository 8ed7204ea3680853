package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/internal/base/procstat"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/x11"
)

// desk is one attempt's windows on a display.
type desk struct {
	session
	page   backend.Page
	isPage bool

	program *pipes.Command
	output  pipes.Capture
	// processes are those that we started. All of ours descend from their reapers.
	processes []ptydriver.Process

	// found is where the focus and the pointer were.
	found struct {
		focus   x11.ID
		pointer image.Point
	}
	// known are those of our windows that have had their turn at the focus.
	known []x11.ID
	// elements are those of the last view, by ref.
	elements map[string]*element
	// uncovering begins afresh after each action.
	uncovering uncovering
}

func (d *desk) remember() (err error) {
	defer d.display.Watch()()
	if d.found.focus, _, err = d.display.Focus(); err == nil {
		d.found.pointer, _, err = d.display.Pointer()
	}
	if err == nil && !d.existing { // out of the way of what lights up under it
		err = d.display.Move(d.display.Bounds.Max)
	}
	return d.lost(err)
}

func (d *desk) lost(err error) error {
	switch {
	case err == nil:
	case d.display.Lost():
		return fmt.Errorf("%w: the display has gone", backend.ErrLost)
	case !d.bus.Connected():
		return fmt.Errorf("%w: the accessibility bus has gone", backend.ErrLost)
	}
	return err
}

// until asks, at a frame's pace, until something is so or a time is over. It reports which.
func until(ctx context.Context, patience time.Duration, so func() bool) bool {
	const pace = 20 * time.Millisecond
	for deadline := time.Now().Add(patience); !so(); time.Sleep(pace) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (d *desk) launch(ctx context.Context, spec backend.Spec) (err error) {
	const patience = 30 * time.Second
	spec.Env = d.joined(spec.Env)
	if d.program, err = pipes.Start(spec.Processes, spec.Command, d.output.Add); err != nil {
		return err
	}
	d.program.Feed("")
	d.processes = append(d.processes, d.program)
	until(ctx, patience, func() bool {
		defer d.display.Watch()()
		_, own, err := d.windows()
		return err != nil || len(own) > 0 || d.exit() != nil
	})
	return context.Cause(ctx)
}

func (d *desk) exit() *ptydriver.Exit {
	if d.program != nil {
		select {
		case <-d.program.Done():
			d.program.Drain()
			return new(d.program.Exit())
		default:
		}
	}
	return nil
}

func parentOf(pid int) int { return procstat.Read(pid).Number(procstat.Parent) }

func (d *desk) isReaper(pid int) bool {
	return slices.ContainsFunc(d.processes, func(p ptydriver.Process) bool { return p.Reaper() == pid })
}

func (d *desk) owns(w x11.Window) bool {
	for pid := w.Pid; d.existing && !d.isReaper(pid); pid = parentOf(pid) {
		if pid <= 1 {
			return false
		}
	}
	return !d.existing || w.Pid > 1
}

// windows lists all on the display, and ours, from the bottom up.
func (d *desk) windows() (all, own []x11.Window, err error) {
	all, err = d.display.Windows()
	return all, slices.DeleteFunc(slices.Clone(all), func(w x11.Window) bool { return !d.owns(w) }), err
}

// bounds is the part of the screen that is seen.
func (d *desk) bounds() image.Rectangle {
	if d.isPage && !d.existing {
		return image.Rect(0, 0, d.page.Viewport.Width, d.page.Viewport.Height)
	}
	return d.display.Bounds
}

// Observe implements backend.Surface.
func (d *desk) Observe(ctx context.Context, _ []string) (*backend.View, error) {
	defer d.display.Watch()()
	view := &backend.View{Exit: d.exit(), Console: d.said()}
	all, own, err := d.windows()
	if err == nil {
		err = d.tendFocus(own)
	}
	if err == nil {
		view.Screen, err = d.display.Picture(d.bounds(), all, d.owns)
	}
	if err != nil {
		return nil, d.lost(err)
	}
	own = slices.DeleteFunc(own, func(w x11.Window) bool { return w.Popup })
	if len(own) > 0 {
		view.Title = own[len(own)-1].Title
	}
	tree, err := d.bus.Read(ctx, func(n *atspi.Node) bool { return n.Is(atspi.Visible) || strings.Contains(n.Role, "menu") })
	if errors.Is(err, context.DeadlineExceeded) && d.bus.Connected() {
		return view, nil // a program that is busy does not answer
	} else if err != nil {
		return nil, d.lost(err)
	}
	tree.Partial = cmp.Or(tree.Partial, d.placeOnScreen(tree.Windows, own))
	d.elements = describe(view, tree, len(own), d.isPage)
	return view, nil
}

// said returns the end of what the program has printed.
func (d *desk) said() (lines []backend.Message) {
	const most = 8 << 10
	data, _ := d.output.Bytes()
	for line := range strings.Lines(string(data[max(len(data)-most, 0):])) {
		lines = append(lines, backend.Message{Text: strings.TrimSuffix(line, "\n")})
	}
	return lines
}

// Picture implements backend.Surface.
func (d *desk) Picture(context.Context) ([]byte, error) {
	defer d.display.Watch()()
	all, _, err := d.windows()
	picture, pictureErr := d.display.Picture(d.bounds(), all, d.owns)
	if err = cmp.Or(err, pictureErr); err != nil {
		return nil, d.lost(err)
	}
	return pngfile.Encode(picture), nil
}

// Close implements backend.Surface.
func (d *desk) Close(ctx context.Context) (err error) {
	defer d.close()
	if d.program != nil {
		defer func() { _ = d.program.Close() }() // only pipes that we made
	}
	if d.existing {
		defer d.display.Watch()()
		err = d.lost(d.putBack(ctx))
	}
	return err
}

// putBack leaves an existing display as it was found.
func (d *desk) putBack(ctx context.Context) error {
	const grace = time.Second
	err := d.display.LetGo()
	_, own, _ := d.windows()
	_, frame, _ := d.display.Focus()
	taken := frame == 0 || slices.ContainsFunc(own, func(w x11.Window) bool { return w.Frame == frame })
	for _, w := range own {
		d.display.AskToClose(w.ID)
	}
	until(ctx, grace, func() bool {
		_, own, _ = d.windows()
		return len(own) == 0
	})
	for _, w := range own {
		d.display.Disconnect(w.ID)
	}
	if taken { // and otherwise a person has put it where they want it
		d.display.SetFocus(d.found.focus, false)
	}
	return errors.Join(err, d.display.Move(d.found.pointer))
}
