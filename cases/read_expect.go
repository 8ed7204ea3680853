package cases

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	attributes = []string{"bold", "faint", "italic", "underline", "inverse", "strike"}
	modeNames  = []string{"alt_screen", "cursor_visible", "app_cursor_keys", "bracketed_paste", "mouse", "focus", "kitty_keys", "echo", "raw"}
)

var expectTable = table[Expect]{
	what: "a condition",
	fields: slices.Concat([]field[Expect]{
		bind("text", "text", "The screen shows it.", (*decoder).text, func(e *Expect) *Text { return &e.Text }),
		bind("absent", "text or list", "The screen shows none of these.", someOf((*decoder).text), func(e *Expect) *[]Text { return &e.Absent }),
		bind("output", "text", "The stream, without escapes, has it after the previous `output` match.", (*decoder).text, func(e *Expect) *Text { return &e.Output }),
		bind("title", "text", "The window title is exactly this.", pointerTo((*decoder).maybeText), func(e *Expect) **Text { return &e.Title }),
		bind("regex", "pattern", "The screen matches. Named groups of the last match are captured as `vars`.", (*decoder).capturing, func(e *Expect) *Pattern { return &e.Regex }),
		bind("row", "number", "Narrows `text`, `regex` and `absent` to a row. The last is -1.", (*decoder).rowRegion, func(e *Expect) *Region { return &e.Region }),
		bind("region", "map", "Narrows them to a block of cells.", (*decoder).region, func(e *Expect) *Region { return &e.Region }),
		bind("count", "number", "`text`, `regex` or the element is there exactly this often. With 0, it must be absent.", pointerTo(between(0, maxSide*maxSide)), func(e *Expect) **int { return &e.Count }),
		bind("fg", "colour", "The matched text has this colour: `green`, `bright-red`, `default`, 0 to 255, or `\"#rrggbb\"`.", (*decoder).color, func(e *Expect) *string { return &e.FG }),
		bind("bg", "colour", "It has this background.", (*decoder).color, func(e *Expect) *string { return &e.BG }),
	}, attributeFields(), []field[Expect]{
		{Key{"cursor", "cell", "The cursor is on this row, in this column, or both."}, func(d *decoder, n *node, e *Expect) {
			if cellTable.read(d, n, &e.Cursor) && len(n.pairs) == 0 {
				cellTable.need(d, n, "row")
			}
		}},
		bind("mode", "name, list or map to true or false", "The terminal is in these modes: `"+strings.Join(modeNames, "`, `")+"`.", (*decoder).modes, func(e *Expect) *[]Toggle { return &e.Modes }),
		bind("exit", "code or signal", "The program ended so: `0`, `SIGTERM`. A signal also answers to 128 plus its number.", pointerTo((*decoder).exit), func(e *Expect) **Exit { return &e.Exit }),
		bind("restored", "true or false", "It ended, and left echo, line mode, cursor, mouse, keyboard, paste mode and screen as it found them.", pointerTo((*decoder).boolean), func(e *Expect) **bool { return &e.Restored }),
		bind("idle", "true", "It waits for input.", (*decoder).yes, func(e *Expect) *bool { return &e.Idle }),
		bind("settled", "true", "The screen has stopped changing.", (*decoder).yes, func(e *Expect) *bool { return &e.Settled }),
		bind("hold", "duration", "How long the condition must stay true once it is.", (*decoder).duration, func(e *Expect) *time.Duration { return &e.Hold }),
		elsewhere[Expect]("timeout", "duration", "This step's deadline."),
	}, within(pageExpectFields, func(e *Expect) *PageExpect { return &e.Page })),
	instead: map[string]string{
		"contains": "write text", "not": "write absent", "match": "write regex", "matches": "write regex", "pattern": "write regex",
		"color": "write fg", "colour": "write fg", "line": "write row", "exit_code": "write exit", "code": "write exit",
		"stdout": "write output", "reverse": "write inverse", "dim": "write faint", "sleep": noSleep, "wait": noSleep,
	},
}

func attributeFields() []field[Expect] {
	var fields []field[Expect]
	for _, name := range attributes {
		fields = append(fields, field[Expect]{Key{name, "true or false", "The matched text has this attribute, or lacks it."}, func(d *decoder, n *node, e *Expect) {
			e.Attrs = append(e.Attrs, Toggle{Name: name, On: d.boolean(n)})
		}})
	}
	return fields
}

var regionTable = table[Region]{what: "a region", fields: []field[Region]{
	bind("row", "number", "Its first row, from 1, or from -1 at the bottom. The default is 1.", (*decoder).row, func(r *Region) *int { return &r.Row }),
	bind("col", "number", "Its first column, from 1. The default is 1.", between(1, maxSide), func(r *Region) *int { return &r.Col }),
	bind("rows", "number", "Its height. The default reaches the bottom.", between(1, maxSide), func(r *Region) *int { return &r.Rows }),
	bind("cols", "number", "Its width. The default reaches the right edge.", between(1, maxSide), func(r *Region) *int { return &r.Cols }),
}, instead: map[string]string{
	"x": "write col", "y": "write row", "left": "write col", "top": "write row", "width": "write cols", "height": "write rows",
}}

func (d *decoder) expect(n *node) Action {
	var e Expect
	if n.kind != mapNode {
		e.Text = d.text(n)
		return e
	}
	if !expectTable.read(d, n, &e) {
		return e
	}
	has := n.has
	for _, p := range n.pairs {
		switch key := p.key.value; {
		case key == "count" && has(elementKeys...):
			if has("nth") {
				d.fail(p.key, "keep one of them", "nth picks one element, so there is nothing to count")
			}
		case slices.Contains([]string{"value", "checked", "enabled", "focused", "nth"}, key) && !has(elementKeys...):
			d.fail(p.key, "add role, label or css", "%s has no element to apply to", key)
			return e
		case (key == "count" || key == "fg" || key == "bg" || slices.Contains(attributes, key)) && !has("text", "regex"):
			d.fail(p.key, "add text or regex", "%s has nothing to apply to", key)
			return e
		case (key == "row" || key == "region") && !has("text", "regex", "absent"):
			d.fail(p.key, "add text, regex or absent", "%s has nothing to narrow", key)
			return e
		case key == "row" && has("region"):
			d.fail(p.key, "keep one of them", "row and region both narrow the search")
		case key == "idle" && has("exit", "restored"):
			d.fail(p.key, "make them two steps", "a program cannot both wait for input and have ended")
		}
	}
	if len(n.without("hold", "timeout").pairs) == 0 {
		d.fail(n, "say what must be true, such as text or idle: true", "the condition checks nothing")
	}
	return e
}

// yes reads a flag that has no meaning when false.
func (d *decoder) yes(n *node) bool {
	before := len(*d.problems)
	if !d.boolean(n) && len(*d.problems) == before && !d.lenient {
		d.fail(n, "leave the key out", "only true has a meaning here")
	}
	return true
}

func (d *decoder) row(n *node) int {
	return parse(d, n, "a row", "rows count from 1, or from -1 at the bottom", func(s string) (int, bool) {
		row, err := strconv.Atoi(s)
		return row, err == nil && row != 0 && row >= -maxSide && row <= maxSide
	})
}

func (d *decoder) rowRegion(n *node) Region { return Region{Row: d.row(n), Col: 1, Rows: 1} }

func (d *decoder) region(n *node) Region {
	r := Region{Row: 1, Col: 1}
	regionTable.read(d, n, &r)
	return r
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
	color := strings.NewReplacer("_", "", "-", "", " ", "", "grey", "brightblack", "gray", "brightblack").Replace(strings.ToLower(spelt))
	color = strings.Replace(color, "bright", "bright-", 1)
	if _, err := strconv.ParseUint(spelt, 10, 8); err != nil && !hexColor.MatchString(color) && !slices.Contains(names, color) {
		d.fail(n, Suggest(spelt, append(names, "0 to 255", "#rrggbb")), "unknown colour %q", spelt)
	}
	return color
}

func (d *decoder) pattern(n *node) (Pattern, *regexp.Regexp) {
	p := Pattern{source: d.text(n)}
	re, err := p.Compile(p.source.standIns())
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		d.fail(n, "the syntax is Go's, which has no look-around or back-references", "invalid regex: %s: %s", bad.Code, strings.TrimPrefix(bad.Expr, "(?m)"))
	}
	if p.source.firstHole() == "" {
		p.compiled = re
	}
	return p, re
}

// capturing reads a pattern that checks something, and whose named groups later
// steps may use.
func (d *decoder) capturing(n *node) Pattern {
	p, re := d.pattern(n)
	if re == nil {
		return p
	}
	if re.MatchString("") && re.MatchString("\x00") {
		d.fail(n, "make it need at least one character, with + in place of *", "the regex matches anything, so it cannot fail")
	}
	for _, name := range re.SubexpNames() {
		if name != "" {
			d.holes = append(d.holes, "vars."+name)
		}
	}
	return p
}
