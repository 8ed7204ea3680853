package surface

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

const (
	// quietTime is how long a page with nothing going on must stay the same.
	quietTime = 100 * time.Millisecond
	// slowestAnimation is the longest gap between changes that still counts as drawing.
	slowestAnimation = 300 * time.Millisecond
	// lingering is the longest that timers, animations and old requests hold a wait up, since a
	// page may have some for ever.
	lingering = 2 * time.Second
	frameTime = 20 * time.Millisecond
)

// watch follows a page through one wait, and knows when it has settled.
type watch struct {
	*Session
	start, deadline time.Time
	masks           []Mask
	// of narrows what must be still to one element.
	of Query

	looks    int
	lookedAt time.Time
	took     time.Duration
	state    string
	// changes are the times of the last two.
	changes [2]time.Time
	quiet   time.Duration
}

func (s *Session) newWatch(masks []Mask, queries ...Query) *watch {
	w := &watch{Session: s, start: time.Now(), masks: slices.Concat(s.Masks, masks)}
	w.deadline = w.start.Add(s.Timeout)
	for _, m := range w.masks {
		s.use(m.Element)
	}
	s.use(queries...)
	return w
}

// next waits a little, unless this is the first look, and looks.
func (w *watch) next(ctx context.Context) error {
	w.looks++
	if w.looks > 1 {
		// A large page is slow to read, and must have time left to run.
		if err := pause(ctx, max(min(time.Duration(w.looks)*time.Millisecond, frameTime), w.took)); err != nil {
			return err
		}
	}
	began := time.Now()
	if err := w.look(ctx, w.deadline); err != nil {
		return err
	}
	for _, i := range w.last.Invalid {
		if i >= 0 && i < len(w.selectors) {
			return &Miss{Reason: event.NoCheck, Observed: fmt.Sprintf("%q is not a CSS selector", w.selectors[i])}
		}
	}
	now := time.Now()
	state := w.fingerprint()
	switch {
	case state != w.state && w.looks > 1:
		w.changes = [2]time.Time{w.changes[1], now}
		w.quiet = 0
	case w.last.Root == nil || w.Settle == 0 && (w.waitingFor() != "" || w.lingers()):
		w.quiet = 0
	case w.looks > 1 && w.last.Screen != nil: // each look takes long, and has been answered
		w.quiet += now.Sub(w.lookedAt)
	case w.looks > 1:
		// A long gap means that we or the page were starved, and saw nothing.
		w.quiet += min(now.Sub(w.lookedAt), 2*frameTime)
	}
	w.state = state
	w.lookedAt = now
	w.took = min(now.Sub(began), 10*frameTime)
	return nil
}

func (w *watch) fingerprint() string {
	if w.last.pixelsOnly() {
		w.still.See(hide(w.last.Screen, w.last.masked(w.masks)))
		return fmt.Sprint(w.still.State, w.last.Exit)
	}
	text := w.outline
	if len(w.masks) > 0 || !w.of.IsZero() {
		root := w.last.Root
		if found := pick(w.last.all(w.of, false), w.of.Nth); !w.of.IsZero() && len(found) == 1 {
			root = found[0].Node
		}
		text = w.last.outline(root, w.masks)
	}
	for _, m := range w.masks {
		if m.Pattern != nil {
			text = m.Pattern.ReplaceAllLiteralString(text, Masked)
		}
	}
	return fmt.Sprint(w.last.Tab, w.last.URL, "\n", text)
}

// newRequests are those made since the last action.
func (s *Session) newRequests(r *Reading) []backend.Request {
	return r.Requests[min(len(s.before.Requests), len(r.Requests)):]
}

// waitingFor says what the page is waiting for from the network, if anything.
func (w *watch) waitingFor() string {
	for _, r := range w.newRequests(w.last) {
		if !r.Done {
			return "the answer to " + r.Method + " " + r.URL
		}
	}
	if w.last.Downloading {
		return "a download to end"
	}
	if w.last.Loading {
		return "its document to load"
	}
	return ""
}

func (w *watch) lingers() bool {
	return time.Since(w.start) < min(lingering, w.Timeout/2) &&
		(w.last.Pending || slices.ContainsFunc(w.last.Requests, func(r backend.Request) bool { return !r.Done }))
}

func (w *watch) needed() time.Duration {
	if w.Settle > 0 {
		return w.Settle
	}
	if w.last.Screen != nil {
		return screenQuiet
	}
	return quietTime
}

func (w *watch) settled() bool { return w.quiet >= w.needed() }

func (w *watch) animating() bool {
	return w.changes[1].Sub(w.changes[0]) <= slowestAnimation && time.Since(w.changes[1]) <= slowestAnimation
}

// overdue returns nil while there is time. After that it separates a page that has shown its
// answer, for which it returns the given miss, from one that has not. One that has only just
// gone quiet gets a moment to settle.
func (w *watch) overdue(answer Miss) *Miss {
	late := time.Since(w.deadline)
	if late < 0 {
		return nil
	}
	m := answer
	after := " (" + w.Timeout.String() + ")"
	waiting := w.waitingFor()
	blind := w.last.Treeless != "" && answer.Reason.Info().Verdict == event.Fail
	switch {
	case w.last.Root == nil && w.last.Screen != nil:
		m.Reason = event.StillBusy
		m.Observed = "the program does not answer" + after
	case blind && w.last.Exit != nil:
		m.Reason = event.Exited
		m.Observed = "the program " + w.last.Exit.Describe() + ", and has no window"
	case blind:
		m.Reason = event.ViewPartial
		m.Observed = "nothing can be told without a tree, and " + w.last.Treeless + after
		m.Nearest = ""
	case answer.Reason == event.WeakEvidence:
		m.Observed += after
	case w.last.Root == nil && w.last.Partial == "" && waiting == "":
		m.Reason = event.StillBusy
		m.Observed = "the page's script is still running" + after
	case waiting != "" && (w.Settle == 0 || w.last.Root == nil):
		m.Reason = event.StillWaiting
		m.Observed = w.last.it() + " is waiting for " + waiting + after
	case w.last.Partial != "":
		m.Reason = event.ViewPartial
		m.Observed = "not all of the page could be seen: " + w.last.Partial
	case w.animating() || !w.settled() && late > 4*w.needed()+3*w.took:
		m.Reason = event.StillDrawing
		m.Observed = w.last.it() + " is still changing" + after
	case !w.settled():
		return nil
	default:
		m.Observed += after
	}
	return &m
}
