package screen

import (
	"fmt"
	"slices"
)

// Engine names the terminal emulation library that keeps the cells.
type Engine string

const (
	// CVT is the default, and answers as a modern terminal does.
	CVT Engine = "cvt"
	// VT10x stands for an older terminal. It answers only the basic queries and
	// has no kitty keyboard, so a program must use its fallbacks.
	VT10x Engine = "vt10x"
)

// grid is an emulation library seen from outside. It is given only ASCII text
// and sequences that both libraries get right, with autowrap off; the
// Emulator rewrites everything else in those terms.
type grid interface {
	write(p []byte)
	// put draws a character outside ASCII, which fits on the row.
	put(r rune, wide bool)
	// amend replaces the text of the cell at a point. It may move the cursor.
	amend(at Point, c Cell)
	// shift moves the cells from the cursor on right by n, or left if n is
	// negative, and fills the gap with blanks of the given style.
	shift(n int, blank Style)
	setPen(p pen)
	cursor() Point
	cell(at Point) Cell
	// appendRow appends a row's cells, and may leave out trailing blanks.
	appendRow(dst []Cell, row int) []Cell
	// swap puts the main screen's cells aside, or brings them back.
	swap(alt bool)
	resize(size Size)
	release()
}

// pen is what newly drawn cells get.
type pen struct {
	style Style
	echo  bool
}

// page is the state of which the main and the alternate screen each have their
// own.
type page struct {
	wraps []int // Row.Wrap of each row
	saved savedCursor
	kitty []uint8
	keys  uint8 // Modes.KittyKeys while the other page is up
}

// Emulator is a terminal without a display. It is not safe for concurrent use.
type Emulator struct {
	batch  *batch
	plain  bool
	parser parser
	size   Size

	modes       Modes
	savedModes  Modes
	page, other page
	top, bottom int // the scroll region, inclusive
	style       Style
	undrawn     undrawn
	echo        bool
	charsets    charsets
	// atEdge says that the last column was just filled, so that the next
	// character wraps.
	atEdge bool
	last   rune // what REP repeats, if it comes next
	title  string
	titles []string

	replies []byte
	text    []byte
	shown   int // how much of text lies outside an open update

	frame   *Frame
	stale   bool
	scratch []byte
	cells   []Cell
}

// New returns an emulator with a blank screen. An empty engine is CVT.
func New(engine Engine, size Size) (*Emulator, error) {
	if err := size.Validate(); err != nil {
		return nil, err
	}
	e := &Emulator{size: size, frame: NewFrame(size)}
	switch engine {
	case CVT, "":
		e.batch = newBatch(newCVT(size), size)
	case VT10x:
		e.batch = newBatch(newVT10x(size), size)
		e.plain = true
	default:
		return nil, fmt.Errorf("unknown emulator %q; there are %s and %s", engine, CVT, VT10x)
	}
	e.resetState()
	return e, nil
}

// Close frees the emulator's memory for the next one. Afterwards only Frame
// may be called.
func (e *Emulator) Close() {
	if e.batch != nil {
		e.Frame()
		e.batch.direct().release()
		e.batch = nil
	}
}

// Write draws a program's output. It never fails or blocks.
func (e *Emulator) Write(p []byte) (int, error) {
	e.parser.parse(p, e)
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
	next := Frame{Size: old.Size, Rows: old.Rows, Cursor: old.Cursor, Title: old.Title, Modes: e.modes}
	next.Modes.set(Confined, e.top > 0 || e.bottom < e.size.Rows-1 || e.charsets.drawing[e.charsets.active])
	next.Modes.set(otherKeysOn, e.modes.OtherKeys != 0) // a host's frame takes only flags from ours
	next.Modes.set(styleOn, e.style != Style{} || e.undrawn != undrawn{})
	changed := false
	if !e.modes.Has(Synchronized) {
		next.Size = e.size
		next.Cursor = e.batch.cursor()
		next.Title = e.title
		next.Rows, changed = e.rows(old)
	}
	if changed || next.Size != old.Size || next.Cursor != old.Cursor || next.Title != old.Title || next.Modes != old.Modes {
		fresh := next
		e.frame = &fresh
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
	for i := range rows {
		e.cells = tidy(e.batch.direct().appendRow(e.cells[:0], i))
		row := Row{Cells: e.cells, Wrap: e.page.wraps[i]}
		if row.Equal(rows[i]) {
			continue
		}
		if !changed {
			rows = slices.Clone(rows)
			changed = true
		}
		rows[i] = Row{Cells: slices.Clone(row.Cells), Wrap: row.Wrap}
	}
	return rows, changed
}

// Resize changes the size as xterm does: lines are cut and not rewrapped, and
// the cursor's line stays on the screen.
func (e *Emulator) Resize(size Size) error {
	if err := size.Validate(); err != nil || size == e.size {
		return err
	}
	at := e.batch.cursor()
	e.setRegion(0, e.size.Rows-1)
	if over := at.Row - size.Rows + 1; over > 0 {
		e.usePen(pen{})
		e.send('S', over)
		e.shiftWraps(0, over)
		at.Row -= over
	}
	if e.atEdge && size.Cols > e.size.Cols {
		at.Col++
	}
	e.moveTo(Point{})
	e.usePen(pen{})
	e.batch.resize(size)
	for _, p := range []*page{&e.page, &e.other} {
		wraps := make([]int, size.Rows)
		if size.Cols >= e.size.Cols {
			copy(wraps, p.wraps)
		}
		p.wraps = wraps
	}
	e.size = size
	e.top = 0
	e.bottom = size.Rows - 1
	e.stale = true
	e.moveTo(at)
	if e.modes.Has(inBandResize) {
		e.reportSize()
	}
	return nil
}

func (e *Emulator) resetState() {
	e.modes, e.savedModes = Modes{}, Modes{}
	e.page = page{wraps: make([]int, e.size.Rows)}
	e.other = page{wraps: make([]int, e.size.Rows)}
	e.top = 0
	e.bottom = e.size.Rows - 1
	e.style = Style{}
	e.undrawn = undrawn{}
	e.charsets = charsets{}
	e.batch.pen, e.batch.held = pen{}, pen{}
	e.atEdge = false
	e.last = 0
	e.batch.direct().write([]byte("\x1b[?7l"))
}

// send gives the grid one control sequence.
func (e *Emulator) send(final byte, params ...int) {
	e.batch.direct()
	e.batch.send(final, params...)
}

func (e *Emulator) sendBytes(b ...byte) {
	e.scratch = append(e.scratch[:0], b...)
	e.batch.direct().write(e.scratch)
}

func (e *Emulator) usePen(p pen) { e.batch.pen = p }

// useEraser readies the grid to make blanks, which take the background colour
// and nothing else.
func (e *Emulator) useEraser() {
	if e.plain || e.batch.pen.style.BG != e.style.BG { // cvt drops the rest itself
		e.usePen(pen{style: Style{BG: e.style.BG}})
	}
}
