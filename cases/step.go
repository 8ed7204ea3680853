package cases

import (
	"syscall"
	"time"

	"github.com/assay/assay/cases/key"
)

// MainTerminal is the name of the trigger's terminal.
const MainTerminal = "main"

// Step is one action or check.
type Step struct {
	// Kind is the step's key in the file, such as "expect".
	Kind   string
	Action Action
	Name   string
	// Summary is the step on one line, with secrets left unfilled.
	Summary string
	// Timeout is zero unless the step has its own.
	Timeout time.Duration
	Pos     Pos
	// Via lists the use steps that led here, innermost first.
	Via []Pos
	// OnPage says that it acts on a page, a window, a machine or a device, and not on a terminal.
	OnPage bool
}

// Action is what a step does: one of the types in this package that has such a key.
type Action interface{ action() }

// Type types text.
type Type struct{ Text Text }

// Paste pastes text.
type Paste struct{ Text Text }

// Press presses keys in turn.
type Press struct{ Keys []key.Key }

// Cell is a place on a screen. Rows and columns count from 1, and 0 is unset.
type Cell struct{ Row, Col int }

// Target is something to point at: text, an element that has all that is given, or a place.
type Target struct {
	Text             Text
	Role             string
	Name, Label, CSS Text
	// Image is the path of a template to find in the pixels.
	Image string
	// Nth picks one of several matches, counting from 1.
	Nth int
	// At is a place on a terminal, and Point one on a page.
	At    Cell
	Point *Point
}

// IsZero reports whether no target was given.
func (t Target) IsZero() bool {
	return t.Text.IsZero() && !t.IsElement() && t.At == Cell{} && t.Point == nil && t.Image == ""
}

// IsElement reports whether it takes a tree to find the target.
func (t Target) IsElement() bool {
	return t.Role != "" || !t.Name.IsZero() || !t.Label.IsZero() || !t.CSS.IsZero()
}

// Button is a mouse button.
type Button string

// The buttons.
const (
	LeftButton   Button = "left"
	MiddleButton Button = "middle"
	RightButton  Button = "right"
)

// Click clicks a target.
type Click struct {
	Target Target
	Button Button
	Mods   key.Mods
	Times  int
}

// Direction is a way to scroll.
type Direction string

// The directions.
const (
	Up    Direction = "up"
	Down  Direction = "down"
	Left  Direction = "left"
	Right Direction = "right"
)

// Scroll turns the wheel over a target, or over the middle of the screen.
type Scroll struct {
	Target    Target
	Direction Direction
	Times     int
}

// Drag drags from one target to another.
type Drag struct{ From, To Target }

// Hover moves the pointer to a target.
type Hover struct{ Target Target }

// Resize resizes the terminal to Size, or the page to Viewport.
type Resize struct {
	Size     Size
	Viewport Extent
}

// Signal sends a signal.
type Signal struct{ Signal syscall.Signal }

// Snapshot holds the screen, or a stream, to a named baseline.
type Snapshot struct {
	Name   string
	Region Region
	Masks  []Mask
	// Image asks for a page's pixels in place of its tree.
	Image     bool
	Tolerance Tolerance
	// Of keeps only one element of a page.
	Of Target
	// Area keeps only that part of an image.
	Area Area
	// Pos is where it was written, for AddMasks.
	Pos Pos
}

// Mask hides what varies. One of its fields is set.
type Mask struct {
	Regex  Pattern
	Text   Text
	Region Region
	// Element hides every element of a page that it finds.
	Element Target
	// Area hides a part of an image.
	Area Area
}

// Exit is how a program must end: by Signal if that is set, or with Code.
type Exit struct {
	Code   int
	Signal syscall.Signal
}

// Run runs a command through pipes, to its end, and checks the result.
type Run struct {
	Command        Command
	Env            []Variable
	Stdin          Text
	Exit           Exit
	Stdout, Stderr Match
}

// Match is what a stream must hold. The zero Match accepts anything.
type Match struct {
	Contains []Text
	Absent   []Text
	Equals   *Text
	Regex    Pattern
	Snapshot *Snapshot
}

// Start starts a program on a terminal of its own, and turns to it.
type Start struct {
	Command Command
	As      string
	Env     []Variable
	// Size is zero unless it is given.
	Size Size
}

// Switch turns to another terminal.
type Switch struct{ To string }

// Region is a block of cells. Row and Col count from 1, and a negative Row from
// the bottom. Zero Rows or Cols reach the edge. The zero Region is everything.
type Region struct{ Row, Col, Rows, Cols int }

// Toggle requires a named attribute or mode to be on or off.
type Toggle struct {
	Name string
	On   bool
}

// Expect waits for a condition, all of which must hold on one frame.
type Expect struct {
	Text   Text
	Regex  Pattern
	Absent []Text
	Region Region
	Count  *int
	// FG and BG are "default", a name such as "bright-red", a palette index or
	// "#rrggbb".
	FG, BG string
	Attrs  []Toggle

	Output   Text
	Cursor   Cell
	Title    *Text
	Modes    []Toggle
	Exit     *Exit
	Restored *bool
	Idle     bool
	Settled  bool
	Hold     time.Duration

	Page PageExpect
}

func (Type) action()     {}
func (Paste) action()    {}
func (Press) action()    {}
func (Click) action()    {}
func (Scroll) action()   {}
func (Drag) action()     {}
func (Hover) action()    {}
func (Resize) action()   {}
func (Signal) action()   {}
func (Snapshot) action() {}
func (Run) action()      {}
func (Start) action()    {}
func (Switch) action()   {}
func (Expect) action()   {}
