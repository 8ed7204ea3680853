// Package flake reproduces a flaky case and names its cause, from what its attempts show and
// from nothing else about it.
package flake

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// DefaultAttempts is how many undisturbed attempts a stress run makes unless told.
const DefaultAttempts = 20

// Options says how to stress a case.
type Options struct {
	// Attempts is the size of the control. Each way of shaking gets a quarter as many, and at
	// least 8.
	Attempts  int
	UntilFail bool
	Shake     bool
	Seed      uint32
	// Replay, if set, disturbs every attempt in this one way, and nothing else is tried.
	Replay *event.Disturbance
}

// NewSeed returns a seed at random, short enough to type again.
func NewSeed() uint32 { return rand.Uint32N(1 << 20) }

// Experiment returns the experiment for runner.Options, for the project at root.
func Experiment(root string, options Options) func(*runner.Lab) *event.Diagnosis {
	return func(l *runner.Lab) *event.Diagnosis {
		s := newStress(l, l.Case, runs.At(root, l.Run), options)
		s.root = root
		if options.Shake {
			s.known = storedFailures(root, l.Case.ID)
		}
		return s.experiment()
	}
}

func newStress(l lab, c *cases.Case, run runs.Run, options Options) *stress {
	return &stress{
		Options: options, lab: l, c: c, run: run, random: rand.New(rand.NewPCG(uint64(options.Seed), 1)),
	}
}

// lab makes attempts; see [runner.Lab].
type lab interface {
	Try(*event.Disturbance) []runner.Trial
	TryAmended(cases.Amendment, *event.Disturbance) ([]runner.Trial, error)
	Others() []string
	Stopped() bool
}

// stress is one case's experiment.
type stress struct {
	Options
	lab    lab
	c      *cases.Case
	root   string
	run    runs.Run
	random *rand.Rand

	// known are the signatures of the case's stored failures.
	known []string

	control sample
	// obvious is a diagnosis that the control gives by itself, and that no slow search could better.
	obvious *event.Diagnosis
	// watched is a pass whose system calls were watched.
	watched *runs.Attempt
	// remarks are for the diagnosis, whatever its cause.
	remarks []string
	shaken  []*condition
	// all holds every attempt, but for those with longer deadlines and those that were only watched.
	all sample
}

// sample is some attempts.
type sample []*runs.Attempt

func (s sample) where(keep func(*runs.Attempt) bool) sample {
	return slices.DeleteFunc(slices.Clone(s), func(a *runs.Attempt) bool { return !keep(a) })
}

func (s sample) passes() sample {
	return s.where(func(a *runs.Attempt) bool { return a.Verdict == event.Pass })
}
func (s sample) failures() sample {
	return s.where(func(a *runs.Attempt) bool { return a.Verdict != event.Pass })
}

func (s *stress) try(d *event.Disturbance) sample {
	made := s.tryAside(d)
	if d == nil || !d.Patient {
		s.all = append(s.all, made...)
	}
	return made
}

// tryAside makes attempts that do not count among the case's passes and failures.
func (s *stress) tryAside(d *event.Disturbance) (made sample) {
	for _, trial := range s.lab.Try(d) {
		a := &runs.Attempt{}
		for _, e := range trial.Events {
			a.Add(e)
		}
		made = append(made, a)
	}
	return made
}

// done reports whether no more attempts should be made to look for a failure.
func (s *stress) done() bool { return s.lab.Stopped() || s.UntilFail && len(s.all.failures()) > 0 }

func (s *stress) experiment() *event.Diagnosis {
	for i := 0; i < s.Attempts && !s.lab.Stopped(); i++ {
		made := s.try(s.Replay)
		s.control = append(s.control, made...)
		if s.UntilFail && len(made.failures()) > 0 {
			break
		}
	}
	if s.Shake && s.Replay == nil && len(s.control.where(func(a *runs.Attempt) bool { return len(a.Steps) > 0 })) > 0 {
		s.noteObvious()
		s.tryEachWay()
	}
	if len(s.all) == 0 {
		return nil
	}
	d := s.diagnose()
	s.restoreState()
	d.Evidence = append(d.Evidence, s.remarks...)
	d.Seed = s.Seed
	if d.Smallest != nil {
		d.Replay = d.Smallest.String()
	}
	d.Clusters = clusters(s.all.failures())
	d.Conditions = []event.Condition{{Shake: event.Undisturbed, Attempts: len(s.control), Failures: len(s.control.failures())}}
	if s.Replay != nil {
		d.Conditions[0].Shake = s.Replay.Shake
	}
	for _, c := range s.shaken {
		if c.left > 0 {
			d.Evidence = append(d.Evidence,
				fmt.Sprintf("there was no time to hold %d more of its system calls", c.left))
		}
		d.Conditions = append(d.Conditions, event.Condition{
			Shake: c.shake(), Attempts: len(c.tried), Failures: len(c.tried.failures()),
			Matters: c.matters(), Skipped: c.skipped,
		})
	}
	return d
}

// clusters counts failures by signature, the commonest first.
func clusters(failures sample) []event.Cluster {
	var all []event.Cluster
	for _, a := range failures {
		i := slices.IndexFunc(all, func(c event.Cluster) bool { return c.Signature == a.Signature() })
		if i < 0 {
			i = len(all)
			all = append(all, event.Cluster{Signature: a.Signature()})
		}
		all[i].Count++
	}
	slices.SortStableFunc(all, func(a, b event.Cluster) int { return b.Count - a.Count })
	return all
}
