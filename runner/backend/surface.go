package backend

import (
	"context"
	"image"
	"time"

	"github.com/assay/assay/ptydriver"
)

// Surface is a target that shows a tree of elements. One goroutine at a time may use it.
// The JSON names in this file are those of the plug-in protocol.
type Surface interface {
	// Observe returns what there is now, and marks the elements that match each selector.
	Observe(ctx context.Context, selectors []string) (*View, error)
	// Reach brings an element of the last view into sight, and says whether it could be
	// acted on now.
	Reach(ctx context.Context, ref string) (Reach, error)
	// Act gives input, once.
	Act(ctx context.Context, action Action) error
	// Picture returns what is in sight as a PNG, with one pixel for each unit of a Box.
	Picture(ctx context.Context) ([]byte, error)
	// Close releases the target, and puts an existing one back as it was.
	Close(ctx context.Context) error
}

// View is the evidence at one moment. It is not changed afterwards.
type View struct {
	// Root is nil if nothing could be read, as while a page is replaced.
	Root  *Node  `json:"root"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Tab counts from 1 in the order of opening, of Tabs.
	Tab  int `json:"tab,omitempty"`
	Tabs int `json:"tabs,omitempty"`
	// Partial says what is left out of the tree, if anything is.
	Partial string `json:"partial,omitempty"`
	// Unsound says why no verdict can rest on this target, if there is a reason: its scripts
	// could not be run, say.
	Unsound string `json:"unsound,omitempty"`
	// Loading says that a document is on its way, and Pending that a short timer or an
	// animation is.
	Loading bool `json:"loading,omitempty"`
	Pending bool `json:"pending,omitempty"`
	// Later says that a timer is due which is too long to be waited for, as that of an undo bar is.
	Later bool `json:"later,omitempty"`
	// Hidden is some of the text that is there and cannot be seen.
	Hidden string `json:"hidden,omitempty"`
	// Invalid lists the selectors that could not be parsed, by their index.
	Invalid []int `json:"invalid,omitempty"`

	// Requests and Console go back to the start, unless Overflow says that they are full.
	Requests []Request `json:"requests,omitempty"`
	Console  []Message `json:"console,omitempty"`
	Overflow bool      `json:"overflow,omitempty"`

	// Downloads are the files in [Page.Downloads], and Downloading says that one is arriving. The runner sets them.
	Downloads   []Download `json:"-"`
	Downloading bool       `json:"-"`

	// Screen is set by an adapter that sees from outside. It is opaque, and was taken before the tree was read.
	Screen *image.NRGBA `json:"-"`
	// Treeless says why such an adapter has no tree, or an empty one. That proves nothing absent.
	Treeless string `json:"-"`
	// Exit is set once the program that has the windows has ended.
	Exit *ptydriver.Exit `json:"-"`
}

// Download is a file that has been downloaded.
type Download struct {
	Name     string
	Modified time.Time
}

// MaxLog is the most requests, and console messages, that a view holds.
const MaxLog = 10_000

// Node is an element that can be seen or, if it has Text, a run of text.
type Node struct {
	// Ref names an element for as long as it exists.
	Ref  string `json:"ref,omitempty"`
	Text string `json:"text,omitempty"`
	// Role is empty for an element that only holds others.
	Role   string   `json:"role,omitempty"`
	Name   string   `json:"name,omitempty"`
	Labels []string `json:"labels,omitempty"`
	// FormerName is the name that it has in baselines of format version 1, if that differs.
	FormerName *string `json:"former_name,omitempty"`
	// Scripted says that it is a list whose options are chosen by clicking them.
	Scripted bool `json:"scripted,omitempty"`
	// Attributes has the values of those that a selector such as [href] asks about. They are only for messages.
	Attributes map[string]string `json:"attributes,omitempty"`
	// Value is set for a field. What it holds is not among the tree's text.
	Value    *string `json:"value,omitempty"`
	Password bool    `json:"password,omitempty"`
	// MayBeHint says that the field may be empty, and Value only the hint that it shows.
	MayBeHint bool `json:"may_be_hint,omitempty"`
	// Checked is "true", "false" or "mixed" for what can be ticked.
	Checked  string `json:"checked,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	ReadOnly bool   `json:"readonly,omitempty"`
	Focused  bool   `json:"focused,omitempty"`
	Selected bool   `json:"selected,omitempty"`
	Expanded bool   `json:"expanded,omitempty"`
	Level    int    `json:"level,omitempty"`
	// Block says that its text starts and ends a line.
	Block bool `json:"block,omitempty"`
	Box   Box  `json:"box,omitzero"`
	// Matches lists the selectors that it matches, by their index.
	Matches  []int   `json:"matches,omitempty"`
	Children []*Node `json:"children,omitempty"`
}

// Box is a rectangle, measured from the top left corner of what is in sight.
type Box struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// BoxOf returns a rectangle of pixels as a Box.
func BoxOf(r image.Rectangle) Box {
	return Box{X: float64(r.Min.X), Y: float64(r.Min.Y), W: float64(r.Dx()), H: float64(r.Dy())}
}

// Request is an HTTP request that the target made.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Status is 0 until it is answered, and stays so if it fails.
	Status int `json:"status,omitempty"`
	// Done says that there is no more to wait for.
	Done bool `json:"done,omitempty"`
}

// Message is a line of the console.
type Message struct {
	Text string `json:"text"`
	// Error says that it was logged as an error, or thrown and not caught.
	Error bool `json:"error,omitempty"`
}

// Spot is where to point: at an element, or without a Ref at a place.
type Spot struct {
	Ref string  `json:"ref,omitempty"`
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
}

// Reach is whether an element could be acted on.
type Reach struct {
	Spot Spot `json:"spot"`
	// Obstacle completes "it is …", as in "covered by <dialog>". It is empty if there is none.
	Obstacle string `json:"obstacle,omitempty"`
	// Restless says that something is going on that might move it, and Moving that something is
	// moving it.
	Restless bool `json:"restless,omitempty"`
	Moving   bool `json:"moving,omitempty"`
}

// ActionKind is a kind of input.
type ActionKind string

// The kinds, each with the fields of an Action that it uses.
const (
	Navigate ActionKind = "navigate" // Text
	Click    ActionKind = "click"    // At, Button, Modifiers, Times
	Hover    ActionKind = "hover"    // At
	Drag     ActionKind = "drag"     // At, To
	Wheel    ActionKind = "wheel"    // At, and To as the distance
	Press    ActionKind = "press"    // Key, Modifiers, Shortcut
	Insert   ActionKind = "insert"   // Text
	Fill     ActionKind = "fill"     // At, Text
	Choose   ActionKind = "choose"   // At, and To as the option
	Resize   ActionKind = "resize"   // To as the size
	Turn     ActionKind = "turn"     // Times as the tab
	Upload   ActionKind = "upload"   // At, Files
	Reload   ActionKind = "reload"
	Back     ActionKind = "back"
	Forward  ActionKind = "forward"
)

// Action is one input.
type Action struct {
	Kind ActionKind `json:"kind"`
	At   Spot       `json:"at,omitzero"`
	To   Spot       `json:"to,omitzero"`
	Text string     `json:"text,omitempty"`
	// Key is a character, or a name as the DOM's KeyboardEvent.key has it. So are Modifiers.
	Key       string   `json:"key,omitempty"`
	Modifiers []string `json:"modifiers,omitempty"`
	// Button is "left", "middle" or "right".
	Button string `json:"button,omitempty"`
	Times  int    `json:"times,omitempty"`
	// Shortcut is what a browser does for the key unless the page prevents it: Reload, Back or Forward.
	Shortcut ActionKind `json:"shortcut,omitempty"`
	Files    []File     `json:"files,omitempty"`
}

// File is one to upload.
type File struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Data []byte `json:"data"`
}
