package surface

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/imagematch"
)

// Condition is what must hold on one view; see cases.Expect.
type Condition struct {
	Element                   Query
	Text                      string
	Regex                     *regexp.Regexp
	Absent                    []string
	Count                     *int
	Value                     *string
	Checked, Enabled, Focused *bool
	Attributes                []Attribute

	// Checks are requirements on the view as a whole.
	Checks        []Check
	URL           string
	Request       *cases.Request
	RequestURL    string
	Console       string
	ConsoleErrors *int
	Download      string

	// Image must be somewhere in the pixels, and Exit is how a window's program must have ended.
	Image *imagematch.Template
	Exit  *ptydriver.Exit

	Settled bool
	Hold    time.Duration
}

// Check is a requirement on a view. The session applies its waiting rules to it as to any other part of
// a condition.
type Check struct {
	// Wanted completes "expected …", as in `the title "Notes"`.
	Wanted string
	// Unmet completes "the page is idle, and …", or returns "" if the check holds on the view.
	Unmet func(*Reading) string
	// Denies says that it claims that something is not there. It is then judged only on a settled page.
	Denies bool
}

// finding is how a condition stands on a view. It holds if there is no miss.
type finding struct {
	miss   *Miss
	groups map[string]string
	// weak says that it rests on pixels alone.
	weak bool
}

func unmet(expected, observed string) finding {
	return finding{miss: &Miss{Reason: event.Mismatch, Expected: expected, Observed: observed}}
}

func (s *Session) evaluate(c Condition, r *Reading) finding {
	switch {
	case r.Root == nil:
		return unmet("", r.it()+" cannot be read")
	case c.Exit != nil && r.Exit == nil:
		return unmet("exit "+c.Exit.String(), "the program is still running")
	case c.Exit != nil && !r.Exit.Is(*c.Exit):
		return finding{miss: &Miss{Reason: event.Exited, Expected: "exit " + c.Exit.String(), Observed: "the program " + r.Exit.Describe()}}
	case c.URL != "" && !addressMatches(c.URL, r.URL):
		return unmet("the address "+c.URL, r.idleAnd()+"is at "+r.URL)
	}
	for _, check := range c.Checks {
		if found := check.Unmet(r); found != "" {
			return unmet(check.Wanted, r.idleAnd()+found)
		}
	}
	if f := s.evaluateLogs(c, r); f.miss != nil {
		return f
	}
	if c.Download != "" {
		if f := s.evaluateDownload(c.Download, r); f.miss != nil {
			return f
		}
	}
	return evaluateTree(c, r)
}

func evaluateTree(c Condition, r *Reading) finding {
	scope, miss := r.scopeOf(c.Element)
	switch {
	case miss != nil:
		miss.Expected = "one element with " + c.Element.Within.String()
		return finding{miss: miss}
	case c.Element.IsElement():
		return evaluateElements(c, r)
	}
	f := evaluateText(c, r, scope, c.Count)
	if f.miss != nil && c.Element.Within != nil {
		f.miss.Expected += " within the element with " + c.Element.Within.String()
		f.miss.Nearest = r.describe(scope)
	}
	return f
}

// evaluateText evaluates an element's text, or the whole page's.
func evaluateText(c Condition, r *Reading, e *element, count *int) (f finding) {
	counted := func(what string, n int) *Miss {
		switch {
		case count != nil && n != *count:
			return unmet(fmt.Sprintf("%s, %s", what, times(*count)), r.idleAnd()+"shows it "+times(n)).miss
		case count == nil && n == 0:
			return unmet(what, r.idleAnd()+"does not show it").miss
		}
		return nil
	}
	if c.Text != "" {
		n := strings.Count(r.textOf(e), squeeze(c.Text))
		f.miss = counted(fmt.Sprintf("text %q", c.Text), n)
		if f.miss != nil {
			if n == 0 {
				f.miss.Nearest = r.nearest(Query{Text: c.Text})
			}
			return f
		}
	}
	if c.Regex != nil {
		lines := []byte(r.linesOf(e))
		all := c.Regex.FindAllSubmatchIndex(lines, -1)
		f.miss = counted("a match of /"+strings.TrimPrefix(c.Regex.String(), "(?m)")+"/", len(all))
		if f.miss != nil {
			return f
		}
		if len(all) > 0 {
			f.groups = pattern.NamedGroups(c.Regex, lines, all[len(all)-1])
		}
	}
	for _, text := range c.Absent {
		if strings.Contains(r.textOf(e), squeeze(text)) {
			f = unmet(fmt.Sprintf("no text %q", text), r.idleAnd()+"shows it")
			f.miss.Nearest = fmt.Sprintf("%.200q", likest(text, strings.Split(r.linesOf(e), "\n"), 0))
			return f
		}
	}
	return f
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprint(n, " times")
}

// evaluateElements narrows by text. A state must then be that of the one element left, unless they
// are being counted; and what is to be absent must be so from all.
func evaluateElements(c Condition, r *Reading) (f finding) {
	what := "an element with " + c.Element.String()
	all := pick(r.all(c.Element, false), c.Element.Nth)
	if len(all) == 0 && c.Count == nil {
		f = unmet(what, r.idleAnd()+"has none")
		f.miss.Nearest = r.nearest(c.Element)
		return f
	}
	var kept []*element
	var nearest finding
	for _, e := range all {
		if lacking := evaluateText(Condition{Absent: c.Absent}, r, e, nil); lacking.miss != nil {
			return lacking
		}
		if shown := evaluateText(Condition{Text: c.Text, Regex: c.Regex}, r, e, nil); shown.miss == nil {
			kept = append(kept, e)
			f.groups = shown.groups
		} else {
			nearest = unmet(shown.miss.Expected+" in "+what, shown.miss.Observed+" there")
			nearest.miss.Nearest = r.list(all)
		}
	}
	if c.Count != nil {
		kept = slices.DeleteFunc(kept, func(e *element) bool { return c.wrongState(r, e) != "" })
		if len(kept) != *c.Count {
			f = unmet(fmt.Sprintf("%s, %s", what, times(*c.Count)), fmt.Sprintf("%shas %d", r.idleAnd(), len(kept)))
			f.miss.Detail = r.list(kept)
		}
		return f
	}
	switch {
	case len(kept) == 0:
		return nearest
	case len(kept) > 1 && c.hasState():
		return finding{miss: r.ambiguous(c.Element, kept)}
	case c.Value != nil && *c.Value == "" && kept[0].MayBeHint:
		return finding{miss: &Miss{Reason: event.ViewPartial, Expected: what + ", empty",
			Observed: "this system does not tell a field's hint from its text, and it shows " + r.describe(kept[0])}}
	case c.wrongState(r, kept[0]) != "":
		return unmet(what+", "+c.wrongState(r, kept[0]),
			r.idleAnd()+"has "+r.describe(kept[0])+r.describeAttributes(kept[0], c.Attributes))
	}
	return f
}

func (c Condition) hasState() bool {
	return c.Value != nil || c.Checked != nil || c.Enabled != nil || c.Focused != nil || len(c.Attributes) > 0
}

// wrongState names the first state that is wanted and that the element is not in.
func (c Condition) wrongState(r *Reading, e *element) string {
	not := map[bool]string{false: "not "}
	switch {
	case c.Value != nil && (e.Value == nil || *e.Value != *c.Value):
		return fmt.Sprintf("holding %q", *c.Value)
	case c.Checked != nil && e.Checked != fmt.Sprint(*c.Checked):
		return not[*c.Checked] + "ticked"
	case c.Enabled != nil && e.Disabled == *c.Enabled:
		return not[*c.Enabled] + "enabled"
	case c.Focused != nil && e.Focused != *c.Focused:
		return not[*c.Focused] + "focused"
	}
	return r.wrongAttribute(e, c.Attributes)
}

func (s *Session) evaluateLogs(c Condition, r *Reading) (f finding) {
	defer func() {
		if r.Overflow && (c.Request != nil || c.Console != "" || c.ConsoleErrors != nil) {
			f.miss = &Miss{Reason: event.OutputLost, Observed: fmt.Sprintf(
				"%s made over %d requests or console messages, and the rest were not kept", r.it(), backend.MaxLog)}
		}
	}()
	if c.Console != "" && !slices.ContainsFunc(r.Console[min(len(s.before.Console), len(r.Console)):], func(m backend.Message) bool { return strings.Contains(m.Text, c.Console) }) {
		return unmet(fmt.Sprintf("a console message with %q", c.Console),
			r.idleAnd()+"has logged none since the last action")
	}
	if c.ConsoleErrors != nil {
		errors := slices.DeleteFunc(slices.Clone(r.Console), func(m backend.Message) bool { return !m.Error })
		if len(errors) != *c.ConsoleErrors {
			return unmet(fmt.Sprint(*c.ConsoleErrors, " console errors"),
				fmt.Sprintf("%shas had %d", r.idleAnd(), len(errors)))
		}
	}
	if c.Request == nil {
		return f
	}
	requests := s.newRequests(r)
	since := " since the last action"
	if c.Request.SinceStart {
		requests = r.Requests
		since = ""
	}
	if expected, observed := evaluateRequests(*c.Request, c.RequestURL, requests); expected != "" {
		return unmet(expected, r.idleAnd()+observed+since)
	}
	return f
}

// RequestMatches reports whether a request has the method, status and address that are wanted, of
// which the address is given filled in.
func RequestMatches(wanted cases.Request, address string, r backend.Request) bool {
	return (wanted.Method == "" || wanted.Method == r.Method) && (address == "" || addressMatches(address, r.URL)) && (wanted.Status == 0 || wanted.Status == r.Status)
}

// evaluateRequests returns nothing if requests are as wanted.
func evaluateRequests(wanted cases.Request, address string, requests []backend.Request) (expected, observed string) {
	n := 0
	for _, r := range requests {
		if RequestMatches(wanted, address, r) && (r.Status != 0 || wanted.Count != nil) {
			n++
		}
	}
	if wanted.Count == nil && n > 0 || wanted.Count != nil && n == *wanted.Count {
		return "", ""
	}
	expected = squeeze("a request " + wanted.Method + " " + address)
	if wanted.Status != 0 {
		expected += fmt.Sprint(" answered with ", wanted.Status)
	}
	if wanted.Count != nil {
		expected += ", " + times(*wanted.Count)
	}
	return expected, fmt.Sprintf("has made %d such", n)
}

// addressMatches compares as much of an address as the pattern gives.
func addressMatches(pattern, address string) bool {
	if !strings.Contains(pattern, "#") {
		address, _, _ = strings.Cut(address, "#")
	}
	if before, rest, _ := strings.Cut(address, "?"); !strings.Contains(pattern, "?") && !strings.Contains(before, "#") {
		if _, fragment, has := strings.Cut(rest, "#"); has {
			before += "#" + fragment
		}
		address = before
	}
	if _, rest, has := strings.Cut(address, "://"); has && strings.HasPrefix(pattern, "/") {
		address = rest[max(strings.IndexByte(rest, '/'), 0):]
	}
	decoded := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
		return text
	}
	parts := strings.Split(pattern, "*")
	for i := range parts {
		parts[i] = regexp.QuoteMeta(decoded(parts[i]))
	}
	matched, _ := regexp.MatchString("(?s)^"+strings.Join(parts, ".*")+"/?$", decoded(address)) // bytes that are not text match nothing
	return matched
}
