package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/tui/internal/widget"
)

// helpDialog lists the keys of the page under it.
type helpDialog struct {
	w    *workbench
	view widget.View
}

func (d *helpDialog) content() ([]string, widget.Box) {
	const keyWidth, widest = 15, 80
	box := widget.Box{W: min(d.w.width, widest)}
	var lines []string
	bindings := d.w.bindings()
	// Moving is what people guess, so it comes last.
	slices.SortStableFunc(bindings, func(a, b binding) int {
		rank := map[bool]int{true: 1}
		return rank[a.moves()] - rank[b.moves()]
	})
	for _, b := range bindings {
		keys, style := ink.Accent(strings.ReplaceAll(b.keys, " ", ", ")), ink.Plain
		if b.not != "" {
			style = ink.Faint
		}
		for _, line := range ink.Wrap(b.help, box.W-keyWidth-5) {
			lines, keys = append(lines, " "+ink.Fit(keys, keyWidth+1)+style(line)), ""
		}
	}
	lines = append(lines, "", " "+ink.Good("✓")+" pass  "+ink.Bad("✗")+" fail  "+ink.Doubt("?")+" unobserved  "+
		ink.Barred("⊘")+" blocked  "+ink.Faint("·")+" not run since it changed")
	box.H = min(len(lines)+2, d.w.height-1)
	return lines, box
}

func (d *helpDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return nil, true
	}
	lines, box := d.content()
	return scroll(&d.view, key, lines, box)
}

func (d *helpDialog) draw(window []string, width int) []string {
	lines, box := d.content()
	return overlay(window, width, "Keys", &d.view, lines, box, "")
}

// scroll moves through a dialog's lines. Any other key closes it.
func scroll(view *widget.View, key tea.KeyPressMsg, lines []string, box widget.Box) (cmd tea.Cmd, open bool) {
	for _, b := range movement(box.H-2, func(_, dy int) { view.Move(0, dy, lines, box.Inside()) }) {
		if b.command == commandFor(key.String()) {
			return b.do(), true
		}
	}
	return nil, false
}

// overlay draws a dialog's lines over the window, with its own keys first in the footer.
func overlay(window []string, width int, title string, view *widget.View, lines []string, box widget.Box, keys string) []string {
	shown, more := view.Draw(lines, box.Inside())
	body := widget.Overlay(window[:len(window)-1], width, widget.Pane{Title: title, Position: more, Focused: true}.Draw(box, shown))
	return append(body, ink.Fit(" "+keys+ink.Accent("j/k")+" scroll  "+ink.Accent("esc")+" close", width))
}

// promptDialog asks for a line of text, in the footer's place.
type promptDialog struct {
	input textinput.Model
	hint  string
	// changed hears each edit, and done the end. Either may be nil.
	changed func(text string)
	done    func(text string, accepted bool) tea.Cmd
}

func newPrompt(label, text, hint string) *promptDialog {
	input := textinput.New()
	input.Prompt = " " + ink.Accent(label)
	input.SetStyles(textinput.Styles{}) // the terminal's own colours, and no blinking
	input.KeyMap.Paste.SetEnabled(false)
	input.SetValue(text)
	input.Focus()
	return &promptDialog{input: input, hint: hint}
}

func (d *promptDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	if key, ok := msg.(tea.KeyPressMsg); ok && slices.Contains([]string{"enter", "esc", "ctrl+c"}, key.String()) {
		if d.done == nil {
			return nil, false
		}
		return d.done(strings.TrimSpace(d.input.Value()), key.String() == "enter"), false
	}
	d.input, _ = d.input.Update(msg)
	if d.changed != nil {
		d.changed(d.input.Value())
	}
	return nil, true
}

func (d *promptDialog) draw(window []string, width int) []string {
	if room := width - ink.Width(d.input.Prompt) - 2; ink.Width(d.input.Value()) > room {
		d.input.SetWidth(room)
	}
	window[len(window)-1] = widget.Spread(d.input.View(), ink.Faint(d.hint+" "), width)
	return window
}

// askFilter sets a filter as it is typed, and puts the old one back on Escape.
func (w *workbench) askFilter(before, hint string, set func(string)) {
	prompt := newPrompt("/", before, hint)
	prompt.changed = func(text string) { set(strings.TrimSpace(text)) }
	prompt.done = func(_ string, accepted bool) tea.Cmd {
		if !accepted {
			set(before)
		}
		return nil
	}
	w.open(prompt)
}
