// Package atspi reads the accessibility tree of the programs on a bus.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

// Bus is a connection to an accessibility bus.
type Bus struct {
	conn *dbus.Conn
	// Address is what programs need to join it.
	Address string
}

// Connect asks a session bus for its accessibility bus, which starts that.
func Connect(ctx context.Context, session string) (*Bus, error) {
	conn, err := dbus.Connect(session)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	b := &Bus{}
	if err := conn.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&b.Address); err != nil {
		return nil, err
	}
	if b.conn, err = dbus.Connect(b.Address); err != nil {
		return nil, err
	}
	if _, err = b.children(ctx, registry); err != nil { // which starts the registry
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close ends the connection.
func (b *Bus) Close() error { return b.conn.Close() }

// Connected reports whether the bus is still there.
func (b *Bus) Connected() bool { return b.conn.Connected() }

// Ref names an element.
type Ref struct {
	Program string
	Path    dbus.ObjectPath
}

func (r Ref) String() string { return r.Program + string(r.Path) }

var registry = Ref{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}

// State is one bit of an element's states.
type State uint

// The states that assay reads, as AT-SPI numbers them.
const (
	Busy          State = 3
	Checked       State = 4
	Editable      State = 7
	Expanded      State = 10
	Focused       State = 12
	Modal         State = 16
	Pressed       State = 20
	Selected      State = 23
	Sensitive     State = 24
	Showing       State = 25
	Visible       State = 30
	Indeterminate State = 32
	Checkable     State = 41
	ReadOnly      State = 43
)

// Node is an element as its toolkit tells it.
type Node struct {
	Ref
	// Role is AT-SPI's name for it, such as "push button".
	Role, Name string
	states     uint64
	Attributes map[string]string
	// Box is on the screen, or for GTK 4 in its window. It is empty if the element has no place.
	Box image.Rectangle
	// Text is nil for an element that holds none. A child stands in it as U+FFFC.
	Text *string
	// Number is set for a slider and the like.
	Number     *float64
	LabelledBy []Ref
	// Toggles says that it is a cell which a click ticks.
	Toggles bool
	// MayBeHidden says that it is only taken to be showing. Early versions of GTK 4 say that of windows alone.
	MayBeHidden bool
	// URL is set for a document.
	URL      string
	Children []*Node
}

// Is reports whether the element is in a state.
func (n *Node) Is(s State) bool { return n.states&(1<<s) != 0 }

const prefix = "org.a11y.atspi."

func (b *Bus) call(ctx context.Context, r Ref, method string, args ...any) *dbus.Call {
	return b.conn.Object(r.Program, r.Path).CallWithContext(ctx, prefix+method, 0, args...)
}

func (b *Bus) property(ctx context.Context, r Ref, owner, name string) *dbus.Call {
	return b.conn.Object(r.Program, r.Path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, prefix+owner, name)
}

func (b *Bus) children(ctx context.Context, r Ref) (refs []Ref, err error) {
	return refs, b.call(ctx, r, "Accessible.GetChildren").Store(&refs)
}

// Tree is all that could be read at one time.
type Tree struct {
	// Windows are the children of every program.
	Windows []*Node
	// Partial says why some of it is missing, if any is.
	Partial string
}

// walk is one reading of the tree.
type walk struct {
	*Bus
	enter   func(*Node) bool
	nodes   atomic.Int64
	calling chan struct{}
	partial atomic.Pointer[string]
}

// Read reads the elements that enter accepts, which is given each with only its role and states.
// The error is ctx's or the bus's.
func (b *Bus) Read(ctx context.Context, enter func(*Node) bool) (Tree, error) {
	const atOnce = 32
	w := &walk{Bus: b, enter: enter, calling: make(chan struct{}, atOnce)}
	programs, err := b.children(ctx, registry)
	var tree Tree
	for _, program := range programs {
		windows, err := b.children(ctx, program)
		w.note(err)
		tree.Windows = append(tree.Windows, w.all(ctx, windows, 0)...)
	}
	if why := w.partial.Load(); why != nil {
		tree.Partial = *why
	}
	return tree, errors.Join(err, ctx.Err())
}

func (w *walk) note(err error) {
	if err != nil {
		w.partial.CompareAndSwap(nil, new("part of the tree could not be read: "+err.Error()))
	}
}

func (w *walk) all(ctx context.Context, refs []Ref, depth int) []*Node {
	const mostNodes, deepest = 10_000, 200
	if depth > deepest || w.nodes.Add(int64(len(refs))) > mostNodes {
		w.note(fmt.Errorf("it has over %d elements, or %d levels", mostNodes, deepest))
		return nil
	}
	nodes := make([]*Node, len(refs))
	var readers sync.WaitGroup
	for i, ref := range refs {
		readers.Go(func() {
			w.calling <- struct{}{}
			n, children, err := w.node(ctx, ref)
			<-w.calling
			w.note(err)
			if err == nil && n != nil {
				nodes[i] = n
				n.Children = w.all(ctx, children, depth+1)
			}
		})
	}
	readers.Wait()
	return slices.DeleteFunc(nodes, func(n *Node) bool { return n == nil })
}

// Glance reads only an element's role and states.
func (b *Bus) Glance(ctx context.Context, r Ref) (*Node, error) {
	n := &Node{Ref: r}
	var states []uint32
	err := errors.Join(b.call(ctx, r, "Accessible.GetState").Store(&states), b.call(ctx, r, "Accessible.GetRoleName").Store(&n.Role))
	for i, word := range states[:min(len(states), 2)] {
		n.states |= uint64(word) << (32 * i)
	}
	return n, err
}

func (w *walk) node(ctx context.Context, r Ref) (n *Node, children []Ref, err error) {
	const labelledBy = 2
	if r.Path == "/org/a11y/atspi/null" {
		return nil, nil, nil
	}
	if n, err = w.Glance(ctx, r); err != nil {
		return nil, nil, err
	}
	if !w.enter(n) {
		return nil, nil, nil
	}
	var offers []string
	var relations []struct {
		Kind    uint32
		Targets []Ref
	}
	children, err = w.children(ctx, r)
	err = errors.Join(err, w.property(ctx, r, "Accessible", "Name").Store(&n.Name), w.call(ctx, r, "Accessible.GetInterfaces").Store(&offers),
		w.call(ctx, r, "Accessible.GetAttributes").Store(&n.Attributes), w.call(ctx, r, "Accessible.GetRelationSet").Store(&relations))
	if n.IsGTK4() {
		err = errors.Join(err, w.mendGTK4(ctx, n))
	}
	for _, relation := range relations {
		if relation.Kind == labelledBy {
			n.LabelledBy = relation.Targets
		}
	}
	for _, offer := range offers {
		switch offer {
		case prefix + "Component":
			var box struct{ X, Y, W, H int32 }
			if w.call(ctx, r, "Component.GetExtents", n.coordinates()).Store(&box) == nil && box.W > 0 && box.H > 0 {
				n.Box = image.Rect(0, 0, int(box.W), int(box.H)).Add(image.Pt(int(box.X), int(box.Y)))
			}
		case prefix + "Text":
			n.Text = new(string)
			err = errors.Join(err, w.readText(ctx, n))
		case prefix + "Value":
			n.Number = new(float64)
			err = errors.Join(err, w.property(ctx, r, "Value", "CurrentValue").Store(n.Number))
		case prefix + "Action":
			first := ""
			n.Toggles = n.Role == "table cell" && w.call(ctx, r, "Action.GetName", int32(0)).Store(&first) == nil && first == "toggle"
		case prefix + "Document":
			_ = w.call(ctx, r, "Document.GetAttributeValue", "URI").Store(&n.URL) // only a browser has one
		}
	}
	return n, children, err
}

func (w *walk) readText(ctx context.Context, n *Node) error {
	end := int32(-1)
	if n.IsGTK4() { // early versions do not take that for the end
		if err := w.property(ctx, n.Ref, "Text", "CharacterCount").Store(&end); err != nil {
			return err
		}
	}
	return w.call(ctx, n.Ref, "Text.GetText", int32(0), end).Store(n.Text)
}

// Edge is where in its window an element is scrolled to.
type Edge uint32

// The edges.
const (
	Top      Edge = 2
	Bottom   Edge = 3
	Anywhere Edge = 6
)

// ScrollTo asks for an element to be brought into sight. Not every toolkit can.
func (b *Bus) ScrollTo(ctx context.Context, r Ref, edge Edge) {
	b.call(ctx, r, "Component.ScrollTo", uint32(edge))
}

// At returns the innermost element at a point of the screen, from one that holds it.
func (b *Bus) At(ctx context.Context, within Ref, p image.Point) Ref {
	const deepest = 50
	for range deepest {
		var inner Ref
		err := b.call(ctx, within, "Component.GetAccessibleAtPoint", int32(p.X), int32(p.Y), uint32(0)).Store(&inner)
		if err != nil || inner == within || inner.Path == "/org/a11y/atspi/null" {
			break
		}
		within = inner
	}
	return within
}
