package shake

import (
	"context"
	"sync"
	"time"
)

// Size is how much a case does, for spreading a disturbance over it.
type Size struct{ Steps, Keys int }

// Hooks are the places at which a target can be disturbed. The zero Hooks disturb nothing.
type Hooks struct {
	// KeyGap says how long to wait before each key or other input.
	KeyGap func() time.Duration
	// Pace says how long to wait before each read of the output, and how much to read.
	Pace func() (wait time.Duration, most int)
	// ReplyDelay is how long the answer to a terminal query waits.
	ReplyDelay time.Duration

	pause pause
	// phase, if set, is how far into a second the target is to start.
	phase time.Duration
}

// pause stops all of an attempt's processes, some time after a step begins.
type pause struct {
	step          int
	after, length time.Duration
}

// Shaker carries out one attempt's disturbance. All its choices come from the seed. The zero Shaker
// does nothing.
type Shaker struct {
	Way    Way
	Amount Amount
	Size   Size
	// Patient lengthens every deadline.
	Patient bool

	endPause func()
}

// Hooks returns fresh hooks, for one target.
func (s *Shaker) Hooks() Hooks {
	if s.Way.hooks == nil {
		return Hooks{}
	}
	return s.Way.hooks(s.Amount, s.Size)
}

// Deadline returns the time that a wait gets in this attempt.
func (s *Shaker) Deadline(timeout time.Duration) time.Duration {
	if s.Patient {
		return max(4*timeout, timeout+2*time.Second)
	}
	return timeout
}

// BeforeTrigger waits for the moment at which the target is to start.
func (s *Shaker) BeforeTrigger(ctx context.Context) {
	phase := s.Hooks().phase
	if phase == 0 {
		return
	}
	now := time.Duration(time.Now().Nanosecond())
	select {
	case <-time.After((phase - now + time.Second) % time.Second):
	case <-ctx.Done():
	}
}

// BeforeStep is told of each step, counting from 1. freeze stops the attempt's processes until the
// function that it returns is called.
func (s *Shaker) BeforeStep(number int, freeze func() func()) {
	p := s.Hooks().pause
	if p.step != number {
		return
	}
	ended := make(chan struct{})
	wait := func(d time.Duration) bool {
		select {
		case <-time.After(d):
			return true
		case <-ended:
			return false
		}
	}
	var pausing sync.WaitGroup
	pausing.Go(func() {
		if wait(p.after) {
			thaw := freeze()
			wait(p.length)
			thaw()
		}
	})
	s.endPause = func() {
		close(ended)
		pausing.Wait()
	}
}

// Stop ends a pause that has outlasted the steps.
func (s *Shaker) Stop() {
	if s.endPause != nil {
		s.endPause()
	}
}
