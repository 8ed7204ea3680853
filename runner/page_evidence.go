package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/optics"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/surface"
)

// ImageName is the name of an image's baseline. Browsers draw differently, so each adapter has its own.
func ImageName(snapshot, adapter string) string { return snapshot + "@" + adapter }

var maskedElements = regexp.MustCompile(regexp.QuoteMeta(surface.Masked))

func (f *filler) snapshotPage(ctx context.Context, s cases.Snapshot, of surface.Query, masks []surface.Mask) error {
	var snapshot *golden.Snapshot
	name := s.Name
	if s.Image {
		for _, text := range f.box.Particulars() {
			masks = append(masks, surface.Mask{Word: text})
		}
		pixels, err := f.page.session.Image(ctx, of, pixelsOf(s.Area), masks, f.pageSecrets())
		if err != nil {
			return err
		}
		if name, snapshot = ImageName(name, f.adapter.Name), golden.OfImage(pixels, s.Tolerance); s.Tolerance != (cases.Tolerance{}) {
			f.constrain(fmt.Sprintf("The image %s may differ from its baseline by %s", s.Name, golden.ToleranceWords(s.Tolerance)))
		}
	} else {
		outline, err := f.page.session.Tree(ctx, of, masks)
		if err != nil {
			return err
		}
		textMasks, err := f.allMasks(s)
		if err != nil {
			return err
		}
		if len(outline) > golden.MaxText {
			return &halt{reason: event.OutputLost, failure: event.Failure{Observed: "the tree is over the limit for a baseline; keep a part of it, with of"}}
		}
		snapshot = golden.OfTree(f.secrets.Text(outline), append(textMasks, golden.Mask{Pattern: maskedElements}, golden.Mask{Pattern: redact.Placeholders}))
	}
	f.basis = ptydriver.OnSettled
	return phases.Do(ctx, event.Projection, event.InRunner, func() (err error) {
		f.done, err = wentOn(f.done, f.compare(name, snapshot))
		return err
	})
}

func (a *attempt) pageSecrets() surface.Secrets {
	if a.secrets == nil {
		return surface.Secrets{}
	}
	return surface.Secrets{In: a.secrets.Holds, Typed: a.page.secretGiven || a.touched}
}

// pageOf makes a view fit for an event.
func (a *attempt) pageOf(r *surface.Reading) *event.Page {
	const mostLines, longestLine = 1000, 900
	lines := strings.Split(strings.TrimSuffix(showable(r.Outline(), a.secrets), "\n"), "\n")
	if more := len(lines) - mostLines; more > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("… and %d more lines", more))
	}
	clip := func(line string) string {
		if len(line) <= longestLine {
			return line
		}
		return strings.ToValidUTF8(line[:longestLine], "") + "…"
	}
	for i := range lines {
		lines[i] = clip(lines[i])
	}
	switch {
	case r.Root == nil:
		lines = []string{"(the page could not be read)"}
	case r.Treeless != "":
		lines = []string{"(there is no tree: " + clip(showable(r.Treeless, a.secrets)) + ")"}
	case lines[0] == "":
		lines = []string{"(the page is empty)"}
	}
	return &event.Page{URL: clip(showable(r.URL, a.secrets)), Tree: strings.Join(lines, "\n")}
}

// keepPage adds the page to a step's event, and to its failure with a picture and the logs.
func (a *attempt) keepPage(ctx context.Context, finished *event.StepFinished, h *halt, pictured bool) {
	_ = phases.Do(ctx, event.Projection, event.InRunner, func() error {
		shown := a.pageOf(a.page.session.Last())
		if pictured && ctx.Err() == nil || a.observes("pixels") || h != nil && h.reason != event.Interrupted && a.adapterInfo.Can(backend.Pixels) {
			shown.Picture = a.storePicture(ctx)
		}
		if h != nil {
			h.failure.Page, h.failure.Logs = new(*shown), append(h.failure.Logs, a.pageLogs(true, true)...)
		}
		if shown.Tree == a.page.stored {
			shown.Tree = ""
		} else {
			a.page.stored = shown.Tree
		}
		finished.Terminal, finished.Page = cases.MainTerminal, shown
		return nil
	})
}

// storePicture returns the path of what is in sight now, or "" if that cannot be had or kept.
func (a *attempt) storePicture(ctx context.Context) string {
	if last := a.page.session.Last(); last.Root == nil && last.Screen == nil {
		return ""
	}
	pixels, err := a.page.session.Glimpse(ctx, a.pageSecrets())
	if errors.Is(err, surface.ErrWithheld) {
		a.constrain("A picture was withheld, as it could have shown a secret")
	}
	if err != nil {
		return ""
	}
	if p := a.page; !optics.Changed(p.picture, pixels, pixels.Rect).Empty() {
		p.pictures++
		p.picture, p.picturePath = pixels, a.keepFile(fmt.Sprintf("%d-page%d.png", a.serial, p.pictures), golden.PNG(pixels))
	}
	return a.page.picturePath
}

// keepFile stores a file with the run, and returns its path from the project's root, or "".
func (a *attempt) keepFile(name string, data []byte) string {
	if a.run.store.Put(name, data) == "" {
		return ""
	}
	return path.Join(event.RunsDir, a.run.id, name)
}

func (a *attempt) observes(name string) bool {
	return slices.Contains(a.run.chooser.observers(a.Case), name)
}

func (a *attempt) pageLogs(console, network bool) []event.Log {
	var said, asked []byte
	view := a.page.session.Last()
	for _, m := range view.Console {
		if console {
			said = fmt.Appendf(said, "%s%s\n", map[bool]string{true: "error: "}[m.Error], m.Text)
		}
	}
	for _, r := range view.Requests {
		if network {
			asked = fmt.Appendf(asked, "%s\n", describeRequest(r))
		}
	}
	return slices.Concat(tail(map[bool]string{true: "output", false: "console"}[a.Trigger.Subject == cases.AWindow], said), tail("network", asked))
}

func describeRequest(r backend.Request) string {
	status := fmt.Sprint(r.Status)
	if r.Status == 0 {
		status = map[bool]string{true: "failed", false: "pending"}[r.Done]
	}
	return fmt.Sprintf("%-3s %s %s", status, r.Method, r.URL)
}

// keepObserved adds the logs that observers were asked for.
func (a *attempt) keepObserved() {
	var logs []event.Log
	if a.page != nil {
		logs = a.pageLogs(a.observes("console"), a.observes("network"))
	}
	if a.proxy != nil {
		logs = append(logs, a.proxyLog()...)
	}
	for _, log := range logs {
		log.Text = a.secrets.Text(log.Text)
		a.outcome.Observed = append(a.outcome.Observed, log)
	}
}
