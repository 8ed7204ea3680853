package ptydriver

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver/screen"
)

// The kitty keyboard protocol's enhancement flags.
const (
	kittyDisambiguate = 1 << iota
	kittyEventTypes
	kittyAlternates
	kittyAllKeys
	kittyText
)

// functionKey returns the number and final byte of a key's control sequence.
func functionKey(code key.Code) (number int, final byte) {
	switch {
	case code <= key.End:
		return 1, "ABCDHF"[code-key.Up]
	case code < key.F1:
		return []int{5, 6, 2, 3}[code-key.PageUp], '~'
	case code < key.F1+4:
		return 1, "PQRS"[code-key.F1]
	}
	return []int{15, 17, 18, 19, 20, 21, 23, 24}[code-key.F1-4], '~'
}

// encodeKey returns what a terminal in the given modes sends for a key. As on
// a real terminal, a modifier that the encoding has no room for is lost.
func encodeKey(k key.Key, modes screen.Modes) string {
	switch {
	case modes.KittyKeys&(kittyDisambiguate|kittyEventTypes|kittyAllKeys) != 0:
		return kittyKey(physical(k), modes)
	case k.Code >= key.Up:
		return legacyFunctionKey(k, modes)
	case otherKey(k, modes.OtherKeys):
		return fmt.Sprintf("\x1b[27;%d;%d~", physical(k).Mods+1, shifted(k))
	}
	return legacyKey(k, modes)
}

// The digits and punctuation of a US keyboard, without Shift and with it.
const (
	plainKeys   = "`1234567890-=[]\\;',./"
	shiftedKeys = "~!@#$%^&*()_+{}|:\"<>?"
)

// physical returns the key and the modifiers that a person holds, so < is a comma with Shift.
func physical(k key.Key) key.Key {
	if i := strings.IndexRune(shiftedKeys, rune(k.Code)); i >= 0 {
		return key.Key{Code: key.Code(plainKeys[i]), Mods: k.Mods | key.Shift}
	}
	return k
}

// shifted returns the character that a key types.
func shifted(k key.Key) rune {
	if k.Mods&key.Shift == 0 {
		return rune(k.Code)
	}
	if i := strings.IndexRune(plainKeys, rune(k.Code)); i >= 0 {
		return rune(shiftedKeys[i])
	}
	return unicode.ToUpper(rune(k.Code))
}

// typesText reports whether the key simply types a character.
func typesText(k key.Key) bool {
	return k.Mods&^key.Shift == 0 && k.Code >= ' ' && k.Code != key.Backspace && k.Code < key.Up
}

func legacyFunctionKey(k key.Key, modes screen.Modes) string {
	number, final := functionKey(k.Code)
	switch {
	case k.Mods != 0:
		return fmt.Sprintf("\x1b[%d;%d%c", number, k.Mods+1, final)
	case final == '~':
		return fmt.Sprintf("\x1b[%d~", number)
	case k.Code >= key.F1 || modes.Has(screen.AppCursorKeys):
		return "\x1bO" + string(final)
	}
	return "\x1b[" + string(final)
}

func legacyKey(k key.Key, modes screen.Modes) string {
	text := string(shifted(k))
	switch control, has := controlChar(key.Code(shifted(k))); {
	case k.Code == key.Tab && k.Mods&key.Shift != 0:
		text = "\x1b[Z"
	case k.Code == key.Enter && modes.Has(screen.NewlineMode):
		text = "\r\n"
	case k.Mods&key.Ctrl != 0 && has:
		text = string(control)
	}
	if k.Mods&key.Alt != 0 {
		return "\x1b" + text
	}
	return text
}

// controlChar returns the character that Ctrl makes of a key.
func controlChar(code key.Code) (rune, bool) {
	switch {
	case code >= '@' && code <= '~' && code != '`':
		return rune(code) & 0x1f, true
	case code == ' ' || code == '2':
		return 0, true
	case code >= '3' && code <= '7':
		return rune(code) - '3' + 0x1b, true
	case code == '/' || code == '-':
		return 0x1f, true
	case code == '?' || code == '8':
		return 0x7f, true
	case code == key.Backspace:
		return '\b', true
	}
	return 0, false
}

// otherKey reports whether xterm's modifyOtherKeys takes over a key. Level 1
// leaves alone the combinations that have a well-known meaning.
func otherKey(k key.Key, level uint8) bool {
	if level == 0 || k.Mods == 0 || typesText(k) || k == (key.Key{Code: key.Tab, Mods: key.Shift}) {
		return false
	}
	_, wellKnown := controlChar(key.Code(shifted(k)))
	return level == 2 || k.Mods&^key.Alt != 0 && !wellKnown
}

func kittyKey(k key.Key, modes screen.Modes) string {
	flags := modes.KittyKeys
	all := flags&kittyAllKeys != 0
	// These stay as they were, so that a person can type "reset" after a crash.
	if !all && k.Mods == 0 && (k.Code == key.Enter || k.Code == key.Tab || k.Code < ' ' && k.Code != key.Escape || k.Code == key.Backspace) {
		return legacyKey(k, modes)
	}
	number := int(k.Code)
	final := byte('u')
	if k.Code == key.F1+2 {
		number = 13
		final = '~' // CSI R would read as a cursor report
	} else if k.Code >= key.Up {
		number, final = functionKey(k.Code)
	}
	code := strconv.Itoa(number)
	if flags&kittyAlternates != 0 && final == 'u' && shifted(k) != rune(k.Code) {
		code += ":" + strconv.Itoa(int(shifted(k)))
	}

	var press string
	switch {
	case !all && typesText(k):
		press = string(shifted(k))
	case flags&(kittyDisambiguate|kittyAllKeys) == 0 && final == 'u':
		press = legacyKey(k, modes)
	case all && flags&kittyText != 0 && typesText(k) && k.Mods == 0:
		press = fmt.Sprintf("\x1b[%s;;%du", code, shifted(k))
	case all && flags&kittyText != 0 && typesText(k):
		press = fmt.Sprintf("\x1b[%s;%d;%du", code, k.Mods+1, shifted(k))
	case k.Mods != 0:
		press = fmt.Sprintf("\x1b[%s;%d%c", code, k.Mods+1, final)
	case number == 1:
		press = "\x1b[" + string(final)
	default:
		press = "\x1b[" + code + string(final)
	}
	if flags&kittyEventTypes == 0 {
		return press
	}
	return press + fmt.Sprintf("\x1b[%s;%d:3%c", code, k.Mods+1, final)
}
