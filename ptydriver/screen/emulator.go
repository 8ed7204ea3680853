package screen

import (
	"fmt"
	"slices"
)

// Engine names the kind of terminal that is emulated.
type Engine string

const (
	// CVT is the default, and answers as a modern terminal does.
	CVT Engine = "cvt"
	// VT10x stands for an older terminal. It answers only the basic queries and
	// has no kitty keyboard, so a program must use its fallbacks.
	VT10x Engine = "vt10x"
)

// Options are the ways in which terminals differ. The zero Options is a dark terminal that measures each
// code point by itself, cuts lines on a resize and draws no images.
type Options struct {
	// Light makes colour queries answer as a terminal with a light theme does.
	Light bool `json:"light,omitempty"`
	// Clusters measures each grapheme cluster as a whole, as under mode 2027.
	Clusters bool `json:"clusters,omitempty"`
	// Rewrap wraps the main screen anew on a resize.
	Rewrap bool `json:"rewrap,omitempty"`
	// Images gives each image its cells, and moves the cursor past it.
	Images bool `json:"images,omitempty"`
}

// page is the state of which the main and the alternate screen each have their
// own.
type page struct {
	lines []*line
	cols  int
	saved savedCursor
	kitty []uint8
	keys  uint8 // Modes.KittyKeys while the other page is up
}

// Emulator is a terminal without a display. It is not safe for concurrent use.
type Emulator struct {
	options Options
	plain   bool
	parser  parser
	size    Size

	page, other page
	extras      extras
	scrollback  Scrollback
	// scrolled says that the scrollback has changed since the last frame.
	scrolled bool
	drawing
	transfers transfers

	modes      Modes
	savedModes Modes
	title      string
	titles     []string
	clipboard  string
	bells      int

	replies    []byte
	unanswered []string
	text       []byte
	shown      int // how much of text lies outside an open update

	frame *Frame
	stale bool
	cells []Cell
}

// drawing is where the next character goes, and how it looks.
type drawing struct {
	at Point
	// atEdge says that the last column was just filled, so that the next character wraps.
	atEdge bool
	// top, bottom, left and right are the margins, inclusive.
	top, bottom, left, right int
	tabs                     []bool

	style Style
	// beforeAlt is the cursor as it was on the way to the alternate screen.
	beforeAlt savedCursor
	overline  bool // cells do not keep it, so it matters only if it is left on
	link      string
	echo      bool
	charsets  charsets
	last      rune // what REP repeats, if it comes next
}

// New returns an emulator with a blank screen. An empty engine is CVT.
func New(engine Engine, size Size) (*Emulator, error) { return NewWith(engine, size, Options{}) }

// NewWith is New, with options.
func NewWith(engine Engine, size Size, options Options) (*Emulator, error) {
	if err := size.Validate(); err != nil {
		return nil, err
	}
	if engine != "" && engine != CVT && engine != VT10x {
		return nil, fmt.Errorf("unknown emulator %q; there are %s and %s", engine, CVT, VT10x)
	}
	e := &Emulator{options: options, plain: engine == VT10x, size: size, frame: NewFrame(size)}
	e.reset()
	e.frame.Modes = e.modes
	return e, nil
}

// Close frees the emulator's memory. Afterwards only Frame may be called.
func (e *Emulator) Close() { *e = Emulator{frame: e.Frame()} }

// Write draws a program's output. It never fails or blocks.
func (e *Emulator) Write(p []byte) (int, error) {
	const spare = 4096
	e.parser.parse(p, e)
	if len(e.extras.all) > 4*e.size.Cols*e.size.Rows+spare {
		e.extras = e.extras.renumbered(slices.Concat(e.page.lines, e.other.lines))
	}
	return len(p), nil
}

// WriteEcho draws bytes that the terminal echoed. Their cells are marked, and
// [Emulator.TakeText] leaves them out.
func (e *Emulator) WriteEcho(p []byte) {
	e.echo = true
	e.parser.parse(p, e)
	e.echo = false
}

// TakeReplies returns the answers to queries since the last call.
func (e *Emulator) TakeReplies() []byte {
	replies := e.replies
	e.replies = nil
	return replies
}

// TakeText appends to dst what the program wrote since the last call, without
// escapes or carriage returns. Text inside an open update is kept back, up to
// a limit.
func (e *Emulator) TakeText(dst []byte) []byte {
	const maxHeld = 4 << 20
	if !e.modes.Has(Synchronized) || len(e.text) > maxHeld {
		e.showText()
	}
	dst = append(dst, e.text[:e.shown]...)
	if e.shown > 0 {
		e.text = e.text[:copy(e.text, e.text[e.shown:])]
		e.shown = 0
	}
	return dst
}

// InString reports whether the stream so far ends inside a title or another string sequence, which
// takes in all that follows until it is ended.
func (e *Emulator) InString() bool { return e.parser.state == inString }

func (e *Emulator) showText() { e.shown = len(e.text) }

// Frame returns the screen as a person would see it now. While nothing
// changes it returns the same pointer.
func (e *Emulator) Frame() *Frame {
	if !e.stale {
		return e.frame
	}
	e.stale = false
	old := e.frame
	next := *old
	next.Modes = e.modes
	next.Modes.set(Confined, e.top > 0 || e.bottom < e.size.Rows-1 || e.charsets.drawing[e.charsets.active])
	next.Modes.set(otherKeysOn, e.modes.OtherKeys != 0) // a host's frame takes only flags from ours
	next.Modes.set(styleOn, e.style != Style{} || e.overline)
	next.Clipboard = e.clipboard
	next.Bells = e.bells
	changed := false
	if !e.modes.Has(Synchronized) {
		next.Size = e.size
		next.Cursor = e.at
		next.Title = e.title
		next.Rows, changed = e.rows(old)
		if e.scrolled {
			next.Scrollback = new(e.scrollback)
			e.scrolled = false
		}
	}
	if changed || !next.SameState(old) {
		e.frame = new(next)
	}
	return e.frame
}

// rows reads the grid, sharing with old the rows that are as they were.
func (e *Emulator) rows(old *Frame) (rows []Row, changed bool) {
	rows = old.Rows
	if len(rows) != e.size.Rows {
		rows = make([]Row, e.size.Rows)
		changed = true
	}
	for i, l := range e.page.lines {
		if l.dirty {
			e.cells = appendCells(e.cells[:0], l, &e.extras)
			e.cells = tidy(e.cells[:min(len(e.cells), e.size.Cols)])
			if !slices.Equal(e.cells, l.shown) {
				l.shown = slices.Clone(e.cells)
			}
			l.dirty = false
		}
		row := Row{Cells: l.shown, Wrap: l.readWrap()}
		if row.Equal(rows[i]) {
			continue
		}
		if !changed {
			rows = slices.Clone(rows)
			changed = true
		}
		rows[i] = row
	}
	return rows, changed
}

// appendCells appends a line's cells as a frame has them.
func appendCells(dst []Cell, l *line, table *extras) []Cell {
	for _, c := range l.flattened(table) {
		dst = append(dst, c.expand(table.all[c.extra]))
	}
	return tidy(dst)
}

// reset makes the terminal as new, but for its title and what it has told of so far.
func (e *Emulator) reset() {
	e.modes = Modes{}
	e.modes.set(Clustered, e.options.Clusters)
	e.savedModes = Modes{}
	e.page = page{lines: newLines(e.size.Rows), cols: e.size.Cols}
	e.other = page{}
	e.extras = newExtras()
	e.transfers = transfers{}
	e.drawing = drawing{echo: e.echo, tabs: defaultTabs(e.size.Cols)}
	e.resetMargins()
}
