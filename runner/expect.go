package runner

import (
	"context"
	"errors"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

func (a *attempt) expect(ctx context.Context, e cases.Expect) (done, error) {
	condition, err := a.condition(e)
	if err != nil {
		return done{}, err
	}
	if condition.Mask, err = a.settlingMask(nil); err != nil {
		return done{}, err
	}
	evidence, err := a.current.session.Expect(ctx, condition)
	d := a.takeEvidence(evidence)
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok {
		a.noteMoving(miss.Moving, screen.Rect{})
	}
	if err != nil {
		return d, err
	}
	if evidence.ByDefault {
		a.noteMoving(evidence.Moving, screen.Rect{})
	}
	return d, a.afterDeath(evidence, condition.String()).err()
}

func (a *attempt) takeEvidence(evidence ptydriver.Evidence) done {
	if evidence.Basis == ptydriver.OnLasted {
		a.constrain("A condition was judged by lasting to its deadline, on a program that was not reading the terminal")
	}
	a.capture(evidence.Groups)
	return done{basis: evidence.Basis, basisDetail: evidence.Detail, frame: evidence.Seen.Frame}
}

func (a *attempt) capture(groups map[string]string) {
	for name, value := range groups {
		a.box.Values["vars."+name] = value
	}
}

// wanted fills in text to look for. A captured value can make it empty, and then
// the check could not fail.
func (a *attempt) wanted(t cases.Text) (string, error) {
	text, err := t.Fill(a.box.Values)
	if err == nil && text == "" && !t.IsZero() {
		return "", &halt{reason: event.NoCheck, failure: event.Failure{Observed: t.String() + " is empty, so the step would check nothing"}}
	}
	return text, err
}

func (a *attempt) allWanted(texts []cases.Text) (filled []string, err error) {
	for _, t := range texts {
		text, textErr := a.wanted(t)
		filled, err = append(filled, text), errors.Join(err, textErr)
	}
	return filled, err
}

// condition fills a case's condition in, and puts it in the driver's terms.
func (a *attempt) condition(e cases.Expect) (ptydriver.Condition, error) {
	c := ptydriver.Condition{Within: rectOf(e.Region), Count: e.Count, Restored: e.Restored, Idle: e.Idle, Settled: e.Settled, Hold: e.Hold}
	var errs [6]error
	c.Text, errs[0] = a.wanted(e.Text)
	c.Output, errs[1] = a.wanted(e.Output)
	c.Absent, errs[2] = a.allWanted(e.Absent)
	c.Regex, errs[3] = e.Regex.Compile(a.box.Values)
	c.Look, errs[4] = lookOf(e)
	if e.Title != nil {
		c.Title = new(string)
		*c.Title, errs[5] = e.Title.Fill(a.box.Values)
	}
	if e.Cursor.Row > 0 {
		c.CursorRow = new(e.Cursor.Row - 1)
	}
	if e.Cursor.Col > 0 {
		c.CursorCol = new(e.Cursor.Col - 1)
	}
	for _, mode := range e.Modes {
		c.Modes = append(c.Modes, ptydriver.ModeIs{Mode: ptydriver.Mode(mode.Name), On: mode.On})
	}
	if e.Exit != nil {
		c.Exit = new(ptydriver.Exit(*e.Exit))
	}
	return c, errors.Join(errs[:]...)
}

func rectOf(r cases.Region) screen.Rect {
	rect := screen.Rect(r)
	if rect.Row > 0 {
		rect.Row--
	}
	rect.Col = max(rect.Col-1, 0)
	return rect
}

func lookOf(e cases.Expect) (look ptydriver.Look, err error) {
	color := func(name string) *screen.Color {
		if name == "" {
			return nil
		}
		c, colorErr := screen.ParseColor(name)
		err = errors.Join(err, colorErr)
		return &c
	}
	look.FG, look.BG = color(e.FG), color(e.BG)
	for _, toggle := range e.Attrs {
		attr, attrErr := screen.ParseAttr(toggle.Name)
		if err = errors.Join(err, attrErr); toggle.On {
			look.With |= attr
		} else {
			look.Without |= attr
		}
	}
	return look, err
}
