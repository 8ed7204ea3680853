package cases

import (
	"slices"
	"strconv"
	"strings"
	"syscall"
)

var commandSteps = []stepKind{
	{
		Key:    Key{"run", "command or map", "Runs a command through pipes, to its end, and checks that it exits 0."},
		role:   checksElsewhere,
		reader: reads((*decoder).run),
		maps:   []Section{runTable.section(), matchTable.section()},
	},
	{
		Key:    Key{"tool", "name or map", "Runs one of the case's `tools`, as a `run` step."},
		role:   checksElsewhere,
		reader: reads((*decoder).toolStep),
		maps:   []Section{toolStepTable.section()},
	},
}

// Run runs a command through pipes, to its end, and checks the result.
type Run struct {
	Command Command
	Env     []Variable
	Stdin   Text
	// Cwd, if set, is its folder. Relative, it starts from the case's working folder.
	Cwd            Text
	Exit           Exit
	Stdout, Stderr Match
}

func (Run) action() {}

// Exit is how a program must end: by Signal if that is set, or with Code.
type Exit struct {
	Code   int
	Signal syscall.Signal
}

// Match is what a stream must hold. The zero Match accepts anything.
type Match struct {
	Contains []Text
	Absent   []Text
	Equals   *Text
	Regex    Pattern
	Snapshot *Snapshot
}

var runTable = table[Run]{what: "a run step", fields: []field[Run]{
	bind("command", "command", "What to run.", (*decoder).command, func(r *Run) *Command { return &r.Command }),
	bind("env", "map", "More variables for it.", (*decoder).environment, func(r *Run) *[]Variable { return &r.Env }),
	bind("cwd", "folder", "Runs it there, and each later `run` step too. It starts from the working folder, so `.` goes back.", (*decoder).text, func(r *Run) *Text { return &r.Cwd }),
	bind("stdin", "text", "Its standard input. The default is none.", (*decoder).maybeText, func(r *Run) *Text { return &r.Stdin }),
	bind("exit", "code or signal", "How it must end. The default is 0.", (*decoder).exit, func(r *Run) *Exit { return &r.Exit }),
	bind("stdout", "text, list or map", "What its standard output must contain; `\"\"` means that it is empty.", (*decoder).match, func(r *Run) *Match { return &r.Stdout }),
	bind("stderr", "text, list or map", "The same for its standard error.", (*decoder).match, func(r *Run) *Match { return &r.Stderr }),
	custom(Key{"snapshot", "name or map", "Holds its standard output to a baseline."}, func(d *decoder, n *node, r *Run) {
		if r.Stdout.Snapshot != nil {
			d.fail(n, "keep one of them", "stdout has a snapshot already")
		}
		r.Stdout.Snapshot = d.streamSnapshot(n)
	}),
	elsewhere[Run]("timeout", "duration", "This step's deadline."),
}, instead: map[string]string{"run": "write command", "cmd": "write command", "code": "write exit", "status": "write exit", "output": "write stdout"}}

var matchFields = []field[Match]{
	bind("contains", "text or list", "It has each of these.", someOf((*decoder).text), func(m *Match) *[]Text { return &m.Contains }),
	bind("absent", "text or list", "It has none of these.", someOf((*decoder).text), func(m *Match) *[]Text { return &m.Absent }),
	bind("equals", "text", "It is exactly this, with or without one more newline.", pointerTo((*decoder).maybeText), func(m *Match) **Text { return &m.Equals }),
	bind("regex", "pattern", "It matches. Named groups are captured as `vars`.", (*decoder).capturing, func(m *Match) *Pattern { return &m.Regex }),
}

var matchTable = table[Match]{what: "stdout or stderr", fields: slices.Concat(matchFields, []field[Match]{
	bind("snapshot", "name or map", "It is as its baseline has it.", (*decoder).streamSnapshot, func(m *Match) **Snapshot { return &m.Snapshot }),
}), instead: map[string]string{"text": "write contains"}}

func (d *decoder) run(n *node) Run {
	var r Run
	if n.kind != mapNode {
		r.Command = d.command(n)
	} else if runTable.read(d, n, &r) {
		runTable.need(d, n, "command")
	}
	if !r.Cwd.IsZero() {
		d.cwd = r.Cwd
	}
	r.Cwd = d.cwd
	return r
}

func (d *decoder) match(n *node) Match {
	var m Match
	switch {
	case n.kind == mapNode && len(n.pairs) > 0:
		matchTable.read(d, n, &m)
	case n.kind == scalarNode && n.value == "" && !n.plain:
		m.Equals = &Text{}
	default:
		m.Contains = someOf((*decoder).text)(d, n)
	}
	return m
}

func (d *decoder) exit(n *node) Exit {
	const hint = "write 0 to 255, or a name such as SIGTERM"
	return parse(d, n, "an exit code or a signal", hint, func(s string) (Exit, bool) {
		if code, err := strconv.ParseUint(s, 10, 8); err == nil {
			return Exit{Code: int(code)}, true
		}
		sig := signalNamed(s)
		return Exit{Code: 128 + int(sig), Signal: sig}, sig != 0
	})
}

var toolStepTable = table[use]{what: "a tool step", fields: []field[use]{
	custom(Key{"name", "name", "The tool to run. It may also stand alone, without this map."}, func(_ *decoder, n *node, u *use) { u.flow = n }),
	custom(Key{"with", "map", "Values for its arguments."}, func(d *decoder, n *node, u *use) { u.with = d.entries(n, "a map of arguments") }),
	elsewhere[use]("timeout", "duration", "This step's deadline."),
}, instead: map[string]string{"args": "write with"}}

func (d *decoder) toolStep(n *node) Run {
	u := use{flow: n}
	if n.kind == mapNode {
		if toolStepTable.read(d, n, &u) {
			toolStepTable.need(d, n, "name")
		}
		if !n.has("name") {
			return Run{}
		}
	}
	tool := d.tools.get(d.listed(u.flow, "tool"))
	if !tool.has("run") {
		return Run{}
	}
	takes, given := tool.get("args").keys(), n.get("with").keys()
	if !slices.Equal(slices.Sorted(slices.Values(takes)), slices.Sorted(slices.Values(given))) {
		d.fail(n, "give them under with", "the tool's arguments are [%s]", strings.Join(takes, ", "))
		return Run{}
	}
	inner := *d
	inner.known, d.usedFlows = d.bindAll(d.known, "args.", u.with), append(d.usedFlows, tool)
	return Run{Command: inner.command(tool.get("run"))}
}
