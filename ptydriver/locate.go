package ptydriver

import (
	"context"
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

// Locate waits for text and returns the cell in its middle, once the program
// is ready for input. The text must be there exactly once, unless nth picks a
// match, counting from 1 in reading order.
func (s *Session) Locate(ctx context.Context, text string, nth int) (screen.Point, error) {
	return s.LocateMatch(ctx, Condition{Text: text}, nth)
}

// LocateMatch is Locate for the matches of a condition's Text, or else of its Regex, in its region or place.
func (s *Session) LocateMatch(ctx context.Context, c Condition, nth int) (screen.Point, error) {
	wanted := c.String()
	j := newJudge(c, s)
	for {
		if _, err := s.newExpectation(c).toPointAt().run(ctx); err != nil {
			return screen.Point{}, err
		}
		seen, err := s.ready(ctx, nil)
		if err != nil {
			return screen.Point{}, err
		}
		if seen.Frame == nil {
			return screen.Point{}, newMiss(Unreachable, seen, "there is no screen to point at")
		}
		matches := j.targets(seen)
		if len(matches) == 1 && nth == 0 || nth > 0 && nth <= len(matches) {
			cells := matches[max(nth, 1)-1].Cells
			return cells[(len(cells)-1)/2], nil
		}
		if !c.Settled { // the screen may be half drawn
			c.Settled = true
			continue
		}
		miss := newMiss(Ambiguous, seen, "it is on the screen "+times(len(matches)))
		miss.Expected = wanted + " once"
		miss.Detail = listPlaces(matches) + "; pick one with nth"
		if nth > 0 {
			miss.Expected = wanted + " at least " + times(nth)
			miss.Detail = listPlaces(matches)
		}
		return screen.Point{}, miss
	}
}

// targets returns the matches that have a cell to point at.
func (j *judge) targets(seen Observation) []screen.Match {
	if j.findPlace(seen) != nil {
		return nil
	}
	matches := j.findText(seen, j.Text, findOnScreen)
	if j.Text == "" {
		matches = j.findRegex(seen)
	}
	return slices.DeleteFunc(j.accepted(seen, matches), func(m screen.Match) bool { return len(m.Cells) == 0 })
}
