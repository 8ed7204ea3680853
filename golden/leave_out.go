package golden

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/assay/assay/ptydriver/screen"
)

// This file takes parts out of a screen snapshot.

// restyled returns a copy of a frame in which each style has been changed.
func restyled(f *screen.Frame, change func(screen.Style) screen.Style) *screen.Frame {
	out := *f
	out.Rows = slices.Clone(f.Rows)
	for y := range out.Rows {
		cells := slices.Clone(out.Rows[y].Cells)
		for x := range cells {
			cells[x].Style = change(cells[x].Style)
		}
		out.Rows[y].Cells = cells
	}
	return &out
}

func (s *Snapshot) restyled(change func(screen.Style) screen.Style) *Snapshot {
	out := *s
	if s.kind == Screen {
		out.frame = restyled(s.frame, change)
		keepSeen(out.frame)
	}
	return &out
}

// WithoutStyles returns the snapshot without colours and attributes. Links and images stay.
func (s *Snapshot) WithoutStyles() *Snapshot {
	return s.restyled(func(style screen.Style) screen.Style {
		return screen.Style{Link: style.Link, Image: style.Image}
	})
}

// WithoutCursor returns the snapshot without its cursor.
func (s *Snapshot) WithoutCursor() *Snapshot {
	out := *s
	if s.kind == Screen {
		out.frame = new(*s.frame)
		out.frame.Cursor = screen.Point{}
		out.frame.Modes.Flags = s.frame.Modes.Flags&^cursorShapes | screen.CursorHidden
		out.noCursor = true
	}
	return &out
}

// inFirstFormat returns what format version 1 holds of the snapshot.
func (s *Snapshot) inFirstFormat() *Snapshot {
	out := s.restyled(func(style screen.Style) screen.Style {
		return screen.Style{FG: style.FG, BG: style.BG, Attrs: style.Attrs}
	})
	out.covers = nil
	if s.kind == Screen {
		out.frame.Modes.Flags &^= cursorShapes
	}
	return out
}

// FromOldTerminal reports whether the snapshot is of a terminal that cuts lines on a resize and draws no
// images, as all did in format version 1. Only such a terminal is sure to show it again.
func (s *Snapshot) FromOldTerminal() bool { return s.kind == Screen && (s.firstFormat || s.cutsLines) }

// OnOldTerminal returns the snapshot, marked so that FromOldTerminal is true of it.
func (s *Snapshot) OnOldTerminal() *Snapshot {
	out := *s
	out.cutsLines = true
	return &out
}

// fileHost matches the machine's name in a link to a file.
var fileHost = regexp.MustCompile(`^file://[^/]+`)

// linkMasker returns what hides the masks' texts in the address of a link.
func linkMasker(masks []Mask) func(screen.Style) screen.Style {
	masks = slices.SortedStableFunc(slices.Values(masks), func(a, b Mask) int {
		return cmp.Or(len(b.Word)-len(a.Word), cmp.Compare(a.Name, b.Name))
	})
	done := map[string]string{"": ""}
	return func(s screen.Style) screen.Style {
		if _, known := done[s.Link]; !known {
			done[s.Link] = maskLink(fileHost.ReplaceAllLiteralString(s.Link, "file://"), masks)
		}
		s.Link = done[s.Link]
		return s
	}
}

// maskLink replaces what the first mask finds, and leaves the rest of the address to the others.
func maskLink(address string, masks []Mask) string {
	for i, m := range masks {
		for _, span := range m.spans(address) {
			if span[0] == span[1] {
				continue
			}
			stand := MaskGlyph
			if m.Name != "" {
				stand = "${{ " + m.Name + " }}"
			}
			return maskLink(address[:span[0]], masks[i+1:]) + stand + maskLink(address[span[1]:], masks[i:])
		}
	}
	return address
}
