package terminal

import (
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/target"
)

// condition puts a case's condition in the driver's terms, and adds what it needs. Each key that a
// terminal can judge has one line here. Any other key is refused.
func condition(e cases.Expect, f *fill.Filler, n *target.Needs) ptydriver.Condition {
	n.Add(backend.Streams)
	var c ptydriver.Condition
	c.Text = f.Sought(target.Take(n, &e.Text))
	c.Absent = f.AllSought(target.Take(n, &e.Absent))
	c.Regex = f.Pattern(target.Take(n, &e.Regex))
	c.Output = f.Sought(target.Take(n, &e.Output))
	c.Count = target.Take(n, &e.Count)
	c.Hold = target.Take(n, &e.Hold)
	c.Exit = (*ptydriver.Exit)(target.Take(n, &e.Exit, backend.Exit))
	c.Restored = target.Take(n, &e.Restored, backend.Exit, backend.Cells)
	c.Healthy = target.Take(n, &e.Healthy, backend.Exit, backend.Cells, backend.ProcessState)
	c.Idle = target.Take(n, &e.Idle, backend.ProcessState)
	c.Settled = target.Take(n, &e.Settled, backend.ProcessState)
	c.Within = fill.Rect(target.Take(n, &e.Region, backend.Cells))
	c.Look.FG = colorOf(f, target.Take(n, &e.FG, backend.Cells))
	c.Look.BG = colorOf(f, target.Take(n, &e.BG, backend.Cells))
	c.Look.With, c.Look.Without = attributesOf(f, target.Take(n, &e.Attrs, backend.Cells))
	c.Look.Line = lineOf(f, target.Take(n, &e.Underline, backend.Cells))
	if c.Look.Line != nil { // a shape says that already
		c.Look.With &^= screen.Underline
	}
	c.Look.LineColor = colorOf(f, target.Take(n, &e.UnderlineColor, backend.Cells))
	c.Look.Link = f.Optional(target.Take(n, &e.Link, backend.Cells))
	c.In = sourceOf(target.Take(n, &e.Scrollback, backend.Scrollback), target.Take(n, &e.Stream))
	c.Bell = target.Take(n, &e.Bell, backend.Cells)
	c.Checks = slices.Concat(
		clipboardIs(f.Optional(target.Take(n, &e.Clipboard, backend.Cells))),
		cursorShapeIs(target.Take(n, &e.CursorShape, backend.Cells)),
		hasGraphic(f.Sought(target.Take(n, &e.Graphic, backend.Graphics)), c.Within),
	)
	c.CursorRow = fromZero(target.Take(n, &e.Cursor.Row, backend.Cells))
	c.CursorCol = fromZero(target.Take(n, &e.Cursor.Col, backend.Cells))
	c.Title = f.Optional(target.Take(n, &e.Title, backend.Cells))
	c.Modes = modesOf(target.Take(n, &e.Modes, backend.Cells))
	addStructure(&c, &e, f, n)
	for _, text := range f.AllSought(target.Take(n, &e.MoreText)) {
		c.Also = append(c.Also, searchLike(c, text, nil))
	}
	if target.Take(n, &e.IgnoreCase) {
		c = ignoringCase(c)
	}
	if not := target.Take(n, &e.Not); not != nil {
		c.Not = new(condition(*not, f, n))
	}
	n.RefuseRest(e)
	return c
}

// searchLike returns a search for a text or a pattern, with the qualifiers of a condition.
func searchLike(c ptydriver.Condition, text string, pattern *regexp.Regexp) ptydriver.Condition {
	return ptydriver.Condition{
		Text: text, Regex: pattern, Within: c.Within, Place: c.Place, In: c.In, Count: c.Count, Look: c.Look,
	}
}

// ignoringCase turns each search of a condition into one for a pattern that ignores case.
func ignoringCase(c ptydriver.Condition) ptydriver.Condition {
	folded := func(pattern string) *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) }
	literal := func(text string) *regexp.Regexp { return folded(regexp.QuoteMeta(norm.NFC.String(text))) }
	searches := c.Also
	if c.Text != "" {
		searches = slices.Insert(searches, 0, searchLike(c, c.Text, nil))
	}
	c.Also = nil
	for _, search := range searches {
		c.Also = append(c.Also, searchLike(c, "", literal(search.Text)))
	}
	for _, text := range c.Absent {
		none := searchLike(c, "", literal(text))
		none.Count = new(0)
		none.Look = ptydriver.Look{}
		c.Also = append(c.Also, none)
	}
	if c.Regex != nil {
		c.Regex = folded(c.Regex.String())
	}
	c.Text = ""
	c.Absent = nil
	return c
}

func conditionNeeds(n *target.Needs, e cases.Expect) { condition(e, &fill.Filler{}, n) }

func colorOf(f *fill.Filler, name string) *screen.Color {
	if name == "" {
		return nil
	}
	color, err := screen.ParseColor(name)
	f.Fail(err)
	return &color
}

func lineOf(f *fill.Filler, name string) *screen.LineShape {
	if name == "" {
		return nil
	}
	shape, err := screen.ParseLineShape(name)
	f.Fail(err)
	return &shape
}

func sourceOf(scrollback, stream bool) ptydriver.Source {
	switch {
	case scrollback:
		return ptydriver.WithScrollback
	case stream:
		return ptydriver.TheStream
	}
	return ptydriver.TheScreen
}

func attributesOf(f *fill.Filler, toggles []cases.Toggle) (with, without screen.Attrs) {
	for _, toggle := range toggles {
		attr, err := screen.ParseAttr(toggle.Name)
		f.Fail(err)
		if toggle.On {
			with |= attr
		} else {
			without |= attr
		}
	}
	return with, without
}

// fromZero turns a row or column that counts from 1 into one that counts from 0, or nil if it is unset.
func fromZero(place int) *int {
	if place == 0 {
		return nil
	}
	return new(place - 1)
}

func modesOf(toggles []cases.Toggle) []ptydriver.ModeIs {
	var modes []ptydriver.ModeIs
	for _, toggle := range toggles {
		modes = append(modes, ptydriver.ModeIs{Mode: ptydriver.Mode(toggle.Name), On: toggle.On})
	}
	return modes
}
