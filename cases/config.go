package cases

import (
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/spelling"
)

// ConfigName is the file that holds a project's defaults and marks its root.
const ConfigName = "assay.yaml"

// config is what assay.yaml holds.
type config struct {
	build    []Task
	plugins  []Plugin
	defaults *node
}

var configTable = table[config]{what: ConfigName, fields: []field[config]{
	custom(Key{"build", "command", "Run once per run, from the root, in the caller's environment. What it puts in `$ASSAY_BIN` comes first on the cases' PATH."}, func(d *decoder, n *node, c *config) {
		// A list of plain words is one command's arguments.
		several := slices.ContainsFunc(n.items, func(item *node) bool { return item.kind != scalarNode }) ||
			len(n.items) > 0 && strings.Contains(n.items[0].value, " ")
		if several {
			c.build = listOf((*decoder).task)(d, n)
		} else {
			c.build = []Task{d.task(n)}
		}
	}),
	bind("backends", "map of names to commands", "Plug-ins, each run from the root in the caller's environment. A case names one as its adapter.", (*decoder).plugins, func(c *config) *[]Plugin { return &c.plugins }),
	custom(Key{"defaults", "map", "Any key of a case but `id` and `steps`. These keys may also stand at the top of the file."}, func(d *decoder, n *node, c *config) {
		if d.entries(n, "a map of defaults") != nil {
			c.defaults = n.over(c.defaults)
		}
	}),
}}

func readConfig(path string, problems *Problems) config {
	docs, found := readFound(path)
	*problems = append(*problems, found...)
	return configOf(docs, problems)
}

func configOf(docs []*node, problems *Problems) config {
	d := &decoder{problems: problems, holes: []string{"root", "bin"}}
	if len(docs) > 1 {
		d.fail(docs[1], "cases go in files named *"+Suffix, "%s holds one document", ConfigName)
	}
	if len(docs) == 0 || d.entries(docs[0], "a map of defaults") == nil {
		return config{}
	}
	doc := withoutExtensions(docs[0])
	for _, p := range doc.pairs {
		if known := slices.Concat(configTable.names(), caseTable.names()); !slices.Contains(known, p.key.value) {
			if hint := spelling.Suggest(p.key.value, known); hint != "" {
				d.fail(p.key, hint, "unknown key %q in %s", p.key.value, ConfigName)
				doc = doc.without(p.key.value)
			}
		}
	}
	c := config{defaults: doc.without(configTable.names()...)}
	configTable.read(d, doc.without(c.defaults.keys()...), &c)
	for _, p := range c.defaults.pairs {
		if p.key.value == "id" || p.key.value == "steps" {
			d.fail(p.key, "put it in a case; shared steps go under flows", "%s cannot have a default", p.key.value)
		}
	}
	c.defaults = c.defaults.without("id", "steps")

	// A default that every case replaces must be right all the same.
	lenient := &decoder{problems: problems, lenient: true}
	lenient.readCase(c.defaults, "")
	checkFlows(c.defaults.get("flows"), problems, newAllowance())
	return c
}

// withoutExtensions drops the keys that start with "x-", which are a place to
// keep anchors.
func withoutExtensions(doc *node) *node {
	extensions := slices.DeleteFunc(doc.keys(), func(key string) bool { return !strings.HasPrefix(key, "x-") })
	if len(extensions) == 0 {
		return doc
	}
	return doc.without(extensions...)
}
