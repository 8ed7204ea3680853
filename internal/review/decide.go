package review

import (
	"errors"
	"fmt"

	"github.com/assay/assay/golden"
)

// Decision is something that was done to one baseline or candidate, with what it takes
// to undo it.
type Decision struct {
	// Candidate is the one that left the queue, if one did.
	Candidate *golden.Candidate
	// Before and After are the baseline, if it changed.
	Before, After *golden.Baseline
}

// ErrOvertaken refuses a candidate whose baseline is no longer the one that it was compared with.
var ErrOvertaken = errors.New("the baseline has changed since its run; run the case again")

// Consent says how much the person who approves a candidate knows of it.
type Consent int

// The kinds of consent.
const (
	// InBulk covers candidates that were neither shown nor named.
	InBulk Consent = iota
	// Informed is for a candidate that was shown with its doubt, or was named in full.
	Informed
)

// Permit says why a candidate cannot be approved, or returns nil. These are all the rules, for the
// command line and for the workbench.
func Permit(queue golden.Queue, c golden.Candidate, consent Consent) error {
	return permit(golden.Load(queue.Ref(c)), c, consent)
}

func permit(b *golden.Baseline, c golden.Candidate, consent Consent) error {
	switch {
	case b.Stamp != c.Stamp:
		return overtaken(b)
	case c.Doubt != "" && consent != Informed:
		return errors.New(c.Doubt + "; name it in full to approve it all the same")
	}
	return nil
}

// Approve approves a candidate, if [Permit] allows that.
func Approve(queue golden.Queue, c golden.Candidate, consent Consent, signoff golden.Signoff) (Decision, error) {
	before := golden.Load(queue.Ref(c))
	if err := permit(before, c, consent); err != nil {
		return Decision{}, fmt.Errorf("%s: %w", c, err)
	}
	after, err := queue.Approve(c, signoff)
	if errors.Is(err, golden.ErrChanged) {
		err = overtaken(after)
	}
	if err != nil {
		return Decision{}, fmt.Errorf("%s: %w", c, err)
	}
	return Decision{Candidate: &c, Before: before, After: after}, nil
}

// Reject rejects a candidate.
func Reject(queue golden.Queue, c golden.Candidate) (Decision, error) {
	return Decision{Candidate: &c}, queue.Reject(c)
}

// Restore brings an earlier version of a baseline back.
func Restore(b *golden.Baseline, number int, signoff golden.Signoff) (Decision, error) {
	after, err := golden.Restore(b, number, signoff)
	if err != nil {
		return Decision{}, fmt.Errorf("%s: %w", b.Ref, explainChanged(err))
	}
	return Decision{Before: b, After: after}, nil
}

func explainChanged(err error) error {
	if errors.Is(err, golden.ErrChanged) {
		return errors.New("someone else has just changed the baseline; look at it again")
	}
	return err
}

// Undo puts the baseline back as it was last approved, and the candidate back on the
// queue. History is only added to, so the log shows both the decision and this.
//
// earlier are the decisions that may be undone next; it brings them up to date.
func (d Decision) Undo(queue golden.Queue, signoff golden.Signoff, earlier []*Decision) error {
	var now *golden.Baseline
	if d.After != nil {
		history, err := golden.History(d.After.Ref)
		if err == nil && d.Before.Approved() == nil {
			now, err = golden.Retire(d.After, signoff)
		} else if err == nil {
			now, err = golden.Restore(d.After, d.Before.Current(history), signoff)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", d.After.Ref, explainChanged(err))
		}
		for _, e := range earlier {
			if e.After != nil && e.After.Ref == now.Ref && e.After.Stamp == d.Before.Stamp {
				e.After = now
			}
		}
	}
	if d.Candidate == nil {
		return nil
	}
	c := *d.Candidate
	if now != nil {
		c.Stamp = now.Stamp
	}
	return queue.Propose(c)
}

// overtaken says who was first.
func overtaken(b *golden.Baseline) error {
	if b.Last == nil || b.State != golden.Approved {
		return ErrOvertaken
	}
	return fmt.Errorf("%s was first: %w", b.Last.By, ErrOvertaken)
}
