package ptydriver

import (
	"slices"
	"strings"

	"github.com/assay/assay/ptydriver/screen"
)

// This file adds to a host's frame what only our own emulator knows of its cells.

// withLinks gives the host's cells the links that ours have. A resize can leave the two screens some rows apart,
// so they are lined up by the cursor. If a linked row then differs, the frame says that it may lack a link.
func withLinks(theirs, ours *screen.Frame) *screen.Frame {
	if theirs.Cursor.Row > ours.Cursor.Row {
		ours = ours.WithScrollback()
	}
	out := *theirs
	out.Rows = slices.Clone(theirs.Rows)
	linked := func(c screen.Cell) bool { return c.Style.Link != "" }
	for from, row := range ours.Rows {
		y := from + theirs.Cursor.Row - ours.Cursor.Row
		switch {
		case y < 0 || !slices.ContainsFunc(row.Cells, linked):
		case y >= len(out.Rows) || out.Rows[y].String() != row.String():
			out.Modes.Flags |= screen.LinkUnseen
		default:
			cells := slices.Clone(out.Rows[y].Cells)
			for x := range cells {
				cells[x].Style.Link = row.At(x).Style.Link
			}
			out.Rows[y].Cells = cells
		}
	}
	return &out
}

// withGaps takes our row wherever the host's has the same text with other gaps.
func withGaps(theirs, ours *screen.Frame) *screen.Frame {
	mended := *theirs
	mended.Rows = slices.Clone(theirs.Rows)
	for y := range min(len(theirs.Rows), len(ours.Rows)) {
		a, b := theirs.Rows[y].String(), ours.Rows[y].String()
		if a != b && theirs.Size == ours.Size && strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "") {
			mended.Rows[y] = ours.Rows[y]
		}
	}
	return &mended
}

// withEcho marks in the host's frame what ours knows to be echo. Where the two have a run of it
// in different places, it is marked wherever it is.
func withEcho(theirs, ours *screen.Frame) *screen.Frame {
	var cells []screen.Point
	for y, row := range ours.Rows {
		for x := 0; x < len(row.Cells); x++ {
			var run []screen.Point
			from, inPlace := x, true
			for ; row.At(x).Echo; x++ {
				at := screen.Point{Row: y, Col: x}
				run = append(run, at)
				inPlace = inPlace && theirs.At(at).Text == row.At(x).Text
			}
			if inPlace {
				cells = append(cells, run...)
				continue
			}
			for _, match := range theirs.Find(screen.Row{Cells: row.Cells[from:x]}.String(), screen.Rect{}) {
				cells = append(cells, match.Cells...)
			}
		}
	}
	return theirs.MarkEcho(cells)
}
