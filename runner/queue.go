package runner

import (
	"slices"
	"sync"

	"github.com/assay/assay/runner/event"
)

// queue passes events on without ever blocking the sender. It holds only the
// newest screen of each terminal, and every other event.
type queue struct {
	mu      sync.Mutex
	ready   sync.Cond
	events  []event.Event
	screens int
	closed  bool
}

func newQueue() *queue {
	q := &queue{}
	q.ready.L = &q.mu
	return q
}

func (q *queue) put(events ...event.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range events {
		if s, ok := e.(event.Screen); ok {
			q.dropScreen(s)
			q.screens++
		}
		q.events = append(q.events, e)
	}
	q.ready.Signal()
}

func (q *queue) dropScreen(newer event.Screen) {
	for i := len(q.events) - 1; i >= 0 && q.screens > 0; i-- {
		switch e := q.events[i].(type) {
		case event.Screen:
			if e.Case == newer.Case && e.Terminal == newer.Terminal {
				q.events = slices.Delete(q.events, i, i+1)
				q.screens--
				return
			}
		case event.AttemptStarted:
			if e.Case == newer.Case {
				return
			}
		}
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Broadcast()
}

// take waits for events and returns all that there are, or nil at the end.
func (q *queue) take() []event.Event {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.events) == 0 && !q.closed {
		q.ready.Wait()
	}
	events := q.events
	q.events = nil
	q.screens = 0
	return events
}
