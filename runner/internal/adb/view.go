package adb

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/imagematch"
)

// widget is a node of what uiautomator dumps.
type widget struct {
	Text        string   `xml:"text,attr"`
	Class       string   `xml:"class,attr"`
	Description string   `xml:"content-desc,attr"`
	Hint        *string  `xml:"hint,attr"`
	Bounds      string   `xml:"bounds,attr"`
	Enabled     string   `xml:"enabled,attr"`
	Checkable   bool     `xml:"checkable,attr"`
	Checked     bool     `xml:"checked,attr"`
	Clickable   bool     `xml:"clickable,attr"`
	Focused     bool     `xml:"focused,attr"`
	Selected    bool     `xml:"selected,attr"`
	Password    bool     `xml:"password,attr"`
	Children    []widget `xml:"node"`
}

// roles go by the end of a class's name, the first that fits.
var roles = [][2]string{
	{"EditText", "textbox"}, {"AutoCompleteTextView", "textbox"}, {"CheckBox", "checkbox"}, {"RadioButton", "radio"}, {"Switch", "switch"},
	{"ToggleButton", "switch"}, {"Button", "button"}, {"Spinner", "combobox"}, {"SeekBar", "slider"}, {"ProgressBar", "progressbar"},
	{"ImageView", "img"}, {"ListView", "list"}, {"RecyclerView", "list"}, {"SurfaceView", "canvas"},
}

func (w *widget) role() string {
	for _, r := range roles {
		if strings.HasSuffix(w.Class, r[0]) && (r[1] != "img" || !w.Clickable) {
			return r[1]
		}
	}
	switch {
	case w.Checkable:
		return "checkbox"
	case w.Clickable:
		return "button"
	}
	return ""
}

func (w *widget) allText() string {
	words := []string{cmp.Or(w.Text, w.Description)}
	for i := range w.Children {
		words = append(words, w.Children[i].allText())
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// node returns nil for a widget that has no room on the screen. A ref is a widget's place in the tree.
func (d *device) node(w *widget, ref string) *backend.Node {
	var r image.Rectangle
	if _, err := fmt.Sscanf(w.Bounds, "[%d,%d][%d,%d]", &r.Min.X, &r.Min.Y, &r.Max.X, &r.Max.Y); err != nil || r.Empty() {
		return nil
	}
	n := &backend.Node{Ref: ref, Role: w.role(), Block: true, Box: backend.BoxOf(r), Disabled: w.Enabled == "false", Focused: w.Focused, Selected: w.Selected}
	d.nodes[ref] = n
	switch n.Role {
	case "textbox": // an empty one gives its hint as its text
		hint := *cmp.Or(w.Hint, new(""))
		n.Name = cmp.Or(w.Description, hint)
		n.MayBeHint = w.Hint == nil && w.Text != "" // older systems do not tell the hint
		n.Password = w.Password
		n.Value = new(w.Text)
		if w.Text == hint {
			*n.Value = ""
		}
	case "button", "checkbox", "radio", "switch":
		n.Name = cmp.Or(w.Description, w.allText())
	case "":
	default:
		n.Name = w.Description
	}
	if w.Checkable {
		n.Checked = strconv.FormatBool(w.Checked)
	}
	if n.Name != "" && (n.Value != nil || w.Checkable) {
		n.Labels = []string{n.Name}
	}
	if w.Text != "" && n.Value == nil {
		n.Children = []*backend.Node{{Text: w.Text, Box: n.Box}}
	}
	for i := range w.Children {
		if child := d.node(&w.Children[i], fmt.Sprint(ref, ".", i)); child != nil {
			n.Children = append(n.Children, child)
		}
	}
	return n
}

func says(n *backend.Node) bool {
	return n.Text != "" || n.Name != "" || n.Value != nil || slices.ContainsFunc(n.Children, says)
}

func (d *device) Observe(ctx context.Context, _ []string) (*backend.View, error) {
	view := &backend.View{Root: &backend.Node{}}
	data, err := d.Picture(ctx)
	if err == nil {
		view.Screen, err = imagematch.Decode(data)
	}
	if err != nil {
		return nil, asLost(err)
	}
	d.nodes = map[string]*backend.Node{}
	d.bounds = backend.BoxOf(view.Screen.Rect)
	dump, err := d.run(ctx, "exec-out", "uiautomator", "dump", "/dev/tty")
	if errors.Is(err, backend.ErrLost) || errors.Is(err, context.Canceled) {
		return nil, err
	}
	var hierarchy widget
	if start := bytes.Index(dump, []byte("<hierarchy")); start < 0 || xml.Unmarshal(dump[start:], &hierarchy) != nil {
		view.Treeless = fmt.Sprintf("uiautomator gave no tree: %.200s", cmp.Or(string(bytes.TrimSpace(dump)), fmt.Sprint(err)))
		return view, nil //nolint:nilerr // the view says so
	}
	for i := range hierarchy.Children {
		if n := d.node(&hierarchy.Children[i], strconv.Itoa(i)); n != nil {
			view.Root.Children = append(view.Root.Children, n)
		}
	}
	if !says(view.Root) {
		view.Root = &backend.Node{}
		view.Treeless = "the app's view tree says nothing"
	}
	return view, nil
}

func asLost(err error) error {
	if errors.Is(err, backend.ErrLost) || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w: the device does not send its screen: %v", backend.ErrLost, err) //nolint:errorlint // its deadline is no interrupt
}

// Picture passes over the warning that a device with several displays prints first.
func (d *device) Picture(ctx context.Context) ([]byte, error) {
	data, err := d.run(ctx, "exec-out", "screencap", "-p")
	return data[max(bytes.Index(data, []byte("\x89PNG")), 0):], err
}

func (d *device) Reach(_ context.Context, ref string) (backend.Reach, error) {
	n := d.nodes[ref]
	if n == nil {
		return backend.Reach{}, backend.ErrStale
	}
	return backend.Reach{Spot: backend.Spot{Ref: ref, X: n.Box.X + n.Box.W/2, Y: n.Box.Y + n.Box.H/2}}, nil
}
