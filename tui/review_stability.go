package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
)

// stabilityCheck is a check of one snapshot, under way or done.
type stabilityCheck struct {
	ref    golden.Ref
	cancel context.CancelFunc
	result *review.Stability
	err    error
}

func (s *stabilityCheck) running() bool { return s != nil && s.result == nil && s.err == nil }

func (s *stabilityCheck) lines(width int) []string {
	switch {
	case s.running():
		return ink.Wrap(fmt.Sprintf("Running the case %d times… Escape cancels.", review.DefaultTries), width)
	case s.err != nil:
		return styled(ink.Doubt, s.err.Error(), width)
	case len(s.result.Masks) == 0:
		return append(s.result.Tell(width), "", "Press Escape to go back.")
	}
	return slices.Concat(s.result.Tell(width), []string{""}, ink.Wrap("Press M to add the masks to the case file, or Escape to go back.", width))
}

func (p *reviewPage) checkStability() tea.Cmd {
	row, project := p.selected(), p.w.project.loaded
	c, _ := p.user(row)
	ctx, cancel := context.WithCancel(p.w.ctx)
	check := &stabilityCheck{ref: row.ref, cancel: cancel}
	p.stability = check
	return p.w.background(func() tea.Msg {
		defer cancel()
		all, err := review.CheckStability(ctx, project, c, review.DefaultTries)
		m := checkedMsg{check: check, err: err}
		for _, s := range all {
			if s.Ref.Name == row.ref.Name {
				m.result = s
			}
		}
		return m
	})
}

type checkedMsg struct {
	check  *stabilityCheck
	result *review.Stability
	err    error
}

func (m checkedMsg) apply(w *workbench) tea.Cmd {
	m.check.result, m.check.err = m.result, m.err
	// Its runs have left a new candidate, which may be listed elsewhere.
	if p := w.review; p.stability == m.check && p.shelf == queueShelf {
		p.want = m.check.ref.String()
	}
	return w.review.load()
}

func (p *reviewPage) writeMasks() tea.Cmd {
	result, root := p.stability.result, p.queue.Root
	p.stability = nil
	return p.w.background(func() tea.Msg {
		if err := result.Write(root); err != nil {
			return failedMsg{err}
		}
		return maskedMsg{}
	})
}

type maskedMsg struct{}

func (maskedMsg) apply(w *workbench) tea.Cmd {
	w.status = ink.Good("The masks are in the case file.") + " Press " + ink.Accent(cmdRun.key()) + " for a masked candidate."
	return w.project.load()
}
