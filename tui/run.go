package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// run is the run in progress, or the last one, as its events have told it.
// Methods that the workbench calls without a run allow a nil one.
type run struct {
	// candidate is the case that it was started to admit, if any.
	candidate *draft.Candidate

	handle *runner.Run
	cancel context.CancelFunc
	ids    []string

	id      string
	started time.Time
	total   int
	// mistakes counts those that the files had when the run began.
	mistakes int
	building string
	stopping bool
	// seats has a place for each worker. A case keeps its place until another
	// takes it, so screens do not jump about.
	seats    []*seat
	finished []event.Result
	// screens holds the last screen of each case that ended on one.
	screens map[string]*screen.Frame
	// pages holds the last page of each case that had one.
	pages map[string]*event.Page
	end   *event.RunFinished

	// A stress run is of one case. It counts its attempts as they end.
	stress     bool
	conditions []event.Condition
	verdicts   []event.Verdict
}

// seat is one attempt as it runs.
type seat struct {
	event.Ref
	steps int
	step  event.Step
	// move is the latest of a model's, within the step.
	move    string
	since   time.Time
	screens []event.Screen
	verdict event.Verdict
	adapter string
	// picture is the latest of its page, and phases the latest that ended.
	picture string
	phases  []event.PhaseRecord

	disturbance *event.Disturbance
	held        event.Held
}

const runInProgress = "A run is in progress. Press X to stop it."

func (r *run) active() bool { return r != nil && r.end == nil }

func (r *run) stop() {
	r.stopping = true
	r.cancel()
}

func (r *run) stopAndWait() {
	if r.active() {
		r.stop()
		r.handle.Wait(nil)
	}
}

func (r *run) running(id string) bool {
	return r.active() && slices.ContainsFunc(r.seats, func(s *seat) bool { return s.Case == id && s.verdict == "" })
}

// runBinding binds a command to running some cases. A draft runs only if it is
// the one case chosen.
func (w *workbench) runBinding(c *command, chosen func() []*cases.Case, none string) binding {
	return binding{command: c, do: func() tea.Cmd {
		all := chosen()
		if len(all) == 0 {
			w.say("%s", none)
			return nil
		}
		return w.start(selecting(all), runner.Options{})
	}}.unless(w.run.active(), runInProgress)
}

func selecting(all []*cases.Case) []cases.Selected {
	selected := make([]cases.Selected, len(all))
	for i, c := range all {
		selected[i] = cases.Selected{Case: c, Named: len(all) == 1}
	}
	return selected
}

func (w *workbench) start(selected []cases.Selected, options runner.Options) tea.Cmd {
	return w.startIn(w.project.loaded, selected, options)
}

func (w *workbench) startIn(project *cases.Project, selected []cases.Selected, options runner.Options) tea.Cmd {
	stress := options.Experiment != nil
	options.Screens, options.HoldOnFailure, options.HandOver = true, w.holdOnFailure && !stress, len(selected) == 1 && !stress
	ctx, cancel := context.WithCancel(w.ctx)
	handle, err := runner.Start(ctx, project, selected, options)
	if err != nil {
		cancel()
		w.say("Cannot run: %v", err)
		return nil
	}
	w.run = &run{handle: handle, stress: stress, cancel: cancel, total: len(selected), mistakes: len(w.project.problems), started: time.Now(), screens: map[string]*screen.Frame{}, pages: map[string]*event.Page{}}
	for _, c := range selected {
		w.run.ids = append(w.run.ids, c.ID)
	}
	*w.live = livePage{w: w}
	w.page = w.live
	return tea.Batch(w.run.listen(), w.run.tick())
}

// listen fetches the next events, in batches so that keys are not kept waiting
// behind them.
func (r *run) listen() tea.Cmd {
	const batch = 25 * time.Millisecond
	return tea.Tick(batch, func(time.Time) tea.Msg { return eventsMsg(r.handle.Next()) })
}

// tick keeps the clocks moving while nothing else does.
func (r *run) tick() tea.Cmd {
	return tea.Tick(time.Second/2, func(time.Time) tea.Msg { return tickMsg{r} })
}

type tickMsg struct{ run *run }

func (m tickMsg) apply(*workbench) tea.Cmd {
	if m.run.active() {
		return m.run.tick()
	}
	return nil
}

type eventsMsg []event.Event

func (m eventsMsg) apply(w *workbench) tea.Cmd {
	r := w.run
	for _, e := range m {
		r.take(e)
		switch e := e.(type) {
		case event.Notice:
			w.say("%s", e.Message)
		case event.CaseFinished:
			results := w.project.latest
			if r.stress {
				results = w.project.diagnosed
			}
			if e.Reason != event.Interrupted {
				results[e.ID] = history.Past{Result: e.Result, Run: r.id, Started: r.started}
				w.project.results++
			}
		}
	}
	if r.active() {
		return r.listen()
	}
	r.cancel()
	if w.quitting {
		return tea.Quit
	}
	if w.page == w.live && w.status == "" && slices.ContainsFunc(r.finished, hasCandidate) {
		w.status = ink.Accent("Snapshots wait for a decision. Press " + cmdReview.key() + " to review them.")
	}
	return tea.Batch(w.review.load(), w.recall(), w.admit(r), w.awaitFiles(true))
}

func hasCandidate(r event.Result) bool {
	return slices.ContainsFunc(r.Snapshots, func(s event.Snapshot) bool { return s.Outcome != golden.Matched })
}

func (r *run) seat(ref event.Ref) *seat {
	if i := slices.IndexFunc(r.seats, func(s *seat) bool { return s.Ref == ref && s.verdict == "" }); i >= 0 {
		return r.seats[i]
	}
	return &seat{}
}

func (r *run) take(e event.Event) {
	switch e := e.(type) {
	case event.RunStarted:
		r.id = e.Run
	case event.BuildStarted:
		r.building = e.Command
	case event.AttemptStarted:
		s := &seat{Ref: e.Ref, steps: e.Steps, adapter: e.Adapter, since: time.Now(), disturbance: e.Disturbance}
		if i := slices.IndexFunc(r.seats, func(s *seat) bool { return s.verdict != "" }); i >= 0 {
			r.seats[i] = s
		} else {
			r.seats = append(r.seats, s)
		}
		r.building = ""
	case event.StepStarted:
		s := r.seat(e.Ref)
		s.step, s.since, s.move = e.Step, time.Now(), ""
	case event.Moved:
		r.seat(e.Ref).move = e.String()
	case event.Screen:
		s := r.seat(e.Ref)
		if i := slices.IndexFunc(s.screens, func(o event.Screen) bool { return o.Terminal == e.Terminal }); i >= 0 {
			s.screens[i] = e
		} else {
			s.screens = append(s.screens, e)
		}
	case event.StepFinished:
		const mostKept = 500
		if _, kept := r.screens[e.Case]; e.Frame != nil && e.Frame.String() != "" && (kept || len(r.screens) < mostKept) {
			r.screens[e.Case] = e.Frame
		}
		if last, kept := r.pages[e.Case]; e.Page != nil && (kept || len(r.pages) < mostKept) {
			shown := *e.Page
			if shown.Tree == "" && kept {
				shown.Tree = last.Tree
			}
			r.pages[e.Case], r.seat(e.Ref).picture = &shown, shown.Picture
		}
	case event.Operation:
		const mostShown = 8
		s := r.seat(e.Ref)
		s.phases = append(s.phases, e.Diagnostics.Phases...)
		s.phases = s.phases[max(len(s.phases)-mostShown, 0):]
	case event.AttemptFinished:
		if r.seat(e.Ref).verdict = e.Verdict; r.stress {
			r.count(e)
		}
	case event.Held:
		r.seat(e.Ref).held = e
	case event.CaseFinished:
		// What needs a look comes first, the gravest at the top.
		at := len(r.finished)
		for at > 0 && rank(&e.Result).Graver(rank(&r.finished[at-1])) {
			at--
		}
		r.finished = slices.Insert(r.finished, at, e.Result)
	case event.RunFinished:
		r.end = &e
	}
}

func rank(r *event.Result) event.Verdict {
	if !r.Counted || r.Reason == event.Interrupted {
		return ""
	}
	return r.Verdict
}

// progress says where the attempt is.
func (s *seat) progress() string {
	if s.step.Number == 0 {
		return "starting"
	}
	if s.move != "" {
		return fmt.Sprintf("%d/%d act: %s", s.step.Number, s.steps, s.move)
	}
	return fmt.Sprintf("%d/%d %s", s.step.Number, s.steps, s.step.Summary)
}
