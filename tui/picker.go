package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/tui/internal/widget"
)

// pickerPage chooses what drives some cases and, separately, what observes them.
type pickerPage struct {
	w    *workbench
	from page
	split
	cases []*cases.Case
	// choices is empty until the adapters have been asked.
	choices []choice
}

type choiceKind uint8

const (
	driverChoice choiceKind = iota
	observerChoice
	escalateChoice
)

type choice struct {
	kind choiceKind
	name string
	on   bool
	// option is how a driver stands for the first case that it does not suffice for, or else the first.
	option runner.Option
	// fits counts the cases that it suffices for.
	fits int
}

var observerHelp = map[string]string{
	"tree":    "Keeps a page's tree at each step. It is always on.",
	"pixels":  "Keeps a picture at each step, for Live and Timeline. A failure has one anyway.",
	"network": "Keeps the page's requests with a pass too.",
	"proxy":   "Records the HTTP requests of any target, a terminal program included, through a proxy on loopback.",
	"console": "Keeps the page's console with a pass too.",
}

func (w *workbench) pickerBinding(chosen func() []*cases.Case) binding {
	return binding{command: cmdAdapters, do: func() tea.Cmd {
		p := &pickerPage{w: w, from: w.page, cases: chosen()}
		if len(p.cases) == 0 {
			w.say("Select a case to run.")
			return nil
		}
		w.page = p
		ctx, project := w.ctx, w.project.loaded
		return func() tea.Msg {
			plans, _ := runner.Explain(ctx, project, p.cases, runner.Options{}) // those options are sound
			return plannedMsg{p, plans}
		}
	}}.unless(w.run.active(), runInProgress)
}

type plannedMsg struct {
	page  *pickerPage
	plans []runner.Plan
}

func (m plannedMsg) apply(*workbench) tea.Cmd { //nolint:unparam // it is an effect
	p := m.page
	for i, first := range m.plans[0].Options {
		c := choice{name: first.Name, option: first}
		for _, plan := range m.plans {
			if o := plan.Options[i]; o.Suffices {
				c.fits++
			} else if c.option.Suffices {
				c.option = o
			}
		}
		p.choices = append(p.choices, c)
	}
	slices.SortStableFunc(p.choices, func(a, b choice) int { return cmp.Compare(a.option.Plane, b.option.Plane) })
	p.list.Selected = slices.IndexFunc(p.choices, func(c choice) bool { return c.name == m.plans[0].Chosen[0] })
	for _, name := range cases.Observers() {
		p.choices = append(p.choices, choice{kind: observerChoice, name: name, on: name == "tree"})
	}
	p.choices = append(p.choices, choice{kind: escalateChoice, name: "escalate"})
	return nil
}

func (p *pickerPage) sync() tea.Cmd {
	p.split.sync(p.w.area(), len(p.choices), fmt.Sprint(p.list.Selected))
	return nil
}

func (p *pickerPage) options() (o runner.Options) {
	for _, c := range p.choices {
		switch {
		case !c.on:
		case c.kind == driverChoice:
			o.Adapters = append(o.Adapters, c.name)
		case c.kind == observerChoice:
			o.Observe = append(o.Observe, c.name)
		default:
			o.Escalate = true
		}
	}
	if len(o.Adapters) == 0 && len(p.choices) > 0 && p.choices[p.list.Selected].kind == driverChoice {
		o.Adapters = []string{p.choices[p.list.Selected].name}
	}
	return o
}

func (p *pickerPage) bindings() []binding {
	back := bind(cmdBack, func() {
		if !p.back() {
			p.w.page = p.from
		}
	})
	if len(p.choices) == 0 {
		return []binding{back}
	}
	c := &p.choices[p.list.Selected]
	run := func() tea.Cmd { return p.w.start(selecting(p.cases), p.options()) }
	useless := c.kind == driverChoice && c.fits == 0 && !c.on
	why := "It cannot run this: " + c.option.Why + "."
	refused := useless && slices.Equal(p.options().Adapters, []string{c.name})
	return append([]binding{
		bind(cmdMark, func() { c.on = !c.on }).unless(useless, why).unless(c.name == "tree" && c.kind == observerChoice, "A page's tree is always kept."),
		binding{command: cmdRun, do: run}.unless(refused, why), back,
	}, append(p.split.bindings(p.preview, nil), binding{command: cmdOpen, do: run}.unless(refused, why))...)
}

func (p *pickerPage) point(x, y, wheel int) { p.split.point(x, y, wheel, p.preview) }

func (p *pickerPage) draw(area widget.Box) []string {
	if len(p.choices) == 0 {
		return widget.Message(area.W, area.H, "Asking the adapters…")
	}
	title := p.cases[0].ID
	if len(p.cases) > 1 {
		title = ink.Count(len(p.cases), "case")
	}
	return p.split.draw(widget.Pane{Title: "Drive and observe"}, p.drawRow, title, p.preview)
}

func (p *pickerPage) drawRow(i, width int) string {
	c := p.choices[i]
	mark := ink.Faint("○")
	if c.on {
		mark = ink.Accent("●")
	}
	if c.kind != driverChoice {
		return widget.Spread(" "+mark+"    "+c.name, ink.Faint(map[choiceKind]string{observerChoice: "observer "}[c.kind]), width)
	}
	name, standing := ink.Plain(c.name), ink.Good("suffices")
	switch {
	case c.fits == 0:
		name, standing = ink.Faint(c.name), ink.Faint("cannot")
	case c.option.Unavailable != "":
		standing = ink.Barred("missing")
	case c.fits < len(p.cases):
		standing = ink.Doubt(fmt.Sprintf("%d of %d", c.fits, len(p.cases)))
	case c.option.Chosen:
		standing = ink.Accent("default")
	}
	return widget.Spread(" "+mark+" "+ink.Faint(string(cmp.Or(c.option.Plane, "D?")))+" "+name, standing+" ", width)
}

func (p *pickerPage) preview(width int) []string {
	c, t := p.choices[p.list.Selected], story.Teller{Width: width}
	lines := []string{ink.Strong(c.name)}
	switch o := c.option; c.kind {
	case driverChoice:
		session := map[bool]string{true: "existing", false: "fresh"}[o.Can(backend.Profile)]
		lines = slices.Concat(lines, t.Field("plane", string(o.Plane)+", "+o.Plane.Meaning()), t.Field("evidence", o.Evidence), t.Field("realism", o.Realism),
			t.Field("session", session), t.Field("cost", o.Cost), t.Field("parallel", o.Parallel), t.Field("available", cmp.Or(o.Unavailable, "yes")),
			t.Field(map[bool]string{true: "why", false: "why not"}[o.Chosen && o.Suffices], o.Why))
	case observerChoice:
		lines = append(lines, styled(ink.Plain, observerHelp[c.name], width)...)
	default:
		lines = append(lines, styled(ink.Plain, "After a fail or an unobserved, also tries the next plane. A dearer plane's pass never hides a fail.", width)...)
	}
	o := p.options()
	summary := "Press r to run on " + cmp.Or(strings.Join(o.Adapters, " and "), "the default adapter")
	if len(o.Observe) > 1 {
		summary += ", observing " + strings.Join(o.Observe[1:], " and ")
	}
	return slices.Concat(lines, []string{""}, styled(ink.Accent, summary+".", width), styled(ink.Faint, "Space marks. Several drivers are compared.", width))
}
