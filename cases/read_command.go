package cases

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var taskTable = table[Task]{what: "a setup, cleanup or build command", fields: []field[Task]{
	bind("run", "command", "The command. It may also stand alone, without this map.", (*decoder).command, func(t *Task) *Command { return &t.Command }),
	bind("timeout", "duration", "Its deadline. The default is 60s, and 10m for the build.", (*decoder).duration, func(t *Task) *time.Duration { return &t.Timeout }),
}, instead: map[string]string{"command": "write run"}}

var serviceTable = table[Service]{what: "a service", fields: []field[Service]{
	bind("run", "command", "The program. It gets a free port as `$PORT`; others find that as `${{ services.NAME.port }}`, and the proxy observer in front of it as `proxy_port`.", (*decoder).command, func(s *Service) *Command { return &s.Command }),
	bind("env", "map", "More variables for it.", (*decoder).environment, func(s *Service) *[]Variable { return &s.Env }),
	custom(Key{"ready", "text or map", "When it can be used. Text is `output`. The default is when its port accepts a connection."}, func(d *decoder, n *node, s *Service) {
		if n.kind == scalarNode {
			s.Ready.Output = d.text(n)
		} else {
			readyTable.read(d, n, &s.Ready)
		}
	}),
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
		c.script = d.text(d.wholeCommand(n))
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

// wholeCommand returns the matrix value that a command consists of, to be read as if it stood there. Any other
// filled value is one word, and so is a matrix value that is the path of a file.
func (d *decoder) wholeCommand(n *node) *node {
	m := reference.FindStringSubmatch(n.value)
	if m == nil || m[0] != n.value || m[0][1] == '$' || !strings.HasPrefix(m[1], "matrix.") {
		return n
	}
	b, known := d.known[m[1]]
	if !known || b.node.kind != scalarNode || !strings.Contains(b.node.value, " ") {
		return n
	}
	for _, path := range []string{b.node.value, filepath.Join(filepath.Dir(n.pos.File), b.node.value)} {
		if _, err := os.Stat(path); err == nil {
			return n
		}
	}
	return b.node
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
