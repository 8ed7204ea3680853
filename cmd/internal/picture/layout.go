// Package picture draws a frame as an image.
package picture

import (
	"image/color"
	"unicode/utf8"

	"github.com/assay/assay/ptydriver/screen"
)

// The geometry, in the SVG's pixels.
const (
	cellWidth  = 9
	cellHeight = 18
	baseline   = 14
	fontSize   = 15
	margin     = 12
)

// The pictures' theme. xterm's own blue cannot be read on black.
var (
	background = color.RGBA{0x1c, 0x1e, 0x24, 0xff}
	foreground = color.RGBA{0xd8, 0xda, 0xe0, 0xff}
	theme      = [16]uint32{
		0x1c1e24, 0xe8646a, 0x7ec27a, 0xe0b85c, 0x5f9df0, 0xc77ddb, 0x55bcc9, 0xd8dae0,
		0x6c7280, 0xff8388, 0x9de098, 0xf7d47d, 0x85b8ff, 0xe19cf2, 0x7bdae6, 0xffffff,
	}
)

// rect is a filled rectangle.
type rect struct {
	x, y, w, h int
	fill       color.RGBA
}

// glyph is a character to set in a font, in the cell at x and y.
type glyph struct {
	x, y, cols   int
	text         string
	fill         color.RGBA
	bold, italic bool
}

// layout is a frame as things to draw: rectangles first, then glyphs.
type layout struct {
	width, height int
	rects         []rect
	glyphs        []glyph
}

func resolve(c screen.Color, otherwise color.RGBA) color.RGBA {
	if c == 0 {
		return otherwise
	}
	if i, ok := c.Index(); ok && int(i) < len(theme) {
		return color.RGBA{uint8(theme[i] >> 16), uint8(theme[i] >> 8), uint8(theme[i]), 0xff}
	}
	rgb := c.Components()
	return color.RGBA{rgb[0], rgb[1], rgb[2], 0xff}
}

// blend returns a colour that is so many quarters of the way from one to another.
func blend(from, to color.RGBA, quarters int) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8((int(a)*(4-quarters) + int(b)*quarters) / 4) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

func lay(f *screen.Frame) layout {
	l := layout{width: f.Size.Cols*cellWidth + 2*margin, height: f.Size.Rows*cellHeight + 2*margin}
	var marks []rect
	for row := range f.Size.Rows {
		for col := range f.Size.Cols {
			at := screen.Point{Row: row, Col: col}
			c, x, y := f.At(at), margin+col*cellWidth, margin+row*cellHeight
			has := func(a screen.Attrs) bool { return c.Style.Attrs&a != 0 }
			fg, bg := resolve(c.Style.FG, foreground), resolve(c.Style.BG, background)
			if has(screen.Inverse) != (at == f.Cursor && !f.Modes.Has(screen.CursorHidden)) {
				fg, bg = bg, fg
			}
			if has(screen.Faint) {
				fg = blend(bg, fg, 2)
			}
			if bg != background {
				l.rects = add(l.rects, rect{x, y, cellWidth, cellHeight, bg})
			}
			if has(screen.Hidden) {
				continue
			}
			if has(screen.Underline) {
				marks = add(marks, rect{x, y + baseline + 2, cellWidth, 1, fg})
			}
			if has(screen.Strike) {
				marks = add(marks, rect{x, y + cellHeight/2, cellWidth, 1, fg})
			}
			r, _ := utf8.DecodeRuneInString(c.Text)
			shapes := shapesOf(r, fg, bg)
			for _, s := range shapes {
				marks = add(marks, rect{x + s.x, y + s.y, s.w, s.h, s.fill})
			}
			if shapes == nil && c.Text != " " && c.Text != "" {
				l.glyphs = append(l.glyphs, glyph{x, y, screen.RuneWidth(r), c.Text, fg, has(screen.Bold), has(screen.Italic)})
			}
		}
	}
	l.rects = append(l.rects, marks...)
	return l
}

// add appends a rectangle, or widens the last one if this continues it.
func add(rects []rect, r rect) []rect {
	if n := len(rects) - 1; n >= 0 {
		if last := &rects[n]; last.y == r.y && last.h == r.h && last.fill == r.fill && r.x >= last.x && r.x <= last.x+last.w {
			last.w = max(last.w, r.x+r.w-last.x)
			return rects
		}
	}
	return append(rects, r)
}
