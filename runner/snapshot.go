package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/redact"
)

// BaselineOf names the baseline of one of a case's snapshots.
func BaselineOf(c *cases.Case, snapshot string) golden.Ref {
	return golden.Ref{Dir: filepath.Join(c.Dir(), golden.DirName), Case: c.ID, Name: snapshot}
}

// masks fills in the case's masks and some more.
func (a *attempt) masks(more []cases.Mask) ([]golden.Mask, error) {
	var masks []golden.Mask
	for _, m := range slices.Concat(a.Masks, more) {
		var mask golden.Mask
		var err error
		switch {
		case !m.Regex.IsZero():
			mask.Pattern, err = m.Regex.Compile(a.box.Values)
		case !m.Text.IsZero():
			mask.Word, err = m.Text.Fill(a.box.Values)
		case m.Element.IsElement() || m.Area != cases.Area{}:
			continue
		default:
			mask.Region = new(rectOf(m.Region))
		}
		if err != nil {
			return nil, err
		}
		masks = append(masks, mask)
	}
	return masks, nil
}

// allMasks adds what is masked without being asked.
func (a *attempt) allMasks(s cases.Snapshot) ([]golden.Mask, error) {
	masks, err := a.masks(s.Masks)
	for _, text := range a.box.Particulars() {
		masks = append(masks, golden.Mask{Word: text})
	}
	return masks, err
}

// settlingMask leaves of a frame what must be still: all but the case's masks, and
// for a snapshot only what it keeps. It is nil if that is everything.
func (a *attempt) settlingMask(s *cases.Snapshot) (func(*screen.Frame) *screen.Frame, error) {
	if s == nil {
		s = &cases.Snapshot{}
	}
	masks, err := a.masks(s.Masks)
	if err != nil || len(masks) == 0 && s.Region == (cases.Region{}) {
		return nil, err
	}
	return func(f *screen.Frame) *screen.Frame { return golden.Hide(f, masks).Crop(rectOf(s.Region)) }, nil
}

// wentOn ends a step whose trouble, if any, keeps no later step from making sense.
func wentOn(d done, h *halt) (done, error) {
	if h == nil {
		return d, nil
	}
	d.goOn = true
	return d, h
}

// snapshot is the snapshot step.
func (a *attempt) snapshot(ctx context.Context, s cases.Snapshot) (done, error) {
	mask, err := a.settlingMask(&s)
	if err != nil {
		return done{}, err
	}
	masks, err := a.allMasks(s)
	if err != nil {
		return done{}, err
	}
	region := rectOf(s.Region)
	baseline := golden.Load(BaselineOf(a.Case, s.Name))
	matches := func(seen ptydriver.Observation) bool {
		outcome, _ := baseline.Judge(a.screenSnapshot(seen.Frame, region, masks))
		return outcome == golden.Matched
	}
	if frame := a.current.device.Observe().Frame; frame == nil || !onScreen(region, frame) {
		matches = func(ptydriver.Observation) bool { return true } // there is nothing better to wait for
	}
	shot, err := a.current.session.Capture(ctx, mask, matches)
	d := a.takeEvidence(shot.Evidence)
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok && miss.Cause == ptydriver.StillDrawing && len(miss.Moving) > 0 {
		return d, a.movingSnapshot(miss, baseline, region, masks)
	}
	if err != nil {
		return d, err
	}
	if h := a.afterDeath(shot.Evidence, "the baseline "+baseline.String()); h != nil {
		return d, h
	}
	seen := shot.Seen
	if seen.Frame == nil {
		return wentOn(d, a.snapshotText(s, seen.Output, seen.Dropped == 0))
	}
	if !onScreen(region, seen.Frame) {
		return wentOn(d, &halt{reason: event.NoCheck, failure: event.Failure{Observed: "its region is outside the " + seen.Frame.Size.String() + " screen"}})
	}
	h := a.compare(s.Name, a.screenSnapshot(seen.Frame, region, masks))
	if h != nil && h.reason != event.BaselineDamaged && h.reason != event.NoCheck {
		a.weighShot(shot, region, h)
	}
	if h != nil && h.reason != event.BaselineDamaged {
		h.failure.Screen = seen.Frame
	}
	return wentOn(d, h)
}

func onScreen(region screen.Rect, frame *screen.Frame) bool {
	_, on := region.Clip(frame.Size)
	return on
}

// screenSnapshot makes a snapshot of a frame, with secrets masked too.
func (a *attempt) screenSnapshot(frame *screen.Frame, region screen.Rect, masks []golden.Mask) *golden.Snapshot {
	masks = slices.Clone(masks)
	safe := a.secrets.Frame(frame)
	for y := 0; safe != frame && y < safe.Size.Rows; y++ {
		for x := range safe.Size.Cols {
			if at := (screen.Point{Row: y, Col: x}); safe.At(at).Text == redact.Dot && frame.At(at).Text != redact.Dot {
				masks = append(masks, golden.Mask{Region: &screen.Rect{Row: y, Col: x, Rows: 1, Cols: 1}})
			}
		}
	}
	return golden.OfScreen(frame, region, masks)
}

// weighShot adds what the program did after the screen that has just become a candidate.
func (a *attempt) weighShot(shot ptydriver.Shot, region screen.Rect, h *halt) {
	candidate := &a.outcome.Snapshots[len(a.outcome.Snapshots)-1]
	region, _ = region.Clip(shot.Seen.Frame.Size)
	a.noteMoving(shot.Moving, region)
	if shot.Redrawn {
		candidate.Doubt = "the program redrew the screen by itself soon after it was taken"
		a.lookedOn = a.stepNumber
	}
	if shot.Unfinished != "" {
		candidate.Doubt = "it was taken while " + shot.Unfinished
		if h.reason == event.BaselineDiffers {
			h.reason = event.StillWaiting
			h.failure.Observed += " so far, but " + shot.Unfinished
		}
	}
}

// movingSnapshot judges a screen that never settled. It can be wrong outside the cells that move,
// but it cannot be right, and it makes no candidate.
func (a *attempt) movingSnapshot(miss *ptydriver.Miss, baseline *golden.Baseline, region screen.Rect, masks []golden.Mask) *halt {
	h := haltOnMiss(miss)
	onFrame, _ := region.Clip(miss.Seen.Frame.Size)
	h.failure.Detail = describeMoving(shifted(miss.Moving, onFrame))
	taken := a.screenSnapshot(miss.Seen.Frame, region, masks)
	if outcome, _ := baseline.Judge(taken); outcome != golden.Changed || !miss.StillOtherwise {
		return h
	}
	var moving []golden.Mask
	for _, block := range miss.Moving {
		moving = append(moving, golden.Mask{Region: &block})
	}
	if diff := golden.Compare(baseline.Approved().With(moving), taken.With(moving)); !diff.Same() {
		h.reason = event.BaselineDiffers
		h.failure.Expected = "the baseline " + baseline.String()
		h.failure.Observed = "the screen is different outside the cells that move"
		h.failure.Changes = listChanges(diff)
	}
	return h
}

func (a *attempt) snapshotText(s cases.Snapshot, text []byte, whole bool) *halt {
	if !whole || len(text) > golden.MaxText {
		return &halt{reason: event.OutputLost, failure: event.Failure{Observed: fmt.Sprintf("the output is over the limit for a baseline, %d MB", golden.MaxText>>20)}}
	}
	masks, err := a.allMasks(s)
	if err != nil {
		return asHalt(err, event.Internal)
	}
	if a.secrets != nil {
		masks = append(masks, golden.Mask{Pattern: redact.Placeholders})
	}
	h := a.compare(s.Name, golden.OfText(a.secrets.Text(string(text)), masks))
	if h != nil && h.reason == event.NoBaseline {
		h.failure.Logs = tail("output", text)
	}
	return h
}

// compare holds a snapshot to its baseline, which it only reads. Unless they match
// it keeps the snapshot as a candidate.
func (a *attempt) compare(name string, snapshot *golden.Snapshot) *halt {
	ref, project := BaselineOf(a.Case, name), a.run.project
	h := &halt{failure: event.Failure{Expected: "the baseline " + ref.String()}}
	if snapshot.Vacuous() {
		h.reason, h.failure.Observed = event.NoCheck, "its masks hide everything, so it could not fail"
		return h
	}
	baseline := golden.Load(ref)
	c, diff, file := baseline.Candidate(snapshot)
	c.Dir, c.Run, h.reason = project.Rel(ref.Dir), a.run.id, event.ReasonFor(c.Outcome)
	defer func() { a.outcome.Snapshots = append(a.outcome.Snapshots, c) }()
	switch c.Outcome {
	case golden.Matched:
		return nil
	case golden.New:
		h.failure.Observed = "none has been approved yet"
		if baseline.Last != nil && baseline.Last.Action != golden.Removal {
			h.failure.Observed = project.Rel(ref.Path()) + " was deleted; assay baseline revert brings it back"
		}
	case golden.Unapproved:
		h.failure.Observed = project.Rel(ref.Path()) + " was changed without an approval, or merged from an earlier version"
	case golden.Unreadable:
		h.failure.Observed = fmt.Sprintf("%s cannot be used: %v", project.Rel(baseline.Damage.Path), baseline.Damage.Err)
	case golden.Changed:
		h.failure.Observed = "the " + string(snapshot.Kind()) + " is different"
	}
	h.failure.Changes = listChanges(diff)
	stem := fmt.Sprintf("%d-%d", a.serial, len(a.outcome.Snapshots)+1)
	c.File = a.keepFile(stem+".candidate", file)
	if picture := golden.DiffImage(baseline.Approved(), snapshot); picture != nil && !diff.Same() {
		h.failure.Diff = a.keepFile(stem+".diff.png", golden.PNG(picture))
	}
	return h
}

func listChanges(diff golden.Diff) []string {
	const most = 8
	var lines []string
	for _, change := range diff.Changes[:min(len(diff.Changes), most)] {
		lines = append(lines, change.String())
	}
	if more := len(diff.Changes) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// doubtCandidates marks the candidates of an attempt that something else stopped.
func (a *attempt) doubtCandidates(stopped *halt) {
	if a.outcome.Reason == event.MissingProgram {
		stopped = &halt{reason: a.outcome.Reason, failure: *a.outcome.Failure}
	}
	for i := range a.outcome.Snapshots {
		if c := &a.outcome.Snapshots[i]; stopped != nil && stopped != a.deferred && c.Outcome != golden.Matched {
			c.Doubt = fmt.Sprintf("its attempt was also %s (%s)", stopped.reason.Info().Verdict, stopped.reason)
			if stopped.reason.Info().Verdict == event.Fail {
				c.Doubt = fmt.Sprintf("its attempt also failed (%s)", stopped.reason)
			}
			if stopped.failure.Step > 0 {
				c.Doubt += fmt.Sprintf(" at step %d", stopped.failure.Step)
			}
		}
	}
}

// propose queues one candidate for each of a case's snapshots, the most trustworthy
// that its attempts left, and returns what it chose.
func (r *Run) propose(attempts []event.Attempt) []event.Snapshot {
	if r.options.Unstored {
		return nil
	}
	var chosen []event.Snapshot
	varied := map[string]bool{}
	for _, attempt := range attempts {
		for _, s := range attempt.Snapshots {
			i := slices.IndexFunc(chosen, func(c event.Snapshot) bool { return c.Name == s.Name })
			if i < 0 {
				chosen = append(chosen, s)
				continue
			}
			have := &chosen[i]
			varied[s.Name] = varied[s.Name] || !r.sameSnapshot(*have, s)
			if have.Outcome == golden.Matched || have.Doubt != "" && s.Doubt == "" && s.Outcome != golden.Matched {
				*have = s
			}
		}
	}
	for i := range chosen {
		c := &chosen[i]
		if varied[c.Name] && c.Doubt == "" {
			c.Doubt = "it was not the same in every attempt"
		}
		if c.File == "" && c.Outcome != golden.Matched { // it could not be stored, as a notice says
			continue
		}
		if err := (golden.Queue{Root: r.project.Root}).Propose(*c); err != nil {
			r.notice("the queue of candidates is out of date for %s: %v", c, err)
		}
	}
	return chosen
}

func (r *Run) sameSnapshot(a, b event.Snapshot) bool {
	if a.Digest == b.Digest || a.Outcome == golden.Matched || b.Outcome == golden.Matched {
		return a.Outcome == b.Outcome
	}
	queue := golden.Queue{Root: r.project.Root}
	first, firstErr := queue.Open(a)
	second, secondErr := queue.Open(b)
	return firstErr == nil && secondErr == nil && golden.Compare(first, second).Same()
}
