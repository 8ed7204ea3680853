package cases

import (
	"strings"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/internal/base/spelling"
)

var keyboardSteps = []stepKind{
	{
		Key:    Key{"type", "text", "Types text. Nothing in it names a key; a newline is Enter."},
		role:   givesInput,
		quoted: true,
		reader: reads(func(d *decoder, n *node) Type { return Type{Text: d.text(n)} }),
	},
	{
		Key: Key{"press", "key or list",
			"Presses keys: `enter`, `esc`, `up`, `f5`, `G`, `ctrl+c`, `alt+b`, `shift+tab`."},
		role:   givesInput,
		reader: reads(func(d *decoder, n *node) Press { return Press{Keys: someOf((*decoder).key)(d, n)} }),
	},
	{
		Key:    Key{"paste", "text", "Pastes text, bracketed if the program asked for that."},
		role:   givesInput,
		quoted: true,
		reader: reads(func(d *decoder, n *node) Paste { return Paste{Text: d.text(n)} }),
	},
}

// Type types text.
type Type struct{ Text Text }

// Paste pastes text.
type Paste struct{ Text Text }

// Press presses keys in turn.
type Press struct{ Keys []key.Key }

func (Type) action()  {}
func (Paste) action() {}
func (Press) action() {}

func (d *decoder) key(n *node) key.Key {
	name, ok := d.constant(n, "a key")
	if !ok {
		return key.Key{}
	}
	k, err := key.Parse(name)
	if err != nil {
		hint := spelling.Suggest(name[strings.LastIndexAny(name, "+-")+1:], key.Names())
		if !strings.HasPrefix(hint, "did you") {
			hint = "use type for text, and a list for several keys; " +
				"modifiers are ctrl, alt, shift and super, as in ctrl+c"
		}
		d.fail(n, hint, "%v", err)
	}
	return k
}
