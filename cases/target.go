package cases

import (
	"slices"
	"strings"
)

// Cell is a place on a screen. Rows and columns count from 1, and 0 is unset.
type Cell struct{ Row, Col int }

// Target is something to point at: text, an element that has all that is given, or a place.
type Target struct {
	Text             Text
	Role             string
	Name, Label, CSS Text
	Placeholder      Text
	// Container, on a page, is the element to look inside.
	Container *Target
	// Regex finds text on a terminal, and Within or Region says where to look for either.
	Regex  Pattern
	Within Pane
	Region Region
	// Image is the path of a template to find in the pixels.
	Image string
	// Nth picks one of several matches, counting from 1.
	Nth int
	// At is a place on a terminal, and Point one on a page.
	At    Cell
	Point *Point
}

// IsZero reports whether no target was given.
func (t Target) IsZero() bool {
	return t.Text.IsZero() && t.Regex.IsZero() && !t.IsElement() && t.At == Cell{} && t.Point == nil && t.Image == ""
}

// IsElement reports whether it takes a tree to find the target.
func (t Target) IsElement() bool {
	return t.Role != "" || !t.Name.IsZero() || !t.Label.IsZero() || !t.CSS.IsZero() || !t.Placeholder.IsZero()
}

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
var roles = strings.Fields(`
	alert alertdialog application article banner blockquote button canvas caption cell checkbox code columnheader
	combobox complementary contentinfo definition dialog document feed figure form grid gridcell group heading
	iframe img link list listbox listitem log main marquee math menu menubar menuitem menuitemcheckbox menuitemradio
	meter navigation note option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar
	search searchbox separator slider spinbutton status switch tab table tablist tabpanel term textbox timer toolbar
	tooltip tree treegrid treeitem window`)

var elementFields = []field[Target]{
	bind("role", "name", "An element with this ARIA role, such as `button`, `link`, `textbox` or `heading`.", oneOf("role", roles...), func(t *Target) *string { return &t.Role }),
	bind("name", "text", "An element whose accessible name is exactly this.", (*decoder).text, func(t *Target) *Text { return &t.Name }),
	bind("label", "text", "A field with this label, less any colon or asterisk at its end.", (*decoder).text, func(t *Target) *Text { return &t.Label }),
	bind("css", "selector", "An element that this matches, in any frame or shadow root.", (*decoder).text, func(t *Target) *Text { return &t.CSS }),
	bind("nth", "number", "Picks one of several matches, counting from 1 in reading order.", between(1, maxSide*maxSide), func(t *Target) *int { return &t.Nth }),
}

var elementKeys = []string{"role", "name", "label", "css", "placeholder"}

func orElement(keys ...string) []string { return append(keys, elementKeys...) }

// foundFields find something by what it is. The other keys of a target find only a place.
var foundFields = slices.Concat([]field[Target]{
	bind("text", "text", "Visible text, which must be there once. It may also stand alone, without this map.", (*decoder).text, func(t *Target) *Text { return &t.Text }),
}, elementFields, []field[Target]{
	placeholderField,
	custom(Key{"within", "title, region's name or container", "Looks only in this pane of a terminal, or inside this element of a page."},
		func(d *decoder, n *node, t *Target) {
			if d.wantsContainer(n) {
				t.Container = d.container(n)
			} else {
				t.Within = d.pane(n)
			}
		}),
})

var placeholderField = bind("placeholder", "text", "A field whose placeholder is exactly this.",
	(*decoder).text, func(t *Target) *Text { return &t.Placeholder })

var containerTable = table[Target]{what: "a container", fields: slices.Concat([]field[Target]{
	bind("text", "text", "It has a part with just this text or, failing that, has it as whole words.",
		(*decoder).text, func(t *Target) *Text { return &t.Text }),
}, elementFields, []field[Target]{elsewhere[Target]("within", "container", "It is itself inside this one.")})}

// wantsContainer reports whether the value of a within is about a page.
func (d *decoder) wantsContainer(n *node) bool { return d.onPage || d.lenient && n.kind == mapNode }

func (d *decoder) container(n *node) *Target {
	const example = "write one such as within: {role: row, text: Beta}"
	t := &Target{}
	switch {
	case n.kind != mapNode:
		d.fail(n, example, "on a page, within takes an element")
	case !containerTable.read(d, n, t):
	case !n.has(elementKeys...):
		d.fail(n, example, "text alone does not say how much around it is meant")
	case n.has("within"):
		t.Container = d.container(d.resolve(n.get("within")))
	}
	return t
}

// placeFields find what has no text.
var placeFields = []field[Target]{
	bind("image", "PNG file", "A small picture of it, to find in the pixels. The path is relative to this file.", (*decoder).imageFile, func(t *Target) *string { return &t.Image }),
	custom(Key{"at", "cell or point", "A place, for what has no text: `row` and `col`, or on a page `x` and `y`."}, func(d *decoder, n *node, t *Target) {
		if d.onPage || d.lenient && n.get("x") != nil {
			if t.Point = new(Point); pointTable.read(d, n, t.Point) {
				pointTable.need(d, n, "x", "y")
			}
		} else if cellTable.read(d, n, &t.At) {
			cellTable.need(d, n, "row", "col")
		}
	}),
}

var targetTable = table[Target]{what: "a target", fields: slices.Concat(foundFields, []field[Target]{
	bind("regex", "pattern", "A match of this, on a terminal.", (*decoder).maskPattern, func(t *Target) *Pattern { return &t.Regex }),
	bind("region", "map", "Looks only in this block of cells.", (*decoder).region, func(t *Target) *Region { return &t.Region }),
}, placeFields), instead: map[string]string{
	"selector": "write css", "id": `write css: "#ID"`,
	"row": "write at: {row: …, col: …}", "col": "write at: {row: …, col: …}",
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
	text, at := n.has(orElement("text", "regex", "image")...), n.get("at") != nil
	switch {
	case d.onPage && n.has("regex", "region"):
		d.fail(n, "on a page, write text, role, label or css", "regex and region find a target on a terminal")
	case n.has("text") && n.has("regex") || n.has("within") && n.has("region"):
		d.fail(n, "keep one of them", "a target has text or regex, and within or region, but not both")
	case n.has("within", "region") && (!text || n.has("image")):
		d.fail(n, "add text or regex", "there is nothing to look for there")
	case n.has("image") && n.has(orElement("text")...):
		d.fail(n, "keep one of them", "a target is found by its image or by what it is, not both")
	case text && at:
		d.fail(n, "keep one of them", "a target is found by what it is or by at, not both")
	case !text && !at && needed:
		d.fail(n, "on a page, role, label or css will do too", `a target needs "text" or "at"`)
	case !text && n.get("nth") != nil:
		d.fail(n.get("nth"), "", `nth needs "text" to count`)
	}
}
