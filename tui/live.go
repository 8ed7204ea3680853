package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// livePage shows a run: the targets' screens while it lasts, and its results.
type livePage struct {
	w *workbench
	// screens and results are its two views. Results takes over when the run ends.
	screens   wall
	results   split
	onResults bool
	// phases shows a result's diagnostics in place of its story.
	phases bool
	// following is the result that the user chose, which stays selected as others
	// arrive above it.
	following string
	seen      int
}

func (p *livePage) zoomed() bool {
	if p.onResults {
		return p.results.zoom
	}
	return p.screens.zoom
}

// body is the area less the line that sums the run up.
func (p *livePage) body() widget.Box {
	area := p.w.area()
	if !p.zoomed() {
		area.Y, area.H = area.Y+1, area.H-1
	}
	return area
}

func (p *livePage) sync() tea.Cmd {
	r := p.w.run
	if r == nil {
		return nil
	}
	if !r.active() && !p.screens.zoom {
		p.onResults = true
	}
	if len(r.finished) != p.seen {
		p.seen = len(r.finished)
		p.results.list.Selected = max(slices.IndexFunc(r.finished, func(res event.Result) bool { return res.ID == p.following }), 0)
	}
	if p.following = ""; p.onResults && (p.results.list.Selected > 0 || p.results.zoom || p.results.inPreview) {
		p.following = p.selectedID()
	}
	p.screens.sync(p.body(), r.seats)
	p.results.sync(p.body(), len(r.finished), p.selectedID())
	return nil
}

func (p *livePage) selectedID() string {
	switch r := p.w.run; {
	case r == nil:
	case !p.onResults:
		return p.screens.selectedID()
	case p.results.list.Selected < len(r.finished):
		return r.finished[p.results.list.Selected].ID
	}
	return ""
}

// casesOf returns the cases with these ids, as they are on disk now.
func (w *workbench) casesOf(ids ...string) []*cases.Case {
	var all []*cases.Case
	for _, id := range ids {
		if c := w.project.byID[id]; c != nil {
			all = append(all, c)
		}
	}
	return all
}

func (p *livePage) bindings() []binding {
	w, id := p.w, p.selectedID()
	toCases := func() { w.page = w.cases }
	if w.run == nil {
		return []binding{
			w.runBinding(cmdRunAll, func() []*cases.Case { return w.cases.tree.cases }, "There are no cases to run."),
			bind(cmdBack, toCases),
		}
	}
	gone := w.project.byID[id] == nil
	back := bind(cmdBack, func() {
		switch {
		case p.onResults && p.results.back():
		case p.screens.zoom:
			p.screens.zoom = false
		case p.onResults && w.run.active():
			p.onResults = false
		default:
			toCases()
		}
	})
	view := append(p.screens.bindings(), bind(cmdView, func() { p.screens.pictures = !p.screens.pictures }).
		unless(p.picture() == "" && !p.screens.pictures, "There is no picture. Press a on a page's case, and add the pixels observer."))
	if p.onResults {
		view = append(p.results.bindings(p.preview, nil), bind(cmdView, func() { p.phases, p.results.view = !p.phases, widget.View{} }))
	}
	if w.run.active() {
		view = append(slices.DeleteFunc(view, func(b binding) bool { return b.command == cmdPane }), bind(cmdPane, func() {
			p.onResults, p.screens.zoom, p.results.zoom = !p.onResults, false, false
		}))
	}
	return slices.Concat(p.holdBindings(), []binding{
		w.runBinding(cmdRun, func() []*cases.Case { return w.casesOf(id) }, "Select a case to run."),
		w.runBinding(cmdRunAll, func() []*cases.Case { return w.casesOf(w.run.ids...) }, "This run's cases are gone."),
		w.runBinding(cmdRunAgain, func() []*cases.Case { return w.notPassed(w.casesOf(w.run.ids...)) }, "Every case of this run passed."),
		binding{command: cmdEdit, do: func() tea.Cmd { return w.edit(w.placeOf(w.project.byID[id])) }}.unless(gone, "Select a case to edit."),
	}, view, []binding{
		bind(cmdCancel, func() { w.run.handle.Cancel(id) }).unless(!w.run.running(id), "The selected case is not running."),
		back,
		bind(cmdOpen, func() {
			if !p.onResults && !p.screens.zoom {
				p.screens.zoom, p.screens.panned = true, false
				return
			}
			w.cases.reveal(id)
			toCases()
		}).unless(gone, "Select a case to open."),
	}, w.triageBindings(w.project.byID[id]), []binding{w.pickerBinding(func() []*cases.Case { return w.casesOf(id) })})
}

func (p *livePage) point(x, y, wheel int) {
	if p.onResults {
		p.results.point(x, y, wheel, p.preview)
	} else {
		p.screens.point(x, y, wheel)
	}
}

func (p *livePage) draw(area widget.Box) []string {
	r := p.w.run
	if r == nil {
		return widget.Message(area.W, area.H, "Nothing has run yet", "Press R to run every case, or go to Cases with 1 and press r on one. The programs' screens show up here as they run.")
	}
	var lines []string
	if !p.zoomed() {
		lines = append(lines, p.summary(area.W))
	}
	switch body := p.body(); {
	case p.onResults:
		return append(lines, p.results.draw(widget.Pane{Title: "Results"}, p.drawResult, p.selectedID(), p.preview)...)
	case r.building != "":
		return append(lines, widget.Message(body.W, body.H, "Building…", r.building)...)
	}
	return append(lines, p.screens.draw(&p.w.gallery)...)
}

func (p *livePage) summary(width int) string {
	const barWidth = 16
	r := p.w.run
	counts := story.Counts(r.finished)
	if r.mistakes > 0 {
		counts += "  " + ink.Bad("! "+ink.Count(r.mistakes, "mistake")+" kept cases out")
	}
	if r.active() {
		state := ink.Duration(time.Since(r.started).Truncate(100 * time.Millisecond))
		if r.stopping {
			state = "stopping"
		}
		return widget.Spread(fmt.Sprintf(" %s %d/%d  %s", widget.Bar(len(r.finished), r.total, barWidth), len(r.finished), r.total, counts), ink.Faint(state+" "), width)
	}
	if r.end.Interrupted {
		counts += ", stopped"
	}
	return widget.Spread(" "+ink.Word(r.end.Verdict)+"  "+counts, ink.Faint(fmt.Sprintf("%s, run %s ", ink.Millis(r.end.DurationMS), runs.Short(r.id))), width)
}

func (p *livePage) drawResult(i, width int) string {
	const roomForTimes = 36
	result := &p.w.run.finished[i]
	line := " " + ink.Mark(result.Verdict) + " " + ink.ClipLeft(ink.Plain(result.ID), width-3)
	if width < roomForTimes {
		return line
	}
	return widget.Spread(line, ink.Faint(ink.Millis(result.DurationMS)+" "), width)
}

func (p *livePage) preview(width int) []string {
	r := p.w.run
	if len(r.finished) == 0 {
		return ink.Wrap("No case has finished yet. Press Tab to watch them.", width)
	}
	result, t := r.finished[p.results.list.Selected], story.Teller{Width: width}
	if p.phases {
		return append([]string{t.Heading(&result)}, t.Phases(result.Diagnostics)...)
	}
	lines := tellResult(t, history.Past{Result: result, Run: r.id, Started: r.started})
	if result.Scenario != "" {
		lines = slices.Concat(styled(ink.Plain, result.Scenario, width), []string{""}, lines)
	}
	if frame := r.screens[result.ID]; frame != nil && (result.Failure == nil || result.Failure.Screen == nil) {
		lines = append(lines, t.Screen("last screen,", frame)...)
	}
	if page := r.pages[result.ID]; page != nil && (result.Failure == nil || result.Failure.Page == nil) {
		lines = append(lines, t.Page(page, "")...)
	}
	for _, log := range result.Observed {
		lines = append(lines, t.Log(log)...)
	}
	return slices.Concat(lines, p.w.gallery.inPreview(p.picture(), width))
}

func (p *livePage) picture() string {
	switch r := p.w.run; {
	case r == nil:
	case !p.onResults && len(p.screens.tiles) > 0:
		return p.screens.selectedTile().seat.picture
	case p.onResults && p.results.list.Selected < len(r.finished):
		result := &r.finished[p.results.list.Selected]
		if page := r.pages[result.ID]; result.Failure == nil && page != nil {
			return page.Picture
		}
		return pictureOf(result.Failure)
	}
	return ""
}
