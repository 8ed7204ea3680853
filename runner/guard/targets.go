package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/web"
)

// targets is a connection that attaches to every tab, frame and worker before it runs, and puts a
// script in each of the app's documents. The script has a world of its own, which the page cannot see.
type targets struct {
	conn *devtools.Conn
	// world names that world, and the function with which the script reports.
	world, script string
	// first, if set, posts what must come before all else on a new session.
	first func(devtools.Session) devtools.Waits
	hear  func(from devtools.Session, m *cdproto.Message)

	mu sync.Mutex
	// tabs has each session's tab, and starting the replies that the tabs which were already open owe.
	tabs     map[target.SessionID]string
	starting devtools.Waits
	started  bool
}

// inWorld makes a function into the script for a world. Its arguments are the probe, the function
// to report with, and settings.
func inWorld[S any](world, function string, origins []string, settings S) string {
	apps, _ := json.Marshal(origins) // strings always can be
	data, _ := json.Marshal(settings)
	return fmt.Sprintf("if (%s.includes(origin) && !window.begun) { window.begun = true; (%s)(%s(window, true, true), text => %s(text), %s) }", apps, function, web.Probe(), world, data)
}

var everything = target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}

// connect returns once the tabs that are open have been set up.
func (t *targets) connect(ctx context.Context, endpoint string) (err error) {
	ctx, cancel := web.Starting(ctx)
	defer cancel()
	socket, err := devtools.Locate(ctx, endpoint)
	if err != nil {
		return err
	}
	t.tabs = map[target.SessionID]string{}
	if t.conn, err = devtools.Dial(ctx, socket, t.route); err != nil {
		return err
	}
	root := devtools.Session{Conn: t.conn}
	var waits devtools.Waits
	if t.first != nil {
		waits = t.first(root)
	}
	for waits = append(waits, devtools.Post(root, target.SetAutoAttach, everything).Err); len(waits) > 0 && err == nil; {
		err = waits.Err(ctx)
		t.mu.Lock()
		waits = t.starting
		t.starting = nil
		t.started = len(waits) == 0
		t.mu.Unlock()
	}
	if err != nil {
		_ = t.conn.Close()
	}
	return err
}

func (t *targets) tabOf(s devtools.Session) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tabs[s.ID]
}

func (t *targets) route(conn *devtools.Conn, m *cdproto.Message) {
	from := devtools.Session{Conn: conn, ID: m.SessionID}
	e, ok := devtools.As(m, target.AttachedToTarget)
	if !ok {
		t.hear(from, m)
		return
	}
	s := devtools.Session{Conn: conn, ID: e.SessionID}
	kind := e.TargetInfo.Type
	tab := t.tabOf(from)
	if kind == "page" {
		tab = string(e.TargetInfo.TargetID)
	}
	var waits devtools.Waits
	if t.first != nil {
		waits = t.first(s)
	}
	waits = append(waits, devtools.Post(s, network.Enable, network.EnableParams{}).Err, devtools.Post(s, target.SetAutoAttach, everything).Err)
	isDocument := kind == "page" || kind == "iframe"
	if isDocument {
		waits = append(waits,
			devtools.Post(s, runtime.Enable, protocol.Empty{}).Err, devtools.Post(s, page.Enable, page.EnableParams{}).Err,
			devtools.Post(s, runtime.AddBinding, runtime.AddBindingParams{Name: t.world, ExecutionContextName: t.world}).Err,
			devtools.Post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: t.script, WorldName: t.world, RunImmediately: new(true)}).Err,
		)
	}
	devtools.Post(s, runtime.RunIfWaitingForDebugger, protocol.Empty{})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tabs[s.ID] = tab
	if isDocument && !t.started {
		t.starting = append(t.starting, func(ctx context.Context) error {
			if err := waits.Err(ctx); !errors.Is(err, devtools.ErrDetached) {
				return err
			}
			return nil
		})
	}
}
