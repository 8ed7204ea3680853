package surface

import (
	"image"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/imagematch"
)

// arrival follows a target that may be moving, from one look to the next.
type arrival struct {
	spot backend.Spot
	// since is when it was first seen at that spot. It is zero until then.
	since time.Time

	// screen has its pixels as they have been since pixelsSince. redrawn says that they were otherwise before.
	screen      *image.NRGBA
	pixelsSince time.Time
	redrawn     bool
}

// staysAt reports whether the target was at the same spot at the last look.
func (a *arrival) staysAt(spot backend.Spot) bool {
	if spot == a.spot && !a.since.IsZero() {
		return true
	}
	a.spot = spot
	a.since = time.Now()
	return false
}

// pixelsAreStill takes the next screen. A tree that is read from outside tells late of a move, and tells nothing of
// an animation that starts slowly. So it is given longer once the pixels have been seen to change.
func (a *arrival) pixelsAreStill(screen *image.NRGBA, box image.Rectangle) bool {
	if a.screen == nil || !imagematch.Changed(a.screen, screen, box).Empty() {
		a.redrawn = a.screen != nil
		a.screen = screen
		a.pixelsSince = time.Now()
	}
	if a.redrawn {
		return time.Since(a.pixelsSince) >= screenQuiet
	}
	return time.Since(a.pixelsSince) >= slowestAnimation
}

// hasArrived reports whether a restless target may be acted on. Its pixels hold that up only for a while, as those
// of a spinner never keep still.
func (w *watch) hasArrived(a *arrival, at located) bool {
	still := true
	if w.last.Screen != nil && at.element != nil && time.Since(w.start) < min(lingering, w.Timeout/2) {
		still = a.pixelsAreStill(w.last.Screen, rectOf(at.Box))
	}
	return still && time.Since(a.since) >= 2*frameTime
}
