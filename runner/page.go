package runner

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/optics"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/surface"
)

// page is an attempt's page.
type page struct {
	surface backend.Surface
	session *surface.Session
	// base is what a goto's path starts from.
	base     *url.URL
	viewport cases.Extent
	// stored is the tree of its last step.
	stored   string
	pictures int
	// picture is the last that was stored, and picturePath where.
	picture     *image.NRGBA
	picturePath string
	// secretGiven says that a secret has been typed, or put in an address.
	secretGiven bool
}

// size is that of what is in sight.
func (p *page) size() cases.Extent {
	if screen := p.session.Last().Screen; screen != nil {
		return cases.Extent{Width: screen.Rect.Dx(), Height: screen.Rect.Dy()}
	}
	return p.viewport
}

// session fills in what names an existing session, or a machine.
func (a *attempt) session() (s backend.Session, err error) {
	if !a.existing && a.Trigger.Subject != cases.AMachine {
		return s, nil
	}
	spec := a.Trigger.Session
	for into, text := range map[*string]cases.Text{
		&s.Endpoint: spec.Endpoint, &s.Tab: spec.Tab, &s.Pane: spec.Pane, &s.Socket: spec.Socket,
		&s.Display: spec.Display, &s.Password: spec.Password, &s.Serial: spec.Device, &s.App: spec.App,
	} {
		if *into, err = text.Fill(a.box.Values); err != nil {
			return s, err
		}
	}
	if s.KeepStorage = spec.KeepStorage; a.run.options.Endpoint != "" && a.Trigger.Subject == cases.APage {
		s.Endpoint = a.run.options.Endpoint
	}
	if s.Waiting = func() { a.run.notice("%s waits for its session, which another run is using", a.ID) }; a.existing {
		a.constrain("It ran on an existing session, which is less isolated than a fresh one")
	}
	return s, nil
}

// address fills a page's address in, and resolves it against base.
func (a *attempt) address(text cases.Text, base *url.URL) (*url.URL, error) {
	filled, err := text.FillURL(a.box.Values)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(filled, "localhost:") || strings.HasPrefix(filled, "127.0.0.1:") {
		filled = "http://" + filled
	}
	u, err := base.Parse(filled)
	if err == nil && !slices.Contains([]string{"http", "https", "file", "about", "data"}, u.Scheme) {
		err = fmt.Errorf("%q is not the address of a page", filled)
	}
	if err != nil {
		return nil, &halt{reason: event.Unreachable, failure: event.Failure{Observed: err.Error()}}
	}
	return u, nil
}

// destination is where a goto leads.
func (a *attempt) destination(text cases.Text) (*url.URL, error) {
	here, _ := url.Parse(a.page.session.Last().URL)
	return a.address(text, cmp.Or(a.page.base, here, &url.URL{}))
}

// openPage acquires the trigger's page, window, machine or device, and opens a page's address.
func (a *attempt) openPage(ctx context.Context) error {
	spec := a.Trigger.Page
	p := &page{viewport: spec.Viewport}
	shown := backend.Page{Viewport: spec.Viewport, Locale: spec.Locale, TimeZone: spec.TimeZone, Proxy: a.proxyAddress}
	session, err := a.session()
	if err == nil && !spec.URL.IsZero() {
		if p.base, err = a.address(spec.URL, &url.URL{Scheme: "file", Path: filepath.Dir(spec.Pos.File) + "/"}); err == nil {
			shown.URL = p.base.String()
		}
	}
	wanted := backend.Spec{Page: shown, Session: session, Processes: a.keeper}
	if err == nil && a.Trigger.Subject == cases.AWindow {
		wanted.Command, err = a.box.Command(*a.Trigger.Run, nil)
	}
	if err != nil {
		return err
	}
	target, err := a.acquire(ctx, a.adapter, wanted)
	if err != nil {
		return asHalt(err, event.AdapterFailed)
	}
	p.surface, p.session = target.Surface, surface.New(target.Surface, a.selectors())
	p.session.Settle, p.session.KeyGap, p.session.Timeout = a.Trigger.Settle, a.shaker.keyGap(), max(a.Timeout, firstPageTimeout)
	if a.page = p; a.run.options.Screens {
		p.session.OnView = func(r *surface.Reading) {
			a.run.emit(event.Screen{Ref: a.ref, Terminal: cases.MainTerminal, Frame: a.pageOf(r).Frame()})
		}
	}
	a.equip(p.session)
	if !a.adapterInfo.Can(backend.Layout) {
		a.constrain("The adapter has no layout, so it cannot tell what is visible, covered or in reach")
	}
	if p.base == nil {
		p.session.NoteInput(ctx)
		return nil
	}
	p.secretGiven = a.secrets.Holds(shown.URL)
	return p.session.Goto(ctx, shown.URL, true)
}

// equip fits a session for an adapter that sees from outside.
func (a *attempt) equip(s *surface.Session) {
	if a.adapterInfo.Untried != "" {
		a.constrain("The " + a.adapter.Name + " adapter was " + a.adapterInfo.Untried)
	}
	if s.NoTree = !a.adapterInfo.Can(backend.Structure); a.adapterInfo.Plane < event.D3 {
		return
	}
	if s.Patience = 5 * time.Second; a.adapterInfo.Can(backend.Devices) {
		s.Patience = 20 * time.Second
	}
	host := a.run.chooser.host
	if tesseract, err := host.Find("ASSAY_TESSERACT", "tesseract"); err == nil {
		s.ReadText = func(ctx context.Context, screen *image.NRGBA) (optics.Text, error) {
			return optics.Read(ctx, tesseract, host.Env, screen)
		}
	}
}

// firstPageTimeout bounds the opening of the trigger's page, which proves nothing by being quick.
const firstPageTimeout = 30 * time.Second

func (a *attempt) acquire(ctx context.Context, b backend.Backend, spec backend.Spec) (target backend.Target, err error) {
	err = phases.Do(ctx, event.Launch, event.InAdapter, func() error {
		target, err = b.Acquire(ctx, spec)
		return err
	})
	return target, err
}

// selectors lists those of the case's conditions that are known from the start.
func (a *attempt) selectors() (all []string) {
	for _, step := range a.Steps {
		if e, ok := step.Action.(cases.Expect); ok {
			if css, err := e.Page.Element.CSS.Fill(a.box.Values); err == nil && css != "" && !slices.Contains(all, css) {
				all = append(all, css)
			}
		}
	}
	return all
}

// closePage gives the page up, also after an interrupt.
func (a *attempt) closePage(ctx context.Context) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	for _, caveat := range a.page.session.Caveats() {
		a.constrain(caveat)
	}
	if err := phases.Do(ctx, event.Cleanup, event.InAdapter, func() error { return a.page.surface.Close(ctx) }); err != nil {
		a.note("the page was not put away cleanly: %v", err)
	}
}
