package explore

import (
	"context"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/ptydriver/screen"
)

// coverage says which screens the project's cases reach. It goes by their stored runs, since running a case that
// nobody asked for could do harm.
type coverage struct {
	// cases has the ids of the cases that reach each screen.
	cases  map[string][]string
	notRun int
}

func coverageOf(ctx context.Context, project *cases.Project) coverage {
	found := coverage{cases: map[string][]string{}}
	var latest map[string]history.Past
	if stored, _ := runs.List(project.Root); len(stored) > 0 {
		latest, _ = history.LatestOf(ctx, project.Root) // without it, no case has been run
	}
	byRun := map[string][]string{}
	for _, c := range project.Cases {
		switch past, known := latest[c.ID]; {
		case c.Trigger.Run == nil || c.Trigger.HasSurface():
		case known && past.Hash == c.Hash && len(past.Recordings) > 0:
			byRun[past.Run] = append(byRun[past.Run], c.ID)
		case c.Status != cases.Draft:
			found.notRun++
		}
	}
	for id, ids := range byRun {
		run := runs.At(project.Root, id)
		attempts, _ := run.AttemptsOf(func(id string) bool { return slices.Contains(ids, id) }) // counted below
		for _, id := range ids {
			if len(attempts[id]) == 0 {
				found.notRun++
				continue
			}
			found.add(id, timeline.Replay(run, &attempts[id][0]))
		}
	}
	return found
}

// add takes the screens on which an attempt gave input or ended a step, and leaves out those in between.
func (c *coverage) add(id string, t *timeline.Timeline) {
	var last *screen.Frame
	for i, m := range t.Moments {
		atRest := i == t.Judged || i+1 < len(t.Moments) && (t.Moments[i+1].Input != "" || t.Moments[i+1].Step != m.Step)
		if !atRest || m.Frame == nil || m.Frame == last || m.Source == timeline.CommandSource {
			continue
		}
		last = m.Frame
		if shown := read(m.Frame).id; !slices.Contains(c.cases[shown], id) {
			c.cases[shown] = append(c.cases[shown], id)
		}
	}
}
