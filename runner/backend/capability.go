package backend

// Capability is a kind of input or of evidence.
type Capability string

// The capabilities. [Capability.Meaning] says what each is.
const (
	Programs     Capability = "programs"
	Streams      Capability = "streams"
	Exit         Capability = "exit"
	Cells        Capability = "screen"
	ProcessState Capability = "process-state"
	Signals      Capability = "signals"
	Scrollback   Capability = "scrollback"
	Graphics     Capability = "graphics"
	HangingUp    Capability = "hanging-up"

	Typing   Capability = "typing"
	Keyboard Capability = "keyboard"
	Pointer  Capability = "pointer"
	Resizing Capability = "resizing"

	Pages       Capability = "pages"
	Structure   Capability = "structure"
	Selectors   Capability = "selectors"
	Layout      Capability = "layout"
	Pixels      Capability = "pixels"
	Network     Capability = "network"
	Console     Capability = "console"
	Dialogs     Capability = "dialogs"
	Tabs        Capability = "tabs"
	DragAndDrop Capability = "drag-and-drop"
	Profile     Capability = "profile"
	History     Capability = "history"
	Uploads     Capability = "uploads"
	Downloads   Capability = "downloads"
	Blocking    Capability = "blocking"
	Storage     Capability = "storage"

	Windows  Capability = "windows"
	Machines Capability = "machines"
	Devices  Capability = "devices"
)

var meanings = map[Capability]string{
	Programs:     "a program to run",
	Streams:      "a program's output",
	Exit:         "a program's exit",
	Cells:        "a screen",
	ProcessState: "process state",
	Signals:      "signals",
	Scrollback:   "a scrollback",
	Graphics:     "images in a terminal",
	HangingUp:    "a terminal that can be closed",
	Typing:       "typing",
	Keyboard:     "a keyboard",
	Pointer:      "a pointer",
	Resizing:     "resizing",
	Pages:        "a page",
	Structure:    "a tree of elements",
	Selectors:    "CSS selectors",
	Layout:       "layout",
	Pixels:       "pixels",
	Network:      "a network log",
	Console:      "a console",
	Dialogs:      "dialogs",
	Tabs:         "tabs",
	DragAndDrop:  "HTML drag and drop",
	Profile:      "a real profile",
	History:      "reloading and a history",
	Uploads:      "uploads",
	Downloads:    "downloads",
	Blocking:     "requests that can be blocked",
	Storage:      "cookies and storage to begin with",
	Windows:      "a program's windows",
	Machines:     "a machine",
	Devices:      "a device",
}

// Meaning names the capability within a sentence. It is empty for one that is not in the list.
func (c Capability) Meaning() string { return meanings[c] }
