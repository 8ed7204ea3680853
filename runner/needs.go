package runner

import (
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner/backend"
)

// Need is something that a case calls for in its adapter.
type Need struct {
	Capability backend.Capability `json:"capability"`
	// By says what calls for it, such as "the step `click Save`".
	By string `json:"by"`

	pos cases.Pos
}

var subjectNeeds = map[cases.Subject]backend.Capability{
	cases.AProgram: backend.Programs, cases.APage: backend.Pages, cases.AWindow: backend.Windows, cases.AMachine: backend.Machines, cases.ADevice: backend.Devices,
}

var observerNeeds = map[string]backend.Capability{"tree": backend.Structure, "pixels": backend.Pixels, "network": backend.Network, "console": backend.Console}

// needsOf lists a case's needs, each with the first thing that calls for it. In a case with a
// page, the programs that it starts are on pty and ask nothing of its adapter.
func needsOf(c *cases.Case, observe []string, existing bool) []Need {
	var needs []Need
	add := func(by func() string, pos cases.Pos, capabilities ...backend.Capability) {
		for _, capability := range capabilities {
			if !slices.ContainsFunc(needs, func(n Need) bool { return n.Capability == capability }) {
				needs = append(needs, Need{capability, by(), pos})
			}
		}
	}
	named := func(by string) func() string { return func() string { return by } }
	add(named("the trigger"), c.Pos, subjectNeeds[c.Trigger.Subject])
	for _, step := range stepsOf(c, existing) {
		if step.OnPage == c.Trigger.HasSurface() {
			add(func() string { return "the step `" + step.Summary + "`" }, step.Pos, stepNeeds(step, c.Trigger.Subject)...)
		}
	}
	for _, name := range c.Needs {
		add(named("its needs"), c.Pos, backend.Capability(name))
	}
	for _, name := range observe {
		if need := observerNeeds[name]; need != "" { // the proxy is the runner's own
			add(named("the observer "+name), c.Pos, need)
		}
	}
	return needs
}

// stepsOf lists all the steps that an attempt may perform.
func stepsOf(c *cases.Case, existing bool) []cases.Step {
	if existing {
		return slices.Concat(c.Trigger.Session.Reset, c.Steps)
	}
	if c.Trigger.HasSurface() {
		return c.Steps
	}
	return slices.Concat(c.Steps, c.Trigger.Stop)
}

// wants collects capabilities.
type wants []backend.Capability

func (w *wants) add(so bool, c backend.Capability) {
	if so {
		*w = append(*w, c)
	}
}

func (w *wants) find(targets ...cases.Target) {
	for _, t := range targets {
		w.add(t.IsElement(), backend.Structure)
		w.add(!t.CSS.IsZero(), backend.Selectors)
		w.add(t.Point != nil, backend.Layout)
		w.add(t.Image != "", backend.Pixels)
	}
}

func stepNeeds(step cases.Step, subject cases.Subject) []backend.Capability {
	var w wants
	onPage := step.OnPage
	// On a machine, text is read from the pixels.
	byTree := onPage && subject != cases.AMachine
	point := func(targets ...cases.Target) {
		w.add(true, backend.Pointer)
		w.add(byTree, backend.Structure)
		w.find(targets...)
	}
	switch a := step.Action.(type) {
	case cases.Type, cases.Paste:
		w.add(true, backend.Typing)
	case cases.Press:
		w.add(true, backend.Typing)
		w.add(slices.ContainsFunc(a.Keys, needsKeyboard), backend.Keyboard)
	case cases.Click:
		point(a.Target)
	case cases.Hover:
		point(a.Target)
	case cases.Scroll:
		point(a.Target)
		w.add(onPage, backend.Layout)
	case cases.Drag:
		point(a.From, a.To)
		w.add(onPage, backend.Layout)
	case cases.Check:
		w.add(true, backend.Structure)
		point(a.Target)
	case cases.Fill:
		w = wants{backend.Structure, backend.Typing}
		w.find(a.Target)
	case cases.Select:
		w.add(true, backend.Structure)
		w.find(a.Target)
	case cases.Goto:
		w.add(true, backend.Pages)
	case cases.Resize:
		w.add(true, backend.Resizing)
	case cases.Signal:
		w.add(true, backend.Signals)
	case cases.Switch:
		w.add(onPage && a.To != cases.MainTerminal, backend.Tabs)
	case cases.Act:
		w.add(true, backend.Typing)
		w.add(byTree, backend.Structure)
		w.add(onPage && a.Pixels, backend.Pixels)
	case cases.Judge:
		w.add(onPage, backend.Pixels)
	case cases.Snapshot:
		w.snapshot(a, onPage, byTree)
	case cases.Expect:
		w.add(byTree || onPage && (len(a.Absent) > 0 || a.Count != nil), backend.Structure)
		w.expect(a, onPage)
		w.add(a.Exit != nil && subject == cases.APage && onPage, backend.Streams) // a browser's exit is not the page's
	}
	return w
}

func (w *wants) snapshot(s cases.Snapshot, onPage, byTree bool) {
	w.add(s.Image, backend.Pixels)
	w.add(byTree || onPage && !s.Image || !s.Of.IsZero(), backend.Structure)
	w.add(s.Region != cases.Region{}, backend.Cells)
	w.find(s.Of)
	for _, m := range s.Masks {
		w.find(m.Element)
		w.add(onPage && (!m.Regex.IsZero() || !m.Text.IsZero()), backend.Structure)
		w.add(m.Area != cases.Area{}, backend.Pixels)
		w.add(onPage && m.Region != cases.Region{}, backend.Cells)
	}
}

func (w *wants) expect(e cases.Expect, onPage bool) {
	w.add(e.Page.Image != "", backend.Pixels)
	w.find(e.Page.Element)
	w.add(!e.Page.URL.IsZero(), backend.Pages)
	w.add(e.Page.Request != nil, backend.Network)
	w.add(!e.Page.Console.IsZero() || e.Page.ConsoleErrors != nil, backend.Console)
	w.add(!e.Output.IsZero() || !onPage, backend.Streams)
	w.add(e.Exit != nil || e.Restored != nil, backend.Exit)
	w.add(!onPage && (e.Idle || e.Settled), backend.ProcessState)
	w.add(e.Region != cases.Region{} || e.FG != "" || e.BG != "" || len(e.Attrs) > 0 || e.Cursor != cases.Cell{} ||
		len(e.Modes) > 0 || e.Restored != nil || !onPage && e.Title != nil, backend.Cells)
}

func needsKeyboard(k key.Key) bool {
	if k.Mods == key.Ctrl {
		return k.Code != 'c' && k.Code != 'd'
	}
	return k.Mods&^key.Shift != 0 || k.Code >= key.Up || k.Code == key.Escape || k.Code == key.Backspace
}
