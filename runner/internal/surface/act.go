package surface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/phases"
)

// aim is a target, and what it must be like to be acted on.
type aim struct {
	Query
	// field lets text alone stand for a field's label.
	field bool
	// unfit completes "it is …" for an element that the action cannot be done to now.
	unfit func(*element) string
	// prefer picks among several that are found.
	prefer func(*element) bool
}

func disabled(e *element) string {
	if e.Disabled {
		return "disabled"
	}
	return ""
}

// located is a target that is unique, visible, still, enabled and uncovered.
type located struct {
	*element
	spot backend.Spot
}

// ready reports whether the page may be given input. It must have loaded; and unless a check has
// held since the last action, that action's requests must have been answered. In a case that expects
// a download it must have settled, or the last action's download could pass for the next one's.
// Nothing is waited for beyond half of the deadline.
func (w *watch) ready() bool {
	switch {
	case w.last.Root == nil:
		return false
	case w.Downloads != "" && !w.settled() && time.Since(w.start) < w.Timeout/2:
		return false
	case !w.last.Loading && (w.synced || w.waitingFor() == "") || w.Settle > 0 && w.settled():
		return true
	case time.Since(w.start) < w.Timeout/2:
		return false
	}
	w.caveat(inputWhileWaiting)
	return true
}

// candidates finds a target. Text that is only part of an element's is not taken until the page
// has settled, as the element that has just that text may be on its way.
func (w *watch) candidates(a aim) []*element {
	orPart := w.settled() || time.Since(w.start) > min(lingering, w.Timeout/2)
	loosely := w.last.foundLoosely(a.Query)
	if loosely && !orPart {
		return nil
	}
	found := w.last.candidates(a, orPart)
	if loosely && len(found) > 0 {
		w.caveat(looseContainer)
	}
	return found
}

func (r *Reading) candidates(a aim, orPart bool) (found []*element) {
	if a.field && !a.IsElement() {
		found = r.all(Query{Label: a.Text, Within: a.Within}, false)
	}
	if len(found) == 0 {
		found = r.all(a.Query, false)
	}
	if len(found) == 0 && a.Text != "" && orPart {
		found = r.all(a.Query, true)
	}
	if a.prefer != nil && a.Nth == 0 && slices.ContainsFunc(found, a.prefer) {
		return slices.DeleteFunc(found, func(e *element) bool { return !a.prefer(e) })
	}
	return found
}

// locate waits for a target, afresh.
func (w *watch) locate(ctx context.Context, a aim) (located, error) {
	var target arrival
	for {
		if err := w.next(ctx); err != nil {
			return located{}, err
		}
		at, miss, err := w.evaluateTarget(ctx, a)
		switch {
		case err != nil:
			return located{}, err
		case miss != nil:
			target = arrival{}
		case !at.restless:
			return at.located, nil
		default:
			stays := target.staysAt(at.spot)
			if w.hasArrived(&target, at.located) {
				return at.located, nil
			}
			if stays {
				continue
			}
			miss = &Miss{Reason: event.StillDrawing, Observed: w.last.describe(at.element) + " is still moving"}
		}
		miss = w.overdue(*miss)
		if miss != nil {
			return located{}, miss
		}
	}
}

type sighting struct {
	located
	restless bool
}

// evaluateTarget says where a target is in the last view, or why it cannot be acted on.
func (w *watch) evaluateTarget(ctx context.Context, a aim) (sighting, *Miss, error) {
	none := &Miss{Reason: event.Mismatch, Observed: w.last.idleAnd() + "has nothing with " + a.String()}
	if !w.ready() {
		return sighting{}, none, nil
	}
	if a.Point != nil {
		return sighting{located: located{spot: *a.Point}}, nil, nil
	}
	if a.IsZero() {
		return sighting{}, nil, nil
	}
	if a.Image != nil {
		return w.sightInPixels(ctx, a.Query)
	}
	if _, miss := w.last.scopeOf(a.Query); miss != nil {
		return sighting{}, miss, nil
	}
	all := w.candidates(a)
	found := pick(all, a.Nth)
	switch {
	case len(all) == 0 && !a.IsElement() && !a.field && a.Within == nil && w.mayRead():
		at, miss, err := w.sightInPixels(ctx, a.Query)
		if miss != nil && !w.last.pixelsOnly() { // the tree has the last word
			miss = none
			none.Nearest = w.last.nearest(a.Query)
		}
		return at, miss, err
	case len(all) == 0:
		none.Nearest = w.last.nearest(a.Query)
		return sighting{}, none, nil
	case len(found) != 1:
		return sighting{}, w.last.ambiguous(a.Query, all), nil
	}
	return w.reach(ctx, a, found[0])
}

// reach says where an element can be acted on, or why it cannot.
func (w *watch) reach(ctx context.Context, a aim, e *element) (sighting, *Miss, error) {
	is := func(reason event.Reason, what string) *Miss {
		return &Miss{Reason: reason, Observed: w.last.describe(e) + " is " + what}
	}
	if a.unfit != nil && a.unfit(e) != "" {
		return sighting{}, is(event.NotActionable, a.unfit(e)), nil
	}
	bounded, cancel := w.until(ctx, w.deadline)
	defer cancel()
	reach, err := w.surface.Reach(bounded, e.Ref)
	tooSlow := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	switch {
	case errors.Is(err, backend.ErrStale) || reach.Moving || tooSlow:
		return sighting{}, is(event.StillDrawing, "still moving, or being replaced"), nil
	case errors.Is(err, backend.ErrUnsupported):
		return sighting{}, &Miss{Reason: event.InputImpossible, Observed: err.Error()}, nil
	case err == nil && reach.Obstacle != "":
		return sighting{}, is(event.NotActionable, reach.Obstacle), nil
	}
	return sighting{located{e, reach.Spot}, reach.Restless}, nil, err
}

func (r *Reading) ambiguous(q Query, all []*element) *Miss {
	m := &Miss{Reason: event.AmbiguousTarget, Detail: r.list(all), Observed: fmt.Sprintf("%d elements have %s; narrow it, or pick one with nth", len(all), q)}
	if q.Nth > 0 {
		m.Observed = fmt.Sprintf("there are only %d, and the step asks for %s", len(all), q)
	}
	return m
}

// act finds a target and does to it what plan returns. It starts over only if the backend says
// that the element went away and nothing was done.
func (s *Session) act(ctx context.Context, a aim, plan func(*watch, located) ([]backend.Action, error)) error {
	w := s.newWatch(nil, a.Query)
	for {
		var actions []backend.Action
		err := phases.Do(ctx, event.Readiness, event.InRunner, func() error {
			at, err := w.locate(ctx, a)
			if err == nil {
				actions, err = plan(w, at)
			}
			return err
		})
		if err == nil {
			err = s.dispatchAll(ctx, event.Dispatch, actions...)
		}
		if !errors.Is(err, backend.ErrStale) {
			return err
		}
		if time.Now().After(w.deadline) {
			return &Miss{Reason: event.StillDrawing, Observed: "the target kept moving or being replaced (" + s.Timeout.String() + ")"}
		}
	}
}

// at plans one action on the target.
func at(action backend.Action) func(*watch, located) ([]backend.Action, error) {
	return func(_ *watch, target located) ([]backend.Action, error) {
		action.At = target.spot
		return []backend.Action{action}, nil
	}
}

// Click clicks a target; click says how.
func (s *Session) Click(ctx context.Context, q Query, click backend.Action) error {
	click.Kind = backend.Click
	return s.act(ctx, aim{Query: q, unfit: disabled}, at(click))
}

// Hover moves the pointer to a target.
func (s *Session) Hover(ctx context.Context, q Query) error {
	return s.act(ctx, aim{Query: q}, at(backend.Action{Kind: backend.Hover}))
}

// Scroll turns the wheel over a target, by some pixels.
func (s *Session) Scroll(ctx context.Context, q Query, by backend.Spot) error {
	return s.act(ctx, aim{Query: q}, at(backend.Action{Kind: backend.Wheel, To: by}))
}

// Drag drags one target to another. Both must be in sight at once.
func (s *Session) Drag(ctx context.Context, from, to Query) error {
	s.use(to)
	return s.act(ctx, aim{Query: from, unfit: disabled}, func(w *watch, start located) ([]backend.Action, error) {
		end, err := w.locate(ctx, aim{Query: to})
		if err != nil {
			return nil, err
		}
		if again, err := w.locate(ctx, aim{Query: from}); err != nil || again.spot != start.spot {
			return nil, cmp.Or(err, backend.ErrStale)
		}
		if again, err := w.locate(ctx, aim{Query: to}); err != nil || again.spot != end.spot {
			return nil, cmp.Or[error](err, &Miss{Reason: event.InputImpossible, Observed: "the two ends of the drag are not in sight together", Detail: "use a larger trigger.viewport"})
		}
		return []backend.Action{{Kind: backend.Drag, At: start.spot, To: end.spot}}, nil
	})
}

// Fill replaces what a field holds.
func (s *Session) Fill(ctx context.Context, q Query, text string) error {
	return s.act(ctx, aim{Query: q, field: true, unfit: func(e *element) string {
		switch {
		case e.Value == nil:
			return "not a field"
		case e.ReadOnly:
			return "read-only"
		}
		return disabled(e)
	}}, at(backend.Action{Kind: backend.Fill, Text: text}))
}

// Upload gives files to the chooser that a click on a target opens.
func (s *Session) Upload(ctx context.Context, q Query, files []backend.File) error {
	upload := backend.Action{Kind: backend.Upload, Files: files}
	return s.act(ctx, aim{Query: q, field: true, unfit: disabled}, at(upload))
}

// Check clicks a box unless it already is as wanted, and waits until it is.
func (s *Session) Check(ctx context.Context, q Query, on bool) error {
	wanted := fmt.Sprint(on)
	ref := ""
	err := s.act(ctx, aim{Query: q, field: true, unfit: func(e *element) string {
		if e.Checked == "" {
			return "not something that can be ticked"
		}
		return disabled(e)
	}}, func(_ *watch, box located) ([]backend.Action, error) {
		if box.element != nil && box.Checked == wanted {
			return nil, nil
		}
		ref = box.spot.Ref
		return []backend.Action{{Kind: backend.Click, At: box.spot, Button: "left", Times: 1}}, nil
	})
	for w := s.newWatch(nil); err == nil && ref != ""; {
		// A box that the click took away, or replaced, has nothing more to show.
		if err = w.next(ctx); err != nil || w.last.Root != nil && !slices.ContainsFunc(w.last.elements, func(e *element) bool { return e.Ref == ref && e.Checked != wanted }) {
			break
		}
		if miss := w.overdue(Miss{Reason: event.NotActionable, Observed: "it was clicked, and did not change"}); miss != nil {
			return miss
		}
	}
	return err
}

// Give gives input that has no target, such as keys, once the page is ready for it.
func (s *Session) Give(ctx context.Context, actions ...backend.Action) error {
	return s.act(ctx, aim{}, func(*watch, located) ([]backend.Action, error) { return actions, nil })
}

// Hit presses a key at once, as a person at the keyboard would.
func (s *Session) Hit(ctx context.Context, key backend.Action) error {
	return errors.Join(s.dispatch(ctx, key), s.look(ctx, time.Time{}))
}

// Goto opens an address. Unless the tab is new, the last action's requests are first given time.
func (s *Session) Goto(ctx context.Context, url string, first bool) error {
	navigate := backend.Action{Kind: backend.Navigate, Text: url}
	if first {
		return s.dispatchAll(ctx, event.Navigation, navigate)
	}
	return s.Leave(ctx, navigate)
}

// Leave navigates, once the last action's requests have had time.
func (s *Session) Leave(ctx context.Context, navigate backend.Action) error {
	for w := s.newWatch(nil); time.Since(w.start) < s.Timeout/2; {
		if err := w.next(ctx); err != nil {
			return err
		}
		if s.synced || w.waitingFor() == "" {
			break
		}
	}
	return s.dispatchAll(ctx, event.Navigation, navigate)
}

// Return dismisses any dialog, and turns to the first tab and to an address, which may be nil.
func (s *Session) Return(ctx context.Context, address *url.URL) error {
	_ = s.Hit(ctx, backend.Action{Kind: backend.Press, Key: "Escape"}) // there may be no tab to take it
	if err := s.Turn(ctx, 1); err != nil || address == nil {
		return err
	}
	return s.Goto(ctx, address.String(), false)
}

// Turn turns to a tab, once it has been opened.
func (s *Session) Turn(ctx context.Context, tab int) error {
	for w := s.newWatch(nil); ; {
		if err := w.next(ctx); err != nil || w.last.Tab == tab {
			return err
		}
		if w.last.Tabs >= tab || w.last.Tabs == 0 && tab == 1 {
			break
		}
		if miss := w.overdue(Miss{Reason: event.Mismatch, Observed: "that tab has not been opened"}); miss != nil {
			return miss
		}
	}
	if s.last.Tabs == 0 { // an adapter without tabs
		return nil
	}
	before := s.before
	err := s.dispatchAll(ctx, event.Dispatch, backend.Action{Kind: backend.Turn, Times: tab})
	s.before = before
	s.turned = true
	return err
}
