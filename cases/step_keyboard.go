package cases

import (
	"slices"
	"strconv"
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
		Key: Key{"press", "key, list or map",
			"Presses keys: `enter`, `esc`, `up`, `f5`, `G`, `ctrl+c`, `alt+b`, `shift+tab`."},
		role:   givesInput,
		reader: reads((*decoder).press),
		maps:   []Section{pressTable.section()},
	},
	{
		Key:    Key{"paste", "text", "Pastes text, bracketed if the program asked for that."},
		role:   givesInput,
		quoted: true,
		reader: reads(func(d *decoder, n *node) Paste { return Paste{Text: d.text(n)} }),
	},
	{
		Key:    Key{"send", "text or list of bytes", "Sends raw input in one piece: `\"\\e[200~\"`, or `[0x1b, 0xff]`."},
		role:   givesInput,
		quoted: true,
		reader: reads((*decoder).send),
	},
}

// Type types text.
type Type struct{ Text Text }

// Paste pastes text.
type Paste struct{ Text Text }

// Send sends bytes as they are.
type Send struct{ Text Text }

// Press presses keys in turn.
type Press struct {
	Keys []key.Key
	// Until, if set, has its one key pressed until this holds.
	Until *Expect
}

func (Type) action()  {}
func (Paste) action() {}
func (Press) action() {}
func (Send) action()  {}

var pressTable = table[Press]{what: "a press", fields: []field[Press]{
	bind("key", "key or list", "What to press.", someOf((*decoder).key), func(p *Press) *[]key.Key { return &p.Keys }),
	custom(Key{"times", "number", "Presses it so many times."}, func(d *decoder, n *node, p *Press) {
		if times := between(1, maxTimes)(d, n); times >= 1 && times <= maxTimes {
			p.Keys = slices.Repeat(p.Keys, times)
		}
	}),
	custom(Key{"until", "condition", "Presses one key until this holds, on a terminal. It fails when the screen stops changing, or comes round again."},
		func(d *decoder, n *node, p *Press) { p.Until = d.innerCondition(n, "until") }),
}, instead: map[string]string{"keys": "write key", "count": "write times", "repeat": "write times"}}

func (d *decoder) press(n *node) (p Press) {
	if n.kind != mapNode {
		return Press{Keys: someOf((*decoder).key)(d, n)}
	}
	if !pressTable.read(d, n, &p) {
		return p
	}
	pressTable.need(d, n, "key")
	switch {
	case p.Until == nil:
	case n.has("times") || len(p.Keys) > 1:
		d.fail(n, "leave times out, and give one key", "until presses one key, as often as it takes")
	case d.onPage:
		d.fail(n.get("until"), "write times", "until is for a terminal")
	}
	return p
}

func (d *decoder) send(n *node) Send {
	if n.kind != listNode || len(n.items) == 0 {
		return Send{Text: d.text(n)}
	}
	var data []byte
	for _, item := range n.items {
		data = append(data, parse(d, item, "a byte", "write 0 to 255, or 0x00 to 0xff", func(s string) (byte, bool) {
			b, err := strconv.ParseUint(s, 0, 8)
			return byte(b), err == nil
		}))
	}
	return Send{Text: Literal(string(data))}
}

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
