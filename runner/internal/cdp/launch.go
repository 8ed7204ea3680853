package cdp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/devtools"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/web"
)

// Launcher is the cdp backend. It starts one browser when it is first needed, and another only
// if that one is lost.
type Launcher struct {
	Host *helper.Host

	mu      sync.Mutex
	process *helper.Process
	router  *router
	// note says why the browser is not the first that was found, if it is not.
	note string
}

// Info implements backend.Backend.
func (*Launcher) Info() backend.Info {
	return backend.Info{
		Name: "cdp", Plane: event.D1, Evidence: "tree, layout, network, console, pixels", Realism: "headless Chromium, a fresh profile",
		Cost: "tenths of a second", Parallel: "yes",
		Capabilities: append(web.Capabilities(),
			backend.DragAndDrop, backend.Downloads, backend.Storage, backend.Blocking),
	}
}

const variable = "ASSAY_CHROMIUM"

var programs = []string{
	"chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Available implements backend.Backend.
func (l *Launcher) Available() error {
	if _, err := l.Host.Find(variable, programs...); err != nil {
		return fmt.Errorf("%w; install Chromium (apt install chromium-headless-shell), or name it in %s", err, variable)
	}
	return nil
}

// Flags are those of a Chromium that reaches no network by itself, and draws the same each time.
func Flags(profile string) []string { return append(WindowFlags(profile), "--headless") }

// WindowFlags are Flags for a browser that has windows.
func WindowFlags(profile string) []string {
	flags := []string{
		"--user-data-dir=" + profile, "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-quic", "--disable-extensions", "--disable-default-apps", "--disable-breakpad", "--disable-dev-shm-usage",
		"--disable-gpu", "--mute-audio", "--hide-scrollbars", "--force-color-profile=srgb", "--disable-smooth-scrolling", "--disable-lcd-text",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows",
		"--disable-back-forward-cache", "--disable-popup-blocking", "--password-store=basic", "--use-mock-keychain",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it will not start as root otherwise
	}
	return flags
}

func (l *Launcher) browser(ctx context.Context) (_ *router, note string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.router != nil {
		select {
		case <-l.router.root.Conn.Lost():
			l.process.Close()
			l.router = nil
		default:
			return l.router, l.note, nil
		}
	}
	l.note, err = l.Host.StartFirst(ctx, variable, programs, l.start)
	return l.router, l.note, err
}

func (l *Launcher) start(ctx context.Context, path string) error {
	home, env, err := l.Host.Home("chromium")
	if err != nil {
		return err
	}
	// The protocol goes over descriptors 3 and 4, so that no port is open to other users.
	args := append([]string{"sh", "-c", `exec "$@" 3<&0 4>&1 </dev/null >&2`, "sh", path, "--remote-debugging-pipe", "--no-startup-window"}, Flags(home)...)
	process, err := l.Host.Start(ptydriver.Command{Path: "/bin/sh", Args: args, Env: env, Dir: home}, false)
	if err != nil {
		return err
	}
	r := newRouter()
	if err := r.begin(ctx, devtools.New(chromedp.NewPipeConn(process.Out, process.In), r.hear)); err != nil {
		process.Close()
		return fmt.Errorf("%s did not start: %w%s", path, err, process.LastWords())
	}
	l.process = process
	l.router = r
	return nil
}

// Acquire implements backend.Backend.
func (l *Launcher) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	ctx, cancel := web.Starting(ctx)
	defer cancel()
	r, note, err := l.browser(ctx)
	if err != nil {
		return backend.Target{}, err
	}
	var fresh target.CreateBrowserContextParams
	if spec.Page.Proxy != "" {
		fresh.ProxyServer = spec.Page.Proxy
		fresh.ProxyBypassList = "<-loopback>"
	}
	made, err := devtools.Post(r.root, target.CreateBrowserContext, fresh)(ctx)
	if err != nil {
		return backend.Target{}, err
	}
	t := newTabs(r, spec.Page)
	t.release = func(ctx context.Context) error {
		err := devtools.Post(r.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams(made)).Err(ctx)
		if errors.Is(err, backend.ErrLost) {
			return nil
		}
		return err
	}
	tab, err := devtools.Post(r.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: made.BrowserContextID})(ctx)
	if err == nil {
		err = r.take(ctx, t, tab.TargetID)
	}
	shown := web.NewPage(t, &t.state)
	if err == nil && spec.Page.Downloads != "" {
		err = devtools.Post(r.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
			Behavior: browser.SetDownloadBehaviorBehaviorAllow, BrowserContextID: made.BrowserContextID,
			DownloadPath: spec.Page.Downloads,
		}).Err(ctx)
	}
	if err == nil && spec.Page.Stored != nil {
		shown.Opened, err = t.seed(ctx, string(tab.TargetID))
	}
	if err != nil {
		return backend.Target{}, errors.Join(err, t.release(ctx))
	}
	return backend.Target{Surface: shown, Note: note}, nil
}

// Close ends the browser.
func (l *Launcher) Close() {
	if l.router != nil {
		l.process.Close()
	}
}
