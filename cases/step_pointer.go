package cases

import (
	"slices"

	"github.com/assay/assay/cases/key"
)

var pointerSteps = []stepKind{
	{
		Key:    Key{"click", "target", "Clicks the middle of a target."},
		role:   givesInput,
		quoted: true,
		reader: reads((*decoder).click),
		maps:   []Section{clickTable.section()},
	},
	{
		Key:    Key{"scroll", "direction or map", "Turns the wheel."},
		role:   givesInput,
		reader: reads((*decoder).scroll),
		maps:   []Section{scrollTable.section()},
	},
	{
		Key:    Key{"drag", "map", "Drags from one target to another."},
		role:   givesInput,
		reader: reads((*decoder).drag),
		maps:   []Section{dragTable.section()},
	},
	{
		Key:    Key{"hover", "target", "Moves the pointer to a target."},
		role:   givesInput,
		reader: reads(func(d *decoder, n *node) Hover { return Hover{Target: d.target(n)} }),
		maps:   []Section{targetTable.section(), containerTable.section(), pointTable.section()},
	},
}

// Button is a mouse button.
type Button string

// The buttons.
const (
	LeftButton   Button = "left"
	MiddleButton Button = "middle"
	RightButton  Button = "right"
)

// Click clicks a target.
type Click struct {
	Target Target
	Button Button
	Mods   key.Mods
	Times  int
}

// Direction is a way to scroll.
type Direction string

// The directions.
const (
	Up    Direction = "up"
	Down  Direction = "down"
	Left  Direction = "left"
	Right Direction = "right"
)

// Scroll turns the wheel over a target, or over the middle of the screen.
type Scroll struct {
	Target    Target
	Direction Direction
	Times     int
}

// Drag drags from one target to another.
type Drag struct{ From, To Target }

// Hover moves the pointer to a target.
type Hover struct{ Target Target }

func (Click) action()  {}
func (Scroll) action() {}
func (Drag) action()   {}
func (Hover) action()  {}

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

func (d *decoder) modifiers(n *node) (mods key.Mods) {
	for _, name := range listOf(oneOf("modifier", "shift", "alt", "ctrl"))(d, n) {
		mods |= map[string]key.Mods{"shift": key.Shift, "alt": key.Alt, "ctrl": key.Ctrl}[name]
	}
	return mods
}

func (d *decoder) click(n *node) Click {
	c := Click{Button: LeftButton, Times: 1}
	if n.kind != mapNode {
		c.Target = d.target(n)
	} else if clickTable.read(d, n, &c) {
		d.checkTarget(n, true)
	}
	return c
}

func (d *decoder) scroll(n *node) Scroll {
	s := Scroll{Times: 1}
	if n.kind != mapNode {
		s.Direction = direction(d, n)
	} else if scrollTable.read(d, n, &s) {
		scrollTable.need(d, n, "direction")
		d.checkTarget(n, false)
	}
	return s
}

func (d *decoder) drag(n *node) Drag {
	var g Drag
	if dragTable.read(d, n, &g) {
		dragTable.need(d, n, "from", "to")
	}
	return g
}
