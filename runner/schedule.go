package runner

import (
	"slices"
	"sync"
)

// schedule hands cases to workers in order, passing over those that need something which a
// running case has to itself.
type schedule struct {
	mu      sync.Mutex
	freed   sync.Cond
	plans   []*plan
	waiting []int
	held    map[string]bool
}

func newSchedule(plans []*plan) *schedule {
	s := &schedule{plans: plans, held: map[string]bool{}}
	for i := range plans {
		s.waiting = append(s.waiting, i)
	}
	s.freed.L = &s.mu
	return s
}

// take waits for a case that can start, and returns its index, or false if none is left.
func (s *schedule) take() (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(s.waiting) > 0; s.freed.Wait() {
		at := slices.IndexFunc(s.waiting, func(i int) bool {
			return !slices.ContainsFunc(s.plans[i].resources, func(name string) bool { return s.held[name] })
		})
		if at < 0 {
			continue
		}
		i := s.waiting[at]
		copy(s.waiting[1:], s.waiting[:at])
		s.waiting = s.waiting[1:]
		for _, name := range s.plans[i].resources {
			s.held[name] = true
		}
		return i, true
	}
	return 0, false
}

func (s *schedule) done(i int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range s.plans[i].resources {
		delete(s.held, name)
	}
	s.freed.Broadcast()
}
