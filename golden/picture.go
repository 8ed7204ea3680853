package golden

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/pngfile"
)

// picture is an image snapshot. A transparent pixel is a masked one. Its file holds the PNG as
// base64, so that it is approved, restored and checked for edits as any other baseline is.
type picture struct {
	png       []byte
	size      image.Point
	tolerance cases.Tolerance
	// pixels is put off, as most readers of a baseline want only its state. It is nil for a
	// PNG that is broken past its header.
	pixels func() *image.NRGBA
}

// OfImage makes a snapshot of pixels, in which transparent ones are masked. The tolerance is how
// far it may be from a baseline and still match.
func OfImage(pixels *image.NRGBA, tolerance cases.Tolerance) *Snapshot {
	return &Snapshot{
		kind: Image,
		picture: &picture{
			png: pngfile.Encode(pixels), size: pixels.Rect.Size(), tolerance: tolerance,
			pixels: func() *image.NRGBA { return pixels },
		},
	}
}

const toleranceForm = "%g%% of pixels, shade %d"

// ToleranceWords puts a tolerance as baselines and results state it.
func ToleranceWords(t cases.Tolerance) string { return fmt.Sprintf(toleranceForm, t.Percent, t.Shade) }

func (p *picture) encode(b *strings.Builder) []field {
	const perLine = 90
	for chunk := range slices.Chunk(p.png, perLine) {
		b.WriteString("|" + base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	b.WriteByte('\n')
	return []field{{"size", fmt.Sprintf("%dx%d", p.size.X, p.size.Y)}, {"within", ToleranceWords(p.tolerance)}}
}

func decodePicture(fields map[string]string, rows []string) (p *picture, err error) {
	const largest = 8192
	p = &picture{}
	if _, err := fmt.Sscanf(fields["within"], toleranceForm, &p.tolerance.Percent, &p.tolerance.Shade); err != nil {
		return nil, errors.New("it states no tolerance")
	}
	if p.png, err = base64.StdEncoding.DecodeString(strings.Join(rows, "")); err != nil {
		return nil, errors.New("its image is not base64")
	}
	config, err := png.DecodeConfig(bytes.NewReader(p.png))
	if err != nil || config.Width > largest || config.Height > largest {
		return nil, fmt.Errorf("its image is not a PNG of at most %dx%[1]d", largest)
	}
	p.size = image.Pt(config.Width, config.Height)
	p.pixels = sync.OnceValue(func() *image.NRGBA {
		decoded, err := png.Decode(bytes.NewReader(p.png))
		if err != nil {
			return nil
		}
		pixels := image.NewNRGBA(decoded.Bounds())
		draw.Draw(pixels, pixels.Rect, decoded, image.Point{}, draw.Src)
		return pixels
	})
	return p, nil
}

// differences calls visit for each pixel that is further apart than the second picture's shade
// allows. One that only one of them masks, or has, is.
func differences(before, after *picture, visit func(x, y int, was, now color.NRGBA)) {
	a, b := before.pixels(), after.pixels()
	if a == nil || b == nil {
		return
	}
	far := func(x, y uint8) bool { return int(max(x, y)-min(x, y)) > after.tolerance.Shade }
	for y := range max(before.size.Y, after.size.Y) {
		for x := range max(before.size.X, after.size.X) {
			was, now := a.NRGBAAt(x, y), b.NRGBAAt(x, y)
			if was != now && (was.A != now.A || was.A != 0 && (far(was.R, now.R) || far(was.G, now.G) || far(was.B, now.B))) {
				visit(x, y, was, now)
			}
		}
	}
}

func comparePictures(before, after *picture) Diff {
	change := Change{Where: "image", Pair: -1}
	count, sum := 0, sha256.New()
	var area image.Rectangle
	differences(before, after, func(x, y int, was, now color.NRGBA) {
		count, area = count+1, area.Union(image.Rect(x, y, x+1, y+1))
		sum.Write([]byte{byte(x), byte(x >> 8), byte(y), byte(y >> 8), was.R, was.G, was.B, was.A, now.R, now.G, now.B, now.A})
	})
	switch {
	case before.pixels() == nil || after.pixels() == nil:
		change.What = "it cannot be decoded"
	case before.size != after.size:
		change.Where, change.What = "size", fmt.Sprintf("%dx%d to %dx%d", before.size.X, before.size.Y, after.size.X, after.size.Y)
	default:
		share := 100 * float64(count) / float64(max(after.unmasked(), 1))
		if share <= after.tolerance.Percent {
			return Diff{}
		}
		change.What = fmt.Sprintf("%d pixels differ (%.2g%%), within %dx%d at %d,%d; the tolerance is %s",
			count, share, area.Dx(), area.Dy(), area.Min.X, area.Min.Y, ToleranceWords(after.tolerance))
	}
	change.gist = fmt.Sprintf("%s %x", change.What, sum.Sum(nil))
	return Diff{Changes: []Change{change}}
}

func (p *picture) unmasked() (n int) {
	for i, pix := 3, p.pixels().Pix; i < len(pix); i += 4 {
		if pix[i] != 0 {
			n++
		}
	}
	return n
}

// Image returns an image snapshot's pixels, and nil for another kind. Masked ones are transparent.
func (s *Snapshot) Image() *image.NRGBA {
	if s == nil || s.kind != Image {
		return nil
	}
	return s.picture.pixels()
}

// DiffImage returns the second image faded, with the pixels that differ from the first in red. It
// is nil unless both are images.
func DiffImage(before, after *Snapshot) *image.NRGBA {
	if before.Image() == nil || after.Image() == nil {
		return nil
	}
	out := image.NewNRGBA(before.Image().Rect.Union(after.Image().Rect))
	for y := range after.picture.size.Y {
		for x := range after.picture.size.X {
			c := after.Image().NRGBAAt(x, y)
			grey := uint8(191 + (int(c.R)+int(c.G)+int(c.B))/12)
			out.SetNRGBA(x, y, color.NRGBA{R: grey, G: grey, B: grey, A: c.A})
		}
	}
	differences(before.picture, after.picture, func(x, y int, _, _ color.NRGBA) { out.SetNRGBA(x, y, color.NRGBA{R: 255, A: 255}) })
	return out
}
