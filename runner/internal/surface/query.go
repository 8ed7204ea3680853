package surface

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/imagematch"
)

// Query finds the elements that have all that it gives, or is just a place.
type Query struct {
	Text, Role, Name, Label, CSS, Placeholder string
	// Within finds the one element to look inside.
	Within *Query
	// Nth picks one of several, counting from 1.
	Nth   int
	Point *backend.Spot
	// Image is looked for in the pixels.
	Image *imagematch.Template
}

// IsElement reports whether it has more to go by than text.
func (q Query) IsElement() bool {
	return q.Role != "" || q.Name != "" || q.Label != "" || q.CSS != "" || q.Placeholder != ""
}

// IsZero reports whether it is no query.
func (q Query) IsZero() bool { return q == Query{} }

func (q Query) String() string {
	var words []string
	for _, part := range [][2]string{
		{"name", q.Name}, {"label", q.Label}, {"placeholder", q.Placeholder}, {"css", q.CSS}, {"text", q.Text},
	} {
		if part[1] != "" {
			words = append(words, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	if q.Role != "" {
		words = slices.Insert(words, 0, "role "+q.Role)
	}
	if q.Image != nil {
		words = append(words, "the image "+q.Image.Name)
	}
	if q.Nth > 0 {
		words = append(words, fmt.Sprint("number ", q.Nth))
	}
	if q.Within != nil {
		words = append(words, "within the element with "+q.Within.String())
	}
	return strings.Join(words, ", ")
}

// unseen drops the characters of a name that take no room.
var unseen = strings.NewReplacer(string(zeroWidthSpace), "", string(softHyphen), "")

func plainName(name string) string { return squeeze(unseen.Replace(name)) }

func bareLabel(label string) string { return strings.TrimRight(plainName(label), ":* ") }

// all returns what a query finds, before Nth. Text alone finds the innermost elements that have
// just that text or, loosely, that have it as whole words.
func (r *Reading) all(q Query, loosely bool) []*element {
	text := plainName(q.Text)
	scope, miss := r.scopeOf(q)
	if miss != nil {
		return nil
	}
	inside := func(e *element) bool { return q.Within == nil || e.parent.within(scope) }
	has := func(e *element) bool { return text == "" || r.textOf(e) == text }
	if loosely && text != "" {
		words := wordsPattern(text)
		has = func(e *element) bool { return strings.Contains(r.textOf(e), text) && words.MatchString(r.textOf(e)) }
	}
	if !q.IsElement() {
		return r.innermost(func(e *element) bool { return has(e) && inside(e) })
	}
	selectors := q.ownSelectors()
	return slices.DeleteFunc(slices.Clone(r.elements), func(e *element) bool {
		isLabel := func(label string) bool { return bareLabel(label) == bareLabel(q.Label) }
		return q.Role != "" && e.Role != q.Role || q.Name != "" && plainName(e.Name) != plainName(q.Name) ||
			q.Label != "" && !slices.ContainsFunc(e.Labels, isLabel) ||
			!r.matches(e, selectors...) || !has(e) || !inside(e)
	})
}

// wordsPattern matches text where it does not run on into a longer word or number.
func wordsPattern(text string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\pL\pN])` + regexp.QuoteMeta(text) + `(?:$|[^\pL\pN])`)
}

func pick(found []*element, nth int) []*element {
	if nth == 0 {
		return found
	}
	return found[min(nth-1, len(found)):min(nth, len(found))]
}

// describe puts an element on one line, for a message.
func (r *Reading) describe(e *element) string {
	const longest = 60
	if e.Role != "" && (e.Name != "" || e.Value != nil) {
		return heading(e.Node)
	}
	text := []rune(r.textOf(e))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return strings.TrimSpace(fmt.Sprintf("%s %q", e.Role, string(text)))
}

// list describes some elements, each with the text around it, which is what tells twins apart.
func (r *Reading) list(found []*element) string {
	const most, longestContext = 8, 80
	var lines []string
	for i, e := range found[:min(len(found), most)] {
		line := fmt.Sprintf("%d. %s", i+1, r.describe(e))
		around := e.parent
		for around != nil && r.textOf(around) == r.textOf(e) {
			around = around.parent
		}
		if around != nil && len(r.textOf(around)) <= longestContext {
			line += fmt.Sprintf(" in %q", r.textOf(around))
		}
		lines = append(lines, line)
	}
	if len(found) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(found)-most))
	}
	return strings.Join(lines, "\n")
}

// nearest says what came closest to a query that found nothing.
func (r *Reading) nearest(q Query) string {
	wanted := squeeze(q.Text + q.Name + q.Label)
	if wanted != "" && strings.Contains(squeeze(r.Hidden), wanted) {
		return fmt.Sprintf("%q is in the page, but is not visible", wanted)
	}
	var choices []string
	if q.IsElement() {
		for _, e := range r.elements {
			if q.Role != "" && e.Role == q.Role || q.Label != "" && len(e.Labels) > 0 || q.Name != "" && e.Name == q.Name {
				choices = append(choices, r.describe(e))
			}
		}
		return likest(wanted, choices, 0)
	}
	if line := likest(wanted, strings.Split(r.lines, "\n"), max(len(wanted)/3, 1)); line != "" {
		return fmt.Sprintf("%.200q", line)
	}
	return ""
}

// likest returns the choice that shares most pairs of letters with what is wanted, if it shares enough.
func likest(wanted string, choices []string, enough int) (best string) {
	letters := []rune(strings.ToLower(wanted))
	for _, choice := range choices {
		shared := 0
		lower := strings.ToLower(choice)
		for i := 1; i < len(letters); i++ {
			if strings.Contains(lower, string(letters[i-1:i+1])) {
				shared++
			}
		}
		if shared > enough || shared == enough && (best == "" || len(choice) < len(best)) {
			best, enough = choice, shared
		}
	}
	return best
}
