package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/runner/event"
)

// take is a stored attempt, replayed.
type take struct {
	stored history.Attempt
	*timeline.Timeline
}

func replay(a history.Attempt) (*take, error) {
	attempt, err := a.Run.AttemptAt(a.At)
	if err != nil {
		return nil, err
	}
	return &take{a, timeline.Replay(a.Run, attempt)}, nil
}

func passed(a history.Attempt) bool { return a.Verdict == event.Pass }

func isControl(a history.Attempt) bool { return event.Shake(a.Disturbance).Controls() }

// openTimeline opens a case's last attempt, or to compare, the failure that its diagnosis
// rests on or else its last one.
func (w *workbench) openTimeline(id string, compare bool) tea.Cmd {
	const most = 10_000
	p := &timelinePage{w: w, from: w.page, id: id, compare: compare}
	ctx, root, diagnosed := w.ctx, w.project.root(), w.project.diagnosed[id]
	return func() tea.Msg {
		err := history.Use(ctx, root, func(x *history.Index) (err error) {
			p.attempts, err = x.Attempts(id, most)
			return err
		})
		if compare {
			p.passes = slices.DeleteFunc(slices.Clone(p.attempts), func(a history.Attempt) bool { return !passed(a) })
			p.attempts = slices.DeleteFunc(p.attempts, func(a history.Attempt) bool { return passed(a) || isControl(a) })
		}
		switch {
		case err != nil:
			return replayedMsg{err: err}
		case compare && (len(p.attempts) == 0 || len(p.passes) == 0):
			return replayedMsg{err: errors.New("it takes a stored pass and a failure; press t to look for them")}
		case len(p.attempts) == 0:
			return replayedMsg{err: errors.New("this case has no stored attempt; press r to run it")}
		}
		index := max(slices.IndexFunc(p.attempts, func(a history.Attempt) bool { return !isControl(a) }), 0)
		if d := diagnosed.Diagnosis; compare && d != nil && p.attempts[0].Run.ID == diagnosed.Run {
			index = max(slices.IndexFunc(p.attempts, func(a history.Attempt) bool { return a.Run.ID == diagnosed.Run && a.Number == d.Fail }), 0)
			if i := slices.IndexFunc(p.passes, func(a history.Attempt) bool { return a.Run.ID == diagnosed.Run && a.Number == d.Pass }); i > 0 {
				p.passes[0], p.passes[i] = p.passes[i], p.passes[0]
			}
		}
		return p.read(index)
	}
}

// read replays an attempt and, to compare it, a few passes: those on the same code first.
// It uses only what does not change once the page is open.
func (p *timelinePage) read(index int) replayedMsg {
	const enough = 6
	m := replayedMsg{page: p, index: index}
	if m.shown, m.err = replay(p.attempts[index]); m.err != nil || !p.compare {
		return m
	}
	passes := slices.DeleteFunc(slices.Clone(p.passes), func(a history.Attempt) bool { return a.Version != m.shown.stored.Version })
	if len(passes) == 0 {
		passes = slices.Clone(p.passes)
	}
	// An undisturbed pass is best, but only a watched one has lanes to set beside those of a held attempt.
	best := ""
	if len(m.shown.Calls) > 0 {
		best = string(event.HoldCall)
	}
	rank := func(a history.Attempt) int {
		if a.Disturbance == best {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(passes, func(a, b history.Attempt) int { return rank(a) - rank(b) })
	var timelines []*timeline.Timeline
	for _, a := range slices.Backward(passes[:min(len(passes), enough)]) {
		if m.pass, m.err = replay(a); m.err != nil {
			return m
		}
		timelines = append(timelines, m.pass.Timeline)
	}
	m.parting = timeline.Part(m.shown.Timeline, timelines...)
	return m
}

type replayedMsg struct {
	page        *timelinePage
	index       int
	shown, pass *take
	parting     timeline.Parting
	err         error
}

func (m replayedMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	p := m.page
	switch {
	case m.err != nil:
		w.say("Nothing to show: %v.", m.err)
	case p.shown == nil && w.page == p.from, w.page == p && m.index == p.index:
		w.page, p.index, p.shown, p.pass, p.parting = p, m.index, m.shown, m.pass, m.parting
		if p.stop(); p.compare {
			p.seek(m.parting.Moment)
		} else {
			p.seek(m.shown.Judged)
		}
	}
	return nil
}
