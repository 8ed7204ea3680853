package cdp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/lock"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/web"
)

// Attacher is the attach backend. It closes only the tabs that it opened, or that those did.
type Attacher struct{}

// Info implements backend.Backend.
func (Attacher) Info() backend.Info {
	return backend.Info{
		Name: "attach", Plane: event.D2, Evidence: "as cdp, on a real profile", Realism: "a running Chromium or Electron app, not isolated",
		Cost: "tenths of a second", Parallel: "one case per browser", Capabilities: append(web.Capabilities(), backend.DragAndDrop, backend.Profile),
	}
}

// Rules implements fit.Ruled.
func (Attacher) Rules() fit.Rules {
	return fit.Rules{Refuses: func(r fit.Request) string {
		if r.Case.Trigger.Session.Endpoint.IsZero() && r.Endpoint == "" {
			return "the attach adapter needs trigger.endpoint, or --endpoint"
		}
		return ""
	}}
}

// Available implements backend.Backend. There is nothing to install.
func (Attacher) Available() error { return nil }

// visit is one attempt's use of a browser that is not ours.
type visit struct {
	*tabs
	lock io.Closer
	// borrowed is the user's own tab as it was found, if the case uses one.
	borrowed *target.Info
	storage  *storage
}

// Acquire implements backend.Backend.
func (Attacher) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	v := &visit{tabs: newTabs(newRouter(), spec.Page)}
	v.release = v.leave
	err := phases.Do(ctx, event.Binding, event.InAdapter, func() error {
		socket, err := devtools.Locate(ctx, spec.Session.Endpoint)
		if err != nil {
			return err
		}
		if v.lock, err = lock.Take(ctx, "browser "+socket.Path, spec.Session.Waiting); err != nil {
			return err
		}
		ctx, cancel := web.Starting(ctx)
		defer cancel()
		conn, err := devtools.Dial(ctx, socket, v.router.hear)
		if err != nil {
			return err
		}
		if err := v.router.begin(ctx, conn); err != nil {
			return err
		}
		return v.enter(ctx, spec)
	})
	if err != nil {
		ctx, cancel := web.Starting(context.WithoutCancel(ctx))
		defer cancel()
		return backend.Target{}, errors.Join(err, v.leave(ctx))
	}
	return v.target(), nil
}

func (v *visit) enter(ctx context.Context, spec backend.Spec) (err error) {
	var made target.CreateTargetResult
	if spec.Page.URL != "" && spec.Session.Tab == "" {
		made, _ = devtools.Post(v.router.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})(ctx) // an Electron app cannot
	}
	address := spec.Page.URL
	if made.TargetID == "" {
		if v.borrowed, err = v.pick(ctx, spec.Session.Tab); err != nil {
			return err
		}
		made.TargetID = v.borrowed.TargetID
		if address == "" {
			address = v.borrowed.URL
		}
	}
	if err := v.router.take(ctx, v.tabs, made.TargetID); err != nil || spec.Session.KeepStorage {
		return err
	}
	v.storage, err = v.saveStorage(ctx, address)
	return err
}

// pick finds the one tab that a case means. The error counts the user's tabs, and does not name them.
func (v *visit) pick(ctx context.Context, text string) (*target.Info, error) {
	all, err := devtools.Post(v.router.root, target.GetTargets, target.GetTargetsParams{})(ctx)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(all.TargetInfos, func(t *target.Info) bool {
		return t.Type != "page" || strings.HasPrefix(t.URL, "devtools:") || !strings.Contains(t.Title, text) && !strings.Contains(t.URL, text)
	})
	if len(found) != 1 {
		return nil, fmt.Errorf("the tab %w, as %d are open that could be meant; name one under trigger.tab, by part of its title or address", backend.ErrUnreachable, len(found))
	}
	return found[0], nil
}

// leave puts things back. What was pinned or preloaded ends with the connection.
func (v *visit) leave(ctx context.Context) (err error) {
	if v.lock != nil {
		defer func() { err = errors.Join(err, v.lock.Close()) }()
	}
	root := v.router.root
	if root.Conn == nil {
		return nil
	}
	defer func() { _ = root.Conn.Close() }()
	open := v.state.Tabs()
	for _, tab := range open {
		if v.borrowed == nil || tab != string(v.borrowed.TargetID) {
			err = errors.Join(err, v.closeTab(ctx, target.ID(tab)))
		}
	}
	if v.borrowed != nil && slices.Contains(open, string(v.borrowed.TargetID)) {
		return errors.Join(err, v.giveBack(ctx))
	}
	return errors.Join(err, v.restoreStorage(ctx))
}

// closeTab returns once the tab has gone, so that it can write nothing more.
func (v *visit) closeTab(ctx context.Context, id target.ID) error {
	if err := devtools.Post(v.router.root, target.CloseTarget, target.CloseTargetParams{TargetID: id}).Err(ctx); err != nil {
		return err
	}
	return v.state.AwaitClosed(ctx, string(id))
}

func (v *visit) giveBack(ctx context.Context) error {
	tab := string(v.borrowed.TargetID)
	_ = v.Answer(ctx, tab, false, "") // there may be no dialog
	err := errors.Join(v.unprepare(ctx, tab), v.restoreStorage(ctx))
	if now, evalErr := v.Eval(ctx, tab, "location.href"); evalErr != nil || now != v.borrowed.URL {
		err = errors.Join(err, v.goBack(ctx, tab))
	}
	return err
}

// goBack returns once the tab's old address has been committed, which the browser's answer to
// the navigation comes before.
func (v *visit) goBack(ctx context.Context, tab string) error {
	if err := v.Navigate(ctx, tab, v.borrowed.URL); err != nil {
		return err
	}
	_, err := v.Eval(ctx, tab, "location.href")
	return err
}

// unprepare takes the probe out of a tab's documents, and out of those to come.
func (v *visit) unprepare(ctx context.Context, tab string) error {
	err := devtools.Post(v.link(tab), page.Disable, protocol.Empty{}).Err(ctx)
	v.mu.Lock()
	frames := slices.Collect(maps.Keys(v.worlds))
	v.mu.Unlock()
	for _, frame := range frames {
		_ = web.Remove(ctx, v.tabs, frame) // it may have gone
	}
	return err
}
