package explore

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// fault is a finding, with what tells it from others.
type fault struct {
	Finding
	outcome
	// culprit is the sort of the last input that matters.
	culprit input
}

// verdicts is what the investigators have decided. The exploration's lock guards it.
type verdicts struct {
	faults []fault
	asides []Aside
	// open counts the suspects that wait or are being looked into, and tries how often each lead has been taken up.
	open  int
	tries map[lead]int
	// slowest is the longest that the program has been seen to work, and then to come back.
	slowest time.Duration
}

// lead is what suspects have in common that are probably one fault.
type lead struct {
	kind Kind
	mark string
	last input
}

func (o outcome) lead() lead {
	if o.exact {
		return lead{kind: o.kind, mark: o.mark}
	}
	return lead{o.kind, o.mark, o.route.last().sort()}
}

func (v *verdicts) describe(r *Report) {
	r.Findings = []Finding{}
	for _, f := range v.faults {
		r.Findings = append(r.Findings, f.Finding)
	}
	r.SetAside = slices.DeleteFunc(append([]Aside{}, v.asides...), func(a Aside) bool {
		return slices.ContainsFunc(v.faults, func(f fault) bool { return strings.HasSuffix(a.Why, f.summary) })
	})
	r.Confirming = v.open
}

// explains reports whether an outcome is taken for a fault that is known. Without a line of source, that goes by
// the input that brought it about, or for a dirty exit by what was left behind. A program may take a few more
// inputs before its hang shows.
func (v *verdicts) explains(o outcome) bool {
	lag := 1
	switch {
	case o.ignored != nil:
		lag = longSilence + 1
	case o.kind == Hang:
		lag = 3
	}
	recent := o.route.inputs[max(len(o.route.inputs)-lag, 0):]
	return slices.ContainsFunc(v.faults, func(f fault) bool {
		sameInput := len(recent) == 0 && len(f.route.inputs) == 0 ||
			slices.ContainsFunc(recent, func(in input) bool { return in.sort() == f.culprit })
		return f.like(o) && (o.exact || sameInput || o.kind == DirtyExit && f.summary == o.summary)
	})
}

// fileName matches the last part of a path, which is new each time if the file is a temporary one.
var fileName = regexp.MustCompile(`/[^/\s]+(?:\s|$)`)

func (e *Exploration) setAside(why string, r route) {
	const mostAsides = 10
	e.mu.Lock()
	defer e.mu.Unlock()
	aside := Aside{Why: why, Steps: stepsOf(r.inputs), Size: r.size}
	same := func(a Aside) bool { return fileName.ReplaceAllString(a.Why, "") == fileName.ReplaceAllString(why, "") }
	switch at := slices.IndexFunc(e.verdicts.asides, same); {
	case at >= 0 && len(aside.Steps) < len(e.verdicts.asides[at].Steps):
		e.verdicts.asides[at] = aside
	case at < 0 && len(e.verdicts.asides) < mostAsides:
		e.verdicts.asides = append(e.verdicts.asides, aside)
	}
}

// suspect takes the outcome of a walk. It never waits: a fault that finds no room will be met again.
func (e *Exploration) suspect(o outcome) {
	const mostTries = 3
	if o.doubt != "" {
		e.setAside(o.doubt, o.route)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	v := &e.verdicts
	if o.kind == "" || v.explains(o) || v.tries[o.lead()] == mostTries {
		return
	}
	queue := e.endings
	if o.kind == Hang {
		queue = e.hangs
	}
	select {
	case queue <- o:
		if v.tries == nil {
			v.tries = map[lead]int{}
		}
		v.tries[o.lead()]++
		v.open++
	default:
	}
}

func (e *Exploration) investigateAll(ctx context.Context, queue <-chan outcome) {
	for o := range queue {
		mayBeSlowWork := o.kind == Hang && o.watched < e.patience(0)
		if ctx.Err() == nil && !e.isKnown(o) && !mayBeSlowWork {
			e.investigate(ctx, o)
		}
		e.mu.Lock()
		e.verdicts.open--
		e.mu.Unlock()
	}
}

func (e *Exploration) isKnown(o outcome) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.verdicts.explains(o)
}

// investigate shrinks a suspect and confirms it.
func (e *Exploration) investigate(ctx context.Context, first outcome) {
	const briefly = 200 * time.Millisecond // enough to tell a stall from an answer
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	t := trial{patience: e.options.HangAfter, quit: first.ignored}
	if first.kind == Hang {
		t.patience = e.patience(briefly)
	}
	again := e.reproduce(ctx, first, &t)
	if !again.like(first) {
		if ctx.Err() == nil && first.kind != Hang {
			e.setAside("a replay did not bring this about again: "+first.summary, first.route)
		}
		return
	}
	if first.kind == Hang { // if it is only slow work, shrinking is a waste
		whole := t
		whole.patience = e.options.HangAfter
		watching.Go(func() {
			if e.replay(ctx, again.route, whole).kind != Hang && e.patience(0) > t.patience {
				stop()
			}
		})
	}
	t.refusalsCleared = true
	shrunk := e.shrink(ctx, again, t)
	if first.kind != Hang {
		shrunk = e.withoutPadding(ctx, shrunk, &t)
	}
	culprit := e.culprit(ctx, &shrunk, t)
	if !e.isKnown(outcome{kind: shrunk.kind, mark: shrunk.mark, exact: shrunk.exact, route: culprit}) {
		e.confirm(ctx, fault{outcome: shrunk, culprit: culprit.last().sort()}, t)
	}
}

// replay also learns how long the program's slow work takes.
func (e *Exploration) replay(ctx context.Context, r route, t trial) outcome {
	o, slowest := e.pool.replay(ctx, r, t)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.verdicts.slowest = max(e.verdicts.slowest, slowest)
	return o
}

// patience returns a time to watch a stall for. It is at least the given one, and above all slow work that is known.
func (e *Exploration) patience(least time.Duration) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return min(max(least, e.verdicts.slowest*3/2), e.options.HangAfter)
}

// reproduce replays a route as fast as can be, and failing that at the pace of a walk, which the trial then keeps.
func (e *Exploration) reproduce(ctx context.Context, first outcome, t *trial) (again outcome) {
	for try := range 3 {
		t.paced = try > 0
		t.late = try > 1 && first.kind != Hang
		if again, _ = e.pool.replay(ctx, first.route, *t); again.like(first) {
			break
		}
	}
	return again
}

func (e *Exploration) shrink(ctx context.Context, o outcome, t trial) outcome {
	const longest = 45 * time.Second
	began := time.Now()
	s := shrinker{
		atOnce: e.options.Workers,
		spent:  func() bool { return ctx.Err() != nil || time.Since(began) > longest },
		fails: func(inputs []input) ([]input, bool) {
			again, _ := e.pool.replay(ctx, o.route.with(inputs), t)
			return again.route.inputs, again.like(o)
		},
	}
	if start := o.route.size; start != e.subject.size { // a fault is easier to believe in the usual window
		resized := slices.Insert(slices.Clone(o.route.inputs), 0, input{action: resize, size: start})
		if again, _ := e.pool.replay(ctx, route{e.subject.size, resized}, t); again.like(o) {
			o = again
		}
	}
	o.route = o.route.with(s.shrink(o.route.inputs))
	return o
}

// withoutPadding drops the last inputs if they only pass the time until a timer brings the fault about.
func (e *Exploration) withoutPadding(ctx context.Context, o outcome, t *trial) outcome {
	waiting := *t
	waiting.paced = true
	waiting.late = true
	for len(o.route.inputs) > 0 {
		again, _ := e.pool.replay(ctx, o.route.with(o.route.inputs[:len(o.route.inputs)-1]), waiting)
		if !again.like(o) {
			break
		}
		o = again
		*t = waiting
	}
	return o
}

// culprit returns the route up to the last input that matters. After the input that causes a hang, any key at all
// may be needed to show it. Such keys become one that a mended program is likely to ignore.
func (e *Exploration) culprit(ctx context.Context, o *outcome, t trial) route {
	inputs := slices.Clone(o.route.inputs)
	n := len(inputs)
	for ; n > 1 && o.kind == Hang; n-- {
		inputs[n-1] = pressing("f12")
		if again, _ := e.pool.replay(ctx, o.route.with(inputs), t); !again.like(*o) {
			break
		}
		o.route = o.route.with(slices.Clone(inputs))
	}
	return o.route.with(o.route.inputs[:n])
}

// confirm replays a fault with full patience, and then records it.
func (e *Exploration) confirm(ctx context.Context, f fault, t trial) {
	t.patience = e.options.HangAfter
	proved := make(chan proof, 1)
	go func() { proved <- e.subject.prove(ctx, f.outcome, t) }()
	final := e.replay(ctx, f.route, t)
	p := <-proved
	switch {
	case ctx.Err() != nil:
	case final.doubt != "":
		e.setAside(final.doubt, f.route)
	case f.kind == Hang && !final.like(f.outcome): // slow work
	case !final.like(f.outcome):
		e.setAside("a replay did not bring this about every time: "+f.summary, f.route)
	case p.doubt != "":
		e.setAside(p.doubt+": "+final.summary, f.route)
	default:
		f.outcome = final
		e.record(f, p)
	}
}

func (e *Exploration) record(f fault, p proof) {
	e.mu.Lock()
	defer e.mu.Unlock()
	v := &e.verdicts
	if most := e.options.MaxFindings; most > 0 && len(v.faults) == most {
		return
	}
	var err error
	if f.Finding, err = e.subject.save(f.outcome, p); err != nil {
		e.finish(err)
		return
	}
	if v.faults = append(v.faults, f); len(v.faults) == e.options.MaxFindings {
		e.finish(errEnough)
	}
}
