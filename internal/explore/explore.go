// Package explore gives a terminal program inputs of its own choosing, to find crashes, hangs and dirty exits.
//
// Walkers start the program again and again, and choose each input by what is on the screen. What they learn goes
// into an atlas. When a walk ends badly, an investigator replays it, shrinks it, and writes it as a draft.
package explore

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// The defaults of the options.
const (
	DefaultTime      = time.Minute
	DefaultHangAfter = 20 * time.Second
)

// Options says what to explore, and for how long.
type Options struct {
	// Dir is where the project is looked for, and where a command's paths start and its drafts go.
	Dir string
	// Command is the program and its arguments, or one line for the shell. From is the id of a case to begin with
	// in its place.
	Command []string
	From    string
	// Setup, Size and Here go with a command, as they do in a recording.
	Setup []string
	Size  screen.Size
	Here  bool

	// For is how long new inputs are tried. What has been found by then is still confirmed.
	For time.Duration
	// HangAfter is how long a program may ignore input.
	HangAfter time.Duration
	Seed      uint32
	// MaxFindings, if set, ends the exploration at that many.
	MaxFindings int
	Workers     int
	Unconfined  bool
}

// Kind is a kind of finding.
type Kind string

// The kinds.
const (
	Crash     Kind = "crash"
	Hang      Kind = "hang"
	DirtyExit Kind = "dirty-exit"
)

// Finding is a fault that a draft brings about.
type Finding struct {
	Kind Kind `json:"kind"`
	// Draft is the draft's path, and ID its id.
	Draft string `json:"draft"`
	ID    string `json:"id"`
	// Inputs counts the Steps.
	Inputs  int      `json:"inputs"`
	Steps   []string `json:"steps"`
	Summary string   `json:"summary"`
	// Size is that of the terminal in which the program starts.
	Size screen.Size `json:"size"`
	// Refused is what the confinement had refused on the way, which may be part of the cause.
	Refused []string `json:"refused,omitempty"`
	// Frame is the last screen.
	Frame *screen.Frame `json:"-"`
}

// Aside is something odd that is not shown to be a fault.
type Aside struct {
	Why string `json:"why"`
	// Steps led to it, from a start in a terminal of that Size.
	Steps []string    `json:"steps"`
	Size  screen.Size `json:"size"`
}

// Report is how an exploration stands.
type Report struct {
	Program  string    `json:"program"`
	Findings []Finding `json:"findings"`
	SetAside []Aside   `json:"set_aside"`
	// Screens has each screen after the one from which it was first reached.
	Screens []Screen `json:"screens"`
	// NotRun counts the cases that have no stored run as they are now, so that their screens are not known.
	NotRun int `json:"not_run"`
	// Inputs and Starts count those of the walks, and ExploredMS is how long the walks went on.
	Inputs     int    `json:"inputs"`
	Starts     int    `json:"starts"`
	ExploredMS int64  `json:"explored_ms"`
	Seed       uint32 `json:"seed"`
	Confined   bool   `json:"confined"`
	// Refused has the first few things that the confinement refused.
	Refused []string `json:"refused,omitempty"`
	Notes   []string `json:"notes,omitempty"`

	// Confirming counts the suspicions that are being looked into.
	Confirming int `json:"-"`
	// Live is what one of the walkers sees.
	Live *screen.Frame `json:"-"`
}

// Rate returns the inputs a second.
func (r *Report) Rate() int { return int(int64(r.Inputs) * 1000 / max(r.ExploredMS, 1)) }

// Exploration is safe for concurrent use.
type Exploration struct {
	options Options
	subject *subject
	atlas   *atlas
	pace    pace
	pool    *pool
	// walking ends when no more inputs are to be tried, and finish ends all of the exploration.
	walking context.Context
	finish  context.CancelCauseFunc
	done    chan struct{}
	// hangs and endings hold the suspects. Hangs have a queue of their own, as each takes long to confirm.
	hangs, endings chan outcome

	mu sync.Mutex
	// began and stopped are when the walks did.
	began, stopped time.Time
	verdicts       verdicts
	coverage       coverage
	err            error
}

// errEnough ends an exploration that has done its job.
var errEnough = errors.New("the exploration is over")

// Start tries the program once, and then begins to explore it. The error is a [*StartError] if the program or the
// system is to blame.
func Start(ctx context.Context, options Options) (*Exploration, error) {
	const fewestWorkers, mostSuspects = 4, 16
	options.For = cmp.Or(options.For, DefaultTime)
	options.HangAfter = cmp.Or(options.HangAfter, DefaultHangAfter)
	// A walker spends much of its time waiting for a frame or a timer.
	options.Workers = cmp.Or(options.Workers, max(2*runtime.GOMAXPROCS(0), fewestWorkers))
	subject, err := newSubject(ctx, options)
	if err != nil {
		return nil, err
	}
	e := &Exploration{
		options: options, subject: subject, atlas: newAtlas(subject.size), done: make(chan struct{}),
		hangs: make(chan outcome, mostSuspects), endings: make(chan outcome, mostSuspects), began: time.Now(),
	}
	ctx, e.finish = context.WithCancelCause(ctx)
	var stopWalking context.CancelFunc
	e.walking, stopWalking = context.WithTimeout(ctx, options.For)
	if e.pool, err = e.newPool(); err != nil {
		stopWalking()
		return nil, err
	}
	go func() {
		defer close(e.done)
		defer stopWalking()
		e.run(ctx)
	}()
	return e, nil
}

func (e *Exploration) run(ctx context.Context) {
	var background, investigators sync.WaitGroup
	background.Go(func() { e.finish(e.pool.run(ctx)) })
	background.Go(func() {
		found := coverageOf(context.WithoutCancel(ctx), e.subject.bench.Project)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.coverage = found
	})
	for _, queue := range []chan outcome{e.hangs, e.endings} {
		investigators.Go(func() { e.investigateAll(ctx, queue) })
	}
	<-e.walking.Done()
	e.mu.Lock()
	e.stopped = time.Now()
	e.mu.Unlock()
	e.pool.awaitWalks()
	close(e.hangs)
	close(e.endings)
	investigators.Wait()
	e.finish(errEnough)
	background.Wait()
	if err := context.Cause(ctx); !errors.Is(err, errEnough) {
		e.err = err
	}
}

// Done is closed when the exploration is over, and its processes have ended.
func (e *Exploration) Done() <-chan struct{} { return e.done }

// Err says, after Done, what cut the exploration short, if anything did.
func (e *Exploration) Err() error { return e.err }

// Report returns what has been found so far.
func (e *Exploration) Report() Report {
	r := Report{
		Program: e.subject.name, Seed: e.options.Seed, Confined: !e.options.Unconfined,
		Notes: slices.Clone(e.subject.notes),
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	r.ExploredMS = cmp.Or(e.stopped, time.Now()).Sub(e.began).Milliseconds()
	e.verdicts.describe(&r)
	e.atlas.describe(&r, e.coverage)
	return r
}
