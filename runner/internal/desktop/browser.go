package desktop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/atspi"
	"github.com/assay/assay/runner/internal/cdp"
	"github.com/assay/assay/runner/internal/helper"
)

// navigate starts the browser on an address, with no debugging port. One that is running takes
// the address over, as from a link in another program, and shows it in place of what it did.
func (d *desk) navigate(ctx context.Context, address string) error {
	path, err := findBrowser(d.host)
	if err != nil {
		return err
	}
	size := d.page.Viewport
	args := append([]string{path, "--force-renderer-accessibility", "--test-type", "--no-default-browser-check", "--disable-features=Translate",
		"--ozone-platform=x11", "--kiosk", "--window-position=0,0", fmt.Sprintf("--window-size=%d,%d", size.Width, size.Height),
		"--accept-lang=" + d.page.Locale}, cdp.WindowFlags(filepath.Join(d.home, "profile"))...)
	if d.page.Proxy != "" {
		args = append(args, "--proxy-server="+d.page.Proxy, "--proxy-bypass-list=<-loopback>")
	}
	env := d.joined(d.base).With("TZ", d.page.TimeZone).With("LANGUAGE", strings.ReplaceAll(d.page.Locale, "-", "_")).With("DBUS_SYSTEM_BUS_ADDRESS", "unix:path="+os.DevNull)
	was := d.document(ctx)
	browser, err := d.host.Start(ptydriver.Command{Path: path, Args: append(args, "--", address), Env: env, Dir: d.home}, false)
	if err != nil {
		return err
	}
	go func() { _, _ = io.Copy(io.Discard, browser.Out) }()
	d.undo = append(d.undo, browser.Close)
	d.processes = append(d.processes, browser)
	var shown *atspi.Node
	until(ctx, time.Hour, func() bool {
		shown = d.document(ctx)
		return shown != nil && (was == nil || shown.Ref != was.Ref) || crashed(browser)
	})
	switch {
	case crashed(browser):
		return fmt.Errorf("%w: the browser %s%s", backend.ErrLost, browser.Exit().Describe(), browser.LastWords())
	case ctx.Err() == nil && strings.HasPrefix(shown.URL, "chrome-error:"):
		return fmt.Errorf("%s %w", address, backend.ErrUnreachable)
	}
	return cmp.Or(ctx.Err(), d.lost(nil))
}

func crashed(p *helper.Process) bool {
	select {
	case <-p.Done():
		return p.Exit().Code != 0
	default:
		return false
	}
}

// document returns the page that the browser shows, without its contents, or nil.
func (d *desk) document(ctx context.Context) *atspi.Node {
	tree, _ := d.bus.Read(ctx, func(n *atspi.Node) bool { // the caller asks again
		return n.Is(atspi.Showing) && (n.Role == "frame" || n.Role == "panel" || n.Role == webDocument)
	})
	if pages, _ := pagesIn(tree.Windows); len(pages) > 0 {
		return pages[len(pages)-1]
	}
	return nil
}

const webDocument = "document web"

// pagesIn picks out of a browser's windows the pages, and the dialogs over them.
func pagesIn(nodes []*atspi.Node) (pages, dialogs []*atspi.Node) {
	for _, n := range nodes {
		switch {
		case !n.Is(atspi.Showing):
		case n.Role == webDocument && n.URL != "" && !n.Box.Empty() && !strings.HasPrefix(n.URL, "chrome://"):
			pages = append(pages, n)
		case n.Role == "dialog" || n.Role == "alert":
			dialogs = append(dialogs, n)
		case n.Role != webDocument:
			morePages, moreDialogs := pagesIn(n.Children)
			pages = append(pages, morePages...)
			dialogs = append(dialogs, moreDialogs...)
		}
	}
	return pages, dialogs
}
