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

func (p *reviewPage) decisionBindings(row reviewRow) []binding {
	const busy, noCandidate = "The last decision is still being written.", "Select a candidate."
	approve := binding{command: cmdApprove, do: p.approve}.unless(p.busy, busy)
	if v := row.version; v != nil {
		b := p.history.baseline
		approve.do = p.restore
		approve = approve.unless(v.Snapshot == nil, "This version holds nothing to restore.").
			unless(b.State == golden.Approved && v.Number == b.Current(p.history.versions), "This is the version in force.")
	} else {
		approve = approve.unless(len(row.candidates) == 0, noCandidate)
	}
	return []binding{
		approve.unless(p.checked() != nil, "Press Escape to see the change first.").
			unless(p.openErr != nil, "What cannot be shown cannot be approved."),
		binding{command: cmdReject, do: p.reject}.unless(p.busy, busy).unless(len(row.candidates) == 0, noCandidate),
		bind(cmdSkip, p.skip).unless(len(row.candidates) == 0, noCandidate),
		binding{command: cmdUndo, do: p.undo}.unless(p.busy, busy).unless(len(p.decisions) == 0, "There is no decision to undo."),
	}
}

func (p *reviewPage) skip() {
	for _, c := range p.selected().candidates {
		p.skipped[markOf(c)] = true
	}
	p.next()
}

// askReason asks why, offering the last reason, and then decides. The question is also
// the moment to back out.
func (p *reviewPage) askReason(question string, decide func(golden.Signoff) decidedMsg) {
	prompt := newPrompt(question+" Why? ", "", "enter confirms, esc cancels")
	if p.reason != "" {
		prompt.hint = fmt.Sprintf("enter alone: %q", ink.Clip(p.reason, 24))
	}
	prompt.done = func(reason string, accepted bool) tea.Cmd {
		if reason != "" && accepted {
			p.reason = reason
		}
		if accepted && p.reason == "" {
			prompt.hint = "the log needs a reason; esc cancels"
			p.w.open(prompt)
		}
		if !accepted || p.reason == "" {
			return nil
		}
		return p.decide(p.reason, decide)
	}
	p.w.open(prompt)
}

func (p *reviewPage) decide(reason string, decide func(golden.Signoff) decidedMsg) tea.Cmd {
	p.busy = true
	p.loads++ // a load that is under way would bring back what is being decided
	ctx, root := context.WithoutCancel(p.w.ctx), p.queue.Root
	return p.w.background(func() tea.Msg {
		return decide(golden.Signoff{By: review.Who(ctx, root), Reason: reason, Interactive: true})
	})
}

// decidedMsg is what came of a decision, which may have covered several baselines.
type decidedMsg struct {
	verb    string
	done    []*review.Decision
	refused []error
	// undone says that these were undone, and not made.
	undone bool
}

func (m *decidedMsg) add(d review.Decision, err error) {
	if err != nil {
		m.refused = append(m.refused, err)
	} else {
		m.done = append(m.done, &d)
	}
}

func (p *reviewPage) approve() tea.Cmd {
	chosen, queue := p.chosen(), p.queue
	question := "Approve " + ink.Count(len(chosen), "baseline") + "."
	if doubted := slices.DeleteFunc(slices.Clone(chosen), func(c golden.Candidate) bool { return c.Doubt == "" }); len(doubted) > 0 {
		if err := review.Permit(queue, chosen[0], review.Informed); err != nil && len(chosen) == 1 {
			p.w.say("This cannot be approved: %v (press r).", err)
			return nil
		}
		question = fmt.Sprintf("Approve %d, with %d in doubt.", len(chosen), len(doubted))
	}
	p.askReason(question, func(signoff golden.Signoff) decidedMsg {
		m := decidedMsg{verb: "Approved"}
		for _, c := range chosen {
			m.add(review.Approve(queue, c, review.Informed, signoff))
		}
		return m
	})
	return nil
}

func (p *reviewPage) reject() tea.Cmd {
	chosen, queue := p.chosen(), p.queue
	return p.decide("", func(golden.Signoff) decidedMsg {
		m := decidedMsg{verb: "Rejected"}
		for _, c := range chosen {
			m.add(review.Reject(queue, c))
		}
		return m
	})
}

func (p *reviewPage) restore() tea.Cmd {
	b, number := p.history.baseline, p.selected().version.Number
	p.askReason(fmt.Sprintf("Restore v%d.", number), func(signoff golden.Signoff) decidedMsg {
		m := decidedMsg{verb: "Restored"}
		m.add(review.Restore(b, number, signoff))
		return m
	})
	return nil
}

func (p *reviewPage) undo() tea.Cmd {
	n, queue := len(p.decisions)-1, p.queue
	last, earlier := p.decisions[n], slices.Concat(p.decisions[:n]...)
	p.decisions = p.decisions[:n]
	return p.decide("the last decision was undone", func(signoff golden.Signoff) decidedMsg {
		m := decidedMsg{verb: "Undid the decision on", undone: true}
		for _, d := range last {
			m.add(*d, d.Undo(queue, signoff, earlier))
		}
		return m
	})
}

func (m decidedMsg) apply(w *workbench) tea.Cmd {
	p := w.review
	p.busy, p.stale = false, true
	gone := map[string]bool{}
	for _, d := range m.done {
		if d.Candidate != nil {
			gone[markOf(*d.Candidate)] = !m.undone
			delete(p.marked, markOf(*d.Candidate))
		}
	}
	p.candidates = slices.DeleteFunc(slices.Clone(p.candidates), func(c golden.Candidate) bool { return gone[markOf(c)] })
	w.status = ink.Good(fmt.Sprintf("%s %s.", m.verb, ink.Count(len(m.done), "baseline")))
	if len(m.done) > 0 && !m.undone {
		p.decisions = append(p.decisions, m.done)
		w.status += " " + ink.Accent(cmdUndo.key()) + " undoes it."
	}
	if len(m.refused) > 0 {
		w.say("%s %d, refused %d. %v", m.verb, len(m.done), len(m.refused), m.refused[0])
	}
	if p.shelf == historyShelf {
		return tea.Batch(p.load(), readHistory(p.history.baseline.Ref, p.history.from))
	}
	return p.load()
}
