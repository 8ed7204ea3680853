// Package callhold watches some of the system calls of an attempt's processes, and holds one of them for
// a moment. That brings about, at will, an order of events that the scheduler gives only now and then.
package callhold

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/runner/event"
)

// mostCalls bounds what is remembered of one attempt.
const mostCalls = 5000

// Plan says what to hold.
type Plan struct {
	// Site names the call to hold for Delay. Without one, calls are only watched.
	Site  string
	Delay time.Duration
	// Began is the time from which calls are timed.
	Began time.Time
	// Work is the attempt's folder, and Particulars are the other texts that differ between attempts.
	Work        string
	Particulars []string
	// Redact removes secrets.
	Redact func(string) string
}

// sighting is a call as the kernel shows it.
type sighting struct {
	pid, thread int
	args        []string
	verb        event.CallVerb
	// object is what it acts on. shared is the same text for the same file or pipe, in any process.
	object, shared string
}

// ledger names the calls of an attempt, and decides which to hold. It is safe for concurrent use.
type ledger struct {
	plan  Plan
	names *namer

	mu     sync.Mutex
	counts map[string]int
	calls  []event.Call
}

func newLedger(plan Plan) *ledger {
	return &ledger{plan: plan, names: newNamer(plan), counts: map[string]int{}}
}

// note adds a call, and reports whether it is the one to hold.
func (l *ledger) note(s sighting) (hold bool) {
	call := event.Call{
		Pid: s.pid, Thread: s.thread, Process: l.names.command(s.args), Verb: s.verb,
		Object: l.names.steady(s.object), Shared: l.plan.Redact(s.shared),
	}
	kind := strings.TrimSpace(fmt.Sprintf("%s|%s %s", call.Process, call.Verb, call.Object))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[kind]++
	call.Nth = l.counts[kind]
	call.Site = fmt.Sprintf("%s#%d", kind, call.Nth)
	hold = call.Site == l.plan.Site
	if hold {
		call.HeldUS = l.plan.Delay.Microseconds()
	}
	call.AtUS = time.Since(l.plan.Began).Microseconds()
	if len(l.calls) < mostCalls || hold {
		l.calls = append(l.calls, call)
	}
	return hold
}

// Calls returns the calls so far, in the order in which they were begun.
func (l *ledger) Calls() []event.Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.calls)
}
