package cases

import (
	"slices"

	"github.com/assay/assay/cases/key"
)

const maxTimes = 1000

var cellTable = table[Cell]{what: "a cell", fields: []field[Cell]{
	bind("row", "number", "Counts from 1.", between(1, maxSide), func(c *Cell) *int { return &c.Row }),
	bind("col", "number", "Counts from 1.", between(1, maxSide), func(c *Cell) *int { return &c.Col }),
}, instead: map[string]string{"x": "write col", "y": "write row", "column": "write col", "line": "write row"}}

const noTree = "a terminal has only text and cells; write text or at"

var targetTable = table[Target]{what: "a target", fields: []field[Target]{
	bind("text", "text", "Visible text, which must be on the screen once. It may also stand alone, without this map.", (*decoder).text, func(t *Target) *Text { return &t.Text }),
	bind("nth", "number", "Picks one of several matches, counting from 1 in reading order.", between(1, maxSide*maxSide), func(t *Target) *int { return &t.Nth }),
	{Key{"at", "cell", "A place, for what has no text."}, func(d *decoder, n *node, t *Target) {
		if cellTable.read(d, n, &t.At) {
			cellTable.need(d, n, "row", "col")
		}
	}},
}, instead: map[string]string{"role": noTree, "label": noTree, "css": noTree, "row": "write at: {row: …, col: …}", "col": "write at: {row: …, col: …}"}}

var clickTable = table[Click]{what: "a click", instead: targetTable.instead, fields: slices.Concat(
	within(targetTable.fields, func(c *Click) *Target { return &c.Target }), []field[Click]{
		bind("button", "left, middle or right", "The default is left.", oneOf("button", LeftButton, MiddleButton, RightButton), func(c *Click) *Button { return &c.Button }),
		bind("modifiers", "list", "Any of shift, alt and ctrl, held during the click.", (*decoder).modifiers, func(c *Click) *key.Mods { return &c.Mods }),
		bind("times", "number", "2 is a double click.", between(1, maxTimes), func(c *Click) *int { return &c.Times }),
	})}

var direction = oneOf("direction", Up, Down, Left, Right)

var scrollTable = table[Scroll]{what: "a scroll", instead: targetTable.instead, fields: slices.Concat([]field[Scroll]{
	bind("direction", "up, down, left or right", "Which way. Without a target, the pointer is in the middle of the screen.", direction, func(s *Scroll) *Direction { return &s.Direction }),
	bind("times", "number", "How many notches. The default is 1.", between(1, maxTimes), func(s *Scroll) *int { return &s.Times }),
}, within(targetTable.fields, func(s *Scroll) *Target { return &s.Target }))}

var dragTable = table[Drag]{what: "a drag", fields: []field[Drag]{
	bind("from", "target", "Where the button goes down.", (*decoder).target, func(g *Drag) *Target { return &g.From }),
	bind("to", "target", "Where it comes up.", (*decoder).target, func(g *Drag) *Target { return &g.To }),
}}

func (d *decoder) target(n *node) Target {
	var t Target
	if n.kind != mapNode {
		t.Text = d.text(n)
	} else if targetTable.read(d, n, &t) {
		d.checkTarget(n, true)
	}
	return t
}

func (d *decoder) checkTarget(n *node, needed bool) {
	text, at := n.get("text") != nil, n.get("at") != nil
	switch {
	case text && at:
		d.fail(n, "keep one of them", "a target is text or at, not both")
	case !text && !at && needed:
		d.fail(n, "", `a target needs "text" or "at"`)
	case !text && n.get("nth") != nil:
		d.fail(n.get("nth"), "", `nth needs "text" to count`)
	}
}

func (d *decoder) modifiers(n *node) (mods key.Mods) {
	for _, name := range listOf(oneOf("modifier", "shift", "alt", "ctrl"))(d, n) {
		mods |= map[string]key.Mods{"shift": key.Shift, "alt": key.Alt, "ctrl": key.Ctrl}[name]
	}
	return mods
}

func (d *decoder) click(n *node) Action {
	c := Click{Button: LeftButton, Times: 1}
	if n.kind != mapNode {
		c.Target = d.target(n)
	} else if clickTable.read(d, n, &c) {
		d.checkTarget(n, true)
	}
	return c
}

func (d *decoder) scroll(n *node) Action {
	s := Scroll{Times: 1}
	if n.kind != mapNode {
		s.Direction = direction(d, n)
	} else if scrollTable.read(d, n, &s) {
		scrollTable.need(d, n, "direction")
		d.checkTarget(n, false)
	}
	return s
}

func (d *decoder) drag(n *node) Action {
	var g Drag
	if dragTable.read(d, n, &g) {
		dragTable.need(d, n, "from", "to")
	}
	return g
}
