package screen

import (
	"bytes"
	"strings"
)

// This file routes control characters and sequences: on to the grid where both
// libraries get them right, and to a correction where they do not.

func (e *Emulator) control(b byte) {
	e.stale = true
	e.last = 0
	switch b {
	case '\r':
		e.carriageReturn()
	case '\b':
		e.atEdge = false
		e.sendBytes(b)
	case '\t':
		e.text = append(e.text, b)
		e.sendBytes(b)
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
		e.sendBytes(esc, 'H')
	case 'M':
		e.reverseIndex()
	case 'Z':
		e.reportAttributes()
	case 'c':
		e.switchScreen(false, false)
		e.batch.direct().write([]byte("\x1bc\x1b[2J"))
		e.resetState()
	case 'n', 'o':
		e.charsets.active = 2 + final - 'n'
	}
}

func (e *Emulator) csi(seq *sequence) {
	e.stale = true
	switch {
	case seq.prefix == 0 && seq.intermediate == 0:
		e.plainCSI(seq)
	case seq.intermediate == '!' && seq.final == 'p':
		e.softReset()
	case seq.intermediate == '$' && seq.final == 'p':
		e.reportMode(seq)
	case seq.intermediate == ' ' && seq.final == 'q':
		const lastBlock = 2
		e.modes.set(thinCursor, seq.arg(0, 0) > lastBlock)
	case seq.intermediate != 0:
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
}

func (e *Emulator) plainCSI(seq *sequence) {
	n := seq.count(0)
	switch seq.final {
	case 'm':
		e.style = e.style.apply(seq, &e.undrawn)
	case 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', '`', 'a', 'd', 'e', 'f':
		e.move(seq)
	case 'I', 'Z':
		if !e.atEdge {
			e.send(seq.final, min(n, e.size.Cols))
		}
	case 'g':
		e.send('g', seq.arg(0, 0))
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
		bottom := seq.arg(1, 0)
		if bottom == 0 || bottom > e.size.Rows {
			bottom = e.size.Rows
		}
		if n < bottom {
			e.setRegion(n-1, bottom-1)
			e.position(0, 0)
		}
	case 's':
		if e.modes.Has(sideMargins) {
			e.send('s', n, seq.arg(1, 0))
			e.position(0, 0)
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
	at := e.batch.cursor()
	e.modes.set(CursorHidden|AppCursorKeys|AppKeypad|insertMode|originMode|noWrap, false)
	e.undrawn = undrawn{}
	e.style = Style{}
	e.charsets = charsets{}
	e.page.saved = savedCursor{}
	e.setRegion(0, e.size.Rows-1)
	e.moveTo(at)
}

func (e *Emulator) alignmentPattern() {
	e.setRegion(0, e.size.Rows-1)
	e.usePen(pen{})
	line := bytes.Repeat([]byte{'E'}, e.size.Cols)
	for row := range e.size.Rows {
		e.moveTo(Point{Row: row})
		e.batch.direct().write(line)
	}
	clear(e.page.wraps)
	e.moveTo(Point{})
}
