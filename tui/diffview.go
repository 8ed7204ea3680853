package tui

import (
	"fmt"
	"image"
	"strconv"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/pixels"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/tui/internal/widget"
)

type diffMode uint8

const (
	sideBySide diffMode = iota
	overlaid
	flipped
	diffModes
)

// diffView shows two snapshots against each other. The sides pan together, and are
// never rewrapped.
type diffView struct {
	// mode and side outlast the comparison, as the user's way of looking.
	mode diffMode
	side review.Side

	*review.Comparison
	// labels name the two sides.
	labels [2]string
	// marked, plain and overlay have a line for each pair of rows.
	marked, plain [2][]string
	overlay       []string

	view   widget.View
	change int
	// drawn keeps the pictures as they were last drawn, which takes a while.
	drawn drawnPictures
	// aimed says that the view has been brought to the current change, in this window.
	aimed widget.Box
}

func (d *diffView) set(c *review.Comparison, old, fresh string) {
	*d = diffView{mode: d.mode, side: d.side, Comparison: c, labels: [2]string{old, fresh}}
	if c == nil {
		return
	}
	for _, side := range []review.Side{review.Old, review.New} {
		d.marked[side], d.plain[side] = d.aligned(c.Marked(side), side), d.aligned(c.Plain(side), side)
	}
	for _, row := range c.Overlay() {
		d.overlay = append(d.overlay, row.ANSI())
	}
}

func rowOf(pair golden.Pair, side review.Side) int { return [2]int{pair.Old, pair.New}[side] }

func (d *diffView) aligned(rows []screen.Row, side review.Side) []string {
	lines := make([]string, len(d.Diff.Pairs))
	for i, pair := range d.Diff.Pairs {
		if y := rowOf(pair, side); y >= 0 {
			lines[i] = rows[y].ANSI()
		}
	}
	return lines
}

// column is one side as the mode shows it.
type column struct {
	label string
	side  review.Side
	lines []string
}

func (d *diffView) columns() []column {
	switch {
	case d.Before == nil:
		return []column{{d.labels[review.New], review.New, d.plain[review.New]}}
	case d.mode == overlaid:
		return []column{{"changed cells of " + d.labels[review.New], review.New, d.overlay}}
	case d.mode == flipped:
		return []column{{d.labels[d.side] + ", press f to flip", d.side, d.plain[d.side]}}
	}
	return []column{{d.labels[review.Old], review.Old, d.marked[review.Old]}, {d.labels[review.New], review.New, d.marked[review.New]}}
}

func (d *diffView) gutter() int { return len(strconv.Itoa(len(d.Diff.Pairs))) + 2 }

// window is where each column's cells go, in a box that also has the labels' line.
func (d *diffView) window(box widget.Box) widget.Box {
	n := len(d.columns())
	return widget.Box{W: max((box.W-(n-1))/n-d.gutter(), 1), H: max(box.H-1, 1)}
}

// extent stands in for both sides, so that they pan alike.
func (d *diffView) extent() []string {
	lines := make([]string, len(d.Diff.Pairs))
	for i := range lines {
		if lines[i] = d.marked[review.New][i]; ink.Width(d.marked[review.Old][i]) > ink.Width(lines[i]) {
			lines[i] = d.marked[review.Old][i]
		}
	}
	return lines
}

func (d *diffView) pan(dx, dy int, box widget.Box) {
	if d.Comparison != nil {
		d.view.Move(dx, dy, d.extent(), d.window(box))
	}
}

func (d *diffView) jump(by int) {
	n := len(d.Diff.Changes)
	d.change, d.aimed = (d.change+by+n)%n, widget.Box{}
}

// aim brings the current change into view, if it has not been for this window.
func (d *diffView) aim(box widget.Box) {
	if d.Comparison == nil || d.aimed == d.window(box) {
		return
	}
	window := d.window(box)
	if d.aimed = window; d.Diff.Same() || d.Diff.Changes[d.change].Pair < 0 {
		return
	}
	c := d.Diff.Changes[d.change]
	if c.Pair < d.view.Y || c.Pair >= d.view.Y+window.H {
		d.view.Y = c.Pair - window.H/2
	}
	from, to := c.New.From, max(c.Old.To, c.New.To)
	if from < d.view.X || to > d.view.X+window.W {
		d.view.X = min(to-window.W*3/4, from) // with some of what follows it
	}
	d.pan(0, 0, box)
}

// current puts the current change in words.
func (d *diffView) current() string {
	switch n := len(d.Diff.Changes); {
	case d.Before == nil:
		return ""
	case n == 0:
		return ink.Faint("Nothing differs.")
	default:
		return ink.Faint(fmt.Sprintf("%d/%d ", d.change+1, n)) + ink.Strong(d.Diff.Changes[d.change].String())
	}
}

func (d *diffView) draw(box widget.Box) (lines []string, more string) {
	if d.Pictures != nil {
		return d.drawPictures(box), ""
	}
	window, gutter := d.window(box), d.gutter()
	_, more = d.view.Draw(d.extent(), window)
	var blocks [][]string
	for _, col := range d.columns() {
		sign, style := "-", ink.Bad
		if col.side == review.New {
			sign, style = "+", ink.Good
		}
		block := []string{style(col.label)}
		for i := d.view.Y; i < min(d.view.Y+window.H, len(col.lines)); i++ {
			pair, number := d.Diff.Pairs[i], ""
			if y := rowOf(pair, col.side); y >= 0 {
				number = strconv.Itoa(y + 1)
			}
			margin := ink.Faint(fmt.Sprintf(" %*s│", gutter-2, number))
			if !d.Diff.Same() && d.Diff.Changes[d.change].Pair == i {
				margin = style(fmt.Sprintf("▸%*s┃", gutter-2, number))
			} else if pair.Changed {
				margin = style(fmt.Sprintf("%s%*s│", sign, gutter-2, number))
			}
			block = append(block, margin+widget.Cut(col.lines[i], d.view.X, window.W))
		}
		blocks = append(blocks, widget.Fill(nil, 1, box.H), widget.Fill(block, window.W+gutter, box.H))
	}
	return widget.Beside(blocks[1:]...), more
}

type drawnPictures struct {
	mode  diffMode
	side  review.Side
	box   widget.Box
	lines []string
}

// picture is the one that the mode shows most of.
func (d *diffView) picture() *image.NRGBA {
	switch p := d.Pictures; {
	case p.Diff == nil:
		return p.Sides[review.New]
	case d.mode == flipped:
		return p.Sides[d.side]
	default:
		return p.Diff
	}
}

func (d *diffView) drawPictures(box widget.Box) []string {
	if d.drawn.lines != nil && d.drawn.mode == d.mode && d.drawn.side == d.side && d.drawn.box == box {
		return d.drawn.lines
	}
	p, columns := d.Pictures, d.columns()
	width := (box.W - len(columns) + 1) / len(columns)
	var blocks [][]string
	for _, col := range columns {
		picture, part, label := p.Sides[col.side], p.Content, [2]ink.Style{ink.Bad, ink.Good}[col.side](col.label)
		if d.mode == overlaid && p.Diff != nil {
			picture, part, label = p.Diff, p.Changed, ink.Good("changed pixels in red, close up")
		}
		if picture != nil {
			blocks = append(blocks, widget.Fill(nil, 1, box.H), widget.Fill(append([]string{label}, pixels.Lines(picture, part, width, box.H-1)...), width, box.H))
		}
	}
	if len(blocks) > 0 {
		d.drawn = drawnPictures{d.mode, d.side, box, widget.Beside(blocks[1:]...)}
	}
	return d.drawn.lines
}
