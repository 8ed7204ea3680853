package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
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
	{Key{"url", "address or path", "The page to open, in place of `run`. A path is a file, relative to this one."}, func(d *decoder, n *node, p *Page) {
		p.URL, p.Pos = d.text(n), n.pos
	}},
	bind("viewport", "WIDTHxHEIGHT", "The page's size in pixels, or the screen's on `desktop`. The default is 1280x720.", (*decoder).extent, func(p *Page) *Extent { return &p.Viewport }),
	bind("locale", "language tag", "The page's language. The default is en-US.", (*decoder).locale, func(p *Page) *string { return &p.Locale }),
	bind("timezone", "name", "The page's time zone, such as Europe/Paris. The default is UTC.", (*decoder).timeZone, func(p *Page) *string { return &p.TimeZone }),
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

var fillTable = table[Fill]{what: "a fill step", instead: map[string]string{"value": "write with"}, fields: slices.Concat([]field[Fill]{
	bind("with", "text", "What the field is to hold. It may be empty.", (*decoder).maybeText, func(f *Fill) *Text { return &f.With }),
}, within(targetTable.fields, func(f *Fill) *Target { return &f.Target }))}

var selectTable = table[Select]{what: "a select step", instead: map[string]string{"value": "write option", "with": "write option"}, fields: slices.Concat([]field[Select]{
	bind("option", "text", "The option, as it is shown.", (*decoder).text, func(s *Select) *Text { return &s.Option }),
}, within(targetTable.fields, func(s *Select) *Target { return &s.Target }))}

var checkTable = table[Check]{what: "a check step", fields: slices.Concat([]field[Check]{
	bind("checked", "true or false", "False clears the box. The default is true.", (*decoder).boolean, func(c *Check) *bool { return &c.Checked }),
}, within(targetTable.fields, func(c *Check) *Target { return &c.Target }))}

var pageExpectFields = slices.Concat(within(elementFields, func(e *PageExpect) *Target { return &e.Element }), []field[PageExpect]{
	bind("value", "text", "That element, a field, holds exactly this.", pointerTo((*decoder).maybeText), func(e *PageExpect) **Text { return &e.Value }),
	bind("checked", "true or false", "It is ticked, or is not.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Checked }),
	bind("enabled", "true or false", "It can be used, or cannot.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Enabled }),
	bind("focused", "true or false", "It has the keyboard's focus, or lacks it.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Focused }),
	bind("image", "PNG file", "This small picture is somewhere in the pixels. It only guides, and proves nothing.", (*decoder).imageFile, func(e *PageExpect) *string { return &e.Image }),
	bind("url", "address or path", "The page is at this address. `*` is any text; a query or fragment counts only if one is given.", (*decoder).address, func(e *PageExpect) *Text { return &e.URL }),
	bind("request", "address or map", "A request was made since the last action, and answered.", pointerTo((*decoder).request), func(e *PageExpect) **Request { return &e.Request }),
	bind("console", "text", "A console message since the last action has this text.", (*decoder).text, func(e *PageExpect) *Text { return &e.Console }),
	bind("console_errors", "number", "Exactly this many errors have been logged or thrown in the attempt.", pointerTo(between(0, maxTimes)), func(e *PageExpect) **int { return &e.ConsoleErrors }),
})

var requestTable = table[Request]{what: "a request", instead: map[string]string{"path": "write url"}, fields: []field[Request]{
	bind("url", "address or path", "Matched as a page's `url` is. It may also stand alone, without this map, after a method: `POST /notes`.", (*decoder).text, func(r *Request) *Text { return &r.URL }),
	bind("method", "name", "The default is any.", func(d *decoder, n *node) string { return strings.ToUpper(d.name(n)) }, func(r *Request) *string { return &r.Method }),
	bind("status", "number", "The status of its answer. The default is any.", between(100, 599), func(r *Request) *int { return &r.Status }),
	bind("count", "number", "There are exactly this many, answered or not. The default is at least one.", pointerTo(between(0, maxTimes)), func(r *Request) **int { return &r.Count }),
	{Key{"since", "action or start", "Which requests count. The default is those since the last action."}, func(d *decoder, n *node, r *Request) {
		r.SinceStart = oneOf("moment", "action", "start")(d, n) == "start"
	}},
}}

var toleranceTable = table[Tolerance]{what: "a tolerance", fields: []field[Tolerance]{
	bind("pixels", "percentage", "The share of pixels that may differ, as in `0.1%`. It may also stand alone, without this map. The default is none.", (*decoder).percent, func(t *Tolerance) *float64 { return &t.Percent }),
	bind("shade", "0 to 128", "How far red, green and blue may each be off, of 255, in a pixel that counts as the same. The default is 0.", between(0, 128), func(t *Tolerance) *int { return &t.Shade }),
}}

// targeted reads a step that is a target and some keys of its own.
func targeted[T Action](t *table[T], start T, example string, needed ...string) func(*decoder, *node) Action {
	return func(d *decoder, n *node) Action {
		step := start
		if n.kind != mapNode {
			d.fail(n, "write "+example, "expected a map for %s, found %s", t.what, n.describe())
		} else if t.read(d, n, &step) {
			t.need(d, n, needed...)
			d.checkTarget(n, true)
		}
		return step
	}
}

func (d *decoder) check(n *node) Action {
	if n.kind != mapNode {
		return Check{Target: d.target(n), Checked: true}
	}
	return targeted(&checkTable, Check{Checked: true}, "")(d, n)
}

var leadingMethod = regexp.MustCompile(`^([A-Z]+) +`)

func (d *decoder) request(n *node) Request {
	var r Request
	if n.kind == mapNode {
		if requestTable.read(d, n, &r) && n.get("url") == nil && n.get("method") == nil && n.get("status") == nil {
			requestTable.need(d, n, "url")
		}
		return r
	}
	rest := *n
	if m := leadingMethod.FindStringSubmatch(n.value); m != nil {
		r.Method, rest.value = m[1], n.value[len(m[0]):]
	}
	r.URL = d.text(&rest)
	return r
}

func (d *decoder) address(n *node) Text {
	if n.value != "" && strings.Trim(n.value, "*") == "" {
		d.fail(n, "", "%q matches any address, so it cannot fail", n.value)
	}
	return d.text(n)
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

func (d *decoder) percent(n *node) float64 {
	return parse(d, n, "a percentage under 50", "write it with its sign, as in 0.1%", func(s string) (float64, bool) {
		number, signed := strings.CutSuffix(s, "%")
		v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		return v, err == nil && (signed || v == 0) && v >= 0 && v < 50
	})
}

func (d *decoder) tolerance(n *node) (t Tolerance) {
	if n.kind != mapNode {
		t.Percent = d.percent(n)
	} else {
		toleranceTable.read(d, n, &t)
	}
	return t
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
	if len(d.snapshots) > 0 || slices.ContainsFunc(steps, func(s Step) bool { return s.Kind == "start" || s.Kind == "oracle" }) {
		d.fail(n, "put it under steps", "trigger.reset runs twice, so it cannot have a snapshot, an oracle or a start step")
	}
	return steps
}

var tabRule = regexp.MustCompile(`^tab[1-9]\d*$`)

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
