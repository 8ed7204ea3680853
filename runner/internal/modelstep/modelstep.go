// Package modelstep performs the act and judge steps. The loop that talks to the model is in the package
// goal. Each deed that it permits becomes a plain step here, and is performed as any other.
package modelstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
	"github.com/assay/assay/runner/internal/workspace"
	"github.com/assay/assay/runner/pilot"
)

// Loop is what a model's step needs of the attempt that it is in.
type Loop interface {
	Perform(ctx context.Context, step cases.Step) (target.Result, error)
	// NoteInput tells every target that a tool is about to run.
	NoteInput(ctx context.Context)
	// Lost halts if what hosts a terminal has gone.
	Lost() *verdict.Halt
	// HoldIfAsked waits while a person holds the attempt, and reports whether one did.
	HoldIfAsked(ctx context.Context, why string) bool
}

// Step is one act or judge step in progress. It implements [goal.Stage].
type Step struct {
	loop      Loop
	record    *evidence.Record
	workspace *workspace.Workspace
	step      cases.Step
	// act is what an act step allows. For a judge step it is zero.
	act   cases.Act
	grant target.Grant
	scene target.Scene
	task  goal.Task

	sight   goal.Sight
	foundBy event.Level
}

// New fills a model's step in, for the target that it is on.
func New(
	ctx context.Context, step cases.Step, on target.Target, loop Loop, record *evidence.Record, w *workspace.Workspace,
) (s *Step, err error) {
	s = &Step{loop: loop, record: record, workspace: w, step: step}
	switch action := step.Action.(type) {
	case cases.Act:
		s.act = action
		s.grant = target.Grant{Pixels: action.Pixels, Origins: action.Origins}
	case cases.Judge:
		s.grant = target.Grant{Judging: true, Pixels: step.OnPage, Hidden: action.Masks}
	}
	s.scene, err = on.Scene(ctx, s.grant)
	if err != nil {
		return nil, err
	}
	s.task, err = s.writeTask()
	return s, err
}

// Run lets a pilot do the step. name is what reports call the pilot.
func (s *Step) Run(ctx context.Context, p pilot.Pilot, name string) (target.Result, error) {
	done := event.Goal{Step: s.record.Step, Model: s.record.Secrets.Whole(name)}
	err := goal.Run(ctx, s.task, p, s, &done)
	done.Values = s.valuesIn(done.Moves)
	s.record.Outcome.Goals = append(s.record.Outcome.Goals, done)
	var ledger []byte
	for _, m := range done.Moves {
		ledger = fmt.Appendln(ledger, m)
	}
	result := target.Result{Logs: verdict.Tail("what the model did", ledger), FoundBy: s.foundBy, GoOn: done.Objected}
	if err == nil {
		return result, nil
	}
	h := verdict.Of(err, event.ModelFailed)
	if ending, early := errors.AsType[*goal.Ending](err); early {
		h.Reason = ending.Reason
		h.HandOver = !s.grant.Judging
	}
	h.Failure.Logs = append(h.Failure.Logs, result.Logs...)
	return result, h
}

// Look implements goal.Stage.
func (s *Step) Look(ctx context.Context) (_ goal.Sight, err error) {
	s.sight, err = s.scene.Look(ctx)
	if h := cmp.Or(s.loop.Lost(), verdict.Of(err, event.Internal)); h != nil {
		return s.sight, h
	}
	if s.grant.Judging && (s.sight.Unavailable != "" || s.grant.Pixels && s.sight.Picture == nil) {
		why := cmp.Or(s.sight.Unavailable, surface.ErrWithheld.Error())
		return s.sight, verdict.Stop(event.ViewPartial, "there is nothing to show the model: "+why)
	}
	return s.sight, nil
}

// Hold implements goal.Stage.
func (s *Step) Hold(ctx context.Context) bool {
	return s.loop.HoldIfAsked(ctx, fmt.Sprintf("in step %d, before the model's next call", s.record.Step))
}

// Redact implements goal.Stage.
func (s *Step) Redact(text string) string { return s.record.Secrets.Showable(text) }

// Moved implements goal.Stage.
func (s *Step) Moved(m event.Move) {
	s.record.Emit(event.Moved{Ref: s.record.Ref, Step: s.record.Step, Move: m})
}
