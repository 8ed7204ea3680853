// Package bidi drives Firefox over WebDriver BiDi: one browser, and a fresh user context for
// each attempt.
package bidi

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coder/websocket"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/calls"
)

// conn is a session with a browser. It is safe for concurrent use.
type conn struct {
	socket *websocket.Conn
	calls  *calls.Table[message]
}

// message is a reply or an event.
type message struct {
	ID      int64           `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   string          `json:"error"`
	Message string          `json:"message"`
}

// params are a command's. They only ever go out, and are written as the specification has them.
type params map[string]any

type none struct{}

var errGone = fmt.Errorf("the browser has gone: %w", backend.ErrLost)

func dial(ctx context.Context, address string, hear func(message)) (*conn, error) {
	socket, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(256 << 20)
	c := &conn{socket: socket, calls: calls.NewTable[message]()}
	go func() {
		defer c.calls.Fail(errGone)
		for {
			var m message
			if _, data, err := socket.Read(context.Background()); err != nil || json.Unmarshal(data, &m) != nil {
				return
			}
			if m.Method != "" {
				hear(m)
			} else {
				c.calls.Answer(m.ID, m)
			}
		}
	}()
	return c, nil
}

func call[R any](ctx context.Context, c *conn, method string, p params) (result R, err error) {
	id, wait := c.calls.Begin("")
	data, err := json.Marshal(params{"id": id, "method": method, "params": p})
	if err != nil {
		return result, err
	}
	// A write that is cancelled would close the socket for every attempt.
	if c.socket.Write(context.WithoutCancel(ctx), websocket.MessageText, data) != nil {
		c.calls.Fail(errGone)
	}
	m, err := wait(ctx)
	switch {
	case err != nil:
	case m.Error != "":
		err = fmt.Errorf("%s: %s", m.Error, m.Message)
	default:
		err = json.Unmarshal(m.Result, &result)
	}
	return result, err
}

func (c *conn) do(ctx context.Context, method string, p params) error {
	_, err := call[none](ctx, c, method, p)
	return err
}
