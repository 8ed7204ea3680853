package cases

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// modelFields are a case's keys for its act and judge steps.
var modelFields = []field[Case]{
	bind("model", "map", "The model for `act` and `judge` steps.", (*decoder).model, func(c *Case) *Model { return &c.Model }),
	custom(Key{"budget", "map", "Bounds each `act` step, and each session of `assay mcp`."}, func(d *decoder, n *node, c *Case) { budgetTable.read(d, n, &c.Budget) }),
	bind("vocabulary", "map", "The program's words and keys, with what each means, for the model.", (*decoder).glossary, func(c *Case) *[]Setting { return &c.Vocabulary }),
	bind("tools", "map", "Commands, by name, that an `act` step may let the model run.", (*decoder).toolList, func(c *Case) *[]Tool { return &c.Tools }),
}

var modelTable = table[Model]{what: "a model", fields: []field[Model]{
	bind("provider", "anthropic, openai or command", "Its wire format. Local servers mostly speak `openai`. With `command` this may be left out.", oneOf("provider", Anthropic, OpenAI, Stdio), func(m *Model) *Provider { return &m.Provider }),
	bind("name", "text", "The model, as its provider names it.", (*decoder).word, func(m *Model) *string { return &m.Name }),
	bind("endpoint", "address", "The base address. The default is `$ANTHROPIC_BASE_URL` or `$OPENAI_BASE_URL`, and then the provider's own.", (*decoder).baseAddress, func(m *Model) *string { return &m.Endpoint }),
	bind("key_env", "name", "The variable that holds the key. The default is `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`.", (*decoder).keyVariable, func(m *Model) *string { return &m.KeyEnv }),
	custom(Key{"command", "command", "Run from the root, in the caller's environment, once for each call."}, func(d *decoder, n *node, m *Model) {
		outside := *d
		outside.holes = []string{"root", "dir", "bin"}
		m.Command = outside.command(n)
	}),
}, instead: map[string]string{
	"key": keyInEnv, "api_key": keyInEnv, "token": keyInEnv, "model": "write name", "url": "write endpoint", "base_url": "write endpoint", "run": "write command",
}}

const keyInEnv = "a key never goes in a file; name its variable with key_env"

var budgetTable = table[Budget]{what: "a budget", fields: []field[Budget]{
	bind("actions", "number", "The most actions. The default is 25.", between(1, maxSide), func(b *Budget) *int { return &b.Actions }),
	bind("calls", "number", "The most calls to the model. The default is 25.", between(1, maxSide), func(b *Budget) *int { return &b.Calls }),
	bind("time", "duration", "The longest that it may take. The default is 120s.", (*decoder).duration, func(b *Budget) *time.Duration { return &b.Time }),
}, instead: map[string]string{"timeout": "write time", "steps": "write actions"}}

var toolTable = table[Tool]{what: "a tool", fields: []field[Tool]{
	bind("about", "text", "What it does, for the model.", (*decoder).word, func(t *Tool) *string { return &t.About }),
	custom(Key{"args", "map", "Its arguments, with what each is. The command has them as `${{ args.NAME }}`, each one word."}, func(d *decoder, n *node, t *Tool) {
		for _, p := range d.entries(n, "a map of names to what they are") {
			t.Args = append(t.Args, Setting{d.name(p.key), d.word(p.value)})
		}
	}),
	custom(Key{"run", "command", "Run as a `run` step is."}, func(d *decoder, n *node, t *Tool) {
		inner := *d
		inner.holes = slices.Clone(d.holes)
		for _, arg := range t.Args {
			inner.holes = append(inner.holes, "args."+arg.Name)
		}
		t.Command = inner.command(n)
	}),
}, instead: map[string]string{"command": "write run", "description": "write about", "params": "write args"}}

func (d *decoder) model(n *node) Model {
	var m Model
	if n.kind != mapNode {
		d.fail(n, "write model: {provider: …, name: …}", "expected a map for a model, found %s", n.describe())
		return m
	}
	if !modelTable.read(d, n, &m) || d.lenient {
		return m
	}
	if !n.has("provider") && n.has("command") {
		m.Provider = Stdio
	}
	if m.Provider == Stdio {
		modelTable.need(d, n, "command")
	} else {
		modelTable.need(d, n, "provider", "name")
	}
	return m
}

func (d *decoder) baseAddress(n *node) string {
	return parse(d, n, "an address", "start it with http:// or https://", func(s string) (string, bool) {
		u, err := url.Parse(s)
		return s, err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
	})
}

// keyVariable does not repeat a wrong value, which may be the key itself.
func (d *decoder) keyVariable(n *node) string {
	name := d.word(n)
	if name != "" && (!nameRule.MatchString(name) || strings.Contains(name, "-")) {
		d.fail(n, keyInEnv, "expected a variable's name")
	}
	return name
}

func (d *decoder) glossary(n *node) (terms []Setting) {
	for _, p := range d.entries(n, "a map of words to what they mean") {
		terms = append(terms, Setting{d.word(p.key), d.word(p.value)})
	}
	return terms
}

func (d *decoder) toolList(n *node) (tools []Tool) {
	d.tools = n
	for _, p := range d.entries(n, "a map of names to tools") {
		t := Tool{Name: d.name(p.key)}
		if toolTable.read(d, p.value, &t) {
			toolTable.need(d, p.value, "about", "run")
		}
		tools = append(tools, t)
	}
	return tools
}

// listed reads the name of one of the case's secrets or tools.
func (d *decoder) listed(n *node, what string) string {
	name := d.word(n)
	if known := d.tools.has(name) && what == "tool" || slices.Contains(d.holes, what+"s."+name); !known && name != "" && !d.lenient {
		d.fail(n, "list it under the case's "+what+"s", "the case has no %s %q", what, name)
	}
	return name
}

// params lists the case's parameters that are plain text.
func (d *decoder) params(n *node) (all []Setting) {
	quiet := *d
	quiet.problems = new(Problems) // a mistake is noted where the parameter is used
	for _, key := range n.keys() {
		if value := d.resolve(n.get(key)); value.kind == scalarNode {
			if t := quiet.maybeText(value); t.firstHole() == "" {
				all = append(all, Setting{key, t.String()})
			}
		}
	}
	return all
}
