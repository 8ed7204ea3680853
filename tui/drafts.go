package tui

import (
	"context"
	"io"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// draftBindings are the keys that record a case, explore for one, and admit one. c is nil if none is selected.
func (w *workbench) draftBindings(c *cases.Case) []binding {
	return []binding{
		bind(cmdAdmit, func() { w.nominate(c) }).unless(c == nil || c.Status == cases.Live, "Select a draft, or a flaky or blocked case that has been repaired.").
			unless(w.run.active(), runInProgress),
		bind(cmdRecord, w.askToRecord).unless(w.run.active(), runInProgress),
		bind(cmdNew, w.askForNewCase),
		w.exploreBinding(c),
	}
}

func (w *workbench) askToRecord() {
	prompt := newPrompt("Record: ", "", "a command; enter starts it, esc cancels")
	prompt.done = func(line string, accepted bool) tea.Cmd {
		if !accepted || line == "" {
			return nil
		}
		r := &recordedMsg{ctx: w.ctx, options: record.Options{Dir: w.project.dir, Command: []string{line}}}
		return tea.Exec(r, func(err error) tea.Msg {
			r.err = err
			return r
		})
	}
	w.open(prompt)
}

// recordedMsg is a recording, which has the terminal to itself, and then how it went.
type recordedMsg struct {
	ctx     context.Context
	options record.Options
	saved   draft.Saved
	err     error
}

func (m *recordedMsg) SetStdin(io.Reader)  {}
func (m *recordedMsg) SetStdout(io.Writer) {}
func (m *recordedMsg) SetStderr(io.Writer) {}

func (m *recordedMsg) Run() (err error) {
	m.saved, err = Record(m.ctx, m.options)
	return err
}

func (m *recordedMsg) apply(w *workbench) tea.Cmd {
	switch {
	case m.err != nil:
		w.say("Nothing was saved: %v", m.err)
	case m.saved.Replay.Verdict != event.Pass:
		w.say("Saved the draft %s, but its replay gave %s. Run it to see why.", m.saved.ID, m.saved.Replay.Verdict)
	case len(m.saved.Weaknesses()) > 0:
		w.say("Saved the draft %s. It is weak: %s.", m.saved.ID, m.saved.Weaknesses()[0])
	default:
		w.status = ink.Accent("Saved the draft " + m.saved.ID + ". Select it and press " + cmdAdmit.key() + " to admit it.")
	}
	return w.project.load()
}

func (w *workbench) nominate(c *cases.Case) {
	candidate, err := draft.Nominate(w.project.loaded, c)
	if err != nil {
		w.say("%v", err)
		return
	}
	w.open(&admitDialog{w: w, candidate: candidate})
}

// admitDialog shows a case in full, and asks whether to run it and make it live.
type admitDialog struct {
	w         *workbench
	candidate *draft.Candidate
	view      widget.View
}

func (d *admitDialog) content() (lines []string, box widget.Box) {
	box = widget.Box{W: min(d.w.width, 100)}
	for _, line := range ink.Wrap(d.candidate.Plan(), box.W-4) {
		lines = append(lines, " "+ink.Accent(line))
	}
	for _, line := range slices.Concat([]string{""}, strings.Split(d.candidate.Source, "\n")) {
		for _, part := range ink.Wrap(line, box.W-4) {
			lines = append(lines, " "+ink.Plain(part))
		}
	}
	box.H = min(len(lines)+2, d.w.height-1)
	return lines, box
}

func (d *admitDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return nil, true
	}
	if commandFor(key.String()) == cmdApprove {
		cmd := d.w.start(d.candidate.Cases, d.candidate.Options)
		if cmd != nil {
			d.w.run.candidate = d.candidate
		}
		return cmd, false
	}
	lines, box := d.content()
	return scroll(&d.view, key, lines, box)
}

func (d *admitDialog) draw(window []string, width int) []string {
	lines, box := d.content()
	return overlay(window, width, "Admit "+d.candidate.Cases[0].Name, &d.view, lines, box, ink.Accent(cmdApprove.key())+" run and admit  ")
}

// admit follows a run that was started to admit a case.
func (w *workbench) admit(r *run) tea.Cmd {
	if r.candidate == nil {
		return nil
	}
	ctx, root := w.ctx, w.project.root()
	return w.background(func() tea.Msg {
		return rewrittenMsg{"Admitted: it is live, and counts.", r.candidate.Admit(r.finished, cases.Admission{By: review.Who(ctx, root), Run: r.id, Interactive: true})}
	})
}
