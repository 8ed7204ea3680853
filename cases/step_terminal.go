package cases

import (
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/spelling"
)

// terminalSteps act on a terminal or a window as a whole.
var terminalSteps = []stepKind{
	{
		Key:    Key{"resize", "COLSxROWS", "Resizes the terminal, or a page's viewport in pixels."},
		role:   givesInput,
		reader: reads((*decoder).resize),
	},
	{
		Key:    Key{"signal", "name", "Signals the processes in the foreground: `TERM`, `HUP`, `USR1`."},
		role:   givesInput,
		reader: reads(func(d *decoder, n *node) Signal { return Signal{Signal: d.signal(n)} }),
	},
	{
		Key:    Key{"focus", "true or false", "The terminal's window gains the focus, or loses it."},
		role:   givesInput,
		reader: reads(func(d *decoder, n *node) Focus { return Focus{Gained: d.boolean(n)} }),
	},
	{
		Key:  Key{"hangup", "true", "Closes the terminal, as closing its window does. The exit can still be checked."},
		role: givesInput,
		reader: reads(func(d *decoder, n *node) HangUp {
			d.yes(n)
			return HangUp{}
		}),
	},
	{
		Key:    Key{"start", "map", "Starts another program on a terminal of its own, and turns to it."},
		role:   changesTarget,
		reader: reads((*decoder).start),
		maps:   []Section{startTable.section()},
	},
	{
		Key: Key{"switch", "name",
			"Turns to another terminal or tab. The trigger's is `main`; further tabs are `tab2`, `tab3`."},
		role:   changesTarget,
		reader: reads((*decoder).switchTo),
	},
}

// Resize resizes the terminal to Size, or the page to Viewport.
type Resize struct {
	Size     Size
	Viewport Extent
}

// Signal sends a signal.
type Signal struct{ Signal syscall.Signal }

// Focus gives the terminal the focus, or takes it away.
type Focus struct{ Gained bool }

// HangUp closes the terminal.
type HangUp struct{}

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

func (Resize) action() {}
func (Signal) action() {}
func (Focus) action()  {}
func (HangUp) action() {}
func (Start) action()  {}
func (Switch) action() {}

func (d *decoder) resize(n *node) Resize {
	if d.onPage || d.lenient {
		return Resize{Viewport: d.extent(n)}
	}
	return Resize{Size: d.size(n)}
}

func signalNamed(name string) syscall.Signal {
	return unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
}

func (d *decoder) signal(n *node) syscall.Signal {
	const hint = "write one such as TERM, INT, HUP or USR1"
	return parse(d, n, "a signal's name", hint, func(s string) (syscall.Signal, bool) {
		sig := signalNamed(s)
		return sig, sig != 0
	})
}

var startTable = table[Start]{what: "a start step", fields: []field[Start]{
	bind("run", "command", "The program.", (*decoder).command, func(s *Start) *Command { return &s.Command }),
	bind("as", "name", "Names its terminal, for `switch`.", (*decoder).name, func(s *Start) *string { return &s.As }),
	bind("size", "COLSxROWS", "The default is the trigger's.", (*decoder).size, func(s *Start) *Size { return &s.Size }),
	bind("env", "map", "More variables for it.", (*decoder).environment, func(s *Start) *[]Variable { return &s.Env }),
}, instead: map[string]string{"command": "write run", "name": "write as"}}

func (d *decoder) start(n *node) Start {
	var s Start
	if startTable.read(d, n, &s) {
		startTable.need(d, n, "run", "as")
	}
	if s.As != "" && slices.Contains(d.terminals, s.As) {
		d.fail(n.get("as"), "choose another name", "there already is a terminal named %q", s.As)
	}
	d.terminals, d.onPage = append(d.terminals, s.As), false
	return s
}

var tabRule = regexp.MustCompile(`^tab[1-9]\d*$`)

func (d *decoder) switchTo(n *node) Switch {
	to := d.name(n)
	d.onPage = d.hasPage && (to == MainTerminal || tabRule.MatchString(to) && !slices.Contains(d.terminals, to))
	if to != "" && !d.lenient && !d.onPage && !slices.Contains(d.terminals, to) {
		d.fail(n, spelling.Suggest(to, d.terminals), "no terminal named %q has been started", to)
	}
	return Switch{To: to}
}
