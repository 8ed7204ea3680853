package page

import (
	"context"
	"regexp"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

func snapshotNeeds(n *target.Needs, s cases.Snapshot) {
	n.AddIf(s.Image, backend.Pixels)
	n.AddIf(readsTree(n) || !s.Image || !s.Of.IsZero(), backend.Structure)
	n.AddIf(s.Region != cases.Region{}, backend.Cells)
	n.Find(s.Of)
	maskNeeds(n, s.Masks)
}

func maskNeeds(n *target.Needs, masks []cases.Mask) {
	for _, m := range masks {
		n.Find(m.Element)
		n.AddIf(!m.Regex.IsZero() || !m.Text.IsZero(), backend.Structure)
		n.AddIf(m.Area != cases.Area{}, backend.Pixels)
		n.AddIf(m.Region != cases.Region{}, backend.Cells)
	}
}

// ImageName is the name of an image's baseline. Browsers draw differently, so each adapter has its own.
func ImageName(snapshot, adapter string) string { return snapshot + "@" + adapter }

func (p *Page) snapshot(ctx context.Context, s cases.Snapshot) (target.Result, error) {
	f := p.filler()
	of := queryOf(f.Filler, s.Of)
	masks := f.masks(s.Masks)
	if f.Err != nil {
		return target.Result{}, f.Err
	}
	name, take := s.Name, p.takeTree
	if s.Image {
		name = ImageName(s.Name, p.Info.Name)
		take = p.takeImage
	}
	snapshot, err := take(ctx, s, of, masks)
	if err != nil {
		return target.Result{}, err
	}
	err = phases.Do(ctx, event.Projection, event.InRunner, func() error {
		return p.Record.Compare(name, snapshot).Err()
	})
	return target.Result{Basis: ptydriver.OnSettled, GoOn: err != nil}, err
}

func (p *Page) takeImage(
	ctx context.Context, s cases.Snapshot, of surface.Query, masks []surface.Mask,
) (*golden.Snapshot, error) {
	for _, text := range p.Workspace.Box.Particulars() {
		masks = append(masks, surface.Mask{Word: text})
	}
	pixels, err := p.session.Image(ctx, of, pixelsOf(s.Area), masks, p.secrets())
	if err != nil {
		return nil, err
	}
	if s.Tolerance != (cases.Tolerance{}) {
		p.Record.Constrain(verdict.Tolerant(s))
	}
	return golden.OfImage(pixels, s.Tolerance), nil
}

var maskedElements = regexp.MustCompile(regexp.QuoteMeta(surface.Masked))

func (p *Page) takeTree(
	ctx context.Context, s cases.Snapshot, of surface.Query, masks []surface.Mask,
) (*golden.Snapshot, error) {
	outline, former, err := p.session.Tree(ctx, of, masks)
	if err != nil {
		return nil, err
	}
	if len(outline) > golden.MaxText {
		return nil, verdict.Stop(event.OutputLost,
			"the tree is over the limit for a baseline; keep a part of it, with of")
	}
	if slices.ContainsFunc(p.Case.Masks, func(m cases.Mask) bool { return m.Area != cases.Area{} }) {
		p.Record.Constrain(verdict.AreaMaskUnused)
	}
	textMasks, err := p.Workspace.SnapshotMasks(s)
	if err != nil {
		return nil, err
	}
	textMasks = append(textMasks, golden.Mask{Pattern: maskedElements}, golden.Mask{Pattern: redact.Placeholders})
	if former != outline {
		approved := golden.Load(evidence.BaselineOf(p.Case, s.Name)).Approved()
		asThen := golden.OfTree(p.Record.Secrets.Text(former), textMasks)
		if approved != nil && approved.IsFirstFormat() && golden.Compare(approved, asThen).Same() {
			return asThen, nil
		}
	}
	return golden.OfTree(p.Record.Secrets.Text(outline), textMasks), nil
}

// secrets says what a picture must not show.
func (p *Page) secrets() surface.Secrets {
	if p.Record.Secrets == nil {
		return surface.Secrets{}
	}
	return surface.Secrets{In: p.Record.Secrets.Holds, Typed: p.Record.SecretGiven || p.Record.Touched}
}
