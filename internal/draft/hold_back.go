package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// This file proves that a draft can fail. A replay holds each input back, and first tries the checks that follow it.
// The input is then given after all. If it were dropped, the keys after it would reach a program in a state that
// nobody recorded, where they could do anything.

// trial is how a check did without its input.
type trial uint8

const (
	untried trial = iota
	noticed
	heldAnyway
)

// Unnoticed is a check that held although the input before it was left out. Its steps count from 1.
type Unnoticed struct {
	Step      int    `json:"step"`
	Check     string `json:"check"`
	InputStep int    `json:"input_step"`
	Input     string `json:"input"`
}

// proveBothWays replays steps until they pass, and each guess that can be is one that fails without its input.
func (b Bench) proveBothWays(ctx context.Context, d Draft, steps []Step) ([]Step, event.Result, error) {
	const mostRounds = 3
	for round := 1; ; round++ {
		proved, result, err := b.prove(ctx, d, steps)
		if err != nil || result.Verdict != event.Pass {
			return nil, result, err
		}
		h := holdBack{bench: b, draft: d, steps: proved, mayChange: round < mostRounds}
		if err := h.run(ctx); err != nil || !h.changed {
			return proved, result, err
		}
		steps = proved
	}
}

// effect is an input, with the checks that come between it and the next. They are numbers of the case's steps.
type effect struct {
	input  int
	checks []int
	// checkedOtherwise says that a snapshot, a command or an oracle follows the input. Those are not tried.
	checkedOtherwise bool
}

func effectsOf(c *cases.Case) (effects []effect) {
	for i, step := range c.Steps {
		last := len(effects) - 1
		switch {
		case step.IsInput():
			effects = append(effects, effect{input: i + 1})
		case last < 0 || !step.IsCheck():
		case cases.Is[cases.Expect](step) && len(step.Via) == 0 && !c.Steps[effects[last].input-1].Optional:
			effects[last].checks = append(effects[last].checks, i+1)
		default:
			effects[last].checkedOtherwise = true
		}
	}
	return effects
}

// holdBack is the trial of one version of a draft.
type holdBack struct {
	bench Bench
	draft Draft
	steps []Step
	// mayChange lets a guess give way to another, and changed says that one did.
	mayChange, changed bool
	// tried counts the checks that the last replay got to.
	tried int
}

// waiting returns the draft's step for a number of the case's, if that is a check which has yet to be tried.
func (h *holdBack) waiting(number int) *Step {
	if at := indexOf(h.steps, number); at >= 0 && h.steps[at].More == 0 && h.steps[at].trial == untried {
		return &h.steps[at]
	}
	return nil
}

// run replays until every check has been tried. A pause can upset a program, and the replay then starts over.
func (h *holdBack) run(ctx context.Context) error {
	written := lines(h.steps, true)
	c, err := h.bench.Parse(h.draft, lines(h.steps, false)...)
	if err != nil {
		return err
	}
	for {
		effects := effectsOf(c)
		for i := range effects {
			effects[i].checks = slices.DeleteFunc(effects[i].checks, func(n int) bool { return h.waiting(n) == nil })
		}
		effects = slices.DeleteFunc(effects, func(e effect) bool { return len(e.checks) == 0 })
		if len(effects) == 0 {
			return nil
		}
		replayed, err := h.bench.Parse(h.draft, written...)
		if err != nil {
			return err
		}
		h.tried = 0
		drive := func(ctx context.Context, d *runner.Driver) { h.replay(ctx, pause{d: d, c: replayed}, effects) }
		if _, err := h.bench.Run(ctx, h.draft, written, runner.Options{Drive: drive}); err != nil || h.tried == 0 {
			return err
		}
	}
}

func (h *holdBack) replay(ctx context.Context, fresh pause, effects []effect) {
	number := 1
	for _, e := range effects {
		for ; number < e.input; number++ {
			if fresh.d.Step(ctx, number).Verdict != event.Pass {
				return
			}
		}
		p := fresh
		for _, check := range e.checks {
			h.try(ctx, &p, check)
		}
	}
}

// try finds out whether a check holds before its input. A guess that does, or that looks at cells which move by
// themselves, gives way to the first that does neither.
func (h *holdBack) try(ctx context.Context, p *pause, number int) {
	const mostGuesses = 12
	step := h.waiting(number)
	holds := p.holds(ctx, number, p.c.Steps[number-1])
	if ctx.Err() != nil {
		return
	}
	h.tried++
	step.trial = noticed
	if holds {
		step.trial = heldAnyway
	}
	if !h.mayChange || step.Written != "" || !holds && !p.moves(step.Guesses[0]) {
		return
	}
	for i, guess := range step.Guesses[:min(len(step.Guesses), mostGuesses)] {
		other, err := h.bench.Parse(h.draft, "expect: "+guess.Written)
		if i == 0 || err != nil || p.holds(ctx, number, other.Steps[0]) || p.moves(guess) {
			continue
		}
		step.Guesses = step.Guesses[i:]
		step.trial = noticed
		h.changed = true
		return
	}
}

// pause is the time for which one input is held back.
type pause struct {
	d *runner.Driver
	c *cases.Case
	// waited is the longest that a check has been given.
	waited time.Duration
	// moving has the cells that changed in that time.
	moving []screen.Point
}

// holds tries a condition in the place of a step.
func (p *pause) holds(ctx context.Context, number int, check cases.Step) bool {
	// A recording gives a check that took longer than this a deadline of its own.
	const usualWait, lastPaint = 2 * time.Second, 300 * time.Millisecond
	condition, _ := check.Action.(cases.Expect) // effectsOf lists no other
	trueNow := func() (is, known bool) {
		glimpse, known := p.d.Glance(condition)
		return glimpse.True, known
	}
	wait := cmp.Or(check.Timeout, min(p.c.Timeout, usualWait))
	if is, known := trueNow(); known && p.waited >= wait {
		return is
	}
	var screens []*screen.Frame
	for _, check.Timeout = range []time.Duration{min(lastPaint, wait), wait} {
		outcome := p.perform(ctx, number, check)
		if outcome.Verdict == event.Pass {
			return true
		}
		screens = append(screens, outcome.Failure.Screen)
	}
	p.waited = wait
	p.moving = append(p.moving, changedText(screens[0], screens[1])...)
	is, _ := trueNow() // the wait may have been too short to prove it
	return is
}

func (p *pause) perform(ctx context.Context, number int, check cases.Step) event.Outcome {
	trial := *p.c
	trial.Steps = slices.Clone(p.c.Steps)
	trial.Steps[number-1] = check
	p.d.Use(&trial) // if it cannot be, the step that is there is tried
	defer p.d.Use(p.c)
	return p.d.Step(ctx, number)
}

// moves reports whether a guess looks at a cell that moves, or at a number on a row that has one.
func (p *pause) moves(g Guess) bool {
	return slices.ContainsFunc(p.moving, func(at screen.Point) bool {
		return slices.Contains(g.Cells, at) || hasDigit(g.Text) && len(g.Cells) > 0 && g.Cells[0].Row == at.Row
	})
}

func changedText(a, b *screen.Frame) (cells []screen.Point) {
	if a == nil || b == nil {
		return nil
	}
	for row := range b.Size.Rows {
		for col := range b.Size.Cols {
			if at := (screen.Point{Row: row, Col: col}); a.At(at).Text != b.At(at).Text {
				cells = append(cells, at)
			}
		}
	}
	return cells
}

// weaknesses lists the ways in which a proved draft may pass although its inputs did nothing.
func (b Bench) weaknesses(d Draft, steps []Step) (unnoticed []Unnoticed, doubts []string) {
	c, err := b.Parse(d, lines(steps, false)...)
	if err != nil {
		return nil, nil
	}
	effects := effectsOf(c)
	anyChecked := len(c.Oracles) > 0
	for _, e := range effects {
		anyChecked = anyChecked || e.checkedOtherwise
		for _, number := range e.checks {
			switch steps[indexOf(steps, number)].trial {
			case noticed:
				anyChecked = true
			case heldAnyway:
				unnoticed = append(unnoticed, Unnoticed{
					Step: number, Check: c.Steps[number-1].Summary,
					InputStep: e.input, Input: c.Steps[e.input-1].Summary,
				})
			case untried:
				doubts = append(doubts, fmt.Sprintf("step %d could not be tried without its input", number))
			}
		}
	}
	if len(effects) > 0 && !anyChecked {
		return unnoticed, append(doubts, "no check was seen to notice any input")
	}
	return unnoticed, append(doubts, uncheckedInputs(c, effects)...)
}

// uncheckedInputs names the inputs that no check follows. Text that is yet to be entered needs none of its own.
func uncheckedInputs(c *cases.Case, effects []effect) (doubts []string) {
	for i, e := range effects {
		step, isLast := c.Steps[e.input-1], i == len(effects)-1
		unentered := cases.Is[cases.Fill](step) ||
			(cases.Is[cases.Type](step) || cases.Is[cases.Paste](step)) && !strings.HasSuffix(step.Summary, `\n"`)
		if len(e.checks) == 0 && !e.checkedOtherwise && len(c.Oracles) == 0 && (isLast || !unentered) {
			doubts = append(doubts, fmt.Sprintf("no check follows step %d (%s)", e.input, step.Summary))
		}
	}
	return doubts
}

// Weaknesses puts each unnoticed check and each doubt in a line.
func (s Saved) Weaknesses() (lines []string) {
	for _, u := range s.Unnoticed {
		lines = append(lines, fmt.Sprintf("step %d (%s) never noticed that step %d (%s) was left out",
			u.Step, u.Check, u.InputStep, u.Input))
	}
	return append(lines, s.Doubts...)
}
