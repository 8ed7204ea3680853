// Package cdp drives Chromium over the DevTools protocol: one that assay starts, with a fresh
// context for each attempt, or one that is already running.
package cdp

import (
	"context"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/runner/internal/devtools"
)

// router gives each of a browser's events to the attempt that it belongs to.
type router struct {
	root      devtools.Session
	userAgent string

	mu       sync.Mutex
	sessions map[target.SessionID]*session
	// wanted has the tabs that an attempt is attaching to.
	wanted map[target.ID]bool
}

// session is a tab, or a frame or worker of one that runs in another process.
type session struct {
	devtools.Session
	owner  *tabs
	tab    string
	target target.ID
}

func newRouter() *router {
	return &router{sessions: map[target.SessionID]*session{}, wanted: map[target.ID]bool{}}
}

// begin has every new tab start paused, so that one which a page opens is set up before it runs.
func (r *router) begin(ctx context.Context, conn *devtools.Conn) error {
	r.root = devtools.Session{Conn: conn}
	attach := devtools.Post(r.root, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}},
	})
	version, err := devtools.Post(r.root, browser.GetVersion, protocol.Empty{})(ctx)
	r.userAgent = version.UserAgent
	if err != nil {
		return err
	}
	return attach.Err(ctx)
}

func (r *router) find(match func(*session) bool) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sessions {
		if match(s) {
			return s
		}
	}
	return nil
}

func (r *router) byTarget(id target.ID) *session {
	return r.find(func(s *session) bool { return s.target == id })
}

func (r *router) add(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sessions[s.ID] = s
}

func (r *router) hear(conn *devtools.Conn, m *cdproto.Message) {
	r.mu.Lock()
	from := r.sessions[m.SessionID]
	r.mu.Unlock()
	if e, ok := devtools.As(m, target.AttachedToTarget); ok {
		r.attached(devtools.Session{Conn: conn, ID: e.SessionID}, from, e)
	} else if e, ok := devtools.As(m, target.DetachedFromTarget); ok {
		r.mu.Lock()
		gone := r.sessions[e.SessionID]
		delete(r.sessions, e.SessionID)
		r.mu.Unlock()
		if gone != nil && gone.tab == string(gone.target) {
			gone.owner.state.TabClosed(gone.tab)
		}
	} else if from != nil {
		from.owner.hear(from, m)
	}
}

// attached sets up what belongs to an attempt, and lets go of anything else at once.
func (r *router) attached(link devtools.Session, parent *session, e target.EventAttachedToTarget) {
	info := e.TargetInfo
	r.mu.Lock()
	awaited := r.wanted[info.TargetID] && !e.WaitingForDebugger
	r.mu.Unlock()
	s := &session{Session: link, tab: string(info.TargetID), target: info.TargetID}
	switch opener := r.byTarget(info.OpenerID); {
	case awaited:
		return
	case parent != nil:
		s.owner, s.tab = parent.owner, parent.tab
		r.add(s)
		s.owner.prepare(s, info.Type)
	case opener != nil && e.WaitingForDebugger:
		s.owner = opener.owner
		r.add(s)
		s.owner.prepare(s, info.Type)
		s.owner.state.TabOpened(s.tab)
	}
	resumed := devtools.Post(link, runtime.RunIfWaitingForDebugger, protocol.Empty{})
	if s.owner == nil {
		go func() {
			_ = resumed.Err(context.Background()) // it ends with the connection at the latest
			devtools.Post(devtools.Session{Conn: link.Conn}, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: link.ID})
		}()
	}
}

// take attaches an attempt to a tab that exists.
func (r *router) take(ctx context.Context, owner *tabs, id target.ID) error {
	r.mu.Lock()
	r.wanted[id] = true
	r.mu.Unlock()
	attached, err := devtools.Post(r.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)})(ctx)
	r.mu.Lock()
	delete(r.wanted, id)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	s := &session{Session: devtools.Session{Conn: r.root.Conn, ID: attached.SessionID}, owner: owner, tab: string(id), target: id}
	r.add(s)
	owner.state.TabOpened(s.tab)
	defer owner.live.Store(true)
	return owner.prepare(s, "page").Err(ctx)
}
