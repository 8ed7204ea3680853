package cases

import (
	"os"
	"path/filepath"
	"strings"
)

var deviceFields = []field[Session]{
	bind("display", "name", "An X display that is already there, such as `:0`, for the `desktop` adapter to use in place of its own.", (*decoder).text, func(s *Session) *Text { return &s.Display }),
	bind("password", "text", "The VNC password of the machine at `endpoint`. Give it as a secret.", (*decoder).text, func(s *Session) *Text { return &s.Password }),
	bind("device", "serial", "The Android device. The default is `$ANDROID_SERIAL`, or the only one.", (*decoder).text, func(s *Session) *Text { return &s.Device }),
	bind("app", "package, or package/activity", "The app to start anew on that device, and to stop afterwards.", (*decoder).text, func(s *Session) *Text { return &s.App }),
}

// imageFile reads the path of a template.
func (d *decoder) imageFile(n *node) string {
	path, ok := d.constant(n, "a PNG file")
	if ok && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(n.pos.File), path)
	}
	if info, err := os.Stat(path); ok && (err != nil || !info.Mode().IsRegular()) {
		d.fail(n, "the path starts from this file's folder", "there is no file %q", n.value)
	}
	return path
}

// subject works out what a trigger's target is. A key that only one adapter has names that adapter,
// unless it is just a default.
func (d *decoder) subject(n *node, c *Case) {
	t := &c.Trigger
	own := func(key string) bool { return n.has(key) && n.get(key).pos.File == c.Pos.File && !n.get(key).shared }
	for _, sign := range [][2]string{{"display", "desktop"}, {"app", "adb"}, {"device", "adb"}, {"password", "vnc"}} {
		if key, adapter := sign[0], sign[1]; own(key) && t.Adapter == "" {
			t.Adapter, t.AdapterPos = adapter, n.get(key).pos
		} else if own(key) && t.Adapter != adapter && !d.lenient {
			d.fail(n.get(key), "", "%s goes only with the %s adapter", key, adapter)
		}
	}
	if t.Adapter == "" && own("endpoint") && strings.HasPrefix(t.Session.Endpoint.String(), "vnc://") {
		t.Adapter, t.AdapterPos = "vnc", n.get("endpoint").pos
	}
	switch {
	case n.has("url"):
		t.Subject = APage
	case n.has("run") && t.Adapter == "desktop":
		t.Subject = AWindow
	case n.has("run", "pane"):
	case t.Adapter == "adb":
		t.Subject = ADevice
	case t.Adapter == "vnc":
		if t.Subject = AMachine; !n.has("endpoint") && !d.lenient {
			d.fail(n, "write endpoint: HOST:PORT", "the vnc adapter needs trigger.endpoint")
		}
	case n.has("tab") || own("endpoint"): // an endpoint alone means an app's only window
		t.Subject = APage
	}
}
