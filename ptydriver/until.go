package ptydriver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
)

// This file has the waits that decide what to do next, and are no checks.

// PressUntil presses a key until a condition holds, which may be at once. It misses when a press changes nothing,
// or brings back a screen that was there before. Changes under the condition's Mask do not count.
func (s *Session) PressUntil(ctx context.Context, k key.Key, c Condition) (Evidence, error) {
	const most = 1000
	calm := Condition{Settled: true, Mask: c.Mask}
	shown := map[string]int{}
	for presses := 0; ; presses++ {
		x := s.newExpectation(calm).toPointAt()
		evidence, err := x.run(ctx)
		miss, _ := errors.AsType[*Miss](err)
		if err != nil && (miss == nil || !miss.Conclusive()) {
			return evidence, err
		}
		x.judge = newJudge(c, s)
		x.finding = x.judge.evaluate(x.seen)
		if x.finding.holds() && x.judge.claimsAbsence() {
			return s.Expect(ctx, c)
		} else if x.finding.holds() {
			x.judge.noteDoubts(x.seen.Frame)
			return Evidence{Basis: x.settledBasis(), Seen: x.seen, Groups: x.finding.groups}, nil
		}
		now := fingerprint(x.seen.Frame, c.Mask)
		earlier, again := shown[now]
		switch {
		case x.seen.Exit != nil:
			return Evidence{}, x.miss(Ended, "the program "+x.seen.Exit.Describe())
		case again && earlier == presses-1:
			return Evidence{}, x.miss(WentIdle, fmt.Sprintf("the screen stopped changing at press %d", presses))
		case again:
			return Evidence{}, x.miss(WentIdle, fmt.Sprintf("the screen came round again at press %d", presses))
		case presses == most:
			return Evidence{}, x.miss(StillDrawing, fmt.Sprintf("the screen is still changing after %d presses", most))
		}
		shown[now] = presses
		calm.Checks = []Check{differsFrom(now, c.Mask)}
		if err := s.Press(ctx, k); err != nil {
			return Evidence{}, err
		}
	}
}

func fingerprint(f *screen.Frame, mask func(*screen.Frame) *screen.Frame) string {
	if f == nil {
		return ""
	}
	if mask != nil {
		f = mask(f)
	}
	sum := sha256.Sum256(fmt.Append(nil, f.Lines(), f.Runs(), f.Cursor))
	return string(sum[:])
}

func differsFrom(before string, mask func(*screen.Frame) *screen.Frame) Check {
	return Check{Wanted: "the screen to change", Unmet: func(f *screen.Frame) string {
		if fingerprint(f, mask) == before {
			return "it is as it was"
		}
		return ""
	}}
}

// Appears reports whether a condition comes true before the program is at rest. If it was true before the last
// input, it must still be so at rest. It misses if the screen does not tell.
func (s *Session) Appears(ctx context.Context, c Condition) (bool, error) {
	j := newJudge(c, s)
	mustLast := j.restingPart(s.before) != nil
	x := s.newExpectation(Condition{Mask: c.Mask})
	x.atRest = &Condition{}
	for {
		x.look()
		found := j.evaluate(x.seen)
		holds := found.holds()
		if holds && !mustLast {
			return true, nil
		}
		x.evaluate()
		basis, miss := x.decide()
		if miss != nil {
			miss.Expected = c.String() + ", or else the program to come to rest"
			return false, miss
		}
		// A pane that is not there shows nothing, which is no evidence of an absence in it.
		untold := found.untold != nil && (j.claimsAbsence() || !errors.Is(found.untold, layout.ErrNoPane))
		if basis != "" && untold {
			x.judge = j
			x.finding = found
			return false, x.miss(WentIdle, "the program is at rest")
		}
		if basis != "" {
			return holds, nil
		}
		if err := x.pause(ctx); err != nil {
			return false, err
		}
	}
}
