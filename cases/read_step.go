package cases

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const maxSteps = 10000

const noSleep = "there is no sleep; write expect: TEXT to wait for what the program shows, " +
	"expect: {idle: true} to wait until it is ready, or add hold: 1s to a condition that must last"

var stepTable = table[Step]{
	what: "a step",
	fields: append(actionFields(),
		elsewhere[Step]("use", "name or map", "Runs a flow."),
		elsewhere[Step]("repeat", "number", "Does its `steps` so many times."),
		elsewhere[Step]("steps", "list of steps", "Goes with `if` and `repeat`."),
		bind("name", "text", "Goes with any of the above, and names the step in reports.", (*decoder).word, func(s *Step) *string { return &s.Name }),
		bind("timeout", "duration", "Goes with any of the above, as its deadline.", (*decoder).duration, func(s *Step) *time.Duration { return &s.Timeout }),
	),
	instead: map[string]string{
		"sleep": noSleep, "wait": noSleep, "pause": noSleep, "delay": noSleep, "wait_for": "write expect", "assert": "write expect",
		"then": "write steps", "key": "write press", "keys": "write press", "screenshot": "write snapshot",
		"navigate": "write goto", "visit": "write goto", "refresh": "write reload: true",
		"download": "click what starts it, and write expect: {download: NAME}",
		"uncheck":  "write check: {label: …, checked: false}",
		"dialog":   "a dialog is part of the page: expect its text, and click OK or Cancel",
		"text":     "put it under expect", "regex": "put it under expect", "absent": "put it under expect",
		"output": "put it under expect", "exit": "write expect: {exit: 0}",
		"hold": "put it under expect, beside text", "row": "put it under expect, beside text",
		"mask": "write snapshot: {name: …, mask: …}", "region": "write snapshot: {name: …, region: …}",
		"stdout": "write run: {command: …, stdout: …}", "with": "write use: {flow: …, with: …}", "as": "write start: {run: …, as: …}",
	},
}

func actionFields() []field[Step] {
	var fields []field[Step]
	for _, k := range stepKinds {
		fields = append(fields, custom(k.Key, func(d *decoder, n *node, s *Step) {
			s.Action = k.reader.read(d, n)
			s.Kind = s.kind().Name // a tool step is a run step
		}))
	}
	return fields
}

func (d *decoder) steps(n *node) []Step {
	if n.kind != listNode {
		if !n.null() {
			d.fail(n, `start each step with "- "`, "expected a list of steps, found %s", n.describe())
		}
		return nil
	}
	steps := make([]Step, 0, len(n.items))
	for _, item := range n.items {
		d.allowance.spend(costOfStep)
		if len(d.via) > 0 { // a flow is read again at each use
			d.allowance.spendOn(item)
			d.allowance.spend(len(d.via) * costOfValue * costOfByte)
		}
		if d.stepCount > maxSteps || d.overrun() {
			break
		}
		if d.stepCount++; d.stepCount > maxSteps {
			d.fail(item, "", "with its flows expanded, the case has over %d steps", maxSteps)
		} else if item = d.resolve(item); item.kind == listNode { // a list brought in by an alias
			steps = append(steps, d.steps(item)...)
		} else {
			steps = append(steps, d.step(item)...)
		}
	}
	return steps
}

// step reads one step, which is several if it uses a flow.
func (d *decoder) step(n *node) []Step {
	if n.kind != mapNode {
		word, _, _ := strings.Cut(strings.ToLower(n.value), " ")
		hint, ok := stepTable.instead[word]
		if slices.Contains([]string{"reload", "back", "forward"}, word) {
			hint = "write " + word + ": true"
		} else if !ok {
			hint = "write it as KEY: VALUE, with a space after the colon, as in press: enter"
		}
		d.fail(n, hint, "expected a step, found %s", n.describe())
		return nil
	}
	s, hadTerminal := Step{Pos: n.pos, Via: d.via, OnPage: d.onPage}, len(d.terminals) > 0
	known := stepTable.read(d, n, &s)
	actions := n.without("name", "timeout", "steps").pairs
	switch {
	case !known:
		return nil
	case len(actions) == 0:
		d.fail(n, "add one, such as expect or press", "the step has no action")
		return nil
	case len(actions) > 1:
		d.fail(actions[1].key, `start a new step with "- "`, "a step does one thing, but this one has %s and %s", actions[0].key.value, actions[1].key.value)
		return nil
	}
	value := d.resolve(actions[0].value)
	if !Is[If](s) && n.has("repeat", "steps") {
		return d.group(n, s)
	}
	if s.Action == nil {
		return d.use(value, s)
	}
	if timeout := value.get("timeout"); timeout != nil {
		s.Timeout = d.duration(timeout)
	}
	kind := s.kind()
	switch {
	case kind.role == changesTarget:
		s.OnPage = d.onPage
	case s.UsesTarget() && !hadTerminal && !d.lenient:
		d.failWithoutTarget(n, s)
	}
	s.Summary = actions[0].key.value + " " + d.summary(value, kind.quoted)
	if s.IsCheck() || kind.role == modelJudges {
		d.noteCheck(s.Kind, value)
	}
	if Is[If](s) {
		return d.group(n, s)
	}
	return []Step{s}
}

func (d *decoder) failWithoutTarget(n *node, s Step) {
	hint := "add trigger: {run: COMMAND}, or a start step before it"
	if Is[Snapshot](s) {
		hint = "for a command's output, write run: {command: …, snapshot: NAME}"
	}
	d.fail(n, hint, "%s needs a program to act on", s.Kind)
	d.terminals = append(d.terminals, MainTerminal) // once is enough
}

// noteCheck adds to the case's Checks. A deadline or a name does not change what is checked.
func (d *decoder) noteCheck(kind string, n *node) {
	if n = n.without("timeout"); kind == "oracle" || kind == "control" {
		n = n.without("name")
	}
	slices.SortFunc(n.pairs, func(a, b pair) int { return strings.Compare(a.key.value, b.key.value) })
	if len(n.pairs) == 1 && (n.has("text") && kind == "expect" || n.has("name") && kind == "snapshot") {
		n = n.pairs[0].value
	}
	d.checks = append(d.checks, kind+" "+d.inline(n, kind == "expect"))
}

// summary puts a value on one short line.
func (d *decoder) summary(n *node, quote bool) string {
	const longest = 200
	text := d.inline(n, quote)
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// inline puts a value on one line, with what is known filled in.
func (d *decoder) inline(n *node, quote bool) string {
	var b strings.Builder
	n.inline(&b, func(scalar *node) string {
		text := scalar.value
		if strings.Contains(text, "${{") && d.resolve(scalar) == scalar {
			quiet := *d
			quiet.problems = new(Problems)
			text = quiet.maybeText(scalar).String()
		}
		if quote && scalar == n || text == "" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ',' && scalar != n }) {
			return strconv.Quote(text)
		}
		return text
	})
	return b.String()
}

func (d *decoder) stop(n *node) []Step {
	items := []*node{n}
	if n.kind == listNode {
		items = slices.Clone(n.items)
	}
	for i, item := range items {
		if item.kind == scalarNode {
			items[i] = &node{kind: mapNode, pos: item.pos, pairs: []pair{{&node{value: "press", pos: item.pos}, item}}}
		}
	}
	snapshots := len(d.snapshots)
	steps := d.steps(&node{kind: listNode, items: items})
	if slices.ContainsFunc(steps, Is[Oracle]) {
		d.fail(n, "put it under oracles", "trigger.stop cannot change the verdict, so it cannot have an oracle")
	}
	if len(d.snapshots) > snapshots {
		d.fail(n, "put it under steps", "trigger.stop cannot change the verdict, so it cannot take a snapshot")
	}
	return steps
}

// onLine says where another place is, as seen from here.
func onLine(other, here Pos) string {
	if other.File == here.File {
		return fmt.Sprintf("on line %d", other.Line)
	}
	return fmt.Sprintf("at %s:%d", relativeTo(here.File, other.File), other.Line)
}
