package screen

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"image"
	_ "image/gif" // a program may send any of these
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strconv"
	"strings"
)

// This file follows the three ways to draw an image. An image is never decoded. Each cell that it covers
// gets its name, which is made of the protocol and a digest of the data.

// picture is an image that has been sent.
type picture struct {
	name  string
	cells Size
	// opaque is the cells that it fills to their edges.
	opaque Size
}

func newPicture(protocol string, data []byte, width, height int) picture {
	return picture{
		name:   protocol + ":" + digest(data),
		opaque: Size{Cols: width / CellWidth, Rows: height / CellHeight},
		cells:  Size{Cols: (width + CellWidth - 1) / CellWidth, Rows: (height + CellHeight - 1) / CellHeight},
	}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

// shownAs renames a picture if any of some keys are given, since they change how it looks.
func (p picture) shownAs(keys map[string]string, names ...string) picture {
	var given []string
	for _, name := range names {
		if keys[name] != "" {
			given = append(given, name, keys[name])
		}
	}
	if protocol, _, _ := strings.Cut(p.name, ":"); len(given) > 0 {
		p.name = protocol + ":" + digest(fmt.Append(nil, p.name, given))
	}
	return p
}

// over names what a cell shows when an image may let an earlier one through.
func over(upper, lower string) string {
	if lower == "" || strings.HasPrefix(lower, upper) {
		return cmp.Or(lower, upper)
	}
	return upper + "+" + digest([]byte(lower))
}

// fit gives a picture the columns and rows that were asked for. If only one was, it keeps its shape.
func (p picture) fit(cols, rows int) picture {
	own := Size{Cols: max(p.cells.Cols, 1), Rows: max(p.cells.Rows, 1)}
	if cols > 0 || rows > 0 {
		p.cells = Size{Cols: cmp.Or(cols, rows*own.Cols/own.Rows), Rows: cmp.Or(rows, cols*own.Rows/own.Cols)}
	}
	return p
}

// transfers is what the protocols remember between sequences.
type transfers struct {
	// keys and data are those of an image that comes in pieces.
	keys map[string]string
	data []byte
	// kitty has the images that were sent under an id.
	kitty map[string]picture
}

// add takes a piece of base64.
func (t *transfers) add(piece []byte) {
	if len(t.data) < maxString {
		t.data, _ = base64.RawStdEncoding.AppendDecode(t.data, bytes.TrimRight(piece, "="))
	} else { // the digest still depends on all of it
		sum := sha256.Sum256(slices.Concat(t.data[maxString-sha256.Size:], piece))
		t.data = append(t.data[:maxString-sha256.Size], sum[:]...)
	}
}

func (t *transfers) finish() (keys map[string]string, data []byte) {
	keys, data = t.keys, t.data
	t.keys, t.data = nil, nil
	return keys, data
}

func parseKeys(text []byte, separator string) map[string]string {
	keys := map[string]string{}
	for pair := range strings.SplitSeq(string(text), separator) {
		key, value, _ := strings.Cut(pair, "=")
		keys[key] = value
	}
	return keys
}

func number(text string) int {
	n, _ := strconv.ParseUint(text, 10, 16) // what is no number counts as left out
	return int(n)
}

// place draws a picture from the cursor, and leaves the cursor on its last row. draw marks some columns of
// a line.
func (e *Emulator) place(p picture, draw func(l *line, row, from, to int)) (end int) {
	e.stale = true
	if !e.options.Images {
		e.modes.set(ImageUnseen, true)
		return e.at.Col
	}
	end = min(e.at.Col+max(p.cells.Cols, 1), e.size.Cols)
	for row := range min(max(p.cells.Rows, 1), maxSide) {
		if row > 0 {
			e.lineFeed()
		}
		draw(e.line(), row, e.at.Col, end)
	}
	return end
}

// placeInCells draws a picture that takes the place of text, and that text erases.
func (e *Emulator) placeInCells(p picture) (end int) {
	return e.place(p, func(l *line, row, from, to int) {
		l.pad(to)
		cells := l.open(from, to)
		for col, c := range cells {
			name := p.name
			if row >= p.opaque.Rows || col >= p.opaque.Cols {
				name = over(name, e.extras.all[c.extra].style.Image)
			}
			cells[col] = cell{extra: e.extras.number(extra{style: Style{Image: name}})}
		}
	})
}

// isSixel reports whether a device control string is an image.
func isSixel(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "0123456789;"), []byte("q"))
}

// sixel measures an image by its bands, each of which is six pixels high.
func (e *Emulator) sixel(data []byte) {
	const band = 6
	width, height, x, y, repeat := 0, 0, 0, 0, 1
	body := data[bytes.IndexByte(data, 'q')+1:]
	for i, b := range body {
		switch {
		case b == '!':
			digits := body[i+1:]
			repeat = max(number(string(digits[:len(digits)-len(bytes.TrimLeft(digits, "0123456789"))])), 1)
		case b == '$':
			x = 0
		case b == '-':
			x = 0
			y += band
		case b >= '?':
			x += repeat
			repeat = 1
			width = max(width, x)
			height = y + band
		}
	}
	var ratio, w, h int
	if _, err := fmt.Sscanf(string(body[:min(len(body), 32)]), `"%d;%d;%d;%d`, &ratio, &ratio, &w, &h); err == nil {
		width = max(width, w)
		height = max(height-band+1, h) // the last band may be only partly used
	}
	p := newPicture("sixel", data, width, height)
	if params := strings.Split(string(data[:len(data)-len(body)-1]), ";"); len(params) > 1 && params[1] == "1" {
		p.opaque = Size{} // its background is clear
	}
	e.placeInCells(p)
}

func measured(protocol string, data []byte) picture {
	config, _, _ := image.DecodeConfig(bytes.NewReader(data)) // another format takes one cell
	return newPicture(protocol, data, config.Width, config.Height)
}

// iTerm takes what follows OSC 1337.
func (e *Emulator) iTerm(text []byte) {
	command, rest, _ := bytes.Cut(text, []byte("="))
	switch string(command) {
	case "File":
		keys, data, _ := bytes.Cut(rest, []byte(":"))
		e.transfers.finish()
		e.transfers.keys = parseKeys(keys, ";")
		e.transfers.add(data)
		e.placeITerm()
	case "MultipartFile":
		e.transfers.finish()
		e.transfers.keys = parseKeys(rest, ";")
	case "FilePart":
		e.transfers.add(rest)
	case "FileEnd":
		e.placeITerm()
	}
}

func (e *Emulator) placeITerm() {
	keys, data := e.transfers.finish()
	if keys["inline"] != "1" {
		return
	}
	cells := func(length string, cellPixels, all int) int {
		if pixels, ok := strings.CutSuffix(length, "px"); ok {
			return (number(pixels) + cellPixels - 1) / cellPixels
		}
		if percent, ok := strings.CutSuffix(length, "%"); ok {
			return number(percent) * all / 100
		}
		return number(length)
	}
	cols := cells(keys["width"], CellWidth, e.size.Cols)
	rows := cells(keys["height"], CellHeight, e.size.Rows)
	p := measured("iterm", data).fit(cols, rows).shownAs(keys, "width", "height", "preserveAspectRatio")
	p.opaque = p.cells
	end := e.placeInCells(p)
	e.moveTo(Point{Row: e.at.Row, Col: end})
}
