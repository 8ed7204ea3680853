package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
)

// Act implements backend.Surface. An action that opens a dialog, or closes its tab, is done.
func (p *Page) Act(ctx context.Context, a backend.Action) error {
	if opened := p.Opened; opened != nil && p.begun {
		p.Opened = nil
		if err := opened(ctx); err != nil {
			return err
		}
	}
	p.begun = true
	if a.Kind == backend.Turn {
		tab := p.state.turn(a.Times)
		if tab == "" {
			return fmt.Errorf("%w: that tab has closed", backend.ErrRefused)
		}
		return p.driver.Raise(ctx, tab)
	}
	tab, dialog, err := p.state.current()
	switch {
	case err != nil:
		return err
	case tab == "":
		return fmt.Errorf("%w: the page has closed its tab", backend.ErrRefused)
	case dialog != nil:
		return p.answer(ctx, tab, *dialog, a)
	}
	begun := false
	err = p.state.unless(ctx, tab, func(ctx context.Context) error {
		if err := p.aim(ctx, tab, a); err != nil {
			return err
		}
		begun = true
		return p.act(ctx, tab, a)
	})
	if errors.Is(err, errDialog) || errors.Is(err, errTabClosed) {
		err = nil
		if !begun {
			err = backend.ErrStale
		}
	}
	return err
}

// aim brings the pointer to an element that is to be clicked, and looks again, since that alone
// can make something come between.
func (p *Page) aim(ctx context.Context, tab string, a backend.Action) error {
	if a.Kind != backend.Click && a.Kind != backend.Upload || a.At.Ref == "" {
		return nil
	}
	if err := p.driver.Point(ctx, tab, Gesture{At: a.At}); err != nil {
		return err
	}
	reach, err := p.reach(ctx, tab, a.At.Ref, false)
	if err == nil && (reach.Obstacle != "" || reach.Spot != a.At) {
		err = backend.ErrStale
	}
	return err
}

func (p *Page) act(ctx context.Context, tab string, a backend.Action) error {
	switch a.Kind {
	case backend.Navigate:
		return p.driver.Navigate(ctx, tab, a.Text)
	case backend.Click:
		return p.driver.Point(ctx, tab, Gesture{At: a.At, Clicks: a.Times, Button: a.Button, Modifiers: a.Modifiers})
	case backend.Hover:
		return p.driver.Point(ctx, tab, Gesture{At: a.At})
	case backend.Drag:
		return p.driver.Point(ctx, tab, Gesture{At: a.At, Path: path(a.At, a.To), Button: string(cases.LeftButton)})
	case backend.Wheel:
		return p.driver.Wheel(ctx, tab, a.At, a.To)
	case backend.Press:
		if a.Shortcut != "" {
			return p.pressShortcut(ctx, tab, a)
		}
		return p.driver.Press(ctx, tab, a.Key, a.Modifiers)
	case backend.Reload, backend.Back, backend.Forward:
		return p.travel(ctx, tab, a.Kind)
	case backend.Upload:
		return p.upload(ctx, tab, a)
	case backend.Insert:
		return p.driver.Insert(ctx, tab, a.Text)
	case backend.Resize:
		return p.driver.Resize(ctx, tab, cases.Extent{Width: int(a.To.X), Height: int(a.To.Y)})
	case backend.Choose:
		return refusal(p.ask(ctx, "choose", a.At.Ref, a.To.Ref))
	case backend.Fill:
		return p.fill(ctx, tab, a)
	}
	return fmt.Errorf("a page has no action %q", a.Kind)
}

func (p *Page) fill(ctx context.Context, tab string, a backend.Action) error {
	said, err := p.ask(ctx, "clear", a.At.Ref, a.Text)
	if err := refusal(said, err); err != nil || said.Done {
		return err
	}
	if err := p.focusArrived(ctx, a.At.Ref); err != nil {
		return err
	}
	if a.Text == "" {
		return p.driver.Press(ctx, tab, "Delete", nil)
	}
	return p.driver.Insert(ctx, tab, a.Text)
}

// upload has the probe answer the next file chooser of a document, and clicks.
func (p *Page) upload(ctx context.Context, tab string, a backend.Action) error {
	const patience = 2 * time.Second
	frame := p.documents[tokenOf(a.At.Ref)].frame
	if _, err := p.ask(ctx, "offerFiles", a.At.Ref, a.Files); err != nil {
		return err
	}
	if err := p.driver.Point(ctx, tab, Gesture{At: a.At, Clicks: 1, Button: string(cases.LeftButton)}); err != nil {
		return err
	}
	for began := time.Now(); time.Since(began) < patience; time.Sleep(lookEvery) {
		said, err := call[answer](ctx, p.driver, frame, "filesTaken")
		if ctx.Err() != nil || errors.Is(err, backend.ErrLost) {
			return errors.Join(err, ctx.Err())
		}
		// A form that is sent as soon as it has its file takes the document away.
		if err == nil && (said.Done || said.Stale || said.Refused != "") {
			return refusal(said, nil)
		}
	}
	return fmt.Errorf("%w: the click opened no file chooser", backend.ErrRefused)
}

// focusArrived checks that each frame around an element has the focus. That crosses between sites
// some time after the element takes it, and input given meanwhile goes astray.
func (p *Page) focusArrived(ctx context.Context, ref string) error {
	for doc := p.documents[tokenOf(ref)]; doc.holder != ""; doc = p.documents[tokenOf(doc.holder)] {
		if said, err := p.ask(ctx, "holdsFocus", doc.holder); err != nil || !said.Done {
			return cmp.Or(err, backend.ErrStale)
		}
	}
	return nil
}

func refusal(a answer, err error) error {
	if a.Refused != "" {
		return fmt.Errorf("%w: %s", backend.ErrRefused, a.Refused)
	}
	return err
}

// path has steps on the way, and ends with a second move onto the goal, which a page needs to
// see it as the place of a drop.
func path(from, to backend.Spot) []backend.Spot {
	const steps = 4
	var spots []backend.Spot
	for i := 1.0; i <= steps; i++ {
		spots = append(spots, backend.Spot{X: from.X + (to.X-from.X)*i/steps, Y: from.Y + (to.Y-from.Y)*i/steps})
	}
	return append(spots, spots[steps-1])
}
