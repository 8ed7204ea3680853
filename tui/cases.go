package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// casesPage is the tree of cases, with a preview that follows the selection.
type casesPage struct {
	w *workbench
	split

	filter string
	folded map[string]bool
	marked map[string]bool

	tree *node
	rows []*node
	// built says what the tree was built from.
	built treeSource
	// want is the key of a row to select once it exists.
	want string
}

type treeSource struct {
	edition, results int
	filter           string
}

// mistakesKey is the row that stands for the files' mistakes. No id has a bracket first.
const mistakesKey = "[mistakes]"

func newCasesPage(w *workbench) *casesPage {
	return &casesPage{w: w, folded: map[string]bool{}, marked: map[string]bool{}, tree: buildTree(nil)}
}

// selected returns the selected row, which is an empty group if there are none.
func (p *casesPage) selected() *node {
	if p.list.Selected < len(p.rows) {
		return p.rows[p.list.Selected]
	}
	return &node{group: true}
}

func (p *casesPage) sync() tea.Cmd {
	project := &p.w.project
	source := treeSource{edition: project.edition, filter: p.filter}
	if strings.Contains(p.filter, "is:") {
		source.results = project.results
	}
	if source != p.built && project.loaded != nil {
		terms := strings.Fields(strings.ToLower(p.filter))
		p.tree = buildTree(slices.DeleteFunc(slices.Clone(project.loaded.Cases), func(c *cases.Case) bool {
			return !matches(c, project.verdict(c), terms)
		}))
		refiltered := source.filter != p.built.filter
		p.built = source
		if !p.flatten() && refiltered {
			p.list.Selected = max(slices.IndexFunc(p.rows, func(n *node) bool { return !n.group }), 0)
		}
	}
	p.split.sync(p.w.area(), len(p.rows), p.selected().key)
	return nil
}

// flatten lists the rows again, and reports whether the selection is among them.
func (p *casesPage) flatten() bool {
	key := p.selected().key
	if p.want != "" {
		key, p.want = p.want, ""
	}
	p.rows = p.rows[:0]
	if n := len(p.w.project.problems); n > 0 {
		p.rows = append(p.rows, &node{key: mistakesKey, label: ink.Count(n, "mistake")})
	}
	folded := p.folded
	if p.filter != "" { // what matches is always shown
		folded = nil
	}
	p.rows = p.tree.flatten(p.rows, folded)
	i := slices.IndexFunc(p.rows, func(n *node) bool { return n.key == key })
	if i >= 0 {
		p.list.Selected = i
	}
	return i >= 0
}

// reveal selects a case, whatever hides it.
func (p *casesPage) reveal(id string) {
	for key := range p.folded {
		if strings.HasPrefix(id, strings.TrimSuffix(key, "/")) {
			delete(p.folded, key)
		}
	}
	p.filter, p.want, p.built = "", id, treeSource{}
}

func (p *casesPage) bindings() []binding {
	row := p.selected()
	var one *cases.Case
	if !row.group && len(row.cases) == 1 {
		one = row.cases[0]
	}
	edit := binding{command: cmdEdit, do: func() tea.Cmd { return p.w.edit(p.place(row)) }}
	return slices.Concat([]binding{
		p.w.runBinding(cmdRun, p.chosen, "Select a case to run."),
		p.w.runBinding(cmdRunAll, func() []*cases.Case { return p.tree.cases }, "There are no cases to run."),
		bind(cmdMark, p.mark).unless(len(row.cases) == 0, "Select a case to mark."),
		bind(cmdFilter, p.askFilter),
		edit.unless(row.key == "", "Select a case to edit."),
	}, p.split.bindings(p.preview, p.sideways), p.w.triageBindings(one), p.w.draftBindings(one), []binding{
		p.w.pickerBinding(p.chosen),
		p.w.runBinding(cmdRunAgain, func() []*cases.Case { return p.w.notPassed(p.tree.cases) }, "None of these cases has a verdict other than pass."),
		bind(cmdOpen, p.open).unless(row.key == "", "Select a case to open."),
		bind(cmdBack, p.back).unless(!p.inPreview && !p.zoom && p.filter == "" && len(p.marked) == 0, "There is nothing to go back from. Press q to quit."),
	})
}

// notPassed returns the cases whose last verdict counted and was not a pass.
func (w *workbench) notPassed(all []*cases.Case) []*cases.Case {
	return slices.DeleteFunc(slices.Clone(all), func(c *cases.Case) bool {
		past, _ := w.project.result(c)
		return !past.Counted || past.Verdict == event.Pass
	})
}

// chosen leaves out marked cases that the filter hides.
func (p *casesPage) chosen() []*cases.Case {
	if marked := slices.DeleteFunc(slices.Clone(p.tree.cases), func(c *cases.Case) bool { return !p.marked[c.ID] }); len(marked) > 0 {
		return marked
	}
	return p.selected().cases
}

func (p *casesPage) place(row *node) cases.Pos {
	if row.key == mistakesKey {
		return p.w.project.problems[0].Pos
	}
	return p.w.placeOf(row.cases[0])
}

// placeOf is where a case's last failure was, or else where the case starts.
func (w *workbench) placeOf(c *cases.Case) cases.Pos {
	if past, current := w.project.result(c); current && past.Failure != nil {
		if step := past.Failure.Step; step > 0 && step <= len(c.Steps) {
			return c.Steps[step-1].Pos
		}
		if filepath.Join(w.project.root(), past.Failure.File) != c.Pos.File {
			return cases.Pos{File: filepath.Join(w.project.root(), past.Failure.File), Line: past.Failure.Line}
		}
	}
	return c.Pos
}

func (p *casesPage) countMarked(n *node) int {
	count := 0
	for _, c := range n.cases {
		if p.marked[c.ID] {
			count++
		}
	}
	return count
}

func (p *casesPage) mark() {
	row := p.selected()
	all := p.countMarked(row) == len(row.cases)
	for _, c := range row.cases {
		if p.marked[c.ID] = true; all {
			delete(p.marked, c.ID)
		}
	}
	if !row.group {
		p.list.Selected = min(p.list.Selected+1, len(p.rows)-1)
	}
}

func (p *casesPage) askFilter() {
	p.inPreview, p.zoom = false, false
	p.w.askFilter(p.filter, "words, #tag, is:fail", func(text string) { p.filter = text })
}

// sideways folds and unfolds, or goes to the parent or the first child.
func (p *casesPage) sideways(dx int) {
	row := p.selected()
	foldable := row.group && p.filter == ""
	switch {
	case foldable && p.folded[row.key] != (dx < 0):
		p.folded[row.key] = dx < 0
	case dx > 0 && len(row.children) > 0:
		p.want = row.children[0].key
	case dx < 0 && row.parent != nil:
		p.want = row.parent.key
	}
	p.flatten()
}

func (p *casesPage) open() {
	if row := p.selected(); row.group && !p.inPreview && p.filter == "" {
		p.folded[row.key] = !p.folded[row.key]
		p.flatten()
	} else {
		p.zoom = true
	}
}

func (p *casesPage) back() {
	switch {
	case p.split.back():
	case p.filter != "":
		p.filter = ""
	default:
		clear(p.marked)
	}
}

func (p *casesPage) picture() string {
	if row := p.selected(); !row.group && len(row.cases) == 1 {
		if past, current := p.w.project.result(row.cases[0]); current {
			return pictureOf(past.Failure)
		}
	}
	return ""
}

func (p *casesPage) point(x, y, wheel int) { p.split.point(x, y, wheel, p.preview) }

func (p *casesPage) draw(area widget.Box) []string {
	project := &p.w.project
	switch {
	case project.err != nil:
		return widget.Message(area.W, area.H, "The cases cannot be read", project.err.Error())
	case project.loaded == nil:
		return widget.Message(area.W, area.H, "Reading the cases…")
	case len(p.rows) == 0 && p.filter == "":
		advice := "Quit and run `assay init` for a first one, or `assay demo` to look around."
		if len(project.loaded.Nested) > 0 {
			advice = "Folders below this one are projects of their own. Open one with: assay -C " + project.loaded.Rel(project.loaded.Nested[0])
		}
		return widget.Message(area.W, area.H, "No cases here yet", "Cases go in files named *"+cases.Suffix+", and show up as soon as they are saved.", advice)
	}
	list := widget.Pane{Title: ink.Count(len(p.tree.cases), "case")}
	if p.filter != "" {
		list.Title = fmt.Sprintf("%d of %d /%s", len(p.tree.cases), len(project.loaded.Cases), p.filter)
	}
	if marked := p.countMarked(p.tree); marked > 0 {
		list.Status = ink.Accent(fmt.Sprintf("%d marked", marked))
	}
	title := p.selected().key
	if title == mistakesKey {
		title = "Mistakes"
	}
	return p.split.draw(list, p.drawRow, title, p.preview)
}

func (p *casesPage) drawRow(i, width int) string {
	n := p.rows[i]
	if n.key == mistakesKey {
		return " " + ink.Bad("! "+n.label)
	}
	mark := " "
	if count := p.countMarked(n); count == len(n.cases) {
		mark = ink.Accent("●")
	} else if count > 0 {
		mark = ink.Accent("○")
	}
	lead := mark + strings.Repeat("  ", n.depth)
	if !n.group {
		c := n.cases[0]
		line := lead + p.w.symbol(c) + " " + ink.Plain(n.label)
		if c.Status != cases.Live {
			line += " " + ink.Faint(string(c.Status))
		}
		const longestStrip = 8
		if recent, room := p.w.project.recent[c.ID], min(width-ink.Width(line)-3, longestStrip); len(recent) > 1 && room > 1 {
			return widget.Spread(line, strip(recent, room)+" ", width)
		}
		return line
	}
	arrow := "▾ "
	if p.folded[n.key] && p.filter == "" {
		arrow = "▸ "
	}
	return widget.Spread(lead+ink.Faint(arrow)+ink.Strong(n.label), p.w.tally(n.cases, " ", briefCount)+" ", width)
}

// symbol is a case's last verdict, or a sign that it is running.
func (w *workbench) symbol(c *cases.Case) string {
	if w.run.running(c.ID) {
		return ink.Accent("◌")
	}
	return ink.Mark(w.project.verdict(c))
}

func briefCount(v event.Verdict, n int) string {
	if v == "" {
		return strconv.Itoa(n)
	}
	return ink.Symbol(v) + strconv.Itoa(n)
}

// tally counts the cases' last verdicts.
func (w *workbench) tally(all []*cases.Case, separator string, write func(v event.Verdict, n int) string) string {
	counts := map[event.Verdict]int{}
	for _, c := range all {
		counts[w.project.verdict(c)]++
	}
	var parts []string
	for _, v := range append(event.Verdicts(), "") {
		if counts[v] > 0 {
			parts = append(parts, ink.Of(v)(write(v, counts[v])))
		}
	}
	return strings.Join(parts, separator)
}
