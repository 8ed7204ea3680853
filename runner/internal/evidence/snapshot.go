package evidence

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/verdict"
)

// BaselineOf names the baseline of one of a case's snapshots.
func BaselineOf(c *cases.Case, snapshot string) golden.Ref {
	return golden.Ref{Dir: filepath.Join(c.Dir(), golden.DirName), Case: c.ID, Name: snapshot}
}

// Compare holds a snapshot to its baseline, which it only reads. Unless they match, it keeps the snapshot
// as a candidate and halts.
func (r *Record) Compare(name string, snapshot *golden.Snapshot) *verdict.Halt {
	ref := BaselineOf(r.Case, name)
	expected := "the baseline " + ref.String()
	if snapshot.Vacuous() {
		return verdict.Stop(event.NoCheck, "its masks hide everything, so it could not fail").Expecting(expected)
	}
	baseline := golden.Load(ref)
	candidate, diff, file := baseline.Candidate(snapshot)
	candidate.Dir = r.Run.Project.Rel(ref.Dir)
	candidate.Run = r.Run.ID
	if candidate.Outcome == golden.Matched {
		r.Outcome.Snapshots = append(r.Outcome.Snapshots, candidate)
		return nil
	}
	h := verdict.Stop(event.ReasonFor(candidate.Outcome), r.whyUnmatched(ref, baseline, candidate.Outcome, snapshot))
	h.Failure.Changes = ListChanges(diff)
	stem := strconv.Itoa(len(r.Outcome.Snapshots) + 1)
	candidate.File = r.KeepFile(stem+".candidate", file)
	if picture := golden.DiffImage(baseline.Approved(), snapshot); picture != nil && !diff.Same() {
		h.Failure.Diff = r.KeepFile(stem+".diff.png", pngfile.Encode(picture))
	}
	r.Outcome.Snapshots = append(r.Outcome.Snapshots, candidate)
	return h.Expecting(expected)
}

func (r *Record) whyUnmatched(ref golden.Ref, b *golden.Baseline, outcome golden.Outcome, s *golden.Snapshot) string {
	project := r.Run.Project
	switch outcome {
	case golden.New:
		if b.Last != nil && b.Last.Action != golden.Removal {
			return project.Rel(ref.Path()) + " was deleted; assay baseline revert brings it back"
		}
		return "none has been approved yet"
	case golden.Unapproved:
		return project.Rel(ref.Path()) + " was changed without an approval, or merged from an earlier version"
	case golden.Unreadable:
		return fmt.Sprintf("%s cannot be used: %v", project.Rel(b.Damage.Path), b.Damage.Err)
	default:
		return "the " + string(s.Kind()) + " is different"
	}
}

// CompareText is Compare for a stream. whole says that none of the stream was dropped.
func (r *Record) CompareText(name string, text []byte, whole bool, masks []golden.Mask) *verdict.Halt {
	if !whole || len(text) > golden.MaxText {
		return verdict.Stop(event.OutputLost,
			fmt.Sprintf("the output is over the limit for a baseline, %d MB", golden.MaxText>>20))
	}
	if r.Secrets != nil {
		masks = append(slices.Clip(masks), golden.Mask{Pattern: redact.Placeholders})
	}
	h := r.Compare(name, golden.OfText(r.Secrets.Text(string(text)), masks))
	if h.Because(event.NoBaseline) {
		h.Failure.Logs = verdict.Tail("output", text)
	}
	return h
}

// DoubtCandidate says why the last snapshot should not simply be approved.
func (r *Record) DoubtCandidate(doubt string) {
	r.Outcome.Snapshots[len(r.Outcome.Snapshots)-1].Doubt = doubt
}

// ListChanges puts the first few changes in words.
func ListChanges(diff golden.Diff) []string {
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
