package ptydriver

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver/screen"
)

// Condition is what a session waits for. Every part that is set must hold on
// one observation.
type Condition struct {
	// Text and Regex must be on the screen, and each of Absent must not. Where
	// there is no screen they read the whole output.
	Text   string
	Regex  *regexp.Regexp
	Absent []string
	// Within narrows those three to a region.
	Within screen.Rect
	// Place, if set, finds that region on each frame.
	Place *Place
	// In says where those three look, if not on the screen alone.
	In Source
	// Count is exactly how many times Text and Regex must be there.
	Count *int
	// Look is the style that Text and Regex must have.
	Look Look

	// Output must be in the stream, after the previous Output match.
	Output string

	// CursorRow and CursorCol count from 0.
	CursorRow, CursorCol *int
	Title                *string
	Modes                []ModeIs
	// Bell is whether the bell must have rung since the last step of input began.
	Bell *bool
	// Checks are further requirements, for what the other parts cannot say.
	Checks []Check

	// Also are further searches: only their Text and Regex count, with what qualifies those.
	Also []Condition
	// Not must be false, and be known to be. If it asks for an Exit, the program must have ended otherwise.
	Not *Condition

	// Exit is how the program must end.
	Exit *Exit
	// Restored is whether it must have left the terminal as it found it.
	Restored *bool
	// Healthy requires it to wait for input once it is at rest, or else to have ended with no [Harm].
	Healthy bool
	// Idle requires the program to wait for input.
	Idle bool
	// Settled requires the screen to have stopped changing.
	Settled bool

	// Hold is how long the condition must stay true once it is.
	Hold time.Duration
	// Timeout replaces the session's.
	Timeout time.Duration
	// Mask returns the frame without the cells whose changes do not count
	// against settling.
	Mask func(*screen.Frame) *screen.Frame
}

// Place is a part of a screen that can move, such as a pane.
type Place struct {
	// Name completes "in …".
	Name string
	// Find returns where it is, or says why that cannot be told.
	Find func(*screen.Frame) (screen.Rect, error)
}

// Source is where text is looked for.
type Source uint8

// The sources.
const (
	TheScreen Source = iota
	// WithScrollback is the screen, and the lines that have scrolled off it.
	WithScrollback
	// TheStream is all that the program has written, without escapes.
	TheStream
)

// Look is a requirement on a style. The zero Look accepts any.
type Look struct {
	FG, BG *screen.Color
	// With and Without are the attributes that must be on, and off.
	With, Without screen.Attrs
	// Line and LineColor ask for an underline of that shape, and of that colour.
	Line      *screen.LineShape
	LineColor *screen.Color
	// Link is the address of a link. An empty one asks that there be none.
	Link *string
}

func isOrUnset[T comparable](want *T, have T) bool { return want == nil || *want == have }

func (l Look) accepts(s screen.Style) bool {
	if l.Line != nil || l.LineColor != nil {
		l.With |= screen.Underline
	}
	return isOrUnset(l.FG, s.FG) && isOrUnset(l.BG, s.BG) && s.Attrs&l.With == l.With && s.Attrs&l.Without == 0 &&
		isOrUnset(l.Line, s.Line) && isOrUnset(l.LineColor, s.LineColor) && isOrUnset(l.Link, s.Link)
}

func (l Look) String() string {
	words := l.With.Names()
	for _, name := range l.Without.Names() {
		words = append(words, "not "+name)
	}
	if l.FG != nil {
		words = append(words, "in "+l.FG.String())
	}
	if l.BG != nil {
		words = append(words, "on "+l.BG.String())
	}
	if l.Line != nil {
		words = append(words, "with a "+l.Line.String()+" underline")
	}
	if l.LineColor != nil {
		words = append(words, "underlined in "+l.LineColor.String())
	}
	if l.Link != nil && *l.Link == "" {
		words = append(words, "with no link")
	} else if l.Link != nil {
		words = append(words, "linked to "+strconv.Quote(*l.Link))
	}
	return strings.Join(words, " ")
}

// Mode is a piece of terminal state that a program controls.
type Mode string

// The modes that a condition can ask about.
const (
	ModeAltScreen      Mode = "alt_screen"
	ModeCursorVisible  Mode = "cursor_visible"
	ModeAppCursorKeys  Mode = "app_cursor_keys"
	ModeBracketedPaste Mode = "bracketed_paste"
	ModeMouse          Mode = "mouse"
	ModeFocus          Mode = "focus"
	ModeKittyKeys      Mode = "kitty_keys"
	ModeEcho           Mode = "echo"
	ModeRaw            Mode = "raw"
)

// ModeIs requires a mode to be on or off.
type ModeIs struct {
	Mode Mode
	On   bool
}

func (m ModeIs) String() string {
	if m.On {
		return string(m.Mode) + " on"
	}
	return string(m.Mode) + " off"
}

// is reports whether the terminal is as m says. An unknown mode never is.
func (m ModeIs) is(modes screen.Modes, line Line) bool {
	on, known := map[Mode]bool{
		ModeAltScreen:      modes.Has(screen.AltScreen),
		ModeCursorVisible:  !modes.Has(screen.CursorHidden),
		ModeAppCursorKeys:  modes.Has(screen.AppCursorKeys),
		ModeBracketedPaste: modes.Has(screen.BracketedPaste),
		ModeMouse:          modes.Has(screen.MouseTracking),
		ModeFocus:          modes.Has(screen.FocusEvents),
		ModeKittyKeys:      modes.KittyKeys != 0,
		ModeEcho:           line.Echo,
		ModeRaw:            !line.Canonical,
	}[m.Mode]
	return known && on == m.On
}

// asFound is the state that Restored requires.
var asFound = []ModeIs{
	{ModeEcho, true}, {ModeRaw, false}, {ModeCursorVisible, true}, {ModeMouse, false}, {ModeAltScreen, false},
	{ModeBracketedPaste, false}, {ModeFocus, false}, {ModeKittyKeys, false},
}

// part is one requirement of a condition, in the order in which they are judged.
type part uint8

const (
	partNone part = iota
	partExit
	partRestored
	partHealthy
	partPlace
	partText
	partRegex
	partAlso
	partAbsent
	partOutput
	partChecks
	partModes
	partNot
	partIdle
	partSettled
)

// describe puts one part in words, or returns "" if the condition lacks it.
func (c *Condition) describe(p part) string {
	return strings.Join(c.words()[p], ", and ")
}

// words puts each part that the condition has in words.
func (c *Condition) words() map[part][]string {
	words := map[part][]string{}
	add := func(p part, has bool, text string) {
		if has {
			words[p] = append(words[p], text)
		}
	}
	if c.Exit != nil {
		add(partExit, true, "exit "+c.Exit.String())
	}
	if c.Regex != nil {
		add(partRegex, true, "regex /"+strings.TrimPrefix(c.Regex.String(), "(?m)")+"/"+c.qualifiers())
	}
	if c.Place != nil && c.Text == "" && c.Regex == nil && len(c.Absent)+len(c.Also)+len(c.Checks) == 0 {
		add(partPlace, true, "to see "+c.Place.Name)
	}
	add(partRestored, c.Restored != nil && *c.Restored, "the terminal restored")
	add(partRestored, c.Restored != nil && !*c.Restored, "the terminal not restored")
	add(partHealthy, c.Healthy, "the program to be healthy")
	add(partText, c.Text != "", "text "+strconv.Quote(c.Text)+c.qualifiers())
	add(partAbsent, len(c.Absent) > 0, "no "+anyOf(c.Absent)+c.place())
	add(partOutput, c.Output != "", "output "+strconv.Quote(c.Output))
	for _, check := range c.allChecks(0) {
		add(partChecks, true, check.Wanted)
	}
	for _, also := range c.Also {
		add(partAlso, true, also.String())
	}
	if c.Not != nil {
		add(partNot, true, "not ("+c.Not.String()+")")
	}
	add(partModes, len(c.Modes) > 0, describeModes(c.Modes))
	add(partIdle, c.Idle, "the program to be idle")
	add(partSettled, c.Settled, "the screen to settle")
	return words
}

func anyOf(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return strings.Join(quoted, " or ")
}

// String puts the whole condition in words.
func (c Condition) String() string {
	words := c.words()
	var parts []string
	for p := partExit; p <= partSettled; p++ {
		parts = append(parts, words[p]...)
	}
	return strings.Join(parts, ", and ")
}

func (c *Condition) qualifiers() string {
	var s string
	if c.Look != (Look{}) {
		s = " " + c.Look.String()
	}
	if c.Count != nil {
		s += " " + times(*c.Count)
	}
	return s + c.place()
}

func (c *Condition) place() string {
	if c.Place != nil {
		return " in " + c.Place.Name
	}
	return map[Source]string{
		TheScreen: describeRegion(c.Within), WithScrollback: " on the screen or in the scrollback",
		TheStream: " in the output",
	}[c.In]
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return strconv.Itoa(n) + " times"
}

func describeRegion(r screen.Rect) string {
	row := r.Row
	if row >= 0 {
		row++
	}
	switch {
	case r == screen.Rect{}:
		return ""
	case r.Rows == 1 && r.Col == 0 && r.Cols == 0:
		return fmt.Sprintf(" on row %d", row)
	}
	return fmt.Sprintf(" in the region at row %d, column %d", row, r.Col+1)
}

func describePosition(row, col *int) string {
	var words []string
	if row != nil {
		words = append(words, fmt.Sprintf("row %d", *row+1))
	}
	if col != nil {
		words = append(words, fmt.Sprintf("column %d", *col+1))
	}
	return "at " + strings.Join(words, ", ")
}

func describeModes(modes []ModeIs) string {
	words := make([]string, len(modes))
	for i, m := range modes {
		words[i] = m.String()
	}
	return strings.Join(words, ", ")
}
