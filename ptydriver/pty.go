package ptydriver

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/internal/probe"
	"github.com/assay/assay/ptydriver/screen"
)

// Config says what to run and on what kind of terminal.
type Config struct {
	Command
	// Size is 80x24 if left out.
	Size   screen.Size
	Engine screen.Engine
	// Emulation says what kind of terminal the engine stands for.
	Emulation screen.Options
	// Launcher starts the program and ends it. Without one the program is a
	// child of this process, and Close ends its process group.
	Launcher Launcher
	// Tap is told of all traffic, if it is set.
	Tap Tap
	// Pace, if set, is asked before each read of output how long to wait first, and
	// how many bytes to read at most. It makes for a slow terminal.
	Pace func() (wait time.Duration, most int)
	// ReplyDelay, if set, is asked how late to answer each query.
	ReplyDelay func() time.Duration
}

// Tap hears a device's traffic, in order. Its methods must be quick, must not
// call the device, and must not keep the slices.
type Tap interface {
	// Output is called once p has been drawn. frame returns the result.
	Output(p []byte, frame func() *screen.Frame)
	Input(p []byte)
	Resize(size screen.Size)
}

// ErrClosed is returned by a device that has been closed.
var ErrClosed = errors.New("the terminal is closed")

// ptyDevice is a program on a pseudo-terminal, drawn by an emulator.
type ptyDevice struct {
	master, slave     *os.File
	masterFD, slaveFD int
	source            terminalSource // or nil
	process           Process
	target            probe.Target
	tap               Tap
	running           sync.WaitGroup
	closing           chan struct{}
	// flooding says that the last read was a large one. Only the pump sets it.
	flooding bool

	mu     sync.Mutex
	closed bool
	// hungUp says that the master is closed. The program can still be probed and signalled.
	hungUp   bool
	emulator *screen.Emulator
	seen     Observation
	changed  chan struct{} // nil while nobody waits
	buffer   *[readSize]byte
	outbox   []byte // input and replies that the terminal has no room for yet
	traffic  int    // counts reads and writes
	lastRead int    // bytes
	line     lineModel
	backlog  backlog
	pace     func() (time.Duration, int) // nil once the program has ended
	delay    func() time.Duration
	late     [][]byte // replies that are not due yet
}

// openPair is a variable so that a test can have a master that Go cannot wait on.
var openPair = pty.Open

// terminalSource is a Launcher that opens and closes pseudo-terminals away from a case's path.
type terminalSource interface {
	OpenTerminal() (master, slave *os.File, err error)
	DiscardTerminal(slave *os.File)
}

// Open starts a program on a new pseudo-terminal.
func Open(cfg Config) (Device, error) {
	if len(cfg.Args) == 0 {
		return nil, errors.New("no program to run")
	}
	if cfg.Size == (screen.Size{}) {
		cfg.Size = screen.Size{Cols: 80, Rows: 24}
	}
	emulator, err := screen.NewWith(cfg.Engine, cfg.Size, cfg.Emulation)
	if err != nil {
		return nil, err
	}
	d := &ptyDevice{emulator: emulator, tap: cfg.Tap, pace: cfg.Pace, delay: cfg.ReplyDelay, closing: make(chan struct{})}
	open := openPair
	if source, ok := cfg.Launcher.(terminalSource); ok {
		d.source = source
		open = source.OpenTerminal
	}
	if d.master, d.slave, err = open(); err != nil {
		emulator.Close()
		if errors.Is(err, syscall.ENOSPC) {
			return nil, fmt.Errorf("all of the system's pseudo-terminals are in use: %w", err)
		}
		return nil, fmt.Errorf("cannot open a pseudo-terminal: %w", err)
	}
	d.buffer, _ = readBuffers.Get().(*[readSize]byte)
	if err = d.configure(cfg.Size); err == nil {
		err = d.launch(cfg)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.running.Go(d.pump)
	d.running.Go(d.awaitExit)
	return d, nil
}

// configure sets the terminal up. We keep the slave open, so that reading
// never ends in EIO, and so that its input queue and modes can be seen.
func (d *ptyDevice) configure(size screen.Size) error {
	d.masterFD, d.slaveFD = int(d.master.Fd()), int(d.slave.Fd()) // Fd makes both blocking
	var st unix.Stat_t
	if err := errors.Join(unix.SetNonblock(d.masterFD, true), unix.Fstat(d.slaveFD, &st), setSize(d.masterFD, size)); err != nil {
		return err
	}
	d.target.Terminal = uint64(st.Rdev) //nolint:unconvert // the field's type differs by system
	modes, err := unix.IoctlGetTermios(d.slaveFD, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(d.slaveFD, setTermios, modes)
}

func (d *ptyDevice) launch(cfg Config) error {
	if cfg.Launcher != nil {
		p, err := cfg.Launcher.Launch(cfg.Command, d.slave)
		if err != nil {
			return err
		}
		d.process = p
	} else {
		p, err := startChild(cfg.Command, d.slave)
		if err != nil {
			return err
		}
		d.process = p
	}
	d.target = targetOf(d.process, d.target.Terminal)
	return nil
}

func setSize(fd int, size screen.Size) error {
	return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{
		Row: uint16(size.Rows), Ypixel: uint16(size.Rows * screen.CellHeight),
		Col: uint16(size.Cols), Xpixel: uint16(size.Cols * screen.CellWidth),
	})
}

func (d *ptyDevice) Observe() Observation {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.seen.Frame = d.emulator.Frame()
	return d.seen
}

func (d *ptyDevice) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.changed == nil {
		d.changed = make(chan struct{})
	}
	return d.changed
}

func (d *ptyDevice) announce() {
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
}

// Probe looks in an order that matters. Input that was taken has already woken
// its reader; a program seen asleep after that has answered; and whatever it
// answered is in the terminal before we drain it.
func (d *ptyDevice) Probe() Activity {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return Activity{State: Exited}
	}
	look := lookAt
	if d.seen.Exit != nil {
		look = lookAfterExit
	}
	d.flush()
	unread := !d.hungUp && (len(d.outbox) > 0 || readable(d.slaveFD))
	traffic := d.traffic

	d.mu.Unlock()
	a := look(d.target)
	d.mu.Lock()

	if d.closed {
		return Activity{State: Exited}
	}
	// The rest of a flood is left to the pump, which takes turns with other terminals.
	flooded := d.flooding && a.sample != nil && a.State != Exited && d.seen.Exit == nil && readable(d.masterFD)
	if !flooded && (d.traffic == traffic || a.sample == nil) {
		d.drain()
	}
	behind := flooded || len(d.late) > 0 || d.pace != nil && readable(d.masterFD)
	a.Unread = unread
	a.still = d.traffic == traffic && !behind
	modes := d.termios()
	d.backlog.describe(&a, d.slaveFD, modes)
	a.addReadTimeout(modes)
	a.sumUp(nil)
	if behind && a.State != Exited {
		a.State = Busy
	}
	if a.still && !unread && a.State != Busy {
		d.line.echoHasCome()
	}
	return a
}

// termios reads the modes through the master, which outlasts a hang-up.
func (d *ptyDevice) termios() *unix.Termios { return termiosOf(d.masterFD, d.hungUp) }

func termiosOf(fd int, closed bool) *unix.Termios {
	if !closed {
		if modes, err := unix.IoctlGetTermios(fd, getTermios); err == nil {
			return modes
		}
	}
	return &unix.Termios{}
}

func (d *ptyDevice) Line() Line {
	d.mu.Lock()
	defer d.mu.Unlock()
	return lineOf(d.termios())
}

func (d *ptyDevice) Resize(size screen.Size) error {
	if err := size.Validate(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hungUp {
		return ErrClosed
	}
	d.drain() // what was written for the old size is drawn at it
	if err := errors.Join(d.emulator.Resize(size), setSize(d.masterFD, size)); err != nil {
		return err
	}
	if d.tap != nil {
		d.tap.Resize(size)
	}
	d.answer()
	d.announce()
	return nil
}

func (d *ptyDevice) Signal(sig syscall.Signal) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || d.seen.Exit != nil {
		return ErrClosed
	}
	group := d.target.Pid
	if !d.hungUp {
		if front, err := unix.IoctlGetInt(d.masterFD, unix.TIOCGPGRP); err == nil && front > 1 {
			group = front
		}
	}
	return unix.Kill(-group, sig)
}

// HangUp closes the terminal, as closing its window does.
func (d *ptyDevice) HangUp() error {
	d.mu.Lock()
	closeMaster := d.stopTraffic()
	d.mu.Unlock()
	return closeMaster()
}

// stopTraffic draws the last output. What it returns waits for the pump, so it must be called without the lock.
func (d *ptyDevice) stopTraffic() (closeMaster func() error) {
	if d.hungUp {
		return func() error { return nil }
	}
	d.pace = nil
	d.drain()
	d.hungUp = true
	d.outbox = nil
	d.backlog.stamp = 0 // it is we who discard what is left
	return d.master.Close
}

// Close hangs the terminal up, and releases it.
func (d *ptyDevice) Close() error {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return nil
	}
	closeMaster := d.stopTraffic()
	d.closed = true
	d.emulator.Close()
	readBuffers.Put(d.buffer)
	d.announce()
	d.mu.Unlock()

	close(d.closing)
	err := closeMaster()
	if d.source != nil {
		d.source.DiscardTerminal(d.slave)
	} else {
		err = errors.Join(err, d.slave.Close())
	}
	d.running.Wait()
	if p, ours := d.process.(*child); ours {
		p.end()
	}
	return err
}
