// Package pipes runs a command with pipes for its standard files.
package pipes

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
)

// Command is a running command. Its output is read until Close, since a child
// that it leaves behind may go on writing.
type Command struct {
	ptydriver.Process
	// Stdin is the writing end of its standard input.
	Stdin   *os.File
	streams []*stream
	pumps   sync.WaitGroup
}

// Start starts a command. Each sink is given a stream as it comes and must not
// keep the slice. With one sink, standard output and error share a pipe and so
// keep their order; with two they are apart.
func Start(processes backend.Processes, cmd ptydriver.Command, sinks ...func([]byte)) (*Command, error) {
	c := &Command{}
	var theirs []*os.File
	defer func() {
		for _, f := range theirs {
			_ = f.Close() // the command has its own copies
		}
	}()
	stdin, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c.Stdin = w
	theirs = append(theirs, stdin)
	for _, sink := range sinks {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		c.streams = append(c.streams, &stream{file: r, sink: sink, ended: make(chan struct{})})
		theirs = append(theirs, w)
	}
	if c.Process, err = processes.Spawn(cmd, stdin, theirs[1], theirs[len(theirs)-1]); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	for _, s := range c.streams {
		c.pumps.Go(s.pump)
	}
	return c, nil
}

// Feed writes the input in the background, and then ends it.
func (c *Command) Feed(input string) {
	if input == "" {
		_ = c.Stdin.Close()
		return
	}
	c.pumps.Go(func() {
		_, _ = c.Stdin.WriteString(input) // a command need not read it all
		_ = c.Stdin.Close()
	})
}

// Unread reports whether input is waiting in the pipe. Once the input has been ended, that cannot be seen.
func (c *Command) Unread() (unread bool) {
	if conn, err := c.Stdin.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			n, _ := unix.IoctlGetInt(int(fd), bytesQueued)
			unread = n > 0
		})
	}
	return unread
}

// ErrStillRunning is what Wait returns at its deadline.
var ErrStillRunning = errors.New("still running")

// Wait waits for the command to end, and for the sinks to have all that it
// wrote. It does not wait for the end of the streams, which a child may hold.
func (c *Command) Wait(ctx context.Context, timeout time.Duration) (ptydriver.Exit, error) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	defer c.Drain()
	select {
	case <-c.Done():
		return c.Exit(), nil
	case <-timer.C:
		return ptydriver.Exit{}, ErrStillRunning
	case <-ctx.Done():
		return ptydriver.Exit{}, context.Cause(ctx)
	}
}

// AwaitEnd waits a while for the streams to end, as a helper such as tee may still be passing output on.
// It reports whether they did. Either way the sinks then have all that was written so far.
func (c *Command) AwaitEnd(ctx context.Context, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, s := range c.streams {
		select {
		case <-s.ended:
		case <-ctx.Done():
			c.Drain()
			return false
		}
	}
	return true
}

// Drain gives the sinks what is in the pipes now.
func (c *Command) Drain() {
	const pipeHolds = 1 << 20 // at the very most
	for _, s := range c.streams {
		if conn, err := s.file.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { // fails only once closed
				for n := 0; n <= pipeHolds && s.read(fd) == gotData; {
					n += readSize
				}
			})
		}
	}
}

// Close stops reading. It does not end the command; teardown does.
func (c *Command) Close() error {
	_ = c.Stdin.Close() // it may be closed already
	var err error
	for _, s := range c.streams {
		err = errors.Join(err, s.file.Close())
	}
	c.pumps.Wait()
	return err
}

const readSize = 32 << 10

var buffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// stream reads one pipe. Reading and delivering are one step under the lock, so
// a drain that finds the pipe empty knows that the sink has everything.
type stream struct {
	mu   sync.Mutex
	file *os.File
	sink func([]byte)
	// ended is closed once no more will be read.
	ended chan struct{}
}

type readResult uint8

const (
	gotData readResult = iota
	gotNothing
	gotEnd
)

func (s *stream) read(fd uintptr) readResult {
	buf, _ := buffers.Get().(*[readSize]byte)
	defer buffers.Put(buf)
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := unix.Read(int(fd), buf[:])
	switch {
	case n > 0:
		s.sink(buf[:n])
	case err == unix.EAGAIN:
		return gotNothing
	case err != unix.EINTR:
		return gotEnd
	}
	return gotData
}

func (s *stream) pump() {
	defer close(s.ended)
	conn, err := s.file.SyscallConn()
	for result := gotData; err == nil && result != gotEnd; {
		err = conn.Read(func(fd uintptr) bool {
			result = s.read(fd)
			return result != gotNothing
		})
	}
}

// Paced returns a sink that waits as pace says before it takes each piece. The program then finds its
// pipe full, as with a slow reader.
func Paced(sink func([]byte), pace func() (wait time.Duration, most int)) func([]byte) {
	if pace == nil {
		return sink
	}
	return func(p []byte) {
		for len(p) > 0 {
			wait, most := pace()
			time.Sleep(wait)
			n := min(len(p), most)
			sink(p[:n])
			p = p[n:]
		}
	}
}
