// Package web makes a backend.Surface of a browser's tabs. A Driver speaks one protocol; what is
// the same for all of them is here and in the probe that runs inside each document.
package web

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
)

// Driver is one attempt's part of a browser. A tab's id is also that of its top frame.
type Driver interface {
	// Eval returns the string that an expression gives in a frame.
	Eval(ctx context.Context, frame, expression string) (string, error)
	// FrameOf returns the frame inside the element that an expression gives.
	FrameOf(ctx context.Context, frame, element string) (string, error)
	Navigate(ctx context.Context, tab, url string) error
	Reload(ctx context.Context, tab string) error
	// Traverse goes so many entries forward in the history. It returns ErrNoEntry if there is none.
	Traverse(ctx context.Context, tab string, by int) error
	Point(ctx context.Context, tab string, gesture Gesture) error
	Wheel(ctx context.Context, tab string, at, by backend.Spot) error
	Press(ctx context.Context, tab, key string, modifiers []string) error
	Insert(ctx context.Context, tab, text string) error
	Resize(ctx context.Context, tab string, size cases.Extent) error
	Raise(ctx context.Context, tab string) error
	Answer(ctx context.Context, tab string, accept bool, reply string) error
	Picture(ctx context.Context, tab string) ([]byte, error)
	Close(ctx context.Context) error
}

// Gesture moves the pointer to a spot, and there clicks some times or drags along a path.
type Gesture struct {
	At        backend.Spot
	Clicks    int
	Path      []backend.Spot
	Button    string
	Modifiers []string
}

// Capabilities are those of any browser.
func Capabilities() []backend.Capability {
	return []backend.Capability{
		backend.Pages, backend.Structure, backend.Selectors, backend.Layout, backend.Pixels, backend.Network, backend.Console,
		backend.Dialogs, backend.Tabs, backend.Typing, backend.Keyboard, backend.Pointer, backend.Resizing,
		backend.History, backend.Uploads,
	}
}

// Starting bounds the start of a browser or a tab.
func Starting(ctx context.Context) (context.Context, context.CancelFunc) {
	const limit = time.Minute
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the browser did not answer within %s: %w", limit, backend.ErrLost))
}

// Page implements backend.Surface.
type Page struct {
	// Opened, if set, is called before the first action that follows the opening of the trigger's page.
	Opened func(context.Context) error

	driver Driver
	begun  bool
	state  *State
	// documents has those of the last view, by the first part of their refs.
	documents map[string]document
	last      backend.View
}

// document is where a frame's document lies: in the element with the ref holder, or at the top.
type document struct{ frame, holder string }

// NewPage returns the surface of a driver that reports to state.
func NewPage(driver Driver, state *State) *Page { return &Page{driver: driver, state: state} }

// Close implements backend.Surface.
func (p *Page) Close(ctx context.Context) error { return p.driver.Close(ctx) }

// reading is what the probe makes of one document.
type reading struct {
	backend.View
	Frames []backend.Spot `json:"frames"`
}

// Observe implements backend.Surface. A document that cannot be read, because it is being
// replaced or because its script never yields, gives a view without a tree.
func (p *Page) Observe(ctx context.Context, selectors []string) (*backend.View, error) {
	tab, dialog, err := p.state.current()
	view := &backend.View{URL: p.last.URL, Title: p.last.Title}
	switch {
	case err != nil:
		return nil, err
	case tab == "":
		view = &backend.View{Root: &backend.Node{}}
	case dialog != nil:
		view.Root = dialog.tree()
	default:
		p.documents = map[string]document{}
		err = p.state.unless(ctx, tab, func(ctx context.Context) error {
			read, err := p.read(ctx, document{frame: tab}, append([]string{}, selectors...))
			if err == nil {
				view = read
			}
			return err
		})
	}
	switch {
	case errors.Is(err, backend.ErrLost), errors.Is(err, context.Canceled):
		return nil, err
	case errors.Is(err, context.DeadlineExceeded):
	case err != nil:
		view.Partial = "it could not be read: " + err.Error()
	}
	p.state.fill(view, tab)
	p.last = *view
	return view, nil
}

// read reads a document, and those in its frames.
func (p *Page) read(ctx context.Context, doc document, selectors []string) (*backend.View, error) {
	const mostFrames = 100
	r, err := call[reading](ctx, p.driver, doc.frame, "observe", selectors)
	if err != nil || r.Root == nil {
		return &r.View, err
	}
	holders := map[string]*backend.Node{}
	walk(r.Root, func(n *backend.Node) {
		if n.Ref != "" && len(holders) == 0 {
			p.documents[tokenOf(n.Ref)] = doc
		}
		if n.Ref != "" && len(r.Frames) > 0 {
			holders[n.Ref] = n
		}
	})
	for _, corner := range r.Frames {
		inner := &backend.View{}
		frame, err := p.driver.FrameOf(ctx, doc.frame, elementOf(corner.Ref))
		if err == nil && len(p.documents) < mostFrames {
			inner, err = p.read(ctx, document{frame: frame, holder: corner.Ref}, selectors)
		}
		switch {
		case ctx.Err() != nil || errors.Is(err, backend.ErrLost):
			return nil, errors.Join(err, ctx.Err())
		case inner == nil || inner.Root == nil || holders[corner.Ref] == nil:
			r.Partial = "one of its frames could not be read"
			continue
		case inner.Partial != "":
			r.Partial = inner.Partial
		}
		walk(inner.Root, func(n *backend.Node) { n.Box.X, n.Box.Y = n.Box.X+corner.X, n.Box.Y+corner.Y })
		holders[corner.Ref].Children = inner.Root.Children
		holders[corner.Ref].Block = true
		r.Loading = r.Loading || inner.Loading
		r.Pending = r.Pending || inner.Pending
		r.Later = r.Later || inner.Later
		r.Hidden += inner.Hidden
	}
	return &r.View, nil
}

func walk(n *backend.Node, visit func(*backend.Node)) {
	visit(n)
	for _, child := range n.Children {
		walk(child, visit)
	}
}

func tokenOf(ref string) string {
	token, _, _ := strings.Cut(ref, ":")
	return token
}

// ask calls the probe about an element of the last view.
func (p *Page) ask(ctx context.Context, name, ref string, args ...any) (answer, error) {
	doc, known := p.documents[tokenOf(ref)]
	if !known {
		return answer{}, backend.ErrStale
	}
	a, err := call[answer](ctx, p.driver, doc.frame, name, append([]any{ref}, args...)...)
	if a.Stale {
		err = backend.ErrStale
	}
	return a, err
}

// Reach implements backend.Surface.
func (p *Page) Reach(ctx context.Context, ref string) (reach backend.Reach, err error) {
	tab, dialog, err := p.state.current()
	if err != nil || dialog != nil && tokenOf(ref) == dialogToken {
		return backend.Reach{Spot: backend.Spot{Ref: ref}}, err
	}
	err = p.state.unless(ctx, tab, func(ctx context.Context) error {
		reach, err = p.reach(ctx, tab, ref, true)
		return err
	})
	if errors.Is(err, errDialog) || errors.Is(err, errTabClosed) {
		err = backend.ErrStale
	}
	return reach, err
}

// reach finds a spot on an element, and carries it out through each frame around it. It gives no
// input, so any failure but the browser's own only means that the element must be found again.
func (p *Page) reach(ctx context.Context, tab, ref string, mayScroll bool) (backend.Reach, error) {
	a, err := p.ask(ctx, "reach", ref, mayScroll)
	doc := p.documents[tokenOf(ref)]
	for ; err == nil && a.Obstacle == "" && doc.holder != ""; doc = p.documents[tokenOf(doc.holder)] {
		moving := a.Moving
		a, err = p.ask(ctx, "through", doc.holder, a.Spot.X, a.Spot.Y, mayScroll)
		a.Moving = a.Moving || moving
	}
	if ctx.Err() == nil && !errors.Is(err, backend.ErrLost) && (err != nil || doc.holder == "" && doc.frame != tab) {
		err = backend.ErrStale
	}
	a.Spot.Ref = ref
	return a.Reach, err
}

// Picture implements backend.Surface. A dialog is not part of the page, and keeps it from being drawn.
func (p *Page) Picture(ctx context.Context) (picture []byte, err error) {
	tab, _, _ := p.state.current()
	err = p.state.unless(ctx, tab, func(ctx context.Context) error {
		calm := func(on bool) {
			for _, doc := range p.documents {
				_, _ = call[answer](ctx, p.driver, doc.frame, "calm", on) // at worst a caret shows
			}
		}
		calm(true)
		defer calm(false)
		picture, err = p.driver.Picture(ctx, tab)
		return err
	})
	return picture, err
}
