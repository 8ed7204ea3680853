package screen

import "fmt"

// Repaint returns the output that turns one screen into another, which is nothing if they look
// the same.
func Repaint(old, f *Frame) []byte {
	var b []byte
	for y, row := range f.Rows {
		if f.Size != old.Size || !row.Equal(old.Rows[y]) {
			b = fmt.Appendf(b, "\x1b[%dH\x1b[2K%s", y+1, row.ANSI())
		}
	}
	if f.Title != old.Title {
		b = fmt.Appendf(b, "\x1b]2;%s\a", f.Title)
	}
	if hidden := f.Modes.Has(CursorHidden); hidden && !old.Modes.Has(CursorHidden) {
		b = append(b, "\x1b[?25l"...)
	} else if !hidden && old.Modes.Has(CursorHidden) {
		b = append(b, "\x1b[?25h"...)
	}
	if len(b) > 0 || f.Cursor != old.Cursor {
		b = fmt.Appendf(b, "\x1b[%d;%dH", f.Cursor.Row+1, f.Cursor.Col+1)
	}
	return b
}
