package bidi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/web"
)

// keyCodes are WebDriver's private characters for the keys that have names.
var keyCodes = map[string]string{
	"Backspace": "\ue003", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c",
	"PageUp": "\ue00e", "PageDown": "\ue00f", "End": "\ue010", "Home": "\ue011",
	"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015", "Insert": "\ue016", "Delete": "\ue017",
	"F1": "\ue031", "F2": "\ue032", "F3": "\ue033", "F4": "\ue034", "F5": "\ue035", "F6": "\ue036",
	"F7": "\ue037", "F8": "\ue038", "F9": "\ue039", "F10": "\ue03a", "F11": "\ue03b", "F12": "\ue03c", "Meta": "\ue03d",
}

var buttons = map[string]int{"left": 0, "middle": 1, "right": 2}

func keyActions(kind string, names ...string) []params {
	actions := []params{}
	for _, name := range names {
		actions = append(actions, params{"type": kind, "value": cmp.Or(keyCodes[name], name)})
	}
	return actions
}

func pauses(n int) []params { return slices.Repeat([]params{{"type": "pause"}}, n) }

func source(kind string, actions ...[]params) params {
	return params{"type": kind, "id": kind, "actions": slices.Concat(actions...)}
}

func (t *tabs) perform(ctx context.Context, tab string, sources ...params) error {
	return t.do(ctx, "input.performActions", params{"context": tab, "actions": sources})
}

func (t *tabs) Point(ctx context.Context, tab string, g web.Gesture) error {
	move := func(to backend.Spot) params { return params{"type": "pointerMove", "x": to.X, "y": to.Y} }
	down := params{"type": "pointerDown", "button": buttons[g.Button]}
	up := params{"type": "pointerUp", "button": buttons[g.Button]}
	actions := append([]params{move(g.At)}, slices.Repeat([]params{down, up}, g.Clicks)...)
	if len(g.Path) > 0 {
		actions = append(actions, down)
		for _, at := range g.Path {
			actions = append(actions, move(at))
		}
		actions = append(actions, up)
	}
	sources := []params{source("pointer", pauses(len(g.Modifiers)), actions)}
	if len(g.Modifiers) > 0 {
		sources = append(sources, source("key", keyActions("keyDown", g.Modifiers...), pauses(len(actions)), keyActions("keyUp", g.Modifiers...)))
	}
	err := t.perform(ctx, tab, sources...)
	if err == nil && len(g.Path) > 0 && web.Dragging(ctx, t, tab) {
		return fmt.Errorf("%w: Firefox begins an HTML drag and drop, but never drops", backend.ErrUnsupported)
	}
	return err
}

func (t *tabs) Wheel(ctx context.Context, tab string, at, by backend.Spot) error {
	return t.perform(ctx, tab, source("wheel", []params{{"type": "scroll", "x": int(at.X), "y": int(at.Y), "deltaX": int(by.X), "deltaY": int(by.Y)}}))
}

func (t *tabs) Press(ctx context.Context, tab, key string, modifiers []string) error {
	return t.perform(ctx, tab, source("key", keyActions("keyDown", modifiers...), keyActions("keyDown", key), keyActions("keyUp", key), keyActions("keyUp", modifiers...)))
}

// Insert has the browser's editor put text in, as the protocol has only keys, and a newline or a
// private character would be taken for one.
func (t *tabs) Insert(ctx context.Context, tab, text string) error {
	quoted, _ := json.Marshal(text) // a string always can be
	const focused = `(() => { let el = document.activeElement; while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement; return el })()`
	frame := tab
	for {
		inner, err := t.FrameOf(ctx, frame, focused)
		if err != nil || inner == "" {
			break
		}
		frame = inner
	}
	_, err := t.Eval(ctx, frame, fmt.Sprintf("String(document.execCommand('insertText', false, %s))", quoted))
	return err
}
