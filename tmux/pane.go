package tmux

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// Starter runs tmux with some arguments. It returns the process's standard input and its
// output, and a function that ends the process and whatever that started.
type Starter func(args ...string) (in io.WriteCloser, out io.Reader, end func(), err error)

// Pane is one pane, seen through a control client. It implements ptydriver.Host.
type Pane struct {
	client *client
	end    func()
	// id is such as "%3", or empty while a private pane is still starting.
	id       atomic.Pointer[string]
	output   atomic.Pointer[func([]byte)]
	tty      string
	leader   int
	identity string
	version  string
	size     screen.Size
	relay    *relay

	// last is the latest capture, and frame what it was made into.
	last  [][]string
	frame *screen.Frame
}

func connect(start Starter, output func([]byte), args ...string) (*Pane, error) {
	in, out, end, err := start(append([]string{"-u"}, args...)...)
	if err != nil {
		return nil, err
	}
	p := &Pane{end: end}
	p.Listen(output)
	ready := make(chan struct{})
	p.client = newClient(in, out, func(line []byte) {
		<-ready
		p.hear(line)
	})
	close(ready)
	return p, nil
}

// Start makes a server of its own at socket, with none of the user's configuration and one pane
// whose terminal is free.
func Start(start Starter, socket string, size screen.Size) (*Pane, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	argument := holderArgument
	if needsRelay {
		argument = keepingArgument
	}
	free := make(chan struct{})
	announce := sync.OnceFunc(func() { close(free) })
	p, err := connect(start, func([]byte) { announce() }, "-S", socket, "-f", os.DevNull, "-C",
		"new-session", "-x", strconv.Itoa(size.Cols), "-y", strconv.Itoa(size.Rows), self, argument)
	if err != nil {
		return nil, err
	}
	select {
	case <-free:
	case <-p.client.lost:
	case <-time.After(patience):
		p.client.fail(errors.New("its pane did not start"))
	}
	// Without a background in its style, tmux leaves a query for that colour unanswered.
	err = p.client.run(nil, "set -g status off", "set -g history-limit 0", "set -g automatic-rename off",
		"set -g window-style fg=colour7,bg=colour0", "select-pane -T ''", fmt.Sprintf("resize-window -x %d -y %d", size.Cols, size.Rows))
	if err == nil {
		err = p.describe("")
	}
	if err == nil && needsRelay {
		if p.relay, err = newRelay(p.tty, size); err == nil {
			p.tty = p.relay.slave.Name()
		}
	}
	p.leader = 0
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Attach takes up a pane of a server that is running, at socket or else the default one. It
// changes neither the window's size nor what is selected, and Close leaves the pane running.
func Attach(start Starter, socket, target string) (*Pane, error) {
	var server []string
	if socket != "" {
		server = []string{"-S", socket}
	}
	// Attaching to a pane would select it, so its session is looked up first.
	_, out, end, err := start(append(server, "-N", "capture-pane", "-p", "-E", "0", "-t", target, ";", "display-message", "-p", "-t", target, "#{session_id} #{pane_id}")...)
	if err != nil {
		return nil, err
	}
	watchdog := time.AfterFunc(patience, end)
	answer, _ := io.ReadAll(out) // what was read says what went wrong
	watchdog.Stop()
	end()
	text := strings.TrimSpace(string(answer))
	session, id, _ := strings.Cut(text[strings.LastIndexByte(text, '\n')+1:], " ")
	if !isID(session, '$') || !isID(id, '%') {
		return nil, fmt.Errorf("tmux says: %s", text)
	}
	p, err := connect(start, func([]byte) {}, append(server, "-N", "-C", "attach-session", "-E", "-f", "ignore-size", "-t", session)...)
	if err != nil {
		return nil, err
	}
	if err := p.describe(" -t " + id); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func isID(word string, sign byte) bool {
	return len(word) > 1 && word[0] == sign && strings.Trim(word[1:], "0123456789") == ""
}

func (p *Pane) describe(target string) error {
	var words []string
	err := p.client.run(func(replies [][]string) { words = strings.Fields(strings.Join(replies[0], " ")) },
		"display-message -p"+target+" '#{pane_id} #{pane_tty} #{pane_pid} #{pid} #{pane_width}x#{pane_height}"+
			" #{version}'")
	if err != nil {
		return err
	}
	if len(words) < 6 || !isID(words[0], '%') {
		return fmt.Errorf("tmux describes the pane as %q", words)
	}
	p.id.Store(&words[0])
	p.tty, p.identity = words[1], words[3]+words[0]
	p.version = words[5]
	p.leader, _ = strconv.Atoi(words[2])
	p.size, err = screen.ParseSize(words[4])
	return err
}

func (p *Pane) hear(line []byte) {
	if rest, ok := bytes.CutPrefix(line, []byte("%output ")); ok {
		from, data, _ := bytes.Cut(rest, []byte{' '})
		if id := p.id.Load(); id == nil || *id == string(from) {
			(*p.output.Load())(unescape(data))
		}
	}
}

func (p *Pane) target() string { return " -t " + *p.id.Load() }

// Identity is equal for two clients of one pane, however they named it.
func (p *Pane) Identity() string { return p.identity }

// Size is the pane's size when it was taken up.
func (p *Pane) Size() screen.Size { return p.size }

// Err returns an error once the server or the pane has gone.
func (p *Pane) Err() error {
	_ = p.Capture(func(*screen.Frame, screen.Flags) {})
	return p.client.failure()
}

// Diverted says why keys would not go to the pane's program alone, if they would not.
func (p *Pane) Diverted() (why string, err error) {
	err = p.client.run(func(replies [][]string) { why = strings.Join(replies[0], "") }, "display-message -p"+p.target()+
		" '#{?pane_dead,its program has ended,#{?pane_in_mode,it is in copy mode or another mode,"+
		"#{?pane_synchronized,its window has synchronize-panes on,#{?pane_input_off,its input is turned off,}}}}'")
	return why, err
}

// Terminal implements ptydriver.Host.
func (p *Pane) Terminal() (path string, leader int) { return p.tty, p.leader }

// Listen implements ptydriver.Host.
func (p *Pane) Listen(output func(p []byte)) { p.output.Store(&output) }

// Sync implements ptydriver.Host.
func (p *Pane) Sync() error {
	err := p.client.run(nil, "has-session")
	for done := p.relay == nil; !done && err == nil; {
		done = p.relay.carry()
		err = p.client.run(nil, "has-session")
	}
	return err
}

// Send implements ptydriver.Host. Bytes go as hex, so that none is taken for tmux's own syntax.
func (p *Pane) Send(input []byte) error {
	const perCommand = 256
	for chunk := range slices.Chunk(input, perCommand) {
		if err := p.client.run(nil, fmt.Sprintf("send-keys%s -H % x", p.target(), chunk)); err != nil {
			return err
		}
	}
	return nil
}

// Resize implements ptydriver.Host.
func (p *Pane) Resize(size screen.Size) error {
	err := p.client.run(nil, fmt.Sprintf("resize-window%s -x %d -y %d", p.target(), size.Cols, size.Rows))
	return errors.Join(err, p.relay.resize(size))
}

// Close ends the client, and a server that Start made.
func (p *Pane) Close() error {
	_ = p.client.in.Close() // it may have gone
	p.end()
	p.relay.close()
	return nil
}
