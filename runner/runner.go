// Package runner turns cases into verdicts and a stream of events.
//
// Importing it lets the binary act as its own process keeper: a small helper
// that the runner starts, one per worker, to own and end each case's processes.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/revision"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/store"
	"github.com/assay/assay/runner/pilot"
)

// Options says how to run. The zero Options runs each case once, on as many
// workers as there are processors.
type Options struct {
	Workers int
	// Repeat runs each case this many times, one after another.
	Repeat int
	// Retries is how many more attempts a case that does not pass may have. A
	// pass on a retry is a disagreement, and so is not a pass.
	Retries int
	// Pause is left between a case's attempts.
	Pause time.Duration
	// Adapters replace each case's own. With several, a case runs on each that is for its
	// kind of target.
	Adapters []string
	// Endpoint replaces each case's trigger.endpoint.
	Endpoint string
	// Observe adds observers, and Escalate turns escalation on, for every case.
	Observe  []string
	Escalate bool
	// NoDiagnostics turns the collection of phases off.
	NoDiagnostics bool
	// AdapterRoot is where plug-ins are started and Node's packages are looked for, if that is
	// not the project's root.
	AdapterRoot string
	// Strict makes a case whose requires are unmet blocked, and counts it.
	Strict bool
	// Screens asks for event.Screen events.
	Screens bool
	// Experiment, if set, chooses each case's attempts in place of Repeat and Retries,
	// and says what they show. Cases then run one at a time.
	Experiment func(*Lab) *event.Diagnosis
	// Disturbs says that the experiment will, which an existing session refuses.
	Disturbs bool
	// Replay, if set, disturbs every attempt of an ordinary run, in place of each case's own replay.
	Replay *event.Disturbance
	// HoldAtStart holds each attempt before its first step, and HoldOnFailure at a step
	// that goes wrong; see [Run.Hold].
	HoldAtStart, HoldOnFailure bool
	// HandOver holds an attempt whose act step ends early, so that a person can go on.
	HandOver bool
	// Pilot, if set, decides every act and judge step in place of the case's model.
	Pilot pilot.Pilot
	// Shard says which part of a suite the cases are, for the report.
	Shard *event.Shard
	// Notices are told as the run starts, and kept in its report.
	Notices []string
	// Cover is a folder, given in full, for Go programs to write their coverage to. The project's build
	// then builds them for that.
	Cover string
	// Unstored keeps nothing of the run: no evidence, history or candidates.
	Unstored bool
	// Take, if set, gets each attempt's terminal in place of the steps, until it returns. The
	// attempt cannot pass, and the run is unstored.
	Take func(context.Context, Handover)
	// Drive, if set, chooses which steps each attempt performs, until it returns. The attempt cannot pass, and
	// the run is unstored.
	Drive func(context.Context, *Driver)
	// Env is the caller's environment. If it is nil, this process's is used.
	Env []string
}

// Run is a run in progress.
type Run struct {
	id      string
	project *cases.Project
	options Options
	caller  sandbox.Env
	chooser chooser
	// secretNames holds every name that any case lists as a secret.
	secretNames []string
	plans       []*plan
	store       *store.Run
	scratch     *sandbox.Scratch
	// trouble is what blocks every case, if anything does.
	trouble *refusal
	// attempts numbers the attempts, for their files.
	attempts atomic.Int64

	holdOnFailure atomic.Bool

	in, out *queue
}

// Start begins to run cases of a project. When ctx ends, the run is interrupted:
// running cases are cleaned up, and the stream still ends in order.
//
// The error is for options that make no sense; whatever goes wrong later is a
// verdict or a notice.
func Start(ctx context.Context, project *cases.Project, selected []cases.Selected, options Options) (*Run, error) {
	r, err := newRun(ctx, project, selected, options)
	if err != nil {
		return nil, err
	}
	go r.run(ctx)
	return r, nil
}

func newRun(ctx context.Context, project *cases.Project, selected []cases.Selected, options Options) (*Run, error) {
	ch, err := newChooser(ctx, project, options)
	if err != nil {
		return nil, err
	}
	if options.Workers < 0 || options.Repeat < 0 || options.Retries < 0 {
		return nil, errors.New("workers, repeats and retries cannot be negative")
	}
	if options.Workers == 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	if options.Experiment != nil {
		options.Workers = 1
	}
	options.Unstored = options.Unstored || options.Take != nil || options.Drive != nil
	if options.Drive != nil {
		selected = ownCopies(selected)
	}
	if options.Cover != "" {
		if err := os.MkdirAll(options.Cover, 0o755); err != nil {
			return nil, err
		}
	}
	r := &Run{project: project, options: options, chooser: ch, caller: ch.host.Env, in: newQueue(), out: newQueue()}
	r.holdOnFailure.Store(options.HoldOnFailure)
	r.secretNames = project.Secrets()
	for _, c := range selected { // which need not be among the project's
		r.secretNames = append(r.secretNames, c.Secrets...)
		r.plans = append(r.plans, r.newPlan(c))
	}
	slices.Sort(r.secretNames)
	r.secretNames = slices.Compact(r.secretNames)
	return r, nil
}

// Code returns a digest of a project's files as they are now, or "" if that cannot be told; see
// [event.RunStarted].
func Code(ctx context.Context, root string) string {
	_, code := revision.Of(ctx, root)
	return code
}

// Next waits for the events that have come since the last call. After the last
// of them it returns nil. A caller that is slow holds nothing up, and misses
// only screens.
func (r *Run) Next() []event.Event { return r.out.take() }

// Wait passes every event to handle, which may be nil, and returns the report.
func (r *Run) Wait(handle func(event.Event)) event.Report {
	var tally event.Tally
	for events := r.Next(); events != nil; events = r.Next() {
		for _, e := range events {
			tally.Add(e)
			if handle != nil {
				handle(e)
			}
		}
	}
	return tally.Report()
}

// Cancel interrupts one case, whether it is running or still to run.
func (r *Run) Cancel(id string) { r.planFor(id).cancel() }

// planFor returns a case's plan, or one that nothing heeds if the run has no such case.
func (r *Run) planFor(id string) *plan {
	if i := slices.IndexFunc(r.plans, func(p *plan) bool { return p.ID == id }); i >= 0 {
		return r.plans[i]
	}
	return &plan{cancel: func() {}}
}

func (r *Run) emit(e event.Event) { r.in.put(e) }

func (r *Run) evidence() evidence.Run {
	return evidence.Run{
		ID: r.id, Project: r.project, Store: r.store, Emit: r.emit,
		KeepEvents: r.options.Experiment != nil, NoDiagnostics: r.options.NoDiagnostics,
	}
}

func (r *Run) notice(format string, args ...any) {
	r.emit(event.Notice{Message: fmt.Sprintf(format, args...)})
}

func (r *Run) run(ctx context.Context) {
	began := time.Now()
	r.id = store.NewID(began)
	started := event.RunStarted{Version: event.Version, Run: r.id, Time: began.UTC(), Cases: make([]event.CaseInfo, len(r.plans))}
	var err error
	if r.scratch, err = sandbox.NewScratch(); err != nil {
		r.trouble = &refusal{
			event.SystemRefused, event.Failure{Observed: "cannot make a temporary folder: " + err.Error()},
		}
	} else {
		r.chooser.host.Scratch = r.scratch.Dir()
	}
	for i, p := range r.plans {
		started.Cases[i] = r.decide(p).legs[0].info
	}
	started.Revision, started.Code = revision.Of(ctx, r.project.Root)
	started.Stress = r.options.Experiment != nil
	started.Shard = r.options.Shard
	r.emit(started)
	for _, message := range r.options.Notices {
		r.notice("%s", message)
	}
	if !r.options.Unstored {
		if r.store, err = store.Create(r.project.Root, started.Run); err != nil {
			r.emit(event.Notice{Message: "this run's evidence is not stored: " + err.Error(), Unstored: true})
		}
	}
	go r.relay()

	results := r.runCases(ctx)
	r.emit(event.RunFinished{Verdict: event.Overall(results), DurationMS: time.Since(began).Milliseconds(), Interrupted: ctx.Err() != nil})
	r.in.close()
}

// runCases returns each case's verdict and whether it counts, and no more, so
// that a long run does not hold on to every failure's screen.
func (r *Run) runCases(ctx context.Context) []event.Result {
	if r.trouble == nil {
		defer func() {
			if err := r.scratch.Close(); err != nil {
				r.notice("could not remove the temporary folder: %v", err)
			}
		}()
		r.trouble = r.build(ctx)
	}
	results := make([]event.Result, len(r.plans))
	covered := countersIn(r.options.Cover)
	defer r.chooser.set.Close()
	queue := newSchedule(r.plans)
	var workers sync.WaitGroup
	for range min(r.options.Workers, len(r.plans)) {
		workers.Go(func() {
			w := &worker{run: r}
			defer w.close()
			for i, more := queue.take(); more; i, more = queue.take() {
				result := w.runCase(ctx, r.plans[i])
				queue.done(i)
				results[i].Verdict = result.Verdict
				results[i].Counted = result.Counted
				r.emit(event.CaseFinished{Result: result})
			}
		})
	}
	workers.Wait()
	if dir := r.options.Cover; dir != "" && r.trouble == nil && len(r.plans) > 0 && countersIn(dir) == covered {
		r.notice("no coverage was written: a target must be built with go build -cover, and must exit by itself")
	}
	return results
}

// relay stores events and then passes them on, away from the workers. What a
// consumer has seen is on disk.
func (r *Run) relay() {
	// Events gather for a moment, as it slows a worker down to wake this goroutine for each.
	const gather = 3 * time.Millisecond
	defer r.out.close()
	defer r.store.Close()
	warned := false
	for events := r.in.take(); events != nil; events = r.in.take() {
		for _, e := range events {
			if _, passing := e.(event.Screen); !passing {
				r.store.Append(e)
			}
		}
		r.store.Flush()
		if err := r.store.Err(); err != nil && !warned {
			warned = true
			notice := event.Notice{Message: "some of this run's evidence is not stored: " + err.Error(), Unstored: true}
			at := 0 // before any result whose evidence it is about
			if _, first := events[0].(event.RunStarted); first {
				at = 1
			}
			events = slices.Insert(events, at, event.Event(notice))
		}
		r.out.put(events...)
		if _, last := events[len(events)-1].(event.RunFinished); !last {
			time.Sleep(gather)
		}
	}
}
