package cases

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/base/spelling"
)

var expectStep = stepKind{
	Key:    Key{"expect", "text or map", "Waits for a condition. Text is `text`."},
	role:   checksTarget,
	quoted: true,
	reader: reads((*decoder).expect),
	maps:   []Section{expectTable.section(), regionTable.section(), cellTable.section(), requestTable.section()},
}

// Expect waits for a condition, all of which must hold on one frame.
type Expect struct {
	Text   Text
	Regex  Pattern
	Absent []Text
	// MoreText are the texts after the first, where text is a list.
	MoreText   []Text
	IgnoreCase bool
	Region     Region
	Within     Pane
	// Lines is nil unless it is given.
	Lines    *[]Text
	Selected Text
	// PaneFocused is focused, beside within.
	PaneFocused *bool
	Not         *Expect
	Count       *int
	// FG and BG are "default", a name such as "bright-red", a palette index or
	// "#rrggbb".
	FG, BG string
	Attrs  []Toggle
	// Underline is the name of a shape, and UnderlineColor is as FG is.
	Underline, UnderlineColor string
	Link                      *Text
	// Scrollback and Stream say where Text, Regex and Absent look, if not on the screen alone.
	Scrollback, Stream bool

	Clipboard   *Text
	Bell        *bool
	CursorShape string
	// Graphic is the start of an image's name.
	Graphic Text

	Output   Text
	Cursor   Cell
	Title    *Text
	Modes    []Toggle
	Exit     *Exit
	Restored *bool
	Healthy  bool
	Idle     bool
	Settled  bool
	Hold     time.Duration

	Page PageExpect
}

func (Expect) action() {}

// Keys names the keys that the condition has, as a case file spells them.
func (e Expect) Keys() []string {
	var names []string
	for _, f := range expectTable.fields {
		if f.isSet != nil && f.isSet(&e) {
			names = append(names, f.Name)
		}
	}
	return names
}

// PageExpect is the part of a condition that only a page can meet.
type PageExpect struct {
	// Element narrows the condition to the elements that it finds. It has no Text.
	Element                   Target
	Value                     *Text
	Checked, Enabled, Focused *bool
	// Image is the path of a template that must be in sight.
	Image         string
	URL           Text
	Request       *Request
	Console       Text
	ConsoleErrors *int
	Attributes    []Attribute
	// Download is the name of a file, in which * is any text.
	Download Text
}

// Attribute requires an element's attribute to have a value. Without a Value, it must not be there.
type Attribute struct {
	Name  string
	Value *Text
}

// Toggle requires a named attribute or mode to be on or off.
type Toggle struct {
	Name string
	On   bool
}

var (
	attributes      = []string{"bold", "faint", "italic", "underline", "inverse", "strike"}
	underlineShapes = []string{"single", "double", "curly", "dotted", "dashed"}
	cursorShapes    = []string{"block", "underline", "bar"}
	modeNames       = []string{
		"alt_screen", "cursor_visible", "app_cursor_keys", "bracketed_paste", "mouse", "focus", "kitty_keys",
		"echo", "raw",
	}
)

var expectTable = table[Expect]{
	what: "a condition",
	fields: slices.Concat([]field[Expect]{
		custom(Key{"text", "text or list", "The screen shows it, or each of them."}, (*decoder).texts).
			setIf(func(e *Expect) bool { return !e.Text.IsZero() }),
		bind("absent", "text or list", "The screen shows none of these.", someOf((*decoder).text), func(e *Expect) *[]Text { return &e.Absent }),
		bind("output", "text", "The stream, without escapes, has it after the previous `output` match.", (*decoder).output, func(e *Expect) *Text { return &e.Output }),
		bind("title", "text", "The window title is exactly this.", pointerTo((*decoder).maybeText), func(e *Expect) **Text { return &e.Title }),
		bind("regex", "pattern", "The screen matches. Named groups of the last match are captured as `vars`.", (*decoder).capturing, func(e *Expect) *Pattern { return &e.Regex }),
		bind("row", "number", "Narrows `text`, `regex` and `absent` to a row. The last is -1.", (*decoder).rowRegion, func(e *Expect) *Region { return &e.Region }).
			setIf(func(e *Expect) bool { return e.Region.isRow() }),
		bind("region", "map", "Narrows them to a block of cells.", (*decoder).region, func(e *Expect) *Region { return &e.Region }).
			setIf(func(e *Expect) bool { return e.Region != Region{} && !e.Region.isRow() }),
		custom(Key{"within", "title, region's name or container", "Narrows the condition to the pane whose title has this text, or on a page to the inside of this element."},
			(*decoder).conditionWithin).
			setIf(func(e *Expect) bool { return !e.Within.IsZero() || e.Page.Element.Container != nil }),
		bind("lines", "list", "The pane's items, in this order and no others, each containing its text. `[]` is an empty pane.", pointerTo((*decoder).lines), func(e *Expect) **[]Text { return &e.Lines }),
		bind("selected", "text", "The highlighted or pointed-at line, or button, has this text.", (*decoder).text, func(e *Expect) *Text { return &e.Selected }),
		bind("ignore_case", "true", "`text`, `regex`, `absent`, `lines` and `selected` take capitals and small letters alike.", (*decoder).boolean, func(e *Expect) *bool { return &e.IgnoreCase }),
		elsewhere[Expect]("not", "condition", "This is false. `not: {exit: 0}` waits for the program to end with another code.").
			setIf(func(e *Expect) bool { return e.Not != nil }),
		bind("scrollback", "true", "`text`, `regex` and `absent` look at the lines that have scrolled away too.", (*decoder).boolean, func(e *Expect) *bool { return &e.Scrollback }),
		bind("stream", "true", "They look at all the output so far, without escapes, in place of the screen.", (*decoder).boolean, func(e *Expect) *bool { return &e.Stream }),
		bind("count", "number", "`text`, `regex` or the element is there exactly this often. With 0, it must be absent.", pointerTo(between(0, maxSide*maxSide)), func(e *Expect) **int { return &e.Count }),
		bind("fg", "colour", "The matched text has this colour: `green`, `bright-red`, `default`, 0 to 255, or `\"#rrggbb\"`.", (*decoder).color, func(e *Expect) *string { return &e.FG }),
		bind("bg", "colour", "It has this background.", (*decoder).color, func(e *Expect) *string { return &e.BG }),
	}, attributeFields(), []field[Expect]{
		bind("underline_color", "colour", "The matched text has an underline of this colour.", (*decoder).color, func(e *Expect) *string { return &e.UnderlineColor }),
		bind("link", "address", "The matched text is an OSC 8 link to exactly this. With `''`, it is no link.", pointerTo((*decoder).maybeText), func(e *Expect) **Text { return &e.Link }),
		bind("graphic", "text", "The screen, or the `row` or `region`, has an image whose name starts so: `sixel`, `kitty:3f2a9c01b7de`.", (*decoder).text, func(e *Expect) *Text { return &e.Graphic }),
		bind("clipboard", "text", "OSC 52 last set the clipboard to exactly this.", pointerTo((*decoder).maybeText), func(e *Expect) **Text { return &e.Clipboard }),
		bind("bell", "true or false", "The bell has rung since the last input, or has not.", pointerTo((*decoder).boolean), func(e *Expect) **bool { return &e.Bell }),
		bind("cursor_shape", "block, underline or bar", "The cursor has this shape.", oneOf("shape", cursorShapes...), func(e *Expect) *string { return &e.CursorShape }),
		bind("cursor", "cell", "The cursor is on this row, in this column, or both.", (*decoder).cursor, func(e *Expect) *Cell { return &e.Cursor }),
		bind("mode", "name, list or map to true or false", "The terminal is in these modes: `"+strings.Join(modeNames, "`, `")+"`.", (*decoder).modes, func(e *Expect) *[]Toggle { return &e.Modes }),
		bind("exit", "code or signal", "The program ended so: `0`, `SIGTERM`. A signal also answers to 128 plus its number.", pointerTo((*decoder).exit), func(e *Expect) **Exit { return &e.Exit }),
		bind("restored", "true or false", "It ended, and left echo, line mode, cursor, mouse, keyboard, paste mode and screen as it found them.", pointerTo((*decoder).boolean), func(e *Expect) **bool { return &e.Restored }),
		bind("healthy", "true", "Once at rest it waits for input. Or it has ended, with no crash, and has restored the terminal.", (*decoder).yes, func(e *Expect) *bool { return &e.Healthy }),
		bind("idle", "true", "It waits for input.", (*decoder).yes, func(e *Expect) *bool { return &e.Idle }),
		bind("settled", "true", "The screen has stopped changing.", (*decoder).yes, func(e *Expect) *bool { return &e.Settled }),
		bind("hold", "duration", "How long the condition must stay true once it is.", (*decoder).duration, func(e *Expect) *time.Duration { return &e.Hold }),
		elsewhere[Expect]("timeout", "duration", "This step's deadline."),
	}, within(pageExpectFields, func(e *Expect) *PageExpect { return &e.Page })),
	instead: map[string]string{
		"contains": "write text", "pane": "write within", "match": "write regex", "matches": "write regex",
		"pattern": "write regex",
		"color":   "write fg", "colour": "write fg", "line": "write row", "exit_code": "write exit",
		"code":   "write exit",
		"stdout": "write output", "reverse": "write inverse", "dim": "write faint", "sleep": noSleep, "wait": noSleep,
		"attribute": "write attributes: {NAME: VALUE}", "href": "write link, or on a page attributes: {href: …}",
		"beep": "write bell", "history": "write scrollback",
		"underline_colour": "write underline_color",
	},
}

func attributeFields() []field[Expect] {
	var fields []field[Expect]
	for _, name := range attributes {
		key := Key{name, "true or false", "The matched text has this attribute, or lacks it."}
		read := func(d *decoder, n *node, e *Expect) { e.Attrs = append(e.Attrs, Toggle{Name: name, On: d.boolean(n)}) }
		isSet := func(e *Expect) bool {
			return slices.ContainsFunc(e.Attrs, func(t Toggle) bool { return t.Name == name })
		}
		if name == "underline" {
			key = Key{name, "true, false or shape", "The same; a shape is `" + strings.Join(underlineShapes, "`, `") + "`."}
			read = (*decoder).underline
		}
		fields = append(fields, custom(key, read).setIf(isSet))
	}
	return fields
}

func (d *decoder) underline(n *node, e *Expect) {
	shaped := len(n.value) > len("false") || slices.Contains(underlineShapes, n.value)
	if shaped && !strings.Contains(n.value, "${{") {
		e.Underline = oneOf("shape", underlineShapes...)(d, n)
	}
	e.Attrs = append(e.Attrs, Toggle{Name: "underline", On: e.Underline != "" || d.boolean(n)})
}

func (d *decoder) output(n *node) Text {
	if n.kind == mapNode {
		d.fail(n, "write regex, absent or count beside stream: true", "output takes only text")
		return Text{}
	}
	return d.text(n)
}

var pageExpectFields = slices.Concat(within(append(slices.Clip(elementFields), placeholderField), func(e *PageExpect) *Target { return &e.Element }), []field[PageExpect]{
	bind("value", "text", "That element, a field, holds exactly this.", pointerTo((*decoder).maybeText), func(e *PageExpect) **Text { return &e.Value }),
	bind("checked", "true or false", "It is ticked, or is not.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Checked }),
	bind("enabled", "true or false", "It can be used, or cannot.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Enabled }),
	bind("focused", "true or false", "It has the keyboard's focus, or lacks it. With `within`, that pane does.", pointerTo((*decoder).boolean), func(e *PageExpect) **bool { return &e.Focused }),
	bind("attributes", "map", "It has each of these attributes, with exactly that value. With `null`, it lacks the attribute.",
		(*decoder).attributes, func(e *PageExpect) *[]Attribute { return &e.Attributes }),
	bind("download", "file name", "A download of this name has ended since the last action, and is in `${{ work }}/downloads`. `*` is any text.",
		(*decoder).text, func(e *PageExpect) *Text { return &e.Download }),
	bind("image", "PNG file", "This small picture is somewhere in the pixels. It only guides, and proves nothing.", (*decoder).imageFile, func(e *PageExpect) *string { return &e.Image }),
	bind("url", "address or path", "The page is at this address. `*` is any text; a query or fragment counts only if one is given.", (*decoder).address, func(e *PageExpect) *Text { return &e.URL }),
	bind("request", "address or map", "A request was made since the last action, and answered.", pointerTo((*decoder).request), func(e *PageExpect) **Request { return &e.Request }),
	bind("console", "text", "A console message since the last action has this text.", (*decoder).text, func(e *PageExpect) *Text { return &e.Console }),
	bind("console_errors", "number", "Exactly this many errors have been logged or thrown in the attempt.", pointerTo(between(0, maxTimes)), func(e *PageExpect) **int { return &e.ConsoleErrors }),
})

func (d *decoder) expect(n *node) Expect {
	var e Expect
	if n.kind != mapNode {
		e.Text = d.text(n)
		return e
	}
	if !expectTable.read(d, n, &e) {
		return e
	}
	if !e.Within.IsZero() {
		e.PaneFocused, e.Page.Focused = e.Page.Focused, nil
	}
	if inner := n.get("not"); inner != nil {
		e.Not = d.negatedCondition(inner)
	}
	if len(e.MoreText) > 0 && d.onPage {
		d.fail(n.get("text"), "make each a step", "on a page, text takes one text")
	}
	for _, p := range n.pairs {
		if d.danglingKey(n, p.key) {
			return e
		}
		d.clashingKey(n, p.key)
	}
	if len(n.without("hold", "timeout", "ignore_case").pairs) == 0 {
		d.fail(n, "say what must be true, such as text or idle: true", "the condition checks nothing")
	}
	return e
}

// lookKeys are about how matched text is drawn.
var lookKeys = slices.Concat([]string{"fg", "bg", "underline_color", "link"}, attributes)

// orInsideNot returns a hint for a qualifier, which does not reach into a negation beside it.
func orInsideNot(n *node, hint string) string {
	if n.has("not") {
		return "put it inside not"
	}
	return hint
}

// danglingKey notes a key of a condition that qualifies something which the condition lacks.
func (d *decoder) danglingKey(n, at *node) bool {
	key := at.value
	ofElement := slices.Contains([]string{"value", "checked", "enabled", "nth", "attributes"}, key) ||
		key == "focused" && (!n.has("within") || d.onPage)
	ofText := slices.Contains(lookKeys, key) || key == "count" && !n.has(elementKeys...)
	switch {
	case ofElement && !n.has(elementKeys...):
		d.fail(at, "add role, label or css; for a pane's focus, add within", "%s has no element to apply to", key)
	case ofText && !n.has("text", "regex"):
		d.fail(at, "add text or regex", "%s has nothing to apply to", key)
	case key == "within" && !n.has(orElement("text", "regex", "absent", "lines", "selected", "focused")...):
		d.fail(at, orInsideNot(n, "add text, absent, lines, selected or focused"), "within has nothing to narrow")
	case key == "ignore_case" && !n.has("text", "regex", "absent", "lines", "selected"):
		d.fail(at, orInsideNot(n, "add text, regex, absent, lines or selected"), "ignore_case has nothing to apply to")
	case (key == "scrollback" || key == "stream") && !n.has("text", "regex", "absent"):
		d.fail(at, "add text, regex or absent", "%s has nothing to apply to", key)
	case (key == "row" || key == "region") && !n.has("text", "regex", "absent", "graphic"):
		d.fail(at, "add text, regex or absent", "%s has nothing to narrow", key)
	default:
		return false
	}
	return true
}

// clashingKey notes a key of a condition that does not go with another.
func (d *decoder) clashingKey(n, at *node) {
	switch key := at.value; {
	case key == "count" && n.has(elementKeys...) && n.has("nth"):
		d.fail(at, "keep one of them", "nth picks one element, so there is nothing to count")
	case key == "row" && n.has("region"):
		d.fail(at, "keep one of them", "row and region both narrow the search")
	case (key == "scrollback" || key == "stream") && n.has("row", "region", "graphic"):
		d.fail(at, "keep one of them", "%s looks beyond the screen, where there are no rows or regions", key)
	case key == "stream" && (n.has("scrollback") || n.has(lookKeys...)):
		d.fail(at, "leave stream out", "the stream is plain text, with no scrollback and no styles")
	case key == "within" && n.has("row", "region", "scrollback", "stream", "graphic"):
		d.fail(at, "make them two steps", "within goes with none of row, region, scrollback, stream and graphic")
	case (key == "lines" || key == "selected") && n.has("row", "region"):
		d.fail(at, "name the block under regions, and use within", "%s is not narrowed by a row or a region", key)
	case key == "idle" && n.has("exit", "restored"):
		d.fail(at, "make them two steps", "a program cannot both wait for input and have ended")
	}
}

func (d *decoder) cursor(n *node) (at Cell) {
	if cellTable.read(d, n, &at) && len(n.pairs) == 0 {
		cellTable.need(d, n, "row")
	}
	return at
}

// yes reads a flag that has no meaning when false.
func (d *decoder) yes(n *node) bool {
	before := len(*d.problems)
	if !d.boolean(n) && len(*d.problems) == before && !d.lenient {
		d.fail(n, "leave the key out", "only true has a meaning here")
	}
	return true
}

func (d *decoder) modes(n *node) []Toggle {
	name := oneOf("mode", modeNames...)
	var modes []Toggle
	for _, p := range n.pairs {
		modes = append(modes, Toggle{Name: name(d, p.key), On: d.boolean(p.value)})
	}
	if len(modes) == 0 {
		for _, mode := range someOf(name)(d, n) {
			modes = append(modes, Toggle{Name: mode, On: true})
		}
	}
	return modes
}

var hexColor = regexp.MustCompile(`^#[0-9a-f]{6}$`)

func (d *decoder) color(n *node) string {
	spelt, ok := d.constant(n, "a colour")
	if !ok {
		return ""
	}
	names := []string{"default"}
	for _, name := range []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"} {
		names = append(names, name, "bright-"+name)
	}
	plain := strings.NewReplacer("_", "", "-", "", " ", "", "grey", "brightblack", "gray", "brightblack")
	color := plain.Replace(strings.ToLower(spelt))
	color = strings.Replace(color, "bright", "bright-", 1)
	_, notIndex := strconv.ParseUint(spelt, 10, 8)
	if notIndex != nil && !hexColor.MatchString(color) && !slices.Contains(names, color) {
		d.fail(n, spelling.Suggest(spelt, append(names, "0 to 255", "#rrggbb")), "unknown colour %q", spelt)
	}
	return color
}

func (d *decoder) address(n *node) Text {
	if n.value != "" && strings.Trim(n.value, "*") == "" {
		d.fail(n, "", "%q matches any address, so it cannot fail", n.value)
	}
	return d.text(n)
}
