package ptydriver

import (
	"bytes"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// lineModel follows what the kernel's line discipline does with our input: how
// long the unfinished line is, and what will come back as echo.
type lineModel struct {
	length int
	// expected holds the runs of visible echo that have not come yet.
	expected [][]byte
	// matched counts the bytes of expected[0] that the last output ended with.
	matched int
}

func lineOf(t *unix.Termios) Line {
	line := Line{Echo: t.Lflag&unix.ECHO != 0, Canonical: t.Lflag&unix.ICANON != 0}
	if t.Lflag&unix.ISIG != 0 {
		for _, i := range []int{unix.VINTR, unix.VQUIT, unix.VSUSP} {
			if t.Cc[i] != disabledChar {
				line.Signals += string(rune(t.Cc[i]))
			}
		}
	}
	return line
}

// readTimeout is how long a plain read waits under VTIME.
func readTimeout(t *unix.Termios) time.Duration {
	if t.Lflag&unix.ICANON != 0 || t.Cc[unix.VMIN] != 0 {
		return 0
	}
	return time.Duration(t.Cc[unix.VTIME]) * 100 * time.Millisecond
}

// accept takes note of input that is about to be written. It refuses input
// that the kernel would silently cut.
func (m *lineModel) accept(input []byte, t *unix.Termios) error {
	line, length := lineOf(t), m.length
	if !line.Canonical {
		length = 0
	}
	if !line.Canonical && !line.Echo {
		m.length = 0
		return nil
	}
	var runs [][]byte
	var run []byte
	for _, b := range input {
		is := func(i int) bool { return line.Canonical && b != disabledChar && t.Cc[i] == b }
		control, shown := b < ' ' || b == 0x7f, true
		switch {
		case b == '\n' || b == '\r' && t.Iflag&unix.ICRNL != 0 || is(unix.VEOF) || is(unix.VKILL):
			length, shown = 0, false
		case is(unix.VERASE) || is(unix.VWERASE):
			length, shown = max(length-1, 0), false
		case bytes.IndexByte([]byte(line.Signals), b) >= 0:
			length = 0
		case line.Canonical:
			length++
		}
		if length > maxLine {
			return &Miss{Cause: LineTooLong, Row: -1, Observed: fmt.Sprintf(
				"the terminal is in line mode, where it would cut a line at %d bytes; nothing was sent", maxLine)}
		}
		switch {
		case !line.Echo:
		case !control:
			run = append(run, b)
		case shown && b != '\t' && t.Lflag&unix.ECHOCTL != 0:
			run = append(run, '^', b^0x40)
		case len(run) > 0:
			runs, run = append(runs, run), nil
		}
	}
	if len(run) > 0 {
		runs = append(runs, run)
	}
	if len(m.expected) == 0 {
		m.matched = 0
	}
	m.length, m.expected = length, append(m.expected, runs...)
	return nil
}

// split finds the next echo in the output. The kernel echoes input before the
// program can answer it, so the first occurrence is the terminal's own.
func (m *lineModel) split(output []byte) (written, echo, rest []byte) {
	if len(m.expected) == 0 {
		return output, nil, nil
	}
	run := m.expected[0]
	start, end := 0, min(len(run)-m.matched, len(output))
	if m.matched == 0 || !bytes.HasPrefix(run[m.matched:], output[:end]) {
		m.matched = 0
		if start = bytes.Index(output, run); start < 0 {
			// The run may have begun at the very end.
			for start = max(len(output)-len(run)+1, 0); !bytes.HasPrefix(run, output[start:]); {
				start++
			}
		}
		end = min(start+len(run), len(output))
	}
	if m.matched += end - start; m.matched == len(run) {
		m.expected, m.matched = m.expected[1:], 0
	}
	return output[:start], output[start:end], output[end:]
}
