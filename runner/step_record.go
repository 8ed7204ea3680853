package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// keepsSteps reports whether a step is of a screen that is driven from outside, where each keeps
// its pictures and a record.
func (a *attempt) keepsSteps(step cases.Step) bool {
	return a.run.store != nil && step.OnPage && step.Kind != "run" && step.Kind != "oracle" && a.adapterInfo.Plane >= event.D3
}

// awaitEffect gives an action a moment to show, for its picture.
func (a *attempt) awaitEffect(ctx context.Context, step cases.Step) {
	if step.Kind != "expect" && step.Kind != "snapshot" && !step.UsesModel() {
		a.page.session.Linger(ctx, 100*time.Millisecond)
	}
}

// keepRecord stores a step's record, and names that and the picture before in its event.
func (a *attempt) keepRecord(step event.Step, finished *event.StepFinished, before string) {
	finished.Page.Before = before
	record := event.StepRecord{
		Version: event.Version, Ref: a.ref, Adapter: a.info.Adapter, Step: step, Verdict: finished.Verdict, Basis: finished.Basis,
		FoundBy: finished.FoundBy, Points: a.page.session.Points, Before: before, After: finished.Page.Picture,
	}
	if data, err := json.MarshalIndent(record, "", " "); err == nil {
		finished.Page.Record = a.keepFile(fmt.Sprintf("%d-step%d.json", a.serial, step.Number), append(data, '\n'))
	}
}
