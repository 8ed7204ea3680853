package ptydriver

import (
	"slices"
	"strconv"

	"github.com/assay/assay/ptydriver/screen"
)

// Check is a requirement on a screen. The session applies its waiting rules to it as to any other part
// of a condition. Where there is no screen, no check holds.
type Check struct {
	// Wanted completes "expected …", as in `title "Notes"`.
	Wanted string
	// Unmet says what a frame has instead, or returns "" if the check holds on it.
	Unmet func(*screen.Frame) string
	// Untold, if set, says why the check cannot be made on a frame, or returns nil.
	Untold func(*screen.Frame) error
	// Doubt, if set, says how the check's answer on a frame is weaker than usual, or returns "". It also gets the
	// frame from before the last input, which may be nil.
	Doubt func(now, before *screen.Frame) Caveat
	// Denies says that it claims that something is not there. It is then judged only at rest.
	Denies bool
}

// allChecks returns Checks, after the parts of the condition that are checks too. bells is how often the
// bell had rung before the last step of input.
func (c *Condition) allChecks(bells int) []Check {
	var checks []Check
	if c.CursorRow != nil || c.CursorCol != nil {
		checks = append(checks, cursorCheck(c.CursorRow, c.CursorCol))
	}
	if c.Title != nil {
		checks = append(checks, titleCheck(*c.Title))
	}
	if c.Bell != nil {
		checks = append(checks, bellCheck(*c.Bell, bells))
	}
	return append(checks, c.Checks...)
}

func bellCheck(wanted bool, before int) Check {
	return Check{
		Wanted: map[bool]string{true: "the bell to ring", false: "no bell"}[wanted],
		Denies: !wanted,
		Unmet: func(f *screen.Frame) string {
			switch rung := f.Bells - before; {
			case (rung > 0) == wanted:
				return ""
			case rung > 0:
				return "it rang " + times(rung)
			case before > 0:
				return "it rang only before the last input"
			}
			return "it has not rung"
		},
	}
}

func cursorCheck(row, col *int) Check {
	return Check{Wanted: "the cursor " + describePosition(row, col), Unmet: func(f *screen.Frame) string {
		afterEcho := f.At(screen.Point{Row: f.Cursor.Row, Col: f.Cursor.Col - 1}).Echo
		if (row == nil || f.Cursor.Row == *row) && (col == nil || f.Cursor.Col == *col && !afterEcho) {
			return ""
		}
		found := "the cursor is " + describePosition(&f.Cursor.Row, &f.Cursor.Col)
		if afterEcho {
			found += ", where the terminal's echo of what was typed put it"
		}
		return found
	}}
}

func titleCheck(title string) Check {
	return Check{Wanted: "title " + strconv.Quote(title), Unmet: func(f *screen.Frame) string {
		if f.Title == title {
			return ""
		}
		return "the title is " + strconv.Quote(f.Title)
	}}
}

// firstUnmet returns the first check that does not hold, with what is there instead. That is "" if all hold.
func firstUnmet(checks []Check, frame *screen.Frame) (Check, string) {
	for _, check := range checks {
		if frame == nil {
			return check, "there is no screen"
		}
		if err := check.whyUntold(frame); err != nil {
			return check, err.Error()
		}
		if found := check.Unmet(frame); found != "" {
			return check, found
		}
	}
	return Check{}, ""
}

func (c Check) whyUntold(frame *screen.Frame) error {
	if c.Untold == nil || frame == nil {
		return nil
	}
	return c.Untold(frame)
}

// noteDoubts gives the session the caveats of the checks that were judged on a frame.
func (j *judge) noteDoubts(frame *screen.Frame) {
	for _, check := range j.checks {
		if check.Doubt == nil || frame == nil {
			continue
		}
		if doubt := check.Doubt(frame, j.session.before.Frame); doubt != "" {
			j.session.caveat(doubt)
		}
	}
	if j.not != nil {
		j.not.noteDoubts(frame)
	}
}

// denials returns the checks that claim that something is not there.
func denials(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return !c.Denies })
}
