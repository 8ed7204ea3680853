package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/runner/event"
)

// claim is an oracle's checks, filled in.
type claim struct {
	cases.Oracle
	contains, absent []string
	equals           *string
	regex            *regexp.Regexp
	has              []wanted
	expected         []expectation
	// edits are the records to change, as they are to be afterwards.
	edits []wanted
}

func fillClaim(o cases.Oracle, values cases.Values) (c claim, err error) {
	c.Oracle = o
	fill := func(t cases.Text) string {
		text, fillErr := t.Fill(values)
		err = errors.Join(err, fillErr)
		return text
	}
	sought := func(texts []cases.Text) (all []string) {
		for _, t := range texts {
			all = append(all, fill(t))
			if all[len(all)-1] == "" && err == nil {
				err = fmt.Errorf("%s is empty, so the oracle would check nothing", t)
			}
		}
		return all
	}
	record := func(r cases.Record) (w wanted) {
		for _, v := range r {
			w = append(w, cases.Setting{Name: v.Name, Value: fill(v.Value)})
		}
		return w
	}
	c.contains = sought(o.Match.Contains)
	c.absent = sought(o.Match.Absent)
	if o.Match.Equals != nil {
		c.equals = new(fill(*o.Match.Equals))
	}
	for _, r := range o.Has {
		c.has = append(c.has, record(r))
	}
	if o.Changes != nil {
		for _, r := range o.Changes.Added {
			c.expected = append(c.expected, expectAdded(record(r)))
		}
		for _, e := range o.Changes.Changed {
			c.expected = append(c.expected, expectChanged(record(e.Where), record(e.To)))
			c.edits = append(c.edits, slices.Concat(record(e.Where), record(e.To)))
		}
		for _, r := range o.Changes.Removed {
			c.expected = append(c.expected, expectRemoved(record(r)))
		}
	}
	if o.Source.Kind == cases.RequestSource && o.Count == nil {
		c.Count = o.Source.Request.Count
	}
	regex, regexErr := o.Match.Regex.Compile(values)
	c.regex = regex
	return c, errors.Join(err, regexErr)
}

// exact reports whether a later write could still make the claim false.
func (c claim) exact() bool {
	return c.Changes != nil || c.Count != nil || len(c.absent) > 0 || c.Exists != nil && !*c.Exists || c.Source.Status >= 400
}

// affirms reports whether the claim needs something to be there.
func (c claim) affirms() bool {
	return len(c.contains) > 0 || c.equals != nil || len(c.has) > 0 || len(c.expected) > 0 || c.Exists != nil && *c.Exists ||
		c.Count != nil && *c.Count > 0 || c.Count == nil && (c.regex != nil || c.Source.Kind == cases.RequestSource && len(c.absent) == 0)
}

// Miss is why an oracle did not hold.
type Miss struct {
	Reason                      event.Reason
	Expected, Observed, Nearest string
}

func (m *Miss) Error() string { return m.Observed }

func wrong(observed, expected string, args ...any) *Miss {
	return &Miss{Reason: event.OracleMismatch, Expected: fmt.Sprintf(expected, args...), Observed: observed}
}

func unreadable(format string, args ...any) *Miss {
	return &Miss{Reason: event.OracleUnreadable, Observed: fmt.Sprintf(format, args...)}
}

// weigh judges a reading by itself. What is not there can show that something was not stored, but
// not that something is absent: its name may simply be wrong.
func (c claim) weigh(r *reading) (*Miss, map[string]string) {
	denies := c.Exists != nil && !*c.Exists
	switch {
	case r.err != nil:
		return unreadable("it could not be read: %v", r.err), nil
	case r.wrong != "":
		return wrong(r.wrong, "the status %d", c.Source.Status), nil
	case denies && r.missing == "":
		return wrong("it does", "not to exist"), nil
	case denies && (c.JSON.IsZero() || r.missing == nothingPicked || r.missing == noSuchPlace):
		return nil, nil
	case r.missing == nothingPicked && (c.Count != nil && *c.Count == 0 || c.Changes != nil):
	case r.missing != "" && c.affirms() && (c.Source.Kind != cases.RequestSource || r.missing == nothingPicked || r.missing == noSuchPlace):
		return wrong(r.missing, "to be there"), nil
	case r.missing != "":
		return unreadable("%s, which proves nothing", r.missing), nil
	}
	if table := c.Source.Place.String(); c.Source.Kind == cases.SQLSource && table != "" && (c.Count != nil || c.equals != nil || c.regex != nil || len(c.contains)+len(c.absent) > 0) {
		part := &reading{unit: r.unit, records: slices.DeleteFunc(slices.Clone(r.records), func(one record) bool { return one.table != table })}
		part.text = joined(part.records)
		return c.weighContent(part, r.records)
	}
	return c.weighContent(r, r.records)
}

func (c claim) weighContent(r *reading, all []record) (*Miss, map[string]string) {
	for _, w := range c.has {
		if !slices.ContainsFunc(all, w.matches) {
			miss := wrong("there is none among its "+plural(len(all), r.unit), "a record %s", w)
			if len(all) > 0 {
				nearest := slices.MinFunc(all, func(a, b record) int { return len(w.differs(a)) - len(w.differs(b)) })
				miss.Nearest = lacking(w, &nearest)
			}
			return miss, nil
		}
	}
	if miss := c.weighCount(r); miss != nil {
		return miss, nil
	}
	for _, text := range c.absent {
		if strings.Contains(r.text, text) {
			return wrong("it does", "not to contain %q", text), nil
		}
	}
	if c.equals != nil && r.text != *c.equals && r.text != *c.equals+"\n" && (r.unit == "line" || len(r.records) != 1 || len(r.records[0].fields) != 1 || !r.records[0].fields[0].is(*c.equals)) {
		return wrong(fmt.Sprintf("it is %.200q", strings.TrimSuffix(r.text, "\n")), "to equal %q", *c.equals), nil
	}
	for _, text := range c.contains {
		if c.Count == nil && !strings.Contains(r.text, text) {
			return wrong("it does not", "to contain %q", text), nil
		}
	}
	if c.regex == nil {
		return nil, nil
	}
	at := c.regex.FindStringSubmatchIndex(r.text)
	switch {
	case at != nil:
		return nil, pattern.NamedGroups(c.regex, []byte(r.text), at)
	case c.Count == nil:
		return wrong("it does not", "to match /%s/", c.Match.Regex), nil
	}
	return nil, nil
}

// weighCount counts records or, in plain text, each place that has the one text or pattern.
func (c claim) weighCount(r *reading) *Miss {
	if c.Count == nil {
		if c.Source.Kind == cases.RequestSource && c.affirms() && len(r.records) == 0 {
			return wrong("none was made", "to have been made")
		}
		return nil
	}
	n := 0
	unit := r.unit
	switch {
	case unit == "line" && len(c.contains) == 1 && c.regex == nil:
		n = strings.Count(r.text, c.contains[0])
		unit = fmt.Sprintf("place%%s with %q", strings.ReplaceAll(c.contains[0], "%", "%%"))
	case unit == "line" && len(c.contains) == 0 && c.regex != nil:
		n = len(c.regex.FindAllStringIndex(r.text, -1))
		unit = "place%s that the regex matches"
	default:
		unit += "%s"
		if len(c.contains) > 0 || c.regex != nil {
			unit = "matching " + unit
		}
		for _, one := range r.records {
			if !slices.ContainsFunc(c.contains, func(text string) bool { return !strings.Contains(one.text, text) }) && (c.regex == nil || c.regex.MatchString(one.text)) {
				n++
			}
		}
	}
	if n == *c.Count {
		return nil
	}
	return wrong(fmt.Sprint("it has ", n), "to have %d "+unit, *c.Count, map[bool]string{false: "s"}[*c.Count == 1])
}

// weighChanges holds the differences to exactly those expected.
func (c claim) weighChanges(before *reading, found []difference) *Miss {
	if before.err != nil {
		return unreadable("it could not be read before, so there is nothing to compare with: %v", before.err)
	}
	unmet, stray := account(c.expected, found)
	switch {
	case unmet == nil && len(stray) == 0:
		return nil
	case unmet == nil:
		miss := wrong("there is also: "+clip(stray[0].String()), "nothing else to change")
		if len(c.expected) == 0 {
			miss = wrong("there is: "+clip(stray[0].String()), "nothing to change")
		}
		if len(stray) > 1 {
			miss.Observed += fmt.Sprintf(", and %d more", len(stray)-1)
		}
		return miss
	case len(found) == 0 && len(c.edits) == len(c.expected) && !slices.ContainsFunc(c.edits, func(w wanted) bool { return !slices.ContainsFunc(before.records, w.matches) }):
		return &Miss{Reason: event.NoCheck, Expected: unmet.words, Observed: "it had those values before, so a save cannot be told from none"}
	}
	miss := wrong("nothing has changed", "%s", unmet.words)
	if len(found) > 0 {
		miss.Observed = "that is not among its " + plural(len(found), "change")
	}
	for _, d := range stray {
		miss.Nearest = cmp.Or(miss.Nearest, clip(unmet.near(d)))
	}
	return miss
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func clip(line string) string {
	const longest = 300
	if len(line) <= longest {
		return line
	}
	return strings.ToValidUTF8(line[:longest], "") + "…"
}
