package runner

import (
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/page"
)

// BaselineOf names the baseline of one of a case's snapshots.
func BaselineOf(c *cases.Case, snapshot string) golden.Ref { return evidence.BaselineOf(c, snapshot) }

// ImageName is the name of an image's baseline. Browsers draw differently, so each adapter has its own.
func ImageName(snapshot, adapter string) string { return page.ImageName(snapshot, adapter) }

// propose queues one candidate for each of a case's snapshots, the most trustworthy
// that its attempts left, and returns what it chose.
func (r *Run) propose(attempts []event.Attempt) []event.Snapshot {
	if r.options.Unstored {
		return nil
	}
	var chosen []event.Snapshot
	varied := map[string]bool{}
	for _, attempt := range attempts {
		for _, s := range attempt.Snapshots {
			i := slices.IndexFunc(chosen, func(c event.Snapshot) bool { return c.Name == s.Name })
			if i < 0 {
				chosen = append(chosen, s)
				continue
			}
			have := &chosen[i]
			varied[s.Name] = varied[s.Name] || !r.sameSnapshot(*have, s)
			if have.Outcome == golden.Matched || have.Doubt != "" && s.Doubt == "" && s.Outcome != golden.Matched {
				*have = s
			}
		}
	}
	for i := range chosen {
		c := &chosen[i]
		if varied[c.Name] && c.Doubt == "" {
			c.Doubt = "it was not the same in every attempt"
		}
		if c.File == "" && c.Outcome != golden.Matched { // it could not be stored, as a notice says
			continue
		}
		if err := (golden.Queue{Root: r.project.Root}).Propose(*c); err != nil {
			r.notice("the queue of candidates is out of date for %s: %v", c, err)
		}
	}
	return chosen
}

func (r *Run) sameSnapshot(a, b event.Snapshot) bool {
	if a.Digest == b.Digest || a.Outcome == golden.Matched || b.Outcome == golden.Matched {
		return a.Outcome == b.Outcome
	}
	queue := golden.Queue{Root: r.project.Root}
	first, firstErr := queue.Open(a)
	second, secondErr := queue.Open(b)
	return firstErr == nil && secondErr == nil && golden.Compare(first, second).Same()
}
