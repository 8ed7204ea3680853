package bundle

import (
	"errors"
	"os"
	"slices"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// Imported is what came of one bundle.
type Imported struct {
	Run     string        `json:"run"`
	Verdict event.Verdict `json:"verdict"`
	Cases   int           `json:"cases"`
	// Revision is the commit that it ran on, if there was one.
	Revision string `json:"revision,omitempty"`
	// Candidates counts those that were queued. Known says that the project had the run already.
	Candidates int  `json:"candidates"`
	Known      bool `json:"known,omitempty"`
}

// Import adds the runs of some bundles to the project at root, and queues their candidates. If any is
// refused, none is imported.
func Import(root string, paths ...string) (all []Imported, err error) {
	state, err := runs.MakeState(root)
	if err != nil {
		return nil, err
	}
	landing, err := os.MkdirTemp(state, "import")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(landing)) }()
	unpacked := make([]runs.Run, len(paths))
	for i, path := range paths {
		if unpacked[i], err = Unpack(path, landing); err != nil {
			return nil, err
		}
	}
	for _, run := range unpacked {
		one, err := adopt(root, run)
		if err != nil {
			return all, err
		}
		all = append(all, one)
	}
	return all, nil
}

func adopt(root string, unpacked runs.Run) (Imported, error) {
	run, queue := runs.At(root, unpacked.ID), golden.Queue{Root: root}
	_, missing := os.Stat(run.Dir)
	if missing != nil {
		if err := os.Rename(unpacked.Dir, run.Dir); err != nil {
			return Imported{}, err
		}
	}
	report, err := run.Report()
	waiting, listErr := queue.List()
	done := Imported{Run: run.ID, Verdict: report.Verdict, Cases: len(report.Cases), Revision: report.Revision, Known: missing == nil}
	err = errors.Join(err, listErr)
	for _, result := range report.Cases {
		for _, c := range result.Snapshots {
			newer := slices.ContainsFunc(waiting, func(w golden.Candidate) bool { return queue.Ref(w) == queue.Ref(c) && w.Time.After(c.Time) })
			if err == nil && c.Reviewable() && !newer && !golden.Load(queue.Ref(c)).Holds(c) {
				done.Candidates, err = done.Candidates+1, queue.Propose(c)
			}
		}
	}
	return done, err
}
