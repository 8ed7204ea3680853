package ptydriver

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// Type types text, as text: nothing in it names a key, and a newline is Enter.
// A program in raw mode gets it key by key, and one in line mode line by line.
func (s *Session) Type(ctx context.Context, text string) error {
	defer s.endStep()
	keys := []rune(strings.ReplaceAll(text, "\r\n", "\n"))
	for len(keys) > 0 {
		first := key.Typing(keys[0])
		seen, err := s.ready(ctx, &first)
		if err != nil {
			return err
		}
		var input strings.Builder
		for line := s.device.Line(); len(keys) > 0; {
			k := key.Typing(keys[0])
			keys = keys[1:]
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

// Press presses keys, one after another.
func (s *Session) Press(ctx context.Context, keys ...key.Key) error {
	defer s.endStep()
	for _, k := range keys {
		seen, err := s.ready(ctx, &k)
		if err != nil {
			return err
		}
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
	return s.send(ctx, seen, encodeKey(k, modesOf(seen)))
}

// Paste sends text in one piece, bracketed if the program asked for that. As
// terminals do, it turns newlines into carriage returns and keeps the text from
// closing its own bracket.
func (s *Session) Paste(ctx context.Context, text string) error {
	const begin, end = "\x1b[200~", "\x1b[201~"
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	text = strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(text)
	if modesOf(seen).Has(screen.BracketedPaste) {
		for strings.Contains(text, end) {
			text = strings.ReplaceAll(text, end, "")
		}
		text = begin + text + end
	}
	return s.send(ctx, seen, text)
}

// Resize changes the terminal's size and tells the program.
func (s *Session) Resize(ctx context.Context, size screen.Size) error {
	defer s.endStep()
	seen, err := s.ready(ctx, nil)
	if err != nil {
		return err
	}
	s.before, s.settledOn = seen, nil
	return s.device.Resize(size)
}

// Signal sends a signal to the processes in the foreground, without waiting
// for them to be idle.
func (s *Session) Signal(ctx context.Context, sig syscall.Signal) error {
	defer s.endStep()
	seen, err := s.await(ctx, func() bool { return true })
	if err != nil {
		return err
	}
	s.before, s.settledOn, s.begun = seen, nil, true
	if err = s.device.Signal(sig); errors.Is(err, ErrClosed) || errors.Is(err, syscall.ESRCH) {
		return newMiss(Ended, seen, "the program had already ended")
	}
	return err
}

func (s *Session) endStep() { s.midStep = false }

func (s *Session) send(ctx context.Context, seen Observation, input string) error {
	s.before, s.settledOn, s.midStep, s.begun = seen, nil, true, true
	s.escapeSent = input == "\x1b"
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

func (s *Session) unread() *Miss {
	return newMiss(InputUnread, s.device.Observe(), "the program did not read its input within "+s.timeout().String())
}

// ready waits until the program can be given input, which is next if that is
// a key, and returns what it shows then.
func (s *Session) ready(ctx context.Context, next *key.Key) (Observation, error) {
	urgent := func() bool {
		if next == nil || next.Mods != key.Ctrl {
			return false
		}
		input := encodeKey(*next, modesOf(s.device.Observe()))
		return len(input) == 1 && strings.Contains(s.device.Line().Signals, input)
	}
	if s.KeyGap != nil {
		if err := pause(ctx, nil, s.KeyGap()); err != nil {
			return s.device.Observe(), err
		}
	}
	if s.escapeSent && !urgent() {
		s.escapeSent = false
		if err := s.outlastEscape(ctx); err != nil {
			return s.device.Observe(), err
		}
	}
	return s.await(ctx, urgent)
}

// await is rule 1. Urgent input waits only a moment, for earlier input to be
// taken, since a signal key would discard it; and as a case's first step, for the
// program to have set its handlers up.
func (s *Session) await(ctx context.Context, urgent func() bool) (Observation, error) {
	const (
		urgentWait = 250 * time.Millisecond
		startWait  = 2 * time.Second
		keyGap     = 10 * time.Millisecond // between keys for a program whose state is hidden
	)
	if s.device.Line().Pipe {
		return alive(s.device.Observe())
	}
	w := s.newWatch(nil)
	for delay := 20 * time.Microsecond; ; delay = min(delay+delay/2, probeInterval) {
		changed := s.device.Changed()
		a := s.probe()
		seen := s.device.Observe()
		waited := time.Since(w.start)
		if seen.Exit != nil {
			return alive(seen)
		}
		w.update(seen, &a)
		switch {
		case a.State == Idle:
			s.neverIdle, s.helpers, s.helpersKnown = false, a.Helpers, true
			return seen, nil
		case urgent() && (!a.Unread || waited > urgentWait) && (s.begun || a.State == Waiting || w.settled() || waited > startWait):
			return seen, nil
		case a.Unread && waited >= s.timeout():
			return seen, s.unread()
		case a.Unread:
		case a.State == Unknown && (w.settled() || s.midStep && waited >= keyGap):
			s.caveat(QuietTimeOnly)
			return seen, nil
		case waited >= s.timeout() || s.neverIdle && s.midStep && waited >= keyGap:
			s.neverIdle = true
			s.caveat(InputNotIdle)
			return seen, nil
		}
		if err := pause(ctx, changed, delay); err != nil {
			return seen, err
		}
	}
}

func alive(seen Observation) (Observation, error) {
	if seen.Exit != nil {
		return seen, newMiss(Ended, seen, "the program "+seen.Exit.Describe()+" before it could be given this input")
	}
	return seen, nil
}

// outlastEscape lets a lone Escape stay alone. A program that has read one
// looks idle, but may be waiting a while to see whether more follows; so we
// wait out that timer, or a typical one where it cannot be seen.
func (s *Session) outlastEscape(ctx context.Context) error {
	const (
		typical = 100 * time.Millisecond
		longest = 1500 * time.Millisecond
	)
	if _, err := s.await(ctx, func() bool { return false }); err != nil {
		return err
	}
	a, wait := s.probe(), typical
	if a.State == Idle && a.Alone && a.Timer == 0 {
		return nil
	}
	if a.Timer <= longest {
		wait = max(wait, a.Timer+a.Timer/20)
	}
	return pause(ctx, nil, wait)
}
