// Package calls matches the replies on a connection to the calls that wait for them.
package calls

import (
	"context"
	"sync"
)

// Table is safe for concurrent use.
type Table[Reply any] struct {
	failed chan struct{}

	mu      sync.Mutex
	last    int64
	waiting map[int64]call[Reply]
	err     error
}

type call[Reply any] struct {
	group string
	ended chan ending[Reply]
}

type ending[Reply any] struct {
	reply Reply
	err   error
}

// NewTable returns an empty table.
func NewTable[Reply any]() *Table[Reply] {
	return &Table[Reply]{failed: make(chan struct{}), waiting: map[int64]call[Reply]{}}
}

// Begin returns the id of a new call, which belongs to a group, and the way to wait for it.
func (t *Table[Reply]) Begin(group string) (id int64, wait func(context.Context) (Reply, error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := call[Reply]{group, make(chan ending[Reply], 1)}
	t.last++
	if t.err != nil {
		c.ended <- ending[Reply]{err: t.err}
	} else {
		t.waiting[t.last] = c
	}
	return t.last, func(ctx context.Context) (none Reply, _ error) {
		select {
		case e := <-c.ended:
			return e.reply, e.err
		case <-ctx.Done():
			return none, context.Cause(ctx)
		}
	}
}

// Answer ends a call, and reports whether there was one with that id.
func (t *Table[Reply]) Answer(id int64, reply Reply) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	c, ok := t.waiting[id]
	if ok {
		delete(t.waiting, id)
		c.ended <- ending[Reply]{reply: reply}
	}
	return ok
}

// Drop ends a group's calls with an error.
func (t *Table[Reply]) Drop(group string, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, c := range t.waiting {
		if c.group == group {
			delete(t.waiting, id)
			c.ended <- ending[Reply]{err: err}
		}
	}
}

// Fail ends every call, later ones too, with an error. The first error stands.
func (t *Table[Reply]) Fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err != nil {
		return
	}
	t.err = err
	close(t.failed)
	for _, c := range t.waiting {
		c.ended <- ending[Reply]{err: err}
	}
	clear(t.waiting)
}

// Failed is closed by Fail.
func (t *Table[Reply]) Failed() <-chan struct{} { return t.failed }

// Err returns what Fail was given, or nil.
func (t *Table[Reply]) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}
