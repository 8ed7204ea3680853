package ptydriver

import (
	"context"

	"github.com/assay/assay/ptydriver/screen"
)

// Shot is a settled screen.
type Shot struct {
	Evidence
	// Redrawn says that the program went on to change the screen by itself.
	Redrawn bool
	// Unfinished says what work was still under way when the wait for a better screen ran out.
	Unfinished string
}

// Capture waits for the screen to settle outside the mask. If that screen is not the wanted one and
// more may come, it looks on until the program is at rest. It returns the first settled screen that
// is wanted, or else the first of all.
func (s *Session) Capture(
	ctx context.Context, mask func(*screen.Frame) *screen.Frame, wanted func(Observation) bool,
) (Shot, error) {
	x := s.newExpectation(Condition{Settled: true, Mask: mask})
	first, err := x.run(ctx)
	shot := Shot{Evidence: first}
	if err != nil || first.Basis == OnExit || first.Basis == OnLasted {
		return shot, err
	}
	if wanted(first.Seen) {
		if x.unchanged() && x.outlook.Holder() != "" {
			s.caveat(ScreenStale)
		}
		return shot, nil
	}
	return x.lookForBetter(ctx, shot, wanted)
}

// lookForBetter watches for a wanted screen until the program is at rest. Without one, it returns the
// first shot with what came after it.
func (x *expectation) lookForBetter(ctx context.Context, shot Shot, wanted func(Observation) bool) (Shot, error) {
	firstMasked, tried := x.masked, x.masked
	for {
		ended := x.seen.Exit != nil
		shot.Redrawn = shot.Redrawn || x.masked != nil && !firstMasked.SameCells(x.masked)
		if x.masked != tried && (ended || x.settled()) {
			tried = x.masked
			if wanted(x.seen) {
				return Shot{Evidence: x.conclude(x.settledBasis())}, nil
			}
		}
		if ended || x.rested() != "" || x.probed && x.overdue() && !x.inOvertime() {
			break
		}
		if err := x.pause(ctx); err != nil {
			return shot, err
		}
		x.look()
	}
	shot.Moving = x.moving()
	if x.seen.Exit == nil && x.working() {
		shot.Unfinished = x.outlook.Work
	}
	return shot, nil
}
