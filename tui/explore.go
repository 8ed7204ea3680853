package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

// explorePage shows an exploration as it goes: its findings, and a map of the screens that it has reached.
type explorePage struct {
	w *workbench
	split
	stop context.CancelFunc
	// exploration is nil until it has started.
	exploration *explore.Exploration
	report      explore.Report
	over        bool
	err         error

	rows []exploreRow
	// onlyUnreached leaves out the screens that a case reaches.
	onlyUnreached bool
	keeping       bool
	// kept has the id of the draft for each screen that has been kept.
	kept map[string]string
}

// exploreBinding asks what to explore. c is nil if no case is selected.
func (w *workbench) exploreBinding(c *cases.Case) binding {
	return bind(cmdExplore, func() {
		hint := "a command; enter starts it, esc cancels"
		if c != nil {
			hint = "a command, or nothing to begin where " + c.ID + " ends"
		}
		prompt := newPrompt("Explore: ", "", hint)
		prompt.done = func(line string, accepted bool) tea.Cmd {
			options := explore.Options{Dir: w.project.dir, Seed: flake.NewSeed()}
			switch line = strings.TrimSpace(line); {
			case !accepted || line == "" && c == nil:
				return nil
			case line == "":
				options.From = c.ID
			default:
				options.Command = []string{line}
			}
			return w.beginExploring(options)
		}
		w.open(prompt)
	}).unless(w.explore != nil && !w.explore.over, "An exploration is under way. Press 6 to see it.")
}

func (w *workbench) beginExploring(options explore.Options) tea.Cmd {
	ctx, stop := context.WithCancel(w.ctx)
	p := &explorePage{w: w, stop: stop, kept: map[string]string{}}
	w.tabs = slices.DeleteFunc(w.tabs, func(t tab) bool { return t.key == cmdExploration })
	w.tabs = append(w.tabs, tab{"Explore", cmdExploration, p})
	w.explore = p
	w.page = p
	started := make(chan *explore.Exploration, 1)
	return tea.Batch(
		w.background(func() tea.Msg {
			defer stop()
			e, err := explore.Start(ctx, options)
			started <- e
			if err != nil {
				return exploredMsg{page: p, over: true, err: err}
			}
			<-e.Done()
			return exploredMsg{page: p, exploration: e, report: e.Report(), over: true, err: e.Err()}
		}),
		func() tea.Msg { return p.look(<-started) },
	)
}

// exploredMsg is how an exploration stands.
type exploredMsg struct {
	page        *explorePage
	exploration *explore.Exploration
	report      explore.Report
	over        bool
	err         error
}

func (p *explorePage) look(e *explore.Exploration) tea.Msg {
	if e == nil {
		return nil
	}
	return exploredMsg{page: p, exploration: e, report: e.Report()}
}

func (m exploredMsg) apply(w *workbench) tea.Cmd {
	const interval = 200 * time.Millisecond
	p := m.page
	if p.over {
		return nil
	}
	p.exploration = m.exploration
	p.report = m.report
	p.over = m.over
	if !errors.Is(m.err, context.Canceled) {
		p.err = m.err
	}
	if m.over {
		return w.project.load()
	}
	return tea.Tick(interval, func(time.Time) tea.Msg { return p.look(m.exploration) })
}

func (p *explorePage) selected() exploreRow {
	if p.list.Selected < len(p.rows) {
		return p.rows[p.list.Selected]
	}
	return exploreRow{}
}

func (p *explorePage) sync() tea.Cmd {
	was := p.selected().key()
	p.rows = exploreRows(&p.report, p.onlyUnreached)
	p.list.Selected = max(slices.IndexFunc(p.rows, func(row exploreRow) bool { return row.key() == was }), 0)
	p.split.sync(p.w.area(), len(p.rows), p.selected().key())
	return nil
}

func (p *explorePage) bindings() []binding {
	w, row := p.w, p.selected()
	var drafted *cases.Case
	if row.finding != nil {
		drafted = w.project.byID[row.finding.ID]
	}
	own := []binding{
		binding{command: cmdSave, do: p.keep}.unless(row.screen == nil, "Select a screen to keep as a case.").
			unless(p.keeping, "A screen is being kept already."),
		w.runBinding(cmdRun, func() []*cases.Case { return slices.DeleteFunc([]*cases.Case{drafted}, isNil) },
			"Select a finding, to run its draft."),
		w.debugBinding(drafted),
		binding{command: cmdEdit, do: func() tea.Cmd { return w.edit(w.placeOf(drafted)) }}.
			unless(drafted == nil, "Select a finding, to edit its draft."),
		bind(cmdView, func() { p.onlyUnreached = !p.onlyUnreached }),
		bind(cmdCancel, p.stop).unless(p.over, "The exploration is over."),
		w.exploreBinding(nil),
	}
	return slices.Concat(own, p.split.bindings(p.preview, nil), []binding{
		bind(cmdOpen, func() { p.zoom = true }),
		bind(cmdBack, func() {
			if !p.back() {
				w.page = w.cases
			}
		}),
	})
}

func isNil(c *cases.Case) bool { return c == nil }

func (p *explorePage) point(x, y, wheel int) { p.split.point(x, y, wheel, p.preview) }

func (p *explorePage) keep() tea.Cmd {
	id, e, ctx := p.selected().screen.ID, p.exploration, p.w.ctx
	p.keeping = true
	p.w.say("Replaying the way there, to prove the draft…")
	return p.w.background(func() tea.Msg {
		saved, err := e.Keep(ctx, id)
		return keptMsg{p, id, saved, err}
	})
}

// keptMsg says that a screen has been written as a draft, or why not.
type keptMsg struct {
	page   *explorePage
	screen string
	saved  draft.Saved
	err    error
}

func (m keptMsg) apply(w *workbench) tea.Cmd {
	m.page.keeping = false
	switch {
	case m.err != nil:
		w.say("Nothing was saved: %v", m.err)
		return nil
	case m.saved.Replay.Verdict != event.Pass:
		w.say("Saved the draft %s, but its replay gave %s. Run it to see why.", m.saved.ID, m.saved.Replay.Verdict)
	default:
		w.status = ink.Accent("Saved the draft " + m.saved.ID + ". Run it, and approve its snapshot in Review.")
	}
	m.page.kept[m.screen] = m.saved.ID
	return w.project.load()
}
