package tui

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/tui/internal/widget"
)

// debugPage steps through one case beside its live screen, and changes its steps. It gives no verdict.
type debugPage struct {
	w       *workbench
	project *cases.Project
	// versions has the case after each change, the latest last.
	versions []*cases.Revision

	target *debugTarget
	// unheard says that nothing listens to the target yet.
	unheard bool
	progress
	screen debugScreen
	// particulars are the texts that will differ in another attempt.
	particulars []string
	// existing says that the target was running before the debugger.
	existing bool

	list           widget.List
	view           widget.View
	pointing, zoom bool
	// trying is the step that is being written, if one is.
	trying *stepDialog
}

func (p *debugPage) edit() *cases.Revision { return p.versions[len(p.versions)-1] }

// debugBinding opens a case in the debugger. c is nil if none is selected.
func (w *workbench) debugBinding(c *cases.Case) binding {
	return bind(cmdDebug, func() {
		w.leaveDebugger(func() tea.Cmd {
			edit, err := w.project.loaded.Edit(c)
			w.openDebugger(w.project.loaded, edit, err)
			return nil
		})
	}).unless(c == nil, "Select one case.")
}

func (w *workbench) askForNewCase() {
	prompt := newPrompt("New case for: ", "", "a command; enter starts it, esc cancels")
	prompt.done = func(line string, accepted bool) tea.Cmd {
		if !accepted || line == "" {
			return nil
		}
		return w.leaveDebugger(func() tea.Cmd {
			size := screen.Size{Cols: 80, Rows: 24}
			options := record.Options{Dir: w.project.dir, Command: []string{line}, Size: size}
			return func() tea.Msg { return beginCase(options) }
		})
	}
	w.open(prompt)
}

type newCaseMsg struct {
	project *cases.Project
	edit    *cases.Revision
	err     error
}

func beginCase(options record.Options) newCaseMsg {
	bench, d, err := record.Begin(options)
	if err != nil {
		return newCaseMsg{err: err}
	}
	d.Scenario = ""
	edit, err := bench.Project.EditNew(d.FreePath(bench.Dir), d.ID, draft.SchemaLine(bench.Dir)+d.String())
	return newCaseMsg{bench.Project, edit, err}
}

func (m newCaseMsg) apply(w *workbench) tea.Cmd { //nolint:unparam // it is an effect
	w.openDebugger(m.project, m.edit, m.err)
	return nil
}

func (w *workbench) openDebugger(project *cases.Project, edit *cases.Revision, err error) {
	if err != nil {
		w.say("Cannot debug that: %v", err)
		return
	}
	w.closeDebugger()
	w.debug = &debugPage{w: w, project: project, versions: []*cases.Revision{edit}}
	w.tabs = append(w.tabs, tab{"Debug", cmdDebugger, w.debug})
	w.page = w.debug
	w.debug.restart(0)
}

func (w *workbench) closeDebugger() {
	if w.debug == nil {
		return
	}
	w.debug.target.close()
	w.tabs = slices.DeleteFunc(w.tabs, func(t tab) bool { return t.page == w.debug })
	if w.page == w.debug {
		w.page = w.cases
	}
	w.debug = nil
}

// leaveDebugger closes the debugger if it is open, and then does something. It asks before a change is lost.
func (w *workbench) leaveDebugger(then func() tea.Cmd) tea.Cmd {
	leave := func() tea.Cmd {
		w.closeDebugger()
		return then()
	}
	if !w.debug.unsaved() {
		return leave()
	}
	w.page = w.debug
	w.open(&unsavedDialog{page: w.debug, leave: leave})
	return nil
}

// unsaved reports whether there is work that would be lost. The page may be nil.
func (p *debugPage) unsaved() bool {
	return p != nil && !p.edit().Saved() && (len(p.versions) > 1 || len(p.steps()) > 0)
}

// unsavedDialog asks what is to become of the debugger's changes.
type unsavedDialog struct {
	page  *debugPage
	leave func() tea.Cmd
}

func (d *unsavedDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	switch commandFor(keyName(msg)) {
	case cmdSave:
		if reload := d.page.save(); reload != nil {
			return tea.Batch(reload, d.leave()), false
		}
		return nil, false
	case cmdReject:
		return d.leave(), false
	}
	return nil, keyName(msg) != "esc"
}

func (d *unsavedDialog) draw(window []string, width int) []string {
	window[len(window)-1] = ink.Fit(" "+ink.Doubt("The case has unsaved changes.")+"  "+
		ink.Accent(cmdSave.key())+" save  "+ink.Accent(cmdReject.key())+" discard  "+ink.Accent("esc")+" stay", width)
	return window
}

// save returns nil if it could not. The changes then go into a file of their own, so that they are not lost.
func (p *debugPage) save() tea.Cmd {
	file := p.edit().Case().Pos.File
	if err := p.edit().Save(); err != nil {
		p.w.say("Not saved: %v.%s", err, keepAside(file, p.edit().Text()))
		return nil
	}
	p.w.status = ink.Accent("Saved " + filepath.Base(file) + ". Press " + cmdRun.key() + " to run it for a verdict.")
	return p.w.project.load()
}

func keepAside(file, text string) string {
	aside, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".*.unsaved")
	if err != nil {
		return ""
	}
	_, err = aside.WriteString(text)
	if errors.Join(err, aside.Close()) != nil {
		return ""
	}
	return " Yours is in " + filepath.Base(aside.Name())
}

func (p *debugPage) sync() tea.Cmd {
	if p.trying != nil {
		p.trying.glance()
	}
	return nil
}

func (p *debugPage) zoomed() bool { return false }

// listen starts to listen to a target that is new. The page may be nil.
func (p *debugPage) listen() tea.Cmd {
	if p == nil || !p.unheard {
		return nil
	}
	p.unheard = false
	return p.target.listen()
}

func (p *debugPage) selectStep(step int) {
	p.list.Move(step-p.list.Selected, len(p.steps())+1, p.boxes().steps.Inside().H)
}

func (p *debugPage) bindings() []binding {
	end, selected := len(p.steps()), p.list.Selected
	busy := p.state == debugWorking || p.state == debugStarting
	idle := func(c *command, do func()) binding {
		return bind(c, do).unless(busy, "The program is at work. Wait, or press "+cmdCancel.key()+" to stop the step.")
	}
	live := func(c *command, do func()) binding {
		return idle(c, do).unless(p.state == debugLost, "There is no program. Press "+cmdRestart.key()+" to start it.")
	}
	open := idle(cmdOpen, func() { p.runTo(selected) })
	if p.pointing {
		open = live(cmdOpen, p.pickPointed)
	}
	const noStep, over = "Select a step.", "That was the end. Press 0 to start over."
	return slices.Concat([]binding{
		idle(cmdStep, func() { p.runTo(p.next() + 1) }).unless(p.state == debugFinished, over),
		idle(cmdContinue, func() { p.runTo(end + 1) }).unless(p.state == debugFinished, over),
		bind(cmdCancel, p.interrupt).unless(p.state != debugWorking, "No step is under way."),
		binding{command: cmdSave, do: p.save}.unless(p.edit().Saved(), "There is nothing to save."),
		live(cmdCheck, func() { p.writeCheck(nil) }),
		live(cmdKeyboard, p.typeByHand),
		idle(cmdChange, func() { p.changeStep(selected) }).unless(selected >= end, noStep),
		idle(cmdInsert, func() { p.insertStep(selected) }),
		idle(cmdRemove, func() { p.commit(p.edit().Remove(selected)) }).unless(selected >= end, noStep),
		bind(cmdPane, func() { p.pointing = !p.pointing }),
		open,
		live(cmdSkip, p.skip).unless(p.stopped == nil || p.next() == end, "Only a failed step can be skipped."),
		idle(cmdUndo, p.undo).unless(len(p.versions) == 1, "There is no change to undo."),
		bind(cmdRestart, func() { p.restart(0) }),
		binding{command: cmdRun, do: p.runForVerdict}.unless(!p.edit().Saved(), "Save the case first, with ctrl+s.").
			unless(p.w.run.active(), runInProgress),
		bind(cmdZoom, func() { p.zoom = !p.zoom }),
		{command: cmdBack, do: p.back},
	}, movement(p.boxes().steps.Inside().H, p.move))
}

func (p *debugPage) back() tea.Cmd {
	if p.pointing || p.zoom {
		p.pointing = false
		p.zoom = false
		return nil
	}
	return p.w.leaveDebugger(func() tea.Cmd { return nil })
}

func (p *debugPage) runForVerdict() tea.Cmd {
	p.w.closeDebugger()
	return p.w.startIn(p.project, []cases.Selected{{Case: p.edit().Case(), Named: true}}, runner.Options{})
}

func (p *debugPage) move(dx, dy int) {
	if !p.pointing && !p.zoom {
		p.selectStep(p.list.Selected + dy)
		if f := p.screen.frame(); f != nil {
			p.view.MoveOn(f, dx*panStep, 0, p.boxes().screen.Inside())
		}
		return
	}
	p.pointing = true
	p.movePointer(dx, dy)
}

func (p *debugPage) point(x, y, wheel int) {
	boxes, f := p.boxes(), p.screen.frame()
	steps, window := boxes.steps.Inside(), boxes.screen.Inside()
	switch {
	case wheel != 0 && f != nil && boxes.screen.Contains(x, y):
		p.view.MoveOn(f, 0, wheel, window)
	case wheel != 0:
		p.selectStep(p.list.Selected + wheel)
	case steps.Contains(x, y):
		p.pointing = false
		p.selectStep(p.list.Top + y - steps.Y)
	case window.Contains(x, y) && f != nil:
		at := screen.Point{Row: y - window.Y + p.view.Y, Col: x - window.X + p.view.X}
		if at.Row >= 0 && at.Row < f.Size.Rows && at.Col < f.Size.Cols {
			p.pointing = true
			p.screen.pointer = at
		}
	}
}

// title is the case's id, with a mark if it has unsaved changes.
func (p *debugPage) title() string {
	if p.edit().Saved() {
		return p.edit().Case().ID
	}
	return "* " + p.edit().Case().ID
}
