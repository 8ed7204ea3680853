package guard

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/cases"
)

// longestDelay is how long after an action a save may still be its doing, as behind an undo bar.
const longestDelay = 30 * time.Second

// action is a screen as it was when the agent did something on it that could lead to a save.
type action struct {
	*shown
	at time.Time
}

func (tab *shown) valuesOf(config *cases.Guard, name string) []string {
	if at := slices.IndexFunc(config.Screen, func(f cases.ScreenField) bool { return f.Name == name }); at >= 0 {
		return tab.values[at]
	}
	return nil
}

// differences names the fields under screen that a tab does not show as the task has them.
func (tab *shown) differences(config *cases.Guard) (names []string) {
	for i, f := range config.Screen {
		other := func(value string) bool { return !sameWords(value, f.Value) }
		if len(tab.values[i]) == 0 || slices.ContainsFunc(tab.values[i], other) {
			names = append(names, f.Name)
		}
	}
	return names
}

// standing is which record a screen shows.
type standing uint8

const (
	// noRecord is also a screen with only some of the record's fields, such as a list that has a heading.
	noRecord standing = iota
	rightRecord
	wrongRecord
)

func (tab *shown) standing(config *cases.Guard) standing {
	standing := rightRecord
	for _, f := range config.Task.Record {
		switch values := tab.valuesOf(config, f.Name); {
		case len(values) == 0:
			return noRecord
		case slices.ContainsFunc(values, func(value string) bool { return !sameWords(value, f.Value) }):
			standing = wrongRecord
		}
	}
	return standing
}

// noteAction takes the time of an action and the view at it. The lock must be held.
func (s *screens) noteAction(d *document, told string) {
	stamp, view, _ := strings.Cut(told, " ")
	ms, _ := strconv.ParseInt(stamp, 10, 64) // our own script wrote it
	a := action{&shown{}, time.UnixMilli(ms)}
	d.actions = slices.DeleteFunc(d.actions, func(old action) bool { return a.at.Sub(old.at) > longestDelay })
	if s.show(a.shown, view) == nil && a.standing(s.config) != noRecord {
		d.actions = append(d.actions, a)
	}
}

// suspects returns the documents whose actions may have led to a request.
func (s *screens) suspects(r request) []*document {
	own, others := s.around(r)
	if len(own) == 0 {
		return others
	}
	return own
}

// causes returns the actions on a record's screen that may have led to a request, oldest first.
func (s *screens) causes(r request) (all []action) {
	documents := s.suspects(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range documents {
		for _, a := range d.actions {
			if since := r.arrived.Sub(a.at); 0 <= since && since <= longestDelay {
				all = append(all, a)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b action) int { return a.at.Compare(b.at) })
	return all
}

// accountFor forgets the oldest run of actions on one wrong record, as a save that was blocked is put down to them.
func (s *screens) accountFor(r request) {
	isWrong := func(a action) bool { return a.standing(s.config) == wrongRecord }
	causes := s.causes(r)
	first := slices.IndexFunc(causes, isWrong)
	if first < 0 {
		return
	}
	end := first + 1
	for end < len(causes) && causes[end].sameRecord(s.config, causes[first].shown) {
		end++
	}
	documents := s.suspects(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blockedAt[r.likeness()] = r.arrived
	for _, d := range documents {
		d.actions = slices.DeleteFunc(d.actions, func(a action) bool { return slices.Contains(causes[first:end], a) })
	}
}

// isRetry reports whether a request that was put down to a wrong record has come again, with no action since.
func (s *screens) isRetry(r request, causes []action) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, blocked := s.blockedAt[r.likeness()]
	return blocked && !slices.ContainsFunc(causes, func(a action) bool { return a.at.After(at) })
}

func (tab *shown) sameRecord(config *cases.Guard, other *shown) bool {
	return !slices.ContainsFunc(config.Task.Record, func(f cases.Setting) bool {
		return !slices.Equal(tab.valuesOf(config, f.Name), other.valuesOf(config, f.Name))
	})
}

// checkRecord holds a save against the task: by the screens behind it, and by what it says itself. It returns the
// screen that the save is put down to.
func (g *guard) checkRecord(ctx context.Context, r request) (action, *refusal) {
	tabs, err := g.screens.behind(ctx, r)
	if err != nil {
		return action{}, &refusal{why: ScreenUnreadable, detail: err.Error()}
	}
	causes := g.screens.causes(r)
	var now []action
	for _, tab := range tabs {
		now = append(now, action{tab, r.arrived})
	}
	said := claimOf(g.Guard, r, slices.Concat(causes, now))
	judged := witnesses(g.Guard, said, causes, now)
	var differing []string
	for _, f := range g.Screen {
		differs := func(a action) bool { return slices.Contains(a.differences(g.Guard), f.Name) }
		if len(judged) == 0 || slices.ContainsFunc(judged, differs) {
			differing = append(differing, f.Name)
		}
	}
	switch {
	case len(differing) > 0:
		g.screens.accountFor(r)
		return action{}, &refusal{why: WrongRecord, fields: differing}
	case len(said.otherRecord) > 0:
		g.screens.accountFor(r)
		return action{}, &refusal{why: WrongRequest, fields: said.otherRecord}
	case g.screens.isRetry(r, causes):
		return action{}, &refusal{why: WrongRecord, detail: "it is a blocked request, sent again"}
	case len(said.missing) > 0 && len(g.Task.Writes) < 2:
		detail := "the request has no " + strings.Join(said.missing, " or ") + " where guard.yaml says"
		return action{}, &refusal{why: CannotVerify, detail: detail}
	case len(g.Task.Values) > 0 && len(g.Task.Writes) == 0 && r.meantMethod() == http.MethodDelete:
		return action{}, &refusal{why: Undeclared, detail: "a task with values deletes only what it lists under writes"}
	case len(said.otherValues) > 0:
		return action{}, &refusal{why: WrongValue, fields: said.otherValues}
	case len(causes) > 0:
		return causes[len(causes)-1], nil
	}
	return judged[0], nil
}

// witnesses returns the screens that must all be the task's. A request that names the right record may come after
// the agent has gone on to another. One that names none may be the doing of any recent action on a wrong record.
func witnesses(config *cases.Guard, said claim, causes, now []action) []action {
	if len(causes) == 0 {
		return now
	}
	last := causes[len(causes)-1]
	only := func(all []action, wanted standing) []action {
		return slices.DeleteFunc(slices.Clone(all), func(a action) bool { return a.standing(config) != wanted })
	}
	// What the record's screen shows now is later than any action, and may have more of the values.
	right := only(now, rightRecord)
	if len(right) == 0 || last.standing(config) == wrongRecord {
		right = []action{last}
	}
	if said.confirms {
		return right
	}
	return slices.Concat(right, only(causes, wrongRecord), only(now, wrongRecord))
}
