package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/web"
)

// tabs is one attempt's tabs. It implements web.Driver.
type tabs struct {
	router  *router
	shown   backend.Page
	state   web.State
	release func(context.Context) error
	// live says that console messages are new. A tab first repeats those from before we came.
	live atomic.Bool

	mu sync.Mutex
	// worlds has each frame's own JavaScript context.
	worlds map[string]world
}

type world struct {
	session devtools.Session
	id      runtime.ExecutionContextID
}

func newTabs(r *router, shown backend.Page) *tabs {
	return &tabs{router: r, shown: shown, worlds: map[string]world{}}
}

func (t *tabs) target() backend.Target { return backend.Target{Surface: web.NewPage(t, &t.state)} }

// prepare pins a target's settings, and asks for its events. All of it ends with the session.
func (t *tabs) prepare(s *session, kind string) devtools.Waits {
	waits := devtools.Waits{
		devtools.Post(s.Session, runtime.Enable, protocol.Empty{}).Err,
		devtools.Post(s.Session, network.Enable, network.EnableParams{}).Err,
	}
	if kind == "worker" {
		return waits
	}
	if t.shown.Blocker != nil {
		waits = append(waits, devtools.Post(s.Session, fetch.Enable, fetch.EnableParams{}).Err)
	}
	if kind == "page" {
		waits = append(waits, resize(s.Session, t.shown.Viewport).Err,
			devtools.Post(s.Session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}).Err)
	}
	return append(waits,
		devtools.Post(s.Session, page.Enable, page.EnableParams{}).Err,
		devtools.Post(s.Session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: web.Preload()}).Err,
		devtools.Post(s.Session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: t.shown.Locale}).Err,
		devtools.Post(s.Session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: t.shown.TimeZone}).Err,
		devtools.Post(s.Session, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: t.router.userAgent, AcceptLanguage: t.shown.Locale}).Err,
		devtools.Post(s.Session, target.SetAutoAttach, target.SetAutoAttachParams{
			AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "iframe"}, {Type: "worker"}},
		}).Err,
	)
}

func resize(s devtools.Session, size cases.Extent) devtools.Reply[protocol.Empty] {
	w, h := int64(size.Width), int64(size.Height)
	return devtools.Post(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: w, Height: h, ScreenWidth: w, ScreenHeight: h, DeviceScaleFactor: 1})
}

// link returns a target's session. For one that has gone, calls on it fail.
func (t *tabs) link(id string) devtools.Session {
	if s := t.router.byTarget(target.ID(id)); s != nil {
		return s.Session
	}
	return devtools.Session{Conn: t.router.root.Conn, ID: "closed"}
}

func (t *tabs) evaluate(ctx context.Context, frame, expression string) (*runtime.RemoteObject, devtools.Session, error) {
	t.mu.Lock()
	w, known := t.worlds[frame]
	t.mu.Unlock()
	if !known || t.router.byTarget(target.ID(frame)) != nil {
		w = world{session: t.link(frame)}
	}
	value, err := evaluate(ctx, w, expression)
	return value, w.session, err
}

func evaluate(ctx context.Context, w world, expression string) (*runtime.RemoteObject, error) {
	r, err := devtools.Post(w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ContextID: w.id, Silent: new(true)})(ctx)
	if err == nil && r.ExceptionDetails != nil {
		err = errors.New(describeException(r.ExceptionDetails))
	}
	return r.Result, err
}

func (t *tabs) Eval(ctx context.Context, frame, expression string) (text string, err error) {
	value, _, err := t.evaluate(ctx, frame, expression)
	if err == nil {
		err = json.Unmarshal(value.Value, &text)
	}
	return text, err
}

func (t *tabs) FrameOf(ctx context.Context, frame, element string) (string, error) {
	value, s, err := t.evaluate(ctx, frame, element)
	if err != nil {
		return "", err
	}
	described := devtools.Post(s, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: value.ObjectID})
	devtools.Post(s, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: value.ObjectID})
	r, err := described(ctx)
	if err != nil {
		return "", err
	}
	return string(r.Node.FrameID), nil
}

func (t *tabs) Navigate(ctx context.Context, tab, url string) error {
	r, err := devtools.Post(t.link(tab), page.Navigate, page.NavigateParams{URL: url})(ctx)
	// An error status with no body is still the server's answer, and a page may replace itself.
	if r.ErrorText != "" && r.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" && r.ErrorText != "net::ERR_ABORTED" {
		return fmt.Errorf("%s %w: %s", url, backend.ErrUnreachable, r.ErrorText)
	}
	return err
}

func (t *tabs) Reload(ctx context.Context, tab string) error {
	return devtools.Post(t.link(tab), page.Reload, page.ReloadParams{}).Err(ctx)
}

func (t *tabs) Traverse(ctx context.Context, tab string, by int) error {
	history, err := devtools.Post(t.link(tab), page.GetNavigationHistory, protocol.Empty{})(ctx)
	if err != nil {
		return err
	}
	// The blank page with which a tab opens is none of the case's.
	at := int(history.CurrentIndex) + by
	if at < 0 || at >= len(history.Entries) || at == 0 && history.Entries[0].URL == "about:blank" {
		return web.ErrNoEntry
	}
	entry := page.NavigateToHistoryEntryParams{EntryID: history.Entries[at].ID}
	return devtools.Post(t.link(tab), page.NavigateToHistoryEntry, entry).Err(ctx)
}

// seed gives the trigger's site its cookies, and its storage once it opens. done takes the script for that away.
func (t *tabs) seed(ctx context.Context, tab string) (done func(context.Context) error, err error) {
	s := t.link(tab)
	for name, value := range t.shown.Stored.Cookies {
		cookie := network.SetCookieParams{Name: name, Value: value, URL: t.shown.URL, Path: "/"}
		if err := devtools.Post(s, network.SetCookie, cookie).Err(ctx); err != nil {
			return nil, fmt.Errorf("cannot set the cookie %s: %w", name, err)
		}
	}
	source := page.AddScriptToEvaluateOnNewDocumentParams{Source: web.Seed(t.shown)}
	script, err := devtools.Post(s, page.AddScriptToEvaluateOnNewDocument, source)(ctx)
	return func(context.Context) error { // no answer comes while a dialog is open
		added := page.RemoveScriptToEvaluateOnNewDocumentParams(script)
		devtools.Post(s, page.RemoveScriptToEvaluateOnNewDocument, added)
		return nil
	}, err
}

func (t *tabs) Resize(ctx context.Context, tab string, size cases.Extent) error {
	return resize(t.link(tab), size).Err(ctx)
}

func (t *tabs) Raise(ctx context.Context, tab string) error {
	return devtools.Post(t.link(tab), page.BringToFront, protocol.Empty{}).Err(ctx)
}

func (t *tabs) Answer(ctx context.Context, tab string, accept bool, reply string) error {
	return devtools.Post(t.link(tab), page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: reply}).Err(ctx)
}

func (t *tabs) Picture(ctx context.Context, tab string) ([]byte, error) {
	r, err := devtools.Post(t.link(tab), page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})(ctx)
	return r.Data, err
}

func (t *tabs) Close(ctx context.Context) error { return t.release(ctx) }
