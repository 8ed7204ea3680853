// Package guard stands between a browser agent and its app. It holds each save, lets one through
// if the record on screen is the task's, and reads it back for a verdict.
package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/redact"
)

// Options says how to guard.
type Options struct {
	// Endpoint is the debugging address, on loopback, of the agent's Chromium.
	Endpoint string
	// Proxy, if set, is an address on loopback at which to hold requests as the browser's proxy.
	Proxy string
	// ObserveOnly never blocks, and Record keeps the agent's actions.
	ObserveOnly, Record bool
	// Approve asks a person. It must be set if the configuration calls for that, and must return
	// when ctx ends.
	Approve func(ctx context.Context, save Entry) bool
	// Tell hears each entry of the log, one at a time.
	Tell func(Entry)
}

// Kind is what an entry tells of.
type Kind string

// The kinds.
const (
	// Ready: saves are being held.
	Ready      Kind = "ready"
	Allowed    Kind = "allowed"
	Blocked    Kind = "blocked"
	WouldBlock Kind = "would-block"
	// LetBy: not_saves has let a write go straight on.
	LetBy Kind = "let-by"
	// Judged: the save has been read back. A write that is blocked later brings another.
	Judged Kind = "judged"
	Notice Kind = "notice"
)

// Entry is a line of the guard's log. It has none of a request's values.
type Entry struct {
	Kind    Kind      `json:"type"`
	Time    time.Time `json:"time"`
	Method  string    `json:"method,omitempty"`
	URL     string    `json:"url,omitempty"`
	Why     Why       `json:"why,omitempty"`
	Fields  []string  `json:"fields,omitempty"`
	Message string    `json:"message,omitempty"`
	// HeldMS is how long the request waited for the decision.
	HeldMS float64 `json:"held_ms,omitempty"`
	// Report is set when the kind is Judged.
	Report *Report `json:"report,omitempty"`
	// Body is for Options.Approve alone.
	Body string `json:"-"`
}

// Report is the verdict on a task.
type Report struct {
	Verdict  event.Verdict  `json:"verdict"`
	Version  int            `json:"version"`
	Task     string         `json:"task"`
	Reason   event.Reason   `json:"reason,omitempty"`
	Failure  *event.Failure `json:"failure,omitempty"`
	Oracles  []event.Oracle `json:"oracles,omitempty"`
	Strength event.Strength `json:"strength,omitempty"`
	// Deeds are the agent's actions up to the save, if they were all recorded.
	Deeds []event.Deed `json:"deeds,omitempty"`
	// Proposal is there if actions were recorded, no oracle is configured, and one was found.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Writes are those that were let through, and Withheld the further ones that were blocked or never came.
	Writes   []Write `json:"writes,omitempty"`
	Withheld []Write `json:"withheld,omitempty"`
	// Identities are there with Deeds.
	Identities []Identity `json:"identities,omitempty"`
	// Collection is there if actions were recorded, no oracle looks for other changes, and one was found that does.
	Collection *Collection `json:"collection,omitempty"`
}

// Write is a request's method and address, without its query.
type Write struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Delayed says that it came over a second after the action that led to it.
	Delayed bool `json:"delayed,omitempty"`
}

func (w Write) String() string { return strings.TrimSpace(w.Method + " " + w.URL) }

// Identity is how the record showed when the agent began on one of its screens, or saved it.
type Identity struct {
	// Before is the index of the deed that did so.
	Before int    `json:"before"`
	URL    string `json:"url"`
	// Held has what the form's fields held that show the record, by the names under screen.
	Held map[string]string `json:"held,omitempty"`
}

type guard struct {
	*cases.Guard
	Options
	// running ends when the guard is told to stop, or cannot go on.
	running context.Context
	world   oracle.World
	secrets *redact.Redactor
	ledger  *ledger
	screens *screens
	watcher *recorder

	// deciding lets one save at a time be decided on.
	deciding sync.Mutex
	// committed says that an earlier guard let the task's save through. saving is this guard's save, once begun.
	committed bool
	saving    *saving
	verifying sync.WaitGroup
	// concluding guards report, and what saving has about the verdict.
	concluding sync.Mutex
	report     Report

	telling sync.Mutex
}

// Run guards until ctx ends or the browser closes, and then fails any save that is still held. The
// error says why it could not begin.
func Run(ctx context.Context, config *cases.Guard, options Options) (Report, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	g := &guard{Guard: config, Options: options, running: ctx}
	g.report = g.unproved(event.NoSave, "no save was let through")
	if err := g.prepare(); err != nil {
		return Report{}, err
	}
	defer g.ledger.close()
	browser, err := g.attach(ctx)
	if err != nil {
		return Report{}, err
	}
	if g.Record {
		g.watcher = g.startRecording(ctx)
		defer g.watcher.close()
	}
	g.tell(Entry{Kind: Ready, URL: browser.proxyAddress})
	select {
	case <-ctx.Done():
	case <-browser.conn.Lost():
		g.tell(Entry{Kind: Notice, Message: "the browser has gone"})
	}
	stop()
	g.deciding.Lock()   // so that no save is between its commit and its check
	g.deciding.Unlock() //nolint:staticcheck // see above
	g.verifying.Wait()
	browser.close()
	g.concluding.Lock()
	defer g.concluding.Unlock()
	return g.report, nil
}

func (g *guard) prepare() (err error) {
	if g.EachItem && !g.ObserveOnly && g.Approve == nil {
		return errors.New("approval: each_item needs a terminal to ask on")
	}
	dir := filepath.Dir(g.Pos.File)
	g.world = oracle.World{Values: cases.Values{"dir": dir}, Dir: dir}
	g.world.Run = g.readCommand
	secrets := map[string]string{}
	for _, name := range g.Secrets {
		secrets[name] = os.Getenv(name)
		if secrets[name] == "" {
			return fmt.Errorf("the secret %s is not set in the environment", name)
		}
		g.world.Values["secrets."+name] = secrets[name]
	}
	g.secrets = redact.New(secrets)
	if g.ledger, err = openLedger(dir, g.Task.ID); err != nil {
		return fmt.Errorf("cannot keep the record of what was committed: %w", err)
	}
	g.committed = g.ledger.committed()
	if g.committed {
		g.report = g.ledger.report(g.unproved(event.OutcomeUnknown, "its save was let through earlier, and was never read back"))
		g.tell(Entry{Kind: Notice, Message: "this task has already committed, so every save will be blocked; its verdict was " + string(g.report.Verdict)})
	}
	return nil
}

func (g *guard) unproved(reason event.Reason, why string) Report {
	return Report{Verdict: event.Unobserved, Version: event.Version, Task: g.Task.ID, Reason: reason, Failure: &event.Failure{Observed: why}}
}

func (g *guard) tell(e Entry) {
	g.telling.Lock()
	defer g.telling.Unlock()
	e.Time = time.Now().UTC()
	e.URL = g.secrets.Text(e.URL)
	e.Message = g.secrets.Text(e.Message)
	g.ledger.log(e)
	if g.Tell != nil {
		g.Tell(e)
	}
}
