package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/gesture"
	"github.com/assay/assay/runner/internal/x11"
)

func withFrame(windows []x11.Window, frame x11.ID) (x11.Window, bool) {
	if i := slices.IndexFunc(windows, func(w x11.Window) bool { return w.Frame == frame }); i >= 0 {
		return windows[i], true
	}
	return x11.Window{}, false
}

// tendFocus does what a window manager would, as there may be none: a new window of ours is kept on the screen and gets the
// focus, and so does our top one when nothing has it. What someone else has taken since stays theirs.
func (d *desk) tendFocus(own []x11.Window) error {
	focus, frame, err := d.display.Focus()
	for _, w := range slices.Backward(own) {
		if w.Popup || err != nil {
			continue
		}
		_, ours := withFrame(own, frame)
		if fresh := !slices.Contains(d.known, w.ID); frame == 0 || fresh && (ours || focus == d.found.focus) {
			d.display.SetFocus(w.ID, true)
		}
		if !d.existing && !w.Bounds.In(d.display.Bounds) && !slices.Contains(d.known, w.ID) {
			d.display.Place(w.ID, image.Rectangle{Max: w.Bounds.Size()}.Intersect(d.display.Bounds))
		}
		for _, seen := range own {
			if !slices.Contains(d.known, seen.ID) {
				d.known = append(d.known, seen.ID)
			}
		}
		break
	}
	return err
}

// focused returns the window of ours that has the keyboard, or says why input must not be given.
func (d *desk) focused() (x11.Window, error) {
	_, own, err := d.windows()
	if err == nil {
		err = d.tendFocus(own)
	}
	_, frame, _ := d.display.Focus()
	w, ours := withFrame(own, frame)
	switch {
	case err != nil || ours:
		return w, err
	case len(own) == 0:
		return w, fmt.Errorf("%w: the program has no window", backend.ErrUnsupported)
	}
	return w, fmt.Errorf("%w: another program's window has taken the focus, so no input was given", backend.ErrUnsupported)
}

func topAt(windows []x11.Window, p image.Point) (x11.Window, bool) {
	for _, w := range slices.Backward(windows) {
		if p.In(w.Bounds) {
			return w, true
		}
	}
	return x11.Window{}, false
}

// hands give input only to our own windows, which they make sure of before each press.
type hands struct {
	*desk
	ctx context.Context
	at  image.Point
	// last is the window that got the last input.
	last x11.Window
}

func (h *hands) Move(to image.Point) error {
	h.at = to
	return h.display.Move(to)
}

func (h *hands) Button(number int, down bool) (err error) {
	if down {
		if h.last, err = h.focused(); err != nil {
			return err
		}
		all, _, _ := h.windows()
		under, there := topAt(all, h.at)
		if h.existing && (!there || !h.owns(under)) {
			return fmt.Errorf("%w: that place is in no window of the program's, so it was not clicked", backend.ErrUnsupported)
		}
		if there && !under.Popup && under.ID != h.last.ID {
			h.last = under
			h.display.SetFocus(under.ID, false)
		}
	}
	return h.display.Button(number, down)
}

func (h *hands) Key(sym gesture.Keysym, down bool) (err error) {
	if down {
		if h.last, err = h.focused(); err != nil {
			return err
		}
	}
	return h.display.Key(sym, down, h.drain)
}

func (h *hands) drain() {
	if h.last.ID != 0 {
		h.display.Drain(h.ctx, h.last)
	}
}

// CatchUp waits until none of our processes is computing. An animation never stops, so the wait is short.
func (h *hands) CatchUp() {
	const longest, shareOfTimeLeft = 2 * time.Second, 5
	patience := longest
	if deadline, ok := h.ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/shareOfTimeLeft)
	}
	until(h.ctx, patience, func() bool { return !slices.ContainsFunc(h.processes, isComputing) })
}

func isComputing(p ptydriver.Process) bool {
	select {
	case <-p.Done():
		return false
	default:
		return ptydriver.ProbePipes(p, false, false, func() bool { return false }).State == ptydriver.Busy
	}
}

func (h *hands) do(actions ...backend.Action) error {
	for _, a := range actions {
		if err := gesture.Perform(h.ctx, h, a); err != nil {
			return err
		}
		h.drain()
	}
	return nil
}

func press(key string, modifiers ...string) backend.Action {
	return backend.Action{Kind: backend.Press, Key: key, Modifiers: modifiers}
}

// Act implements backend.Surface. It returns once the program has read the input, or has had a moment to.
func (d *desk) Act(ctx context.Context, a backend.Action) error {
	d.uncovering = uncovering{}
	if a.Kind == backend.Navigate {
		return d.navigate(ctx, a.Text)
	}
	defer d.display.Watch()()
	_, interference, err := d.display.Pointer()
	if err == nil && interference != "" && d.existing {
		return fmt.Errorf("%w: %s, so no input was given", backend.ErrUnsupported, interference)
	}
	h := &hands{desk: d, ctx: ctx}
	click := backend.Action{Kind: backend.Click, At: a.At}
	switch {
	case err != nil:
	case a.Kind == backend.Fill:
		err = h.fill(click, d.elements[a.At.Ref], a.Text)
	case a.Kind == backend.Choose:
		err = h.choose(click, d.elements[a.To.Ref])
	default:
		err = h.do(a)
	}
	return d.lost(err)
}

// fill clicks a field, gives it a moment to take the focus, and types over what it holds.
func (h *hands) fill(click backend.Action, field *element, text string) error {
	if field != nil && (field.Role == "slider" || field.Role == "progressbar" || field.Role == "meter") {
		return fmt.Errorf("%w: a %s takes no typing; use press or drag", backend.ErrUnsupported, field.Role)
	}
	if err := h.do(click); err != nil {
		return err
	}
	until(h.ctx, time.Second, func() bool {
		if field == nil {
			return true
		}
		now, err := h.bus.Glance(h.ctx, field.source.Ref)
		return err != nil || now.Is(atspi.Focused)
	})
	if text == "" {
		return h.do(press("a", "Control"), press("Backspace"))
	}
	return h.do(press("a", "Control"), backend.Action{Kind: backend.Insert, Text: text})
}

// choose opens a drop-down list and goes to the option by keys, since toolkits do not say where
// its options are. In an open list it clicks the option.
func (h *hands) choose(open backend.Action, option *element) error {
	const patience = 2 * time.Second
	if option == nil {
		return backend.ErrStale
	}
	list := option.parent
	if list.Role != "combobox" {
		return h.do(backend.Action{Kind: backend.Click, At: middle(option.source.Box)})
	}
	const arrow = 12 // one that can be typed in opens only at its end
	open.At.X = max(open.At.X, float64(list.source.Box.Max.X-arrow))
	before, _, _ := h.windows()
	if err := h.do(open); err != nil {
		return err
	}
	if !until(h.ctx, patience, func() bool {
		now, _, _ := h.windows()
		return len(now) > len(before)
	}) {
		return fmt.Errorf("%w: the list did not open when it was clicked", backend.ErrUnsupported)
	}
	keys := []backend.Action{press("Home")}
	for _, other := range list.Children[:slices.Index(list.Children, option.Node)] {
		if !other.Disabled {
			keys = append(keys, press("ArrowDown"))
		}
	}
	return h.do(append(keys, press("Enter"))...)
}

func middle(box image.Rectangle) backend.Spot {
	return backend.Spot{X: float64((box.Min.X + box.Max.X) / 2), Y: float64((box.Min.Y + box.Max.Y) / 2)}
}

// Reach implements backend.Surface.
func (d *desk) Reach(ctx context.Context, ref string) (backend.Reach, error) {
	defer d.display.Watch()()
	e := d.elements[ref]
	if e == nil {
		return backend.Reach{}, backend.ErrStale
	}
	// Nothing says whether an element is moving, so it must be seen twice in one place.
	inSight := e.source.Box.Intersect(e.window.Box).Intersect(d.display.Bounds)
	reach := backend.Reach{Spot: middle(inSight), Restless: true}
	reach.Spot.Ref = ref
	if !e.inPage && (inSight.Empty() || e.Role != "columnheader" && !gesture.Point(reach.Spot).In(e.parent.box())) {
		return reach, d.wheelTowards(ctx, e)
	}
	if inSight.Empty() || !e.source.Is(atspi.Showing) {
		d.bus.ScrollTo(ctx, e.source.Ref, atspi.Anywhere)
		reach.Obstacle = "outside what can be scrolled into sight"
		return reach, nil
	}
	all, own, err := d.windows()
	at := gesture.Point(reach.Spot)
	top, _ := topAt(all, at)
	switch {
	case err != nil:
		return reach, d.lost(err)
	case !d.owns(top):
		return reach, fmt.Errorf("%w: another program's window is over the target, so no input was given", backend.ErrUnsupported)
	case e.source.IsGTK4() && d.hasMenuOpen(own):
		return reach, fmt.Errorf("%w: GTK 4 does not say where a menu's items are; use keys", backend.ErrUnsupported)
	case e.blockedBy != "":
		reach.Obstacle = "behind " + e.blockedBy
	case len(own) > 1 && !e.source.Box.Intersect(d.display.Bounds).In(top.Bounds):
		reach.Obstacle = "covered by another of the program's windows"
	case e.inPage:
		reach.Obstacle = d.covering(ctx, e, at)
		if reach.Obstacle != "" {
			d.uncover(ctx, e)
		}
	}
	return reach, nil
}

// uncovering is how far the tries have got to scroll a target out from under something.
type uncovering struct {
	// edges counts the edges that have been tried, and looks the looks since the last, which was at triedAt.
	edges, looks int
	triedAt      time.Time
}

// uncover scrolls a target to one edge and then to the other, since what sticks to one leaves the other free. Later
// tries are far apart, so that the page can settle and our scrolling does not pass for an animation.
func (d *desk) uncover(ctx context.Context, e *element) {
	const looksPerEdge, pause = 3, 2 * time.Second
	u := &d.uncovering
	u.looks++
	if u.edges > 0 && u.looks < looksPerEdge || u.edges > 1 && time.Since(u.triedAt) < pause {
		return
	}
	d.bus.ScrollTo(ctx, e.source.Ref, []atspi.Edge{atspi.Bottom, atspi.Top}[u.edges%2])
	*u = uncovering{edges: u.edges + 1, triedAt: time.Now()}
}

// box is where an element's children can be seen: all of it, below any column headers.
func (e *element) box() image.Rectangle {
	if e.source == nil || e.source.Box.Empty() {
		return e.window.Box
	}
	room := e.source.Box
	for _, child := range e.Children {
		if child.Role == "columnheader" {
			room.Min.Y = max(room.Min.Y, int(child.Box.Y+child.Box.H))
		}
	}
	return room
}

// wheelTowards scrolls a list a little towards a row that is out of sight, as toolkits do not say where that is.
func (d *desk) wheelTowards(ctx context.Context, e *element) error {
	const notch, cellsPerNotch, mostNotches = 100, 4, 10
	for row, list := e, e.parent; list.source != nil; row, list = list, list.parent {
		room := list.box().Intersect(d.bounds())
		first := slices.IndexFunc(list.Children, func(n *backend.Node) bool {
			return n.Role != "columnheader" && n != row.Node && gesture.Point(backend.Spot{X: n.Box.X + n.Box.W/2, Y: n.Box.Y + n.Box.H/2}).In(room)
		})
		if first >= 0 && slices.Contains([]string{"table", "treegrid", "tree", "list", "listbox"}, list.Role) {
			away := slices.Index(list.Children, row.Node) - first
			notches := min(max(away/cellsPerNotch, -mostNotches), mostNotches) + cmp.Compare(away, 0)
			wheel := backend.Action{Kind: backend.Wheel, At: middle(room), To: backend.Spot{Y: float64(notch * notches)}}
			return cmp.Or(d.Act(ctx, wheel), backend.ErrStale)
		}
	}
	return fmt.Errorf("%w: the target is out of sight; scroll to it, or use a larger trigger.viewport", backend.ErrUnsupported)
}

// covering asks a browser what is at a point. It answers at first with a guess, and finds out meanwhile.
func (d *desk) covering(ctx context.Context, e *element, at image.Point) string {
	const findsOut = 40 * time.Millisecond
	d.bus.At(ctx, e.window.Ref, at)
	time.Sleep(findsOut)
	hit := d.elements[d.bus.At(ctx, e.window.Ref, at).String()]
	if hit == nil || hit.within(e) || e.within(hit) || hit.source.Role == "label" {
		return ""
	}
	return "covered by <" + hit.source.Attributes["tag"] + ">"
}
