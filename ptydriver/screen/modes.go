package screen

// Flags is a set of terminal modes. Each is off on a new terminal.
type Flags uint32

// The modes that a program can turn on.
const (
	AltScreen Flags = 1 << iota
	CursorHidden
	AppCursorKeys
	AppKeypad
	BracketedPaste
	FocusEvents
	MousePress  // presses only (mode 9)
	MouseClick  // presses and releases (1000)
	MouseDrag   // and motion with a button down (1002)
	MouseMotion // and all motion (1003)
	MouseUTF8   // encodings: 1005
	MouseSGR    // 1006
	MouseURXVT  // 1015
	MousePixels // 1016
	// Synchronized says that an update is open (mode 2026), and that the frame
	// is the last whole one before it.
	Synchronized
	NewlineMode // Enter sends CR LF
	// Confined says that a scroll region is set, or the line-drawing set is in use.
	Confined
	inBandResize
	insertMode
	originMode
	noWrap
	sideMargins
	styleOn // colours or attributes are set for the next character
	otherKeysOn
	BarCursor
	UnderlineCursor
	themeReports
	// Clustered says that grapheme clusters are measured as a whole; see Options.
	Clustered
	// ImageUnseen says that the program has drawn an image that the frame may not show.
	ImageUnseen
	// LinkUnseen says the same of a link.
	LinkUnseen

	// MouseTracking is every mode in which the mouse is reported.
	MouseTracking = MousePress | MouseClick | MouseDrag | MouseMotion
	mouseEncoding = MouseUTF8 | MouseSGR | MouseURXVT | MousePixels
)

// Modes is the state that decides how input is encoded.
type Modes struct {
	Flags Flags
	// KittyKeys holds the progressive enhancement flags of the kitty keyboard
	// protocol.
	KittyKeys uint8
	// OtherKeys is the level of xterm's modifyOtherKeys.
	OtherKeys uint8
}

// Has reports whether any of the given modes is on.
func (m Modes) Has(f Flags) bool { return m.Flags&f != 0 }

// LeftOver puts into words the modes that have no exported flag of their own, or share one, and
// that would trouble the next program on the terminal.
func (m Modes) LeftOver() []string {
	var left []string
	for _, mode := range []struct {
		on    bool
		words string
	}{
		{m.Has(Confined), "a scroll region or the line-drawing set on"},
		{m.Has(noWrap), "autowrap off"},
		{m.Has(insertMode), "insert mode on"},
		{m.Has(styleOn), "colours or attributes on"},
		{m.Has(otherKeysOn), "modifyOtherKeys on"},
		{m.Has(inBandResize), "resize reports on"},
		{m.Has(BarCursor | UnderlineCursor), "the cursor as a bar or an underline"},
	} {
		if mode.on {
			left = append(left, mode.words)
		}
	}
	return left
}

// CursorShape is "block", "underline" or "bar".
func (m Modes) CursorShape() string {
	switch {
	case m.Has(BarCursor):
		return "bar"
	case m.Has(UnderlineCursor):
		return "underline"
	}
	return "block"
}

// setCursorShape takes the number of DECSCUSR, in which each shape has one that blinks and one that does not.
func (m *Modes) setCursorShape(n int) {
	m.set(UnderlineCursor, n == 3 || n == 4)
	m.set(BarCursor, n > 4)
}

func (m *Modes) set(f Flags, on bool) {
	if on {
		m.Flags |= f
	} else {
		m.Flags &^= f
	}
}

// privateMode describes one DEC private mode.
type privateMode struct {
	flag Flags
	// inverted modes are on by default, so their flag stands for "off".
	inverted bool
	// modern modes are unknown to a plain terminal.
	modern bool
}

func lookUpMode(number int) (privateMode, bool) {
	var m privateMode
	switch number {
	case 1:
		m.flag = AppCursorKeys
	case 6:
		m.flag = originMode
	case 7:
		m.flag = noWrap
		m.inverted = true
	case 9:
		m.flag = MousePress
	case 25:
		m.flag = CursorHidden
		m.inverted = true
	case 47, 1047, 1049:
		m.flag = AltScreen
	case 66:
		m.flag = AppKeypad
	case 69:
		m.flag = sideMargins
		m.modern = true
	case 1000:
		m.flag = MouseClick
	case 1002:
		m.flag = MouseDrag
	case 1003:
		m.flag = MouseMotion
	case 1004:
		m.flag = FocusEvents
	case 1005:
		m.flag = MouseUTF8
	case 1006:
		m.flag = MouseSGR
	case 1015:
		m.flag = MouseURXVT
	case 1016:
		m.flag = MousePixels
		m.modern = true
	case 2004:
		m.flag = BracketedPaste
	case 2026:
		m.flag = Synchronized
	case 2031:
		m.flag = themeReports
		m.modern = true
	case 2048:
		m.flag = inBandResize
		m.modern = true
	}
	return m, m.flag != 0
}

// privateModes sets, resets, saves or restores each mode that a sequence names.
func (e *Emulator) privateModes(seq *sequence) {
	for i := range seq.n {
		switch number := seq.arg(i, 0); seq.final {
		case 's':
			e.saveMode(number)
		case 'r':
			e.restoreMode(number)
		default:
			e.setPrivateMode(number, seq.final == 'h')
		}
		e.stale = true
	}
}

func (e *Emulator) setPrivateMode(number int, on bool) {
	if number == 1048 {
		e.saveOrRestore(on)
		return
	}
	mode, known := lookUpMode(number)
	if !known || mode.modern && e.plain {
		return
	}
	switch {
	case mode.flag == AltScreen:
		e.switchScreen(on, number == 1049)
		return
	case mode.flag == Synchronized && on:
		e.Frame() // keep what is whole so far; it stands until the update ends
		e.showText()
	case mode.flag&MouseTracking != 0:
		e.modes.set(MouseTracking, false)
	case mode.flag&mouseEncoding != 0 && on:
		e.modes.set(mouseEncoding, false)
	}
	e.modes.set(mode.flag, on != mode.inverted)
	switch {
	case mode.flag == originMode:
		e.position(0, 0)
	case mode.flag == inBandResize && on:
		e.reportSize()
	case mode.flag == sideMargins && !on:
		e.left = 0
		e.right = e.size.Cols - 1
	}
}

// saveMode and restoreMode are XTSAVE and XTRESTORE. A mode that was never saved is restored to
// how a new terminal has it.
func (e *Emulator) saveMode(number int) {
	if mode, known := lookUpMode(number); known {
		e.savedModes.set(mode.flag, e.modes.Has(mode.flag))
	}
}

func (e *Emulator) restoreMode(number int) {
	mode, known := lookUpMode(number)
	saved := e.savedModes.Has(mode.flag)
	// The mouse has one tracking mode at a time, and turning any off ends it.
	if known && (saved != e.modes.Has(mode.flag) || mode.flag&MouseTracking != 0 && !e.savedModes.Has(MouseTracking)) {
		e.setPrivateMode(number, saved != mode.inverted)
	}
}

func (e *Emulator) setANSIMode(number int, on bool) {
	switch number {
	case 4:
		e.modes.set(insertMode, on)
	case 20:
		e.modes.set(NewlineMode, on)
	}
}

// kittyKeyboard follows the kitty keyboard protocol's flag stack, of which
// each of the two screens has its own.
func (e *Emulator) kittyKeyboard(seq *sequence) {
	const depth, allFlags = 16, 31
	if e.plain {
		return
	}
	stack := &e.page.kitty
	flags := uint8(seq.arg(0, 0) & allFlags)
	switch seq.prefix {
	case '?':
		e.reply("\x1b[?%du", e.modes.KittyKeys)
	case '>':
		if len(*stack) == depth {
			*stack = (*stack)[1:]
		}
		*stack = append(*stack, e.modes.KittyKeys)
		e.modes.KittyKeys = flags
	case '<':
		keep := len(*stack) - seq.count(0)
		e.modes.KittyKeys = 0
		if keep >= 0 {
			e.modes.KittyKeys = (*stack)[keep]
		}
		*stack = (*stack)[:max(keep, 0)]
	case '=':
		switch seq.arg(1, 1) {
		case 1:
			e.modes.KittyKeys = flags
		case 2:
			e.modes.KittyKeys |= flags
		case 3:
			e.modes.KittyKeys &^= flags
		}
	}
}
