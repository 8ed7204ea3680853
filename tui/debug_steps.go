package tui

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// This file moves the debugger through a case's steps. Steps count from 0, and the index after the last stands for
// the case's end, with its oracles.

// debugState is what the debugger's target is doing.
type debugState uint8

const (
	debugStarting debugState = iota
	debugWaiting
	debugWorking
	// debugFinished has done the case's end, and debugLost has no target any more.
	debugFinished
	debugLost
)

// progress is how far the debugger's target has come.
type progress struct {
	state debugState
	// done has the verdict of each step so far. It is empty for one that was skipped, or typed by hand.
	done []event.Verdict
	// goal is how many steps are to be done before it waits.
	goal int
	// stopped is what went wrong at the next step, if anything did.
	stopped *event.Outcome
	// strayed says that the program was given something other than the steps.
	strayed bool
	// interrupt ends the step that is under way.
	interrupt context.CancelFunc
}

func (p *debugPage) steps() []cases.Step { return p.edit().Case().Steps }
func (p *debugPage) next() int           { return len(p.done) }

// restart starts the program anew, and does so many steps.
func (p *debugPage) restart(goal int) {
	if p.target != nil {
		p.target.close()
	}
	p.progress = progress{goal: goal}
	p.screen.frames = nil
	p.target = p.w.startTarget(p.project, p.edit().Case(), p.target)
	p.unheard = true
}

func (p *debugPage) started(particulars []string, existing bool) {
	p.existing = existing
	p.particulars = particulars
	p.state = debugWaiting
	p.advance()
}

func (p *debugPage) lost(outcome event.Outcome) {
	p.state = debugLost
	p.stopped = &outcome
}

// runTo does steps until so many are done. It starts over if the target cannot get there from where it is.
func (p *debugPage) runTo(goal int) {
	// An oracle has one reading from before, and so can be tried only once.
	spentOracle := p.stopped != nil && (p.next() == len(p.steps()) || cases.Is[cases.Oracle](p.steps()[p.next()]))
	if goal < p.next() || p.state == debugLost || p.state == debugFinished || spentOracle {
		p.restart(goal)
		return
	}
	p.goal = goal
	p.stopped = nil
	p.advance()
}

func (p *debugPage) advance() {
	if p.state != debugWaiting {
		return
	}
	p.selectStep(p.next())
	if p.next() >= p.goal {
		return
	}
	number, isEnd := p.next()+1, p.next() == len(p.steps())
	interrupted, interrupt := context.WithCancel(context.Background())
	p.state = debugWorking
	p.interrupt = interrupt
	p.target.ask(func(ctx context.Context, d *runner.Driver) debugNews {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(interrupted, cancel)()
		var outcome event.Outcome
		if isEnd {
			outcome = d.Finish(ctx)
		} else {
			outcome = d.Step(ctx, number)
		}
		return func(p *debugPage) { p.stepEnded(outcome) }
	})
}

func (p *debugPage) stepEnded(outcome event.Outcome) {
	p.interrupt()
	p.state = debugWaiting
	switch {
	case outcome.Verdict != event.Pass && outcome.Reason != event.NoBaseline:
		p.stopped = &outcome
		p.goal = p.next()
	case p.next() == len(p.steps()):
		p.state = debugFinished
	default:
		p.done = append(p.done, outcome.Verdict)
	}
	p.advance()
}

// skip goes past the step that went wrong.
func (p *debugPage) skip() {
	p.done = append(p.done, "")
	p.strayed = true
	p.stopped = nil
	p.advance()
}

// adopt turns to another version of the case. The target goes on if it has done nothing that differs there, and
// otherwise starts over. A change at or before the next step is then done, unless it only took a step out. typed
// counts the new steps that the person has already done by hand.
func (p *debugPage) adopt(was *cases.Revision, typed int) {
	now, steps := p.edit(), p.steps()
	first := 0
	for now.SameStep(was, first) {
		first++
	}
	goal := min(p.next(), first)
	if first <= p.next() && len(steps) >= len(was.Case().Steps) {
		goal = min(first+max(typed, 1), len(steps))
	}
	// Oracles go by the numbers of steps, and an if has counted the steps under it.
	numbered := len(now.Case().AllOracles())+len(was.Case().AllOracles()) > 0 ||
		slices.ContainsFunc(was.Case().Steps[p.next():min(p.next()+1, len(was.Case().Steps))], isOptional)
	if first < p.next() || numbered || p.state == debugLost {
		p.startOverUnasked(goal)
		return
	}
	if first == p.next() {
		p.stopped = nil
	}
	p.state = debugWorking
	p.interrupt = func() {}
	p.target.ask(func(_ context.Context, d *runner.Driver) debugNews {
		if !d.Use(now.Case()) {
			return func(p *debugPage) { p.startOverUnasked(goal) }
		}
		return func(p *debugPage) {
			p.state = debugWaiting
			p.done = append(p.done, make([]event.Verdict, typed)...)
			p.goal = goal
			p.advance()
			p.selectStep(max(first, p.next()))
		}
	})
}

func isOptional(s cases.Step) bool { return s.Optional }

// startOverUnasked restarts for the sake of a change. Where the steps act on something of the person's own, they
// must ask for that.
func (p *debugPage) startOverUnasked(goal int) {
	if !p.existing {
		p.restart(goal)
		return
	}
	p.target.close()
	p.progress = progress{state: debugLost, stopped: &event.Outcome{Failure: &event.Failure{
		Observed: "This change needs the steps done again, in a session that was already running.",
	}}}
}
