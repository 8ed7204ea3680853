package gesture

import (
	"errors"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay/assay/runner/backend"
)

// timedHands notes when each press came. A press takes it as long as lag.
type timedHands struct {
	lag     time.Duration
	presses []time.Time
}

func (*timedHands) Move(image.Point) error { return nil }

func (*timedHands) Key(Keysym, bool) error { return nil }

func (*timedHands) CatchUp() {}

func (h *timedHands) Button(_ int, down bool) error {
	if down {
		time.Sleep(h.lag)
		h.presses = append(h.presses, time.Now())
	}
	return nil
}

func TestThePressesOfADoubleClickHaveStampsOfTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hands := &timedHands{}
		if err := Perform(t.Context(), hands, backend.Action{Kind: backend.Click, Times: 2}); err != nil {
			t.Fatal(err)
		}
		if len(hands.presses) != 2 || hands.presses[1].Sub(hands.presses[0]) < 2*time.Millisecond {
			t.Errorf("the presses came at %v", hands.presses)
		}
	})
}

func TestClicksThatCameTooFarApartAreNoDoubleClick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := Perform(t.Context(), &timedHands{lag: time.Second}, backend.Action{Kind: backend.Click, Times: 2})
		if !errors.Is(err, backend.ErrUnsupported) {
			t.Errorf("got %v, want a refusal", err)
		}
	})
}

// slowBrowser acts on moves only when it may catch up. It first begins the drag, then enters the place under
// the pointer, and then accepts a drop there.
type slowBrowser struct {
	timedHands
	at, entered, accepted, dropped image.Point
	dragging                       bool
}

func (b *slowBrowser) Move(to image.Point) error {
	b.at = to
	return nil
}

func (b *slowBrowser) CatchUp() {
	if b.dragging {
		b.accepted = b.entered
		b.entered = b.at
	}
	b.dragging = true
}

func (b *slowBrowser) Button(_ int, down bool) error {
	if !down {
		b.dropped = b.accepted
	}
	return nil
}

func TestADragLetsASlowBrowserCatchUpBeforeTheRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		browser := &slowBrowser{}
		err := Perform(t.Context(), browser, backend.Action{Kind: backend.Drag, To: backend.Spot{X: 50, Y: 90}})
		if err != nil || browser.dropped != image.Pt(50, 90) {
			t.Errorf("it dropped at %v, with the error %v", browser.dropped, err)
		}
	})
}
