package report

import (
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

// command is something that the reader can run in the project's folder.
type command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
}

func (s Source) commands(r *event.Result) (all []command) {
	add := func(purpose, arguments string) {
		all = append(all, command{Purpose: ink.Safe(purpose), Line: ink.Safe("assay " + arguments)})
	}
	if r.Reason == event.ShardMissing {
		return nil
	}
	run := s.RunOf(r.ID)
	add("Run the case again", "run --id "+story.Quote(r.ID)+s.rerunFlags(r))
	if r.Diagnosis != nil && r.Diagnosis.Smallest != nil {
		add("Make it fail again", flake.ReplayCommand(r.ID, r.Diagnosis)+s.rerunFlags(r))
	}
	if bundle := s.Bundles[run.ID]; bundle != "" {
		add("Bring this run to your machine", "import "+story.Quote(bundle))
	}
	if r.Verdict != event.Pass {
		add("See all that was kept", "show "+runs.Short(run.ID)+" "+story.Quote(r.ID))
	}
	for _, c := range r.Snapshots {
		if !c.Reviewable() {
			continue
		}
		purpose := "Approve " + c.Name
		if c.Doubt != "" {
			purpose += ", although " + c.Doubt
		}
		add(purpose, "baseline approve "+story.Quote(c.String())+" --run "+runs.Short(c.Run))
	}
	return all
}

// rerunFlags drive a case as it was driven in the report.
func (s Source) rerunFlags(r *event.Result) (flags string) {
	if s.Flags != nil {
		flags = *s.Flags
	} else if r.Adapter != "" && len(r.Legs) == 0 {
		flags = " --adapter " + story.Quote(r.Adapter)
	}
	if r.Disturbance != nil && r.Diagnosis == nil && !r.Disturbance.Shake.Controls() {
		flags += " --replay " + story.Quote(r.Disturbance.String())
	}
	return flags
}
