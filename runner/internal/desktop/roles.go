package desktop

import (
	"strings"

	"github.com/assay/assay/runner/internal/atspi"
)

// roles gives ARIA's name for each of AT-SPI's that has one. The rest only hold others.
var roles = map[string]string{
	"alert": "alertdialog", "article": "article", "block quote": "blockquote", "button": "button", "canvas": "canvas", "caption": "caption",
	"check box": "checkbox", "check menu item": "menuitemcheckbox", "column header": "columnheader", "combo box": "combobox",
	"description term": "term", "description value": "definition", "dialog": "dialog", "drawing area": "canvas", "entry": "textbox",
	"file chooser": "dialog", "form": "form", "frame": "window", "heading": "heading", "icon": "img", "image": "img", "internal frame": "iframe",
	"level bar": "meter", "link": "link", "list": "list", "list box": "listbox", "list item": "listitem", "log": "log", "menu": "menu",
	"menu bar": "menubar", "menu item": "menuitem", "notification": "alert", "page tab": "tab", "page tab list": "tablist",
	"paragraph": "paragraph", "password text": "textbox", "progress bar": "progressbar", "push button": "button", "radio button": "radio",
	"radio menu item": "menuitemradio", "row header": "rowheader", "slider": "slider", "spin button": "spinbutton", "status bar": "status",
	"statusbar": "status", "switch": "switch", "table": "table", "table cell": "cell", "table column header": "columnheader",
	"table row": "row", "table row header": "rowheader", "toggle button": "button", "tool bar": "toolbar", "tool tip": "tooltip",
	"tree": "tree", "tree item": "treeitem", "tree table": "treegrid", "window": "window",
}

// tagRoles are for the elements of a page whose role AT-SPI does not tell apart.
var tagRoles = map[string]string{"fieldset": "group", "details": "group", "optgroup": "group", "option": "option", "hr": "separator", "code": "code", "figure": "figure"}

func roleOf(n *atspi.Node) string {
	written, _, _ := strings.Cut(n.Attributes["xml-roles"], " ")
	switch {
	case written == "image":
		return "img"
	case written != "" && written != "none" && written != "presentation" && written != "generic":
		return written
	case n.Attributes["text-input-type"] == "search":
		return "searchbox"
	case tagRoles[n.Attributes["tag"]] != "":
		return tagRoles[n.Attributes["tag"]]
	case n.Role == "text" && (n.Is(atspi.Editable) || len(n.Children) == 0):
		return "textbox"
	case n.Role == "panel" && n.Name != "" && n.Attributes["tag"] == "":
		return "group"
	}
	return roles[n.Role]
}
