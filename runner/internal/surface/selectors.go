package surface

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Attribute requires an element's attribute to have a value. Without a Value, it must not be there.
type Attribute struct {
	Name  string
	Value *string
}

// withAttribute returns the selector for an attribute with a value. The value stays text, whatever is in it.
func withAttribute(name, value string) string {
	var quoted strings.Builder
	for _, r := range value {
		if r == '"' || r == '\\' || unicode.IsControl(r) {
			fmt.Fprintf(&quoted, `\%x `, r)
		} else {
			quoted.WriteRune(r)
		}
	}
	return "[" + name + `="` + quoted.String() + `"]`
}

func (a Attribute) present() string { return "[" + a.Name + "]" }

func (q Query) ownSelectors() (all []string) {
	if q.CSS != "" {
		all = append(all, q.CSS)
	}
	if text := q.Placeholder; text != "" {
		all = append(all, withAttribute("placeholder", text)+", "+withAttribute("aria-placeholder", text))
	}
	return all
}

// selectors lists what a view must be asked about for the query to be answered.
func (q Query) selectors() []string {
	if q.Within == nil {
		return q.ownSelectors()
	}
	return append(q.Within.selectors(), q.ownSelectors()...)
}

// Selectors lists what a view must be asked about for the condition to be judged.
func (c Condition) Selectors() []string {
	all := c.Element.selectors()
	for _, a := range c.Attributes {
		all = append(all, a.present())
		if a.Value != nil {
			all = append(all, withAttribute(a.Name, *a.Value))
		}
	}
	return all
}

func (r *Reading) matches(e *element, selectors ...string) bool {
	return !slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.Contains(e.Matches, slices.Index(r.selectors, selector))
	})
}

// wasAskedAbout reports whether the view says which elements match the selectors.
func (r *Reading) wasAskedAbout(selectors []string) bool {
	unknown := func(selector string) bool { return !slices.Contains(r.selectors, selector) }
	return !slices.ContainsFunc(selectors, unknown)
}

// wrongAttribute describes the first of the attributes that an element does not have as wanted.
func (r *Reading) wrongAttribute(e *element, wanted []Attribute) string {
	for _, a := range wanted {
		switch {
		case a.Value == nil && r.matches(e, a.present()):
			return "without the attribute " + a.Name
		case a.Value != nil && !r.matches(e, withAttribute(a.Name, *a.Value)):
			return fmt.Sprintf("with %s=%q", a.Name, *a.Value)
		}
	}
	return ""
}

// describeAttributes says what an element has of some attributes, to follow its description.
func (r *Reading) describeAttributes(e *element, wanted []Attribute) (words string) {
	for _, a := range wanted {
		if value, told := e.Attributes[a.Name]; told {
			words += fmt.Sprintf(", with %s=%.200q", a.Name, value)
		} else if !r.matches(e, a.present()) {
			words += ", without " + a.Name
		}
	}
	return words
}
