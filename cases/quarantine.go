package cases

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// QuarantineDays is how long a quarantine lasts unless it says otherwise.
const QuarantineDays = 14

// Quarantine keeps a flaky case from counting, for a time.
type Quarantine struct {
	Reason, Owner string
	// Expires is the last day on which it holds, in UTC.
	Expires time.Time
}

func (q *Quarantine) String() string {
	return fmt.Sprintf("until %s by %s: %s", q.Expires.Format(time.DateOnly), q.Owner, q.Reason)
}

// Quarantined reports whether the case is left out of a run's verdict at a time.
func (c *Case) Quarantined(now time.Time) bool {
	return c.Status == Flaky && (c.Quarantine == nil || now.Before(c.Quarantine.Expires.AddDate(0, 0, 1)))
}

const inQuarantine = "write quarantine: {reason: …, owner: …, expires: …}"

var quarantineTable = table[Quarantine]{what: "a quarantine", fields: []field[Quarantine]{
	bind("reason", "text", "Why the case does not count.", (*decoder).word, func(q *Quarantine) *string { return &q.Reason }),
	bind("owner", "text", "Who will mend it.", (*decoder).word, func(q *Quarantine) *string { return &q.Owner }),
	bind("expires", "YYYY-MM-DD", "The last day, in UTC. After it the case counts again.", (*decoder).date, func(q *Quarantine) *time.Time { return &q.Expires }),
}, instead: map[string]string{"until": "write expires", "expiry": "write expires"}}

func (d *decoder) date(n *node) time.Time {
	return parse(d, n, "a date", "write it as in 2031-01-31", func(s string) (time.Time, bool) {
		t, err := time.Parse(time.DateOnly, s)
		return t, err == nil
	})
}

func (d *decoder) quarantine(n *node) *Quarantine {
	var q Quarantine
	if quarantineTable.read(d, n, &q) && !d.lenient {
		quarantineTable.need(d, n, "reason", "owner", "expires")
	}
	return &q
}

// SetQuarantine quarantines a case in its file, or with nil lifts its quarantine. It
// changes nothing else there. A matrix's cases share one.
func SetQuarantine(c *Case, q *Quarantine) error {
	s, doc, err := openCase(c)
	if err != nil {
		return err
	}
	status, details := "", ""
	if q != nil {
		status = string(Flaky)
		details = fmt.Sprintf("{reason: %s, owner: %s, expires: %s}", literal(q.Reason), literal(q.Owner), q.Expires.Format(time.DateOnly))
		if err := readsBack(details, (*decoder).quarantine); err != nil {
			return err
		}
	} else if s.docs[doc].get("status") == nil { // it comes from the defaults
		status = string(Live)
	}
	if err := s.change(doc, [][3]string{{"quarantine", "", ""}, {"status", status, "id"}, {"quarantine", details, "status"}}); err != nil {
		return fmt.Errorf("cannot change %s: %w; edit its status and quarantine by hand", c.Pos, err)
	}
	return nil
}

// openCase opens a case's file, and returns which of its documents the case is.
func openCase(c *Case) (s *source, doc int, err error) {
	if s, err = openSource(c.Pos.File); err != nil {
		return nil, 0, err
	}
	if doc = slices.IndexFunc(s.docs, func(n *node) bool { return n.pos == c.Pos }); doc < 0 {
		return nil, 0, errMoved
	}
	if id := s.docs[doc].get("id"); id != nil && id.value != c.Name && !strings.Contains(id.value, "${{") {
		return nil, 0, errMoved
	}
	return s, doc, nil
}

// change sets keys of a document, each given as for set, and saves the file.
func (s *source) change(doc int, changes [][3]string) error {
	for _, change := range changes {
		if err := s.set(s.docs[doc], change[0], change[1], change[2]); err != nil {
			return err
		}
	}
	return s.save()
}

// set gives a map's key a value, or with none removes it. A new key goes after another
// if the map has that, and otherwise first.
func (s *source) set(m *node, key, value, after string) error {
	index := func(key string) int {
		return slices.IndexFunc(m.pairs, func(p pair) bool { return p.key.value == key })
	}
	end := func(i int) int { return s.contentEnd(&node{items: []*node{m.pairs[i].value}}) }
	want, i := *m, index(key)
	want.pairs = slices.Clone(m.pairs)
	if value == "" && i < 0 {
		return nil
	}
	if value == "" {
		start, next := s.offset(m.pairs[i].key.pos), end(i)
		if _, line := s.lineEnd(next); !m.flow {
			start, next = start-(m.pos.Col-1), line
		} else if i > 0 {
			start = end(i - 1)
		} else if len(m.pairs) > 1 {
			next = s.offset(m.pairs[1].key.pos)
		}
		s.replace(max(start, 0), next, "")
		want.pairs = slices.Delete(want.pairs, i, i+1)
		return s.expect(m, &want)
	}
	parsed, err := parseValue(value)
	if err != nil {
		return err
	}
	entry, separator := key+": "+value, s.newline()+strings.Repeat(" ", m.pos.Col-1)
	if m.flow {
		separator = ", "
	}
	switch before := index(after); {
	case i >= 0:
		start, stop := s.extent(m.pairs[i].value)
		s.replace(start, stop, value)
		want.pairs[i].value = parsed
	case before >= 0:
		at := end(before)
		if !m.flow {
			at, _ = s.lineEnd(at)
		}
		s.replace(at, at, separator+entry)
		want.pairs = slices.Insert(want.pairs, before+1, pair{&node{value: key}, parsed})
	default:
		at := s.offset(m.pairs[0].key.pos)
		s.replace(at, at, entry+separator)
		want.pairs = slices.Insert(want.pairs, 0, pair{&node{value: key}, parsed})
	}
	return s.expect(m, &want)
}
