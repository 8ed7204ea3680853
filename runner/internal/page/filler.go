package page

import (
	"image"
	"path/filepath"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// filler puts the parts of a step in a surface's terms.
type filler struct {
	*fill.Filler
	page *Page
	// foundBy is the weakest way in which a target of the step is found.
	foundBy event.Level
}

func (p *Page) filler() *filler { return &filler{Filler: p.Workspace.Filler(), page: p} }

// then performs a step, unless something could not be filled in.
func (f *filler) then(perform func() error) (target.Result, error) {
	result := target.Result{FoundBy: f.foundBy}
	if f.Err != nil {
		return result, f.Err
	}
	return result, perform()
}

// given fills in text to give to the page.
func (f *filler) given(t cases.Text) string {
	text := f.Text(t)
	record := f.page.Record
	if record.Secrets.Holds(text) {
		record.SecretGiven = true
	}
	f.page.session.Discreet = record.SecretGiven
	return text
}

func queryOf(f *fill.Filler, t cases.Target) surface.Query {
	q := surface.Query{
		Text: f.Sought(t.Text), Role: t.Role, Name: f.Sought(t.Name), Label: f.Sought(t.Label), CSS: f.Sought(t.CSS),
		Placeholder: f.Sought(t.Placeholder), Nth: t.Nth,
	}
	if t.Container != nil {
		q.Within = new(queryOf(f, *t.Container))
	}
	return q
}

// target fills in something to act on. No target means the middle of what is in sight.
func (f *filler) target(t cases.Target) surface.Query {
	switch {
	case t.IsZero():
		size := f.page.size()
		return surface.Query{Point: &backend.Spot{X: float64(size.Width / 2), Y: float64(size.Height / 2)}}
	case t.Image != "":
		return surface.Query{Image: templateOf(f.Filler, t.Image), Nth: t.Nth}
	case t.Point != nil:
		f.page.Record.Constrain(verdict.ByCoordinates)
		f.foundBy = event.ByCoordinates
		return surface.Query{Point: &backend.Spot{X: float64(t.Point.X), Y: float64(t.Point.Y)}}
	case t.IsElement():
		f.foundBy = f.foundBy.Or(event.BySelector)
	default:
		f.foundBy = f.foundBy.Or(event.ByText)
	}
	return queryOf(f.Filler, t)
}

func templateOf(f *fill.Filler, path string) *imagematch.Template {
	if path == "" {
		return nil
	}
	t, err := imagematch.LoadTemplate(filepath.Base(path), path)
	if err != nil {
		f.Fail(verdict.Stop(event.NoCheck, err.Error()))
	}
	return t
}

func pixelsOf(a cases.Area) image.Rectangle { return image.Rect(a.X, a.Y, a.X+a.Width, a.Y+a.Height) }

// masks leaves out regions, which are for the terminals beside a page.
func (f *filler) masks(masks []cases.Mask) (all []surface.Mask) {
	for _, m := range masks {
		mask := surface.Mask{
			Element: queryOf(f.Filler, m.Element), Pattern: f.Pattern(m.Regex), Word: f.Text(m.Text),
			Area: pixelsOf(m.Area),
		}
		if mask != (surface.Mask{}) {
			all = append(all, mask)
		}
	}
	return all
}
