package cases

// Pane names a part of a screen: by its title, or as one of the case's regions.
type Pane struct {
	Name Text
	// Region is set if the name is that of a region.
	Region *Region
}

// IsZero reports whether no pane was given.
func (p Pane) IsZero() bool { return p.Name.IsZero() }

func (d *decoder) pane(n *node) Pane {
	p := Pane{Name: d.text(n)}
	if region, named := d.regions[p.Name.String()]; named {
		p.Region = &region
	}
	return p
}

func (d *decoder) conditionWithin(n *node, e *Expect) {
	if d.wantsContainer(n) {
		e.Page.Element.Container = d.container(n)
	} else {
		e.Within = d.pane(n)
	}
}

func (d *decoder) namedRegions(n *node, _ *Case) {
	d.regions = map[string]Region{}
	for _, p := range d.entries(n, "a map of names to regions") {
		d.regions[d.word(p.key)] = d.region(d.resolve(p.value))
	}
}

func (d *decoder) lines(n *node) []Text {
	if n.kind != listNode {
		d.fail(n, "write [] for an empty pane", "expected a list of lines, found %s", n.describe())
	}
	return listOf((*decoder).text)(d, n)
}

func (d *decoder) texts(n *node, e *Expect) {
	if all := someOf((*decoder).text)(d, n); len(all) > 0 {
		e.Text = all[0]
		e.MoreText = append(e.MoreText, all[1:]...)
	}
}

// innerCondition reads a condition within another, or within a step that is not expect. It is judged on one
// frame at a time, so it cannot have the keys that are about time.
func (d *decoder) innerCondition(n *node, under string) *Expect {
	n = d.resolve(n)
	for _, key := range []string{"hold", "timeout", "idle", "settled", "healthy", "output"} {
		if n.has(key) {
			d.fail(n.get(key), "for what was written, use stream: true; a timeout goes on the step",
				"%s cannot stand under %s", key, under)
		}
	}
	return new(d.expect(n))
}

// negatedCondition reads what is not to be there, from which nothing can be captured.
func (d *decoder) negatedCondition(n *node) *Expect {
	defer d.forgetCaptures()()
	return d.innerCondition(n, "not")
}

// forgetCaptures returns a function that takes back the variables which have been captured meanwhile.
func (d *decoder) forgetCaptures() func() {
	known := len(d.holes)
	return func() { d.holes = d.holes[:known] }
}
