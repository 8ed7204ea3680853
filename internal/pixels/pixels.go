// Package pixels shows pictures in a terminal, and hands them to a real viewer.
package pixels

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"runtime"

	"github.com/assay/assay/ptydriver/screen"
)

// Load reads a PNG.
func Load(path string) (*image.NRGBA, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	picture := image.NewNRGBA(decoded.Bounds())
	draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	return picture, nil
}

// Content returns the part of a picture that is not the colour of its last corner, with a margin.
func Content(picture *image.NRGBA) image.Rectangle {
	const margin = 8
	r := picture.Rect
	background, content := picture.NRGBAAt(r.Max.X-1, r.Max.Y-1), image.Rectangle{}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if !image.Pt(x, y).In(content) && picture.NRGBAAt(x, y) != background {
				content = content.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if content.Empty() {
		return r
	}
	return content.Inset(-margin).Intersect(r)
}

var (
	// Marked is the colour of a difference. One such pixel colours its whole block.
	Marked = color.NRGBA{R: 255, A: 255}
	// masked stands for transparent pixels.
	masked = color.NRGBA{R: 200, G: 120, B: 220, A: 255}
)

// Lines draws part of a picture in half-blocks, to fit within some columns and rows. The darker
// half of each cell is its ink, so that the shapes show without colour too.
func Lines(picture *image.NRGBA, part image.Rectangle, cols, rows int) []string {
	if part.Empty() || cols < 1 || rows < 1 {
		return nil
	}
	side := max((part.Dx()+cols-1)/cols, (part.Dy()+2*rows-1)/(2*rows))
	var lines []string
	for y := part.Min.Y; y < part.Max.Y; y += 2 * side {
		var row screen.Row
		for x := part.Min.X; x < part.Max.X; x += side {
			block := image.Rect(x, y, x+side, y+side)
			top := average(picture, block)
			bottom := top
			if lower := block.Add(image.Pt(0, side)); lower.Overlaps(picture.Rect) {
				bottom = average(picture, lower)
			}
			row.Cells = append(row.Cells, cellOf(top, bottom))
		}
		lines = append(lines, row.ANSI())
	}
	return lines
}

func average(picture *image.NRGBA, block image.Rectangle) color.NRGBA {
	var r, g, b, n int
	block = block.Intersect(picture.Rect)
	for y := block.Min.Y; y < block.Max.Y; y++ {
		for x := block.Min.X; x < block.Max.X; x++ {
			c := picture.NRGBAAt(x, y)
			if c == Marked {
				return c
			}
			if c.A == 0 {
				c = masked
			}
			r, g, b, n = r+int(c.R), g+int(c.G), b+int(c.B), n+1
		}
	}
	n = max(n, 1)
	return color.NRGBA{R: uint8(r / n), G: uint8(g / n), B: uint8(b / n), A: 255}
}

func cellOf(top, bottom color.NRGBA) screen.Cell {
	const light, apart = 3 * 200, 3 * 12
	sum := func(c color.NRGBA) int { return int(c.R) + int(c.G) + int(c.B) }
	cell := func(text string, fg, bg color.NRGBA) screen.Cell {
		return screen.Cell{Text: text, Style: screen.Style{FG: screen.RGB(fg.R, fg.G, fg.B), BG: screen.RGB(bg.R, bg.G, bg.B)}}
	}
	switch gap := sum(top) - sum(bottom); {
	case gap > apart:
		return cell("▄", bottom, top)
	case gap < -apart || top != bottom && sum(top) < light:
		return cell("▀", top, bottom)
	case sum(top) < light:
		return cell("█", top, top)
	}
	return cell(" ", top, top)
}

// Open shows a file in the viewer that ASSAY_VIEWER names, or else the system's. As with an
// editor, the variable is a shell command, and the path is only ever its argument.
func Open(ctx context.Context, path string) error {
	viewer := os.Getenv("ASSAY_VIEWER")
	if viewer == "" {
		if viewer = "xdg-open"; runtime.GOOS == "darwin" {
			viewer = "open"
		}
		if _, err := exec.LookPath(viewer); err != nil {
			return errors.New("there is no " + viewer + "; set ASSAY_VIEWER")
		}
	}
	return exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", viewer+` "$1"`, "sh", path).Run()
}
