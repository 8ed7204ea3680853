package tui

import (
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/tui/internal/widget"
)

// This file has the debugger's pointer.

// pointed returns the conditions for what is under the pointer.
func (p *debugPage) pointed() []string {
	f := p.screen.frame()
	if f == nil || p.edit().Case().Trigger.HasSurface() && p.screen.current == cases.MainTerminal {
		return nil
	}
	redacted := func(word pick.Phrase) bool { return strings.Contains(word.Text, "•") }
	return pick.Read(f, p.particulars, redacted).Conditions(p.screen.pointer, p.spell)
}

func (p *debugPage) pickPointed() {
	if offers := p.pointed(); len(offers) > 0 {
		p.writeCheck(offers)
	} else {
		p.w.say("There is nothing steady under the pointer. Press %s to write a condition.", cmdCheck.key())
	}
}

// movePointer goes by rows, and sideways by words.
func (p *debugPage) movePointer(dx, dy int) {
	f := p.screen.frame()
	if f == nil {
		return
	}
	at := &p.screen.pointer
	at.Row = max(min(at.Row+dy, f.Size.Rows-1), 0)
	at.Col = min(at.Col, f.Size.Cols-1)
	words := pick.Words(f, at.Row)
	if dx < 0 {
		slices.Reverse(words)
	}
	if i := slices.IndexFunc(words, func(w pick.Phrase) bool { return (w.Cells[0].Col-at.Col)*dx > 0 }); i >= 0 {
		at.Col = words[i].Cells[0].Col
	} else {
		at.Col = max(min(at.Col+dx, f.Size.Cols-1), 0)
	}
	p.bringIntoView([]screen.Match{{Cells: []screen.Point{*at}}})
}

// bringIntoView pans to the first of some matches, unless one is in view.
func (p *debugPage) bringIntoView(matches []screen.Match) {
	window := p.boxes().screen.Inside()
	window.X, window.Y = p.view.X, p.view.Y
	matches = slices.DeleteFunc(slices.Clone(matches), func(m screen.Match) bool { return len(m.Cells) == 0 })
	inView := func(m screen.Match) bool { return window.Contains(m.Cells[0].Col, m.Cells[0].Row) }
	if len(matches) == 0 || slices.ContainsFunc(matches, inView) {
		return
	}
	at := matches[0].Cells[0]
	view := widget.View{X: p.view.X, Y: max(min(p.view.Y, at.Row), at.Row-window.H+1)}
	if at.Col < view.X || at.Col >= view.X+window.W {
		view.X = max(at.Col-window.W/2, 0)
	}
	p.view = view
}
