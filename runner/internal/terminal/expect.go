package terminal

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

func (t *Terminal) conditionOf(e cases.Expect) (ptydriver.Condition, error) {
	f := t.Workspace.Filler()
	c := condition(e, f, &target.Needs{})
	c.Mask = t.settlingMask(f, cases.Snapshot{Scrollback: e.Scrollback})
	return c, f.Err
}

func (t *Terminal) expect(ctx context.Context, e cases.Expect) (target.Result, error) {
	c, err := t.conditionOf(e)
	if err != nil {
		return target.Result{}, err
	}
	evidence, err := t.session.Expect(ctx, c)
	result := t.takeEvidence(evidence)
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok {
		t.noteMoving(miss.Moving, screen.Rect{})
		evidence.Seen = miss.Seen
	}
	images := asks(&e, func(e *cases.Expect) bool { return !e.Graphic.IsZero() })
	links := asks(&e, func(e *cases.Expect) bool { return e.Link != nil })
	if why := t.whyUnseen(evidence.Seen.Frame, images, links); why != "" {
		return result, verdict.Stop(event.OutputLost, why).Expecting(c.String()).Showing(evidence.Seen)
	}
	if err != nil {
		return result, err
	}
	if evidence.ByDefault {
		t.noteMoving(evidence.Moving, screen.Rect{})
	}
	return result, t.heldByDeath(evidence, c.String()).Err()
}

// Glance says how a condition stands now, with no secret in its words.
func (t *Terminal) Glance(e cases.Expect) ptydriver.Glimpse {
	c, err := t.conditionOf(e)
	if err != nil {
		return ptydriver.Glimpse{Why: t.Record.Secrets.Showable(err.Error())}
	}
	g := t.session.Glance(c)
	g.Why = t.Record.Secrets.Showable(g.Why)
	for i, match := range g.Matches {
		g.Matches[i] = screen.Match{Cells: match.Cells}
	}
	return g
}

// asks reports whether a condition, or one that it negates, has some key.
func asks(e *cases.Expect, has func(*cases.Expect) bool) bool {
	return e != nil && (has(e) || asks(e.Not, has))
}

func (t *Terminal) takeEvidence(evidence ptydriver.Evidence) target.Result {
	if evidence.Basis == ptydriver.OnLasted {
		t.Record.Constrain(verdict.OnlyLasted)
	}
	t.Workspace.Capture(evidence.Groups)
	return target.Result{Basis: evidence.Basis, BasisDetail: evidence.Detail, Frame: evidence.Seen.Frame}
}

// settlingMask leaves of a frame what must be still: all but the masks, and for a snapshot only its
// region. It is nil if that is everything.
func (t *Terminal) settlingMask(f *fill.Filler, s cases.Snapshot) func(*screen.Frame) *screen.Frame {
	masks := f.Masks(slices.Concat(t.Case.Masks, s.Masks))
	if s.Scrollback {
		return func(frame *screen.Frame) *screen.Frame { return withScrollbackLength(golden.Hide(frame, masks)) }
	}
	if place := newReader(s.Within, f).place(); place != nil {
		return func(frame *screen.Frame) *screen.Frame {
			region, _ := place.Find(frame) // without the pane, all of the screen must be still
			return golden.Hide(frame, masks).Crop(region)
		}
	}
	if len(masks) == 0 && s.Region == (cases.Region{}) {
		return nil
	}
	return func(frame *screen.Frame) *screen.Frame { return golden.Hide(frame, masks).Crop(fill.Rect(s.Region)) }
}

// withScrollbackLength adds a row that changes as lines scroll away, even if the screen looks the same.
func withScrollbackLength(frame *screen.Frame) *screen.Frame {
	out := *frame
	length := screen.Row{Cells: screen.CellsOf(strconv.Itoa(frame.Scrollback.Len()), screen.Style{})}
	out.Rows = append(slices.Clip(frame.Rows), length)
	out.Size.Rows++
	return &out
}

// heldByDeath halts on a check that held only because the program had died.
func (t *Terminal) heldByDeath(evidence ptydriver.Evidence, expected string) *verdict.Halt {
	exit := t.session.UnexpectedExit()
	if exit == nil || evidence.Seen.Exit == nil || !evidence.ByDefault && !evidence.CutShort || t.checksExitLater() {
		return nil
	}
	ended := "the program " + exit.Describe()
	h := verdict.Stop(event.UnexpectedExit, ended+", so what it left behind proves nothing")
	switch {
	case evidence.CutShort:
		h = verdict.Stop(event.NotHeld, ended+" before the hold was over")
	case t.session.Crashed():
		h = verdict.Stop(event.Crashed, ended)
	}
	return h.Expecting(expected).Advising(verdict.ExpectTheExit(exit)).Showing(evidence.Seen)
}

// checksExitLater reports whether a step that is still to come expects this program to end.
func (t *Terminal) checksExitLater() bool {
	current := t.Name()
	for _, step := range t.Case.Steps[t.Record.Step:] {
		switch action := step.Action.(type) {
		case cases.Start:
			current = action.As
		case cases.Switch:
			current = action.To
		case cases.Expect:
			if asks(&action, func(e *cases.Expect) bool { return e.Exit != nil }) && !step.Optional &&
				current == t.Name() {
				return true
			}
		}
	}
	return false
}
