package runner

import (
	"context"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
)

// StartWrapped is Start, with each backend passed through wrap and taken to be installed.
func StartWrapped(
	ctx context.Context, project *cases.Project, selected []cases.Selected, options Options,
	wrap func(backend.Backend) backend.Backend,
) (*Run, error) {
	r, err := newRun(ctx, project, selected, options)
	if err != nil {
		return nil, err
	}
	for _, a := range r.chooser.set {
		a.Backend = wrap(a.Backend)
		a.Missing = func() error { return nil }
		a.Rules.Missing = nil
	}
	go r.run(ctx)
	return r, nil
}
