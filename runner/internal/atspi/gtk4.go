package atspi

import "context"

// IsGTK4 reports whether the element is one of GTK 4's. GTK 3 writes its name in small letters.
func (n *Node) IsGTK4() bool { return n.Attributes["toolkit"] == "GTK" }

// coordinates returns the kind to ask for. GTK 4 does not know where on the screen its windows are.
func (n *Node) coordinates() uint32 {
	const onScreen, inWindow = 0, 1
	if n.IsGTK4() {
		return inWindow
	}
	return onScreen
}

// gtk4Roles are the names that GTK 4 gives in place of AT-SPI's.
var gtk4Roles = map[string]string{
	"text box": "text", "checkbox": "check box", "radio": "radio button", "group": "panel", "generic": "panel",
	"img": "image", "tab": "page tab", "tab list": "page tab list", "search box": "entry", "cell": "table cell",
	"grid cell": "table cell", "row": "table row", "alert dialog": "alert", "meter": "level bar",
	"menu item checkbox": "check menu item", "menu item radio": "radio menu item", "application": "frame",
}

func (w *walk) mendGTK4(ctx context.Context, n *Node) error {
	const passwordText = 40
	var number uint32
	err := w.call(ctx, n.Ref, "Accessible.GetRole").Store(&number)
	if usual := gtk4Roles[n.Role]; usual != "" {
		n.Role = usual
	}
	if number == passwordText {
		n.Role = "password text"
	}
	if n.Is(Visible) && !n.Is(Showing) {
		n.states |= 1 << Showing
		n.MayBeHidden = true
	}
	return err
}
