package review

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// DefaultTries is how many times a stability check runs a case.
const DefaultTries = 5

// Stability is what came of taking one snapshot several times.
type Stability struct {
	Ref      golden.Ref
	Snapshot cases.Snapshot
	// Tries counts the attempts, and Samples are from those that got as far as the snapshot.
	Tries   int
	Samples []*golden.Snapshot
	// Varying lists the first sample's cells that were not the same in all, and
	// Changes puts them in words.
	Varying []screen.Point
	Changes []string
	// Masks would hide them, and are as a case file has them. Enough says that with
	// these the samples agree.
	Masks  []string
	Enough bool
}

// Stable reports whether every sample was the same.
func (s *Stability) Stable() bool { return len(s.Changes) == 0 }

// CheckStability runs a case several times, and compares each of its snapshots across
// those attempts. They are spread over more than a second, so that a clock shows.
func CheckStability(ctx context.Context, project *cases.Project, c *cases.Case, tries int) ([]*Stability, error) {
	const spread = 1100 * time.Millisecond
	if tries < 2 {
		return nil, errors.New("a stability check needs at least 2 attempts")
	}
	run, err := runner.Start(ctx, project, []cases.Selected{{Case: c, Named: true}}, runner.Options{Repeat: tries, Pause: spread / time.Duration(tries-1)})
	if err != nil {
		return nil, err
	}
	result := run.Wait(nil).Cases[0]
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var all []*Stability
	for _, snapshot := range c.Snapshots() {
		if snapshot.Image {
			snapshot.Name = runner.ImageName(snapshot.Name, result.Adapter)
		}
		s := &Stability{Ref: runner.BaselineOf(c, snapshot.Name), Snapshot: snapshot, Tries: tries}
		if s.Samples, err = samples(project.Root, s.Ref, result.Attempts); err != nil {
			return nil, err
		}
		if len(s.Samples) >= 2 {
			s.analyse()
		}
		all = append(all, s)
	}
	if result.Failure != nil && !slices.ContainsFunc(all, func(s *Stability) bool { return len(s.Samples) >= 2 }) {
		return nil, fmt.Errorf("%s did not get as far as a snapshot: %s", c.ID, result.Failure.Observed)
	}
	return all, nil
}

func samples(root string, ref golden.Ref, attempts []event.Attempt) ([]*golden.Snapshot, error) {
	var taken []*golden.Snapshot
	for _, attempt := range attempts {
		i := slices.IndexFunc(attempt.Snapshots, func(s event.Snapshot) bool { return s.Name == ref.Name })
		if i < 0 {
			continue
		}
		if attempt.Snapshots[i].Outcome == golden.Matched {
			if approved := golden.Load(ref).Approved(); approved != nil {
				taken = append(taken, approved)
			}
			continue
		}
		sample, err := golden.Queue{Root: root}.Open(attempt.Snapshots[i])
		if err != nil {
			return nil, err
		}
		taken = append(taken, sample)
	}
	return taken, nil
}

// spot is a stretch of one row that varies, in the first sample.
type spot struct {
	row  int
	span golden.Span
}

// differences returns where the samples differ from the first once they are masked,
// and says how in words.
func (s *Stability) differences(masks []golden.Mask) (spots []spot, words []string) {
	first := s.Samples[0].With(masks)
	told := map[string]bool{}
	for _, sample := range s.Samples[1:] {
		diff := golden.Compare(first, sample.With(masks))
		for _, c := range diff.Changes {
			if place := fmt.Sprint(c.Where, c.Old.From); !told[place] {
				told[place], words = true, append(words, c.String())
			}
			if c.Pair >= 0 && diff.Pairs[c.Pair].Old >= 0 && c.Where != "cursor" {
				spots = append(spots, spot{diff.Pairs[c.Pair].Old, golden.Span{From: min(c.Old.From, c.New.From), To: max(c.Old.To, c.Old.From+1)}})
			}
		}
	}
	return spots, words
}

func (s *Stability) analyse() {
	var spots []spot
	spots, s.Changes = s.differences(nil)
	for _, p := range spots {
		for col := p.span.From; col < p.span.To; col++ {
			s.Varying = append(s.Varying, screen.Point{Row: p.row, Col: col})
		}
	}
	// Each round takes the first spot that is left, and the narrowest mask that clears it.
	const mostMasks = 20
	var masks []golden.Mask
	for len(spots) > 0 && len(masks) < mostMasks {
		found := false
		for _, offer := range s.offers(spots[0], masks) {
			tried := append(slices.Clone(masks), offer.mask)
			left, _ := s.differences(tried)
			at := spots[0]
			if found = !slices.ContainsFunc(left, func(p spot) bool { return p.row == at.row && p.span.From < at.span.To && at.span.From < p.span.To }) &&
				s.hidesOnly(offer.mask, s.Varying); found {
				masks, spots, s.Masks = tried, left, append(s.Masks, offer.written)
				break
			}
		}
		if !found {
			break
		}
	}
	_, left := s.differences(masks)
	if s.Enough = len(left) == 0; s.Samples[0].With(masks).Vacuous() {
		s.Enough, s.Masks = false, nil
	}
}

// hidesOnly reports whether each stretch that a mask hides has a cell that varies, so
// that it costs no check elsewhere.
func (s *Stability) hidesOnly(mask golden.Mask, varying []screen.Point) bool {
	before, after := s.Samples[0].Rows(), s.Samples[0].With([]golden.Mask{mask}).Rows()
	for y := range before {
		for x := 0; x < len(after[y].Cells); x++ {
			from := x
			for after[y].At(x).Text == golden.MaskGlyph && before[y].At(x).Text != golden.MaskGlyph {
				x++
			}
			if x > from && !slices.ContainsFunc(varying, func(p screen.Point) bool { return p.Row == y && p.Col >= from && p.Col < x }) {
				return false
			}
		}
	}
	return true
}

type offer struct {
	mask    golden.Mask
	written string
}

// offers lists masks that may clear a spot, the narrowest first. Patterns come before
// regions, since they still hold when the text moves.
func (s *Stability) offers(at spot, have []golden.Mask) []offer {
	row := s.Samples[0].With(have).Rows()[at.row]
	text := func(from, to int) string { return textIn(row, golden.Span{From: from, To: to}) }
	inWord := func(col int) bool {
		return col >= 0 && !strings.ContainsAny(row.At(col).Text, " │|"+golden.MaskGlyph)
	}
	from, to := at.span.From, at.span.To
	for from < to-1 && !inWord(from) {
		from++
	}
	for inWord(from - 1) {
		from--
	}
	for inWord(to) {
		to++
	}
	lead := from
	for lead > 0 && !inWord(lead-1) && from-lead < 3 {
		lead--
	}
	for inWord(lead - 1) {
		lead--
	}
	word, label := text(from, to), regexp.QuoteMeta(strings.TrimSpace(text(lead, from)))
	patterns := shapes(word)
	if label != "" && !strings.Contains(label, golden.MaskGlyph) {
		for _, shape := range append(shapes(word), `\S+`, `.*`) {
			patterns = append(patterns, label+" +"+shape)
		}
	}
	var offers []offer
	for _, pattern := range patterns {
		if re, err := regexp.Compile("(?m)" + pattern); err == nil {
			offers = append(offers, offer{golden.Mask{Pattern: re}, cases.RegexMask(pattern)})
		}
	}
	if frame := s.Samples[0].Frame(); frame != nil {
		for _, span := range []golden.Span{{From: from, To: to}, {From: from, To: frame.Size.Cols}, {To: frame.Size.Cols}} {
			rect := screen.Rect{Row: at.row, Col: span.From, Rows: 1, Cols: span.To - span.From}
			offers = append(offers, offer{golden.Mask{Region: &rect}, cases.RegionMask(s.onScreen(rect))})
		}
	}
	return offers
}

// onScreen turns a place in the snapshot into one on the screen that it was cut from.
func (s *Stability) onScreen(r screen.Rect) cases.Region {
	corner := s.Snapshot.Region
	if corner == (cases.Region{}) {
		corner = cases.Region{Row: 1, Col: 1}
	}
	return cases.Region{Row: corner.Row + r.Row, Col: corner.Col + r.Col, Rows: r.Rows, Cols: r.Cols}
}

var (
	digits = regexp.MustCompile(`\d+`)
	hexRun = regexp.MustCompile(`\b[0-9a-f]{4,}\b`)
)

// shapes returns patterns for texts that are like a word, but for its numbers.
func shapes(word string) []string {
	var patterns []string
	quoted := regexp.QuoteMeta(word)
	if digits.MatchString(word) {
		patterns = append(patterns, digits.ReplaceAllLiteralString(quoted, `\d+`))
	}
	if strings.ContainsAny(hexRun.FindString(word), "abcdef") {
		patterns = append(patterns, hexRun.ReplaceAllStringFunc(quoted, func(run string) string { return fmt.Sprintf(`\b[0-9a-f]{%d}\b`, len(run)) }))
	}
	return patterns
}

// Write adds the masks to the case's file, less those that the snapshot has gained since.
// It reads the project again, as an earlier write may have moved the snapshot.
func (s *Stability) Write(root string) error {
	project, err := runner.Load(root)
	if err != nil {
		return err
	}
	for _, c := range project.Cases {
		for _, snapshot := range c.Snapshots() {
			if runner.BaselineOf(c, snapshot.Name) == s.Ref {
				return cases.AddMasks(snapshot, s.Masks...)
			}
		}
	}
	return fmt.Errorf("no case takes the snapshot %s any more", s.Ref)
}
