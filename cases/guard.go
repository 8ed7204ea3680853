package cases

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/base/origin"
	"github.com/assay/assay/internal/base/spelling"
)

// Guard is a guard.yaml together with the task.json that it is used for.
type Guard struct {
	Pos Pos
	// Origins are the app's, as scheme, host and port.
	Origins []string
	// NotSaves are writes that go straight on, and GraphQL the paths that take GraphQL.
	NotSaves []Request
	GraphQL  []string
	// EachItem has a person approve the save.
	EachItem bool
	Screen   []ScreenField
	// Sent says where a save has a parameter, for those that are not to be found by their names.
	Sent []SentField
	// Reset has the commands that put the app back, as a case file would.
	Reset   []string
	Oracles []Oracle
	// WrittenOracles has each oracle as a case file would.
	WrittenOracles []string
	Secrets        []string
	Timeout        time.Duration

	Task Assignment
}

// Assignment is what an agent was asked to do.
type Assignment struct {
	ID string
	// Record says which record, and Values what to save. Together they are the parameters.
	Record, Values []Setting
	// Writes lists the requests that the save takes. Without any, it takes one.
	Writes []Request
}

// SentField says where a request has one of a task's parameters. With neither a URL nor a Body, it has it nowhere.
type SentField struct {
	Name string
	// URL has one group, which is the value. Body is the name of a field.
	URL  Pattern
	Body string
}

var sentTable = table[SentField]{what: "a field in a request", fields: []field[SentField]{
	bind("url", "pattern", "Its one group is the value, within the request's address.",
		(*decoder).oneGroup, func(f *SentField) *Pattern { return &f.URL }),
	bind("body", "name", "The value is in the field of this name, in the body or the query.",
		(*decoder).word, func(f *SentField) *string { return &f.Body }),
}}

func (d *decoder) sent(n *node, g *Guard) {
	for _, p := range d.entries(n, "a map of fields to where they are sent") {
		f := SentField{Name: p.key.value}
		if p.value.value != "none" && sentTable.read(d, p.value, &f) && len(p.value.pairs) != 1 {
			d.fail(p.value, "or write none", "a field is in one of the url and the body")
		}
		if !d.lenient && !slices.ContainsFunc(g.Task.Params(), func(s Setting) bool { return s.Name == f.Name }) {
			d.fail(p.key, "", "the task has no field %q", f.Name)
		}
		g.Sent = append(g.Sent, f)
	}
}

func (d *decoder) writtenTask(n *node) string {
	d.task(n)
	return n.written()
}

// Params lists the record's fields, and then the values.
func (a Assignment) Params() []Setting { return slices.Concat(a.Record, a.Values) }

// ScreenField says where a page shows one of a task's parameters: in an element, or in its address.
type ScreenField struct {
	Setting
	Element Target
	InURL   bool
	// Regex, if set, has one group, which is the value within the element's text or the address.
	Regex Pattern
}

var guardTable = table[Guard]{what: "guard.yaml", fields: []field[Guard]{
	bind("origin", "address or list", "The app's, as in `http://localhost:3000`. Writes to it are saves, and writes elsewhere are blocked.", someOf((*decoder).origin), func(g *Guard) *[]string { return &g.Origins }),
	bind("not_saves", "list of requests", "Writes that go straight on, as in `POST /login`. A path is the app's; another origin is written in full.", listOf((*decoder).plainRequest), func(g *Guard) *[]Request { return &g.NotSaves }),
	bind("graphql", "list of paths", "Where queries are told from mutations. The default is any path that ends in `/graphql`.", words, func(g *Guard) *[]string { return &g.GraphQL }),
	custom(Key{"approval", "none or each_item", "Whether a person approves the save. The default is none."}, func(d *decoder, n *node, g *Guard) {
		g.EachItem = oneOf("approval", "none", "each_item")(d, n) == "each_item"
	}),
	custom(Key{"secrets", "list", "As in a case."}, func(d *decoder, n *node, g *Guard) {
		var c Case
		d.secrets(n, &c)
		g.Secrets = c.Secrets
	}),
	custom(Key{"screen", "map", "Where the page shows each field of the task's record, and any of its values."}, (*decoder).screen),
	custom(Key{"request", "map", "Where a save has a field, if not under its own name; or `none`, so that it is not compared."},
		(*decoder).sent),
	bind("reset", "list of commands", "Put the app back. The guard never runs them; a draft has them as its `setup`.",
		listOf((*decoder).writtenTask), func(g *Guard) *[]string { return &g.Reset }),
	custom(Key{"oracles", "list of oracles", "As in a case. Paths start from this file's folder."}, func(d *decoder, n *node, g *Guard) {
		g.Oracles = listOf(func(d *decoder, n *node) Oracle {
			o := d.oracle(n)
			if n.has("since", "request", "service") {
				d.fail(n, "", "a guard has no steps, services or proxy observer")
			}
			g.WrittenOracles = append(g.WrittenOracles, n.written())
			return o
		})(d, n)
	}),
	bind("timeout", "duration", "How long each oracle polls after the save. The default is 5s.", (*decoder).duration, func(g *Guard) *time.Duration { return &g.Timeout }),
}, instead: map[string]string{"origins": "write origin", "app": "write origin", "record": "write screen", "identity": "write screen"}}

var screenTable = table[ScreenField]{what: "a field on screen", fields: slices.Concat(within(elementFields, func(f *ScreenField) *Target { return &f.Element }), []field[ScreenField]{
	bind("regex", "pattern", "Its one group is the value, within that element's text.", (*decoder).oneGroup, func(f *ScreenField) *Pattern { return &f.Regex }),
	custom(Key{"url", "pattern", "In place of an element: its one group is the value, within the page's address."}, func(d *decoder, n *node, f *ScreenField) {
		f.Regex, f.InURL = d.oneGroup(n), true
	}),
})}

var assignmentTable = table[Assignment]{what: "task.json", fields: []field[Assignment]{
	bind("id", "text", "Names the task, which commits once.", (*decoder).verbatim, func(a *Assignment) *string { return &a.ID }),
	bind("record", "map", "The fields that say which record it is for.", (*decoder).settings, func(a *Assignment) *[]Setting { return &a.Record }),
	bind("values", "map", "What is to be saved. These and the record's fields are `${{ params.NAME }}` in guard.yaml.", (*decoder).settings, func(a *Assignment) *[]Setting { return &a.Values }),
	bind("writes", "list of requests", "The requests that the save takes, as in `PUT /posts/1`. Each goes through once. The default is any one.",
		listOf((*decoder).plainRequest), func(a *Assignment) *[]Request { return &a.Writes }),
	elsewhere[Assignment]("goal", "text", "For the agent; the guard does not read it."),
}, instead: map[string]string{"params": "write values", "task": "write id", "task_id": "write id"}}

// LoadGuard reads a guard's two files. If they have mistakes, the error is a [Problems].
func LoadGuard(configPath, taskPath string) (*Guard, error) {
	var problems Problems
	g := &Guard{GraphQL: []string{"/graphql", "/*/graphql"}, Timeout: DefaultTimeout}
	d := &decoder{problems: &problems, holes: []string{"dir"}, known: map[string]binding{}}
	if doc := d.onlyDocument(taskPath); doc != nil && assignmentTable.read(d, doc, &g.Task) {
		if assignmentTable.need(d, doc, "id", "record"); doc.has("record") && len(g.Task.Record) == 0 {
			d.fail(doc.get("record"), "", "the record needs at least one field")
		}
		for _, p := range g.Task.Params() {
			if _, taken := d.known["params."+p.Name]; taken {
				d.fail(doc, "give one of them another name", "%q is in both the record and the values", p.Name)
			}
			d.known["params."+p.Name] = binding{node: &node{value: strings.ReplaceAll(p.Value, "${{", "$${{"), pos: doc.pos}}
		}
	}
	taskBroken := len(problems) > 0
	d.lenient = taskBroken
	if doc := d.onlyDocument(configPath); doc != nil && guardTable.read(d, doc, g) {
		guardTable.need(d, doc, "origin", "screen")
		g.Pos = doc.pos
	}
	return g, problems.Err()
}

func (d *decoder) onlyDocument(path string) *node {
	docs, found := readDocuments(path)
	if *d.problems = append(*d.problems, found...); len(docs) == 1 {
		return withoutExtensions(docs[0])
	}
	if len(found) == 0 {
		d.fail(&node{pos: Pos{File: path, Line: 1, Col: 1}}, "", "expected one document, found %d", len(docs))
	}
	return nil
}

// verbatim reads text in which ${{ means nothing.
func (d *decoder) verbatim(n *node) string {
	if n.kind != scalarNode || n.null() || n.value == "" {
		d.wrong(n, "text or a number")
	}
	return n.value
}

func (d *decoder) settings(n *node) (all []Setting) {
	for _, p := range d.entries(n, "a map of names to values") {
		if all = append(all, Setting{d.name(p.key), p.value.value}); p.value.kind != scalarNode || p.value.null() {
			d.wrong(p.value, "text, a number, true or false")
		}
	}
	return all
}

func (d *decoder) origin(n *node) string {
	return parse(d, n, "an origin", "write a scheme, a host and any port, as in http://localhost:3000", func(s string) (string, bool) {
		u, err := url.Parse(s)
		if err != nil {
			return "", false
		}
		return origin.Of(u), (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" &&
			strings.Trim(u.Path, "/")+u.RawQuery == ""
	})
}

func (d *decoder) plainRequest(n *node) Request {
	r := d.request(n)
	if address := r.URL.String(); n.has("status", "count", "since") || !strings.HasPrefix(address, "/") && !strings.Contains(address, "://") {
		d.fail(n, "write one such as POST /login, or https://stats.example/*", "expected a method and an address")
	}
	return r
}

func (d *decoder) oneGroup(n *node) Pattern {
	p, re := d.pattern(n)
	if re != nil && re.NumSubexp() != 1 {
		d.fail(n, `put ( ) around the value, as in /records/(\d+)`, "the pattern needs exactly one group")
	}
	return p
}

func (d *decoder) screen(n *node, g *Guard) {
	params := g.Task.Params()
	for _, p := range d.entries(n, "a map of fields to where they are shown") {
		var f ScreenField
		if screenTable.read(d, p.value, &f) && f.InURL == f.Element.IsElement() {
			d.fail(p.value, "", "a field is in one of an element (role, name, label, css) and the url")
		}
		if i := slices.IndexFunc(params, func(s Setting) bool { return s.Name == p.key.value }); i >= 0 {
			f.Setting = params[i]
		} else if !d.lenient {
			d.fail(p.key, "", "the task has no field %q", p.key.value)
		}
		g.Screen = append(g.Screen, f)
	}
	for _, field := range g.Task.Record {
		if !n.has(field.Name) && !d.lenient {
			d.fail(n, "add it here, or move it to the task's values", "it is not said where the record's %q is on screen", field.Name)
		}
	}
}

// written returns a node on one line, in a form that reads back the same.
func (n *node) written() string {
	if n.kind == scalarNode {
		return spelling.Scalar(n.value)
	}
	var parts []string
	for _, item := range n.items {
		parts = append(parts, item.written())
	}
	for _, p := range n.pairs {
		parts = append(parts, spelling.Scalar(p.key.value)+": "+p.value.written())
	}
	if n.kind == listNode {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
