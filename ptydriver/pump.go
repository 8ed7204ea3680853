package ptydriver

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file moves bytes between the pseudo-terminal and the emulator. Every
// read and write is non-blocking and made under the device's lock, so whoever
// holds it can know that nothing is on its way in between.

const readSize = 64 << 10

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// floods bounds how many terminals draw bulk output at once. Their programs need processors as much as
// we do, and so does whatever else this process is doing, such as answering a person.
var floods = make(chan struct{}, max(runtime.NumCPU()/2, 1))

// floodsWaiting counts the terminals that wait for a place in floods.
var floodsWaiting atomic.Int64

// awaitTurn takes a place in floods, unless that is too long in coming: one slow stream holds up no other.
func awaitTurn() bool {
	const longestTurn = 50 * time.Millisecond
	turns := floodsWaiting.Add(1)
	defer floodsWaiting.Add(-1)
	select {
	case floods <- struct{}{}:
		return true
	case <-time.After(time.Duration(turns) * longestTurn):
		return false
	}
}

// pump draws output as it comes, until the device is closed.
func (d *ptyDevice) pump() {
	conn, err := d.master.SyscallConn()
	if err != nil {
		return
	}
	// This ends with an error on Close. It does so at once if Go cannot wait on the master, as on macOS.
	_ = conn.Read(func(uintptr) (done bool) {
		d.drawAll()
		return false
	})
	for d.drawAll() {
		const longest = 50 * time.Millisecond
		awaitReadable(d.masterFD, longest)
	}
}

// drawAll draws until there is no more output, and reports whether more can come.
func (d *ptyDevice) drawAll() (open bool) {
	const bulk = 4 << 10
	for more := true; more; {
		turn := d.flooding && awaitTurn()
		d.mu.Lock()
		more = !d.hungUp && (d.readPaced() || d.drain())
		d.flooding = d.lastRead >= bulk && d.pace == nil
		open = !d.hungUp
		d.mu.Unlock()
		if turn {
			<-floods
		}
	}
	return open
}

// awaitReadable uses select, since poll does not work on a terminal on macOS. For a descriptor that is too high for
// select, it only pauses, and reports false.
func awaitReadable(fd int, longest time.Duration) bool {
	var set unix.FdSet
	if fd >= int(unsafe.Sizeof(set))*8 {
		time.Sleep(min(longest, time.Millisecond))
		return false
	}
	for {
		set.Set(fd)
		n, err := unix.Select(fd+1, &set, nil, nil, new(unix.NsecToTimeval(int64(longest))))
		if err != unix.EINTR {
			return err == nil && n > 0
		}
	}
}

// awaitExit publishes the exit after what the program wrote. It does not wait
// for end of file, since a child may hold the terminal and write for ever.
func (d *ptyDevice) awaitExit() {
	const pendingAtMost = 1 << 20 // well above what a terminal buffers
	select {
	case <-d.closing:
		return
	case <-d.process.Done():
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pace = nil
	for n := 0; n < pendingAtMost && d.drain(); {
		n += readSize
	}
	exit := d.process.Exit()
	d.seen.Exit = &exit
	d.announce()
}

// readPaced makes one read as Config.Pace says, if there is one to make. It lets go
// of the lock while it waits.
func (d *ptyDevice) readPaced() (more bool) {
	if d.pace == nil || !readable(d.masterFD) {
		return false
	}
	wait, most := d.pace()
	d.mu.Unlock()
	time.Sleep(wait)
	d.mu.Lock()
	d.read(min(max(most, 1), readSize))
	return true
}

// drain draws up to one buffer of output, and reports whether there may be more. It
// leaves paced output to the pump.
func (d *ptyDevice) drain() (more bool) { return d.pace == nil && d.read(readSize) }

func (d *ptyDevice) read(most int) (more bool) {
	if d.hungUp {
		return false
	}
	size := 0
	for size < most {
		n, err := unix.Read(d.masterFD, d.buffer[size:most])
		if err == unix.EINTR {
			continue
		}
		if n <= 0 {
			break
		}
		// The kernel holds only a few kilobytes. Drawing each piece at once lets the program write meanwhile.
		d.line.draw(d.buffer[size:size+n], d.emulator)
		size += n
	}
	d.lastRead = size
	if size > 0 {
		d.publish(d.buffer[:size])
	}
	return size == most
}

// publish tells of output that has been drawn.
func (d *ptyDevice) publish(p []byte) {
	d.traffic++
	d.seen.Take(d.emulator)
	d.seen.Unanswered = d.emulator.Unanswered()
	if d.tap != nil {
		d.tap.Output(p, d.emulator.Frame)
	}
	d.answer()
	d.announce()
}

// answer sends the emulator's replies. A program that asks without ever
// reading loses the later ones, and blocks nothing.
func (d *ptyDevice) answer() {
	replies := d.emulator.TakeReplies()
	var delay time.Duration
	if len(replies) > 0 && d.delay != nil {
		delay = d.delay()
	}
	if len(replies) == 0 || delay == 0 && len(d.late) == 0 {
		d.reply(replies)
		return
	}
	d.late = append(d.late, replies)
	time.AfterFunc(delay, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.reply(d.late[0]) // whichever timer this is, replies keep their order
		d.late = d.late[1:]
	})
}

func (d *ptyDevice) reply(replies []byte) {
	const mostWaiting = 64 << 10
	if len(replies) > 0 && len(d.outbox) < mostWaiting && d.line.accept(replies, d.termios()) == nil {
		d.outbox = append(d.outbox, replies...)
		d.backlog.reply(len(replies), d.slaveFD)
	}
	d.flush()
}

// flush writes as much of the outbox as the terminal has room for.
func (d *ptyDevice) flush() {
	for len(d.outbox) > 0 && !d.hungUp {
		n, err := unix.Write(d.masterFD, d.outbox)
		if err == unix.EINTR {
			continue
		}
		if n <= 0 {
			return
		}
		d.outbox = d.outbox[n:]
		d.traffic++
	}
}

func (d *ptyDevice) Send(ctx context.Context, input []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.hungUp {
		return ErrClosed
	}
	modes := d.termios()
	if err := d.line.accept(input, modes); err != nil {
		return err
	}
	d.backlog.input(input, &d.line, d.slaveFD, modes)
	if d.tap != nil {
		d.tap.Input(input)
	}
	d.outbox = append(d.outbox, input...)
	for d.flush(); len(d.outbox) > 0; d.flush() {
		if d.hungUp || d.seen.Exit != nil {
			return ErrClosed
		}
		if err := ctx.Err(); err != nil {
			d.outbox = nil
			return err
		}
		d.mu.Unlock()
		time.Sleep(time.Millisecond)
		d.mu.Lock()
	}
	return nil
}
