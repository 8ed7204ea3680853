package keeper

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// descendant is a living process that the keeper answers for.
type descendant struct {
	pid int
	// top is its ancestor that is the keeper's child, or itself.
	top int
}

func (s *server) living() []descendant {
	s.mu.Lock()
	defer s.mu.Unlock()
	return descendants(s.started)
}

func (s *server) describe(d descendant) *Ended {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.jobs[d.pid] != nil {
		return &Ended{Pid: d.pid} // with no command, it is not reported
	}
	return &Ended{Pid: d.pid, Command: commandOf(d.pid), Leaked: !s.started[d.top]}
}

// sweep ends every descendant. What a process starts in answer to TERM is left
// to run for the grace period.
func (s *server) sweep(grace time.Duration) {
	ended := map[int]*Ended{}
	found := s.living()
	for _, d := range found {
		ended[d.pid] = s.describe(d)
	}
	for _, d := range found {
		_ = unix.Kill(d.pid, unix.SIGTERM) // it may just have gone
		_ = unix.Kill(d.pid, unix.SIGCONT)
	}
	if !s.awaitNone(grace, func([]descendant) {}) {
		s.killAll(ended)
	}
	words := []string{msgSwept}
	for _, pid := range slices.Sorted(maps.Keys(ended)) {
		e := ended[pid]
		words = append(words, strconv.Itoa(pid), e.Command, flag(e.Leaked), flag(e.Killed))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.started, func(_ int, running bool) bool { return !running })
	s.tell(words...)
}

// killAll kills until nothing is left, and marks what it killed in ended. It
// gives up on a process that the kernel will not let die.
func (s *server) killAll(ended map[int]*Ended) {
	const patience = 5 * time.Second
	s.awaitNone(patience, func(left []descendant) {
		for _, d := range left {
			if e := ended[d.pid]; e != nil {
				e.Killed = true
			}
			_ = unix.Kill(d.pid, unix.SIGKILL)
		}
	})
}

// awaitNone waits until no descendant is left, and shows each look to act.
func (s *server) awaitNone(limit time.Duration, act func(left []descendant)) bool {
	const lookEvery = 10 * time.Millisecond
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); {
		left := s.living()
		if len(left) == 0 && (!adopts || childless()) {
			return true
		}
		act(left)
		select {
		case <-s.reaped:
		case <-time.After(min(lookEvery, time.Until(deadline))):
		}
	}
	return false
}

// family lists what descends from the given children of the keeper.
func family(tops []int, childrenOf func(pid int) []int) []descendant {
	var all []descendant
	seen := map[int]bool{}
	for _, top := range tops {
		for queue := []int{top}; len(queue) > 0; queue = queue[1:] {
			if pid := queue[0]; !seen[pid] {
				seen[pid] = true
				all = append(all, descendant{pid: pid, top: top})
				queue = append(queue, childrenOf(pid)...)
			}
		}
	}
	return all
}

// freeze stops parents before their children, and thaw goes the other way, so that no
// shell sees a job stop.
func (s *server) freeze() {
	const takesEffect, mostWaits = 500 * time.Microsecond, 16
	for i, d := range s.living() {
		if i > 0 && i < mostWaits {
			time.Sleep(takesEffect)
		}
		if unix.Kill(d.pid, unix.SIGSTOP) == nil {
			s.frozen = append(s.frozen, d.pid)
		}
	}
}

func (s *server) thaw() {
	for _, pid := range slices.Backward(s.frozen) {
		_ = unix.Kill(pid, unix.SIGCONT) // it may have been killed
	}
	s.frozen = nil
}
