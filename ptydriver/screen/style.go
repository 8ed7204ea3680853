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

// The colours that the emulator reports to a program that asks: a dark theme
// with xterm's palette.
var (
	defaultForeground = [3]uint8{0xe5, 0xe5, 0xe5}
	defaultBackground = [3]uint8{0, 0, 0}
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

// Style is how a cell is drawn. The zero Style is plain.
type Style struct {
	FG, BG Color
	Attrs  Attrs
}

// String puts the style in words, as in "bold red on blue".
func (s Style) String() string {
	words := s.Attrs.Names()
	if s.FG != 0 {
		words = append(words, s.FG.String())
	}
	if s.BG != 0 {
		words = append(words, "on", s.BG.String())
	}
	if len(words) == 0 {
		return "plain"
	}
	return strings.Join(words, " ")
}

// ParseStyle reads what [Style.String] writes.
func ParseStyle(text string) (Style, error) {
	var s Style
	if text == "plain" {
		return s, nil
	}
	words := strings.Fields(text)
	for i := 0; i < len(words); i++ {
		attr, err := ParseAttr(words[i])
		switch {
		case err == nil:
			s.Attrs |= attr
		case words[i] == "on" && i+1 < len(words):
			i++
			s.BG, err = ParseColor(words[i])
		default:
			s.FG, err = ParseColor(words[i])
		}
		if err != nil {
			return Style{}, fmt.Errorf("%q is not a style", text)
		}
	}
	return s, nil
}
