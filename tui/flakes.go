package tui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui/internal/widget"
)

// flakesPage ranks the flaky cases, and shows what stress runs find of them. After those
// it lists any other case that is quarantined or has been stressed.
type flakesPage struct {
	w *workbench
	split
	rows  []history.Flake
	built [2]int
	// want is the id to keep selected when the ranking changes.
	want string
}

func (p *flakesPage) selectedID() string {
	if p.list.Selected < len(p.rows) {
		return p.rows[p.list.Selected].ID
	}
	return ""
}

func (p *flakesPage) sync() tea.Cmd {
	project := &p.w.project
	if source := [2]int{project.edition, project.results}; source != p.built || p.want != "" {
		if p.want == "" {
			p.want = p.selectedID()
		}
		p.rows = slices.DeleteFunc(slices.Clone(project.flakes), func(f history.Flake) bool { return project.byID[f.ID] == nil })
		others := map[string]bool{}
		for _, c := range project.cases() {
			if c.Status == cases.Flaky || project.diagnosed[c.ID].Diagnosis != nil || p.w.run.stresses(c.ID) {
				others[c.ID] = true
			}
		}
		for _, f := range p.rows {
			delete(others, f.ID)
		}
		for _, id := range slices.Sorted(maps.Keys(others)) {
			p.rows = append(p.rows, history.Flake{ID: id})
		}
		p.list.Selected = max(slices.IndexFunc(p.rows, func(f history.Flake) bool { return f.ID == p.want }), 0)
		p.built, p.want = source, ""
	}
	p.split.sync(p.w.area(), len(p.rows), p.selectedID())
	return nil
}

func (p *flakesPage) bindings() []binding {
	w, c := p.w, p.w.project.byID[p.selectedID()]
	triage := w.triageBindings(c)
	return slices.Concat(triage[:1], w.diagnosisBindings(c), triage[1:], p.split.bindings(p.preview, nil), []binding{
		binding{command: cmdEdit, do: func() tea.Cmd { return w.edit(w.placeOf(c)) }}.unless(c == nil, "Select a case to edit."),
		bind(cmdOpen, func() { p.zoom = true }).unless(c == nil, "Select a case to open."),
		bind(cmdBack, func() {
			if !p.back() {
				w.page = w.cases
			}
		}),
	})
}

func (p *flakesPage) point(x, y, wheel int) { p.split.point(x, y, wheel, p.preview) }

func (p *flakesPage) draw(area widget.Box) []string {
	if len(p.rows) == 0 {
		return widget.Message(area.W, area.H, "No case is known to flake",
			"A case is listed here once it has had different verdicts on the same code. To look for a flake, select a case in Cases and press t.")
	}
	return p.split.draw(widget.Pane{Title: "Flakes"}, p.drawRow, p.selectedID(), p.preview)
}

func (p *flakesPage) drawRow(i, width int) string {
	f, rate := p.rows[i], ink.Faint("    ·")
	if f.Attempts > 0 {
		rate = ink.Doubt(fmt.Sprintf(" %3.0f%%", 100*f.Rate))
	}
	if p.w.run.stresses(f.ID) {
		rate = ink.Accent("    ◌")
	}
	line := rate + " " + ink.ClipLeft(ink.Plain(f.ID), width-ink.Width(rate)-1)
	if d := p.w.project.diagnosed[f.ID].Diagnosis; d != nil {
		return widget.Spread(line, ink.Faint(string(d.Cause)+" "), width)
	}
	return line
}

func (p *flakesPage) preview(width int) []string {
	f, t, project := p.rows[p.list.Selected], story.Teller{Width: width}, &p.w.project
	c, past := project.byID[f.ID], project.diagnosed[f.ID]
	if p.w.run.stresses(f.ID) {
		return p.w.run.tellStress(t)
	}
	var lines []string
	if f.Attempts > 0 {
		lines = styled(ink.Plain, fmt.Sprintf("Failed %d of %d: likely %.0f%% to %.0f%% of the time", f.Failures, f.Attempts, 100*f.Low, 100*f.High), width)
	}
	lines = slices.Concat(lines, p.w.tellStanding(c, width), []string{""})
	if past.Diagnosis == nil {
		return append(lines, styled(ink.Accent, "Press t to find the cause: assay runs the case many times, and shakes its timing.", width)...)
	}
	if past.Hash != c.Hash {
		lines = append(lines, styled(ink.Doubt, "The case has changed since this was found. Press t to look again.", width)...)
	}
	lines = append(lines, flake.Tell(t, past.Diagnosis)...)
	if replay := flake.ReplayCommand(f.ID, past.Diagnosis); replay != "" {
		lines = append(lines, t.Field("replay", "assay "+replay)...)
	}
	return append(lines, ink.Faint(fmt.Sprintf("%s, in run %s, seed %d", ink.Ago(past.Started), runs.Short(past.Run), past.Diagnosis.Seed)))
}

// tellStanding gives a case's recent verdicts and its quarantine.
func (w *workbench) tellStanding(c *cases.Case, width int) (lines []string) {
	const label = "recent "
	if recent := w.project.recent[c.ID]; len(recent) > 1 {
		lines = []string{ink.Faint(label) + strip(recent, width-len(label))}
	}
	switch q := c.Quarantine; {
	case q == nil || c.Status != cases.Flaky:
		return lines
	case c.Quarantined(time.Now()):
		return append(lines, styled(ink.Doubt, "Quarantined "+q.String(), width)...)
	default:
		return append(lines, styled(ink.Bad, "It counts again; it was quarantined "+q.String(), width)...)
	}
}

// strip draws the last verdicts that fit, the newest on the right.
func strip(verdicts []event.Verdict, width int) string {
	var b strings.Builder
	for _, v := range verdicts[max(len(verdicts)-max(width, 0), 0):] {
		b.WriteString(ink.Mark(v))
	}
	return b.String()
}

func (r *run) stresses(id string) bool { return r.active() && r.stress && r.ids[0] == id }

// count adds an attempt to its condition's running total.
func (r *run) count(e event.AttemptFinished) {
	shake := event.Undisturbed
	if e.Disturbance != nil {
		shake = e.Disturbance.Shake
	}
	if e.Attempt == 0 || e.Reason == event.Interrupted || e.Disturbance != nil && e.Disturbance.Patient {
		return
	}
	i := slices.IndexFunc(r.conditions, func(c event.Condition) bool { return c.Shake == shake })
	if i < 0 {
		i, r.conditions = len(r.conditions), append(r.conditions, event.Condition{Shake: shake})
	}
	if r.conditions[i].Attempts++; e.Verdict != event.Pass {
		r.conditions[i].Failures++
	}
	r.verdicts = append(r.verdicts, e.Verdict)
}

// tellStress shows a stress run as it goes.
func (r *run) tellStress(t story.Teller) []string {
	lines := []string{ink.Accent("Looking for the cause") + ink.Faint(", for "+time.Since(r.started).Truncate(time.Second).String()), strip(r.verdicts, t.Width), ""}
	lines = append(lines, flake.TellRates(t, r.conditions)...)
	i := slices.IndexFunc(r.seats, func(s *seat) bool { return s.verdict == "" })
	if i < 0 {
		return lines
	}
	s, how := r.seats[i], string(event.Undisturbed)
	if s.disturbance != nil {
		how = s.disturbance.Describe()
	}
	lines = append(append(lines, ""), t.Field("now", how)...)
	if len(s.screens) > 0 {
		lines = append(lines, widget.FrameLines(s.screens[0].Frame)...)
	}
	return lines
}
