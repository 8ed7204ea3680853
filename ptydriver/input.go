package ptydriver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// Type types text, as text: nothing in it names a key, and a newline is Enter.
// A program in raw mode gets it key by key, and one in line mode line by line.
// From the first key on, all of it must be taken within the timeout.
func (s *Session) Type(ctx context.Context, text string) error {
	defer s.endStep()
	text = strings.ReplaceAll(text, "\r\n", "\n")
	keys := []rune(text)
	for given := 0; given < len(keys); {
		first := key.Typing(keys[given])
		seen, err := s.ready(ctx, &first)
		if err != nil {
			return err
		}
		if given == 0 {
			s.stepDeadline = time.Now().Add(s.timeout())
			s.noteTyped(text)
		} else if !time.Now().Before(s.stepDeadline) {
			return newMiss(InputUnread, seen,
				fmt.Sprintf("the program took only %d of %d characters within %s", given, len(keys), s.timeout()))
		}
		var input strings.Builder
		for line := s.device.Line(); given < len(keys); {
			k := key.Typing(keys[given])
			given++
			s.noteKey(k)
			input.WriteString(encodeKey(k, modesOf(seen)))
			if s.KeyGap != nil || !line.Pipe && (!line.Canonical || k.Code == key.Enter) {
				break
			}
		}
		if err := s.send(ctx, seen, input.String()); err != nil {
			return err
		}
	}
	return nil
}

// noteTyped keeps the text of the last step that typed, unless that is too long to be looked for.
func (s *Session) noteTyped(text string) {
	const longest = 4 << 10
	if strings.TrimSpace(text) != "" {
		s.typed = text[max(len(text)-longest, 0):]
	}
}

// Press presses keys, one after another.
func (s *Session) Press(ctx context.Context, keys ...key.Key) error {
	defer s.endStep()
	for _, k := range keys {
		seen, err := s.ready(ctx, &k)
		if err != nil {
			return err
		}
		s.noteKey(k)
		if err := s.send(ctx, seen, encodeKey(k, modesOf(seen))); err != nil {
			return err
		}
	}
	return nil
}

// Hit presses a key at once, as a person at the keyboard would.
func (s *Session) Hit(ctx context.Context, k key.Key) error {
	defer s.endStep()
	seen := s.device.Observe()
	s.noteKey(k)
	return s.send(ctx, seen, encodeKey(k, modesOf(seen)))
}

const pasteBegin, pasteEnd = "\x1b[200~", "\x1b[201~"

// Paste sends text in one piece, bracketed if the program asked for that. As
// terminals do, it turns newlines into carriage returns and keeps the text from
// closing its own bracket.
func (s *Session) Paste(ctx context.Context, text string) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	s.noteTyped(text)
	text = strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(text)
	if modesOf(seen).Has(screen.BracketedPaste) {
		for strings.Contains(text, pasteEnd) {
			text = strings.ReplaceAll(text, pasteEnd, "")
		}
		text = pasteBegin + text + pasteEnd
	}
	return s.send(ctx, seen, text)
}

// Send sends bytes as they are, in one piece.
func (s *Session) Send(ctx context.Context, input string) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	for char, sig := range signalKeys {
		if strings.Contains(input, char) {
			s.noteSignal(sig)
		}
	}
	return s.send(ctx, seen, input)
}

// Resize changes the terminal's size and tells the program.
func (s *Session) Resize(ctx context.Context, size screen.Size) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	s.beginInput(seen)
	return s.device.Resize(size)
}

// Signal sends a signal to the processes in the foreground. It gives them a moment to
// act on earlier input, and does not wait for them to be idle.
func (s *Session) Signal(ctx context.Context, sig syscall.Signal) error {
	defer s.endStep()
	if err := s.leaveGap(ctx); err != nil {
		return err
	}
	seen, err := s.await(ctx, func() bool { return true })
	if err != nil {
		return err
	}
	s.beginInput(seen)
	s.noteSignal(sig)
	if err = s.device.Signal(sig); errors.Is(err, ErrClosed) || errors.Is(err, syscall.ESRCH) {
		return newMiss(Ended, seen, "the program had already ended")
	}
	return err
}

func (s *Session) endStep() {
	s.midStep = false
	s.stepDeadline = time.Time{}
}

// beginInput notes that what the program has shown and set going so far is no answer to what comes.
func (s *Session) beginInput(seen Observation) {
	if !s.midStep {
		s.tracker.DismissOutsiders()
		s.tracker.Input()
		s.bellsBefore = bellsOf(seen)
	}
	s.lastInput = lastInput{before: seen, inputAt: time.Now()}
	s.midStep = true
	s.given = true
	s.answered = false
	s.exposed = false
}

func (s *Session) send(ctx context.Context, seen Observation, input string) error {
	s.beginInput(seen)
	if s.neverIdle {
		s.polling = onTrial
	}
	s.escapeSent = input == "\x1b"
	s.severalLines = hasSeveralLines(input) && !s.device.Line().Pipe
	bounded, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	err := s.device.Send(bounded, []byte(input))
	var miss *Miss
	switch {
	case err == nil || ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.As(err, &miss):
		miss.Seen = seen
	case errors.Is(err, context.DeadlineExceeded):
		return s.unread()
	case errors.Is(err, ErrClosed):
		return newMiss(Ended, s.device.Observe(), "the program ended before it had taken the input")
	}
	return err
}

// hasSeveralLines is false of a bracketed paste, which a program takes whole.
func hasSeveralLines(input string) bool {
	return !strings.HasPrefix(input, pasteBegin) && strings.ContainsAny(strings.TrimRight(input, "\r\n"), "\r\n")
}

func (s *Session) unread() *Miss {
	return newMiss(InputUnread, s.device.Observe(), "the program did not read its input within "+s.timeout().String())
}
