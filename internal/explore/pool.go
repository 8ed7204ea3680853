package explore

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
)

// smallStarts are sizes in which the program is also started, as many read their size only once.
var smallStarts = []screen.Size{{Cols: 30, Rows: 8}, {Cols: 6, Rows: 3}}

// pool starts the program over and over, on several workers. Each start is used for a replay if one is waiting, and
// otherwise for a walk.
type pool struct {
	e *Exploration
	// cases has one for each worker.
	cases []*cases.Case
	lanes map[screen.Size]*lane
	walks atomic.Uint64
	// inWalk is held for reading by each walk.
	inWalk sync.RWMutex
}

// lane is the workers that start the program in one size.
type lane struct {
	jobs    chan func(*visit)
	waiting atomic.Int32
	// nextWalk is when a lane of a small size may walk again. Such a lane has one worker.
	nextWalk time.Time
}

func (e *Exploration) newPool() (*pool, error) {
	p := &pool{e: e, lanes: map[screen.Size]*lane{}}
	add := func(size screen.Size, workers int) error {
		c, err := e.subject.caseAt(size)
		for range workers {
			p.cases = append(p.cases, c)
		}
		p.lanes[size] = &lane{jobs: make(chan func(*visit))}
		return err
	}
	if err := add(e.subject.size, e.options.Workers); err != nil {
		return nil, err
	}
	for _, size := range smallStarts {
		if e.subject.ownSize && p.lanes[size] == nil {
			if err := add(size, 1); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// run goes on until ctx ends, or the program can no longer be started.
func (p *pool) run(ctx context.Context) error {
	const mostRunning = 20
	var failures atomic.Int32
	return p.e.subject.drive(ctx, p.cases, runner.Options{
		Repeat: math.MaxInt32,
		Drive: func(ctx context.Context, d *runner.Driver) {
			size := p.e.subject.size
			if h, ok := d.Take(); ok && p.e.subject.ownSize {
				size = h.Session.Observe().Frame.Size
			}
			h, failed := open(ctx, d, p.cases[0])
			switch {
			case failed == nil:
				p.work(ctx, &visit{Handover: h, pace: &p.e.pace, route: route{size: size}})
				if size == p.e.subject.size {
					failures.Store(0)
				}
			case size != p.e.subject.size:
				<-ctx.Done()
			case failures.Add(1) == mostRunning:
				p.e.finish(failed)
			}
		},
	})
}

func (p *pool) work(ctx context.Context, v *visit) {
	l := p.lanes[v.route.size]
	var mayWalk <-chan time.Time
	if p.e.walking.Err() == nil && l.waiting.Load() == 0 {
		mayWalk = time.After(time.Until(l.nextWalk))
	} else if p.e.walking.Err() == nil { // another worker may take that job
		mayWalk = time.After(max(time.Until(l.nextWalk), 20*time.Millisecond))
	}
	select {
	case <-ctx.Done():
	case job := <-l.jobs:
		job(v)
	case <-mayWalk:
		p.walk(ctx, v, l)
	}
}

func (p *pool) walk(ctx context.Context, v *visit, l *lane) {
	const smallShare, shortestRest = 8, 300 * time.Millisecond
	p.inWalk.RLock()
	defer p.inWalk.RUnlock()
	if p.e.walking.Err() != nil {
		return
	}
	began := time.Now()
	small := v.route.size != p.e.subject.size
	switch s := v.await(ctx, startTime); {
	case s == answered:
		random := rand.New(rand.NewPCG(uint64(p.e.options.Seed), p.walks.Add(1)))
		p.e.walk(ctx, v, random, func() bool { return l.waiting.Load() > 0 })
	case small: // the usual size has been tried, so the size is the cause
		(&walk{visit: v, e: p.e}).follow(ctx, s)
	}
	if small {
		l.nextWalk = time.Now().Add(max(smallShare*time.Since(began), shortestRest))
	}
}

// awaitWalks returns when the walks that have begun are over.
func (p *pool) awaitWalks() {
	p.inWalk.Lock()
	defer p.inWalk.Unlock()
}

// trial says how to replay a route.
type trial struct {
	// patience is how long a stall is watched.
	patience time.Duration
	// paced waits for each answer to be drawn, and at the end for the program to come to rest.
	paced bool
	// late waits for timers up to farHorizon.
	late bool
	// quit, if set, is pressed at the end, to see whether the program still acts on its keys.
	quit *input
	// refusalsCleared is as in a visit.
	refusalsCleared bool
}

// replay gives a route to a fresh start of the program. It also returns the longest time that the program took
// to come back from a stall.
func (p *pool) replay(ctx context.Context, r route, t trial) (o outcome, slowest time.Duration) {
	l := p.lanes[r.size]
	done := make(chan struct{})
	job := func(v *visit) {
		defer close(done)
		o, slowest = v.replay(ctx, r.inputs, t)
	}
	l.waiting.Add(1)
	select {
	case l.jobs <- job:
		l.waiting.Add(-1)
		<-done
	case <-ctx.Done():
		l.waiting.Add(-1)
	}
	if ctx.Err() != nil {
		return outcome{}, 0
	}
	return o, slowest
}

func (v *visit) replay(ctx context.Context, inputs []input, t trial) (o outcome, slowest time.Duration) {
	give := v.give
	if t.paced {
		give = v.giveAndSee
	}
	v.refusalsCleared = t.refusalsCleared
	rested := !t.paced
	for s := v.await(ctx, startTime); ; {
		switch {
		case s == ended:
			return v.ending(), slowest
		case s == stalled:
			began := time.Now()
			o, resumed := v.watchStall(ctx, t.patience)
			if o.kind == "" && time.Since(began) < t.patience {
				slowest = max(slowest, answerTime+time.Since(began))
			}
			if !resumed {
				return o, slowest
			}
			s = answered
		case s == answered && len(inputs) > 0:
			s = give(ctx, inputs[0])
			inputs = inputs[1:]
		case s == answered && !rested:
			s = v.rest(ctx, t.late)
			rested = true
		case s == answered && t.quit != nil:
			began := time.Now()
			if o = v.watchSilence(ctx, *t.quit, t.patience); o.kind == "" {
				slowest = max(slowest, time.Since(began))
			}
			return o, slowest
		default:
			return v.outcome(), slowest
		}
	}
}
