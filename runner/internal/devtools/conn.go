// Package devtools shares one of chromedp's transports among the sessions of a browser.
//
// chromedp's own sessions give each kind of event a queue of its own, and cannot take up a target
// that was attached paused. Evidence needs events in order with replies, and a new tab or frame
// must be set up before it runs.
package devtools

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/calls"
)

// Conn is a connection to a browser. It is safe for concurrent use.
type Conn struct {
	transport chromedp.Transport
	writing   sync.Mutex
	calls     *calls.Table[*cdproto.Message]
	hear      func(*cdproto.Message)
}

// New starts to read. hear is given each event, in order, and must not wait for a reply.
func New(transport chromedp.Transport, hear func(*Conn, *cdproto.Message)) *Conn {
	c := &Conn{transport: transport, calls: calls.NewTable[*cdproto.Message]()}
	c.hear = func(m *cdproto.Message) { hear(c, m) }
	go c.read()
	return c
}

func (c *Conn) read() {
	for {
		m := new(cdproto.Message)
		if err := c.transport.Read(context.Background(), m); err != nil {
			c.calls.Fail(fmt.Errorf("the browser has gone: %w", backend.ErrLost))
			return
		}
		if m.ID != 0 {
			c.calls.Answer(m.ID, m)
			continue
		}
		if e, ok := As(m, target.DetachedFromTarget); ok {
			c.calls.Drop(string(e.SessionID), ErrDetached)
		}
		c.hear(m)
	}
}

// ErrDetached says that a call's target went away before it answered.
var ErrDetached = errors.New("its tab or frame has closed")

// Lost is closed when the connection ends.
func (c *Conn) Lost() <-chan struct{} { return c.calls.Failed() }

// Close ends the connection, and leaves the browser alone.
func (c *Conn) Close() error { return c.transport.Close() }

// Session is one target, or with no ID the browser.
type Session struct {
	Conn *Conn
	ID   target.SessionID
}

// Reply waits for a command's result.
type Reply[R any] func(ctx context.Context) (R, error)

// Post sends a command without waiting. A session takes commands in the order of posting.
func Post[P, R any](s Session, command cdp.Command[P, R], params P) Reply[R] {
	id, wait := s.Conn.calls.Begin(string(s.ID))
	data, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err == nil {
		s.Conn.writing.Lock()
		if s.Conn.transport.Write(context.Background(), &cdproto.Message{ID: id, SessionID: s.ID, Method: cdproto.MethodType(command.Method), Params: data}) != nil {
			s.Conn.calls.Fail(fmt.Errorf("the browser has gone: %w", backend.ErrLost))
		}
		s.Conn.writing.Unlock()
	}
	return func(ctx context.Context) (result R, _ error) {
		if err != nil {
			return result, err
		}
		m, err := wait(ctx)
		switch {
		case err != nil:
			return result, err
		case m.Error != nil:
			return result, errors.New(m.Error.Message)
		}
		err = jsonv2.Unmarshal(m.Result, &result, chromedp.DefaultUnmarshalOptions)
		return result, err
	}
}

// Err waits, and returns only the error.
func (r Reply[R]) Err(ctx context.Context) error {
	_, err := r(ctx)
	return err
}

// Waits is commands that have been posted.
type Waits []func(context.Context) error

// Err waits for each in turn, up to the first error.
func (w Waits) Err(ctx context.Context) error {
	for _, wait := range w {
		if err := wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// As decodes a message that is the given event.
func As[E any](m *cdproto.Message, event cdp.Event[E]) (e E, ok bool) {
	ok = string(m.Method) == event.Method && jsonv2.Unmarshal(m.Params, &e, chromedp.DefaultUnmarshalOptions) == nil
	return e, ok
}
