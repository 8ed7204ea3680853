package screen

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// apply returns the style as an SGR sequence leaves it, and follows overline, which no style has.
func (s Style) apply(seq *sequence, overline *bool) Style {
	if seq.n == 0 {
		*overline = false
		return Style{}
	}
	for i := 0; i < seq.n; {
		code := seq.arg(i, 0)
		end := i + 1 // past this code and the values joined to it by colons
		for end < seq.n && seq.joined[end] {
			end++
		}
		switch {
		case code == 0:
			s = Style{}
			*overline = false
		case code == 53 || code == 55:
			*overline = code == 53
		case code == 59:
			s.LineColor = 0
		case code == 38 || code == 48 || code == 58:
			var c Color
			var ok bool
			c, end, ok = extendedColor(seq, i, end)
			if ok {
				s = s.applyColor(code, c)
			}
		case code == 4 && end > i+1:
			s = s.applyUnderline(seq.arg(i+1, 0))
		case code < 30:
			s = s.applyAttribute(code)
		default:
			s = s.applyBasicColor(code)
		}
		i = end
	}
	return s
}

// applyUnderline takes the number that follows "4:".
func (s Style) applyUnderline(kind int) Style {
	s.Attrs |= Underline
	s.Line = SingleLine
	if kind == 0 {
		s.Attrs &^= Underline
	} else if kind <= len(lineShapeNames) {
		s.Line = LineShape(kind - 1)
	}
	return s
}

// turnedOn and turnedOff have the attributes of each code below 30.
var turnedOn, turnedOff = func() (on, off [30]Attrs) {
	const rapidBlink = 6
	for bit, attr := range attrTable {
		on[attr.on] |= 1 << bit
		off[attr.off] |= 1 << bit
	}
	on[rapidBlink] = Blink
	return on, off
}()

func (s Style) applyAttribute(code int) Style {
	switch code {
	case 4:
		return s.applyUnderline(1)
	case 21:
		return s.applyUnderline(2)
	case 24:
		return s.applyUnderline(0)
	}
	s.Attrs = s.Attrs&^turnedOff[code] | turnedOn[code]
	return s
}

// applyColor takes the colour that follows the code 38, 48 or 58.
func (s Style) applyColor(code int, c Color) Style {
	switch code {
	case 38:
		s.FG = c
	case 48:
		s.BG = c
	default:
		s.LineColor = c
	}
	return s
}

func (s Style) applyBasicColor(code int) Style {
	switch {
	case code <= 37:
		s.FG = Palette(uint8(code - 30))
	case code == 39:
		s.FG = 0
	case code <= 47:
		s.BG = Palette(uint8(code - 40))
	case code == 49:
		s.BG = 0
	case code >= 90 && code <= 97:
		s.FG = Palette(uint8(code - 90 + 8))
	case code >= 100 && code <= 107:
		s.BG = Palette(uint8(code - 100 + 8))
	}
	return s
}

// extendedColor reads the colour after the 38, 48 or 58 at i, in its colon or
// its semicolon form, and returns where the next code starts.
func extendedColor(seq *sequence, i, end int) (c Color, next int, ok bool) {
	colons := end > i+1
	at := func(k int) uint8 { return uint8(min(seq.arg(k, 0), 255)) }
	switch seq.arg(i+1, 0) {
	case 5:
		if !colons {
			end = i + 3
		}
		return Palette(at(i + 2)), end, i+2 < min(end, seq.n)
	case 2:
		first := i + 2
		if !colons {
			end = i + 5
		} else if end-i > 5 {
			first++ // a colour space comes first
		}
		return RGB(at(first), at(first+1), at(first+2)), end, first+2 < min(end, seq.n)
	}
	return 0, max(end, i+2), false
}

// appendSGR appends a sequence that sets exactly this style, without its final
// byte.
func (s Style) appendSGR(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for bit := 0; s.Attrs>>bit != 0; bit++ {
		if s.Attrs&(1<<bit) != 0 {
			b = appendParams(b, attrTable[bit].on)
		}
	}
	if s.Line != SingleLine {
		b = fmt.Appendf(b, ";4:%d", s.Line+1)
	}
	if index, inPalette := s.LineColor.Index(); inPalette {
		b = fmt.Appendf(b, ";58:5:%d", index)
	} else if rgb := s.LineColor.Components(); s.LineColor != 0 {
		b = fmt.Appendf(b, ";58:2::%d:%d:%d", rgb[0], rgb[1], rgb[2])
	}
	return s.BG.appendSGR(s.FG.appendSGR(b, 30), 40)
}

func (c Color) appendSGR(b []byte, base int) []byte {
	index, inPalette := c.Index()
	switch {
	case c == 0:
		return b
	case !inPalette:
		rgb := c.Components()
		return appendParams(b, base+8, 2, int(rgb[0]), int(rgb[1]), int(rgb[2]))
	case index < 8:
		return appendParams(b, base+int(index))
	case index < 16:
		return appendParams(b, base+60+int(index)-8)
	}
	return appendParams(b, base+8, 5, int(index))
}

func appendParams(b []byte, params ...int) []byte {
	for _, p := range params {
		b = strconv.AppendInt(append(b, ';'), int64(p), 10)
	}
	return b
}

// inOrder drops the marks that would have a terminal draw a row's cells in another order.
func inOrder(text string) string {
	if len(text) == 1 {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

// ANSI returns the row's text with the SGR sequences that style it, and with
// no other escape. It leaves the style reset.
func (r Row) ANSI() string {
	var b strings.Builder
	var pen Style
	var scratch [64]byte
	for i := range r.Cells {
		c := &r.Cells[i]
		if c.Style != pen {
			pen = c.Style
			b.Write(append(pen.appendSGR(scratch[:0]), 'm'))
		}
		b.WriteString(inOrder(c.Text))
	}
	if pen != (Style{}) {
		b.WriteString("\x1b[0m")
	}
	return b.String()
}
