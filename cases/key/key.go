// Package key names the keys of a keyboard, for case files and for drivers.
package key

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code is a character, or one of the named keys below.
type Code rune

// Keys that type a control character have that character as their code.
const (
	Tab       Code = '\t'
	Enter     Code = '\r'
	Escape    Code = 0x1b
	Space     Code = ' '
	Backspace Code = 0x7f
)

// The other named keys lie above Unicode. Function key n is F1 + n - 1.
const (
	Up Code = unicode.MaxRune + 1 + iota
	Down
	Right
	Left
	Home
	End
	PageUp
	PageDown
	Insert
	Delete
	F1
	F12 = F1 + 11
)

// Mods is a set of modifier keys, with the bit values that terminals use.
type Mods uint8

// The modifiers.
const (
	Shift Mods = 1 << iota
	Alt
	Ctrl
	Super
)

// Key is one key pressed with its modifiers. A capital letter is its small
// letter with Shift.
type Key struct {
	Code Code
	Mods Mods
}

// named lists each key's spellings, the preferred one first.
var named = []struct {
	code      Code
	spellings string
}{
	{Enter, "enter return ret cr"}, {Tab, "tab"}, {Escape, "esc escape"}, {Space, "space spc spacebar"},
	{Backspace, "backspace bs bspace"}, {Delete, "delete del dc"}, {Insert, "insert ins ic"},
	{Up, "up arrowup uparrow"}, {Down, "down arrowdown downarrow"},
	{Left, "left arrowleft leftarrow"}, {Right, "right arrowright rightarrow"},
	{Home, "home"}, {End, "end"}, {PageUp, "pageup pgup ppage"}, {PageDown, "pagedown pgdown pgdn npage"},
}

var modifiers = []struct {
	mod       Mods
	spellings string
}{
	{Ctrl, "ctrl control ctl c"}, {Alt, "alt meta option opt m a"}, {Shift, "shift s"}, {Super, "super cmd command win"},
}

// Names lists the preferred names of the keys that are not characters.
func Names() []string {
	var names []string
	for _, n := range named {
		names = append(names, Key{Code: n.code}.String())
	}
	for code := F1; code <= F12; code++ {
		names = append(names, Key{Code: code}.String())
	}
	return names
}

// Typing returns the key that types a character.
func Typing(r rune) Key {
	switch {
	case r == '\n':
		return Key{Code: Enter}
	case r >= 'A' && r <= 'Z':
		return Key{Code: Code(unicode.ToLower(r)), Mods: Shift}
	}
	return Key{Code: Code(r)}
}

// Parse reads a key as people write one: "enter", "G", "ctrl+c", "Ctrl-C",
// "C-c", "^C" or "<C-c>". After a modifier a letter's case does not matter;
// write shift to mean it.
func Parse(name string) (Key, error) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		return Typing(r), nil
	}
	rest := strings.ToLower(strings.TrimSpace(name))
	if len(rest) > 2 && rest[0] == '<' && rest[len(rest)-1] == '>' {
		rest = rest[1 : len(rest)-1]
	}
	var k Key
	if len(rest) == 2 && rest[0] == '^' {
		k.Mods, rest = Ctrl, rest[1:]
	}
	for {
		i := strings.IndexAny(rest, "+-")
		if i <= 0 || i == len(rest)-1 {
			break
		}
		mod := modifier(strings.TrimSpace(rest[:i]))
		if mod == 0 {
			break
		}
		k.Mods, rest = k.Mods|mod, strings.TrimSpace(rest[i+1:])
	}
	if r, size := utf8.DecodeRuneInString(rest); size == len(rest) && size > 0 {
		k.Code = Code(r)
		return k, nil
	}
	rest = strings.NewReplacer(" ", "", "_", "", "-", "").Replace(rest)
	if rest == "backtab" || rest == "btab" {
		k.Mods, rest = k.Mods|Shift, "tab"
	}
	if k.Code = namedCode(rest); k.Code == 0 {
		return Key{}, fmt.Errorf("unknown key %q", name)
	}
	return k, nil
}

func modifier(word string) Mods {
	for _, m := range modifiers {
		if slices.Contains(strings.Fields(m.spellings), word) {
			return m.mod
		}
	}
	return 0
}

func namedCode(word string) Code {
	for _, n := range named {
		if strings.Contains(n.spellings, word) && slices.Contains(strings.Fields(n.spellings), word) {
			return n.code
		}
	}
	if digits, ok := strings.CutPrefix(word, "f"); ok {
		if n, err := strconv.ParseUint(digits, 10, 8); err == nil && n >= 1 && n <= 12 {
			return F1 + Code(n) - 1
		}
	}
	return 0
}

// String returns the key's preferred spelling, which Parse reads back.
func (k Key) String() string {
	if k.Mods == Shift && k.Code >= 'a' && k.Code <= 'z' {
		return string(unicode.ToUpper(rune(k.Code)))
	}
	preferred := func(spellings string) string { return strings.Fields(spellings)[0] }
	var held []string
	for _, m := range modifiers {
		if k.Mods&m.mod != 0 {
			held = append(held, preferred(m.spellings)+"+")
		}
	}
	prefix := strings.Join(held, "")
	for _, n := range named {
		if n.code == k.Code {
			return prefix + preferred(n.spellings)
		}
	}
	if k.Code >= F1 {
		return prefix + "f" + strconv.Itoa(int(k.Code-F1)+1)
	}
	return prefix + string(rune(k.Code))
}
