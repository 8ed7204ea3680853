// Package surface gives input to a page and judges conditions on it, whatever the backend.
//
// A page is settled when its document has loaded, the requests made since the last action have
// been answered, its short timers and animations have ended, and its tree has then stayed the
// same for a moment. A condition that becomes true after the last action passes at once. One
// that was true before it, or that counts or asserts absence, is judged once the page has settled.
package surface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/phases"
)

// Session is one attempt's use of a surface. One goroutine at a time may use it.
type Session struct {
	// Timeout bounds each wait. Settle and KeyGap are as in a ptydriver.Session.
	Timeout, Settle time.Duration
	KeyGap          func() time.Duration
	// Noun is what messages call the target, if that is not "page".
	Noun string
	// Masks hide what does not count as change.
	Masks []Mask
	// OnView, if set, hears each view that differs from the one before.
	OnView func(*Reading)
	// Patience is how long a slow backend has to answer. NoTree says that it never gives a tree.
	Patience time.Duration
	NoTree   bool
	// ReadText reads a screen's pixels, and is nil if nothing can. With Discreet, what it reads is not quoted.
	ReadText func(context.Context, *image.NRGBA) (imagematch.Text, error)
	Discreet bool
	// Downloads, if set, is the folder that the browser puts those in.
	Downloads string
	// Level is set when a target is found in pixels, and Points gains each place that is pointed at.
	Level  event.Level
	Points []event.Place

	surface   backend.Surface
	selectors []string
	// last is the latest view, and before the one on which the last action was done.
	last, before *Reading
	// behindDialog is the latest view on which an action was done that was not of a dialog.
	behindDialog *Reading
	outline      string
	lastAction   backend.ActionKind
	// synced says that a condition has held since the last action, and turned that the view
	// before it was of another tab.
	synced, turned bool
	caveats        []ptydriver.Caveat
	lookedAt       time.Time
	// still follows a screen that has no tree, and lastRead the one that text was read from.
	still, lastRead imagematch.Stillness
	text            imagematch.Text
}

// New takes charge of a surface that has just been acquired. Naming the selectors that will be
// used lets a condition on one be weighed against earlier views.
func New(s backend.Surface, selectors []string) *Session {
	blank := read(&backend.View{Root: &backend.Node{}}, selectors)
	return &Session{
		surface: s, selectors: selectors, last: blank, before: blank, behindDialog: blank,
		Timeout: ptydriver.DefaultTimeout,
	}
}

// Last returns the latest view.
func (s *Session) Last() *Reading { return s.last }

// Caveats lists what has weakened the evidence so far.
func (s *Session) Caveats() []ptydriver.Caveat { return s.caveats }

const inputWhileWaiting ptydriver.Caveat = "Input was given to a page that was still waiting on the network"

func (s *Session) caveat(c ptydriver.Caveat) {
	if !slices.Contains(s.caveats, c) {
		s.caveats = append(s.caveats, c)
	}
}

// Miss is why a wait or an action did not succeed.
type Miss struct {
	Reason                              event.Reason
	Expected, Observed, Detail, Nearest string
}

func (m *Miss) Error() string { return m.Observed }

// leastPatience is how long a backend has to answer, however near the deadline is.
const leastPatience = 2 * time.Second

func (s *Session) until(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, max(time.Until(deadline), leastPatience, s.Patience))
}

// look takes a view.
func (s *Session) look(ctx context.Context, deadline time.Time) error {
	bounded, cancel := s.until(ctx, deadline)
	defer cancel()
	view, err := s.surface.Observe(bounded, s.selectors)
	if err != nil {
		return err
	}
	if s.Downloads != "" {
		listDownloads(view, s.Downloads)
	}
	was := s.outline
	before := s.last.URL
	s.last = read(view, slices.Clip(s.selectors))
	s.last.noun = s.Noun
	s.lookedAt = time.Now()
	s.outline = s.last.Outline()
	if s.OnView != nil && view.Root != nil && (s.outline != was || view.URL != before) {
		s.OnView(s.last)
	}
	if view.Unsound != "" {
		return &Miss{Reason: event.ViewPartial, Observed: "the adapter could not run the page as a browser would: " + view.Unsound, Detail: "use the cdp adapter"}
	}
	return nil
}

// use makes the selectors of some queries known to the views to come.
func (s *Session) use(queries ...Query) {
	for _, q := range queries {
		s.askAbout(q.selectors())
	}
}

func (s *Session) askAbout(selectors []string) {
	for _, selector := range selectors {
		if !slices.Contains(s.selectors, selector) {
			s.selectors = append(s.selectors, selector)
		}
	}
}

// NoteInput tells the session that the page is about to be affected some other way. What it
// shows now will not count as its answer.
func (s *Session) NoteInput(ctx context.Context) {
	s.Refresh(ctx)
	s.before = s.last
	s.synced = false
}

// Refresh takes a view that nothing is judged on. The next wait meets any trouble again.
func (s *Session) Refresh(ctx context.Context) { _ = s.look(ctx, time.Time{}) }

// dispatch gives input, once. Unless the backend says that nothing was done, an error leaves
// the outcome unknown.
func (s *Session) dispatch(ctx context.Context, a backend.Action) error {
	if s.KeyGap != nil {
		if err := pause(ctx, s.KeyGap()); err != nil {
			return err
		}
	}
	s.before = s.last
	if !s.last.isDialog() {
		s.behindDialog = s.last
	}
	s.lastAction = cmp.Or(a.Shortcut, a.Kind)
	s.synced = false
	s.turned = false
	if slices.Contains([]backend.ActionKind{backend.Click, backend.Hover, backend.Drag, backend.Wheel, backend.Fill, backend.Choose}, a.Kind) {
		s.Points = append(s.Points, event.Place{X: int(a.At.X), Y: int(a.At.Y)})
	}
	bounded, cancel := s.until(ctx, time.Now().Add(s.Timeout))
	defer cancel()
	err := s.surface.Act(bounded, a)
	switch {
	case err == nil || ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, backend.ErrStale), errors.Is(err, backend.ErrUnreachable):
		return err
	case errors.Is(err, backend.ErrUnsupported):
		return &Miss{Reason: event.InputImpossible, Observed: err.Error()}
	case errors.Is(err, backend.ErrRefused):
		return &Miss{Reason: event.NotActionable, Observed: err.Error()}
	case errors.Is(err, context.DeadlineExceeded) && navigates(a.Kind):
		return &Miss{Reason: event.StillWaiting, Observed: "the server has not answered (" + s.Timeout.String() + ")"}
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("the page did not finish with it within " + s.Timeout.String())
	}
	return &UnknownOutcome{err}
}

func navigates(kind backend.ActionKind) bool {
	return slices.Contains([]backend.ActionKind{backend.Navigate, backend.Reload, backend.Back, backend.Forward}, kind)
}

// UnknownOutcome is the error for an action that may or may not have taken effect.
type UnknownOutcome struct{ Cause error }

func (u *UnknownOutcome) Error() string {
	return fmt.Sprintf("it is not known whether the action took effect: %v", u.Cause)
}

func (u *UnknownOutcome) Unwrap() error { return u.Cause }

// dispatchAll gives inputs in turn, as one phase and as one action.
func (s *Session) dispatchAll(ctx context.Context, phase event.Phase, actions ...backend.Action) error {
	return phases.Do(ctx, phase, event.InAdapter, func() error {
		for _, a := range actions {
			if err := s.dispatch(ctx, a); err != nil {
				return err
			}
		}
		return nil
	})
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
