package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	case seq.intermediate != 0:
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
	case seq.final == 'n' && seq.prefix == '?' && what == 996 && e.options.Light:
		e.reply("\x1b[?997;2n")
	case seq.final == 'n' && seq.prefix == '?' && what == 996:
		e.reply("\x1b[?997;1n")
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
	at := e.at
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
	const unknown, set, reset, alwaysSet, clusters = 0, 1, 2, 3, 2027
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
	switch {
	case seq.prefix == '?' && number == clusters && e.options.Clusters:
		state = alwaysSet
	case mode.flag == 0:
		state = unknown
	case e.modes.Has(mode.flag) != mode.inverted:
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

// asks reports whether a program expects an answer to a control sequence.
func (s *sequence) asks() bool {
	switch s.final {
	case 'c', 'x':
		return s.intermediate == 0
	case 'n':
		return s.prefix != '>' && s.arg(0, 0) >= 5
	case 'p', 'w':
		return s.intermediate == '$'
	case 'q':
		return s.prefix == '>'
	case 'm', 'S':
		return s.prefix == '?'
	case 'u':
		return s.prefix == '?' || s.intermediate == '$'
	case 't':
		return s.prefix == 0 && s.intermediate == 0 && s.arg(0, 0) >= 11 && s.arg(0, 0) <= 21
	}
	return false
}

// String spells a control sequence as manuals do, such as "CSI ?1;1S".
func (s *sequence) String() string {
	params := make([]string, s.n)
	for i := range params {
		params[i] = strconv.Itoa(s.arg(i, 0))
	}
	return withoutControls(fmt.Sprintf("CSI %c%s%c%c", s.prefix, strings.Join(params, ";"), s.intermediate, s.final))
}

func (e *Emulator) leaveUnanswered(query string) {
	const most = 8
	if len(e.unanswered) < most && !slices.Contains(e.unanswered, query) {
		e.unanswered = append(e.unanswered, query)
	}
}

// Unanswered names the first few queries that the program sent, and that got no answer.
func (e *Emulator) Unanswered() []string { return slices.Clip(e.unanswered) }
