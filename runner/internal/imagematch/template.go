package imagematch

import (
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"io"
	"os"
	"slices"
)

// Template is a small picture to look for. Its transparent pixels match anything.
type Template struct {
	Name string
	size image.Point
	// pixels have the rarest colours first, so that a wrong place is given up at once.
	pixels []pixel
}

type pixel struct {
	at     image.Point
	colour [3]byte
}

// LoadTemplate reads a PNG.
func LoadTemplate(name, path string) (*Template, error) {
	const largest, opaque = 2048, 0xf0
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if size, err := png.DecodeConfig(file); err != nil || size.Width > largest || size.Height > largest {
		return nil, fmt.Errorf("%s is not a PNG of at most %dx%[2]d", name, largest)
	}
	_, err = file.Seek(0, io.SeekStart)
	decoded, decodeErr := png.Decode(file)
	if err = errors.Join(err, decodeErr); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p := image.NewNRGBA(image.Rectangle{Max: decoded.Bounds().Size()})
	draw.Draw(p, p.Rect, decoded, decoded.Bounds().Min, draw.Src)
	t := &Template{Name: name, size: p.Rect.Max}
	counts := map[[3]byte]int{}
	for i := 0; i < len(p.Pix); i += 4 {
		if colour := [3]byte(p.Pix[i:]); p.Pix[i+3] >= opaque {
			t.pixels = append(t.pixels, pixel{image.Pt(i/4%t.size.X, i/4/t.size.X), colour})
			counts[colour]++
		}
	}
	if !slices.ContainsFunc(t.pixels, func(p pixel) bool { return !near(p.colour, t.pixels[0].colour) }) {
		return nil, errors.New(name + " has only one colour, so it marks no place")
	}
	slices.SortStableFunc(t.pixels, func(a, b pixel) int { return counts[a.colour] - counts[b.colour] })
	return t, nil
}

func near(a, b [3]byte) bool {
	const shade = 24
	for i := range a {
		if max(a[i], b[i])-min(a[i], b[i]) > shade {
			return false
		}
	}
	return true
}

// Find returns the places where it is, at its own size, in reading order. They do not overlap.
func (t *Template) Find(screen *image.NRGBA) (found []image.Rectangle) {
	const most = 100
	for y := screen.Rect.Min.Y; y+t.size.Y <= screen.Rect.Max.Y && len(found) < most; y++ {
		for x := screen.Rect.Min.X; x+t.size.X <= screen.Rect.Max.X; x++ {
			differs := func(p pixel) bool { return !near(p.colour, [3]byte(screen.Pix[screen.PixOffset(x+p.at.X, y+p.at.Y):])) }
			if box := image.Rect(x, y, x+t.size.X, y+t.size.Y); !slices.ContainsFunc(t.pixels, differs) && !slices.ContainsFunc(found, box.Overlaps) {
				found = append(found, box)
			}
		}
	}
	return found
}
