package tui

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/watch"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// project is the cases on disk and their last results, kept up to date.
type project struct {
	dir     string
	watcher *watch.Watcher
	// unwatched says why changes will not be noticed, if so.
	unwatched error

	// loaded is nil until the first load has succeeded.
	loaded   *cases.Project
	problems cases.Problems
	err      error
	byID     map[string]*cases.Case
	// latest holds each case's last result, and diagnosed that of its last stress run.
	latest, diagnosed map[string]history.Past
	recent            map[string][]event.Verdict
	flakes            []history.Flake
	recalls           int

	// loading and again keep loads in order, with one at a time.
	loading, again bool
	// edition counts changes to the cases, and results those to what they gave.
	edition, results int
}

func newProject(dir string) project {
	p := project{dir: dir, latest: map[string]history.Past{}, diagnosed: map[string]history.Past{}}
	p.watcher, p.unwatched = watch.New()
	return p
}

func (p *project) close() {
	if p.unwatched == nil {
		_ = p.watcher.Close() // we are leaving
	}
}

func (p *project) root() string {
	if p.loaded == nil {
		return p.dir
	}
	return p.loaded.Root
}

func (p *project) cases() []*cases.Case {
	if p.loaded == nil {
		return nil
	}
	return p.loaded.Cases
}

// result returns a case's last result, and whether it is of the case as it is now.
func (p *project) result(c *cases.Case) (past history.Past, current bool) {
	past = p.latest[c.ID]
	return past, past.Hash == c.Hash
}

// verdict is empty unless the case has run since it last changed.
func (p *project) verdict(c *cases.Case) event.Verdict {
	if past, current := p.result(c); current {
		return past.Verdict
	}
	return ""
}

func (p *project) load() tea.Cmd {
	if p.loading {
		p.again = true
		return nil
	}
	p.loading = true
	dir, watcher, unwatched := p.dir, p.watcher, p.unwatched
	return func() tea.Msg {
		m := loadedMsg{unwatched: unwatched}
		m.project, m.err = runner.Load(dir)
		if m.project != nil && unwatched == nil {
			m.newFolders, m.unwatched = watcher.Add(append([]string{m.project.Root}, m.project.Folders...)...)
		}
		return m
	}
}

type loadedMsg struct {
	project        *cases.Project
	err, unwatched error
	newFolders     bool
}

func (m loadedMsg) apply(w *workbench) tea.Cmd {
	p := &w.project
	var cmds []tea.Cmd
	if p.problems, _ = errors.AsType[cases.Problems](m.err); p.problems != nil {
		m.err = nil
	}
	if p.err = m.err; m.project != nil {
		first := p.loaded == nil
		p.loaded, p.byID = m.project, make(map[string]*cases.Case, len(m.project.Cases))
		for _, c := range m.project.Cases {
			p.byID[c.ID] = c
		}
		if first {
			cmds = append(cmds, w.recall())
		}
	}
	if m.unwatched != nil && p.edition == 0 {
		w.say("Changes to files will not be noticed: %v", m.unwatched)
	}
	p.edition++
	// A file may have come into a new folder before that was watched.
	again := p.again || m.newFolders
	if p.loading, p.again = false, false; again {
		cmds = append(cmds, p.load())
	}
	return tea.Batch(cmds...)
}

// stripLength is how many recent verdicts are kept for each case.
const stripLength = 24

// recall reads what the history says of each case.
func (w *workbench) recall() tea.Cmd {
	w.project.recalls++
	ctx, root, m := w.ctx, w.project.root(), recalledMsg{recall: w.project.recalls}
	return func() tea.Msg {
		m.err = history.Use(ctx, root, func(x *history.Index) error {
			var errs [4]error
			m.latest, errs[0] = x.Latest(false)
			m.diagnosed, errs[1] = x.Latest(true)
			m.recent, errs[2] = x.Recent(stripLength)
			m.flakes, errs[3] = x.Flakes()
			return errors.Join(errs[:]...)
		})
		return m
	}
}

type recalledMsg struct {
	recall            int
	latest, diagnosed map[string]history.Past
	recent            map[string][]event.Verdict
	flakes            []history.Flake
	err               error
}

func (m recalledMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	p := &w.project
	if m.err != nil {
		w.say("The history cannot be read: %v", m.err)
	}
	if m.err != nil || m.recall != p.recalls {
		return nil
	}
	// What a run has told since, or could not store, is newer.
	for _, pair := range [][2]map[string]history.Past{{p.latest, m.latest}, {p.diagnosed, m.diagnosed}} {
		for id, past := range pair[1] {
			if past.Run >= pair[0][id].Run {
				pair[0][id] = past
			}
		}
	}
	p.recent, p.flakes = m.recent, m.flakes
	p.results++
	return nil
}

func (p *project) awaitChange() tea.Cmd {
	if p.unwatched != nil {
		return nil
	}
	return func() tea.Msg {
		if !p.watcher.Next(affectsCases) {
			return nil
		}
		return changedMsg{}
	}
}

// affectsCases takes in folders that come, and whatever goes, which may have been one.
func affectsCases(path string) bool {
	if cases.IsCaseFile(path) || strings.HasPrefix(filepath.Base(path), "assay.y") {
		return true
	}
	info, err := os.Stat(path)
	return cases.IsSearched(path) && (err != nil || info.IsDir())
}

type changedMsg struct{}

func (changedMsg) apply(w *workbench) tea.Cmd {
	return tea.Batch(w.project.load(), w.project.awaitChange())
}
