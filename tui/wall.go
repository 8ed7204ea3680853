package tui

import (
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/tui/internal/widget"
)

// wall shows running terminals side by side. One that does not fit its tile is
// cropped around its cursor; zoom and panning show the rest.
type wall struct {
	// pictures shows a page's picture in place of its tree.
	pictures bool
	area     widget.Box
	tiles    []tile
	selected int
	zoom     bool
	// view is the zoomed tile's. It follows the cursor until the user pans.
	view   widget.View
	panned bool
}

// tile is one terminal of one attempt. Its frame is nil until there is one.
type tile struct {
	seat            *seat
	title, terminal string
	frame           *screen.Frame
}

func (w *wall) sync(area widget.Box, seats []*seat) {
	was := w.selectedTile()
	w.area, w.tiles = area, w.tiles[:0]
	for _, s := range seats {
		if len(s.screens) == 0 {
			w.tiles = append(w.tiles, tile{seat: s, title: s.Case})
		}
		for _, shown := range s.screens {
			t := tile{seat: s, title: s.Case, terminal: shown.Terminal, frame: shown.Frame}
			if len(s.screens) > 1 {
				t.title += " (" + shown.Terminal + ")"
			}
			if s.adapter != "pty" && s.adapter != "exec" {
				t.title += " on " + s.adapter
			}
			w.tiles = append(w.tiles, t)
		}
	}
	// The selection stays with its attempt when tiles come or go before it.
	if w.selectedTile().seat != was.seat {
		if i := slices.IndexFunc(w.tiles, func(t tile) bool { return t.seat == was.seat }); i >= 0 {
			w.selected = i
		}
	}
	w.selected = max(min(w.selected, len(w.tiles)-1), 0)
}

func (w *wall) selectedTile() tile {
	if w.selected < len(w.tiles) {
		return w.tiles[w.selected]
	}
	return tile{seat: &seat{}}
}

// focus zooms in on one of an attempt's terminals.
func (w *wall) focus(s *seat, terminal string) {
	if i := slices.IndexFunc(w.tiles, func(t tile) bool { return t.seat == s && (t.terminal == terminal || t.frame == nil) }); i >= 0 {
		w.selected, w.zoom, w.panned = i, true, false
	}
}

func (w *wall) selectedID() string { return w.selectedTile().seat.Case }

// grid says how many tiles go across and down, and which is the first one shown.
// It makes them as wide as a whole 80-column screen where there is room.
func (w *wall) grid() (across, down, first int) {
	const narrowest, whole, lowest = 38, 82, 9
	n, mostDown := max(len(w.tiles), 1), max(w.area.H/lowest, 1)
	across = max(w.area.W/whole, 2)
	if across*mostDown < n {
		across = (n + mostDown - 1) / mostDown
	}
	across = max(min(across, n, w.area.W/narrowest), 1)
	down = min((n+across-1)/across, mostDown)
	return across, down, w.selected - w.selected%(across*down)
}

func (w *wall) box(row, col int) widget.Box {
	across, down, _ := w.grid()
	x, y := w.area.W*col/across, w.area.H*row/down
	return widget.Box{X: w.area.X + x, Y: w.area.Y + y, W: w.area.W*(col+1)/across - x, H: w.area.H*(row+1)/down - y}
}

// zoomWindow has no border, so that an 80-column screen fits an 80-column window.
func (w *wall) zoomWindow() widget.Box { return widget.Box{W: w.area.W, H: w.area.H - 1} }

func (w *wall) move(dx, dy int) {
	t := w.selectedTile()
	if !w.zoom {
		across, _, _ := w.grid()
		w.selected = max(min(w.selected+dx+dy*across, len(w.tiles)-1), 0)
		return
	}
	if !w.panned {
		w.view, w.panned = t.follow(w.zoomWindow()), true
	}
	if t.frame != nil {
		w.view.MoveOn(t.frame, dx*panStep, dy, w.zoomWindow())
	}
}

func (w *wall) bindings() []binding {
	return append(movement(w.area.H, w.move),
		bind(cmdZoom, func() { w.zoom, w.panned = !w.zoom, false }).unless(len(w.tiles) == 0, "There is no screen yet."))
}

func (w *wall) point(x, y, wheel int) {
	if w.zoom {
		w.move(0, wheel)
		return
	}
	across, down, first := w.grid()
	for i := range min(across*down, len(w.tiles)-first) {
		if w.box(i/across, i%across).Contains(x, y) {
			w.selected = first + i
		}
	}
}

// follow returns the view that has the cursor in it, if it is visible.
func (t tile) follow(window widget.Box) widget.View {
	if t.frame == nil || t.frame.Modes.Has(screen.CursorHidden) {
		return widget.View{}
	}
	return widget.View{Y: max(t.frame.Cursor.Row-window.H+1, 0)}
}

func (t tile) status() string {
	s := t.seat
	if s.verdict != "" {
		return ink.Mark(s.verdict) + " " + ink.Of(s.verdict)(string(s.verdict))
	}
	if s.held.On {
		return ink.Doubt("held " + s.held.Why)
	}
	if waited := time.Since(s.since); waited >= time.Second {
		return ink.Doubt(fmt.Sprintf("%ds ", waited/time.Second)) + ink.Plain(s.progress())
	}
	return ink.Plain(s.progress())
}

// fills reports whether the screen has something on the window's last row.
func (t tile) fills(view widget.View, window widget.Box) bool {
	if t.frame == nil || view.Y < 0 {
		return view.Y < 0
	}
	rows := t.frame.Rows
	return len(rows) >= window.H && rows[min(view.Y+window.H, len(rows))-1].String() != ""
}

// body is what a tile shows in a window: its screen or picture, and under that its latest phases.
func (w *wall) body(t tile, view widget.View, window widget.Box, pictures *gallery) (lines []string, more string) {
	const roomForPhases = 4
	strip := story.Strip(t.seat.phases, window.W)
	if window.H < roomForPhases || t.fills(view, window) {
		strip = "" // the target's own last row comes first
	}
	if t.frame != nil {
		lines, more = view.DrawFrame(t.frame, window)
	}
	if picture := pictures.lines(t.seat.picture, window.W, window.H-1); w.pictures && picture != nil {
		lines, more = picture, ""
	}
	if strip != "" {
		lines = append(widget.Fill(lines, window.W, window.H-1), strip)
	}
	return lines, more
}

func (w *wall) draw(pictures *gallery) []string {
	if t := w.selectedTile(); w.zoom {
		view := w.view
		if !w.panned {
			view = t.follow(w.zoomWindow())
		}
		lines, more := w.body(t, view, w.zoomWindow(), pictures)
		return append([]string{widget.Spread(ink.Clip(ink.Strong(t.title)+"  "+t.status(), w.area.W-ink.Width(more)-1), more, w.area.W)}, lines...)
	}
	if len(w.tiles) == 0 {
		return widget.Message(w.area.W, w.area.H, "Starting…")
	}
	across, down, first := w.grid()
	var lines []string
	for row := range down {
		blocks := make([][]string, across)
		for col := range blocks {
			box, i := w.box(row, col), first+row*across+col
			if i >= len(w.tiles) {
				blocks[col] = widget.Fill(nil, box.W, box.H)
				continue
			}
			t := w.tiles[i]
			pane := widget.Pane{Title: t.title, Status: t.status(), Focused: i == w.selected}
			if len(w.tiles) > across*down {
				pane.Title = fmt.Sprintf("%d/%d %s", i+1, len(w.tiles), t.title)
			}
			var body []string
			body, pane.Position = w.body(t, t.follow(box.Inside()), box.Inside(), pictures)
			blocks[col] = pane.Draw(box, body)
		}
		lines = append(lines, widget.Beside(blocks...)...)
	}
	return lines
}
