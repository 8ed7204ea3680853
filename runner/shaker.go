package runner

import (
	"math/rand/v2"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/keeper"
)

// shaker carries out an attempt's disturbance. All its choices come from the seed. For
// an attempt that has none, it does nothing.
type shaker struct {
	event.Disturbance
	keys, pauseStep int
	pauseAfter      time.Duration
	done            chan struct{}
	pausing         sync.WaitGroup
}

func newShaker(d *event.Disturbance, c *cases.Case) *shaker {
	if d == nil {
		return &shaker{}
	}
	s := &shaker{Disturbance: *d, done: make(chan struct{})}
	for _, step := range c.Steps {
		switch action := step.Action.(type) {
		case cases.Type:
			s.keys += utf8.RuneCountInString(action.Text.String())
		case cases.Click, cases.Fill, cases.Select, cases.Check:
			if step.OnPage {
				s.keys++
			}
		case cases.Press:
			s.keys += len(action.Keys)
		}
	}
	// Most steps are over within a millisecond, so most pauses come early in one.
	random := s.random()
	s.pauseStep = random.IntN(max(len(c.Steps), 1))
	s.pauseAfter = time.Duration(random.Int64N(int64(32*time.Millisecond)) >> random.IntN(12))
	return s
}

func (s *shaker) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(s.Seed), 0)) }

func (s *shaker) deadline(timeout time.Duration) time.Duration {
	if s.Patient {
		return max(4*timeout, timeout+2*time.Second)
	}
	return timeout
}

func (s *shaker) beforeStep(i int, processes *keeper.Keeper) {
	if s.Shake != event.Pause || i != s.pauseStep {
		return
	}
	wait := func(d time.Duration) bool {
		select {
		case <-time.After(d):
			return true
		case <-s.done:
			return false
		}
	}
	s.pausing.Go(func() {
		if wait(s.pauseAfter) {
			defer processes.Freeze()()
			wait(s.Delay())
		}
	})
}

// stop ends a pause that the steps have outlasted.
func (s *shaker) stop() {
	if s.done != nil {
		close(s.done)
		s.pausing.Wait()
	}
}

// keyGap leaves a gap before about a dozen keys, however many the case has.
func (s *shaker) keyGap() func() time.Duration {
	const gaps = 12
	if s.Shake != event.KeyGap {
		return nil
	}
	random := s.random()
	return func() time.Duration {
		if random.IntN(max(s.keys, 1)) < gaps {
			return s.Delay()
		}
		return 0
	}
}

// pace cuts the first output small, and waits before some pieces. The waits add up to
// twice the delay at most, so that a long output is not simply made to miss its deadline.
func (s *shaker) pace() func() (time.Duration, int) {
	const smallPieces, whole = 2000, 1 << 20
	if s.Shake != event.SlowRead {
		return nil
	}
	random, reads, budget := s.random(), 0, 2*s.Delay()
	return func() (wait time.Duration, most int) {
		if reads++; reads > smallPieces {
			return 0, whole
		}
		if reads == 1 {
			wait = s.Delay()
		} else if random.IntN(8) == 0 {
			wait = min(s.Delay()/8, budget)
		}
		budget -= wait
		return wait, 1 << random.IntN(7)
	}
}

func (s *shaker) replyDelay() time.Duration {
	if s.Shake == event.LateReply {
		return s.Delay()
	}
	return 0
}
