package screen

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// The size of a cell in pixels, as reported to programs that ask.
const (
	CellWidth  = 8
	CellHeight = 16
)

func (e *Emulator) reply(format string, args ...any) {
	const maxUntaken = 1 << 20
	if len(e.replies) < maxUntaken {
		e.replies = fmt.Appendf(e.replies, format, args...)
	}
}

func (e *Emulator) query(seq *sequence) {
	switch what := seq.arg(0, 0); {
	case seq.final == 'c' && seq.prefix == 0 && what == 0:
		e.reportAttributes()
	case seq.final == 'n' && seq.prefix == 0 && what == 5:
		e.reply("\x1b[0n")
	case seq.final == 'n' && what == 6:
		e.reportCursor(seq.prefix == '?')
	case seq.final == 't' && seq.prefix == 0:
		e.window(what)
	case e.plain:
	case seq.final == 'c' && seq.prefix == '>' && what == 0:
		e.reply("\x1b[>1;10;0c")
	case seq.final == 'q' && seq.prefix == '>' && what == 0:
		e.reply("\x1bP>|assay\x1b\\")
	case seq.final == 'm' && seq.prefix == '?' && what == 4:
		e.reply("\x1b[>4;%dm", e.modes.OtherKeys)
	case seq.final == 'n' && seq.prefix == '?' && what == 996:
		e.reply("\x1b[?997;1n") // the theme is dark
	}
}

func (e *Emulator) reportAttributes() {
	if e.plain {
		e.reply("\x1b[?6c") // VT102
	} else {
		e.reply("\x1b[?62;22c") // VT220 with colour
	}
}

func (e *Emulator) reportCursor(private bool) {
	at := e.batch.cursor()
	if e.modes.Has(originMode) {
		at.Row -= e.top
	}
	if private {
		e.reply("\x1b[?%d;%dR", at.Row+1, at.Col+1)
	} else {
		e.reply("\x1b[%d;%dR", at.Row+1, at.Col+1)
	}
}

func (e *Emulator) reportSize() {
	e.reply("\x1b[48;%d;%d;%d;%dt", e.size.Rows, e.size.Cols, e.size.Rows*CellHeight, e.size.Cols*CellWidth)
}

func (e *Emulator) reportMode(seq *sequence) {
	const unknown, set, reset = 0, 1, 2
	if e.plain {
		return
	}
	number := seq.arg(0, 0)
	prefix := ""
	var mode privateMode
	switch {
	case seq.prefix == '?':
		prefix = "?"
		mode, _ = lookUpMode(number)
	case number == 4:
		mode.flag = insertMode
	case number == 20:
		mode.flag = NewlineMode
	}
	state := reset
	if mode.flag == 0 {
		state = unknown
	} else if e.modes.Has(mode.flag) != mode.inverted {
		state = set
	}
	e.reply("\x1b[%s%d;%d$y", prefix, number, state)
}

func (e *Emulator) window(operation int) {
	const maxTitles = 10
	switch {
	case operation == 22 && len(e.titles) < maxTitles:
		e.titles = append(e.titles, e.title)
	case operation == 23 && len(e.titles) > 0:
		last := len(e.titles) - 1
		e.title = e.titles[last]
		e.titles = e.titles[:last]
	case e.plain:
	case operation == 14:
		e.reply("\x1b[4;%d;%dt", e.size.Rows*CellHeight, e.size.Cols*CellWidth)
	case operation == 16:
		e.reply("\x1b[6;%d;%dt", CellHeight, CellWidth)
	case operation == 18:
		e.reply("\x1b[8;%d;%dt", e.size.Rows, e.size.Cols)
	}
}

func (e *Emulator) command(kind byte, data []byte, terminator string) {
	text := string(data)
	switch {
	case kind == ']':
		e.systemCommand(text, terminator)
	case kind != 'P' || e.plain:
	case text == "$qm":
		e.reply("\x1bP1$r%sm\x1b\\", e.style.appendSGR(nil)[len("\x1b["):])
	case strings.HasPrefix(text, "$q"):
		e.reply("\x1bP0$r\x1b\\")
	case strings.HasPrefix(text, "+q"):
		e.reply("\x1bP0+r\x1b\\")
	}
}

func (e *Emulator) systemCommand(text, terminator string) {
	color := func(label string, rgb [3]uint8) {
		const widen = 0x101
		e.reply("\x1b]%s;rgb:%04x/%04x/%04x%s", label, widen*int(rgb[0]), widen*int(rgb[1]), widen*int(rgb[2]), terminator)
	}
	code, rest, _ := strings.Cut(text, ";")
	switch code {
	case "0", "2":
		e.title = withoutControls(rest)
		e.stale = true
	case "4":
		for args := strings.Split(rest, ";"); len(args) >= 2; args = args[2:] {
			if index, err := strconv.ParseUint(args[0], 10, 8); err == nil && args[1] == "?" {
				color("4;"+args[0], Palette(uint8(index)).Components())
			}
		}
	case "10", "11", "12":
		// Each further argument is about the next of foreground, background and cursor.
		colors := [][3]uint8{defaultForeground, defaultBackground, defaultForeground}
		for i, arg := range strings.Split(rest, ";") {
			if which := int(code[1]-'0') + i; arg == "?" && which < len(colors) {
				color(strconv.Itoa(10+which), colors[which])
			}
		}
	}
}

func withoutControls(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, s)
}
