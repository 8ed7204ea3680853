package tui

import (
	"cmp"
	"image"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/pixels"
	"github.com/assay/assay/runner/event"
)

// pictured is a page whose selection may have a picture.
type pictured interface {
	// picture returns its path from the project's root, or "".
	picture() string
}

func (w *workbench) picture() string {
	if p, ok := w.page.(pictured); ok {
		return p.picture()
	}
	return ""
}

func pictureOf(f *event.Failure) string {
	if f == nil || f.Page == nil {
		return ""
	}
	return cmp.Or(f.Diff, f.Page.Picture)
}

// gallery holds the selection's picture. While the next is being read, the last one stands in for
// it, so that a live page does not flicker.
type gallery struct {
	wanted string
	loaded pictureMsg
	// drawn is that picture as it was last drawn, in size.
	drawn []string
	size  image.Point
}

type pictureMsg struct {
	path    string
	picture *image.NRGBA
	content image.Rectangle
	err     error
}

func (g *gallery) fetch(root, path string) tea.Cmd {
	if path == g.wanted {
		return nil
	}
	if g.wanted = path; path == "" {
		*g = gallery{}
		return nil
	}
	return func() tea.Msg {
		m := pictureMsg{path: path}
		if m.picture, m.err = pixels.Load(filepath.Join(root, path)); m.err == nil {
			m.content = pixels.Content(m.picture)
		}
		return m
	}
}

func (m pictureMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	if m.path == w.gallery.wanted {
		w.gallery = gallery{wanted: m.path, loaded: m}
	}
	return nil
}

// lines draws a picture, if it is the selection's.
func (g *gallery) lines(path string, cols, rows int) []string {
	switch size := image.Pt(cols, rows); {
	case path == "" || path != g.wanted:
		return nil
	case g.loaded.err != nil:
		return styled(ink.Doubt, "The picture cannot be read: "+g.loaded.err.Error(), cols)
	case g.loaded.picture != nil && size != g.size:
		g.size, g.drawn = size, pixels.Lines(g.loaded.picture, g.loaded.content, cols, rows)
	}
	return g.drawn
}

func (g *gallery) inPreview(path string, width int) []string { return g.lines(path, width, width/2) }

// view opens a file in the user's viewer, which may stay open for as long as they like.
func (w *workbench) view(path string) tea.Cmd {
	ctx := w.ctx
	return func() tea.Msg { return viewedMsg{path, pixels.Open(ctx, path)} }
}

type viewedMsg struct {
	path string
	err  error
}

func (m viewedMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	if m.err != nil {
		w.say("Cannot open %s: %v", w.project.loaded.Rel(m.path), m.err)
	}
	return nil
}
