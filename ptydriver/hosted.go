package ptydriver

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/internal/probe"
	"github.com/assay/assay/ptydriver/screen"
)

// Host is another program that owns a pseudo-terminal and keeps its screen, as tmux does. It
// must be safe for concurrent use.
type Host interface {
	// Terminal returns the path of the terminal's slave side, and the process that leads its
	// session, or 0 if it is free for a new one.
	Terminal() (path string, leader int)
	// Listen names the function that is given output as the host reads it.
	Listen(output func(p []byte))
	// Sync returns once the host has had a turn to read output and to write input.
	Sync() error
	// Capture gives the host's screen to take, in order with the output, and then returns.
	// Of the modes, the frame has those that it names as known.
	Capture(take func(frame *screen.Frame, known screen.Flags)) error
	Send(input []byte) error
	Resize(size screen.Size) error
	Close() error
}

// hostedDevice is a program on a host's terminal. Its cells are the host's. An emulator of our
// own follows the stream for what a host does not tell: text, echo, links, the bell, the clipboard and the
// other modes.
type hostedDevice struct {
	host    Host
	slave   *os.File
	slaveFD int
	target  probe.Target
	tap     Tap
	running sync.WaitGroup
	closing chan struct{}
	// stale asks for a capture.
	stale chan struct{}

	mu       sync.Mutex
	closed   bool
	shadow   *screen.Emulator
	line     lineModel
	backlog  backlog
	seen     Observation
	changed  chan struct{}
	traffic  int
	captured int // the traffic that seen accounts for
	// tabbed says that the program has written a tab, of which the host does not tell the width.
	tabbed bool
}

// OpenHosted starts a program on a host's terminal through cfg's Launcher, or takes up the one
// that is there. The host answers queries, so Pace and ReplyDelay have no effect. The device
// owns the host, also if there is an error.
func OpenHosted(cfg Config, host Host) (_ Device, err error) {
	d := &hostedDevice{host: host, tap: cfg.Tap, closing: make(chan struct{}), stale: make(chan struct{}, 1), changed: make(chan struct{}), captured: -1}
	if d.shadow, err = screen.NewWith(screen.CVT, cfg.Size, cfg.Emulation); err != nil {
		return nil, errors.Join(err, host.Close())
	}
	d.seen.Frame = screen.NewFrame(cfg.Size)
	if err := d.start(cfg); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.running.Go(d.follow)
	return d, nil
}

func (d *hostedDevice) start(cfg Config) (err error) {
	path, leader := d.host.Terminal()
	if d.slave, err = os.OpenFile(path, os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return err
	}
	d.slaveFD = int(d.slave.Fd())
	var st unix.Stat_t
	if err := unix.Fstat(d.slaveFD, &st); err != nil {
		return err
	}
	terminal := uint64(st.Rdev) //nolint:unconvert // the field's type differs by system
	d.target = probe.Target{Pid: leader, Session: leader, Terminal: terminal}
	d.host.Listen(d.draw)
	if leader != 0 {
		return d.host.Capture(d.adopt)
	}
	if err := setSize(d.slaveFD, cfg.Size); err != nil {
		return err
	}
	process, err := cfg.Launcher.Launch(cfg.Command, d.slave)
	if err != nil {
		return err
	}
	d.target = targetOf(process, d.target.Terminal)
	d.running.Go(func() { d.awaitExit(process) })
	return nil
}

// adopt starts the emulator and the recording from a screen that is already there.
func (d *hostedDevice) adopt(frame *screen.Frame, known screen.Flags) {
	d.mu.Lock()
	paint := screen.Repaint(screen.NewFrame(frame.Size), frame)
	_, _ = d.shadow.Write(paint) // never fails
	d.shadow.TakeText(nil)
	if d.tap != nil {
		d.tap.Resize(frame.Size)
		d.tap.Output(paint, d.shadow.Frame)
	}
	d.mu.Unlock()
	d.publish(frame, known)
}

func (d *hostedDevice) draw(p []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	d.traffic++
	if host, says := d.host.(interface{ LosesTabs() bool }); says && !d.tabbed {
		d.tabbed = bytes.IndexByte(p, '\t') >= 0 && host.LosesTabs()
	}
	d.line.draw(p, d.shadow)
	d.backlog.replies += len(d.shadow.TakeReplies()) // about as long as the host's own
	if d.tap != nil {
		d.tap.Output(p, d.shadow.Frame)
	}
	select {
	case d.stale <- struct{}{}:
	default:
	}
}

func (d *hostedDevice) follow() {
	for {
		select {
		case <-d.closing:
			return
		case <-d.stale:
			_ = d.refresh() // the host tells its owner when it is lost
		}
	}
}

func (d *hostedDevice) refresh() error {
	d.mu.Lock()
	current := d.captured == d.traffic
	d.mu.Unlock()
	if current {
		return nil
	}
	return d.host.Capture(d.publish)
}

// publish makes one observation of the host's screen and the stream up to it. A host may show
// a synchronized update half drawn, so then the last whole screen stands.
func (d *hostedDevice) publish(theirs *screen.Frame, known screen.Flags) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return
	}
	ours := d.shadow.Frame()
	next := *d.seen.Frame
	if d.tabbed {
		theirs = withGaps(theirs, ours)
	}
	if !ours.Modes.Has(screen.Synchronized) {
		next = *withEcho(withLinks(theirs, ours), ours)
	}
	unseen := next.Modes.Flags & screen.LinkUnseen
	next.Modes = screen.Modes{Flags: theirs.Modes.Flags&known | ours.Modes.Flags&^known | unseen}
	next.Clipboard = ours.Clipboard
	next.Bells = ours.Bells
	if old := d.seen.Frame; !old.SameCells(&next) || !old.SameState(&next) {
		d.seen.Frame = &next
	}
	d.captured = d.traffic
	d.seen.Take(d.shadow)
	d.announce()
}

func (d *hostedDevice) announce() {
	close(d.changed)
	d.changed = make(chan struct{})
}

// drain reports whether the host had nothing more to read. It takes two turns, since output
// may arrive just as the first is over.
func (d *hostedDevice) drain(since int) bool {
	for range 2 {
		if d.host.Sync() != nil {
			return false
		}
	}
	return d.refresh() == nil && d.trafficNow() == since
}

func (d *hostedDevice) trafficNow() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.traffic
}

func (d *hostedDevice) awaitExit(process Process) {
	const mostRounds = 64 // a child may write for ever
	select {
	case <-d.closing:
		return
	case <-process.Done():
	}
	for round := 0; round < mostRounds && !d.drain(d.trafficNow()); {
		round++
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen.Exit = new(process.Exit())
	d.announce()
}

func (d *hostedDevice) Observe() Observation {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.seen
}

func (d *hostedDevice) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changed
}

// Probe looks in the same order as on a terminal of our own, after the host has passed on any
// input and replies.
func (d *hostedDevice) Probe() Activity {
	traffic := d.trafficNow()
	synced := d.host.Sync() == nil
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return Activity{State: Exited}
	}
	look := lookAt
	if d.seen.Exit != nil {
		look = lookAfterExit
	}
	unread := readable(d.slaveFD)

	d.mu.Unlock()
	a := look(d.target)
	a.still = synced && d.drain(traffic)
	d.mu.Lock()

	if d.closed {
		return Activity{State: Exited}
	}
	a.Unread = unread
	modes := d.termios()
	d.backlog.describe(&a, d.slaveFD, modes)
	a.addReadTimeout(modes)
	a.sumUp(nil)
	if !synced && a.State != Exited {
		a.State = Busy
	}
	if a.still && !a.Unread && a.State != Busy {
		d.line.echoHasCome()
	}
	return a
}

func (d *hostedDevice) termios() *unix.Termios { return termiosOf(d.slaveFD, d.closed) }

func (d *hostedDevice) Line() Line {
	d.mu.Lock()
	defer d.mu.Unlock()
	return lineOf(d.termios())
}

func (d *hostedDevice) Send(_ context.Context, input []byte) error {
	d.mu.Lock()
	err := ErrClosed
	if !d.closed {
		err = d.line.accept(input, d.termios())
	}
	d.traffic++
	if err == nil {
		d.backlog.input(input, &d.line, d.slaveFD, d.termios())
	}
	if err == nil && d.tap != nil {
		d.tap.Input(input)
	}
	d.mu.Unlock()
	if err != nil {
		return err
	}
	return d.host.Send(input)
}

func (d *hostedDevice) Resize(size screen.Size) error {
	if err := size.Validate(); err != nil {
		return err
	}
	d.drain(0) // what was written for the old size is drawn at it
	d.mu.Lock()
	err := ErrClosed
	d.traffic++
	if !d.closed {
		err = d.shadow.Resize(size)
		if d.tap != nil {
			d.tap.Resize(size)
		}
	}
	d.mu.Unlock()
	if err != nil {
		return err
	}
	// A host may put off telling the program.
	return errors.Join(d.host.Resize(size), setSize(d.slaveFD, size), d.refresh())
}

func (d *hostedDevice) Signal(sig syscall.Signal) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || d.seen.Exit != nil {
		return ErrClosed
	}
	group := foreground(d.target.Pid)
	if group <= 1 {
		group = d.target.Pid
	}
	return unix.Kill(-group, sig)
}

func (d *hostedDevice) Close() error {
	_ = d.refresh()
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return nil
	}
	d.closed = true
	d.shadow.Close()
	d.announce()
	d.mu.Unlock()

	close(d.closing)
	err := d.host.Close()
	d.running.Wait()
	if d.slave != nil {
		err = errors.Join(err, d.slave.Close())
	}
	return err
}
