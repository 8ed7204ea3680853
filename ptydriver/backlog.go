package ptydriver

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// backlog tells the case's own unread input from the terminal's answers to queries, which share its
// queue and which a program may well leave there.
type backlog struct {
	// least is how much of the last input must be left at the exit for it to count as unread. A
	// program in raw mode may take only the first byte of a key. It is 0 before any input.
	least int
	// replies counts the bytes of the answers since the last input.
	replies  int
	openLine string
	// endOfFile says that the last input was ctrl+d in line mode, which the queue does not count.
	endOfFile bool
	// stamp is what the terminal keeps until the last input is read, or 0; see markUnread.
	stamp int64
	// goneAtReply says that the last input had left the queue unread when an answer was added.
	goneAtReply bool
}

func (b *backlog) input(input []byte, line *lineModel, slave int, modes *unix.Termios) {
	const flowAndSignals = "\x11\x13\x03\x1a\x1c" // the terminal may act on these itself
	*b = backlog{least: len(input), openLine: string(line.typed)}
	discipline := lineOf(modes)
	reachesReader := len(input) > 0 && !bytes.ContainsAny(input, flowAndSignals+discipline.Signals)
	if discipline.Canonical {
		b.least = 1
		b.endOfFile = bytes.Equal(input, []byte{modes.Cc[unix.VEOF]})
		reachesReader = reachesReader && b.openLine == "" && bytes.ContainsAny(input, "\r\n")
	}
	if reachesReader {
		b.stamp = markUnread(slave)
	}
}

// reply takes note of an answer that is about to be written. Reading it will remove the stamp.
func (b *backlog) reply(size, slave int) {
	b.replies += size
	b.goneAtReply = b.goneAtReply || b.stamp != 0 && !readable(slave) && hasStamp(slave, b.stamp)
}

// describe adds to a probe's answer what is left of the case's input.
func (b *backlog) describe(a *Activity, slave int, modes *unix.Termios) {
	if !lineOf(modes).Canonical {
		b.openLine = "" // it became readable when the mode changed
	}
	a.openLine = b.openLine
	if a.State == Exited {
		a.Unread = b.least > 0 && readable(slave) && queued(slave) >= b.least+b.replies ||
			b.endOfFile && b.replies == 0 && hasEndOfFile(slave)
	} else if a.Unread {
		a.onlyReplies = b.least == 0 || b.replies > 0 && queued(slave) <= b.replies
	}
	a.discarded = !a.Unread && hasStamp(slave, b.stamp)
	a.likelyDiscarded = b.goneAtReply
}

func queued(fd int) int {
	n, _ := unix.IoctlGetInt(fd, inputQueued) // a terminal that was hung up has nothing
	return n
}
