package cases

import (
	"os"
	"path/filepath"
	"slices"
)

// This file reads the defaults that the cases of a file, or of a folder, share.

// sharedName is the file whose defaults are those of its folder, and of the folders in that.
const sharedName = "defaults" + Suffix

type sharedDefaults struct {
	node *node
	// files are the folders' files that have a part in them, and problems the mistakes in those.
	files    []string
	problems Problems
	broken   bool
}

// with returns the defaults with some nearer ones laid over them.
func (s sharedDefaults) with(nearer *node, sound bool) sharedDefaults {
	s.node = nearer.onto(s.node)
	s.broken = s.broken || !sound
	return s
}

// onto is over, but that set-up adds up: the shared commands come first, and for cleanup last.
func (n *node) onto(shared *node) *node {
	out := n.over(shared)
	if shared == nil {
		return out
	}
	items := func(list *node) []*node {
		if list.kind == listNode || list.empty() {
			return list.items
		}
		return []*node{list}
	}
	for i, p := range out.pairs {
		own, theirs := n.get(p.key.value), shared.get(p.key.value)
		switch {
		case own == nil || theirs == nil:
		case p.key.value == "setup":
			out.pairs[i].value = &node{kind: listNode, pos: own.pos, items: slices.Concat(items(theirs), items(own))}
		case p.key.value == "cleanup":
			out.pairs[i].value = &node{kind: listNode, pos: own.pos, items: slices.Concat(items(own), items(theirs))}
		}
	}
	return out
}

// sharedDefaults reads a document of defaults, which has that index in its file.
func (d *decoder) sharedDefaults(doc *node, index int) (defaults *node, sound bool) {
	mistakes := len(*d.problems)
	if index > 0 || len(doc.pairs) > 1 {
		d.fail(doc, "put a line of --- after it", "defaults stands alone, in the first document of its file")
	}
	defaults = &node{kind: mapNode, pos: doc.pos, pairs: d.entries(doc.get("defaults"), "a map of defaults")}
	if defaults.has("id", "steps") {
		d.fail(doc, "put it in a case; shared steps go under flows", "id and steps cannot have a default")
	}
	defaults = defaults.without("id", "steps")
	(&decoder{problems: d.problems, lenient: true}).readCase(defaults, "")
	defaults.markShared()
	return defaults, len(*d.problems) == mistakes
}

func (n *node) markShared() {
	n.shared = true
	for _, p := range n.pairs {
		p.key.markShared()
		p.value.markShared()
	}
}

// folderDefaults returns what a folder's cases share, from the root down.
func (p *Project) folderDefaults(dir string) (s sharedDefaults) {
	if p.shared == nil || !filepath.IsLocal(p.Rel(dir)) {
		return s
	}
	if known, ok := p.shared.Load(dir); ok {
		s, _ = known.(sharedDefaults)
		return s
	}
	if dir != p.Root {
		s = p.folderDefaults(filepath.Dir(dir))
	}
	path := filepath.Join(dir, sharedName)
	if _, err := os.Stat(path); err == nil {
		docs, problems := readFound(path)
		s.broken = s.broken || len(problems) > 0
		if len(docs) > 0 && docs[0].has("defaults") {
			s = s.with((&decoder{problems: &problems}).sharedDefaults(withoutExtensions(docs[0]), 0))
			s.files = append(slices.Clone(s.files), path)
		}
		s.problems = slices.Concat(s.problems, problems)
	}
	p.shared.Store(dir, s)
	return s
}
