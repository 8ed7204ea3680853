// Package desktop drives windows, and a browser from outside, with X11 input and the accessibility tree.
package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/fit"
	"github.com/assay/assay/runner/internal/helper"
)

// Name is the adapter's.
const Name = "desktop"

// Backend gives each attempt a display of its own, or its turn on an existing one.
type Backend struct{ Host *helper.Host }

// Info implements backend.Backend.
func (Backend) Info() backend.Info {
	return backend.Info{
		Name: Name, Plane: event.D3, Evidence: "accessibility tree, pixels", Realism: "real windows and input, and no automation protocol",
		Cost: "seconds", Parallel: "yes; one case per existing display",
		Capabilities: []backend.Capability{
			backend.Windows, backend.Pages, backend.Exit, backend.Structure, backend.Layout, backend.Pixels, backend.Typing, backend.Keyboard,
			backend.Pointer, backend.Dialogs, backend.DragAndDrop,
		},
	}
}

func find(host *helper.Host, variable, install string, programs ...string) (string, error) {
	path, err := host.Find(variable, programs...)
	if err != nil {
		err = fmt.Errorf("%w; install it (apt install %s)", err, install)
	}
	return path, err
}

func findXvfb(host *helper.Host) (string, error) { return find(host, "ASSAY_XVFB", "xvfb", "Xvfb") }

func findBus(host *helper.Host) (string, error) {
	return find(host, "ASSAY_DBUS_DAEMON", "dbus at-spi2-core", "dbus-daemon")
}

// The headless shell, which ASSAY_CHROMIUM may name, has no windows.
func findBrowser(host *helper.Host) (string, error) {
	return find(host, "ASSAY_DESKTOP_BROWSER", "chromium", "chromium", "chromium-browser", "google-chrome")
}

// Available implements backend.Backend.
func (b Backend) Available() error { return b.lacks(false, false) }

// Rules implements fit.Ruled.
func (b Backend) Rules() fit.Rules {
	existing := func(c *cases.Case) bool { return !c.Trigger.Session.Display.IsZero() }
	return fit.Rules{
		Existing: existing,
		Missing:  func(c *cases.Case) error { return b.lacks(existing(c), c.Trigger.Subject == cases.APage) },
	}
}

// lacks is Available for one case: an existing display needs no Xvfb, and a page needs a browser.
func (b Backend) lacks(existing, page bool) error {
	if runtime.GOOS != "linux" {
		return errors.New("that works only on Linux")
	}
	var errs [3]error
	_, errs[1] = findBus(b.Host)
	if !existing {
		_, errs[0] = findXvfb(b.Host)
	}
	if page {
		_, errs[2] = findBrowser(b.Host)
	}
	return cmp.Or(errs[:]...)
}

// Acquire implements backend.Backend. A program is waited for until it has a window; a browser is
// started by the first navigation.
func (b Backend) Acquire(ctx context.Context, spec backend.Spec) (backend.Target, error) {
	d := &desk{session: session{host: b.Host}, page: spec.Page, isPage: len(spec.Args) == 0}
	if d.isPage { // a browser makes a window of just the screen's size a pixel smaller
		spec.Page.Viewport.Width++
		spec.Page.Viewport.Height++
	}
	err := d.open(ctx, spec)
	if err == nil {
		err = d.remember()
	}
	if err != nil {
		d.close()
		return backend.Target{}, err
	}
	if !d.isPage {
		if err = d.launch(ctx, spec); err != nil {
			return backend.Target{}, errors.Join(err, d.Close(context.WithoutCancel(ctx)))
		}
	}
	return backend.Target{Surface: d}, nil
}
