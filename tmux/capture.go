package tmux

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/ptydriver/screen"
)

// modeFormats are the modes that tmux tells.
var modeFormats = []struct {
	format string
	flag   screen.Flags
}{
	{"#{alternate_on}", screen.AltScreen}, {"#{?cursor_flag,0,1}", screen.CursorHidden},
	{"#{keypad_cursor_flag}", screen.AppCursorKeys}, {"#{keypad_flag}", screen.AppKeypad},
	{"#{mouse_standard_flag}", screen.MouseClick}, {"#{mouse_button_flag}", screen.MouseDrag}, {"#{mouse_all_flag}", screen.MouseMotion},
	{"#{mouse_utf8_flag}", screen.MouseUTF8}, {"#{mouse_sgr_flag}", screen.MouseSGR},
}

var stateFormat, knownModes = func() (format string, known screen.Flags) {
	for _, m := range modeFormats {
		format, known = format+m.format, known|m.flag
	}
	// tmux has none of these, so a program that asks for one does not get it.
	known |= screen.MousePress | screen.MouseURXVT | screen.MousePixels | screen.NewlineMode
	return "#{pane_width} #{pane_height} #{cursor_x} #{cursor_y} " + format + "|#{pane_title}", known
}()

// Capture implements ptydriver.Host.
func (p *Pane) Capture(take func(*screen.Frame, screen.Flags)) error {
	err := p.client.run(func(replies [][]string) {
		if !slices.EqualFunc(replies, p.last, slices.Equal) {
			frame, err := frameOf(strings.Join(replies[0], ""), replies[1], replies[2])
			if err != nil {
				p.client.fail(err)
				return
			}
			p.last, p.frame = replies, frame
		}
		take(p.frame, knownModes)
	}, "display-message -p"+p.target()+" '"+stateFormat+"'", "capture-pane -p -e -N"+p.target(), "capture-pane -p -J"+p.target())
	if err != nil {
		p.client.fail(err) // the pane has been closed
	}
	return p.client.failure()
}

// frameOf makes a frame of a pane's state, its rows with their styles, and its lines with the
// wrapped rows joined.
func frameOf(state string, rows, lines []string) (*screen.Frame, error) {
	var size screen.Size
	var cursor screen.Point
	var modes string
	state, title, _ := strings.Cut(state, "|")
	if _, err := fmt.Sscan(state, &size.Cols, &size.Rows, &cursor.Col, &cursor.Row, &modes); err != nil || len(modes) != len(modeFormats) {
		return nil, fmt.Errorf("it describes the screen as %q", state)
	}
	emulator, err := screen.New(screen.CVT, size)
	if err != nil {
		return nil, err
	}
	defer emulator.Close()
	// Styles carry on from row to row, and shift-out stands for the line-drawing set.
	paint := []byte("\x1b[?7l\x1b)0")
	for y, row := range rows {
		paint = fmt.Appendf(paint, "\x1b[%dH%s", y+1, withoutTabs(row, size.Cols))
	}
	_, _ = emulator.Write(paint) // never fails
	cursor.Col = min(cursor.Col, size.Cols-1)
	frame := &screen.Frame{Size: size, Rows: slices.Clone(emulator.Frame().Rows), Cursor: cursor, Title: title}
	for i, m := range modeFormats {
		if modes[i] == '1' {
			frame.Modes.Flags |= m.flag
		}
	}
	markWraps(frame, lines)
	return frame, nil
}

// spellsOutTabs matches the supported versions that keep a tab as blanks.
var spellsOutTabs = regexp.MustCompile(`^3\.[2-5][a-z]?$`)

// LosesTabs reports whether the blanks in a captured row may be wrong once the program has written a tab.
func (p *Pane) LosesTabs() bool { return !spellsOutTabs.MatchString(p.version) }

// withoutTabs puts blanks for the tabs that tmux gives back from version 3.6 on. It does not say how wide each is,
// so they are taken to end at the usual stops. The line may have styles, and may be longer than a row.
func withoutTabs(line string, cols int) string {
	const stop = 8
	var b strings.Builder
	width := 0
	for part := range strings.SplitAfterSeq(line, "\t") {
		text, isTab := strings.CutSuffix(part, "\t")
		b.WriteString(text)
		if isTab {
			width += ansi.StringWidth(text)
			col := width % cols
			blanks := min(stop-col%stop, cols-1-col)
			b.WriteString(strings.Repeat(" ", blanks))
			width += blanks
		}
	}
	return b.String()
}

// markWraps takes rows for each joined line until they are as wide as it is.
func markWraps(frame *screen.Frame, lines []string) {
	y, cols := 0, frame.Size.Cols
	for _, line := range lines {
		cells := screen.CellsOf(withoutTabs(line, cols), screen.Style{})
		for ; len(cells) > cols && y < len(frame.Rows)-1; y++ {
			filled := cols
			if cells[cols-1].Wide { // it did not fit
				filled--
			}
			frame.Rows[y].Wrap, cells = filled, cells[filled:]
		}
		y++
	}
}
