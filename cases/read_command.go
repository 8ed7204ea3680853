package cases

import (
	"slices"
	"time"
)

var taskTable = table[Task]{what: "a setup, cleanup or build command", fields: []field[Task]{
	bind("run", "command", "The command. It may also stand alone, without this map.", (*decoder).command, func(t *Task) *Command { return &t.Command }),
	bind("timeout", "duration", "Its deadline. The default is 60s, and 10m for the build.", (*decoder).duration, func(t *Task) *time.Duration { return &t.Timeout }),
}, instead: map[string]string{"command": "write run"}}

var serviceTable = table[Service]{what: "a service", fields: []field[Service]{
	bind("run", "command", "The program. It gets a free port as `$PORT`; others find that as `${{ services.NAME.port }}`, and the proxy observer in front of it as `proxy_port`.", (*decoder).command, func(s *Service) *Command { return &s.Command }),
	bind("env", "map", "More variables for it.", (*decoder).variables, func(s *Service) *[]Variable { return &s.Env }),
	{Key{"ready", "text or map", "When it can be used. Text is `output`. The default is when its port accepts a connection."}, func(d *decoder, n *node, s *Service) {
		if n.kind == scalarNode {
			s.Ready.Output = d.text(n)
		} else {
			readyTable.read(d, n, &s.Ready)
		}
	}},
	bind("timeout", "duration", "How long it may take to be ready. The default is 60s.", (*decoder).duration, func(s *Service) *time.Duration { return &s.Timeout }),
}, instead: map[string]string{"command": "write run", "port": "a free port is chosen; the service reads it from $PORT"}}

var readyTable = table[Readiness]{what: "ready", fields: []field[Readiness]{
	bind("port", "true", "Its port accepts a connection.", (*decoder).yes, func(r *Readiness) *bool { return &r.Port }),
	bind("output", "text", "It has printed this.", (*decoder).text, func(r *Readiness) *Text { return &r.Output }),
	bind("http", "path", "A GET of this path on its port has a status below 400.", (*decoder).text, func(r *Readiness) *Text { return &r.HTTP }),
	bind("run", "command", "This command exits 0.", pointerTo((*decoder).command), func(r *Readiness) **Command { return &r.Command }),
}, instead: map[string]string{"command": "write run", "log": "write output", "tcp": "write port: true", "url": "write http: /path"}}

func (d *decoder) command(n *node) Command {
	c := Command{Pos: n.pos}
	switch {
	case n.kind == listNode && len(n.items) > 0:
		c.args = append(c.args, d.text(n.items[0]))
		for _, item := range n.items[1:] {
			c.args = append(c.args, d.maybeText(item))
		}
	case n.kind == scalarNode && n.value != "":
		c.script = d.text(n)
		if slices.ContainsFunc(c.script.parts, func(p part) bool { return p.kind != written }) {
			if _, err := shellArgs(c.script.parts, c.script.standIns()); err != nil {
				d.fail(n, "", "%v", err)
			}
		}
	default:
		d.fail(n, `write a list of arguments, or a string for sh; put quotes around one that holds ": "`, "expected a command, found %s", n.describe())
	}
	return c
}

func (d *decoder) task(n *node) Task {
	var t Task
	if n.kind != mapNode {
		t.Command = d.command(n)
	} else if taskTable.read(d, n, &t) {
		taskTable.need(d, n, "run")
	}
	return t
}

func (d *decoder) services(n *node, c *Case) {
	pairs := d.entries(n, "a map of names to services")
	for _, p := range pairs {
		d.holes = append(d.holes, "services."+p.key.value+".port", "services."+p.key.value+".proxy_port")
	}
	for _, p := range pairs {
		s := Service{Name: d.name(p.key)}
		if p.value.kind != mapNode {
			s.Command = d.command(p.value)
		} else if serviceTable.read(d, p.value, &s) && !d.lenient {
			serviceTable.need(d, p.value, "run")
		}
		s.Ready.Port = s.Ready.Port || s.Ready.Output.IsZero() && s.Ready.HTTP.IsZero() && s.Ready.Command == nil
		c.Services = append(c.Services, s)
	}
}

var runTable = table[Run]{what: "a run step", fields: []field[Run]{
	bind("command", "command", "What to run.", (*decoder).command, func(r *Run) *Command { return &r.Command }),
	bind("env", "map", "More variables for it.", (*decoder).variables, func(r *Run) *[]Variable { return &r.Env }),
	bind("stdin", "text", "Its standard input. The default is none.", (*decoder).maybeText, func(r *Run) *Text { return &r.Stdin }),
	bind("exit", "code or signal", "How it must end. The default is 0.", (*decoder).exit, func(r *Run) *Exit { return &r.Exit }),
	bind("stdout", "text, list or map", "What its standard output must contain; `\"\"` means that it is empty.", (*decoder).match, func(r *Run) *Match { return &r.Stdout }),
	bind("stderr", "text, list or map", "The same for its standard error.", (*decoder).match, func(r *Run) *Match { return &r.Stderr }),
	{Key{"snapshot", "name or map", "Holds its standard output to a baseline."}, func(d *decoder, n *node, r *Run) {
		if r.Stdout.Snapshot != nil {
			d.fail(n, "keep one of them", "stdout has a snapshot already")
		}
		r.Stdout.Snapshot = d.streamSnapshot(n)
	}},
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

func (d *decoder) run(n *node) Action {
	var r Run
	if n.kind != mapNode {
		r.Command = d.command(n)
	} else if runTable.read(d, n, &r) {
		runTable.need(d, n, "command")
	}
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

var startTable = table[Start]{what: "a start step", fields: []field[Start]{
	bind("run", "command", "The program.", (*decoder).command, func(s *Start) *Command { return &s.Command }),
	bind("as", "name", "Names its terminal, for `switch`.", (*decoder).name, func(s *Start) *string { return &s.As }),
	bind("size", "COLSxROWS", "The default is the trigger's.", (*decoder).size, func(s *Start) *Size { return &s.Size }),
	bind("env", "map", "More variables for it.", (*decoder).variables, func(s *Start) *[]Variable { return &s.Env }),
}, instead: map[string]string{"command": "write run", "name": "write as"}}

func (d *decoder) start(n *node) Action {
	var s Start
	if startTable.read(d, n, &s) {
		startTable.need(d, n, "run", "as")
	}
	if s.As != "" && slices.Contains(d.terminals, s.As) {
		d.fail(n.get("as"), "choose another name", "there already is a terminal named %q", s.As)
	}
	d.terminals, d.onPage = append(d.terminals, s.As), false
	return s
}

func (d *decoder) switchTo(n *node) Action {
	to := d.name(n)
	d.onPage = d.hasPage && (to == MainTerminal || tabRule.MatchString(to) && !slices.Contains(d.terminals, to))
	if to != "" && !d.lenient && !d.onPage && !slices.Contains(d.terminals, to) {
		d.fail(n, Suggest(to, d.terminals), "no terminal named %q has been started", to)
	}
	return Switch{To: to}
}
