package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/fill"
	"github.com/assay/assay/runner/internal/target"
)

// This file has the keys of a condition that are about panes, lists, the selection and the focus.

// reader finds one pane on frame after frame. It remembers the structure of the last.
type reader struct {
	// name is empty for whichever list a person would look at.
	name   string
	region *cases.Region
	frame  *screen.Frame
	layout *layout.Layout
}

func newReader(pane cases.Pane, f *fill.Filler) *reader {
	return &reader{name: f.Sought(pane.Name), region: pane.Region}
}

func (r *reader) pane(frame *screen.Frame) (*layout.Pane, error) {
	if frame != r.frame {
		r.frame = frame
		r.layout = layout.Of(frame)
	}
	switch {
	case r.region != nil:
		return r.layout.Region(r.name, fill.Rect(*r.region))
	case r.name != "":
		return r.layout.Find(r.name)
	}
	return r.layout.List()
}

// explained adds to an error what was seen instead.
func (r *reader) explained(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, r.layout.Summary())
}

// place is nil if no pane is named.
func (r *reader) place() *ptydriver.Place {
	if r.name == "" {
		return nil
	}
	return &ptydriver.Place{Name: strconv.Quote(r.name), Find: func(frame *screen.Frame) (screen.Rect, error) {
		pane, err := r.pane(frame)
		if err != nil {
			return screen.Rect{}, r.explained(err)
		}
		return pane.Inside, nil
	}}
}

// paneCheck makes a check of something that is read from a pane. unmet says what it has instead, or returns "".
func paneCheck[T []string | bool](
	r *reader, wanted string, read func(*layout.Pane) (T, error), unmet func(T) string,
) ptydriver.Check {
	get := func(frame *screen.Frame) (value T, err error) {
		pane, err := r.pane(frame)
		if err == nil {
			value, err = read(pane)
		}
		return value, r.explained(err)
	}
	if r.name != "" {
		wanted += " in " + strconv.Quote(r.name)
	}
	return ptydriver.Check{
		Wanted: wanted,
		Untold: func(frame *screen.Frame) error {
			_, err := get(frame)
			return err
		},
		Unmet: func(frame *screen.Frame) string {
			value, _ := get(frame) // Untold has been asked
			return unmet(value)
		},
	}
}

func addStructure(c *ptydriver.Condition, e *cases.Expect, f *fill.Filler, n *target.Needs) {
	r := newReader(target.Take(n, &e.Within, backend.Cells), f)
	c.Place = r.place()
	has := containsText
	if e.IgnoreCase {
		has = func(line, text string) bool { return containsText(strings.ToLower(line), strings.ToLower(text)) }
	}
	if lines := target.Take(n, &e.Lines, backend.Cells); lines != nil {
		c.Checks = append(c.Checks, linesAre(r, f.AllSought(*lines), has))
	}
	if text := f.Sought(target.Take(n, &e.Selected, backend.Cells)); text != "" {
		c.Checks = append(c.Checks, selectedHas(r, text, has))
	}
	if focused := target.Take(n, &e.PaneFocused, backend.Cells); focused != nil {
		c.Checks = append(c.Checks, focusIs(r, *focused))
	}
}

func containsText(line, text string) bool {
	return strings.Contains(norm.NFC.String(line), norm.NFC.String(text))
}

// linesAre claims that there are no other lines, so it is judged at rest.
func linesAre(r *reader, wanted []string, has func(line, text string) bool) ptydriver.Check {
	check := paneCheck(r, fmt.Sprintf("the lines %q", wanted), (*layout.Pane).Lines, func(lines []string) string {
		if slices.EqualFunc(lines, wanted, has) {
			return ""
		}
		return fmt.Sprintf("they are %.100q", lines)
	})
	check.Denies = true
	return check
}

func selectedHas(r *reader, text string, has func(line, text string) bool) ptydriver.Check {
	check := paneCheck(r, fmt.Sprintf("%q selected", text), (*layout.Pane).Selection, func(selected []string) string {
		if slices.ContainsFunc(selected, func(line string) bool { return has(line, text) }) {
			return ""
		}
		return fmt.Sprintf("%.100q is selected", selected[0])
	})
	check.Doubt = r.doubtOfSelection
	return check
}

const faintSelection ptydriver.Caveat = "A selection was not seen to move, and may be a striped row or a closed folder"

func (r *reader) doubtOfSelection(now, before *screen.Frame) ptydriver.Caveat {
	pane, err := r.pane(now)
	if err != nil || !pane.MayBeDecoration(nil) {
		return ""
	}
	if before != nil {
		if earlier, err := r.pane(before); err == nil && !pane.MayBeDecoration(earlier) {
			return ""
		}
	}
	return faintSelection
}

func focusIs(r *reader, wanted bool) ptydriver.Check {
	read := func(pane *layout.Pane) (bool, error) { return r.layout.HasFocus(pane) }
	words := map[bool]string{true: "the focus", false: "no focus"}
	check := paneCheck(r, words[wanted], read, func(focused bool) string {
		if focused == wanted {
			return ""
		}
		return r.layout.Summary()
	})
	check.Denies = !wanted
	return check
}
