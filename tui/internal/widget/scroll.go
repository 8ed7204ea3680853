package widget

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
)

// Far is a distance that reaches the end of anything.
const Far = 1 << 30

func clamp(v, low, high int) int { return max(min(v, high), low) }

// List is the selection and scroll position in a list that it does not hold.
type List struct{ Selected, Top int }

// Move moves the selection in a list of n rows, and keeps it in a view of the
// given height with a row to spare.
func (l *List) Move(by, n, height int) {
	l.Selected = clamp(l.Selected+by, 0, n-1)
	spare := min(1, (height-1)/2)
	l.Top = clamp(clamp(l.Top, l.Selected-height+1+spare, l.Selected-spare), 0, n-height)
}

// Draw draws the rows that are in view, and no others.
func (l List) Draw(n int, inside Box, focused bool, row func(i int) string) []string {
	var lines []string
	for i := l.Top; i < min(l.Top+inside.H, n); i++ {
		if i == l.Selected {
			lines = append(lines, Highlight(row(i), inside.W, focused))
		} else {
			lines = append(lines, row(i))
		}
	}
	return lines
}

// Position says where the selection is.
func (l List) Position(n int) string {
	if n == 0 {
		return ""
	}
	return ink.Faint(fmt.Sprintf("%d/%d", l.Selected+1, n))
}

// View is a window on lines that may be too many or too wide. It never rewraps
// them.
type View struct{ X, Y int }

func widest(lines []string) int {
	width := 0
	for _, line := range lines {
		width = max(width, ink.Width(line))
	}
	return width
}

// Move pans the window, as far as there is something to see.
func (v *View) Move(dx, dy int, lines []string, inside Box) {
	v.X, v.Y = clamp(v.X+dx, 0, widest(lines)-inside.W), clamp(v.Y+dy, 0, len(lines)-inside.H)
}

// Draw returns what is in the window, and arrows for where there is more.
func (v View) Draw(lines []string, inside Box) (shown []string, more string) {
	v.Move(0, 0, lines, inside)
	cut := false
	for _, line := range lines[v.Y:min(v.Y+inside.H, len(lines))] {
		if width := ink.Width(line); v.X > 0 || width > inside.W {
			cut = cut || width > v.X+inside.W
			line = Cut(line, v.X, inside.W)
		}
		shown = append(shown, line)
	}
	var arrows strings.Builder
	for i, there := range []bool{v.X > 0, v.Y > 0, v.Y+inside.H < len(lines), cut} {
		if there {
			arrows.WriteRune([]rune("←↑↓→")[i])
		}
	}
	if arrows.Len() > 0 {
		more = ink.Faint("more " + arrows.String())
	}
	return shown, more
}

// Cut returns the part of a line that starts in a column and fits a width.
func Cut(line string, from, width int) string {
	return ansi.TruncateWc(ink.From(line, from), width, "")
}

// FrameLines returns a frame's rows, less the empty ones at the end, with its
// cursor drawn in.
func FrameLines(f *screen.Frame) []string {
	if !f.Modes.Has(screen.CursorHidden) && !f.At(f.Cursor).Wide {
		f = f.Edit([]screen.Point{f.Cursor}, func(c screen.Cell) screen.Cell {
			c.Style.Attrs ^= screen.Inverse
			return c
		})
	}
	rows := f.Rows
	for len(rows) > 0 && len(rows[len(rows)-1].Cells) == 0 {
		rows = rows[:len(rows)-1]
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.Concealed().ANSI()
	}
	return lines
}

// MoveOn is Move for a screen. Above its top, Y is negative and the window is in the scrollback.
func (v *View) MoveOn(f *screen.Frame, dx, dy int, inside Box) {
	y := v.Y + dy
	v.Move(dx, dy, FrameLines(f), inside)
	if y < 0 {
		v.Y = max(y, -f.Scrollback.Len())
	}
}

// DrawFrame is Draw for a screen and its scrollback.
func (v View) DrawFrame(f *screen.Frame, inside Box) (shown []string, more string) {
	lines := FrameLines(f)
	back := min(-v.Y, f.Scrollback.Len())
	if back <= 0 {
		shown, more = v.Draw(lines, inside)
		if f.Scrollback.Len() > 0 && v.Y <= 0 {
			more = strings.TrimSpace(ink.Faint("scrollback ↑") + " " + more)
		}
		return shown, more
	}
	rows := f.Scrollback.Rows()
	var above []string
	for _, row := range rows[len(rows)-back:][:min(back, inside.H)] {
		above = append(above, row.Concealed().ANSI())
	}
	shown, _ = View{X: v.X}.Draw(append(above, lines...), inside)
	return shown, ink.Doubt(fmt.Sprintf("%d of %d back", back, len(rows)))
}
