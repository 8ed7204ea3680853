package bidi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/web"
)

// tabs is one attempt's user context. It implements web.Driver.
type tabs struct {
	*browser
	state        web.State
	user, script string
	// seeding is the script that fills the storage, until it is taken away.
	seeding string
}

func viewport(size cases.Extent) params { return params{"width": size.Width, "height": size.Height} }

func (t *tabs) open(ctx context.Context, shown backend.Page) error {
	fresh := params{}
	if shown.Proxy != "" {
		fresh["proxy"] = params{"proxyType": "manual", "httpProxy": shown.Proxy, "sslProxy": shown.Proxy}
	}
	made, err := call[struct{ UserContext string }](ctx, t.conn, "browser.createUserContext", fresh)
	if err != nil {
		return err
	}
	t.mu.Lock()
	t.user = made.UserContext
	t.owners[made.UserContext] = t
	t.mu.Unlock()
	ours := []string{t.user}
	preload, err := call[struct{ Script string }](ctx, t.conn, "script.addPreloadScript", params{"functionDeclaration": "() => {" + web.Preload() + "}", "userContexts": ours})
	t.script = preload.Script
	if err != nil {
		return err
	}
	err = errors.Join(
		t.do(ctx, "browsingContext.setViewport", params{"viewport": viewport(shown.Viewport), "devicePixelRatio": 1, "userContexts": ours}),
		t.do(ctx, "emulation.setLocaleOverride", params{"locale": shown.Locale, "userContexts": ours}),
		t.do(ctx, "emulation.setTimezoneOverride", params{"timezone": shown.TimeZone, "userContexts": ours}),
	)
	if err != nil {
		return err
	}
	// A window of its own keeps a parallel case's tab from putting this one in the background.
	return t.do(ctx, "browsingContext.create", params{"type": "window", "userContext": t.user})
}

// seed gives the trigger's site its cookies, and its storage once it opens.
func (t *tabs) seed(ctx context.Context, shown backend.Page) error {
	site, err := url.Parse(shown.URL)
	if err != nil {
		return err
	}
	for name, value := range shown.Stored.Cookies {
		err := t.do(ctx, "storage.setCookie", params{
			"partition": params{"type": "storageKey", "userContext": t.user},
			"cookie": params{
				"name": name, "value": params{"type": "string", "value": value}, "domain": site.Hostname(), "path": "/",
				"secure": site.Scheme == "https",
			},
		})
		if err != nil {
			return fmt.Errorf("cannot set the cookie %s: %w", name, err)
		}
	}
	preload, err := call[struct{ Script string }](ctx, t.conn, "script.addPreloadScript",
		params{"functionDeclaration": "() => {" + web.Seed(shown) + "}", "userContexts": []string{t.user}})
	t.seeding = preload.Script
	return err
}

func (t *tabs) endSeeding(ctx context.Context) error {
	script := t.seeding
	if script == "" {
		return nil
	}
	t.seeding = ""
	return t.do(ctx, "script.removePreloadScript", params{"script": script})
}

func (t *tabs) Close(ctx context.Context) error {
	err := t.endSeeding(ctx)
	if t.script != "" {
		err = errors.Join(err, t.do(ctx, "script.removePreloadScript", params{"script": t.script}))
	}
	if t.user != "" {
		err = errors.Join(err, t.do(ctx, "browser.removeUserContext", params{"userContext": t.user}))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.owners, t.user)
	maps.DeleteFunc(t.contexts, func(_ string, p place) bool { return p.owner == t })
	if errors.Is(err, backend.ErrLost) {
		return nil
	}
	return err
}

func evaluate[V any](ctx context.Context, t *tabs, frame, expression string) (V, error) {
	r, err := call[struct {
		Result           struct{ Value V }
		ExceptionDetails *struct{ Text string }
	}](ctx, t.conn, "script.evaluate", params{"expression": expression, "target": params{"context": frame}, "awaitPromise": false})
	if r.ExceptionDetails != nil {
		err = errors.New(r.ExceptionDetails.Text)
	}
	return r.Result.Value, err
}

func (t *tabs) Eval(ctx context.Context, frame, expression string) (string, error) {
	return evaluate[string](ctx, t, frame, expression)
}

func (t *tabs) FrameOf(ctx context.Context, frame, element string) (string, error) {
	window, err := evaluate[struct{ Context string }](ctx, t, frame, element+".contentWindow")
	return window.Context, err
}

func (t *tabs) Navigate(ctx context.Context, tab, url string) error {
	err := t.do(ctx, "browsingContext.navigate", params{"context": tab, "url": url, "wait": "none"})
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, backend.ErrLost):
		return err
	// An error status with no body is still the server's answer, and a page may replace itself.
	case strings.Contains(err.Error(), "NS_BINDING_ABORTED"), strings.Contains(err.Error(), "NS_ERROR_NET_EMPTY_RESPONSE"), strings.Contains(err.Error(), "NS_ERROR_NET_ERROR_RESPONSE"):
		return nil
	}
	return fmt.Errorf("%s %w: %w", url, backend.ErrUnreachable, err)
}

// Reload uses Firefox's own argument, since after a plain reload it puts back what was typed into a form. That
// would pass for something that the page had stored.
func (t *tabs) Reload(ctx context.Context, tab string) error {
	_, err := t.Eval(ctx, tab, "setTimeout(() => location.reload(true)), ''")
	return err
}

func (t *tabs) Traverse(ctx context.Context, tab string, by int) error {
	err := t.do(ctx, "browsingContext.traverseHistory", params{"context": tab, "delta": by})
	if err != nil && strings.Contains(err.Error(), "no such history entry") {
		return web.ErrNoEntry
	}
	return err
}

func (t *tabs) Resize(ctx context.Context, tab string, size cases.Extent) error {
	return t.do(ctx, "browsingContext.setViewport", params{"context": tab, "viewport": viewport(size)})
}

func (t *tabs) Raise(ctx context.Context, tab string) error {
	return t.do(ctx, "browsingContext.activate", params{"context": tab})
}

func (t *tabs) Answer(ctx context.Context, tab string, accept bool, reply string) error {
	return t.do(ctx, "browsingContext.handleUserPrompt", params{"context": tab, "accept": accept, "userText": reply})
}

func (t *tabs) Picture(ctx context.Context, tab string) ([]byte, error) {
	r, err := call[struct{ Data []byte }](ctx, t.conn, "browsingContext.captureScreenshot", params{"context": tab})
	return r.Data, err
}
