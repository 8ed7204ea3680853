package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/watch"
	"github.com/assay/assay/runner"
)

// watching runs cases as files change.
type watching struct {
	// tree is nil until the first look has been taken. busy says that a command has it.
	tree *watch.Tree
	busy bool
	// changed are the files that no run has answered for yet.
	changed []string
}

func (w *workbench) toggleWatching() tea.Cmd {
	if w.watching != nil {
		w.stopWatching()
		w.status = ink.Accent("Changes no longer start a run.")
		return nil
	}
	w.watching, w.status = &watching{busy: true}, ink.Accent("A change to a file now runs the cases that it bears on.")
	ctx, m, root, all := w.ctx, filesMsg{of: w.watching}, w.project.root(), w.project.cases()
	return func() tea.Msg {
		m.tree, m.err = watch.NewTree(ctx, root, all)
		return m
	}
}

func (w *workbench) stopWatching() {
	if w.watching != nil && w.watching.tree != nil {
		_ = w.watching.tree.Close() // we are done with it
	}
	w.watching = nil
}

// awaitFiles goes on watching, once no run is in progress.
func (w *workbench) awaitFiles(afterRun bool) tea.Cmd {
	v := w.watching
	if v == nil || w.run.active() || v.busy {
		return nil
	}
	ctx, dir, m := w.ctx, w.project.dir, filesMsg{of: v, tree: v.tree, changed: v.changed}
	v.changed, v.busy = nil, true
	return func() tea.Msg {
		if afterRun {
			var during []string
			during, m.notes, m.err = m.tree.AfterRun(ctx)
			m.changed = append(m.changed, during...)
		}
		if len(m.changed) == 0 && len(m.notes) == 0 && m.err == nil {
			m.changed, m.err = m.tree.Await(ctx)
		}
		if m.project, _ = runner.Load(dir); m.project != nil { // the Cases screen shows its mistakes
			m.tree.Follow(m.project)
		}
		return m
	}
}

type filesMsg struct {
	of      *watching
	tree    *watch.Tree
	changed []string
	notes   []watch.Note
	project *cases.Project
	err     error
}

func (m filesMsg) apply(w *workbench) tea.Cmd {
	if m.of.tree, m.of.busy = m.tree, false; w.watching != m.of {
		if m.tree != nil {
			_ = m.tree.Close() // it was turned off meanwhile
		}
		return nil
	}
	if len(m.notes) > 0 && m.project != nil {
		defer w.say("%s %s.", m.project.Rel(m.notes[0].Path), m.notes[0].Text)
	}
	switch {
	case m.err != nil:
		w.stopWatching()
		w.say("Cannot watch the files: %v", m.err)
	case w.run.active():
		m.of.changed = m.changed
	case len(m.changed) > 0 && m.project != nil:
		listed := slices.DeleteFunc(selecting(m.project.Cases), func(c cases.Selected) bool { return c.Status == cases.Draft })
		scope := change.Affected(m.project, listed, m.changed).WithSilent()
		if len(scope.Cases) == 0 {
			w.say("%s has changed, and no case is affected.", m.project.Rel(m.changed[0]))
			break
		}
		page := w.page
		cmd := w.startIn(m.project, scope.Cases, runner.Options{})
		if page != w.cases { // so that a review is not broken into
			w.page = page
		}
		w.status = ink.Accent(m.project.Rel(m.changed[0]) + " has changed: " + scope.Tell(len(m.changed)) + ".")
		return cmd
	}
	return w.awaitFiles(false)
}
