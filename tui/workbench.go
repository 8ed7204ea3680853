package tui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/tui/internal/widget"
)

// page is one of the workbench's screens.
type page interface {
	// sync brings it up to date with the workbench, after every message, and fetches
	// what it lacks.
	sync() tea.Cmd
	// bindings lists what its keys do now, in the footer's order.
	bindings() []binding
	// zoomed reports whether it wants the header's row too.
	zoomed() bool
	draw(area widget.Box) []string
	// point takes a click, or a turn of the wheel by some rows.
	point(x, y, wheel int)
}

// dialog takes every key while it is on top of the stack.
type dialog interface {
	// update takes a key or a paste, and says whether the dialog stays open.
	update(msg tea.Msg) (cmd tea.Cmd, open bool)
	// draw lays it over the window, whose last line is the footer.
	draw(window []string, width int) []string
}

type tab struct {
	name string
	key  *command
	page page
}

// workbench is the root model. State changes only in Update, and I/O happens only
// in commands.
type workbench struct {
	ctx           context.Context
	options       Options
	width, height int

	project project
	run     *run

	cases  *casesPage
	live   *livePage
	review *reviewPage
	flakes *flakesPage
	// debug is nil unless the debugger is open.
	debug *debugPage
	// explore is nil until something has been explored.
	explore *explorePage
	tabs    []tab
	page    page
	dialogs []dialog

	gallery gallery
	working sync.WaitGroup

	holdOnFailure bool
	// watching is nil unless changes start runs.
	watching *watching

	// status replaces the footer until the next key.
	status string
	// quitting says that we wait for a run to clean up, and abandoned that the user
	// would not.
	quitting, abandoned bool
}

func newWorkbench(ctx context.Context, options Options) *workbench {
	w := &workbench{ctx: ctx, options: options, project: newProject(options.Dir)}
	w.cases, w.live, w.review = newCasesPage(w), &livePage{w: w}, newReviewPage(w)
	w.flakes = &flakesPage{w: w}
	w.tabs = []tab{{"Cases", cmdCases, w.cases}, {"Live", cmdLive, w.live}, {"Review", cmdReview, w.review}, {"Flakes", cmdFlakes, w.flakes}}
	if w.page = w.cases; options.Review {
		w.page = w.review
	}
	if options.Greeting != "" {
		w.status = ink.Accent(options.Greeting)
	}
	return w
}

func (w *workbench) Init() tea.Cmd {
	loading := tea.Batch(w.project.load(), w.project.awaitChange(), w.review.load())
	if options := w.options.Explore; options != nil {
		return tea.Batch(loading, w.beginExploring(*options))
	}
	return loading
}

// say puts a remark in the footer.
func (w *workbench) say(format string, args ...any) {
	w.status = ink.Doubt(fmt.Sprintf(format, args...))
}

// effect is a message that knows what to do with itself.
type effect interface{ apply(w *workbench) tea.Cmd }

func (w *workbench) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height = msg.Width, msg.Height
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = w.input(msg)
	case tea.MouseClickMsg:
		w.point(msg.X, msg.Y, 0)
	case tea.MouseWheelMsg:
		if rows := map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}[msg.Button]; rows != 0 {
			w.point(msg.X, msg.Y, rows)
		}
	case effect:
		cmd = msg.apply(w)
	}
	return w, tea.Batch(cmd, w.page.sync(), w.debug.listen(), w.gallery.fetch(w.project.root(), w.picture()))
}

func (w *workbench) input(msg tea.Msg) tea.Cmd {
	w.status = ""
	if top := len(w.dialogs) - 1; top >= 0 {
		cmd, open := w.dialogs[top].update(msg)
		if !open {
			w.dialogs = slices.Delete(w.dialogs, top, top+1)
		}
		return cmd
	}
	key, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return nil
	}
	wanted := commandFor(key.String())
	for _, b := range w.bindings() {
		if b.command == wanted {
			return w.perform(b)
		}
	}
	if wanted != nil && wanted.label != "" {
		w.say("%s (%s) does nothing on this screen. Press ? for what does.", key, wanted.label)
	}
	return nil
}

// perform does what a binding does, or says why it cannot.
func (w *workbench) perform(b binding) tea.Cmd {
	if b.not != "" {
		w.say("%s", b.not)
		return nil
	}
	return b.do()
}

func (w *workbench) point(x, y, wheel int) {
	if len(w.dialogs) > 0 {
		return
	}
	if w.status = ""; y > 0 || w.page.zoomed() {
		w.page.point(x, y, wheel)
		return
	}
	for i, label := range w.tabLabels() {
		if x -= ink.Width(label); x < 0 && wheel == 0 {
			w.page = w.tabs[i].page
			return
		}
	}
}

// bindings lists the page's keys, then those that work everywhere.
func (w *workbench) bindings() []binding {
	all := append(w.page.bindings(), bind(cmdStop, w.run.stop).unless(!w.run.active(), "Nothing is running."), bind(cmdAutoHold, w.toggleHoldOnFailure),
		binding{command: cmdWatch, do: w.toggleWatching})
	if path := w.picture(); path != "" {
		all = slices.Insert(all, 0, binding{command: cmdPicture, do: func() tea.Cmd { return w.view(filepath.Join(w.project.root(), path)) }})
	}
	for _, t := range w.tabs {
		all = append(all, binding{command: t.key, do: func() tea.Cmd { return w.show(t.page) }})
	}
	return append(all, bind(cmdPalette, w.openPalette), bind(cmdHelp, func() { w.open(&helpDialog{w: w}) }),
		binding{command: cmdQuit, do: func() tea.Cmd { return w.leaveDebugger(w.quit) }})
}

// show turns to a page. Another process may have changed what Review or Flakes shows.
func (w *workbench) show(p page) tea.Cmd {
	if w.page = p; p == w.review {
		return w.review.load()
	}
	if p == w.flakes {
		return w.recall()
	}
	return nil
}

// background runs work that must not be cut off by quitting.
func (w *workbench) background(work func() tea.Msg) tea.Cmd {
	w.working.Add(1)
	var once sync.Once
	var msg tea.Msg
	do := func() tea.Msg {
		once.Do(func() {
			defer w.working.Done()
			msg = work()
		})
		return msg
	}
	go do() // the program may quit before it gets to the command
	return do
}

func (w *workbench) open(d dialog) { w.dialogs = append(w.dialogs, d) }

func (w *workbench) quit() tea.Cmd {
	if !w.run.active() || w.quitting {
		w.abandoned = w.run.active()
		return tea.Quit
	}
	w.quitting = true
	w.run.stop()
	w.say("Cleaning up. Press q again to quit without waiting.")
	return nil
}

// area is the part of the window that the page has.
func (w *workbench) area() widget.Box {
	if w.page.zoomed() {
		return widget.Box{W: w.width, H: w.height - 1}
	}
	return widget.Box{Y: 1, W: w.width, H: w.height - 2}
}

func (w *workbench) View() tea.View {
	const narrowest, lowest = 40, 10
	var lines []string
	switch {
	case w.width == 0:
	case w.width < narrowest || w.height < lowest:
		lines = widget.Message(w.width, w.height, fmt.Sprintf("The workbench needs %dx%d", narrowest, lowest))
	default:
		if !w.page.zoomed() {
			lines = append(lines, w.header())
		}
		area := w.area()
		lines = append(append(lines, widget.Fill(w.page.draw(area), area.W, area.H)...), footer(w.bindings(), w.width))
		if w.status != "" {
			lines[len(lines)-1] = ink.Fit(" "+w.status, w.width)
		}
		for _, d := range w.dialogs {
			lines = d.draw(lines, w.width)
		}
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (w *workbench) tabLabels() []string {
	labels := make([]string, len(w.tabs))
	for i, t := range w.tabs {
		name := t.name
		if n := len(w.review.candidates); t.page == w.review && n > 0 {
			name += fmt.Sprintf(" (%d)", n)
		}
		if labels[i] = " " + ink.Accent(t.key.key()) + " " + name + " "; t.page == w.page {
			labels[i] = ink.Inverse(" " + t.key.key() + " " + name + " ")
		}
	}
	return labels
}

func (w *workbench) header() string {
	right := ink.Strong("assay") + " " + ink.Faint(cmp.Or(w.options.Name, filepath.Base(w.project.root()))) + " "
	if w.run.active() && w.page != w.live {
		right = ink.Accent(fmt.Sprintf("running %d/%d", len(w.run.finished), w.run.total)) + "  " + right
	}
	if w.watching != nil {
		right = ink.Accent("watching") + "  " + right
	}
	if w.holdOnFailure {
		right = ink.Doubt("holds on failure") + "  " + right
	}
	return widget.Spread(strings.Join(w.tabLabels(), ""), right, w.width)
}
