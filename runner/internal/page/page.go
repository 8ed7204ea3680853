// Package page performs a case's steps on a page, a window, a machine or a device. All of those are
// called a page here. The table in steps.go lists all that it can do.
package page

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
	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/helper"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// firstPageTimeout bounds the opening of the trigger's page, which proves nothing by being quick.
const firstPageTimeout = 30 * time.Second

// Page is the target of a trigger that is no program on a terminal. It implements [target.Target].
type Page struct {
	target.Setting
	spec    Spec
	surface backend.Surface
	session *surface.Session
	// base is the trigger's address, which a goto's path starts from. It is nil if there is none.
	base     *url.URL
	viewport cases.Extent
	// unfinished says that it has had input since it was last left to settle. unchecked says that no check
	// has followed that input either.
	unfinished, unchecked bool
	album
}

// Spec says what to keep of a page, and how to read it.
type Spec struct {
	// Observed says which of its logs and pictures were asked for.
	Observed Observed
	// Host finds the program that reads text in pixels.
	Host *helper.Host
}

// Observed is the evidence that is kept even when nothing goes wrong.
type Observed struct{ Pixels, Console, Network bool }

// Open acquires the trigger's target. It does not yet go to its address; see [Page.Begin].
func Open(ctx context.Context, setting target.Setting, spec Spec) (*Page, error) {
	trigger := setting.Case.Trigger
	p := &Page{Setting: setting, spec: spec, viewport: trigger.Page.Viewport}
	wanted, err := p.wanted()
	if err != nil {
		return nil, err
	}
	acquired, err := p.Acquire(ctx, wanted)
	if err != nil {
		return nil, verdict.Of(err, event.AdapterFailed)
	}
	p.surface = acquired.Surface
	p.session = surface.New(p.surface, p.selectors())
	p.session.Noun = string(trigger.Subject)
	p.session.Downloads = wanted.Page.Downloads
	p.session.Settle = trigger.Settle
	p.session.KeyGap = p.Shaker.Hooks().KeyGap
	p.session.NoTree = !p.Info.Can(backend.Structure)
	if p.Live {
		p.session.OnView = func(r *surface.Reading) {
			p.Record.Run.Emit(event.Screen{Ref: p.Record.Ref, Terminal: p.Name(), Frame: p.describe(r).Frame()})
		}
	}
	if p.Info.Untried != "" {
		p.Record.Constrain(verdict.Untried(p.Info))
	}
	if !p.Info.Can(backend.Layout) {
		p.Record.Constrain(verdict.NoLayout)
	}
	if p.seenFromOutside() {
		p.equipForPixels()
	}
	return p, nil
}

// wanted fills in what the backend is to start.
func (p *Page) wanted() (spec backend.Spec, err error) {
	trigger := p.Case.Trigger
	spec.Processes = p.Workspace.Keeper
	spec.Page = backend.Page{
		Viewport: trigger.Page.Viewport, Locale: trigger.Page.Locale, TimeZone: trigger.Page.TimeZone,
		Proxy: p.Workspace.ProxyAddress,
	}
	if !trigger.Page.URL.IsZero() {
		folder := &url.URL{Scheme: "file", Path: filepath.Dir(trigger.Page.Pos.File) + "/"}
		p.base, err = p.address(trigger.Page.URL, folder)
		if err != nil {
			return spec, err
		}
		spec.Page.URL = p.base.String()
		if spec.Page.Stored, err = p.stored(); err != nil {
			return spec, err
		}
	}
	if spec.Page.Blocker, err = p.blocker(); err != nil {
		return spec, err
	}
	if spec.Page.Downloads, err = p.downloadFolder(); err != nil {
		return spec, err
	}
	if trigger.Subject == cases.AWindow {
		spec.Command, err = p.Workspace.Box.Command(*trigger.Run, nil)
	}
	return spec, err
}

// Begin opens the trigger's address, if it has one.
func (p *Page) Begin(ctx context.Context) error {
	p.session.Timeout = max(p.Case.Timeout, firstPageTimeout)
	if p.base == nil {
		p.session.NoteInput(ctx)
		return nil
	}
	if p.Record.Secrets.Holds(p.base.String()) {
		p.Record.SecretGiven = true
	}
	return p.session.Goto(ctx, p.base.String(), true)
}

func (p *Page) seenFromOutside() bool { return p.Info.Plane >= event.D3 }

func (p *Page) equipForPixels() {
	p.session.Patience = 5 * time.Second
	if p.Info.Can(backend.Devices) {
		p.session.Patience = 20 * time.Second
	}
	host := p.spec.Host
	if tesseract, err := host.Find("ASSAY_TESSERACT", "tesseract"); err == nil {
		p.session.ReadText = func(ctx context.Context, screen *image.NRGBA) (imagematch.Text, error) {
			return imagematch.Read(ctx, tesseract, host.Env, screen)
		}
	}
}

// selectors lists those of the case's conditions that are known from the start.
func (p *Page) selectors() (all []string) {
	for _, step := range p.Case.Steps {
		e, _ := step.Action.(cases.Expect)
		f := p.Workspace.Filler()
		if c := condition(e, f, &target.Needs{}); f.Err == nil {
			all = append(all, c.Selectors()...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// address fills an address in, and resolves it against base.
func (p *Page) address(text cases.Text, base *url.URL) (*url.URL, error) {
	filled, err := text.FillURL(p.Workspace.Box.Values)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(filled, "localhost:") || strings.HasPrefix(filled, "127.0.0.1:") {
		filled = "http://" + filled
	}
	u, err := base.Parse(filled)
	if err != nil {
		return nil, verdict.Stop(event.Unreachable, err.Error())
	}
	if !slices.Contains([]string{"http", "https", "file", "about", "data"}, u.Scheme) {
		return nil, verdict.Stop(event.Unreachable, fmt.Sprintf("%q is not the address of a page", filled))
	}
	return u, nil
}

// home is what a path starts from: the trigger's address, or on a borrowed tab where that is now.
func (p *Page) home() *url.URL {
	here, _ := url.Parse(p.session.Last().URL)
	return cmp.Or(p.base, here, &url.URL{})
}

// size is that of what is in sight.
func (p *Page) size() cases.Extent {
	if screen := p.session.Last().Screen; screen != nil {
		return cases.Extent{Width: screen.Rect.Dx(), Height: screen.Rect.Dy()}
	}
	return p.viewport
}

// Name implements target.Target.
func (p *Page) Name() string { return cases.MainTerminal }

// NoteInput implements target.Target.
func (p *Page) NoteInput(ctx context.Context) { p.session.NoteInput(ctx) }

// tooSoon says what it means for each sequel if the page has not settled.
var tooSoon = map[target.Sequel]verdict.Constraint{
	target.BeforeOracle:  verdict.OracleTooSoon,
	target.BeforeCommand: verdict.CommandTooSoon,
}

// Finish implements target.Target. It lets the page settle for the grace period at most, and never
// halts: whether a page will settle is not known.
func (p *Page) Finish(ctx context.Context, sequel target.Sequel, timeout time.Duration) *verdict.Halt {
	if sequel == target.BeforeCommand && !p.unfinished || sequel == target.BeforeTeardown && !p.unchecked {
		return nil
	}
	p.session.Timeout = p.Case.Trigger.Grace
	_, err := p.session.Expect(ctx, surface.Condition{Settled: true})
	p.unchecked = false
	p.unfinished = err != nil
	if constraint, ok := tooSoon[sequel]; ok && err != nil && ctx.Err() == nil {
		p.Record.Constrain(constraint)
	}
	if sequel == target.BeforeOracle && p.session.Last().Later && claimsNoEffect(p.Case) {
		p.session.Timeout = timeout
		if !p.session.AwaitLongTimers(ctx) && ctx.Err() == nil {
			p.Record.Constrain(verdict.OracleTooSoon)
		}
	}
	return nil
}

// claimsNoEffect reports whether an oracle would hold of an app that has put its write off, as an undo bar does.
func claimsNoEffect(c *cases.Case) bool {
	oracles := slices.Clone(c.Oracles)
	for _, step := range c.Steps {
		if o, ok := step.Action.(cases.Oracle); ok {
			oracles = append(oracles, o)
		}
	}
	return slices.ContainsFunc(oracles, func(o cases.Oracle) bool {
		unchanged := o.Changes != nil && len(o.Changes.Added)+len(o.Changes.Changed)+len(o.Changes.Removed) == 0
		return unchanged || len(o.Match.Absent) > 0 || o.Count != nil || o.Exists != nil && !*o.Exists
	})
}

// HandOver implements target.Target.
func (p *Page) HandOver(ctx context.Context) func(key.Key) {
	p.session.Refresh(ctx)
	return func(k key.Key) {
		_ = p.session.Hit(ctx, surface.Pressing(k)) // the person sees that nothing happened
	}
}

// Rewind takes a browser back to where the case began, whatever it was left showing.
func (p *Page) Rewind(ctx context.Context) error {
	if p.Case.Trigger.Subject != cases.APage {
		return nil
	}
	return p.session.Return(ctx, p.base)
}

// Conclude implements target.Target. Only a window has a program, whose output is its console.
func (p *Page) Conclude() verdict.Ending {
	p.Record.AddCaveats(p.session.Caveats()...)
	p.Record.KeepObserved(p.logs(p.spec.Observed))
	ending := verdict.Ending{Name: p.Name()}
	last := p.session.Last()
	if run := p.Case.Trigger.Run; run != nil && len(last.Console) > 0 {
		ending.Pos = run.Pos
		ending.Unchecked = last.Exit
		ending.Seen.Output = []byte(last.Console[len(last.Console)-1].Text)
	}
	return ending
}

// Leave implements target.Target. It gives the page up, also after an interrupt.
func (p *Page) Leave(ctx context.Context) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	err := phases.Do(ctx, event.Cleanup, event.InAdapter, func() error { return p.surface.Close(ctx) })
	if err != nil {
		p.Record.Notef("the page was not put away cleanly: %v", err)
	}
}

// Close implements target.Target. Leave has left nothing to free.
func (p *Page) Close() {}
