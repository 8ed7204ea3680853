package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Color is the terminal's default colour (the zero value), an entry of its
// 256-colour palette, or a red, green and blue value.
type Color uint32

const (
	paletteColor Color = 1 << 24
	directColor  Color = 2 << 24
)

// Palette returns an entry of the terminal's palette.
func Palette(index uint8) Color { return paletteColor | Color(index) }

// RGB returns a direct colour.
func RGB(r, g, b uint8) Color { return directColor | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the colour's place in the palette, if it has one.
func (c Color) Index() (uint8, bool) { return uint8(c), c&paletteColor != 0 }

var colorNames = []string{
	"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white",
	"bright-black", "bright-red", "bright-green", "bright-yellow",
	"bright-blue", "bright-magenta", "bright-cyan", "bright-white",
}

// String returns "default", a name such as "bright-red", an index or "#rrggbb".
func (c Color) String() string {
	index, inPalette := c.Index()
	switch {
	case c == 0:
		return "default"
	case !inPalette:
		return fmt.Sprintf("#%06x", uint32(c&0xffffff))
	case int(index) < len(colorNames):
		return colorNames[index]
	}
	return strconv.Itoa(int(index))
}

// ParseColor reads what [Color.String] writes, and any palette index.
func ParseColor(s string) (Color, error) {
	if s == "default" {
		return 0, nil
	}
	if i := slices.Index(colorNames, s); i >= 0 {
		return Palette(uint8(i)), nil
	}
	if n, err := strconv.ParseUint(s, 10, 8); err == nil {
		return Palette(uint8(n)), nil
	}
	if hex, ok := strings.CutPrefix(s, "#"); ok && len(hex) == 6 {
		if n, err := strconv.ParseUint(hex, 16, 24); err == nil {
			return directColor | Color(n), nil
		}
	}
	return 0, fmt.Errorf("%q is not a colour", s)
}

// The colours that the emulator reports to a program that asks: a dark theme or
// a light one, with xterm's palette.
var (
	defaultForeground = [3]uint8{0xe5, 0xe5, 0xe5}
	defaultBackground = [3]uint8{0, 0, 0}
	lightForeground   = [3]uint8{0, 0, 0}
	lightBackground   = [3]uint8{0xff, 0xff, 0xff}
	basicColors       = [16][3]uint8{
		{0, 0, 0}, {205, 0, 0}, {0, 205, 0}, {205, 205, 0},
		{0, 0, 238}, {205, 0, 205}, {0, 205, 205}, {229, 229, 229},
		{127, 127, 127}, {255, 0, 0}, {0, 255, 0}, {255, 255, 0},
		{92, 92, 255}, {255, 0, 255}, {0, 255, 255}, {255, 255, 255},
	}
)

// Components returns the colour's red, green and blue in xterm's palette. The
// default colour has none of its own and comes out black.
func (c Color) Components() [3]uint8 {
	i, inPalette := c.Index()
	switch {
	case !inPalette:
		return [3]uint8{uint8(c >> 16), uint8(c >> 8), uint8(c)}
	case i < 16:
		return basicColors[i]
	case i >= 232:
		grey := 8 + 10*(i-232)
		return [3]uint8{grey, grey, grey}
	}
	levels := [6]uint8{0, 95, 135, 175, 215, 255}
	i -= 16
	return [3]uint8{levels[i/36], levels[i/6%6], levels[i%6]}
}

// Attrs is a set of text attributes.
type Attrs uint8

// The attributes. Every kind of underline is Underline.
const (
	Bold Attrs = 1 << iota
	Faint
	Italic
	Underline
	Blink
	Inverse
	Hidden
	Strike
)

// attrTable is in the order of the bits.
var attrTable = [...]struct {
	name    string
	on, off int
}{
	{"bold", 1, 22}, {"faint", 2, 22}, {"italic", 3, 23}, {"underline", 4, 24},
	{"blink", 5, 25}, {"inverse", 7, 27}, {"hidden", 8, 28}, {"strike", 9, 29},
}

// Names lists the attributes in the set.
func (a Attrs) Names() []string {
	names := []string{}
	for bit, attr := range attrTable {
		if a&(1<<bit) != 0 {
			names = append(names, attr.name)
		}
	}
	return names
}

// ParseAttr returns the attribute with a name that [Attrs.Names] gives.
func ParseAttr(name string) (Attrs, error) {
	for bit, attr := range attrTable {
		if attr.name == name {
			return 1 << bit, nil
		}
	}
	return 0, fmt.Errorf("%q is not a text attribute", name)
}

// LineShape is the shape of an underline.
type LineShape uint8

// SingleLine is the usual shape. [ParseLineShape] gives the others.
const SingleLine LineShape = 0

// lineShapeNames is in the order of their codes.
var lineShapeNames = []string{"single", "double", "curly", "dotted", "dashed"}

func (l LineShape) String() string { return lineShapeNames[int(l)%len(lineShapeNames)] }

// ParseLineShape reads "single", "double", "curly", "dotted" or "dashed".
func ParseLineShape(name string) (LineShape, error) {
	if i := slices.Index(lineShapeNames, name); i >= 0 {
		return LineShape(i), nil
	}
	return 0, fmt.Errorf("%q is not the shape of an underline", name)
}

// Style is how a cell is drawn. The zero Style is plain.
type Style struct {
	FG, BG Color
	Attrs  Attrs
	// Line and LineColor are those of the underline, if there is one.
	Line      LineShape
	LineColor Color
	// Link is the address of an OSC 8 link.
	Link string
	// Image names the image that covers the cell, by its protocol and a digest, as in "sixel:3f2a9c01b7de".
	Image string
}

// String puts the style in words, as in "bold red on blue" or `underline curly line red link "https://…"`.
func (s Style) String() string {
	words := s.Attrs.Names()
	add := func(has bool, more ...string) {
		if has {
			words = append(words, more...)
		}
	}
	add(s.Line != SingleLine, s.Line.String())
	add(s.FG != 0, s.FG.String())
	add(s.BG != 0, "on", s.BG.String())
	add(s.LineColor != 0, "line", s.LineColor.String())
	add(s.Image != "", "image", s.Image)
	add(s.Link != "", "link", strconv.Quote(s.Link))
	add(len(words) == 0, "plain")
	return strings.Join(words, " ")
}

// ParseStyle reads what [Style.String] writes.
func ParseStyle(text string) (s Style, err error) {
	if text == "plain" {
		return s, nil
	}
	rest, link, linked := strings.Cut(" "+text, " link ")
	if linked {
		s.Link, err = strconv.Unquote(link)
	}
	for words := strings.Fields(rest); len(words) > 0 && err == nil; {
		words, err = s.readWords(words)
	}
	if err != nil {
		return Style{}, fmt.Errorf("%q is not a style", text)
	}
	return s, nil
}

// readWords takes one part of a style from the first word or two, and returns the others.
func (s *Style) readWords(words []string) (rest []string, err error) {
	if attr, err := ParseAttr(words[0]); err == nil {
		s.Attrs |= attr
		return words[1:], nil
	}
	if shape, err := ParseLineShape(words[0]); err == nil {
		s.Line = shape
		return words[1:], nil
	}
	switch named := len(words) > 1; {
	case named && words[0] == "on":
		s.BG, err = ParseColor(words[1])
	case named && words[0] == "line":
		s.LineColor, err = ParseColor(words[1])
	case named && words[0] == "image":
		s.Image = words[1]
	default:
		s.FG, err = ParseColor(words[0])
		return words[1:], err
	}
	return words[2:], err
}
