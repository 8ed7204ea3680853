package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// inspector keeps the first thing that is wrong with a run's events.
type inspector struct {
	run     runs.Run
	started int
	err     error
}

// inspect reads every event, and makes sure that each path in them stays in the run's own folder,
// or for a baseline, in the project.
func inspect(run runs.Run) error {
	in := &inspector{run: run}
	if err := run.Replay(in.event); errors.Is(err, event.ErrNewer) {
		return fmt.Errorf("its run was %w", event.ErrNewer)
	} else if err != nil || in.started != 1 {
		return errors.New("it is damaged: its events are not those of one run")
	}
	return in.err
}

func (in *inspector) unless(right bool, format string, args ...any) {
	if !right && in.err == nil {
		in.err = fmt.Errorf(format, args...)
	}
}

func (in *inspector) own(paths ...string) {
	for _, p := range paths {
		name, within := strings.CutPrefix(p, path.Join(event.RunsDir, in.run.ID)+"/")
		in.unless(p == "" || within && isFileName(name), "it names %.200q, which is outside it", p)
	}
}

func (in *inspector) event(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		in.started++
		in.unless(e.Run == in.run.ID && (e.Shard == nil || e.Shard.Valid()), "it is damaged: its events are of another run, or of no shard that can be")
	case event.StepFinished:
		in.page(e.Page)
	case event.AttemptFinished:
		in.outcome(&e.Outcome)
	case event.CaseFinished:
		in.outcome(&e.Outcome)
		for i := range e.Attempts {
			in.outcome(&e.Attempts[i].Outcome)
		}
		for i := range e.Legs {
			in.outcome(&e.Legs[i].Outcome)
		}
	}
}

func (in *inspector) page(p *event.Page) {
	if p != nil {
		in.own(p.Picture, p.Before, p.Record)
	}
}

func (in *inspector) outcome(o *event.Outcome) {
	in.unless(slices.Contains(event.Verdicts(), o.Verdict), "it is damaged: %.40q is no verdict", o.Verdict)
	f := cmp.Or(o.Failure, &event.Failure{})
	in.page(f.Page)
	in.own(f.Diff)
	for _, r := range o.Recordings {
		in.unless(isFileName(r.Path), "it names %.200q, which is outside it", r.Path)
	}
	for _, c := range o.Snapshots {
		in.own(c.File)
		hidden := strings.Contains("/"+c.Dir, "/.git/") || strings.Contains("/"+c.Dir, "/"+event.StateDir+"/")
		in.unless(filepath.IsLocal(c.Dir) && path.Base(c.Dir) == golden.DirName && !hidden, "it names %.200q, which is no folder of baselines in the project", c.Dir)
	}
}
