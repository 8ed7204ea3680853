package surface

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/runner/backend"
)

// Mask hides what varies. One of its fields is set.
type Mask struct {
	Element Query
	Pattern *regexp.Regexp
	Word    string
	// Area is hidden in pictures.
	Area image.Rectangle
}

// Masked stands in an outline for all that is inside a masked element.
const Masked = "[masked]"

// Outline writes the tree as text: a line for each element that has a role, and for the text
// between them. It leaves out what differs between adapters, such as places and the focus.
//
//	heading "Notes" level=1
//	textbox "Title" value="buy milk"
//	list
//	  listitem: call Ada
func (r *Reading) Outline() string { return r.outline(r.Root, nil) }

func (r *Reading) outline(root *backend.Node, masks []Mask) string {
	if root == nil {
		return ""
	}
	return r.outliner(masks).write(root)
}

func (r *Reading) outliner(masks []Mask) outliner {
	o := outliner{hidden: map[*backend.Node]bool{}}
	for _, m := range masks {
		if m.Element.IsElement() {
			for _, e := range pick(r.all(m.Element, false), m.Element.Nth) {
				o.hidden[e.Node] = true
			}
		}
	}
	return o
}

func (o outliner) write(root *backend.Node) string {
	var b strings.Builder
	for _, line := range o.lines([]*backend.Node{root}) {
		b.WriteString(line + "\n")
	}
	return b.String()
}

type outliner struct {
	hidden      map[*backend.Node]bool
	formerNames bool
}

const textLine = "text: "

func (o outliner) lines(nodes []*backend.Node) []string {
	var lines []string
	var text strings.Builder
	flush := func() {
		for line := range strings.Lines(text.String()) {
			line = squeeze(line)
			if line != "" {
				lines = append(lines, textLine+line)
			}
		}
		text.Reset()
	}
	var visit func(n *backend.Node)
	visit = func(n *backend.Node) {
		if n.Block || n.Role != "" {
			flush()
			defer flush()
		}
		switch {
		case o.hidden[n] && n.Role != "":
			lines = append(lines, n.Role+": "+Masked)
		case o.hidden[n]:
			text.WriteString(Masked)
		case n.Role != "":
			lines = append(lines, o.entry(n)...)
		default:
			text.WriteString(n.Text)
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	for _, n := range nodes {
		visit(n)
	}
	flush()
	return lines
}

// holders are the roles that are nothing without contents. Only layout can tell that an empty
// one does not show.
var holders = strings.Fields("alert banner contentinfo form group list listitem log main navigation paragraph region status table")

func (o outliner) entry(n *backend.Node) []string {
	inner := o.lines(n.Children)
	shown := *n
	if o.formerNames && n.FormerName != nil {
		shown.Name = *n.FormerName
	}
	// A name that is made of the contents would only repeat them, and give a masked part away.
	if len(inner) > 0 && (n.Role == "row" || o.hidesPartOf(n) && len(n.Labels) == 0) {
		shown.Name = ""
	}
	head := heading(&shown)
	switch {
	case len(inner) == 0 && slices.Contains(holders, n.Role):
		return nil
	case len(inner) == 0 || len(inner) == 1 && inner[0] == textLine+shown.Name:
		return []string{head}
	case len(inner) == 1 && strings.HasPrefix(inner[0], textLine):
		return []string{head + ": " + inner[0][len(textLine):]}
	}
	for i := range inner {
		inner[i] = "  " + inner[i]
	}
	return append([]string{head}, inner...)
}

func (o outliner) hidesPartOf(n *backend.Node) bool {
	return len(o.hidden) > 0 && n.Name != "" && o.hides(n)
}

func (o outliner) hides(n *backend.Node) bool {
	return o.hidden[n] || slices.ContainsFunc(n.Children, o.hides)
}

func heading(n *backend.Node) string {
	words := []string{n.Role}
	add := func(so bool, format string, args ...any) {
		if so {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(n.Name != "", "%q", n.Name)
	add(n.Level > 0, "level=%d", n.Level)
	if n.Value != nil && *n.Value != "" {
		add(n.Password, "value=hidden")
		add(!n.Password, "value=%q", *n.Value)
	}
	add(n.Checked == "true", "checked")
	add(n.Checked == "mixed", "mixed")
	add(n.Selected, "selected")
	add(n.Expanded, "expanded")
	add(n.Disabled, "disabled")
	add(n.ReadOnly, "readonly")
	return strings.Join(words, " ")
}
