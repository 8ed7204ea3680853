package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/tui/internal/widget"
)

// reviewRow is a candidate or a group of them, a baseline, or one of its versions.
type reviewRow struct {
	key string
	ref golden.Ref
	// candidates are those that a decision on the row covers.
	candidates []golden.Candidate
	// group is the key of the group that the row is, or is a member of.
	group   string
	member  bool
	unused  bool
	version *golden.Version
	// edition changes when what the row shows may have.
	edition string
}

func (r reviewRow) isGroup() bool      { return r.group != "" && !r.member }
func (r reviewRow) previewKey() string { return r.key + r.edition }

// versionList is one baseline's versions.
type versionList struct {
	baseline *golden.Baseline
	versions []golden.Version
	// from is the key of the row that it was opened from.
	from string
}

func (p *reviewPage) matchesFilter(texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(p.filter)), func(term string) bool { return !strings.Contains(text, term) })
}

// listed returns the candidates that the filter leaves.
func (p *reviewPage) listed() []golden.Candidate {
	listed := slices.Clone(p.candidates)
	if p.filter == "" {
		return listed
	}
	return slices.DeleteFunc(listed, func(c golden.Candidate) bool { return !p.matchesFilter(c.String(), review.Describe(c)) })
}

// relist lists the rows again. If the selected one has gone, the next takes its place.
func (p *reviewPage) relist() {
	want := cmp.Or(p.want, p.selected().key)
	p.rows, p.stale = nil, false
	switch p.shelf {
	case queueShelf:
		p.listQueue()
	case baselineShelf:
		for _, e := range p.baselines {
			if p.matchesFilter(e.String()) {
				p.rows = append(p.rows, reviewRow{key: e.String(), ref: e.Ref, unused: !e.Used(), edition: fmt.Sprint("shelved ", p.loads)})
			}
		}
	case historyShelf:
		for i := range slices.Backward(p.history.versions) {
			p.rows = append(p.rows, reviewRow{key: fmt.Sprint("v", i+1), ref: p.history.baseline.Ref, version: &p.history.versions[i], edition: p.history.baseline.Stamp})
		}
	}
	if i := slices.IndexFunc(p.rows, func(r reviewRow) bool { return r.key == want }); i >= 0 {
		p.list.Selected = i
	}
	if len(p.rows) > 0 {
		p.want = ""
	}
}

func (p *reviewPage) listQueue() {
	rowFor := func(key string, candidates []golden.Candidate) reviewRow {
		first := candidates[0]
		return reviewRow{key: key, ref: p.queue.Ref(first), candidates: candidates, edition: markOf(first) + first.Stamp + first.Doubt}
	}
	for _, group := range review.Groups(p.listed()) {
		if len(group) == 1 {
			p.rows = append(p.rows, rowFor(group[0].String(), group))
			continue
		}
		head := rowFor(group[0].Signature, group)
		head.group = head.key
		p.rows = append(p.rows, head)
		for i := 0; p.unfolded[head.key] && i < len(group); i++ {
			member := rowFor(group[i].String(), group[i:i+1])
			member.group, member.member = head.key, true
			p.rows = append(p.rows, member)
		}
	}
}

func (p *reviewPage) drawRow(i, width int) string {
	row := p.rows[i]
	switch {
	case row.version != nil:
		line := " " + review.TellVersion(*row.version)
		if row.version.Number == p.history.baseline.Current(p.history.versions) {
			return widget.Spread(ink.Clip(line, width-10), ink.Good("current "), width)
		}
		return line
	case row.unused:
		return " " + ink.Plain(row.key) + "  " + ink.Faint("no case uses it")
	case len(row.candidates) == 0:
		return " " + ink.Plain(row.key)
	}
	c, lead, tag := row.candidates[0], " ", ""
	if p.all(row, p.marked) {
		lead = ink.Accent("●")
	}
	if p.all(row, p.skipped) {
		tag = ink.Faint("skipped ")
	}
	if c.Doubt != "" {
		tag += ink.Bad("in doubt ")
	}
	symbol := map[golden.Outcome]string{golden.New: ink.Good("+"), golden.Changed: ink.Doubt("~")}[c.Outcome]
	line := lead + cmp.Or(symbol, ink.Bad("!")) + " " + ink.Plain(c.String()) + "  " + ink.Faint(review.Describe(c))
	switch {
	case row.member:
		line = lead + "  " + symbol + " " + ink.Plain(c.String())
	case row.isGroup():
		arrow := map[bool]string{false: "▸ ", true: "▾ "}[p.unfolded[row.group]]
		line = lead + ink.Faint(arrow) + ink.Strong(fmt.Sprintf("the same change in %d baselines", len(row.candidates))) + "  " + ink.Faint(c.Gist)
	}
	return widget.Spread(ink.Clip(line, width-ink.Width(tag)-1), tag, width)
}

// load reads the queue, which is quick, and then checks it against the baselines.
func (p *reviewPage) load() tea.Cmd {
	p.loads++
	loads, dir := p.loads, p.w.options.Dir
	return func() tea.Msg {
		m := queueMsg{load: loads}
		if m.queue.Root, m.err = cases.Root(dir); m.err == nil {
			m.candidates, m.err = m.queue.List()
		}
		return m
	}
}

type queueMsg struct {
	load       int
	queue      golden.Queue
	candidates []golden.Candidate
	checked    bool
	err        error
}

func (m queueMsg) apply(w *workbench) tea.Cmd {
	p := w.review
	if m.load != p.loads {
		return nil
	}
	p.queue, p.candidates, p.err, p.loaded, p.stale = m.queue, m.candidates, m.err, true, true
	if m.checked || len(m.candidates) == 0 {
		return nil
	}
	return func() tea.Msg {
		m.candidates, m.checked = review.Refresh(m.queue, m.candidates), true
		return m
	}
}

func (p *reviewPage) loadBaselines() tea.Cmd {
	root := p.queue.Root
	return func() tea.Msg {
		project, err := runner.Load(root)
		if _, mistakes := errors.AsType[cases.Problems](err); err != nil && !mistakes {
			return failedMsg{err}
		}
		entries, _, err := review.Inventory(project)
		if err != nil {
			return failedMsg{err}
		}
		return baselinesMsg(entries)
	}
}

type baselinesMsg []review.Entry

func (m baselinesMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	w.review.baselines, w.review.stale = m, true
	return nil
}

// failedMsg says that something could not be done, and that nothing else follows from that.
type failedMsg struct{ err error }

func (m failedMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	w.say("%v", m.err)
	return nil
}

func (p *reviewPage) openHistory() tea.Cmd {
	row := p.selected()
	return readHistory(row.ref, row.key)
}

func readHistory(ref golden.Ref, from string) tea.Cmd {
	return func() tea.Msg {
		h := historyMsg{baseline: golden.Load(ref), from: from}
		var err error
		if h.versions, err = golden.History(ref); err != nil {
			return failedMsg{err}
		}
		return h
	}
}

type historyMsg versionList

func (m historyMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	p := w.review
	if p.shelf != historyShelf {
		p.cameFrom = p.shelf
	}
	p.history = new(versionList(m))
	p.turnTo(historyShelf, fmt.Sprint("v", len(m.versions)))
	return nil
}

// fetch reads and compares what a row shows.
func (p *reviewPage) fetch(row reviewRow) tea.Cmd {
	if row.key == "" {
		return nil
	}
	queue, h := p.queue, p.history
	return func() tea.Msg {
		m := comparedMsg{key: row.previewKey(), old: "approved", fresh: "candidate"}
		switch {
		case len(row.candidates) > 0:
			m.comparison, m.err = review.Open(queue, row.candidates[0])
			if golden.Load(row.ref).State == golden.Edited {
				m.old = "before"
			}
		case row.version != nil:
			m.compareVersion(h, row.version)
		default:
			m.showBaseline(golden.Load(row.ref))
		}
		return m
	}
}

type comparedMsg struct {
	key        string
	comparison *review.Comparison
	old, fresh string
	err        error
}

// compareVersion shows what restoring a version would change; or for the one in force,
// what it changed.
func (m *comparedMsg) compareVersion(h *versionList, v *golden.Version) {
	m.old, m.fresh = "current", fmt.Sprint("v", v.Number)
	before := h.baseline.Written
	if h.baseline.State == golden.Approved && v.Number == h.baseline.Current(h.versions) {
		if before = nil; v.Number > 1 {
			before, m.old = h.versions[v.Number-2].Snapshot, fmt.Sprint("v", v.Number-1)
		}
	}
	switch {
	case v.Damage != nil:
		m.err = v.Damage
	case v.Snapshot == nil:
		m.err = errors.New("This version removed the baseline.") //nolint:staticcheck,revive // it is shown as a sentence
	default:
		m.comparison = review.Compare(before, v.Snapshot)
	}
}

func (m *comparedMsg) showBaseline(b *golden.Baseline) {
	switch b.State {
	case golden.Damaged:
		m.err = b.Damage
	case golden.Missing:
		m.err = fmt.Errorf("no approved baseline, and %s", ink.Count(b.Versions, "earlier version"))
	case golden.Edited:
		m.comparison, m.fresh = review.Compare(b.Approved(), b.Written), "the file, edited by hand"
	case golden.Approved:
		m.comparison, m.fresh = review.Compare(nil, b.Written), "approved by "+b.Last.By+", "+ink.Ago(b.Last.Time)
	}
}

func (m comparedMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	if p := w.review; m.key == p.opened {
		p.openErr = m.err
		p.diff.set(m.comparison, m.old, m.fresh)
	}
	return nil
}
