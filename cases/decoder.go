package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/internal/base/spelling"
)

// decoder turns nodes into one case. It notes each mistake and goes on.
type decoder struct {
	problems  *Problems
	allowance *allowance
	flows     *node
	// known holds the values that are filled in while loading, by reference.
	known map[string]binding
	// holes lists the references that an attempt will be able to fill by the
	// time it reaches the node being read.
	holes []string
	// lenient accepts any reference, to check a flow or defaults on their own.
	lenient bool

	via       []Pos
	inFlows   []string
	usedFlows []*node
	terminals []string
	tools     *node
	snapshots map[string]Pos
	regions   map[string]Region
	// cwd is the folder of the last run step that named one.
	cwd       Text
	stepCount int
	// filled is about how many bytes the references so far have stood for.
	filled int
	checks []string
	// hasPage says that the trigger opens a page, and onPage that the steps are turned to it.
	hasPage, onPage bool
	// pixelsOnly says that what the trigger opens has no tree.
	pixelsOnly bool
}

// binding is a matrix value or a parameter, with the values that it may use.
type binding struct {
	node  *node
	known map[string]binding
}

func (d *decoder) fail(n *node, hint, format string, args ...any) {
	*d.problems = append(*d.problems, Problem{Pos: n.pos, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// overrun reports whether the file has cost too much, or has too many mistakes, to be read further.
func (d *decoder) overrun() bool { return d.allowance.usedUp() || len(*d.problems) > maxProblems }

func (d *decoder) wrong(n *node, want string) {
	hint := ""
	switch {
	case n.empty() && n.comment != "":
		hint = "# starts a comment, so put quotes around text that starts with it"
	case n.get("regex") != nil:
		hint = "regex stands beside this key, not inside it; for a pattern that must be absent, add count: 0"
	case n.kind != scalarNode && want == "text":
		hint = "put quotes around text that starts with [ or {, or holds \": \""
	}
	d.fail(n, hint, "expected %s, found %s", want, n.describe())
}

var (
	reference = regexp.MustCompile(`\$?\$\{\{\s*([^{}]*?)\s*\}\}|\$?\$\{\{`)
	nameRule  = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
)

// resolve replaces a scalar that is only a reference to a list or a map.
func (d *decoder) resolve(n *node) *node {
	if n.kind == scalarNode && strings.HasPrefix(n.value, "${{") {
		if m := reference.FindStringSubmatch(n.value); m[0] == n.value {
			if b, ok := d.known[m[1]]; ok && b.node.kind != scalarNode {
				return b.node
			}
		}
	}
	return n
}

// maybeText reads text that may be empty.
func (d *decoder) maybeText(n *node) Text {
	if n.kind != scalarNode {
		d.wrong(n, "text")
		return Text{}
	}
	// YAML would take the end of `Item #3` for a comment, and weaken the check.
	if n.plain && len(n.comment) > 1 && n.comment[1] >= '0' && n.comment[1] <= '9' {
		d.fail(n, "put quotes around the text, or a space after the #", "%q reads as a comment", n.comment)
	}
	var t Text
	add := func(kind partKind, text string) {
		if text != "" {
			t.parts = append(t.parts, part{kind, text})
		}
	}
	from := 0
	if strings.Contains(n.value, "${{") {
		for _, at := range reference.FindAllStringSubmatchIndex(n.value, -1) {
			add(written, n.value[from:at[0]])
			switch from = at[1]; {
			case n.value[at[0]+1] == '$':
				add(written, n.value[at[0]+1:from])
			case at[2] < 0:
				d.fail(n, "write $${{ for the characters themselves", "${{ has no closing }}")
			default:
				t.parts = append(t.parts, d.lookUp(n, n.value[at[2]:at[3]])...)
			}
		}
	}
	add(written, n.value[from:])
	return t
}

const maxFilled = 16 << 20

func (d *decoder) lookUp(n *node, ref string) []part {
	if !d.allowance.spend(len(d.holes) + len(d.known)) {
		return []part{{filled, ref}}
	}
	if b, ok := d.known[ref]; ok {
		if b.node.kind != scalarNode {
			d.fail(n, "", "${{ %s }} is %s, and cannot be part of a text", ref, b.node.describe())
			return []part{{filled, ref}}
		}
		const leastCost = 64
		if d.filled > maxFilled {
			return []part{{filled, ref}}
		} else if d.filled += leastCost + len(b.node.value); d.filled > maxFilled {
			d.fail(n, "", "with its parameters filled in, the case has over %d MB of text", maxFilled>>20)
		}
		known := d.known
		d.known = b.known
		parts := d.maybeText(b.node).parts
		d.known = known
		for i := range parts {
			parts[i].kind = max(parts[i].kind, filled)
		}
		if len(parts) == 0 {
			return []part{{filled, ""}}
		}
		return parts
	}
	if !d.lenient && !slices.Contains(d.holes, ref) {
		d.fail(n, d.referenceHint(ref), "nothing is named %q here", ref)
	}
	return []part{{hole, ref}}
}

func (d *decoder) referenceHint(ref string) string {
	choices := slices.Clone(d.holes)
	for name := range d.known {
		choices = append(choices, name)
	}
	slices.Sort(choices)
	hint := spelling.Suggest(ref, choices)
	switch group, name, _ := strings.Cut(ref, "."); {
	case strings.HasPrefix(hint, "did you mean \""+group):
	case group == "vars":
		return fmt.Sprintf("capture it in an earlier step, with a regex group (?P<%s>…)", name)
	case group == "secrets":
		return fmt.Sprintf("list %s under secrets", name)
	}
	return hint
}

// text reads text that must not be empty.
func (d *decoder) text(n *node) Text {
	t := d.maybeText(n)
	if n.kind == scalarNode && t.String() == "" {
		if n.value == "" {
			d.wrong(n, "text")
		} else {
			d.fail(n, "", "%s is empty here", n.value)
		}
	}
	return t
}

// constant reads a scalar whose value must be known before the case runs. If it
// is not ok, any mistake has been noted.
func (d *decoder) constant(n *node, want string) (value string, ok bool) {
	if n.kind != scalarNode || n.value == "" {
		d.wrong(n, want)
		return "", false
	}
	if !strings.Contains(n.value, "${{") {
		return n.value, true
	}
	t := d.maybeText(n)
	if ref := t.firstHole(); ref != "" {
		if !d.lenient && slices.Contains(d.holes, ref) {
			d.fail(n, "only matrix values and parameters can be used here", "${{ %s }} is not known until the case runs", ref)
		}
		return "", false
	}
	return t.String(), true
}

// parse reads a constant with a function that says whether it is well formed.
func parse[T any](d *decoder, n *node, want, hint string, read func(string) (T, bool)) (value T) {
	if n.kind != scalarNode {
		d.fail(n, hint, "expected %s, found %s", want, n.describe())
	} else if s, ok := d.constant(n, want); ok {
		if value, ok = read(strings.TrimSpace(s)); !ok {
			d.fail(n, hint, "expected %s, found %q", want, s)
		}
	}
	return value
}

func (d *decoder) word(n *node) string {
	s, _ := d.constant(n, "text")
	return s
}

func (d *decoder) name(n *node) string {
	return parse(d, n, "a name", "use letters, digits, _ and -", func(s string) (string, bool) { return s, nameRule.MatchString(s) })
}

// oneOf reads one of a closed list of words, in any case.
func oneOf[T ~string](what string, choices ...T) func(*decoder, *node) T {
	return func(d *decoder, n *node) T {
		s, ok := d.constant(n, "text")
		words := make([]string, len(choices))
		for i, choice := range choices {
			if words[i] = string(choice); strings.EqualFold(s, words[i]) {
				return choice
			}
		}
		if ok {
			d.fail(n, spelling.Suggest(s, words), "unknown %s %q", what, s)
		}
		return ""
	}
}

func (d *decoder) boolean(n *node) bool {
	return parse(d, n, "true or false", "", func(s string) (bool, bool) {
		switch strings.ToLower(s) {
		case "true", "yes", "on":
			return true, true
		case "false", "no", "off":
			return false, true
		}
		return true, false
	})
}

// between reads a whole number in a range.
func between(low, high int) func(*decoder, *node) int {
	return func(d *decoder, n *node) int {
		return parse(d, n, fmt.Sprintf("a whole number from %d to %d", low, high), "", func(s string) (int, bool) {
			v, err := strconv.Atoi(s)
			return v, err == nil && v >= low && v <= high
		})
	}
}

func (d *decoder) duration(n *node) time.Duration {
	return parse(d, n, "a length of time", "write it with a unit, as in 500ms, 5s or 2m", func(s string) (time.Duration, bool) {
		v, err := time.ParseDuration(strings.ReplaceAll(s, " ", ""))
		return v, err == nil && v > 0
	})
}

const maxSide = 1000

func (d *decoder) size(n *node) Size {
	hint := fmt.Sprintf("write columns x rows, as in 80x24, from 2x1 to %dx%[1]d", maxSide)
	return parse(d, n, "a size", hint, func(s string) (Size, bool) {
		cols, rows := twoNumbers(s)
		return Size{Cols: cols, Rows: rows}, cols >= 2 && cols <= maxSide && rows >= 1 && rows <= maxSide
	})
}

// twoNumbers reads "80x24". What is not a number is 0.
func twoNumbers(s string) (first, second int) {
	a, b, _ := strings.Cut(strings.NewReplacer(" ", "", "X", "x", "×", "x").Replace(s), "x")
	first, _ = strconv.Atoi(a)
	second, _ = strconv.Atoi(b)
	return first, second
}

// listOf reads a list, or one item in place of a list.
func listOf[T any](read func(*decoder, *node) T) func(*decoder, *node) []T {
	return func(d *decoder, n *node) []T {
		if n.empty() && n.comment == "" {
			return nil
		}
		if n.kind != listNode {
			return []T{read(d, n)}
		}
		values := make([]T, len(n.items))
		for i, item := range n.items {
			values[i] = read(d, d.resolve(item))
		}
		return values
	}
}

// someOf is listOf for a list that must not be empty.
func someOf[T any](read func(*decoder, *node) T) func(*decoder, *node) []T {
	return func(d *decoder, n *node) []T {
		values := listOf(read)(d, n)
		if len(values) == 0 {
			d.fail(n, "", "expected at least one value")
		}
		return values
	}
}

func pointerTo[T any](read func(*decoder, *node) T) func(*decoder, *node) *T {
	return func(d *decoder, n *node) *T { return new(read(d, n)) }
}

// entries returns the pairs of a map whose keys the author chooses.
func (d *decoder) entries(n *node, want string) []pair {
	if n != nil && n.kind != mapNode && !n.null() {
		d.wrong(n, want)
	}
	if n == nil {
		return nil
	}
	return n.pairs
}
