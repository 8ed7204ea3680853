package tui

import (
	"cmp"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/tui/internal/widget"
)

// split is a list beside a preview that follows its selection. The preview can
// take the focus to be panned, and the whole window to be read.
type split struct {
	list      widget.List
	view      widget.View
	inPreview bool
	zoom      bool
	// wide gives the preview the window's whole width, under the list, unless there
	// is room for two screens beside it.
	wide bool
	// panner, if set, pans in place of the view.
	panner func(dx, dy int)

	// more says where there is more to see, for a preview that has a panner.
	more string

	area widget.Box
	rows int
	// shown names what the preview shows, so that a new one starts at the top.
	shown string
}

// previewer returns the preview's lines, with text wrapped to a width.
type previewer func(width int) []string

func (s *split) zoomed() bool { return s.zoom }

func (s *split) sync(area widget.Box, rows int, shown string) {
	if s.area, s.rows = area, rows; shown != s.shown {
		s.shown, s.view = shown, widget.View{}
	}
	list, _ := s.boxes()
	s.list.Move(0, rows, list.Inside().H)
}

func (s *split) stacked() bool {
	const roomForAll = 230
	return s.wide && s.area.W < roomForAll
}

func (s *split) boxes() (list, preview widget.Box) {
	const narrowest, widest = 28, 56
	list, preview = s.area, s.area
	if s.stacked() {
		const fewestRows, border = 3, 2
		list.H = min(max(s.rows, 1), max(s.area.H/5, fewestRows), s.area.H/2-border) + border
		preview.Y, preview.H = s.area.Y+list.H, s.area.H-list.H
		return list, preview
	}
	list.W = min(max(s.area.W/3, narrowest), widest, s.area.W/2)
	preview.X, preview.W = s.area.X+list.W, s.area.W-list.W
	return list, preview
}

// window is where the preview's lines go. Zoomed, it has no border, so that an
// 80-column screen fits an 80-column window.
func (s *split) window() widget.Box {
	if s.zoom {
		return widget.Box{X: s.area.X, Y: s.area.Y + 1, W: s.area.W, H: s.area.H - 1}
	}
	_, preview := s.boxes()
	inside := preview.Inside()
	inside.X, inside.W = inside.X+1, inside.W-2
	return inside
}

func (s *split) pan(dx, dy int, preview previewer) {
	if s.panner != nil {
		s.panner(dx*panStep, dy)
		return
	}
	s.view.Move(dx*panStep, dy, preview(s.window().W), s.window())
}

// bindings moves in whichever pane has the focus. In the list, left and right go
// to sideways, which may be nil.
func (s *split) bindings(preview previewer, sideways func(dx int)) []binding {
	return append(movement(s.window().H, func(dx, dy int) {
		switch {
		case s.inPreview || s.zoom:
			s.pan(dx, dy, preview)
		case dx == 0:
			s.list.Selected = max(min(s.list.Selected+dy, s.rows-1), 0)
		case sideways != nil:
			sideways(dx)
		}
	}),
		bind(cmdZoom, func() { s.zoom = !s.zoom }).unless(s.rows == 0, "There is nothing to zoom in on."),
		bind(cmdPane, func() { s.inPreview, s.zoom = !s.inPreview && !s.zoom, false }).unless(s.rows == 0, "There is nothing to preview."),
	)
}

// back leaves the zoom or the preview, and reports whether it was in one.
func (s *split) back() bool {
	was := s.zoom || s.inPreview
	s.inPreview, s.zoom = s.inPreview && s.zoom, false
	return was
}

func (s *split) point(x, y, wheel int, preview previewer) {
	list, _ := s.boxes()
	switch inList := !s.zoom && list.Contains(x, y); {
	case inList && wheel != 0:
		s.list.Selected = max(min(s.list.Selected+wheel, s.rows-1), 0)
	case inList:
		if row := s.list.Top + y - list.Inside().Y; list.Inside().Contains(x, y) && row < s.rows {
			s.list.Selected = row
		}
		s.inPreview = false
	case wheel != 0:
		s.pan(0, wheel, preview)
	case !s.zoom:
		s.inPreview = true
	}
}

func (s *split) draw(pane widget.Pane, row func(i, width int) string, title string, preview previewer) []string {
	lines, more := s.view.Draw(preview(s.window().W), s.window())
	if s.zoom {
		return append([]string{widget.Spread(ink.Strong(title), cmp.Or(more, s.more), s.area.W)}, lines...)
	}
	list, right := s.boxes()
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	pane.Focused, pane.Position = !s.inPreview, s.list.Position(s.rows)
	rows := s.list.Draw(s.rows, list.Inside(), pane.Focused, func(i int) string { return row(i, list.Inside().W) })
	first, second := pane.Draw(list, rows), widget.Pane{Title: title, Position: cmp.Or(more, s.more), Focused: s.inPreview}.Draw(right, lines)
	if s.stacked() {
		return append(first, second...)
	}
	return widget.Beside(first, second)
}
