package cases

import "slices"

var pageSteps = []stepKind{
	{
		Key:    Key{"goto", "address or path", "Opens a page. A path is relative to the trigger's `url`."},
		role:   givesInput,
		reader: reads(func(d *decoder, n *node) Goto { return Goto{URL: d.text(n)} }),
	},
	{
		Key:    Key{"fill", "map", "Replaces what a field holds."},
		role:   givesInput,
		reader: reads(targeted(&fillTable, Fill{}, "fill: {label: Name, with: Ada}", "with")),
		maps:   []Section{fillTable.section()},
	},
	{
		Key:    Key{"select", "map", "Chooses an option of a list."},
		role:   givesInput,
		reader: reads(targeted(&selectTable, Select{}, "select: {label: Size, option: Large}", "option")),
		maps:   []Section{selectTable.section()},
	},
	{
		Key:    Key{"check", "target", "Ticks a box or a radio button, unless it is ticked."},
		role:   givesInput,
		reader: reads((*decoder).check),
		maps:   []Section{checkTable.section()},
	},
	{
		Key:    Key{"upload", "map", "Clicks a target that opens a file chooser, and picks files."},
		role:   givesInput,
		reader: reads(targeted(&uploadTable, Upload{}, "upload: {label: Photo, files: cat.png}", "files")),
		maps:   []Section{uploadTable.section()},
	},
	{Key: Key{"reload", "true", "Loads the page again."}, role: givesInput, reader: reads(onlyTrue[Reload])},
	{Key: Key{"back", "true", "Goes back in the tab's history."}, role: givesInput, reader: reads(onlyTrue[Back])},
	{Key: Key{"forward", "true", "Goes forward in it."}, role: givesInput, reader: reads(onlyTrue[Forward])},
}

func onlyTrue[A Action](d *decoder, n *node) A { //nolint:unparam // the result's type is what differs
	d.yes(n)
	return *new(A)
}

// Reload loads the page again.
type Reload struct{}

// Back goes one entry back in the tab's history.
type Back struct{}

// Forward goes one entry forward in the tab's history.
type Forward struct{}

// Upload gives files to the file chooser that a click on its target opens.
type Upload struct {
	Target Target
	// Files are paths, which start from where the case runs.
	Files []Text
}

// Goto opens an address.
type Goto struct{ URL Text }

// Fill replaces a field's contents.
type Fill struct {
	Target Target
	With   Text
}

// Select chooses an option of a list.
type Select struct {
	Target Target
	Option Text
}

// Check ticks a box, or clears it.
type Check struct {
	Target  Target
	Checked bool
}

func (Goto) action()    {}
func (Fill) action()    {}
func (Select) action()  {}
func (Check) action()   {}
func (Upload) action()  {}
func (Reload) action()  {}
func (Back) action()    {}
func (Forward) action() {}

const onlyTerminal = "that finds a target on a terminal; on a page, write text, role, label or css"

var fillTable = table[Fill]{what: "a fill step", instead: map[string]string{
	"value": "write with", "regex": onlyTerminal, "region": onlyTerminal,
}, fields: slices.Concat([]field[Fill]{
	bind("with", "text", "What the field is to hold. It may be empty.", (*decoder).maybeText, func(f *Fill) *Text { return &f.With }),
}, within(slices.Concat(foundFields, placeFields), func(f *Fill) *Target { return &f.Target }))}

const onlyClick = "a place has no state to read, so find it by its label, or use click"

var selectTable = table[Select]{what: "a select step", instead: map[string]string{
	"value": "write option", "with": "write option", "at": onlyClick, "image": onlyClick,
}, fields: slices.Concat([]field[Select]{
	bind("option", "text", "The option, as it is shown.", (*decoder).text, func(s *Select) *Text { return &s.Option }),
}, within(foundFields, func(s *Select) *Target { return &s.Target }))}

var checkTable = table[Check]{what: "a check step", instead: map[string]string{
	"at": onlyClick, "image": onlyClick,
}, fields: slices.Concat([]field[Check]{
	bind("checked", "true or false", "False clears the box. The default is true.", (*decoder).boolean, func(c *Check) *bool { return &c.Checked }),
}, within(foundFields, func(c *Check) *Target { return &c.Target }))}

var uploadTable = table[Upload]{what: "an upload step", instead: map[string]string{
	"file": "write files", "with": "write files", "path": "write files",
}, fields: slices.Concat([]field[Upload]{
	bind("files", "path or list", "The files to pick. A path starts from where the case runs.",
		someOf((*decoder).text), func(u *Upload) *[]Text { return &u.Files }),
}, within(foundFields, func(u *Upload) *Target { return &u.Target }))}

// targeted reads a step that is a target and some keys of its own.
func targeted[T Action](t *table[T], start T, example string, needed ...string) func(*decoder, *node) T {
	return func(d *decoder, n *node) T {
		step := start
		if n.kind != mapNode {
			d.fail(n, "write "+example, "expected a map for %s, found %s", t.what, n.describe())
		} else if t.read(d, n, &step) {
			t.need(d, n, needed...)
			d.checkTarget(n, true)
		}
		return step
	}
}

func (d *decoder) check(n *node) Check {
	if n.kind != mapNode {
		return Check{Target: d.target(n), Checked: true}
	}
	return targeted(&checkTable, Check{Checked: true}, "")(d, n)
}
