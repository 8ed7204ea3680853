package review

import (
	"image"
	"os"
	"path/filepath"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/internal/pixels"
	"github.com/assay/assay/runner/event"
)

// Pictures is a comparison of images.
type Pictures struct {
	// Sides has nil for an old side that is not there, and then so is Diff.
	Sides [2]*image.NRGBA
	Diff  *image.NRGBA
	// Content is the part that has anything in it, and Changed that which differs, with what is
	// around it.
	Content, Changed image.Rectangle
}

func picturesOf(before, after *golden.Snapshot) *Pictures {
	const around = 48
	if after.Image() == nil {
		return nil
	}
	p := &Pictures{Sides: [2]*image.NRGBA{before.Image(), after.Image()}, Diff: golden.DiffImage(before, after), Content: pixels.Content(after.Image())}
	if p.Diff == nil {
		return p
	}
	p.Content = p.Content.Union(pixels.Content(before.Image()))
	for i := 0; i < len(p.Diff.Pix); i += 4 {
		if x, y := i%p.Diff.Stride/4, i/p.Diff.Stride; p.Diff.NRGBAAt(x, y) == pixels.Marked {
			p.Changed = p.Changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if p.Changed.Empty() {
		p.Changed = p.Content
	}
	p.Changed = p.Changed.Inset(-around).Intersect(p.Diff.Rect)
	return p
}

// Save writes a picture where a viewer can open it, and returns the path. Equal pictures share a file.
func Save(root string, picture *image.NRGBA) (string, error) {
	data := pngfile.Encode(picture)
	path := filepath.Join(root, event.ViewsDir, golden.Digest(data)+".png")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o644)
}
