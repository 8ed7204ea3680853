package ptydriver

import (
	"context"
	"fmt"

	"github.com/assay/assay/ptydriver/screen"
)

// Locate waits for text and returns the cell in its middle, once the program
// is ready for input. The text must be there exactly once, unless nth picks a
// match, counting from 1 in reading order.
func (s *Session) Locate(ctx context.Context, text string, nth int) (screen.Point, error) {
	c := Condition{Text: text}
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
		matches := j.accepted(seen, findOnScreen(seen.Frame, text, screen.Rect{}))
		if len(matches) == 1 && nth == 0 || nth > 0 && nth <= len(matches) {
			cells := matches[max(nth, 1)-1].Cells
			return cells[(len(cells)-1)/2], nil
		}
		if !c.Settled { // the screen may be half drawn
			c.Settled = true
			continue
		}
		miss := newMiss(Ambiguous, seen, "it is on the screen "+times(len(matches)))
		miss.Expected = fmt.Sprintf("text %q once", text)
		miss.Detail = listPlaces(matches) + "; pick one with nth"
		if nth > 0 {
			miss.Expected = fmt.Sprintf("text %q at least %s", text, times(nth))
			miss.Detail = listPlaces(matches)
		}
		return screen.Point{}, miss
	}
}
