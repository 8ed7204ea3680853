// Package widget holds the parts that the workbench's screens are built from.
// Each draws to an exact size, as a list of styled lines.
package widget

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/internal/ink"
)

// Box is a rectangle of the workbench's window.
type Box struct{ X, Y, W, H int }

// Contains reports whether a cell is in the box.
func (b Box) Contains(x, y int) bool { return x >= b.X && x < b.X+b.W && y >= b.Y && y < b.Y+b.H }

// Inside returns the box without its border.
func (b Box) Inside() Box { return Box{X: b.X + 1, Y: b.Y + 1, W: max(b.W-2, 0), H: max(b.H-2, 0)} }

// Pane is a border with labels on it. The focused pane's is heavy as well as
// coloured, so that it shows without colour.
type Pane struct {
	// Title is plain text. Status goes bottom left and Position bottom right;
	// those two may be styled.
	Title, Status, Position string
	Focused                 bool
}

// Draw puts the border around the body.
func (p Pane) Draw(box Box, body []string) []string {
	edge, parts := ink.Faint, strings.Split("╭╮╰╯─│", "")
	if p.Focused {
		edge, parts = ink.Accent, strings.Split("┏┓┗┛━┃", "")
	}
	inside := box.Inside()
	rule := func(left, right string) string {
		pad := func(label string, room int) string {
			if label == "" || room < 3 {
				return ""
			}
			return " " + ink.Clip(label, room-2) + " "
		}
		right = pad(right, inside.W/2)
		left = pad(left, inside.W-ink.Width(right))
		return left + edge(strings.Repeat(parts[4], inside.W-ink.Width(left)-ink.Width(right))) + right
	}
	label := ""
	if p.Title != "" {
		label = ink.Strong(p.Title)
	}
	lines := append(make([]string, 0, box.H), edge(parts[0])+rule(label, "")+edge(parts[1]))
	side := edge(parts[5])
	for _, line := range Fill(body, inside.W, inside.H) {
		lines = append(lines, side+line+side)
	}
	return append(lines, edge(parts[2])+rule(p.Status, p.Position)+edge(parts[3]))
}

// Fill clips and pads lines to exactly a size.
func Fill(lines []string, width, height int) []string {
	out := make([]string, max(height, 0))
	for i := range out {
		if i < len(lines) {
			out[i] = ink.Fit(lines[i], width)
		} else {
			out[i] = strings.Repeat(" ", width)
		}
	}
	return out
}

// Beside joins blocks of the same height from left to right.
func Beside(blocks ...[]string) []string {
	out := slices.Clone(blocks[0])
	for _, block := range blocks[1:] {
		for i := range min(len(out), len(block)) {
			out[i] += block[i]
		}
	}
	return out
}

// Spread puts text at both ends of a line. The right is dropped if both do not fit.
func Spread(left, right string, width int) string {
	gap := width - ink.Width(left) - ink.Width(right)
	if gap < 1 {
		return ink.Fit(left, width)
	}
	return left + strings.Repeat(" ", gap) + right
}

// Message centres a few paragraphs of plain text, the first of them strong. It is
// for an empty screen, to say what to do next.
func Message(width, height int, paragraphs ...string) []string {
	var lines []string
	for i, paragraph := range paragraphs {
		for _, line := range ink.Wrap(paragraph, max(min(width-2, 60), 1)) {
			if i == 0 {
				line = ink.Strong(line)
			}
			lines = append(lines, strings.Repeat(" ", max(width-ink.Width(line), 0)/2)+line)
		}
		lines = append(lines, "")
	}
	return append(make([]string, max(height-len(lines)+1, 0)/2), lines...)
}

// Overlay lays a block over the middle of a base that is filled to a width.
func Overlay(base []string, width int, block []string) []string {
	out := slices.Clone(base)
	top := max(len(base)-len(block), 0) / 2
	for i, line := range block[:min(len(block), len(base))] {
		left := max(width-ink.Width(line), 0) / 2
		under := base[top+i]
		right := ink.From(under, left+ink.Width(line))
		out[top+i] = ink.Fit(ansi.TruncateWc(under, left, ""), left) + ansi.ResetStyle + line + right
	}
	return out
}

// Bar draws a share of a whole.
func Bar(done, total, width int) string {
	filled := width * done / max(total, 1)
	return ink.Accent(strings.Repeat("█", filled)) + ink.Faint(strings.Repeat("░", width-filled))
}

// Highlight marks a list's selected line: inverse while the list has the focus.
func Highlight(line string, width int, focused bool) string {
	if focused {
		return ink.Inverse(ink.Fit(ansi.Strip(line), width))
	}
	return ink.Chosen(ink.Fit(ansi.Strip(line), width))
}
