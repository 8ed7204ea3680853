package page

import (
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/surface"
)

// blocked is trigger.block, with its addresses filled in.
type blocked []cases.Request

func (b blocked) Blocks(r backend.Request) bool {
	return slices.ContainsFunc(b, func(pattern cases.Request) bool {
		return surface.RequestMatches(pattern, pattern.URL.String(), r)
	})
}

func (p *Page) blocker() (backend.Blocker, error) {
	patterns := blocked(slices.Clone(p.Case.Trigger.Page.Block))
	if len(patterns) == 0 {
		return nil, nil
	}
	f := p.Workspace.Filler()
	for i := range patterns {
		patterns[i].URL = cases.Literal(f.URL(patterns[i].URL))
	}
	return patterns, f.Err
}
