package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/tui/internal/widget"
)

// paletteDialog finds an action by its words, and does it.
type paletteDialog struct {
	w      *workbench
	prompt *promptDialog
	list   widget.List
}

func (w *workbench) openPalette() {
	w.open(&paletteDialog{w: w, prompt: newPrompt(": ", "", "up and down choose, enter does it, esc closes")})
}

// found lists the actions that have all the words typed. Those that can be done now come first.
func (d *paletteDialog) found() []binding {
	words := strings.Fields(strings.ToLower(d.prompt.input.Value()))
	bindings := d.w.bindings()
	var found []binding
	for _, c := range commands {
		text := strings.ToLower(c.label + " " + c.help + " " + c.keys)
		lacks := func(word string) bool { return !strings.Contains(text, word) }
		if c == cmdPalette || slices.ContainsFunc(words, lacks) {
			continue
		}
		b := binding{command: c, not: "That is done on another screen."}
		if i := slices.IndexFunc(bindings, func(b binding) bool { return b.command == c }); i >= 0 {
			b = bindings[i]
		}
		found = append(found, b)
	}
	rank := func(b binding) int {
		switch {
		case b.not != "":
			return 3
		case b.moves():
			return 2
		case len(words) > 0 && strings.HasPrefix(b.label, words[0]):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found, func(a, b binding) int { return rank(a) - rank(b) })
	return found
}

func (d *paletteDialog) box() widget.Box {
	const widest, tallest = 96, 20
	return widget.Box{W: min(d.w.width, widest), H: min(d.w.height-1, tallest)}
}

func (d *paletteDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	found, height := d.found(), d.box().Inside().H
	name := keyName(msg)
	moves := map[string]int{"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1, "pgup": -height, "pgdown": height}
	if by := moves[name]; by != 0 {
		d.list.Move(by, len(found), height)
		return nil, true
	}
	if name == "enter" {
		if len(found) == 0 {
			return nil, true
		}
		return d.w.perform(found[min(d.list.Selected, len(found)-1)]), false
	}
	d.list = widget.List{}
	return d.prompt.update(msg)
}

// keyName returns the name of a key that was pressed, or "" for any other message.
func keyName(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func (d *paletteDialog) draw(window []string, width int) []string {
	const keyWidth = 8
	found, box := d.found(), d.box()
	lines := d.list.Draw(len(found), box.Inside(), true, func(i int) string {
		if found[i].not != "" {
			return " " + ink.Faint(ink.Fit(found[i].key(), keyWidth)+found[i].help)
		}
		return " " + ink.Fit(ink.Accent(found[i].key()), keyWidth) + ink.Plain(found[i].help)
	})
	pane := widget.Pane{Title: "Actions", Position: d.list.Position(len(found)), Focused: true}
	if len(found) == 0 {
		lines = []string{" " + ink.Faint("No action has those words.")}
	} else if why := found[min(d.list.Selected, len(found)-1)].not; why != "" {
		pane.Status = ink.Doubt(why)
	}
	body := widget.Overlay(window[:len(window)-1], width, pane.Draw(box, lines))
	return d.prompt.draw(append(body, ""), width)
}
