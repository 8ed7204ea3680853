package desktop

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/imagematch"
)

// element is a node of a view, with where it came from.
type element struct {
	*backend.Node
	source *atspi.Node
	parent *element
	// window is the window, or the page, that it is in.
	window *atspi.Node
	inPage bool
	// blockedBy names the dialog that keeps it from taking input, if one does.
	blockedBy string
}

func (e *element) within(ancestor *element) bool {
	for e != nil && e != ancestor {
		e = e.parent
	}
	return e != nil
}

// describer turns a toolkit's tree into the one that every adapter gives.
type describer struct {
	view     *backend.View
	elements map[string]*element
	sources  map[atspi.Ref]*atspi.Node
	// shown says that something other than a window has been found.
	shown bool
}

// describe fills a view's tree in. windows is how many the program has on the screen.
func describe(view *backend.View, tree atspi.Tree, windows int, isPage bool) map[string]*element {
	d := &describer{view: view, elements: map[string]*element{}, sources: map[atspi.Ref]*atspi.Node{}}
	d.index(tree.Windows)
	view.Root = &backend.Node{}
	view.Partial = tree.Partial
	tops := slices.DeleteFunc(tree.Windows, func(n *atspi.Node) bool { return !n.Is(atspi.Showing) })
	if isPage {
		pages, dialogs := pagesIn(tops)
		tops = pages[max(len(pages)-1, 0):]
		if len(pages) > 0 {
			view.URL = tops[0].URL
			view.Title = tops[0].Name
			view.Loading = tops[0].Is(atspi.Busy)
		}
		if len(dialogs) > 0 { // while one is open it is all that the page shows
			tops = dialogs[len(dialogs)-1:]
		}
	} else if len(tops) < windows {
		view.Partial = "a window has no accessibility tree"
	}
	for i, top := range tops {
		outside := &element{window: top}
		for _, later := range tops[i+1:] {
			if later.Is(atspi.Modal) {
				outside.blockedBy = fmt.Sprintf("the dialog %q", later.Name)
			}
		}
		nodes := d.node(top, outside)
		view.Root.Children = append(view.Root.Children, nodes...)
		if isPage && top.Role != webDocument {
			nodes[0].Role = "alertdialog"
		}
	}
	d.labelByPlace()
	if !d.shown {
		view.Partial = ""
		view.Treeless = "the program's accessibility tree is empty"
		if windows == 0 {
			view.Treeless = "the program has no window"
		}
	}
	return d.elements
}

func (d *describer) index(nodes []*atspi.Node) {
	for _, n := range nodes {
		d.sources[n.Ref] = n
		d.index(n.Children)
	}
}

func textOf(n *atspi.Node) string {
	if n.Text == nil {
		return n.Name
	}
	return strings.ReplaceAll(*n.Text, "\ufffc", "")
}

// text returns a run of text, unless it is in a page and is clipped or draws nothing.
func (d *describer) text(n *atspi.Node, holder *element) []*backend.Node {
	text := textOf(n)
	if text == "" {
		return nil
	}
	if holder.inPage && strings.TrimSpace(text) != "" && (d.clipped(n, holder) || d.undrawn(n, holder)) {
		d.view.Hidden += text + " "
		return nil
	}
	d.shown = true
	return []*backend.Node{{Text: text, Box: backend.BoxOf(n.Box)}}
}

// undrawn reports whether there is one colour where text should be, and nothing lies over it.
func (d *describer) undrawn(n *atspi.Node, holder *element) bool {
	if screen := d.view.Screen; !n.Is(atspi.Showing) || !n.Box.In(screen.Rect) || !imagematch.Blank(screen, n.Box) {
		return false
	}
	around := map[*atspi.Node]bool{n: true}
	for e := holder; e != nil; e = e.parent {
		around[e.source] = true
	}
	for _, other := range d.sources {
		if !around[other] && other.Attributes["tag"] != "" && other.Is(atspi.Showing) && n.Box.In(other.Box) {
			return false
		}
	}
	return true
}

var namedByText = strings.Fields("button checkbox radio switch menu menuitem menuitemcheckbox menuitemradio tab link cell columnheader listitem treeitem tooltip status")

func (d *describer) node(n *atspi.Node, parent *element) []*backend.Node {
	inPage := parent.inPage || n.Role == webDocument
	tag := n.Attributes["tag"]
	switch {
	case tag == "::marker", !inPage && !n.Is(atspi.Showing), inPage && !n.Is(atspi.Visible):
		return nil
	case n.Role == "static" && len(n.Children) == 0 && inPage && tag == "":
		return d.text(n, parent)
	}
	e := d.add(n, parent)
	e.inPage = inPage
	e.Block = !strings.HasPrefix(n.Attributes["display"], "inline") && n.Role != "static"
	switch {
	case e.Role == "combobox":
		d.options(n, e)
	case e.ReadOnly && !inPage && !e.Password: // a log or a licence, which cannot be our own typing
		e.Value, e.Children = nil, d.text(n, e)
	case e.Value != nil:
	case len(n.Children) == 0 && (n.Text != nil || n.Role == "label" || !inPage && slices.Contains(namedByText, e.Role)):
		e.Children = d.text(n, e)
	default:
		if !inPage && (e.Role == "" || e.Role == "group") { // toolkits list children in the order that they were added in
			slices.SortStableFunc(n.Children, readingOrder)
		}
		for _, child := range n.Children {
			e.Children = append(e.Children, d.node(child, e)...)
		}
		d.nameBoxes(e.Children)
	}
	if inPage {
		return d.mend(e)
	}
	return []*backend.Node{e.Node}
}

// mend makes up for what a browser leaves out of its tree.
func (d *describer) mend(e *element) []*backend.Node {
	n := e.source
	if e.Role == "iframe" && !n.Is(atspi.Showing) && !slices.ContainsFunc(n.Children, func(page *atspi.Node) bool { return len(page.Children) > 0 }) {
		d.view.Partial = "a frame from another site has no tree until it has been in sight"
	}
	if e.Checked != "" && len(e.Labels) > 0 && len(n.LabelledBy) == 0 && n.Attributes["name-from"] == "related-element" {
		return []*backend.Node{e.Node, {Text: " " + e.Name + " "}} // a box's label, which its name repeats
	}
	return []*backend.Node{e.Node}
}

// nameBoxes finds the cells of a list that are boxes to tick, and names each after the cell next to it.
func (d *describer) nameBoxes(cells []*backend.Node) {
	for i, cell := range cells {
		if e := d.elements[cell.Ref]; cell.Role == "cell" && !e.inPage && e.source.Toggles && i+1 < len(cells) {
			cell.Role = "checkbox"
			cell.Checked = strconv.FormatBool(e.source.Is(atspi.Checked))
			cell.Name = cells[i+1].Name
			cell.Labels = []string{cells[i+1].Name}
		}
	}
}

// clipped reports whether text is cut off by what holds it, so that no scrolling would show it.
func (d *describer) clipped(n *atspi.Node, holder *element) bool {
	for holder.parent.source != nil && !holder.source.Is(atspi.Showing) {
		holder = holder.parent
	}
	room := holder.source.Box
	screen := d.view.Screen.Rect
	return n.Box.Empty() || n.Box.Max.X <= 0 || room.Size() == image.Pt(1, 1) || n.Box.Min.X >= screen.Max.X || !n.Is(atspi.Showing) && n.Box.In(room.Intersect(screen))
}

func readingOrder(a, b *atspi.Node) int {
	if a.Box.Min.Y < b.Box.Max.Y && b.Box.Min.Y < a.Box.Max.Y {
		return cmp.Compare(a.Box.Min.X, b.Box.Min.X)
	}
	return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y)
}

// add makes an element, without its children.
func (d *describer) add(n *atspi.Node, parent *element) *element {
	node := &backend.Node{
		Ref: n.String(), Role: roleOf(n), Box: backend.BoxOf(n.Box), Focused: n.Is(atspi.Focused), Selected: n.Is(atspi.Selected), Expanded: n.Is(atspi.Expanded),
	}
	e := &element{Node: node, source: n, parent: parent, window: parent.window, inPage: parent.inPage, blockedBy: parent.blockedBy}
	d.elements[node.Ref] = e
	if node.Role == "" {
		return e
	}
	d.shown = d.shown || n != e.window
	node.Name = strings.Join(strings.Fields(n.Name), " ")
	node.Disabled = !n.Is(atspi.Sensitive) && n != e.window
	for _, ref := range n.LabelledBy {
		if label := d.sources[ref]; label != nil && !e.inPage {
			node.Name = cmp.Or(node.Name, strings.TrimRight(textOf(label), ": "))
		}
	}
	switch node.Role {
	case "heading":
		node.Level, _ = strconv.Atoi(n.Attributes["level"]) // or it has none
	case "textbox", "searchbox", "spinbutton":
		node.Value = new("")
		node.Password = n.Role == "password text"
		node.ReadOnly = !n.Is(atspi.Editable) && !node.Disabled
		if n.Text != nil {
			*node.Value = textOf(n)
		}
	case "slider", "progressbar", "meter":
		if n.Number != nil {
			node.Value = new(strconv.FormatFloat(*n.Number, 'g', -1, 64))
		}
	case "checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio":
		node.Checked = strconv.FormatBool(n.Is(atspi.Checked))
		if n.Is(atspi.Indeterminate) {
			node.Checked = "mixed"
		}
	}
	if n.Is(atspi.Checked) || n.Is(atspi.Checkable) { // a toggle button, or a cell with a box
		node.Checked = cmp.Or(node.Checked, strconv.FormatBool(n.Is(atspi.Checked)))
	}
	if field := node.Value != nil || node.Checked != "" || node.Role == "combobox"; node.Name != "" && (field || n.Attributes["name-from"] == "attribute") {
		node.Labels = []string{node.Name}
	}
	return e
}

// options gives a drop-down list its options, and the chosen one as its value.
func (d *describer) options(n *atspi.Node, list *element) {
	if list.Value == nil {
		list.Value = new("")
	}
	for _, child := range n.Children {
		switch {
		case child.Role == "menu item" || child.Role == "list item":
			option := d.add(child, list)
			option.Role = "option"
			list.Children = append(list.Children, option.Node)
			if option.Selected || !list.inPage && option.Name == list.source.Name {
				option.Selected = true
				*list.Value = option.Name
			}
		case child.Is(atspi.Editable):
			*list.Value = textOf(child)
		default:
			d.options(child, list)
		}
	}
	if n == list.source && !list.inPage && list.Name == *list.Value { // GTK names it after its choice
		list.Name = ""
		list.Labels = nil
	}
}

// labelByPlace names each field that has no name after the label that is to its left, or else just above it.
func (d *describer) labelByPlace() {
	const farthestAbove = 24
	for _, field := range d.elements {
		if field.inPage || field.Name != "" || field.Value == nil {
			continue
		}
		var best *atspi.Node
		box := field.source.Box
		least := 0
		for _, other := range d.elements {
			var distance int
			at := other.source.Box
			switch {
			case other.source.Role != "label" || other.window != field.window:
				continue
			case at.Max.X <= box.Min.X && at.Min.Y < box.Max.Y && box.Min.Y < at.Max.Y:
				distance = box.Min.X - at.Max.X
			case at.Max.Y <= box.Min.Y && box.Min.Y-at.Max.Y <= farthestAbove && at.Min.X < box.Max.X && box.Min.X < at.Max.X:
				distance = d.view.Screen.Rect.Dx() + box.Min.Y - at.Max.Y
			default:
				continue
			}
			if best == nil || distance < least || distance == least && readingOrder(other.source, best) < 0 {
				best = other.source
				least = distance
			}
		}
		if best != nil {
			field.Name = strings.TrimRight(strings.Join(strings.Fields(textOf(best)), " "), ": ")
			field.Labels = []string{field.Name}
		}
	}
}
