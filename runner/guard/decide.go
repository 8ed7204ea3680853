package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/runner/internal/oracle"
)

// Why is the reason for a block.
type Why string

// The reasons.
const (
	WrongRecord      Why = "wrong-record"
	WrongRequest     Why = "wrong-request"
	WrongValue       Why = "wrong-value"
	Undeclared       Why = "undeclared"
	ScreenUnreadable Why = "screen-unreadable"
	AlreadySaved     Why = "already-saved"
	OtherOrigin      Why = "other-origin"
	NotApproved      Why = "not-approved"
	CannotVerify     Why = "cannot-verify"
	Stopping         Why = "stopping"
)

var explanations = map[Why]string{
	WrongRecord:      "the record on screen, now or at a recent action, is not the one that the task names",
	WrongRequest:     "the request is for another record than the one on screen",
	WrongValue:       "the request does not have the task's values",
	Undeclared:       "it is none of the writes that the task lists",
	ScreenUnreadable: "the record on screen could not be read",
	AlreadySaved:     "this task has already been saved once",
	OtherOrigin:      "it writes to another origin than the app's",
	NotApproved:      "a person did not approve it",
	CannotVerify:     "it could not have been verified",
	Stopping:         "the guard is stopping",
}

// refusal is why a write is not to go on.
type refusal struct {
	why    Why
	fields []string
	// detail is for the log, and never reaches the page.
	detail string
}

func (r *refusal) String() string {
	if len(r.fields) > 0 {
		return explanations[r.why] + "; it differs in " + strings.Join(r.fields, ", ")
	}
	return explanations[r.why]
}

// decide holds a write until it is known what to do with it. If it is to go on, answered is to be
// called once the server has answered, with its status if that is known.
func (g *guard) decide(ctx context.Context, r request, class class) (refused *refusal, answered func(status int)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.running, cancel)()
	answered = func(int) {}
	if class == notSave {
		g.tell(Entry{Kind: LetBy, Method: r.method, URL: r.place(), Message: "not_saves lists it"})
		return nil, answered
	}
	refused = &refusal{why: OtherOrigin}
	if class == save {
		refused, answered = g.decideOnSave(ctx, r)
	}
	e := Entry{Kind: Allowed, Method: r.method, URL: r.place(), HeldMS: float64(time.Since(r.arrived).Microseconds()) / 1000}
	if refused != nil {
		e.Kind = Blocked
		e.Why = refused.why
		e.Fields = refused.fields
		e.Message = strings.TrimSuffix(refused.String()+": "+refused.detail, ": ")
		if g.ObserveOnly {
			e.Kind = WouldBlock
			refused = nil
		} else if class == save {
			g.watcher.undo(r.arrived)
		}
	}
	g.tell(e)
	if refused != nil && r.method != http.MethodConnect { // a browser opens tunnels by itself
		g.withhold(r, refused)
	}
	return refused, answered
}

func (g *guard) decideOnSave(ctx context.Context, r request) (refused *refusal, answered func(status int)) {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	defer func() {
		if value := recover(); value != nil {
			refused = &refusal{why: CannotVerify, detail: fmt.Sprint("assay panicked: ", value)}
		}
	}()
	answered = func(int) {}
	declared := g.nextWrite(r)
	switch {
	case g.committed || declared < 0 && g.saving != nil:
		return &refusal{why: AlreadySaved}, answered
	case ctx.Err() != nil:
		return &refusal{why: Stopping}, answered
	case declared < 0:
		return &refusal{why: Undeclared}, answered
	}
	cause, refused := g.vet(ctx, r)
	if refused != nil && !g.ObserveOnly {
		return refused, answered
	}
	if g.saving == nil {
		stopped := g.commit(ctx, r, cause)
		refused = cmp.Or(refused, stopped)
		if g.saving == nil {
			return refused, answered
		}
	}
	return refused, g.letThrough(r, declared, cause)
}

// commit reads the state before the save, and begins it. A guard that only observes begins it in spite of a refusal.
func (g *guard) commit(ctx context.Context, r request, cause action) *refusal {
	checks, refused := g.readBefore(ctx)
	collection := g.readCollection(ctx, r)
	if ctx.Err() != nil || g.running.Err() != nil {
		refused = &refusal{why: Stopping}
	}
	if refused != nil && !g.ObserveOnly {
		return refused
	}
	// The commit is on disk before the save goes on, so that no restart can let another through.
	if err := g.ledger.commit(); errors.Is(err, fs.ErrExist) {
		g.committed = true
		return &refusal{why: AlreadySaved}
	} else if err != nil {
		return &refusal{why: CannotVerify, detail: err.Error()}
	}
	s := &saving{checks: checks, collection: collection, cause: cause, allSent: make(chan struct{})}
	g.concluding.Lock()
	defer g.concluding.Unlock()
	g.saving = s
	g.verifying.Go(func() { g.verify(s) })
	return refused
}

// vet checks the record, and asks a person. The record is checked again after that, as they may take a while.
func (g *guard) vet(ctx context.Context, r request) (action, *refusal) {
	cause, refused := g.checkRecord(ctx, r)
	if refused == nil && g.EachItem && !g.ObserveOnly {
		refused = &refusal{why: NotApproved}
		if g.Approve(ctx, Entry{Method: r.method, URL: r.place(), Body: g.secrets.Text(string(r.body))}) {
			cause, refused = g.checkRecord(ctx, r)
		}
	}
	if ctx.Err() != nil {
		return cause, &refusal{why: Stopping}
	}
	return cause, refused
}

func (g *guard) readBefore(ctx context.Context) (checks []*oracle.Check, unread *refusal) {
	for _, o := range g.Oracles {
		checks = append(checks, oracle.Begin(ctx, o, g.world, cmp.Or(o.Timeout, g.Timeout)))
	}
	if i := slices.IndexFunc(checks, func(c *oracle.Check) bool { return c.Unreadable() != nil }); i >= 0 {
		unread = &refusal{why: CannotVerify, detail: fmt.Sprintf("%s: %v", g.Oracles[i].Summary, checks[i].Unreadable())}
	}
	return checks, unread
}
