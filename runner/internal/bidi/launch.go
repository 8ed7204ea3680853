package bidi

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/web"
)

// Launcher is the bidi backend. It starts one browser when it is first needed, and another only
// if that one is lost.
type Launcher struct {
	Host *helper.Host

	mu      sync.Mutex
	browser *browser
	// note says why the browser is not the first that was found, if it is not.
	note string
}

// Info implements backend.Backend.
func (*Launcher) Info() backend.Info {
	return backend.Info{
		Name: "bidi", Plane: event.D1, Evidence: "tree, layout, network, console, pixels", Realism: "headless Firefox, a fresh profile",
		Cost: "seconds to start, then under one", Parallel: "yes",
		Capabilities: append(web.Capabilities(), backend.Downloads, backend.Storage),
	}
}

const variable = "ASSAY_FIREFOX"

var programs = []string{"firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"}

// Available implements backend.Backend.
func (l *Launcher) Available() error {
	if _, err := l.Host.Find(variable, programs...); err != nil {
		return fmt.Errorf("%w; install Firefox (apt install firefox-esr), or name it in %s", err, variable)
	}
	return nil
}

// preferences add to those that Firefox sets by itself under automation. They keep it off the
// network, keep frames in their page's process, and stop it from slowing tabs in the background.
const preferences = `
user_pref("app.normandy.enabled", false);
user_pref("app.update.enabled", false);
user_pref("browser.region.network.url", "");
user_pref("browser.region.update.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.sessionhistory.max_total_viewers", 0);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
user_pref("dom.min_background_timeout_value", 4);
user_pref("dom.push.connection.enabled", false);
user_pref("dom.timeout.enable_budget_timer_throttling", false);
user_pref("extensions.getAddons.cache.enabled", false);
user_pref("extensions.systemAddon.update.enabled", false);
user_pref("fission.webContentIsolationStrategy", 0);
user_pref("general.smoothScroll", false);
user_pref("media.gmp-manager.updateEnabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.proxy.allow_hijacking_localhost", true);
user_pref("network.trr.mode", 5);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("toolkit.telemetry.enabled", false);
user_pref("ui.useOverlayScrollbars", 1);
`

var listening = regexp.MustCompile(`WebDriver BiDi listening on (ws://127\.0\.0\.1:\d+)`)

func (l *Launcher) running(ctx context.Context) (_ *browser, note string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.browser != nil && l.browser.calls.Err() == nil {
		return l.browser, l.note, nil
	}
	l.Close()
	l.note, err = l.Host.StartFirst(ctx, variable, programs, l.start)
	return l.browser, l.note, err
}

func (l *Launcher) start(ctx context.Context, path string) error {
	home, env, err := l.Host.Home("firefox")
	if err == nil {
		err = os.WriteFile(filepath.Join(home, "user.js"), []byte(preferences), 0o600)
	}
	if err != nil {
		return err
	}
	b := &browser{contexts: map[string]place{}, owners: map[string]*tabs{}}
	b.process, err = l.Host.Start(ptydriver.Command{
		Path: path, Args: []string{path, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0", "about:blank"},
		Env: append(env, "MOZ_CRASHREPORTER_DISABLE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1"), Dir: home,
	}, true)
	if err != nil {
		return err
	}
	if err := b.connect(ctx); err != nil {
		b.process.Close()
		return fmt.Errorf("%s did not start: %w", path, err)
	}
	l.browser = b
	return nil
}

func (b *browser) connect(ctx context.Context) (err error) {
	defer context.AfterFunc(ctx, b.process.Close)()
	lines := bufio.NewScanner(b.process.Out)
	address := ""
	last := ""
	for address == "" && lines.Scan() {
		last = lines.Text()
		if listening.MatchString(last) {
			address = listening.FindStringSubmatch(last)[1]
		}
	}
	if address == "" {
		return errors.Join(context.Cause(ctx), fmt.Errorf("%w; it last said: %s", errGone, last))
	}
	go func() { _, _ = io.Copy(io.Discard, b.process.Out) }()
	if b.conn, err = dial(ctx, address+"/session", b.hear); err != nil {
		return err
	}
	if err := b.do(ctx, "session.new", params{"capabilities": params{"alwaysMatch": params{"unhandledPromptBehavior": params{"default": "ignore"}}}}); err != nil {
		return err
	}
	return b.do(ctx, "session.subscribe", params{"events": events})
}

// Acquire implements backend.Backend.
func (l *Launcher) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	ctx, cancel := web.Starting(ctx)
	defer cancel()
	b, note, err := l.running(ctx)
	if err != nil {
		return backend.Target{}, err
	}
	t := &tabs{browser: b}
	shown := web.NewPage(t, &t.state)
	err = t.open(ctx, spec.Page)
	if err == nil && spec.Page.Downloads != "" {
		allowed := params{"type": "allowed", "destinationFolder": spec.Page.Downloads}
		err = t.do(ctx, "browser.setDownloadBehavior",
			params{"downloadBehavior": allowed, "userContexts": []string{t.user}})
	}
	if err == nil && spec.Page.Stored != nil {
		shown.Opened = t.endSeeding
		err = t.seed(ctx, spec.Page)
	}
	if err != nil {
		return backend.Target{}, errors.Join(err, t.Close(ctx))
	}
	return backend.Target{Surface: shown, Note: note}, nil
}

// Close ends the browser.
func (l *Launcher) Close() {
	if l.browser != nil {
		l.browser.process.Close()
		_ = l.browser.socket.CloseNow() // its other end has gone
		l.browser = nil
	}
}
