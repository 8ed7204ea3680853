package runner

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
)

// snapshot captures the settled screen as a candidate.
func (a *attempt) snapshot(ctx context.Context, s cases.Snapshot) (done, error) {
	evidence, err := a.await(ctx, ptydriver.Condition{Settled: true})
	if err != nil {
		return done{}, err
	}
	frame := evidence.Seen.Frame
	data, err := json.Marshal(a.secrets.Frame(frame))
	if err != nil {
		return done{}, err
	}
	path := a.run.store.Put(fmt.Sprintf("%d-%d.candidate", a.serial, len(a.outcome.Candidates)+1), data)
	a.outcome.Candidates = append(a.outcome.Candidates, event.Candidate{Name: s.Name, Path: path})
	return done{basis: evidence.Basis, frame: frame, goOn: true}, &halt{reason: event.NoBaseline, failure: event.Failure{
		Expected: fmt.Sprintf("the baseline %s:%s", a.ID, s.Name), Observed: "it has no approved baseline; a candidate was kept", Screen: frame,
	}}
}
