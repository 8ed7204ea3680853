package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/tui/internal/widget"
)

// shelf is which list Review shows.
type shelf uint8

const (
	queueShelf shelf = iota
	baselineShelf
	historyShelf
)

// reviewPage is where candidates are decided on, and baselines' histories browsed.
type reviewPage struct {
	w *workbench
	split
	diff diffView

	queue      golden.Queue
	loads      int // counts loads, so that an overtaken one is dropped
	loaded     bool
	err        error
	candidates []golden.Candidate
	baselines  []review.Entry
	history    *versionList

	shelf, cameFrom shelf
	rows            []reviewRow
	stale           bool // the rows must be listed again
	want            string
	filter          string
	unfolded        map[string]bool
	marked, skipped map[string]bool

	// opened is the key of the row that the preview is for, or is being fetched for.
	opened    string
	openErr   error
	stability *stabilityCheck

	busy      bool
	reason    string
	decisions [][]*review.Decision
}

func newReviewPage(w *workbench) *reviewPage {
	p := &reviewPage{w: w, unfolded: map[string]bool{}, marked: map[string]bool{}, skipped: map[string]bool{}}
	p.wide, p.diff.side = true, review.New
	return p
}

func (p *reviewPage) selected() reviewRow {
	if p.list.Selected < len(p.rows) {
		return p.rows[p.list.Selected]
	}
	return reviewRow{}
}

func (p *reviewPage) sync() tea.Cmd {
	if p.stale {
		p.relist()
	}
	row := p.selected()
	p.split.sync(p.w.area(), len(p.rows), row.key)
	var fetch tea.Cmd
	if key := row.previewKey(); key != p.opened {
		p.opened, p.openErr, fetch = key, nil, p.fetch(row)
		p.diff.set(nil, "", "")
	}
	p.panner = func(dx, dy int) { p.diff.pan(dx, dy, p.diffBox()) }
	if p.checked() != nil {
		p.panner = nil
	}
	p.diff.aim(p.diffBox())
	return fetch
}

// checked returns the stability check of the selected row, if that is what is shown.
func (p *reviewPage) checked() *stabilityCheck {
	if p.stability != nil && p.stability.ref == p.selected().ref {
		return p.stability
	}
	return nil
}

// user returns the case that takes a row's snapshot, if there still is one.
func (p *reviewPage) user(row reviewRow) (*cases.Case, cases.Snapshot) {
	if c := p.w.project.byID[row.ref.Case]; c != nil {
		for _, s := range c.Snapshots() {
			if name, _, _ := strings.Cut(row.ref.Name, "@"); s.Name == name {
				return c, s
			}
		}
	}
	return nil, cases.Snapshot{}
}

func (p *reviewPage) bindings() []binding {
	row := p.selected()
	c, snapshot := p.user(row)
	const nothing, noCase = "Nothing is selected.", "No case takes this snapshot."
	compared := p.diff.Comparison != nil && p.diff.Before != nil && p.checked() == nil
	looking := func(b binding) binding { return b.unless(!compared, "There are no two sides to compare here.") }
	check := p.checked()
	return slices.Concat([]binding{
		binding{command: cmdMask, do: p.writeMasks}.unless(check == nil || check.result == nil || len(check.result.Masks) == 0, "No mask is on offer. Press S to look for one."),
	}, p.decisionBindings(row), []binding{
		binding{command: cmdPicture, do: p.openPicture}.unless(p.diff.Comparison == nil || p.diff.Pictures == nil, "This is not an image."),
		looking(bind(cmdView, func() { p.diff.mode = (p.diff.mode + 1) % diffModes })),
		looking(bind(cmdNext, func() { p.diff.jump(1) })).unless(compared && len(p.diff.Diff.Changes) < 2, "There is no other change."),
		looking(bind(cmdPrevious, func() { p.diff.jump(-1) })).unless(compared && len(p.diff.Diff.Changes) < 2, "There is no other change."),
		binding{command: cmdStability, do: p.checkStability}.unless(c == nil, noCase).unless(p.stability.running(), "A check is running."),
		binding{command: cmdHistory, do: p.openHistory}.unless(row.key == "", nothing).unless(p.shelf == historyShelf, "This is the history."),
		binding{command: cmdBaselines, do: p.toggleShelf},
		looking(bind(cmdFlip, func() { p.diff.mode, p.diff.side = flipped, 1-p.diff.side })),
	}, p.split.bindings(p.preview, p.sideways), []binding{
		bind(cmdMark, p.mark).unless(len(row.candidates) == 0, "Only candidates can be marked."),
		bind(cmdFilter, p.askFilter).unless(p.shelf == historyShelf, "A history cannot be filtered."),
		p.w.runBinding(cmdRun, p.casesToRun, noCase),
		p.w.runBinding(cmdRunAll, p.w.project.cases, "There are no cases to run."),
		binding{command: cmdEdit, do: func() tea.Cmd { return p.w.edit(snapshot.Pos) }}.unless(c == nil, noCase),
		binding{command: cmdOpen, do: p.open}.unless(row.key == "", nothing),
		bind(cmdBack, p.back),
	})
}

func (p *reviewPage) openPicture() tea.Cmd {
	root, picture := p.w.project.root(), p.diff.picture()
	return func() tea.Msg {
		path, err := review.Save(root, picture)
		if err != nil {
			return viewedMsg{err: err}
		}
		return p.w.view(path)()
	}
}

func (p *reviewPage) casesToRun() []*cases.Case {
	ids := []string{p.selected().ref.Case}
	if chosen := p.chosen(); len(chosen) > 0 {
		ids = nil
		for _, c := range chosen {
			ids = append(ids, c.Case)
		}
	}
	slices.Sort(ids)
	return p.w.casesOf(slices.Compact(ids)...)
}

// chosen returns the marked candidates that are listed, or else the selected ones.
func (p *reviewPage) chosen() []golden.Candidate {
	if marked := p.listedMarked(); len(marked) > 0 && p.shelf == queueShelf {
		return marked
	}
	return p.selected().candidates
}

func (p *reviewPage) listedMarked() []golden.Candidate {
	return slices.DeleteFunc(p.listed(), func(c golden.Candidate) bool { return !p.marked[markOf(c)] })
}

// markOf is different for a later candidate, which was not the one that was marked.
func markOf(c golden.Candidate) string { return c.String() + c.Digest }

func (p *reviewPage) all(row reviewRow, set map[string]bool) bool {
	return len(row.candidates) > 0 && !slices.ContainsFunc(row.candidates, func(c golden.Candidate) bool { return !set[markOf(c)] })
}

func (p *reviewPage) mark() {
	row := p.selected()
	on := !p.all(row, p.marked)
	for _, c := range row.candidates {
		p.marked[markOf(c)] = on
	}
	p.next()
}

// next selects the row after the selection and its members, if there is one.
func (p *reviewPage) next() {
	row := p.selected()
	for i := p.list.Selected + 1; i < len(p.rows); i++ {
		if !p.rows[i].member || row.member {
			p.list.Selected = i
			return
		}
	}
}

func (p *reviewPage) sideways(dx int) {
	if row := p.selected(); row.group != "" {
		p.unfolded[row.group], p.stale = dx > 0, true
		if dx < 0 {
			p.want = row.group
		}
	}
}

func (p *reviewPage) open() tea.Cmd {
	switch row := p.selected(); {
	case p.shelf == baselineShelf:
		return p.openHistory()
	case row.isGroup() && !p.inPreview:
		p.unfolded[row.group], p.stale = !p.unfolded[row.group], true
	default:
		p.zoom = true
	}
	return nil
}

func (p *reviewPage) turnTo(s shelf, want string) {
	p.shelf, p.want, p.stale, p.list, p.inPreview = s, want, true, widget.List{}, false
}

func (p *reviewPage) toggleShelf() tea.Cmd {
	if p.shelf == baselineShelf {
		p.turnTo(queueShelf, p.selected().key)
		return nil
	}
	p.turnTo(baselineShelf, p.selected().ref.String())
	return p.loadBaselines()
}

func (p *reviewPage) back() {
	switch {
	case p.checked() != nil:
		p.stability.cancel()
		p.stability = nil
	case p.split.back():
	case p.shelf == historyShelf:
		p.turnTo(p.cameFrom, p.history.from)
	case p.filter != "":
		p.filter, p.stale = "", true
	case p.shelf == baselineShelf:
		p.turnTo(queueShelf, p.selected().key)
	case slices.ContainsFunc(p.candidates, func(c golden.Candidate) bool { return p.marked[markOf(c)] }):
		clear(p.marked)
	case p.unfolded[p.selected().group]:
		p.sideways(-1)
	default:
		p.w.page = p.w.cases
	}
}

func (p *reviewPage) askFilter() {
	p.inPreview, p.zoom = false, false
	p.w.askFilter(p.filter, "words in a name or a change", func(text string) { p.filter, p.stale = text, true })
}

func (p *reviewPage) point(x, y, wheel int) { p.split.point(x, y, wheel, p.preview) }

func (p *reviewPage) draw(area widget.Box) []string {
	switch {
	case p.err != nil:
		return widget.Message(area.W, area.H, "This cannot be read", p.err.Error())
	case !p.loaded:
		return widget.Message(area.W, area.H, "Reading the queue…")
	case len(p.rows) == 0 && p.filter == "":
		return widget.Message(area.W, area.H, p.emptyMessage()...)
	}
	list := widget.Pane{Title: ink.Count(len(p.listed()), "candidate")}
	switch p.shelf {
	case baselineShelf:
		list.Title = ink.Count(len(p.rows), "baseline")
	case historyShelf:
		list.Title = "History of " + p.history.baseline.String()
	case queueShelf:
		if n := len(p.listedMarked()); n > 0 {
			list.Status = ink.Accent(fmt.Sprintf("%d marked", n))
		}
	}
	if p.filter != "" && p.shelf != historyShelf {
		list.Title += " /" + p.filter
	}
	row, title := p.selected(), ""
	if row.key != "" {
		title = row.ref.String()
	}
	if row.isGroup() {
		title += fmt.Sprintf(", the first of %d", len(row.candidates))
	}
	return p.split.draw(list, p.drawRow, title, p.preview)
}

func (p *reviewPage) emptyMessage() []string {
	switch p.shelf {
	case baselineShelf:
		return []string{"No baselines yet", "Add a step such as `snapshot: menu` to a case, and run it."}
	case historyShelf:
		return []string{"No versions yet", "Nothing has been approved under this name. Press Escape to go back."}
	default:
		next := "Press R to run every case, or b to browse the baselines and their histories."
		if len(p.decisions) > 0 {
			next += " U undoes the last decision."
		}
		return []string{"Nothing waits for review", "A run leaves a candidate here for each snapshot that is new or has changed.", next}
	}
}

// notes are the lines above the snapshots.
func (p *reviewPage) notes(width int) []string {
	row := p.selected()
	var lines []string
	if len(row.candidates) > 0 {
		c := row.candidates[0]
		if c.Doubt != "" {
			lines = styled(ink.Bad, "! In doubt: "+c.Doubt+".", width)
		}
		if origin := review.Origin(row.candidates...); origin != "" {
			lines = append(lines, styled(ink.Doubt, origin+".", width)...)
		}
		if what := review.Describe(c); c.Outcome != golden.Changed {
			lines = append(lines, ink.Clip(ink.Doubt(strings.ToUpper(what[:1])+what[1:]+"."), width))
		}
	}
	if row.version != nil && row.version.Damage == nil {
		lines = append(lines, ink.Clip(ink.Faint("Why: ")+ink.Plain(row.version.Reason), width))
	}
	if p.diff.Comparison != nil && p.diff.current() != "" {
		lines = append(lines, ink.Clip(p.diff.current(), width))
	}
	return lines
}

func (p *reviewPage) diffBox() widget.Box {
	box := p.window()
	box.H = max(box.H-len(p.notes(box.W)), 0)
	return box
}

func (p *reviewPage) preview(width int) []string {
	p.more = ""
	switch check := p.checked(); {
	case p.selected().key == "":
		return ink.Wrap("Nothing matches the filter. Press Escape to clear it.", width)
	case check != nil:
		return check.lines(width)
	case p.openErr != nil:
		return append(p.notes(width), styled(ink.Doubt, p.openErr.Error(), width)...)
	case p.diff.Comparison == nil:
		return p.notes(width)
	}
	var body []string
	body, p.more = p.diff.draw(p.diffBox())
	return append(p.notes(width), body...)
}
