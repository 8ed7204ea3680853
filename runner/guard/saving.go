package guard

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/oracle"
)

// saving is a task's save, from its first write on. The guard's concluding lock guards what changes in it.
type saving struct {
	checks     []*oracle.Check
	collection *collectionCheck
	// cause is the screen on which the agent saved.
	cause action
	// allSent is closed when the last of the task's writes has been let through.
	allSent chan struct{}

	passed   []passedWrite
	withheld []Write
	// judged is what the oracles found, once they have.
	judged *Report
}

type passedWrite struct {
	Write
	// declared is its index among the task's writes.
	declared int
	likeness [sha256.Size]byte
	at       time.Time
	// answered is closed once status is set.
	answered chan struct{}
	status   *atomic.Int32
}

// likeness is the same for a request that is sent again.
func (r request) likeness() [sha256.Size]byte {
	body := r.body
	if boundary := r.boundary(); boundary != "" {
		body = bytes.ReplaceAll(body, []byte(boundary), nil)
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %s", r.meantMethod(), r.url, body))
}

func (s *saving) hasPassed(declared int) bool {
	return s != nil && slices.ContainsFunc(s.passed, func(w passedWrite) bool { return w.declared == declared })
}

// nextWrite returns the index of the first of the task's writes that a request could be and that has not been made,
// or -1. A task that lists none has one, which may be any.
func (g *guard) nextWrite(r request) int {
	g.concluding.Lock()
	defer g.concluding.Unlock()
	if g.saving.repeats(r) {
		return -1
	}
	for i := range max(len(g.Task.Writes), 1) {
		if !g.saving.hasPassed(i) && (len(g.Task.Writes) == 0 || r.matches(g.Guard, g.Task.Writes[i])) {
			return i
		}
	}
	return -1
}

func (s *saving) repeats(r request) bool {
	return s != nil && slices.ContainsFunc(s.passed, func(w passedWrite) bool { return w.likeness == r.likeness() })
}

func (g *guard) writeOf(r request) Write {
	return Write{Method: r.method, URL: g.secrets.Text(r.place())}
}

// letThrough notes a write of the save, and returns what to call once it is answered.
func (g *guard) letThrough(r request, declared int, cause action) (answered func(status int)) {
	w := passedWrite{g.writeOf(r), declared, r.likeness(), r.arrived, make(chan struct{}), new(atomic.Int32)}
	w.Delayed = cause.shown != nil && r.arrived.Sub(cause.at) > time.Second
	g.concluding.Lock()
	defer g.concluding.Unlock()
	s := g.saving
	s.passed = append(s.passed, w)
	if len(s.passed) == max(len(g.Task.Writes), 1) {
		close(s.allSent)
	}
	done := sync.OnceFunc(func() { close(w.answered) })
	return func(status int) {
		w.status.CompareAndSwap(0, int32(status))
		done()
	}
}

// withhold notes a write that was blocked after the save began, which may have been a part of it. A write that was
// let through already is not, and nor is one that names another record.
func (g *guard) withhold(r request, refused *refusal) {
	if refused.why == Stopping && len(g.Task.Writes) > 0 { // if it is one of those, it counts as never having come
		return
	}
	said := claimOf(g.Guard, r, g.screens.causes(r))
	g.concluding.Lock()
	defer g.concluding.Unlock()
	s := g.saving
	if s == nil || s.repeats(r) || len(said.otherRecord) > 0 || slices.Contains(s.withheld, g.writeOf(r)) {
		return
	}
	if n := len(s.passed); refused.why == OtherOrigin && (n == 0 || r.arrived.Sub(s.passed[n-1].at) > g.Timeout) {
		return
	}
	for i, pattern := range g.Task.Writes {
		if !s.hasPassed(i) && r.matches(g.Guard, pattern) { // it may yet be sent rightly
			return
		}
	}
	s.withheld = append(s.withheld, g.writeOf(r))
	if s.judged != nil {
		g.conclude(s)
	}
}

// conclude stores and tells the verdict as it stands. The concluding lock must be held.
func (g *guard) conclude(s *saving) {
	report := *s.judged
	for _, w := range s.passed {
		report.Writes = append(report.Writes, w.Write)
	}
	report.Withheld = slices.Clone(s.withheld)
	var gaps []string
	if len(s.withheld) > 0 {
		gaps = append(gaps, listed(s.withheld)+" was blocked; "+
			"if the save takes it, list it under writes in the task, and otherwise under not_saves")
	}
	for _, w := range s.passed {
		if status := w.status.Load(); status >= http.StatusBadRequest && len(g.Task.Writes) > 1 {
			gaps = append(gaps, fmt.Sprint(w.Write, " was answered with ", status))
		}
	}
	for i, pattern := range g.Task.Writes {
		if missing := (Write{Method: pattern.Method, URL: pattern.URL.String()}); !s.hasPassed(i) {
			report.Withheld = append(report.Withheld, missing)
			gaps = append(gaps, missing.String()+" was not")
		}
	}
	if len(gaps) > 0 {
		report = halfSaved(report, gaps)
	}
	if err := g.ledger.conclude(report); err != nil {
		g.tell(Entry{Kind: Notice, Message: "the verdict is not stored: " + err.Error()})
	}
	g.report = report
	g.tell(Entry{Kind: Judged, Report: &report})
}

// halfSaved takes a pass away. The oracles' readings stay, as they show what was stored.
func halfSaved(report Report, gaps []string) Report {
	story := listed(report.Writes) + " was let through, and " + strings.Join(gaps, ", and ")
	report.Deeds = nil
	report.Strength = ""
	if report.Verdict == event.Fail {
		failure := *report.Failure
		failure.Observed += "; " + story
		report.Failure = &failure
		return report
	}
	report.Verdict = event.Unobserved
	report.Reason = event.HalfSaved
	report.Failure = &event.Failure{Observed: "the save may be half stored: " + story}
	return report
}

func listed(writes []Write) string {
	var words []string
	for _, w := range writes {
		words = append(words, w.String())
	}
	return strings.Join(words, ", ")
}
