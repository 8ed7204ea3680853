package ptydriver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases/key"
)

// pacing is what decides when the next input may be given.
type pacing struct {
	// given says that there has been input, and answered that a check has held since the last.
	given, answered bool
	// midStep says that this action has already given some input.
	midStep bool
	// stepDeadline, if set, is when this action must be over.
	stepDeadline time.Time
	// escapeSent says that the last input was a lone Escape.
	escapeSent bool
	// neverIdle says that the last wait before input ran out.
	neverIdle bool
	clickedAt time.Time
	typed     string
	polling   polling
	// helpers are those that the program had when it was last ready for input, and
	// helpersKnown says that it has been.
	helpers      []int
	helpersKnown bool
	// byRunState is that of the last probe.
	byRunState bool
	// readyOn is what the program was doing at the last look before input.
	readyOn Activity
}

// polling is what is known of how a program looks for input.
type polling uint8

const (
	notSeenReading polling = iota
	// blocks: it was last seen waiting on the terminal.
	blocks
	// onTrial: it was given input though it was not waiting for any.
	onTrial
	// polls: it took that input, and still does not wait on the terminal.
	polls
)

// followPolling counts a program that polls as idle between its polls.
func (s *Session) followPolling(a *Activity) {
	switch {
	case a.State == Idle:
		s.polling = blocks
	case s.polling < onTrial || a.State != Waiting || a.Unread || a.openLine != "" || !s.tracker.Ticks():
	default:
		if s.polling == onTrial { // it was as ready for that input as it ever is
			s.caveats = slices.DeleteFunc(s.caveats, func(c Caveat) bool { return c == InputNotIdle })
		}
		s.polling = polls
		a.State = Idle
		a.Alone = false
	}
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
	if s.hungUp {
		return s.device.Observe(), newMiss(Unreachable, s.device.Observe(), "the terminal has been closed")
	}
	if err := s.leaveGap(ctx); err != nil {
		return s.device.Observe(), err
	}
	if s.escapeSent && !urgent() {
		s.escapeSent = false
		if err := s.outlastEscape(ctx); err != nil {
			return s.device.Observe(), err
		}
	}
	return s.await(ctx, urgent)
}

// leaveGap waits for as long as KeyGap says. That time does not count against the deadline.
func (s *Session) leaveGap(ctx context.Context) error {
	if s.KeyGap == nil {
		return nil
	}
	gap := s.KeyGap()
	if !s.stepDeadline.IsZero() {
		s.stepDeadline = s.stepDeadline.Add(gap)
	}
	return pause(ctx, nil, gap)
}

// inputWait is one wait before input.
type inputWait struct {
	*watch
	// computed is the program's processor time when it was first found busy.
	computed *time.Duration
}

// await waits until the program is idle. Input that raises a signal is urgent, and does not.
func (s *Session) await(ctx context.Context, urgent func() bool) (Observation, error) {
	const keyGap = 10 * time.Millisecond // between keys for a program whose state is hidden
	if s.device.Line().Pipe {
		return alive(s.device.Observe())
	}
	w := inputWait{watch: s.newWatch(s.timeout(), nil)}
	w.question.Deadline = cmp.Or(s.stepDeadline, w.question.Deadline)
	defer w.noteLongWait()
	for {
		w.lookBeforeInput()
		a, seen := w.activity, w.seen
		spaced := s.midStep && time.Since(w.start) >= keyGap
		switch {
		case seen.Exit != nil:
			return alive(seen)
		case a.State == Idle:
			s.neverIdle = false
			s.helpers = a.Helpers
			s.helpersKnown = true
			return seen, nil
		case urgent() && w.canInterrupt():
			return seen, nil
		case a.Unread && w.overdue():
			return seen, s.unread()
		case a.Unread:
		case a.State == Unknown && (w.settled() || spaced):
			s.noteBlind()
			return seen, nil
		case w.dismissBystanders():
			continue
		case w.overdue() || s.neverIdle && spaced || w.seemsToPoll():
			s.neverIdle = true
			s.caveat(InputNotIdle)
			return seen, nil
		}
		if err := w.pause(ctx); err != nil {
			return seen, err
		}
	}
}

// lookBeforeInput always probes, and has no need of the outlook.
func (w *inputWait) lookBeforeInput() {
	s := w.session
	w.changed = s.device.Changed()
	a := s.probe()
	if a.sample != nil {
		w.outlook.Work = s.tracker.Running()
	}
	if a.State == Waiting {
		w.outlook.Work = a.Detail
	}
	w.probed = true
	w.observe()
	w.takeProbe(a)
	s.readyOn = a
	if a.discarded && a.State != Busy {
		s.caveat(inputDiscarded)
	}
	w.slowDown()
	w.probeAt = time.Now().Add(w.interval)
}

// canInterrupt reports whether a signal would reach what it is meant for. Earlier input must have
// been taken, since a signal key discards it. A shell must have started the command that was typed,
// and a new program must have set its handlers up. So one that is busy gets some processor time.
func (w *inputWait) canInterrupt() bool {
	const (
		unreadWait = 250 * time.Millisecond
		longest    = 2 * time.Second
	)
	s, a := w.session, w.activity
	waited := time.Since(w.start)
	switch {
	case waited > longest:
		return true
	case a.State == Waiting:
		return !a.Unread || waited > unreadWait
	case a.State == Unknown:
		return (!a.Unread || waited > unreadWait) && (s.given || s.answered || w.settled())
	case !s.given && !s.answered:
		return false
	case a.sample == nil:
		return !a.Unread || waited > unreadWait
	}
	enough := 150 * time.Millisecond
	if s.answered {
		enough = 30 * time.Millisecond
	}
	computed := s.tracker.Computed()
	if w.computed == nil {
		w.computed = &computed
	}
	return computed-*w.computed >= enough
}

// dismissBystanders stops waiting for busy processes that the reader of the terminal is not waiting
// for: after the horizon if the program started them by itself, and at the deadline if input did.
// It reports whether only those were busy.
func (w *inputWait) dismissBystanders() bool {
	tracker := w.session.tracker
	if w.activity.State != Busy || w.activity.sample == nil || tracker.Running() == "" {
		return false
	}
	switch {
	case w.overdue():
		tracker.DismissAll()
	case time.Since(w.start) >= w.question.Horizon:
		tracker.DismissStarters()
	}
	return tracker.Running() == ""
}

// seemsToPoll reports whether a program has had the terminal in raw mode for a while, waking
// regularly and never waiting on it. Only input can show whether it looks for any.
func (w *inputWait) seemsToPoll() bool {
	s := w.session
	return s.polling == notSeenReading && w.activity.State == Waiting && w.activity.sample != nil &&
		time.Since(s.inputAt) >= time.Second && s.tracker.Ticks() && !s.device.Line().Canonical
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
	a := s.probe()
	wait := typical
	if a.State == Idle && a.Alone && a.Timer == 0 {
		return nil
	}
	if a.Timer <= longest {
		wait = max(wait, a.Timer+a.Timer/20)
	}
	return pause(ctx, nil, wait)
}
