package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// What a page gets unless its case says otherwise.
const (
	defaultLocale   = "en-US"
	defaultTimeZone = "UTC"
	maxPixels       = 8192
)

var defaultViewport = Extent{Width: 1280, Height: 720}

// needNames are the kinds of evidence that a case may ask for, and observerNames the observers.
var (
	needNames     = []string{"streams", "screen", "process-state", "structure", "layout", "pixels", "network", "console", "dialogs", "tabs", "drag-and-drop", "profile"}
	observerNames = []string{"tree", "pixels", "network", "console", "proxy"}
)

// Observers lists the names that a case may write under observe.
func Observers() []string { return slices.Clone(observerNames) }

var pageFields = []field[Page]{
	custom(Key{"url", "address or path", "The page to open, in place of `run`. A path is a file, relative to this one."}, func(d *decoder, n *node, p *Page) {
		p.URL, p.Pos = d.text(n), n.pos
	}),
	bind("viewport", "WIDTHxHEIGHT", "The page's size in pixels, or the screen's on `desktop`. The default is 1280x720.", (*decoder).extent, func(p *Page) *Extent { return &p.Viewport }),
	bind("locale", "language tag", "The page's language. The default is en-US.", (*decoder).locale, func(p *Page) *string { return &p.Locale }),
	bind("block", "list of requests", "These get a 503 and are never sent, as in `POST /notes`. It is for known-bad controls.",
		someOf((*decoder).plainRequest), func(p *Page) *[]Request { return &p.Block }),
	bind("cookies", "map", "Cookies that the page's site has from the start.",
		(*decoder).cookies, func(p *Page) *[]Variable { return &p.Cookies }),
	bind("local_storage", "map", "What that site's local storage holds at the start.",
		(*decoder).stored, func(p *Page) *[]Variable { return &p.LocalStorage }),
	bind("session_storage", "map", "What its session storage holds.",
		(*decoder).stored, func(p *Page) *[]Variable { return &p.SessionStorage }),
}

func (d *decoder) stored(n *node) (all []Variable) {
	for _, p := range d.entries(n, "a map of names to texts") {
		all = append(all, Variable{Name: p.key.value, Value: d.maybeText(d.resolve(p.value))})
	}
	return all
}

var (
	cookieName    = regexp.MustCompile(`^[^\s;=,]+$`)
	attributeName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
)

func (d *decoder) cookies(n *node) []Variable {
	for _, p := range n.pairs {
		if !cookieName.MatchString(p.key.value) {
			d.fail(p.key, "write NAME: VALUE", "%q cannot be the name of a cookie", p.key.value)
		}
	}
	return d.stored(n)
}

func (d *decoder) attributes(n *node) (all []Attribute) {
	if n.kind == mapNode && len(n.pairs) == 0 {
		d.fail(n, "write one such as {aria-invalid: true}", "there is no attribute to check")
	}
	for _, p := range d.entries(n, "a map of attributes to values") {
		a := Attribute{Name: p.key.value}
		switch value := d.resolve(p.value); {
		case !attributeName.MatchString(a.Name):
			d.fail(p.key, "use css for it", "assay cannot check an attribute named %q", a.Name)
		case value.empty():
			d.fail(p.key, `write "" for an empty value, or null for no attribute`, "%s has no value", a.Name)
		case !value.null():
			a.Value = new(d.maybeText(value))
		}
		all = append(all, a)
	}
	return all
}

var sessionFields = []field[Session]{
	bind("endpoint", "address", "The debugging address, on loopback, of a Chromium or Electron app that is already running; or a VNC server's address.", (*decoder).text, func(s *Session) *Text { return &s.Endpoint }),
	bind("tab", "text", "Borrows the open tab whose title or address has this text, in place of opening one.", (*decoder).text, func(s *Session) *Text { return &s.Tab }),
	bind("keep_storage", "true or false", "Leaves that browser's cookies and local storage as the case made them.", (*decoder).boolean, func(s *Session) *bool { return &s.KeepStorage }),
	bind("pane", "tmux target", "A tmux pane that is already running, in place of `run`: `%3` or `work:1.0`.", (*decoder).text, func(s *Session) *Text { return &s.Pane }),
	bind("socket", "path", "That pane's server. The default is the one that `tmux` would use.", (*decoder).text, func(s *Session) *Text { return &s.Socket }),
	elsewhere[Session]("reset", "list of steps, or none", "Puts an existing session in a known state, before the steps and again after them. A fresh session skips it."),
	bind("rerun", "true or false", "Allows retries, controls and escalation on an existing session.", (*decoder).boolean, func(s *Session) *bool { return &s.Rerun }),
}

func (d *decoder) extent(n *node) Extent {
	return parse(d, n, "a size in pixels", fmt.Sprintf("write width x height, as in 1280x720, up to %dx%[1]d", maxPixels), func(s string) (Extent, bool) {
		w, h := twoNumbers(s)
		return Extent{Width: w, Height: h}, w > 0 && h > 0 && w <= maxPixels && h <= maxPixels
	})
}

func (d *decoder) locale(n *node) string {
	return parse(d, n, "a language tag", "write one such as en-US or de", func(s string) (string, bool) {
		tag, err := language.Parse(s)
		return tag.String(), err == nil
	})
}

var zoneRule = regexp.MustCompile(`^(UTC|GMT|[A-Z][A-Za-z]+(/[\w+-]+)+)$`)

func (d *decoder) timeZone(n *node) string {
	return parse(d, n, "a time zone", "write one such as UTC or Europe/Paris", func(s string) (string, bool) { return s, zoneRule.MatchString(s) })
}

// checkTrigger notes keys of a trigger that do not go together. The others may come from the
// defaults of a project that has both kinds of case.
func (d *decoder) checkTrigger(n *node) {
	switch has := func(key string) bool { return n.get(key) != nil }; {
	case d.lenient:
	case has("run") && has("url"):
		d.fail(n.get("url"), "start the server under services", "a trigger has run or url, not both")
	case has("pane") && (has("run") || has("url")):
		d.fail(n.get("pane"), "keep one of them", "a pane is already running, so the trigger cannot also have run or url")
	}
}

// reset is read as if it were the case's first steps.
func (d *decoder) reset(n *node) []Step {
	if n.kind == scalarNode {
		if !strings.EqualFold(n.value, "none") {
			d.fail(n, "write a list of steps, or none if the case needs no reset", "expected a reset, found %s", n.describe())
		}
		return nil
	}
	if n.kind == mapNode {
		n = &node{kind: listNode, items: []*node{n}}
	}
	steps := d.steps(n)
	if len(d.snapshots) > 0 || slices.ContainsFunc(steps, func(s Step) bool { return Is[Start](s) || Is[Oracle](s) }) {
		d.fail(n, "put it under steps", "trigger.reset runs twice, so it cannot have a snapshot, an oracle or a start step")
	}
	return steps
}

func (d *decoder) plugins(n *node) []Plugin {
	var all []Plugin
	for _, p := range d.entries(n, "a map of names to commands") {
		value := p.value
		if run := value.get("run"); run != nil && len(value.pairs) == 1 {
			value = run
		}
		all = append(all, Plugin{Name: d.name(p.key), Command: d.command(value)})
	}
	return all
}
