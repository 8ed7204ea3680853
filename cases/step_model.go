package cases

import (
	"slices"
	"strings"
)

var modelSteps = []stepKind{
	{
		Key:    Key{"act", "goal or map", "Lets a model work towards a goal, within a budget."},
		role:   modelActs,
		quoted: true,
		reader: reads((*decoder).act),
		maps:   []Section{actTable.section()},
	},
	{
		Key: Key{"judge", "rubric or map",
			"Asks a model whether the screen, or a picture of the page, meets a rubric."},
		role:   modelJudges,
		quoted: true,
		reader: reads((*decoder).judge),
		maps:   []Section{judgeTable.section()},
	},
}

// Act gives a model a goal in words. What it does proves nothing by itself.
type Act struct {
	Goal Text
	With []Variable
	// Secrets and Tools name those that the model may use.
	Secrets, Tools []string
	// Origins are those that a page may be at, besides the trigger's.
	Origins []Text
	// Pixels lets the model see masked pictures.
	Pixels bool
	// PixelsOnRequest sends those only when the model asks.
	PixelsOnRequest bool
	// Budget has zero for what is the case's.
	Budget Budget
}

// Judge asks a model whether what is shown meets a rubric. Its answer proves nothing by itself.
type Judge struct {
	Rubric Text
	Masks  []Mask
}

func (Act) action()   {}
func (Judge) action() {}

var actTable = table[Act]{what: "an act step", fields: []field[Act]{
	bind("goal", "text", "What to achieve. It may also stand alone, without this map.", (*decoder).text, func(a *Act) *Text { return &a.Goal }),
	bind("with", "map", "Values for the model to use, besides the case's `params`.", (*decoder).variables, func(a *Act) *[]Variable { return &a.With }),
	bind("secrets", "list", "Those of the case's that the model may type by name, besides any in `goal` and `with`. It never sees their values.", listOf(func(d *decoder, n *node) string { return d.listed(n, "secret") }), func(a *Act) *[]string { return &a.Secrets }),
	bind("tools", "list", "Those of the case's that the model may run.", listOf(func(d *decoder, n *node) string { return d.listed(n, "tool") }), func(a *Act) *[]string { return &a.Tools }),
	bind("origins", "list", "Where a page may go, besides the trigger's origin.", listOf((*decoder).allowedOrigin), func(a *Act) *[]Text { return &a.Origins }),
	custom(Key{"pixels", "true, false or ask", "Whether the model is also sent masked pictures: in each turn, never, or when it asks. The default is false."},
		func(d *decoder, n *node, a *Act) {
			a.PixelsOnRequest = n.value == "ask"
			a.Pixels = a.PixelsOnRequest || d.boolean(n)
		}),
	custom(Key{"budget", "map", "Laid over the case's."}, func(d *decoder, n *node, a *Act) { budgetTable.read(d, n, &a.Budget) }),
	elsewhere[Act]("timeout", "duration", "The same as the budget's `time`."),
}, instead: map[string]string{"params": "write with", "prompt": "write goal", "actions": inBudget, "calls": inBudget, "model": "put it beside steps", "vocabulary": "put it beside steps"}}

const inBudget = "write budget: {actions: …, calls: …}"

var judgeTable = table[Judge]{what: "a judge step", fields: []field[Judge]{
	bind("rubric", "text", "What must be so. It may also stand alone, without this map.", (*decoder).text, func(j *Judge) *Text { return &j.Rubric }),
	bind("mask", "list of masks", "What the model is not shown.", listOf((*decoder).mask), func(j *Judge) *[]Mask { return &j.Masks }),
	elsewhere[Judge]("timeout", "duration", "How long the model may take. The default is the budget's `time`."),
}}

func (d *decoder) act(n *node) Act {
	var a Act
	if n.kind != mapNode {
		a.Goal = d.text(n)
	} else if actTable.read(d, n, &a) {
		actTable.need(d, n, "goal")
	}
	texts := []Text{a.Goal}
	for _, v := range a.With {
		texts = append(texts, v.Value)
	}
	for _, t := range texts {
		for _, p := range t.parts {
			name, ok := strings.CutPrefix(p.text, "secrets.")
			if ok && p.kind == hole && !slices.Contains(a.Secrets, name) {
				a.Secrets = append(a.Secrets, name)
			}
		}
	}
	return a
}

func (d *decoder) allowedOrigin(n *node) Text {
	t := d.text(n)
	s := t.String()
	isAddress := strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://")
	if s != "" && !isAddress && !strings.HasPrefix(s, "${{") {
		d.fail(n, "start it with http:// or https://", "expected an origin, found %q", s)
	}
	return t
}

func (d *decoder) judge(n *node) Judge {
	var j Judge
	if n.kind != mapNode {
		j.Rubric = d.text(n)
	} else if judgeTable.read(d, n, &j) {
		judgeTable.need(d, n, "rubric")
	}
	return j
}

// noModelIn refuses a model's steps where nothing could check them.
func (d *decoder) noModelIn(n *node, where string, steps []Step) {
	if slices.ContainsFunc(steps, Step.UsesModel) {
		d.fail(n, "put it under steps", "%s cannot be left to a model", where)
	}
}
