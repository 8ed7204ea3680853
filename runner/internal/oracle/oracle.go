// Package oracle reads evidence that does not come from the driver, before and after, and judges it.
package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

const (
	// defaultHold is how long an exact claim must stay true, so that a second write close behind
	// the first is seen.
	defaultHold = 200 * time.Millisecond
	// leastPatience is how long one read may take, however near the deadline is.
	leastPatience = 2 * time.Second
)

// Check is an oracle that has been read before.
type Check struct {
	oracle cases.Oracle
	world  World
	// marked is nil until Mark.
	before, marked *reading
}

// Begin takes the reading before. A source that is not there yet has no records.
func Begin(ctx context.Context, o cases.Oracle, world World, timeout time.Duration) *Check {
	c := &Check{oracle: o, world: world}
	c.before = c.readEarly(ctx, timeout)
	return c
}

func (c *Check) readEarly(ctx context.Context, timeout time.Duration) *reading {
	ctx, cancel := context.WithTimeout(ctx, max(timeout, leastPatience))
	defer cancel()
	r := c.world.read(ctx, c.oracle, c.before)
	if errors.Is(r.err, errNotYet) {
		return &reading{unit: r.unit, missing: r.err.Error()}
	}
	return r
}

// Mark takes one more reading, the first time that it is called, for [Finding.Turned].
func (c *Check) Mark(ctx context.Context, timeout time.Duration) {
	if c.marked == nil {
		c.marked = c.readEarly(ctx, timeout)
	}
}

// Unreadable returns why the source could not be read before, or nil.
func (c *Check) Unreadable() error { return c.before.err }

// Finding is how an oracle came out. Its texts are as the source gave them.
type Finding struct {
	event.Oracle
	// Miss is nil if it held.
	Miss   *Miss
	Groups map[string]string
	// Turned says that it held, and was seen to be false when it was marked.
	Turned bool
}

// Finish polls until the oracle holds, or its deadline. The error is the cause of ctx's end.
func (c *Check) Finish(ctx context.Context, timeout time.Duration) (Finding, error) {
	claim, err := fillClaim(c.oracle, c.world.Values)
	if err != nil {
		return c.finding(claim, &reading{err: err}, nil, &Miss{Reason: event.NoCheck, Observed: err.Error()}), nil //nolint:nilerr // it is the finding
	}
	hold := c.oracle.Hold
	if hold == 0 && (claim.exact() || c.heldBefore(claim)) {
		hold = defaultHold
	}
	deadline := time.Now().Add(timeout)
	var trueSince time.Time
	for wait := 2 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		began := time.Now()
		bounded, cancel := context.WithTimeout(ctx, max(time.Until(deadline), leastPatience))
		after := c.world.read(bounded, c.oracle, c.before)
		cancel()
		if ctx.Err() != nil {
			return Finding{}, context.Cause(ctx)
		}
		found, groups, miss := c.weigh(claim, after)
		// What was true and no longer is has shown its answer.
		lapsed := miss != nil && miss.Reason == event.OracleMismatch && !trueSince.IsZero() && c.oracle.Hold > 0
		if miss != nil {
			trueSince = time.Time{}
		} else if trueSince.IsZero() {
			trueSince = began
		}
		if miss == nil && began.Sub(trueSince) >= hold || miss != nil && (lapsed || began.After(deadline)) {
			f := c.finding(claim, after, found, miss)
			f.Groups = groups
			if miss == nil && c.marked != nil {
				_, _, then := c.weigh(claim, c.marked)
				f.Turned = then != nil && then.Reason == event.OracleMismatch
			}
			return f, nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(wait, time.Since(began))):
		}
	}
}

func (c *Check) weigh(claim claim, after *reading) ([]difference, map[string]string, *Miss) {
	found := c.differences(after)
	miss, groups := claim.weigh(after)
	if c.oracle.Changes != nil {
		miss = cmp.Or(c.lost(after), miss, c.unkeyed(after), claim.weighChanges(c.before, found), c.reordered(claim, after))
	}
	if miss == nil && after.doubt != "" && claim.Exists == nil && len(c.before.records) == 0 {
		miss = unreadable("%s, so picking nothing proves nothing; if the name is right, write exists: false", after.doubt)
	}
	return found, groups, miss
}

func (c *Check) heldBefore(claim claim) bool {
	miss, _ := claim.weigh(c.before)
	return miss == nil
}

func (c *Check) differences(after *reading) []difference {
	changes := c.oracle.Changes
	if changes == nil || after.err != nil || c.before.err != nil {
		return nil
	}
	single := after.unit != "line" && after.unit != "row" && len(c.before.records) == 1 && len(after.records) == 1 && len(changes.Changed) > 0
	return append(differences(compared(c.before, changes), compared(after, changes), single), emptyParts(c.before, after, changes)...)
}

// lost is a miss if what had records is no longer there at all.
func (c *Check) lost(after *reading) *Miss {
	if after.missing == "" || after.missing == nothingPicked || len(c.before.records) == 0 {
		return nil
	}
	return wrong(after.missing, "to be there still")
}

func (c *Check) unkeyed(after *reading) *Miss {
	all := slices.Concat(c.before.records, after.records)
	for _, name := range c.oracle.Changes.Key {
		if len(all) > 0 && !slices.ContainsFunc(all, func(r record) bool { _, has := r.get(name); return has }) {
			return unreadable("no record has the key %q", name)
		}
	}
	return nil
}

// reordered is a miss if a text that is to be unchanged has its lines in another order.
func (c *Check) reordered(claim claim, after *reading) *Miss {
	if kind := c.oracle.Source.Kind; kind != cases.FileSource || after.unit != "line" || len(claim.expected)+len(c.oracle.Changes.Ignore) > 0 || after.text == c.before.text {
		return nil
	}
	return wrong("its lines have another order, or other endings", "nothing to change")
}

func (c *Check) finding(claim claim, after *reading, found []difference, miss *Miss) Finding {
	const mostChanges = 10
	f := Finding{Miss: miss, Oracle: event.Oracle{Name: c.oracle.Name, Source: c.oracle.Summary, Verdict: event.Pass, Before: c.before.tell(), After: after.tell()}}
	for _, d := range found[:min(len(found), mostChanges)] {
		f.Changes = append(f.Changes, clip(d.String()))
	}
	if len(found) > mostChanges {
		f.Changes = append(f.Changes, fmt.Sprintf("and %d more", len(found)-mostChanges))
	}
	switch {
	case miss != nil:
		f.Verdict = miss.Reason.Info().Verdict
		miss.Expected = strings.TrimSuffix(c.oracle.Summary+": "+miss.Expected, ": ")
	case c.oracle.Changes != nil && after.whole:
		f.Strength = event.ByWhole
	case c.oracle.Changes != nil:
		f.Strength = event.ByChange
	case c.before.err != nil || c.heldBefore(claim):
		f.Strength = event.Standing
	default:
		f.Strength = event.ByValue
	}
	return f
}

// tell shows the end of a reading, which is where records are added.
func (r *reading) tell() event.Reading {
	const mostLines = 5
	switch {
	case r.err != nil:
		return event.Reading{Summary: "not read: " + clip(r.err.Error())}
	case r.missing != "" || r.wrong != "":
		return event.Reading{Summary: r.missing + r.wrong}
	}
	told := event.Reading{Summary: plural(len(r.records), r.unit)}
	if r.whole && r.unit == "row" {
		told.Summary += " in all tables"
		return told // which rows matter is for its changes to say
	}
	var lines []string
	for _, one := range r.records[max(len(r.records)-mostLines, 0):] {
		line := one.text
		if r.unit == "row" || r.unit == "request" {
			line = one.String()
		}
		lines = append(lines, clip(line))
	}
	told.Excerpt = strings.Join(lines, "\n")
	return told
}

// Told returns the finding for an event, with each of its texts passed through safe.
func (f Finding) Told(safe func(string) string) event.Oracle {
	o := f.Oracle
	o.Changes = slices.Clone(o.Changes)
	for _, text := range []*string{&o.Before.Summary, &o.Before.Excerpt, &o.After.Summary, &o.After.Excerpt} {
		*text = safe(*text)
	}
	for i := range o.Changes {
		o.Changes[i] = safe(o.Changes[i])
	}
	return o
}
