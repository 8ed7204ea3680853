package cases

import (
	"slices"
	"strings"
	"unicode"
)

var snapshotTable = table[Snapshot]{what: "a snapshot", fields: []field[Snapshot]{
	bind("name", "text", "Names its baseline, with the case's id. It may also stand alone, without this map.", (*decoder).snapshotName, func(s *Snapshot) *string { return &s.Name }),
	bind("region", "map", "Keeps only this part of the screen.", (*decoder).region, func(s *Snapshot) *Region { return &s.Region }),
	bind("mask", "list of masks", "What to hide. Regions count from the screen's corner.", listOf((*decoder).mask), func(s *Snapshot) *[]Mask { return &s.Masks }),
	{Key{"kind", "tree or image", "What to keep of a page. The default is its tree, and of a machine its image."}, func(d *decoder, n *node, s *Snapshot) {
		s.Image = oneOf("kind", "tree", "image")(d, n) == "image"
	}},
	bind("of", "target", "Keeps only this element of a page.", (*decoder).element, func(s *Snapshot) *Target { return &s.Of }),
	bind("area", "map", "Keeps only this part of an image.", (*decoder).area, func(s *Snapshot) *Area { return &s.Area }),
	bind("tolerance", "percentage or map", "How far an image may be from its baseline. The default is not at all.", (*decoder).tolerance, func(s *Snapshot) *Tolerance { return &s.Tolerance }),
	elsewhere[Snapshot]("timeout", "duration", "This step's deadline."),
}, instead: map[string]string{"image": "write kind: image", "threshold": "write tolerance", "ignore": "write mask", "row": "write region: {row: …, rows: 1}"}}

var maskTable = table[Mask]{what: "a mask", fields: slices.Concat([]field[Mask]{
	bind("regex", "pattern", "Hides each match. It may also stand alone, without this map.", (*decoder).maskPattern, func(m *Mask) *Pattern { return &m.Regex }),
	bind("text", "text", "Hides this text, where it is not part of a longer word or number.", (*decoder).text, func(m *Mask) *Text { return &m.Text }),
	bind("row", "number", "Hides a whole row. The last is -1.", (*decoder).rowRegion, func(m *Mask) *Region { return &m.Region }),
	bind("region", "map", "Hides a block of cells.", (*decoder).region, func(m *Mask) *Region { return &m.Region }),
	bind("area", "map", "Hides a block of pixels.", (*decoder).area, func(m *Mask) *Area { return &m.Area }),
}, within(elementFields, func(m *Mask) *Target { return &m.Element })), instead: map[string]string{"pattern": "write regex", "col": inRegion, "cols": inRegion, "rows": inRegion}}

const inRegion = "write region: {row: …, col: …, rows: …, cols: …}"

func (d *decoder) snapshot(n *node) Snapshot {
	s := Snapshot{Pos: n.pos, Image: d.pixelsOnly && d.onPage}
	if n.kind != mapNode {
		s.Name = d.snapshotName(n)
	} else if snapshotTable.read(d, n, &s) {
		snapshotTable.need(d, n, "name")
		if n.has("tolerance") && !s.Image {
			d.fail(n.get("tolerance"), "add kind: image", "only an image has a tolerance")
		}
		if n.has("area") && (!s.Image || n.has("of")) {
			d.fail(n.get("area"), "add kind: image, and leave out of", "an area is a part of a whole image")
		}
	}
	return s
}

func (d *decoder) streamSnapshot(n *node) *Snapshot {
	s := d.snapshot(n)
	if s.Image = false; s.Region != (Region{}) || slices.ContainsFunc(s.Masks, func(m Mask) bool { return m.Region != Region{} }) {
		d.fail(n, "mask it with a regex", "a command's output has no rows and columns")
	}
	if n.has("kind", "of", "area") || slices.ContainsFunc(s.Masks, func(m Mask) bool { return m.Element.IsElement() }) {
		d.fail(n, "", "a command's output has no elements or pixels")
	}
	return &s
}

func (d *decoder) element(n *node) Target {
	if n.has("at", "image") {
		d.fail(n, "write role, label, css or text", "a place is not an element")
	}
	return d.target(n)
}

func (d *decoder) snapshotName(n *node) string {
	name := parse(d, n, "a snapshot's name", "leave out control characters, *, ?, @ and :", func(s string) (string, bool) {
		return s, s != "" && !strings.ContainsAny(s, "*?@:") && !strings.ContainsFunc(s, unicode.IsControl)
	})
	if first, taken := d.snapshots[name]; taken && name != "" {
		d.fail(n, "give each its own name; in a flow, put a parameter in it", "the case already has a snapshot named %q, %s", name, onLine(first, n.pos))
	} else if d.snapshots == nil {
		d.snapshots = map[string]Pos{name: n.pos}
	} else {
		d.snapshots[name] = n.pos
	}
	return name
}

func (d *decoder) mask(n *node) Mask {
	var m Mask
	if n.kind != mapNode {
		m.Regex = d.maskPattern(n)
	} else if maskTable.read(d, n, &m) && !oneMask(n) {
		d.fail(n, "make each an item of the list", "a mask is one of regex, text, row, region, area and an element")
	}
	return m
}

func oneMask(n *node) bool {
	others := len(n.without(elementKeys...).without("nth").pairs)
	if n.has(elementKeys...) {
		return others == 0
	}
	return others == 1 && !n.has("nth")
}

func (d *decoder) maskPattern(n *node) Pattern {
	p, _ := d.pattern(n)
	return p
}
