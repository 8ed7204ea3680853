package cdp

import (
	"context"
	"slices"
	"unicode/utf8"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/web"
)

var (
	modifierBits = map[string]kb.Modifier{"Alt": kb.ModifierAlt, "Control": kb.ModifierCtrl, "Meta": kb.ModifierMeta, "Shift": kb.ModifierShift}
	buttonBits   = map[input.MouseButton]int64{input.MouseButtonLeft: 1, input.MouseButtonRight: 2, input.MouseButtonMiddle: 4}
)

func bitsOf(modifiers []string) (bits int64) {
	for _, name := range modifiers {
		bits |= int64(modifierBits[name])
	}
	return bits
}

func (t *tabs) Point(ctx context.Context, tab string, g web.Gesture) error {
	s := t.link(tab)
	button := input.MouseButton(g.Button)
	var waits devtools.Waits
	send := func(kind input.DispatchMouseEventType, at backend.Spot, button input.MouseButton, held bool, count int) {
		params := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: button, ClickCount: int64(count), Modifiers: bitsOf(g.Modifiers)}
		if held {
			params.Buttons = buttonBits[button]
			params.Force = 0.5
		}
		waits = append(waits, devtools.Post(s, input.DispatchMouseEvent, params).Err)
	}
	if g.Clicks == 0 || g.At.Ref == "" { // a click on an element has been aimed
		send(input.DispatchMouseEventTypeMouseMoved, g.At, input.MouseButtonNone, false, 0)
	}
	for count := 1; count <= g.Clicks; count++ {
		send(input.DispatchMouseEventTypeMousePressed, g.At, button, true, count)
		send(input.DispatchMouseEventTypeMouseReleased, g.At, button, false, count)
	}
	if len(g.Path) > 0 {
		send(input.DispatchMouseEventTypeMousePressed, g.At, button, true, 1)
		for _, at := range g.Path { // one at a time, or they would be merged
			if err := waits.Err(ctx); err != nil {
				return err
			}
			waits = nil
			send(input.DispatchMouseEventTypeMouseMoved, at, button, true, 0)
		}
		send(input.DispatchMouseEventTypeMouseReleased, g.Path[len(g.Path)-1], button, false, 1)
	}
	return waits.Err(ctx)
}

// wheelParams has both distances even when one is 0, which the browser insists on.
type wheelParams struct {
	Type   input.DispatchMouseEventType `json:"type"`
	X      float64                      `json:"x"`
	Y      float64                      `json:"y"`
	DeltaX float64                      `json:"deltaX"`
	DeltaY float64                      `json:"deltaY"`
}

func (t *tabs) Wheel(ctx context.Context, tab string, at, by backend.Spot) error {
	wheel := protocol.Command[wheelParams, protocol.Empty]{Method: input.CommandDispatchMouseEvent}
	return devtools.Post(t.link(tab), wheel, wheelParams{input.DispatchMouseEventTypeMouseWheel, at.X, at.Y, by.X, by.Y}).Err(ctx)
}

// keyNamed knows the keys of a US keyboard. Any other character types itself.
func keyNamed(name string) *kb.Key {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && kb.Keys[r] != nil && kb.Keys[r].Key == name {
		return kb.Keys[r]
	}
	for _, k := range kb.Keys {
		if k.Key == name && k.Code == name {
			return k
		}
	}
	return &kb.Key{Key: name, Text: name, Unmodified: name}
}

func (t *tabs) Press(ctx context.Context, tab, name string, modifiers []string) error {
	k := keyNamed(name)
	s := t.link(tab)
	up := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Key: k.Key, Code: k.Code, WindowsVirtualKeyCode: k.Windows, Modifiers: bitsOf(modifiers)}
	if k.Shift {
		up.Modifiers |= int64(kb.ModifierShift)
	}
	down := up
	down.Type = input.DispatchKeyEventTypeRawKeyDown
	if k.Text != "" && !slices.ContainsFunc(modifiers, func(m string) bool { return m != "Shift" }) {
		down.Type = input.DispatchKeyEventTypeKeyDown
		down.Text = k.Text
		down.UnmodifiedText = k.Unmodified
	}
	return devtools.Waits{devtools.Post(s, input.DispatchKeyEvent, down).Err, devtools.Post(s, input.DispatchKeyEvent, up).Err}.Err(ctx)
}

func (t *tabs) Insert(ctx context.Context, tab, text string) error {
	return devtools.Post(t.link(tab), input.InsertText, input.InsertTextParams{Text: text}).Err(ctx)
}
