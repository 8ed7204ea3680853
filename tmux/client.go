// Package tmux is a client for tmux's control mode. A [Pane] can host a ptydriver device, so
// that conditions are judged on tmux's own screen.
//
// Importing it lets the binary act as the placeholder process of a private pane.
package tmux

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// ErrLost is wrapped by the error for a server that has gone, or has stopped answering.
var ErrLost = errors.New("the pane or its server has gone")

// patience is how long tmux may take over a command.
const patience = 10 * time.Second

// client speaks control mode with one tmux process. It is safe for concurrent use.
type client struct {
	in      io.WriteCloser
	sending sync.Mutex
	// notified hears each notification, on the goroutine that reads them.
	notified func(line []byte)
	lost     chan struct{}

	mu      sync.Mutex
	waiting []*batch
	err     error
}

// batch is commands that tmux runs with no output read between them.
type batch struct {
	size    int
	replies [][]string
	err     error
	// then runs on the reading goroutine, before any later notification is heard.
	then func(replies [][]string)
	done chan struct{}
}

func newClient(in io.WriteCloser, out io.Reader, notified func([]byte)) *client {
	c := &client{in: in, notified: notified, lost: make(chan struct{})}
	go func() { c.fail(c.read(out)) }()
	return c
}

func (c *client) fail(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = fmt.Errorf("%w: %w", ErrLost, why)
		close(c.lost)
	}
}

func (c *client) failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// read goes on until the stream ends. A reply ends only at a line that repeats the time and the
// number of its %begin, since a captured screen may hold any text.
func (c *client) read(out io.Reader) error {
	const longestLine = 16 << 20
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, longestLine)
	var guard string
	var reply []string
	last := errors.New("tmux ended the connection")
	for lines.Scan() {
		line := lines.Bytes()
		word, rest, _ := bytes.Cut(line, []byte{' '})
		switch ends := guard != "" && string(rest) == guard; {
		case ends && (string(word) == "%end" || string(word) == "%error"):
			var err error
			if string(word) == "%error" {
				err = errors.New(strings.Join(reply, "; "))
				last = err
			}
			if !strings.HasSuffix(guard, " 0") { // 0 marks a command that we did not send
				c.answer(reply, err)
			}
			guard, reply = "", nil
		case guard != "":
			reply = append(reply, string(line))
		case string(word) == "%begin":
			guard = string(rest)
		case len(word) > 0 && word[0] != '%':
			last = errors.New(string(line))
		default:
			c.notified(line)
		}
	}
	return errors.Join(last, lines.Err())
}

func (c *client) answer(reply []string, err error) {
	c.mu.Lock()
	if len(c.waiting) == 0 {
		c.mu.Unlock()
		return
	}
	b := c.waiting[0]
	if b.replies = append(b.replies, reply); b.err == nil {
		b.err = err
	}
	whole := len(b.replies) == b.size
	if whole {
		c.waiting = c.waiting[1:]
	}
	c.mu.Unlock()
	if whole {
		if b.err == nil && b.then != nil {
			b.then(b.replies)
		}
		close(b.done)
	}
}

// run sends commands, and waits until they are answered and then, which may be nil, has run.
func (c *client) run(then func(replies [][]string), commands ...string) error {
	b := &batch{size: len(commands), then: then, done: make(chan struct{})}
	watchdog := time.AfterFunc(patience, func() {
		c.fail(errors.New("it did not answer within " + patience.String()))
		_ = c.in.Close() // which ends a write that is stuck
	})
	defer watchdog.Stop()
	c.sending.Lock()
	c.mu.Lock()
	c.waiting = append(c.waiting, b)
	c.mu.Unlock()
	_, _ = io.WriteString(c.in, strings.Join(commands, "\n")+"\n") // the reader finds out why
	c.sending.Unlock()
	select {
	case <-b.done:
		return b.err
	case <-c.lost:
		return c.failure()
	}
}

// unescape decodes the octal escapes of an %output line, in place.
func unescape(p []byte) []byte {
	out := p[:0]
	for i := 0; i < len(p); i++ {
		if p[i] == '\\' && i+3 < len(p) {
			out = append(out, (p[i+1]-'0')<<6|(p[i+2]-'0')<<3|(p[i+3]-'0'))
			i += 3
		} else {
			out = append(out, p[i])
		}
	}
	return out
}
