package ptydriver

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/screen"
)

// lineModel follows what the kernel's line discipline does with our input: what
// the unfinished line holds, and what will come back as echo.
type lineModel struct {
	typed []byte
	// literal says that the next byte has no special meaning, and stopped that
	// output is held, and the echo with it.
	literal, stopped bool
	// expected holds the runs of visible echo that have not come yet.
	expected [][]byte
	// matched counts the bytes of expected[0] that the last output ended with.
	matched int
}

func lineOf(t *unix.Termios) Line {
	line := Line{Echo: t.Lflag&unix.ECHO != 0, Canonical: t.Lflag&unix.ICANON != 0}
	line.Translates = t.Iflag&unix.ICRNL != 0 && t.Oflag&unix.OPOST != 0 && t.Oflag&unix.ONLCR != 0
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
	line := lineOf(t)
	next := *m
	next.typed = slices.Clone(m.typed)
	if !line.Canonical {
		next.typed = nil
	}
	if len(next.expected) == 0 {
		next.matched = 0
	}
	var echo []byte
	for i := 0; i < len(input) && (line.Canonical || line.Echo); i++ {
		echo = next.take(input[i], t, line, echo)
		if len(next.typed) > maxLine {
			return &Miss{Cause: LineTooLong, Row: -1, Observed: fmt.Sprintf(
				"the terminal is in line mode, where it would cut a line at %d bytes; nothing was sent", maxLine)}
		}
	}
	if line.Echo {
		next.expected = append(next.expected, bytes.FieldsFunc(echo, func(r rune) bool { return r < ' ' })...)
	}
	*m = next
	return nil
}

// take follows one byte, and appends what its echo shows. A control character in
// that stands for whatever breaks a run of text.
func (m *lineModel) take(b byte, t *unix.Termios, line Line, echo []byte) []byte {
	is := func(i int, when bool) bool { return when && !m.literal && b != disabledChar && t.Cc[i] == b }
	edits := line.Canonical
	flows := t.Iflag&unix.IXON != 0
	extended := edits && t.Lflag&unix.IEXTEN != 0
	show := func(text ...byte) {
		for _, c := range text {
			switch {
			case c >= ' ' && c != 0x7f:
				echo = append(echo, c)
			case c != '\t' && t.Lflag&unix.ECHOCTL != 0:
				echo = append(echo, '^', c^0x40)
			default:
				echo = append(echo, 0)
			}
		}
	}
	switch {
	case is(unix.VSTOP, flows), is(unix.VSTART, flows):
		m.stopped = t.Cc[unix.VSTOP] == b
	case is(unix.VLNEXT, extended):
		m.literal = true
		return append(echo, '^', 0)
	case is(unix.VREPRINT, extended):
		show(b, '\t')
		show(m.typed...)
	case is(unix.VERASE, edits):
		_, size := utf8.DecodeLastRune(m.typed)
		m.typed = m.typed[:len(m.typed)-size]
		echo = append(echo, 0)
	case is(unix.VWERASE, extended):
		word := func(r rune) bool {
			return r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r)
		}
		m.typed = bytes.TrimRightFunc(bytes.TrimRightFunc(m.typed, func(r rune) bool { return !word(r) }), word)
		echo = append(echo, 0)
	case is(unix.VEOF, edits), is(unix.VKILL, edits), !m.literal && (b == '\n' || b == '\r' && t.Iflag&unix.ICRNL != 0):
		m.typed = nil
		echo = append(echo, 0)
	case !m.literal && strings.IndexByte(line.Signals, b) >= 0:
		m.typed = nil
		m.stopped = false
		show(b)
	default:
		show(b)
		if edits {
			m.typed = append(m.typed, b)
		}
	}
	m.literal = false
	return echo
}

// echoHasCome forgets echo that is still expected, which must have been mispredicted.
func (m *lineModel) echoHasCome() {
	if !m.stopped {
		m.expected = nil
	}
}

// draw gives output to an emulator, with the echo told apart.
func (m *lineModel) draw(p []byte, emulator *screen.Emulator) {
	for rest := p; len(rest) > 0; {
		var written, echo []byte
		written, echo, rest = m.split(rest)
		_, _ = emulator.Write(written) // never fails
		emulator.WriteEcho(echo)
	}
}

// split finds the next echo in the output. The kernel echoes input before the
// program can answer it, so the first occurrence is the terminal's own.
func (m *lineModel) split(output []byte) (written, echo, rest []byte) {
	if len(m.expected) == 0 {
		return output, nil, nil
	}
	run := m.expected[0]
	start := 0
	end := min(len(run)-m.matched, len(output))
	if m.matched == 0 || !bytes.HasPrefix(run[m.matched:], output[:end]) {
		m.matched = 0
		start = bytes.Index(output, run)
		if start < 0 {
			// The run may have begun at the very end.
			for start = max(len(output)-len(run)+1, 0); !bytes.HasPrefix(run, output[start:]); {
				start++
			}
		}
		end = min(start+len(run), len(output))
	}
	m.matched += end - start
	if m.matched == len(run) {
		m.expected = m.expected[1:]
		m.matched = 0
	}
	return output[:start], output[start:end], output[end:]
}
