package screen

import (
	"strings"
)

// This file routes control characters and sequences.

func (e *Emulator) control(b byte) {
	e.stale = true
	e.last = 0
	switch b {
	case '\r':
		e.carriageReturn()
	case '\b':
		e.moveTo(Point{Row: e.at.Row, Col: e.at.Col - 1})
	case bel:
		if !e.echo {
			e.bells++
		}
	case '\t':
		e.text = append(e.text, b)
		e.tab(1, 1)
	case '\n', '\v', '\f':
		e.text = append(e.text, '\n')
		e.lineFeed()
		if e.modes.Has(NewlineMode) {
			e.carriageReturn()
		}
	case 0x0e:
		e.charsets.active = 1
	case 0x0f:
		e.charsets.active = 0
	}
}

func (e *Emulator) escape(seq *sequence) {
	e.stale = true
	e.last = 0
	switch seq.intermediate {
	case '(', ')', '*', '+':
		e.charsets.drawing[seq.intermediate-'('] = seq.final == '0'
	case '#':
		if seq.final == '8' {
			e.alignmentPattern()
		}
	case 0:
		e.plainEscape(seq.final)
	}
}

func (e *Emulator) plainEscape(final byte) {
	switch final {
	case '7', '8':
		e.saveOrRestore(final == '7')
	case '=', '>':
		e.modes.set(AppKeypad, final == '=')
	case 'D':
		e.lineFeed()
	case 'E':
		e.carriageReturn()
		e.lineFeed()
	case 'H':
		e.tabs[e.at.Col] = e.tabs[e.at.Col] || !e.atEdge
	case 'M':
		e.reverseIndex()
	case 'Z':
		e.reportAttributes()
	case 'c':
		e.reset()
		e.eraseScrollback()
	case 'n', 'o':
		e.charsets.active = 2 + final - 'n'
	}
}

func (e *Emulator) csi(seq *sequence) {
	e.stale = true
	replied := len(e.replies)
	switch {
	case seq.prefix == 0 && seq.intermediate == 0:
		e.plainCSI(seq)
	case seq.intermediate == '!' && seq.final == 'p':
		e.softReset()
	case seq.intermediate == '$' && seq.final == 'p':
		e.reportMode(seq)
	case seq.intermediate == ' ' && seq.final == 'q':
		e.modes.setCursorShape(seq.arg(0, 0))
	case seq.intermediate != 0:
		e.query(seq)
	case seq.final == 'u':
		e.kittyKeyboard(seq)
	case seq.prefix == '?' && strings.IndexByte("hlsr", seq.final) >= 0:
		e.privateModes(seq)
	case seq.prefix == '>' && seq.final == 'n':
		if seq.arg(0, 2) == 4 {
			e.modes.OtherKeys = 0
		}
	case seq.prefix == '?' && (seq.final == 'J' || seq.final == 'K'):
		e.plainCSI(seq) // no cell is protected, so selective erase is erase
	case seq.prefix == '>' && seq.final == 'm':
		if seq.arg(0, 4) == 4 && !e.plain {
			e.modes.OtherKeys = uint8(min(seq.arg(1, 0), 2))
		}
	default:
		e.query(seq)
	}
	e.last = 0
	if len(e.replies) == replied && seq.asks() {
		e.leaveUnanswered(seq.String())
	}
}

func (e *Emulator) plainCSI(seq *sequence) {
	n := seq.count(0)
	switch seq.final {
	case 'm':
		e.style = e.style.apply(seq, &e.overline)
	case 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', '`', 'a', 'd', 'e', 'f':
		e.move(seq)
	case 'I':
		e.tab(n, 1)
	case 'Z':
		e.tab(n, -1)
	case 'g':
		e.clearTabs(seq.arg(0, 0))
	case 'J':
		e.eraseDisplay(seq.arg(0, 0))
	case 'K':
		e.eraseLine(seq.arg(0, 0))
	case 'X':
		e.eraseCells(n)
	case '@', 'P':
		e.shiftCells(seq.final, n)
	case 'L', 'M', 'S', 'T':
		e.shiftLines(seq.final, n)
	case 'b':
		e.repeat(n)
	case 'h', 'l':
		for i := range seq.n {
			e.setANSIMode(seq.arg(i, 0), seq.final == 'h')
		}
	case 'r':
		e.setMargins(seq, e.size.Rows, &e.top, &e.bottom)
	case 's':
		if e.modes.Has(sideMargins) {
			e.setMargins(seq, e.size.Cols, &e.left, &e.right)
		} else {
			e.saveOrRestore(true)
		}
	case 'u':
		e.saveOrRestore(false)
	default:
		e.query(seq)
	}
}

func (e *Emulator) softReset() {
	e.modes.set(CursorHidden|AppCursorKeys|AppKeypad|insertMode|originMode|noWrap, false)
	e.overline = false
	e.style = Style{}
	e.charsets = charsets{}
	e.page.saved = savedCursor{}
	e.resetMargins()
	e.atEdge = false
}

func (e *Emulator) alignmentPattern() {
	e.resetMargins()
	for _, l := range e.page.lines {
		l.reset(e.size.Cols, cell{char: 'E'})
	}
	e.moveTo(Point{})
}
