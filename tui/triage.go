package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// triageBindings are the keys that look into one case, which is nil if none is selected.
func (w *workbench) triageBindings(c *cases.Case) []binding {
	on := func(cmd *command, do func() tea.Cmd) binding {
		return binding{command: cmd, do: do}.unless(c == nil, "Select one case.")
	}
	return []binding{
		on(cmdStress, func() tea.Cmd { return w.stress(c, flake.DefaultAttempts) }).unless(w.run.active(),
			runInProgress),
		on(cmdCompare, func() tea.Cmd { return w.openTimeline(c.ID, true) }),
		on(cmdTimeline, func() tea.Cmd { return w.openTimeline(c.ID, false) }),
		on(cmdQuarantine, func() tea.Cmd { return w.quarantine(c) }),
		w.debugBinding(c),
	}
}

// diagnosisBindings are the keys that act on what a stress run has found of a case, which may be nil.
func (w *workbench) diagnosisBindings(c *cases.Case) []binding {
	const harder, checks = 5, 10
	var past history.Past
	if c != nil {
		past = w.project.diagnosed[c.ID]
	}
	d := cmp.Or(past.Diagnosis, &event.Diagnosis{})
	on := func(cmd *command, do func() tea.Cmd) binding {
		return binding{command: cmd, do: do}.
			unless(past.Diagnosis == nil, "Press t to find the cause first.").unless(w.run.active(), runInProgress)
	}
	replay := func(cmd *command, times int) binding {
		return on(cmd, func() tea.Cmd {
			return w.start([]cases.Selected{{Case: c, Named: true}}, runner.Options{Replay: d.Smallest, Repeat: times})
		}).unless(d.Smallest == nil, "No disturbance is known to make it fail.")
	}
	patch := func() tea.Cmd {
		return w.background(func() tea.Msg {
			return rewrittenMsg{"The patch is in the case's file.", cases.Amend(c, d.Patch.Amendment)}
		})
	}
	return []binding{
		replay(cmdReplay, 0),
		on(cmdPatch, patch).unless(d.Patch == nil, "The diagnosis has no patch.").
			unless(c != nil && past.Hash != c.Hash, "The case has changed since the patch was tried."),
		replay(cmdCheckFix, checks),
		on(cmdHarder, func() tea.Cmd { return w.stress(c, harder*flake.DefaultAttempts) }),
	}
}

func (w *workbench) stress(c *cases.Case, attempts int) tea.Cmd {
	options := flake.Options{Attempts: attempts, Shake: true, Seed: flake.NewSeed()}
	cmd := w.start([]cases.Selected{{Case: c, Named: true}}, runner.Options{Disturbs: true, Experiment: flake.Experiment(w.project.root(), options)})
	if cmd != nil {
		w.page, w.flakes.want = w.flakes, c.ID
	}
	return cmd
}

// quarantine asks for a reason and quarantines a case, or offers to lift its quarantine.
func (w *workbench) quarantine(c *cases.Case) tea.Cmd {
	if c.Status == cases.Draft || c.Status == cases.Blocked {
		w.say("Only a live case can be quarantined; this one has status: %s.", c.Status)
		return nil
	}
	lift, days := c.Quarantined(time.Now()), ink.Count(cases.QuarantineDays, "day")
	prompt := newPrompt("Quarantine for "+days+". Why? ", "", "enter confirms, esc cancels")
	if lift {
		prompt = newPrompt("Lift the quarantine? ", "", "enter confirms, esc cancels")
	}
	prompt.done = func(reason string, accepted bool) tea.Cmd {
		if accepted && !lift && reason == "" {
			prompt.hint = "it needs a reason; esc cancels"
			w.open(prompt)
			return nil
		}
		if !accepted {
			return nil
		}
		ctx, root := w.ctx, w.project.root()
		return w.background(func() tea.Msg {
			if lift {
				return rewrittenMsg{"It counts again.", cases.SetQuarantine(c, nil)}
			}
			q := &cases.Quarantine{Reason: reason, Owner: review.Who(ctx, root), Expires: time.Now().UTC().AddDate(0, 0, cases.QuarantineDays)}
			return rewrittenMsg{"It still runs, but does not count for " + days + ".", cases.SetQuarantine(c, q)}
		})
	}
	w.open(prompt)
	return nil
}

// rewrittenMsg says how a change to a case's file went.
type rewrittenMsg struct {
	done string
	err  error
}

func (m rewrittenMsg) apply(w *workbench) tea.Cmd {
	if w.status = ink.Accent(m.done); m.err != nil {
		w.say("%v", m.err)
	}
	return w.project.load()
}
