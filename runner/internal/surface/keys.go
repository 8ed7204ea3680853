package surface

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner/backend"
)

var keyNames = map[key.Code]string{
	key.Tab: "Tab", key.Enter: "Enter", key.Escape: "Escape", key.Backspace: "Backspace", key.Delete: "Delete", key.Insert: "Insert",
	key.Up: "ArrowUp", key.Down: "ArrowDown", key.Left: "ArrowLeft", key.Right: "ArrowRight",
	key.Home: "Home", key.End: "End", key.PageUp: "PageUp", key.PageDown: "PageDown",
}

// Modifiers names modifiers as the DOM does.
func Modifiers(mods key.Mods) (names []string) {
	for i, name := range []string{"Shift", "Alt", "Control", "Meta"} {
		if mods&(key.Shift<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Pressing returns the action that presses a key.
func Pressing(k key.Key) backend.Action {
	a := backend.Action{Kind: backend.Press, Key: keyNames[k.Code], Modifiers: Modifiers(k.Mods)}
	switch {
	case k.Code >= key.F1:
		a.Key = fmt.Sprint("F", int(k.Code-key.F1)+1)
	case a.Key == "" && k.Mods&key.Shift != 0:
		a.Key = string(unicode.ToUpper(rune(k.Code)))
	case a.Key == "":
		a.Key = string(rune(k.Code))
	}
	return a
}

// Typing returns the actions that type text key by key. A newline is Enter, and what is on no
// US keyboard is put in as an input method would.
func Typing(text string) (actions []backend.Action) {
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r > unicode.MaxASCII {
			actions = append(actions, backend.Action{Kind: backend.Insert, Text: string(r)})
		} else {
			actions = append(actions, Pressing(key.Typing(r)))
		}
	}
	return actions
}

var shortcuts = map[string]backend.ActionKind{
	"f5": backend.Reload, "ctrl+f5": backend.Reload, "shift+f5": backend.Reload, "ctrl+r": backend.Reload,
	"ctrl+shift+r": backend.Reload, "super+r": backend.Reload, "alt+left": backend.Back, "alt+right": backend.Forward,
}

// ShortcutOf returns what a browser itself does for a key, if it is one that leaves the page.
func ShortcutOf(k key.Key) backend.ActionKind {
	for name, kind := range shortcuts {
		if shortcut, _ := key.Parse(name); shortcut == k { // each is a key
			return kind
		}
	}
	return ""
}
