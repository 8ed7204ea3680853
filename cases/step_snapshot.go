package cases

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var snapshotStep = stepKind{
	Key:    Key{"snapshot", "name or map", "Holds the screen, once it has settled, to a baseline."},
	role:   checksTarget,
	reader: reads((*decoder).snapshot),
	maps:   []Section{snapshotTable.section(), maskTable.section(), areaTable.section(), toleranceTable.section()},
}

// Snapshot holds the screen, or a stream, to a named baseline.
type Snapshot struct {
	Name   string
	Region Region
	Within Pane
	Masks  []Mask
	// Scrollback adds the lines that have scrolled away. NoStyles and NoCursor leave those out.
	Scrollback, NoStyles, NoCursor bool
	// Image asks for a page's pixels in place of its tree.
	Image     bool
	Tolerance Tolerance
	// Of keeps only one element of a page.
	Of Target
	// Area keeps only that part of an image.
	Area Area
	// Pos is where it was written, for AddMasks.
	Pos Pos
}

func (Snapshot) action() {}

// Mask hides what varies. One of its fields is set.
type Mask struct {
	Regex  Pattern
	Text   Text
	Region Region
	// Element hides every element of a page that it finds.
	Element Target
	// Area hides a part of an image.
	Area Area
}

// Tolerance is how far an image may be from its baseline.
type Tolerance struct {
	// Percent is the share of pixels that may differ.
	Percent float64
	// Shade is how far a pixel's red, green and blue may each be off, of 255, before it
	// counts as different.
	Shade int
}

var snapshotTable = table[Snapshot]{what: "a snapshot", fields: []field[Snapshot]{
	bind("name", "text", "Names its baseline, with the case's id. It may also stand alone, without this map.", (*decoder).snapshotName, func(s *Snapshot) *string { return &s.Name }),
	bind("region", "map", "Keeps only this part of the screen.", (*decoder).region, func(s *Snapshot) *Region { return &s.Region }),
	bind("within", "title or region's name", "Keeps only this pane, without its border.", (*decoder).pane, func(s *Snapshot) *Pane { return &s.Within }),
	bind("mask", "list of masks", "What to hide. Regions count from the screen's corner.", listOf((*decoder).mask), func(s *Snapshot) *[]Mask { return &s.Masks }),
	bind("scrollback", "true", "Also keeps the lines that have scrolled off the screen.", (*decoder).boolean, func(s *Snapshot) *bool { return &s.Scrollback }),
	bind("styles", "false", "Leaves out colours and attributes.", (*decoder).negated, func(s *Snapshot) *bool { return &s.NoStyles }),
	bind("cursor", "false", "Leaves out the cursor.", (*decoder).negated, func(s *Snapshot) *bool { return &s.NoCursor }),
	custom(Key{"kind", "tree or image", "What to keep of a page. The default is its tree, and of a machine its image."}, func(d *decoder, n *node, s *Snapshot) {
		s.Image = oneOf("kind", "tree", "image")(d, n) == "image"
	}),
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
	s := d.anySnapshot(n)
	if kind := n.get("kind"); kind != nil && !s.Image && !d.onPage && !d.lenient {
		d.fail(kind, "leave kind out", "a terminal has no tree; its snapshot is its screen")
	}
	if d.onPage && n.has(screenKeys...) {
		d.fail(n, "leave out "+strings.Join(screenKeys, ", "), "a page has no panes, scrollback, styles or cursor")
	}
	if n.has("within") && (s.Scrollback || n.has("region")) {
		d.fail(n.get("within"), "keep one of them", "within goes with neither region nor scrollback")
	}
	if s.Scrollback && n.has("region") {
		d.fail(n.get("region"), "keep one of them", "a region is a part of the screen, and scrollback goes beyond it")
	}
	if !s.Image && d.onPage && slices.ContainsFunc(s.Masks, Mask.hidesArea) {
		d.fail(n.get("mask"), "add kind: image, or mask an element", "only an image has an area to mask")
	}
	return s
}

// screenKeys are those of a snapshot that only a terminal's screen has a use for.
var screenKeys = []string{"within", "scrollback", "styles", "cursor"}

func (d *decoder) negated(n *node) bool { return !d.boolean(n) }

func (m Mask) hidesArea() bool { return m.Area != Area{} }

// anySnapshot reads the snapshot of a screen, a page or a stream.
func (d *decoder) anySnapshot(n *node) Snapshot {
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
	s := d.anySnapshot(n)
	s.Image = false
	if s.Region != (Region{}) || slices.ContainsFunc(s.Masks, func(m Mask) bool { return m.Region != Region{} }) {
		d.fail(n, "mask it with a regex", "a command's output has no rows and columns")
	}
	if n.has(screenKeys...) {
		d.fail(n, "", "a command's output has no panes, scrollback, styles or cursor")
	}
	ofPage := func(m Mask) bool { return m.Element.IsElement() || m.hidesArea() }
	if n.has("kind", "of", "area", "tolerance") || slices.ContainsFunc(s.Masks, ofPage) {
		d.fail(n, "", "a command's output has no elements or pixels")
	}
	if timeout := n.get("timeout"); timeout != nil {
		d.fail(timeout, "put it beside command", "a command's output is compared once, so its snapshot has no deadline")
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
	name := parse(d, n, "a snapshot's name", "leave out control characters, *, ?, @ and :",
		func(s string) (string, bool) {
			return s, s != "" && !strings.ContainsAny(s, "*?@:") && !strings.ContainsFunc(s, unicode.IsControl)
		})
	if first, taken := d.snapshots[name]; taken && name != "" {
		d.fail(n, "give each its own name; in a flow, put a parameter in it",
			"the case already has a snapshot named %q, %s", name, onLine(first, n.pos))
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

var toleranceTable = table[Tolerance]{what: "a tolerance", fields: []field[Tolerance]{
	bind("pixels", "percentage", "The share of pixels that may differ, as in `0.1%`. It may also stand alone, without this map. The default is none.", (*decoder).percent, func(t *Tolerance) *float64 { return &t.Percent }),
	bind("shade", "0 to 128", "How far red, green and blue may each be off, of 255, in a pixel that counts as the same. The default is 0.", between(0, 128), func(t *Tolerance) *int { return &t.Shade }),
}}

func (d *decoder) percent(n *node) float64 {
	return parse(d, n, "a percentage under 50", "write it with its sign, as in 0.1%", func(s string) (float64, bool) {
		number, signed := strings.CutSuffix(s, "%")
		v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		return v, err == nil && (signed || v == 0) && v >= 0 && v < 50
	})
}

func (d *decoder) tolerance(n *node) (t Tolerance) {
	if n.kind != mapNode {
		t.Percent = d.percent(n)
	} else {
		toleranceTable.read(d, n, &t)
	}
	return t
}

var areaTable = table[Area]{what: "an area", fields: []field[Area]{
	bind("x", "number", "Pixels from the left, from 0.", between(0, maxPixels), func(a *Area) *int { return &a.X }),
	bind("y", "number", "Pixels from the top, from 0.", between(0, maxPixels), func(a *Area) *int { return &a.Y }),
	bind("width", "number", "In pixels.", between(1, maxPixels), func(a *Area) *int { return &a.Width }),
	bind("height", "number", "In pixels.", between(1, maxPixels), func(a *Area) *int { return &a.Height }),
}, instead: map[string]string{"w": "write width", "h": "write height", "left": "write x", "top": "write y"}}

func (d *decoder) area(n *node) (a Area) {
	if areaTable.read(d, n, &a) {
		areaTable.need(d, n, "width", "height")
	}
	return a
}
