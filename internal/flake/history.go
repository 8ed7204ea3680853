package flake

import (
	"context"
	"slices"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// storedFailures returns the signatures of a case's last undisturbed failures, imported ones too. If the
// history cannot be read, a stress run simply has nothing to aim at.
func storedFailures(root, id string) (signatures []string) {
	const mostAttempts, mostFailures = 1000, 20
	var stored []history.Attempt
	_ = history.Use(context.Background(), root, func(x *history.Index) (err error) {
		stored, err = x.Attempts(id, mostAttempts)
		return err
	})
	passedOn := map[string]bool{}
	for _, a := range stored {
		passedOn[a.Version] = passedOn[a.Version] || a.Verdict == event.Pass
	}
	// On code where it never passed, the case was broken and did not flake. Code of which there is only that
	// one attempt, as from CI, may be either.
	attemptsOn := map[string]int{}
	for _, a := range stored {
		attemptsOn[a.Version]++
	}
	stored = slices.DeleteFunc(stored, func(a history.Attempt) bool {
		broken := !passedOn[a.Version] && attemptsOn[a.Version] > 1
		return a.Verdict == event.Pass || a.Verdict == event.Blocked || a.Disturbance != "" || broken
	})
	for _, a := range stored[:min(len(stored), mostFailures)] {
		attempt, err := a.Run.AttemptAt(a.At)
		if err == nil && attempt.Reason != event.Interrupted && !slices.Contains(signatures, attempt.Signature()) {
			signatures = append(signatures, attempt.Signature())
		}
	}
	return signatures
}

// sought returns the ways in which the case fails by itself: in the control, or else in its history.
func (s *stress) sought() (signatures []string) {
	for _, c := range clusters(s.control.failures()) {
		signatures = append(signatures, c.Signature)
	}
	if len(signatures) == 0 {
		return s.known
	}
	return signatures
}

// isSought reports whether a failure is one that the case has by itself. If it has none, any will do.
func (s *stress) isSought(a *runs.Attempt) bool {
	sought := s.sought()
	return len(sought) == 0 || slices.Contains(sought, a.Signature())
}
