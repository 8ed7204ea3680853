package surface

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/phases"
)

// Evidence is what a condition held on.
type Evidence struct {
	Basis ptydriver.Basis
	// Groups holds what the condition's named groups captured.
	Groups map[string]string
	// Weak says that it held on pixels alone, with no baseline.
	Weak bool
}

// denies reports whether any part of a condition rests on something not being there.
func (c Condition) denies() bool {
	return len(c.Absent) > 0 || c.Count != nil || c.ConsoleErrors != nil ||
		c.Request != nil && c.Request.Count != nil ||
		slices.ContainsFunc(c.Attributes, func(a Attribute) bool { return a.Value == nil }) ||
		slices.ContainsFunc(c.Checks, func(check Check) bool { return check.Denies })
}

// patient reports whether a condition is to be judged only on a settled page. A field's value
// and a new address may be no more than our own input, which the page has yet to answer.
func (s *Session) patient(c Condition) bool {
	return c.Settled || c.denies() || c.Value != nil || c.Checked != nil || c.Download != "" ||
		c.URL != "" && navigates(s.lastAction) || s.turned || s.mayHaveHeld(c, s.before) ||
		s.before.isDialog() && s.mayHaveHeld(c, s.behindDialog)
}

func (s *Session) mayHaveHeld(c Condition, earlier *Reading) bool {
	return earlier.Root == nil || !earlier.wasAskedAbout(c.Selectors()) || s.evaluate(c, earlier).miss == nil
}

// Expect waits until the condition holds. Otherwise the error is a [*Miss], the backend's, or the
// cause of ctx's end.
func (s *Session) Expect(ctx context.Context, c Condition) (evidence Evidence, err error) {
	s.askAbout(c.Selectors())
	err = phases.Do(ctx, event.Observation, event.InRunner, func() error {
		evidence, err = s.newWatch(nil, c.Element).expect(ctx, c)
		return err
	})
	return evidence, err
}

func (w *watch) expect(ctx context.Context, c Condition) (Evidence, error) {
	patient := w.patient(c)
	var trueSince time.Time
	var late *Miss
	for {
		if err := w.next(ctx); err != nil {
			return Evidence{}, err
		}
		f, err := w.evaluatePixels(ctx, c)
		switch {
		case err != nil:
			return Evidence{}, err
		case f.miss != nil && f.miss.Reason == event.Exited:
			return Evidence{}, f.miss
		case f.miss != nil && f.weak: // a misreading takes nothing back
			trueSince = time.Time{}
		case f.miss != nil && !trueSince.IsZero() && c.Hold > 0 && w.last.Root != nil:
			f.miss.Reason = event.NotHeld
			f.miss.Observed = fmt.Sprintf("it was true for only %s of %s",
				time.Since(trueSince).Round(time.Millisecond), c.Hold)
			return Evidence{}, f.miss
		case f.miss != nil:
			trueSince = (time.Time{})
			late = nil
			if time.Now().After(w.deadline) {
				late = &Miss{Reason: event.StillDrawing, Expected: f.miss.Expected, Observed: "it came true only after the deadline (" + w.Timeout.String() + ")"}
			}
		case late != nil:
			return Evidence{}, late
		case trueSince.IsZero():
			trueSince = time.Now()
		}
		if f.miss == nil {
			if time.Since(trueSince) < c.Hold {
				continue
			}
			var basis ptydriver.Basis
			if f.weak && !c.Settled && !c.denies() {
				patient = w.unmoved()
			}
			basis, f.miss = w.grounds(c, patient || w.last.foundLoosely(c.Element))
			if basis != "" {
				w.synced = true
				w.noteDoubts(c)
				return Evidence{Basis: basis, Groups: f.groups, Weak: f.weak}, nil
			}
		}
		if miss := w.overdue(*f.miss); miss != nil {
			return Evidence{}, miss
		}
	}
}

const (
	timerDue  ptydriver.Caveat = "A page was judged while a timer of over a second was due, which could yet change it"
	maybeHint ptydriver.Caveat = "A field's value was checked on a system that gives an empty field's hint as its value"
)

// noteDoubts says what weakens a condition that has held.
func (w *watch) noteDoubts(c Condition) {
	mayBeHint := func(e *element) bool { return e.MayBeHint }
	if c.Value != nil && slices.ContainsFunc(w.last.all(c.Element, false), mayBeHint) {
		w.caveat(maybeHint)
	}
	if w.last.foundLoosely(c.Element) {
		w.caveat(looseContainer)
	}
	if w.last.Later && c.denies() {
		w.caveat(timerDue)
	}
}

// AwaitLongTimers waits until no long timer is due, and the page has then settled. It reports whether that was so
// within the timeout.
func (s *Session) AwaitLongTimers(ctx context.Context) bool {
	w := s.newWatch(nil)
	for w.next(ctx) == nil && time.Now().Before(w.deadline) {
		if w.last.Later {
			w.quiet = 0
		} else if w.settled() {
			return true
		}
	}
	return false
}

// grounds says whether a condition that is true now may be trusted now, or else what keeps it.
func (w *watch) grounds(c Condition, patient bool) (ptydriver.Basis, *Miss) {
	switch {
	case !patient:
		return ptydriver.OnEvent, nil
	case (c.denies() || c.Settled) && w.last.Partial != "":
		return "", &Miss{Reason: event.ViewPartial}
	case c.denies() && w.last.Treeless != "":
		return "", &Miss{Reason: event.ViewPartial, Observed: w.last.Treeless + ", which proves no absence"}
	case (len(c.Absent) > 0 || c.Count != nil) && w.last.empty():
		return "", &Miss{
			Reason: event.ViewPartial, Observed: w.last.it() + " shows nothing at all, which proves no absence",
		}
	case w.settled() && (w.Settle > 0 || w.last.Screen != nil):
		w.caveat(ptydriver.QuietTimeOnly)
		return ptydriver.OnQuiet, nil
	case w.settled():
		return ptydriver.OnSettled, nil
	case c.Hold >= quietTime && !c.Settled && w.animating() && w.waitingFor() == "":
		return ptydriver.OnIdle, nil // an animation never settles; the hold stands in for that
	}
	return "", &Miss{Reason: event.StillDrawing, Observed: w.last.it() + " is still changing"}
}
