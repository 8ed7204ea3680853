package cases

import (
	"slices"
	"strings"

	"github.com/assay/assay/cases/key"
)

const maxTimes = 1000

var cellTable = table[Cell]{what: "a cell", fields: []field[Cell]{
	bind("row", "number", "Counts from 1.", between(1, maxSide), func(c *Cell) *int { return &c.Row }),
	bind("col", "number", "Counts from 1.", between(1, maxSide), func(c *Cell) *int { return &c.Col }),
}, instead: map[string]string{"x": "write col", "y": "write row", "column": "write col", "line": "write row"}}

var pointTable = table[Point]{what: "a point", fields: []field[Point]{
	bind("x", "number", "Pixels from the left, from 0.", between(0, maxPixels), func(p *Point) *int { return &p.X }),
	bind("y", "number", "Pixels from the top, from 0.", between(0, maxPixels), func(p *Point) *int { return &p.Y }),
}}

// roles are the ones that a tree can hold.
var roles = strings.Fields(`alert alertdialog application article banner blockquote button canvas caption cell checkbox code columnheader
	combobox complementary contentinfo definition dialog document feed figure form grid gridcell group heading iframe img link list listbox
	listitem log main marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar
	radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status switch tab table tablist
	tabpanel term textbox timer toolbar tooltip tree treegrid treeitem window`)

var elementFields = []field[Target]{
	bind("role", "name", "An element with this ARIA role, such as `button`, `link`, `textbox` or `heading`.", oneOf("role", roles...), func(t *Target) *string { return &t.Role }),
	bind("name", "text", "An element whose accessible name is exactly this.", (*decoder).text, func(t *Target) *Text { return &t.Name }),
	bind("label", "text", "A field with this label, less any colon or asterisk at its end.", (*decoder).text, func(t *Target) *Text { return &t.Label }),
	bind("css", "selector", "An element that this matches, in any frame or shadow root.", (*decoder).text, func(t *Target) *Text { return &t.CSS }),
	bind("nth", "number", "Picks one of several matches, counting from 1 in reading order.", between(1, maxSide*maxSide), func(t *Target) *int { return &t.Nth }),
}

var elementKeys = []string{"role", "name", "label", "css"}

var targetTable = table[Target]{what: "a target", fields: slices.Concat([]field[Target]{
	bind("text", "text", "Visible text, which must be there once. It may also stand alone, without this map.", (*decoder).text, func(t *Target) *Text { return &t.Text }),
}, elementFields, []field[Target]{
	bind("image", "PNG file", "A small picture of it, to find in the pixels. The path is relative to this file.", (*decoder).imageFile, func(t *Target) *string { return &t.Image }),
	{Key{"at", "cell or point", "A place, for what has no text: `row` and `col`, or on a page `x` and `y`."}, func(d *decoder, n *node, t *Target) {
		if d.onPage || d.lenient && n.get("x") != nil {
			if t.Point = new(Point); pointTable.read(d, n, t.Point) {
				pointTable.need(d, n, "x", "y")
			}
		} else if cellTable.read(d, n, &t.At) {
			cellTable.need(d, n, "row", "col")
		}
	}},
}), instead: map[string]string{"selector": "write css", "id": `write css: "#ID"`, "row": "write at: {row: …, col: …}", "col": "write at: {row: …, col: …}"}}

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
	text, at := n.has("text", "image") || n.has(elementKeys...), n.get("at") != nil
	switch {
	case n.has("image") && (n.has("text") || n.has(elementKeys...)):
		d.fail(n, "keep one of them", "a target is found by its image or by what it is, not both")
	case text && at:
		d.fail(n, "keep one of them", "a target is found by what it is or by at, not both")
	case !text && !at && needed:
		d.fail(n, "on a page, role, label or css will do too", `a target needs "text" or "at"`)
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
