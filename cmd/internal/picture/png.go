package picture

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"slices"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"

	"github.com/assay/assay/ptydriver/screen"
)

// scale is how many pixels a PNG has for each of the SVG's.
const scale = 2

// systemFonts are tried, in order, for a character that Go Mono lacks.
var systemFonts = []string{
	"/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
	"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
	"/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
	"/usr/share/fonts/TTF/DejaVuSansMono.ttf",
	"/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
	"/System/Library/Fonts/Menlo.ttc",
	"/Library/Fonts/Arial Unicode.ttf",
}

func parseFace(data []byte) (font.Face, error) {
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	f, err := collection.Font(0)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(f, &opentype.FaceOptions{Size: fontSize * scale, DPI: 72})
}

func fallbackFaces() []font.Face {
	var faces []font.Face
	for _, path := range systemFonts {
		if data, err := os.ReadFile(path); err == nil {
			if face, err := parseFace(data); err == nil {
				faces = append(faces, face)
			}
		}
	}
	return faces
}

// PNG writes the frame as a PNG, set in Go Mono. A character that no font at
// hand has is drawn as an empty box.
func PNG(w io.Writer, f *screen.Frame) error {
	const mostCells = 100000
	if f.Size.Cols*f.Size.Rows > mostCells {
		return fmt.Errorf("a PNG can hold %d cells, and %s is more; use svg", mostCells, f.Size)
	}
	faces := map[[2]bool]font.Face{}
	for style, data := range map[[2]bool][]byte{
		{false, false}: gomono.TTF, {true, false}: gomonobold.TTF, {false, true}: gomonoitalic.TTF, {true, true}: gomonobolditalic.TTF,
	} {
		var err error
		if faces[style], err = parseFace(data); err != nil {
			return err
		}
	}
	l := lay(f)
	img := image.NewRGBA(image.Rect(0, 0, l.width*scale, l.height*scale))
	fill(img, rect{0, 0, l.width, l.height, background})
	for _, r := range l.rects {
		fill(img, r)
	}
	fallbacks := sync.OnceValue(fallbackFaces)
	for _, g := range l.glyphs {
		r := []rune(norm.NFC.String(g.text))[0]
		has := func(face font.Face) bool {
			_, ok := face.GlyphAdvance(r)
			return ok
		}
		face := faces[[2]bool{g.bold, g.italic}]
		if !has(face) {
			i := slices.IndexFunc(fallbacks(), has)
			if i < 0 {
				outline(img, g.x+1, g.y+3, g.cols*cellWidth-2, cellHeight-6, g.fill)
				continue
			}
			face = fallbacks()[i]
		}
		(&font.Drawer{Dst: img, Src: image.NewUniform(g.fill), Face: face, Dot: fixed.P(g.x*scale, (g.y+baseline)*scale)}).DrawString(string(r))
	}
	return png.Encode(w, img)
}

func fill(img draw.Image, r rect) {
	draw.Draw(img, image.Rect(r.x*scale, r.y*scale, (r.x+r.w)*scale, (r.y+r.h)*scale), image.NewUniform(r.fill), image.Point{}, draw.Src)
}

func outline(img draw.Image, x, y, w, h int, c color.RGBA) {
	for _, side := range []rect{{x, y, w, 1, c}, {x, y + h - 1, w, 1, c}, {x, y, 1, h, c}, {x + w - 1, y, 1, h, c}} {
		fill(img, side)
	}
}
