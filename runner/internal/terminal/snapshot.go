package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

func snapshotNeeds(n *target.Needs, s cases.Snapshot) {
	n.AddIf(s.Image, backend.Pixels)
	n.AddIf(!s.Of.IsZero(), backend.Structure)
	n.AddIf(s.Region != cases.Region{} || !s.Within.IsZero() || s.NoStyles || s.NoCursor, backend.Cells)
	n.AddIf(s.Scrollback, backend.Scrollback)
	maskNeeds(n, s.Masks)
}

func maskNeeds(n *target.Needs, masks []cases.Mask) {
	for _, m := range masks {
		n.Find(m.Element)
		n.AddIf(m.Area != cases.Area{}, backend.Pixels)
		n.AddIf(m.Region != cases.Region{}, backend.Cells)
	}
}

// framing is how one snapshot step turns a screen into a snapshot.
type framing struct {
	region screen.Rect
	// place, if set, gives the region on each frame.
	place   *ptydriver.Place
	masks   []golden.Mask
	secrets *redact.Redactor
	step    cases.Snapshot
	// cutLines says that a resize cuts lines only because of an older baseline.
	cutLines bool
}

// on returns the framing with its region where the place is on a frame.
func (f framing) on(frame *screen.Frame) (_ framing, err error) {
	if f.place != nil && frame != nil {
		f.region, err = f.place.Find(frame)
	}
	return f, err
}

func (f framing) fits(frame *screen.Frame) bool {
	_, on := f.region.Clip(frame.Size)
	return on
}

// take makes a snapshot of a frame, with secrets masked too.
func (f framing) take(frame *screen.Frame) *golden.Snapshot {
	masks := slices.Clone(f.masks)
	if f.step.Scrollback {
		masks = movedDown(masks, frame.Scrollback.Len())
		frame = frame.WithScrollback()
	}
	safe := f.secrets.Frame(frame)
	for y := 0; safe != frame && y < safe.Size.Rows; y++ {
		for x := range safe.Size.Cols {
			if at := (screen.Point{Row: y, Col: x}); safe.At(at).Text == redact.Dot && frame.At(at).Text != redact.Dot {
				masks = append(masks, golden.Mask{Region: &screen.Rect{Row: y, Col: x, Rows: 1, Cols: 1}})
			}
		}
	}
	taken := golden.OfScreen(f.secrets.Links(frame), f.region, masks)
	if f.step.NoStyles {
		taken = taken.WithoutStyles()
	}
	if f.step.NoCursor {
		taken = taken.WithoutCursor()
	}
	if f.cutLines {
		taken = taken.OnOldTerminal()
	}
	return taken
}

// movedDown keeps the masks' regions on the screen, when there are rows above it.
func movedDown(masks []golden.Mask, rows int) []golden.Mask {
	for i, m := range masks {
		if m.Region != nil && m.Region.Row >= 0 {
			masks[i].Region = new(*m.Region)
			masks[i].Region.Row += rows
		}
	}
	return masks
}

func (t *Terminal) snapshot(ctx context.Context, s cases.Snapshot) (target.Result, error) {
	filler := t.Workspace.Filler()
	mask := t.settlingMask(filler, s)
	masks, err := t.Workspace.SnapshotMasks(s)
	if err := cmp.Or(filler.Err, err); err != nil {
		return target.Result{}, err
	}
	f := framing{
		region: fill.Rect(s.Region), masks: masks, secrets: t.Record.Secrets, step: s,
		cutLines: t.old && resizes(t.Case),
	}
	if f.place = newReader(s.Within, filler).place(); f.place != nil {
		if _, err := t.session.Expect(ctx, ptydriver.Condition{Place: f.place}); err != nil {
			return target.Result{}, err
		}
	}
	baseline := golden.Load(evidence.BaselineOf(t.Case, s.Name))
	shot, err := t.session.Capture(ctx, mask, t.matcher(f, baseline))
	result := t.takeEvidence(shot.Evidence)
	miss, _ := errors.AsType[*ptydriver.Miss](err)
	switch {
	case miss != nil && miss.Cause == ptydriver.StillDrawing && len(miss.Moving) > 0 && f.place == nil:
		return result, neverSettled(miss, f, baseline)
	case err != nil:
		return result, err
	}
	if h := t.heldByDeath(shot.Evidence, "the baseline "+baseline.String()); h != nil {
		return result, h
	}
	if seen := shot.Seen; seen.Frame == nil {
		if slices.ContainsFunc(masks, func(m golden.Mask) bool { return m.Region != nil }) {
			t.Record.Constrain(verdict.CellMaskUnused)
		}
		return result.Despite(t.Record.CompareText(s.Name, seen.Output, seen.Dropped == 0, masks))
	}
	return result.Despite(t.compareScreen(s.Name, f, shot))
}

// matcher returns the test of whether a screen is worth keeping, or a better one may come.
func (t *Terminal) matcher(f framing, baseline *golden.Baseline) func(ptydriver.Observation) bool {
	if frame := t.device.Observe().Frame; frame == nil || !f.fits(frame) {
		return func(ptydriver.Observation) bool { return true }
	}
	return func(seen ptydriver.Observation) bool {
		placed, err := f.on(seen.Frame)
		if err != nil {
			return false
		}
		outcome, _ := baseline.Judge(placed.take(seen.Frame))
		return outcome == golden.Matched
	}
}

func (t *Terminal) compareScreen(name string, f framing, shot ptydriver.Shot) *verdict.Halt {
	frame := shot.Seen.Frame
	f, err := f.on(frame)
	if err != nil {
		return verdict.Stop(event.LayoutUnclear, err.Error()).Showing(shot.Seen)
	}
	if !f.fits(frame) {
		return verdict.Stop(event.NoCheck, "its region is outside the "+frame.Size.String()+" screen")
	}
	if f.step.Scrollback && frame.Scrollback.Dropped() {
		return verdict.Stop(event.OutputLost,
			fmt.Sprintf("more than %d lines have scrolled away, and the first were not kept", screen.ScrollbackRows))
	}
	if why := t.whyUnseen(frame, !t.old, !t.old); why != "" {
		return verdict.Stop(event.OutputLost, why)
	}
	if frame.Modes.Has(screen.ImageUnseen) {
		t.Record.Constrain(verdict.ImagesIgnored)
	}
	h := t.Record.Compare(name, f.take(frame))
	if h == nil || h.Reason == event.BaselineDamaged {
		return h
	}
	h.Failure.Screen = frame
	if h.Reason != event.NoCheck {
		t.weighShot(shot, f.region, h)
	}
	return h
}

// weighShot adds what the program did after the screen that has just become a candidate.
func (t *Terminal) weighShot(shot ptydriver.Shot, region screen.Rect, h *verdict.Halt) {
	region, _ = region.Clip(shot.Seen.Frame.Size)
	t.noteMoving(shot.Moving, region)
	if shot.Redrawn {
		t.Record.DoubtCandidate("the program redrew the screen by itself soon after it was taken")
		t.Record.MovedOnAt = t.Record.Step
	}
	if shot.Unfinished == "" {
		return
	}
	t.Record.DoubtCandidate("it was taken while " + shot.Unfinished)
	if h.Reason == event.BaselineDiffers {
		h.Reason = event.StillWaiting
		h.Failure.Observed += " so far, but " + shot.Unfinished
	}
}

// neverSettled judges a screen that kept moving. It can be wrong outside the cells that move, but it
// cannot be right, and it makes no candidate.
func neverSettled(miss *ptydriver.Miss, f framing, baseline *golden.Baseline) *verdict.Halt {
	onFrame, _ := f.region.Clip(miss.Seen.Frame.Size)
	h := verdict.OfMiss(miss).Advising(describeMoving(shifted(miss.Moving, onFrame)))
	taken := f.take(miss.Seen.Frame)
	if outcome, _ := baseline.Judge(taken); outcome != golden.Changed || !miss.StillOtherwise || f.step.Scrollback {
		return h
	}
	var moving []golden.Mask
	for _, block := range miss.Moving {
		moving = append(moving, golden.Mask{Region: &block})
	}
	if diff := golden.Compare(baseline.Approved().With(moving), taken.With(moving)); !diff.Same() {
		h.Reason = event.BaselineDiffers
		h.Failure.Expected = "the baseline " + baseline.String()
		h.Failure.Observed = "the screen is different outside the cells that move"
		h.Failure.Changes = evidence.ListChanges(diff)
	}
	return h
}
