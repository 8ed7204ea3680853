package page

import (
	"cmp"
	"context"
	"fmt"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
)

// condition puts a case's condition in a surface's terms, and adds what it needs. Each key that a page
// can judge has one line here. Any other key is refused.
func condition(e cases.Expect, f *fill.Filler, n *target.Needs) surface.Condition {
	n.AddIf(readsTree(n), backend.Structure)
	n.Find(e.Page.Element)
	var c surface.Condition
	c.Element = queryOf(f, target.Take(n, &e.Page.Element))
	c.Text = f.Sought(target.Take(n, &e.Text))
	c.Regex = f.Pattern(target.Take(n, &e.Regex))
	c.Absent = f.AllSought(target.Take(n, &e.Absent, backend.Structure))
	c.Count = target.Take(n, &e.Count, backend.Structure)
	c.Value = f.Optional(target.Take(n, &e.Page.Value))
	c.Checked = target.Take(n, &e.Page.Checked)
	c.Enabled = target.Take(n, &e.Page.Enabled)
	c.Focused = target.Take(n, &e.Page.Focused)
	for _, a := range target.Take(n, &e.Page.Attributes, backend.Selectors) {
		c.Attributes = append(c.Attributes, surface.Attribute{Name: a.Name, Value: f.Optional(a.Value)})
	}
	c.Download = f.Sought(target.Take(n, &e.Page.Download, backend.Downloads))
	c.Image = templateOf(f, target.Take(n, &e.Page.Image, backend.Pixels))
	c.URL = f.URL(target.Take(n, &e.Page.URL, backend.Pages))
	c.Request = target.Take(n, &e.Page.Request, backend.Network)
	c.Console = f.Sought(target.Take(n, &e.Page.Console, backend.Console))
	c.ConsoleErrors = target.Take(n, &e.Page.ConsoleErrors, backend.Console)
	c.Hold = target.Take(n, &e.Hold)
	c.Settled = cmp.Or(target.Take(n, &e.Settled), target.Take(n, &e.Idle))
	if n.Subject != cases.APage { // a browser's exit is not the page's
		c.Exit = (*ptydriver.Exit)(target.Take(n, &e.Exit, backend.Exit))
	}
	if title := target.Take(n, &e.Title, backend.Structure); title != nil {
		c.Checks = append(c.Checks, titleCheck(f.Text(*title)))
	}
	if c.Request != nil {
		c.RequestURL = f.URL(c.Request.URL)
	}
	n.RefuseRest(e)
	return c
}

func titleCheck(title string) surface.Check {
	return surface.Check{Wanted: fmt.Sprintf("the title %q", title), Unmet: func(r *surface.Reading) string {
		if r.Title == title {
			return ""
		}
		return fmt.Sprintf("its title is %q", r.Title)
	}}
}

func conditionNeeds(n *target.Needs, e cases.Expect) { condition(e, &fill.Filler{}, n) }

func (p *Page) expect(ctx context.Context, e cases.Expect) (target.Result, error) {
	f := p.Workspace.Filler()
	c := condition(e, f, &target.Needs{Subject: p.Case.Trigger.Subject})
	if f.Err != nil {
		return target.Result{}, f.Err
	}
	evidence, err := p.session.Expect(ctx, c)
	p.Workspace.Capture(evidence.Groups)
	return target.Result{Basis: evidence.Basis, PixelsOnly: evidence.Weak}, err
}
