package tmux

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/screen"
)

// relay is a terminal of our own whose bytes go to and from a pane's. It is for macOS, where a session's leader
// cannot give its terminal up, so that no other session can have the pane's. A nil relay does nothing.
type relay struct {
	master, slave, pane *os.File
	// masterFD and paneFD do not block.
	masterFD, paneFD int
	stop             func()
	running          sync.WaitGroup

	mu sync.Mutex
	// output and input have been read, and are yet to be written.
	output, input []byte
}

func newRelay(panePath string, size screen.Size) (_ *relay, err error) {
	stopped := make(chan struct{})
	r := &relay{stop: sync.OnceFunc(func() { close(stopped) })}
	if r.pane, err = os.OpenFile(panePath, os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, err
	}
	if r.master, r.slave, err = pty.Open(); err != nil {
		return nil, errors.Join(err, r.pane.Close())
	}
	_, err = term.MakeRaw(r.pane.Fd())
	r.masterFD = int(r.master.Fd())
	r.paneFD = int(r.pane.Fd())
	err = errors.Join(err, unix.SetNonblock(r.masterFD, true), unix.SetNonblock(r.paneFD, true), r.resize(size))
	if err != nil {
		r.close()
		return nil, err
	}
	r.running.Go(func() { r.run(stopped) })
	return r, nil
}

func (r *relay) run(stopped <-chan struct{}) {
	for tick := time.Tick(time.Millisecond); ; {
		select {
		case <-stopped:
			return
		case <-tick:
			r.carry()
		}
	}
}

// carry moves what there is room for, and reports whether all of the output has gone on.
func (r *relay) carry() (done bool) {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.input = move(r.paneFD, r.masterFD, r.input)
	r.output = move(r.masterFD, r.paneFD, r.output)
	return len(r.output) == 0
}

// move returns what it has read and could not write.
func move(from, to int, held []byte) []byte {
	const rounds, size = 64, 4 << 10
	for range rounds {
		if len(held) == 0 {
			held = make([]byte, size)
			n, _ := unix.Read(from, held) // an error is nothing to read
			held = held[:max(n, 0)]
		}
		if len(held) == 0 {
			break
		}
		n, _ := unix.Write(to, held) // and here no room
		if held = held[max(n, 0):]; len(held) > 0 {
			break
		}
	}
	return held
}

func (r *relay) resize(size screen.Size) error {
	if r == nil {
		return nil
	}
	cells := unix.Winsize{Row: uint16(size.Rows), Col: uint16(size.Cols)}
	return unix.IoctlSetWinsize(r.masterFD, unix.TIOCSWINSZ, &cells)
}

func (r *relay) close() {
	if r != nil {
		r.mu.Lock()
		r.masterFD = -1
		r.paneFD = -1
		r.mu.Unlock()
		r.stop()
		r.running.Wait()
		_ = errors.Join(r.master.Close(), r.slave.Close(), r.pane.Close()) // nothing is lost that could be told
	}
}
