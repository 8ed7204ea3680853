// Package imagematch finds things in pixels: changes, images and text.
package imagematch

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"image"
	"image/draw"
	"image/png"
	"slices"
)

// Decode reads a PNG. It makes every pixel opaque, so that only masks are not.
func Decode(data []byte) (*image.NRGBA, error) {
	const largest = 8192
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width > largest || size.Height > largest {
		return nil, fmt.Errorf("the picture is not a PNG of at most %dx%[1]d", largest)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	opaque := image.NewRGBA(decoded.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, decoded, image.Point{}, draw.Over)
	return (*image.NRGBA)(opaque), nil
}

func row(p *image.NRGBA, box image.Rectangle, y int) []byte {
	return p.Pix[p.PixOffset(box.Min.X, y):p.PixOffset(box.Max.X, y)]
}

// Blank reports whether a part of a picture has only one colour.
func Blank(p *image.NRGBA, box image.Rectangle) bool {
	box = box.Intersect(p.Rect)
	return box.Empty() || ink(p, box, box.Min) == 0
}

// ink counts the pixels of a box that are not the colour of one point.
func ink(p *image.NRGBA, box image.Rectangle, paper image.Point) (n int) {
	colour := [4]byte(p.Pix[p.PixOffset(paper.X, paper.Y):])
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for pixel := range slices.Chunk(row(p, box, y), 4) {
			if [4]byte(pixel) != colour {
				n++
			}
		}
	}
	return n
}

// Changed returns the smallest box that holds every pixel in which two pictures differ, within a part of them.
func Changed(a, b *image.NRGBA, part image.Rectangle) (box image.Rectangle) {
	if a == nil || b == nil || a.Rect != b.Rect {
		return part
	}
	part = part.Intersect(a.Rect)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		one, other := row(a, part, y), row(b, part, y)
		if bytes.Equal(one, other) {
			continue
		}
		first := 0
		last := len(one) - 1
		for one[first] == other[first] {
			first++
		}
		for one[last] == other[last] {
			last--
		}
		box = box.Union(image.Rect(part.Min.X+first/4, y, part.Min.X+last/4+1, y+1))
	}
	return box
}

// Stillness follows a screen, and tells a change from a caret that blinks: a small patch that goes
// back to just what it was. The zero Stillness has seen nothing.
type Stillness struct {
	last, other *image.NRGBA
	caret       image.Rectangle
	// State is equal for equal screens, and does not change with a caret.
	State uint64
}

var seed = maphash.MakeSeed()

// See takes the next picture, and reports whether the screen has changed.
func (s *Stillness) See(p *image.NRGBA) bool {
	const widest, tallest = 24, 48
	box := Changed(s.last, p, p.Rect)
	if box.Empty() {
		return false
	}
	blink := box.Dx() <= widest && box.Dy() <= tallest && Changed(s.other, p, p.Rect).Empty()
	s.other = s.last
	s.last = p
	s.caret = box
	if !blink {
		s.caret = (image.Rectangle{})
		s.State = maphash.Bytes(seed, p.Pix)
	}
	return !blink
}

// Picture returns the screen with its caret showing, which is how it stays if that stops blinking.
func (s *Stillness) Picture() *image.NRGBA {
	paper := s.caret.Min.Sub(image.Pt(1, 1))
	if paper.X < s.last.Rect.Min.X {
		paper.X = s.caret.Max.X
	}
	if paper.Y < s.last.Rect.Min.Y {
		paper.Y = s.caret.Max.Y
	}
	if !s.caret.Empty() && paper.In(s.last.Rect) && ink(s.other, s.caret, paper) > ink(s.last, s.caret, paper) {
		return s.other
	}
	return s.last
}
