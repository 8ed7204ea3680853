package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/runner/backend"
)

// ErrNoEntry says that a tab's history ends where it is.
var ErrNoEntry = fmt.Errorf("%w: the tab's history has no page there", backend.ErrRefused)

const lookEvery = 5 * time.Millisecond

// position changes whenever a tab moves in its history.
type position struct {
	// Mark is new with each document, and with each move within one.
	Mark string `json:"mark"`
	// Broken says that the browser shows an error page of its own.
	Broken bool `json:"broken"`
}

func (p *Page) positionOf(ctx context.Context, tab string) (position, error) {
	return call[position](ctx, p.driver, tab, "position")
}

// travel returns once the page has been left, so that nothing is judged on what it showed.
func (p *Page) travel(ctx context.Context, tab string, kind backend.ActionKind) error {
	from, err := p.positionOf(ctx, tab)
	switch {
	case err != nil && ctx.Err() == nil && !errors.Is(err, backend.ErrLost): // it is between two documents
		return backend.ErrStale
	case err != nil:
	case kind == backend.Reload:
		err = p.driver.Reload(ctx, tab)
	case kind == backend.Back:
		err = p.driver.Traverse(ctx, tab, -1)
	default:
		err = p.driver.Traverse(ctx, tab, 1)
	}
	for ; err == nil; time.Sleep(lookEvery) {
		now, unread := p.positionOf(ctx, tab)
		switch {
		case ctx.Err() != nil || errors.Is(unread, backend.ErrLost):
			return errors.Join(unread, ctx.Err())
		case unread != nil || now.Mark == from.Mark:
		case now.Broken:
			return fmt.Errorf("the page %w, and the browser shows an error in its place", backend.ErrUnreachable)
		default:
			return nil
		}
	}
	return err
}

// pressShortcut does what the browser would for a key, since a key from a protocol reaches only the page.
func (p *Page) pressShortcut(ctx context.Context, tab string, a backend.Action) error {
	for _, doc := range p.documents {
		_, _ = call[bool](ctx, p.driver, doc.frame, "keyPrevented") // this forgets any earlier key
	}
	from, _ := p.positionOf(ctx, tab) // if it cannot be read, travel says so
	if err := p.driver.Press(ctx, tab, a.Key, a.Modifiers); err != nil {
		return err
	}
	for _, doc := range p.documents {
		if prevented, _ := call[bool](ctx, p.driver, doc.frame, "keyPrevented"); prevented { // a frame may have gone
			return nil
		}
	}
	if now, err := p.positionOf(ctx, tab); err == nil && now != from { // the page has moved by itself
		return nil
	}
	return p.travel(ctx, tab, a.Shortcut)
}
