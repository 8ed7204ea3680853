// Package fill fills in the holes of a case's texts, with the values of one attempt.
package fill

import (
	"errors"
	"regexp"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
)

// Filler fills in several texts and keeps what went wrong, so that its user checks Err once.
type Filler struct {
	Values cases.Values
	Err    error
}

// Fail keeps an error, if it is one.
func (f *Filler) Fail(err error) { f.Err = errors.Join(f.Err, err) }

// Text fills in text that may be empty.
func (f *Filler) Text(t cases.Text) string {
	text, err := t.Fill(f.Values)
	f.Fail(err)
	return text
}

// Optional is Text for a text that may not have been given.
func (f *Filler) Optional(t *cases.Text) *string {
	if t == nil {
		return nil
	}
	return new(f.Text(*t))
}

// Sought fills in text to look for. A captured value can make it empty, and then the check could not fail.
func (f *Filler) Sought(t cases.Text) string {
	text, err := t.Fill(f.Values)
	if err == nil && text == "" && !t.IsZero() {
		err = verdict.Stop(event.NoCheck, t.String()+" is empty, so the step would check nothing")
	}
	f.Fail(err)
	return text
}

// AllSought is Sought for each of some texts.
func (f *Filler) AllSought(texts []cases.Text) []string {
	var filled []string
	for _, t := range texts {
		filled = append(filled, f.Sought(t))
	}
	return filled
}

// URL fills in an address.
func (f *Filler) URL(t cases.Text) string {
	text, err := t.FillURL(f.Values)
	f.Fail(err)
	return text
}

// Pattern fills in a pattern. It returns nil if none was given.
func (f *Filler) Pattern(p cases.Pattern) *regexp.Regexp {
	re, err := p.Compile(f.Values)
	f.Fail(err)
	return re
}

// Masks fills in the masks that hide text or cells. It leaves out those for elements and pixels.
func (f *Filler) Masks(masks []cases.Mask) []golden.Mask {
	var filled []golden.Mask
	for _, m := range masks {
		switch {
		case !m.Regex.IsZero():
			filled = append(filled, golden.Mask{Pattern: f.Pattern(m.Regex)})
		case !m.Text.IsZero():
			filled = append(filled, golden.Mask{Word: f.Text(m.Text)})
		case m.Region != cases.Region{}:
			filled = append(filled, golden.Mask{Region: new(Rect(m.Region))})
		}
	}
	return filled
}

// Rect turns a case's region, which counts from 1, into a screen's, which counts from 0.
func Rect(r cases.Region) screen.Rect {
	rect := screen.Rect(r)
	if rect.Row > 0 {
		rect.Row--
	}
	rect.Col = max(rect.Col-1, 0)
	return rect
}
