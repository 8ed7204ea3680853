package cases

// This file reads the steps that have steps of their own. Those become steps of the case, as a flow's do.

var ifStep = stepKind{
	Key:    Key{"if", "condition", "Does its `steps` only if this comes true on a terminal before the program is at rest."},
	role:   branches,
	quoted: true,
	reader: reads((*decoder).ifCondition),
}

// If decides whether the next steps are done.
type If struct {
	Condition Expect
	// Steps counts them.
	Steps int
}

func (If) action() {}

func (d *decoder) ifCondition(n *node) If {
	defer d.forgetCaptures()()
	return If{Condition: *d.innerCondition(n, "if")}
}

// group reads a step that has steps. s is what has been read of it so far.
func (d *decoder) group(n *node, s Step) []Step {
	condition, isIf := s.Action.(If)
	if !n.has("steps") || !isIf && !n.has("repeat") {
		d.fail(n, "write if or repeat, and steps beside it", "if and repeat need steps, and only they have any")
		return nil
	}
	if !isIf {
		return d.repeat(n, s)
	}
	defer d.forgetCaptures()()
	checks := len(d.checks)
	inner := d.steps(d.resolve(n.get("steps")))
	d.checks = d.checks[:checks]
	for i, step := range inner {
		inner[i].Optional = true
		if !step.hasRole(givesInput, branches) && !Is[Expect](step) {
			d.fail(n, "put it after the if", "%s cannot stand under if, which takes only input and expect", step.Kind)
		}
	}
	condition.Steps = len(inner)
	s.Action = condition
	return append([]Step{s}, inner...)
}

func (d *decoder) repeat(n *node, outer Step) (steps []Step) {
	mistakes := len(*d.problems)
	times := max(between(1, maxTimes)(d, n.get("repeat")), 1)
	for i := 0; i < times && len(*d.problems) == mistakes; i++ {
		steps = append(steps, d.steps(d.resolve(n.get("steps")))...)
	}
	return inherit(steps, outer)
}
