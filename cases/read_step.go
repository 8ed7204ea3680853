package cases

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/cases/key"
)

const maxSteps = 10000

const noSleep = "there is no sleep; write expect: TEXT to wait for what the program shows, " +
	"expect: {idle: true} to wait until it is ready, or add hold: 1s to a condition that must last"

func action(name, form, doc string, read func(*decoder, *node) Action) field[Step] {
	return field[Step]{Key{name, form, doc}, func(d *decoder, n *node, s *Step) { s.Kind, s.Action = name, read(d, n) }}
}

var stepTable = table[Step]{
	what: "a step",
	fields: []field[Step]{
		action("expect", "text or map", "Waits for a condition. Text is `text`.", (*decoder).expect),
		action("type", "text", "Types text. Nothing in it names a key; a newline is Enter.", func(d *decoder, n *node) Action { return Type{Text: d.text(n)} }),
		action("press", "key or list", "Presses keys: `enter`, `esc`, `up`, `f5`, `G`, `ctrl+c`, `alt+b`, `shift+tab`.", func(d *decoder, n *node) Action { return Press{Keys: someOf((*decoder).key)(d, n)} }),
		action("paste", "text", "Pastes text, bracketed if the program asked for that.", func(d *decoder, n *node) Action { return Paste{Text: d.text(n)} }),
		action("click", "target", "Clicks the middle of a target.", (*decoder).click),
		action("scroll", "direction or map", "Turns the wheel.", (*decoder).scroll),
		action("drag", "map", "Drags from one target to another.", (*decoder).drag),
		action("hover", "target", "Moves the pointer to a target.", func(d *decoder, n *node) Action { return Hover{Target: d.target(n)} }),
		action("resize", "COLSxROWS", "Resizes the terminal, or a page's viewport in pixels.", (*decoder).resize),
		action("goto", "address or path", "Opens a page. A path is relative to the trigger's `url`.", func(d *decoder, n *node) Action { return Goto{URL: d.text(n)} }),
		action("fill", "map", "Replaces what a field holds.", targeted(&fillTable, Fill{}, "fill: {label: Name, with: Ada}", "with")),
		action("select", "map", "Chooses an option of a list.", targeted(&selectTable, Select{}, "select: {label: Size, option: Large}", "option")),
		action("check", "target", "Ticks a box or a radio button, unless it is ticked.", (*decoder).check),
		action("signal", "name", "Signals the processes in the foreground: `TERM`, `HUP`, `USR1`.", func(d *decoder, n *node) Action { return Signal{Signal: d.signal(n)} }),
		action("snapshot", "name or map", "Holds the screen, once it has settled, to a baseline.", func(d *decoder, n *node) Action { return d.snapshot(n) }),
		action("run", "command or map", "Runs a command through pipes, to its end, and checks that it exits 0.", (*decoder).run),
		{Key{"tool", "name or map", "Runs one of the case's `tools`, as a `run` step."}, func(d *decoder, n *node, s *Step) { s.Kind, s.Action = "run", d.toolStep(n) }},
		action("oracle", "oracle", "Checks evidence that does not come from the driver, in the middle of a case.", func(d *decoder, n *node) Action { return d.oracle(n) }),
		action("act", "goal or map", "Lets a model work towards a goal, within a budget.", (*decoder).act),
		action("judge", "rubric or map", "Asks a model whether the screen, or a picture of the page, meets a rubric.", (*decoder).judge),
		action("start", "map", "Starts another program on a terminal of its own, and turns to it.", (*decoder).start),
		action("switch", "name", "Turns to another terminal or tab. The trigger's is `main`; further tabs are `tab2`, `tab3`.", (*decoder).switchTo),
		elsewhere[Step]("use", "name or map", "Runs a flow."),
		bind("name", "text", "Goes with any of the above, and names the step in reports.", (*decoder).word, func(s *Step) *string { return &s.Name }),
		bind("timeout", "duration", "Goes with any of the above, as its deadline.", (*decoder).duration, func(s *Step) *time.Duration { return &s.Timeout }),
	},
	instead: map[string]string{
		"sleep": noSleep, "wait": noSleep, "pause": noSleep, "delay": noSleep, "wait_for": "write expect", "assert": "write expect",
		"send": "write type for text, or press for keys", "key": "write press", "keys": "write press", "screenshot": "write snapshot",
		"navigate": "write goto", "visit": "write goto", "uncheck": "write check: {label: …, checked: false}", "dialog": "a dialog is part of the page: expect its text, and click OK or Cancel",
		"text": "put it under expect", "regex": "put it under expect", "absent": "put it under expect", "output": "put it under expect",
		"exit": "write expect: {exit: 0}", "hold": "put it under expect, beside text", "row": "put it under expect, beside text",
		"mask": "write snapshot: {name: …, mask: …}", "region": "write snapshot: {name: …, region: …}",
		"stdout": "write run: {command: …, stdout: …}", "with": "write use: {flow: …, with: …}", "as": "write start: {run: …, as: …}",
	},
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
		if d.stepCount > maxSteps {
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
		if !ok {
			hint = "write it as KEY: VALUE, with a space after the colon, as in press: enter"
		}
		d.fail(n, hint, "expected a step, found %s", n.describe())
		return nil
	}
	s, hadTerminal := Step{Pos: n.pos, Via: d.via, OnPage: d.onPage}, len(d.terminals) > 0
	known := stepTable.read(d, n, &s)
	actions := n.without("name", "timeout").pairs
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
	if s.Action == nil {
		return d.use(value, s)
	}
	if timeout := value.get("timeout"); timeout != nil {
		s.Timeout = d.duration(timeout)
	}
	if s.Kind != "run" && s.Kind != "oracle" && s.Kind != "start" && s.Kind != "switch" && !hadTerminal && !d.lenient {
		hint := "add trigger: {run: COMMAND}, or a start step before it"
		if s.Kind == "snapshot" {
			hint = "for a command's output, write run: {command: …, snapshot: NAME}"
		}
		d.fail(n, hint, "%s needs a program to act on", s.Kind)
		d.terminals = append(d.terminals, MainTerminal) // once is enough
	}
	if s.Kind == "start" || s.Kind == "switch" {
		s.OnPage = d.onPage
	}
	s.Summary = actions[0].key.value + " " + d.summary(value, s.Kind == "expect" || s.Kind == "type" || s.Kind == "paste" || s.Kind == "click" || s.UsesModel())
	if slices.Contains([]string{"expect", "snapshot", "run", "oracle", "judge"}, s.Kind) {
		d.noteCheck(s.Kind, value)
	}
	return []Step{s}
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
	if slices.ContainsFunc(steps, func(s Step) bool { return s.Kind == "oracle" }) {
		d.fail(n, "put it under oracles", "trigger.stop cannot change the verdict, so it cannot have an oracle")
	}
	if len(d.snapshots) > snapshots {
		d.fail(n, "put it under steps", "trigger.stop cannot change the verdict, so it cannot take a snapshot")
	}
	return steps
}

func (d *decoder) resize(n *node) Action {
	if d.onPage || d.lenient {
		return Resize{Viewport: d.extent(n)}
	}
	return Resize{Size: d.size(n)}
}

func (d *decoder) key(n *node) key.Key {
	name, ok := d.constant(n, "a key")
	if !ok {
		return key.Key{}
	}
	k, err := key.Parse(name)
	if err != nil {
		hint := Suggest(name[strings.LastIndexAny(name, "+-")+1:], key.Names())
		if !strings.HasPrefix(hint, "did you") {
			hint = "use type for text, and a list for several keys; modifiers are ctrl, alt, shift and super, as in ctrl+c"
		}
		d.fail(n, hint, "%v", err)
	}
	return k
}

func signalNamed(name string) syscall.Signal {
	return unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
}

func (d *decoder) signal(n *node) syscall.Signal {
	return parse(d, n, "a signal's name", "write one such as TERM, INT, HUP or USR1", func(s string) (syscall.Signal, bool) {
		sig := signalNamed(s)
		return sig, sig != 0
	})
}

func (d *decoder) exit(n *node) Exit {
	return parse(d, n, "an exit code or a signal", "write 0 to 255, or a name such as SIGTERM", func(s string) (Exit, bool) {
		if code, err := strconv.ParseUint(s, 10, 8); err == nil {
			return Exit{Code: int(code)}, true
		}
		sig := signalNamed(s)
		return Exit{Code: 128 + int(sig), Signal: sig}, sig != 0
	})
}

// onLine says where another place is, as seen from here.
func onLine(other, here Pos) string {
	if other.File == here.File {
		return fmt.Sprintf("on line %d", other.Line)
	}
	return fmt.Sprintf("at %s:%d", relativeTo(here.File, other.File), other.Line)
}
