package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/ink"
)

// holdBindings are the keys that hold and release the selected attempt. Those that apply
// come first in the footer.
func (p *livePage) holdBindings() []binding {
	const notHeld = "The selected case is not held. Press p to hold it."
	w, s := p.w, p.screens.selectedTile().seat
	held := !p.onResults && w.run.active() && s.held.On
	return []binding{
		bind(cmdStep, func() { w.run.handle.Step(s.Case) }).unless(!held, notHeld),
		bind(cmdContinue, func() { w.run.handle.Resume(s.Case) }).unless(!held, notHeld),
		bind(cmdKeyboard, func() {
			p.screens.focus(s, s.held.Terminal)
			w.open(&keyboardDialog{run: w.run, seat: s})
		}).unless(!held, notHeld).unless(s.held.Terminal == "", "This case has no terminal to type into."),
		bind(cmdHold, func() {
			w.run.handle.Hold(s.Case)
			w.status = ink.Accent("It will be held when this step ends.")
		}).unless(p.onResults || !w.run.running(s.Case), "The selected case is not running.").
			unless(held, "It is held already.").unless(w.run.stress, "A stress run cannot be held."),
	}
}

func (w *workbench) toggleHoldOnFailure() {
	if w.holdOnFailure = !w.holdOnFailure; w.run.active() && !w.run.stress {
		w.run.handle.HoldOnFailure(w.holdOnFailure)
	}
	if w.status = ink.Accent("Cases no longer wait when they go wrong."); w.holdOnFailure {
		w.status = ink.Accent("A case that goes wrong now waits, with its program still running.")
	}
}

// keyboardDialog hands every key but one to a target that is held.
type keyboardDialog struct {
	run  *run
	seat *seat
}

const leaveKeyboard = "ctrl+]"

func (d *keyboardDialog) update(msg tea.Msg) (tea.Cmd, bool) {
	if !d.run.active() || !d.seat.held.On {
		return nil, false
	}
	if keyName(msg) == leaveKeyboard {
		return nil, false
	}
	for _, k := range typedKeys(msg) {
		d.run.handle.Press(d.seat.Case, k)
	}
	return nil, true
}

// typedKeys returns the keys of a press or a paste.
func typedKeys(msg tea.Msg) (keys []key.Key) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		for _, r := range msg.Content {
			keys = append(keys, key.Typing(r))
		}
	case tea.KeyPressMsg:
		keys = keysOf(msg)
	}
	return keys
}

func (d *keyboardDialog) draw(window []string, width int) []string {
	window[len(window)-1] = ink.Fit(ink.Inverse(" typing into the program ")+" "+ink.Accent(leaveKeyboard)+" stop  "+ink.Doubt("once touched, it cannot pass"), width)
	return window
}
