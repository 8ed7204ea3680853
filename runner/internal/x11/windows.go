package x11

import (
	"context"
	"image"
	"image/draw"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
)

// ID names a window.
type ID = xproto.Window

// Window is one that is on the screen.
type Window struct {
	// ID is the program's own window, and Frame what a window manager has put around it, or the same.
	ID, Frame ID
	Bounds    image.Rectangle
	// Corner is where its contents begin, inside any frame, and inside any shadow that GTK draws itself.
	Corner image.Point
	// Tooltip says that it is one.
	Tooltip bool
	// Popup says that it is a menu or a tooltip, which never has the focus.
	Popup bool
	// Pid is 0 if the server does not know.
	Pid   int
	Title string
}

// Windows lists them from the bottom up. One that goes away meanwhile is left out.
func (d *Display) Windows() (all []Window, err error) {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil, err
	}
	for _, frame := range tree.Children {
		attributes, err := xproto.GetWindowAttributes(d.conn, frame).Reply()
		if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class == xproto.WindowClassInputOnly {
			continue
		}
		g, err := xproto.GetGeometry(d.conn, xproto.Drawable(frame)).Reply()
		if err != nil {
			continue
		}
		w := Window{ID: frame, Frame: frame, Popup: attributes.OverrideRedirect}
		w.Bounds = image.Rect(0, 0, int(g.Width+2*g.BorderWidth), int(g.Height+2*g.BorderWidth)).Add(image.Pt(int(g.X), int(g.Y)))
		if !w.Bounds.Overlaps(d.Bounds) {
			continue
		}
		if inner := d.managed(frame, 3); inner != 0 {
			w.ID = inner
			w.Popup = false
		}
		ids, err := res.QueryClientIds(d.conn, 1, []res.ClientIdSpec{{Client: uint32(w.ID), Mask: res.ClientIdMaskLocalClientPID}}).Reply()
		if err == nil && len(ids.Ids) > 0 && len(ids.Ids[0].Value) > 0 {
			w.Pid = int(ids.Ids[0].Value[0])
		}
		w.Title = string(d.property(w.ID, "_NET_WM_NAME"))
		if w.Title == "" {
			w.Title = string(d.property(w.ID, "WM_NAME"))
		}
		all = append(all, w)
	}
	return all, nil
}

// Detail fills in a window's Corner and Tooltip, which few callers need.
func (d *Display) Detail(w Window) Window {
	w.Corner = w.Bounds.Min
	if at, err := xproto.TranslateCoordinates(d.conn, w.ID, d.root, 0, 0).Reply(); err == nil {
		w.Corner = image.Pt(int(at.DstX), int(at.DstY))
	}
	const leftRightTopBottom = 16
	if shadow := d.property(w.ID, "_GTK_FRAME_EXTENTS"); len(shadow) == leftRightTopBottom {
		w.Corner = w.Corner.Add(image.Pt(int(xgb.Get32(shadow)), int(xgb.Get32(shadow[8:]))))
	}
	kind := d.property(w.ID, "_NET_WM_WINDOW_TYPE")
	w.Tooltip = len(kind) >= 4 && xproto.Atom(xgb.Get32(kind)) == d.atom("_NET_WM_WINDOW_TYPE_TOOLTIP")
	return w
}

func (d *Display) property(w ID, name string) []byte {
	const mostWords = 1024
	reply, err := xproto.GetProperty(d.conn, false, w, d.atom(name), xproto.GetPropertyTypeAny, 0, mostWords).Reply()
	if err != nil {
		return nil
	}
	return reply.Value
}

// managed finds the window in a frame that a window manager has marked as a program's, or returns 0.
func (d *Display) managed(w ID, depth int) ID {
	if len(d.property(w, "WM_STATE")) > 0 {
		return w
	}
	if tree, err := xproto.QueryTree(d.conn, w).Reply(); err == nil && depth > 0 {
		for _, child := range tree.Children {
			if found := d.managed(child, depth-1); found != 0 {
				return found
			}
		}
	}
	return 0
}

// Focus returns the window that has the keyboard, and the frame that it is in. The frame is 0 if
// no window has.
func (d *Display) Focus() (window, frame ID, err error) {
	reply, err := xproto.GetInputFocus(d.conn).Reply()
	if err != nil {
		return 0, 0, err
	}
	for at := reply.Focus; at > xproto.InputFocusPointerRoot && at != d.root; {
		tree, err := xproto.QueryTree(d.conn, at).Reply()
		if err != nil {
			return reply.Focus, 0, nil //nolint:nilerr // it has just gone
		}
		frame = at
		at = tree.Parent
	}
	return reply.Focus, frame, nil
}

// SetFocus gives a window the keyboard, and with raise puts it on top. It is no error if the window has gone.
func (d *Display) SetFocus(w ID, raise bool) {
	if raise {
		xproto.ConfigureWindow(d.conn, w, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
	}
	_ = xproto.SetInputFocusChecked(d.conn, xproto.InputFocusPointerRoot, w, xproto.TimeCurrentTime).Check()
}

// Place moves and sizes a window.
func (d *Display) Place(w ID, r image.Rectangle) {
	const all = xproto.ConfigWindowX | xproto.ConfigWindowY | xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
	xproto.ConfigureWindow(d.conn, w, all, []uint32{uint32(r.Min.X), uint32(r.Min.Y), uint32(r.Dx()), uint32(r.Dy())})
}

// tell sends a window one of the messages of WM_PROTOCOLS, and reports whether it takes that.
func (d *Display) tell(w ID, protocol string) bool {
	wanted := d.atom(protocol)
	takes := false
	for atom := range slices.Chunk(d.property(w, "WM_PROTOCOLS"), 4) {
		takes = takes || len(atom) == 4 && xproto.Atom(xgb.Get32(atom)) == wanted
	}
	message := xproto.ClientMessageEvent{Format: 32, Window: w, Type: d.atom("WM_PROTOCOLS"), Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(wanted), 0, uint32(w), 0, 0})}
	return takes && xproto.SendEventChecked(d.conn, false, w, 0, string(message.Bytes())).Check() == nil
}

// Drain waits, for a moment at most, until the program that has a window has read all the input so far.
func (d *Display) Drain(ctx context.Context, w Window) {
	const patience, guess = time.Second, 100 * time.Millisecond
	for len(d.answers) > 0 {
		<-d.answers
	}
	wait := patience
	if !d.tell(w.ID, "_NET_WM_PING") {
		wait = guess
	}
	for timeout := time.After(wait); ; {
		select {
		case answered := <-d.answers:
			if answered != w.ID && answered != w.Frame {
				continue
			}
		case <-timeout:
		case <-ctx.Done():
		case <-d.lost:
		}
		return
	}
}

// AskToClose does what a window's close button does.
func (d *Display) AskToClose(w ID) { d.tell(w, "WM_DELETE_WINDOW") }

// Disconnect cuts off the program that has a window, which takes all of its windows away.
func (d *Display) Disconnect(w ID) { _ = xproto.KillClientChecked(d.conn, uint32(w)).Check() }

// Picture returns a part of the screen, from its corner, with only some of the windows in it. The rest is black.
func (d *Display) Picture(part image.Rectangle, windows []Window, shown func(Window) bool) (*image.NRGBA, error) {
	reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, uint16(part.Dx()), uint16(part.Dy()), ^uint32(0)).Reply()
	if err != nil {
		return nil, err
	}
	whole := &image.NRGBA{Pix: reply.Data, Stride: len(reply.Data) / part.Dy(), Rect: part}
	for p := whole.Pix; len(p) >= 4; p = p[4:] { // it comes as BGRX
		p[0], p[2], p[3] = p[2], p[0], 0xff
	}
	picture := image.NewRGBA(part) // the same as NRGBA when opaque, and quicker to draw on
	draw.Draw(picture, part, image.Black, image.Point{}, draw.Src)
	for _, w := range windows {
		if shown(w) {
			draw.Draw(picture, w.Bounds, (*image.RGBA)(whole), w.Bounds.Min, draw.Src)
		} else {
			draw.Draw(picture, w.Bounds, image.Black, image.Point{}, draw.Src)
		}
	}
	return (*image.NRGBA)(picture), nil
}
