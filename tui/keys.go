package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/tui/internal/widget"
)

// command is something that a key does. A key has one command, on every screen.
// The footer, the help and the manual all come from these.
type command struct {
	// keys are Bubble Tea's names, with spaces between. The first is shown.
	keys string
	// label is for the footer; without one the command is only in the help.
	label string
	help  string
}

var (
	cmdUp         = &command{"k up", "", "Move up"}
	cmdDown       = &command{"j down", "", "Move down"}
	cmdLeft       = &command{"h left", "", "Move left, or fold a group"}
	cmdRight      = &command{"l right", "", "Move right, or unfold a group"}
	cmdTop        = &command{"g home", "", "Go to the top"}
	cmdBottom     = &command{"G end", "", "Go to the bottom"}
	cmdPageUp     = &command{"pgup ctrl+u", "", "Move up a page"}
	cmdPageDown   = &command{"pgdown ctrl+d", "", "Move down a page"}
	cmdPane       = &command{"tab shift+tab", "pane", "Go to the other pane"}
	cmdOpen       = &command{"enter", "open", "Open the selection; in the debugger, run to it or check it"}
	cmdZoom       = &command{"z", "zoom", "Zoom the preview or the screen in, or out again"}
	cmdFilter     = &command{"/", "filter", "Filter the list"}
	cmdMark       = &command{"space", "mark", "Mark or unmark the selection"}
	cmdRun        = &command{"r", "run", "Run the marked cases that are listed, or else the selection"}
	cmdRunAll     = &command{"R", "run all", "Run every listed case"}
	cmdRunAgain   = &command{"F", "run failed", "Run the listed cases that last did not pass"}
	cmdEdit       = &command{"e", "edit", "Open the case in $VISUAL or $EDITOR"}
	cmdCancel     = &command{"x", "cancel", "Cancel the selected case, the debugger's step or the exploration"}
	cmdStop       = &command{"X", "stop run", "Cancel the whole run"}
	cmdApprove    = &command{"A", "approve", "Approve the marked candidates or the selection; in a history, restore that version"}
	cmdReject     = &command{"D", "reject", "Reject the marked candidates, or else the selection"}
	cmdSkip       = &command{"s", "skip", "Leave the selection for later, and go to the next"}
	cmdUndo       = &command{"U", "undo", "Undo the last decision, or change to a step"}
	cmdView       = &command{"v", "view", "Change the view: sides, overlay; picture, panes, phases, lanes; no case"}
	cmdFlip       = &command{"f", "flip", "Flip between the two sides"}
	cmdNext       = &command{"n", "next change", "Jump to the next change"}
	cmdPrevious   = &command{"N", "", "Jump to the previous change"}
	cmdHistory    = &command{"H", "history", "Browse the baseline's earlier versions"}
	cmdBaselines  = &command{"b", "baselines", "List every baseline, or go back to the queue"}
	cmdStability  = &command{"S", "stability", "Run the case several times, show what varies, and offer a mask"}
	cmdMask       = &command{"M", "add mask", "Write the offered masks into the case file"}
	cmdStress     = &command{"t", "find cause", "Stress the case, and say why it flakes"}
	cmdHarder     = &command{"!", "look harder", "Stress the case five times as hard"}
	cmdReplay     = &command{"y", "replay", "Run the case under the disturbance that makes it fail"}
	cmdCheckFix   = &command{"V", "check fix", "Run the case ten times under that disturbance, to check a fix"}
	cmdPatch      = &command{"W", "apply patch", "Write the diagnosis's patch into the case file"}
	cmdCompare    = &command{"C", "compare", "Scrub through a pass and a failure together"}
	cmdTimeline   = &command{"T", "timeline", "Go through the case's stored attempts frame by frame"}
	cmdQuarantine = &command{"Q", "quarantine", "Quarantine the case, or lift its quarantine"}
	cmdPlay       = &command{">", "play", "Play forwards, or stop"}
	cmdRewind     = &command{"<", "rewind", "Play backwards, or stop"}
	cmdOlder      = &command{"[", "older", "Show the attempt before"}
	cmdNewer      = &command{"]", "newer", "Show the attempt after"}
	cmdDebug      = &command{"d", "debug", "Open the case in the debugger"}
	cmdNew        = &command{"ctrl+n", "new case", "Write a new case in the debugger"}
	cmdCheck      = &command{"=", "check", "Try a condition on the screen, and keep it as a step"}
	cmdInsert     = &command{"I", "insert", "Insert a step before the selected one"}
	cmdChange     = &command{"E", "change", "Change the selected step"}
	cmdRemove     = &command{"-", "remove", "Remove the selected step"}
	cmdRestart    = &command{"0", "start over", "Start the debugged program over"}
	cmdSave       = &command{"ctrl+s", "save", "Save the debugged case, or keep an explored screen as a case"}
	cmdDebugger   = &command{"5", "", "Go to the debugger, while it is open"}
	cmdPalette    = &command{": ctrl+p", "actions", "Find an action by its words"}
	cmdHold       = &command{"p", "hold", "Hold the running case before its next step"}
	cmdAutoHold   = &command{"P", "", "Hold cases when they go wrong, or stop doing so"}
	cmdStep       = &command{".", "step", "Let the debugged or held case do one step"}
	cmdContinue   = &command{"c", "continue", "Let it go on, to its end or its first failure"}
	cmdKeyboard   = &command{"i", "type", "Type into the debugged or held program, until ctrl+]"}
	cmdWatch      = &command{"w", "watch", "Run the cases that a change to a file bears on, or stop doing so"}
	cmdAdapters   = &command{"a", "adapter", "Pick the adapter and the observers, and run"}
	cmdRecord     = &command{"+", "record", "Record a new case, by using a program"}
	cmdAdmit      = &command{"L", "admit", "Show a draft or a repaired case, run it, and make it live"}
	cmdPicture    = &command{"o", "open image", "Open the real image in a viewer"}
	cmdFlakes     = &command{"4", "", "Go to Flakes"}
	cmdReview     = &command{"3", "", "Go to Review"}
	cmdCases      = &command{"1", "", "Go to Cases"}
	cmdLive       = &command{"2", "", "Go to Live"}
	cmdBack       = &command{"esc", "back", "Go back: leave a zoom, a pane, a filter or marks"}
	cmdHelp       = &command{"?", "help", "List the keys"}
	cmdQuit       = &command{"q ctrl+c", "quit", "Quit, after cleaning up any run"}

	cmdExplore     = &command{"ctrl+e", "explore", "Explore a program, to find its crashes and hangs"}
	cmdExploration = &command{"6", "", "Go to the exploration, if there is one"}

	commands = []*command{
		cmdUp, cmdDown, cmdLeft, cmdRight, cmdTop, cmdBottom, cmdPageUp, cmdPageDown, cmdPane, cmdOpen, cmdZoom,
		cmdFilter, cmdMark, cmdRun, cmdRunAll, cmdRunAgain, cmdWatch, cmdAdapters, cmdEdit, cmdCancel, cmdStop, cmdPicture, cmdRecord, cmdAdmit,
		cmdApprove, cmdReject, cmdSkip, cmdUndo, cmdView, cmdFlip, cmdNext, cmdPrevious, cmdHistory, cmdBaselines, cmdStability, cmdMask,
		cmdStress, cmdHarder, cmdReplay, cmdCheckFix, cmdPatch,
		cmdCompare, cmdTimeline, cmdQuarantine, cmdPlay, cmdRewind, cmdOlder, cmdNewer,
		cmdDebug, cmdNew, cmdCheck, cmdInsert, cmdChange, cmdRemove, cmdRestart, cmdSave, cmdExplore,
		cmdHold, cmdAutoHold, cmdStep, cmdContinue, cmdKeyboard,
		cmdCases, cmdLive, cmdReview, cmdFlakes, cmdDebugger, cmdExploration, cmdBack, cmdPalette, cmdHelp, cmdQuit,
	}
)

func commandFor(key string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return slices.Contains(strings.Fields(c.keys), key) }); i >= 0 {
		return commands[i]
	}
	return nil
}

func (c *command) key() string { return strings.Fields(c.keys)[0] }

// moves reports whether the command is one of the ways to move, which people guess.
func (c *command) moves() bool { return slices.Index(commands, c) < slices.Index(commands, cmdPane) }

// binding is what a command does on one screen, as things stand.
type binding struct {
	*command
	do func() tea.Cmd
	// not says why it cannot be done now, if it cannot.
	not string
}

// bind binds a command that only changes the model.
func bind(c *command, change func()) binding {
	return binding{command: c, do: func() tea.Cmd {
		change()
		return nil
	}}
}

// unless makes a binding unavailable for a reason. The first reason stands.
func (b binding) unless(so bool, why string) binding {
	if so && b.not == "" {
		b.not = why
	}
	return b
}

// movement binds the keys that move, by a cell or by a page of the given height.
func movement(page int, move func(dx, dy int)) []binding {
	by := func(c *command, dx, dy int) binding { return bind(c, func() { move(dx, dy) }) }
	page = max(page-1, 1)
	return []binding{
		by(cmdUp, 0, -1), by(cmdDown, 0, 1), by(cmdLeft, -1, 0), by(cmdRight, 1, 0),
		by(cmdTop, 0, -widget.Far), by(cmdBottom, 0, widget.Far), by(cmdPageUp, 0, -page), by(cmdPageDown, 0, page),
	}
}

// panStep is how many columns one key pans by.
const panStep = 8

// footer lists as many of the available keys as fit, and always help and quit.
func footer(bindings []binding, width int) string {
	entry := func(c *command) string { return ink.Accent(c.key()) + " " + c.label }
	right := entry(cmdHelp) + "  " + entry(cmdQuit) + " "
	left := ""
	for _, b := range bindings {
		if b.label == "" || b.not != "" || b.command == cmdHelp || b.command == cmdQuit {
			continue
		}
		if next := left + " " + entry(b.command) + " "; ink.Width(next)+ink.Width(right) < width {
			left = next
		}
	}
	return widget.Spread(left, right, width)
}

// Key describes what some keys do, for the manual.
type Key struct {
	Keys []string
	Help string
}

// Keys lists the workbench's keys.
func Keys() []Key {
	keys := make([]Key, len(commands))
	for i, c := range commands {
		keys[i] = Key{Keys: strings.Fields(c.keys), Help: c.help}
	}
	return keys
}
