package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/evidence"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/phases"
	"github.com/assay/assay/runner/internal/surface"
	"github.com/assay/assay/runner/internal/target"
	"github.com/assay/assay/runner/internal/verdict"
)

// album is what has been stored of a page, so that nothing is stored twice.
type album struct {
	// tree is that of its last step.
	tree string
	// picture is the last of so many pictures, and picturePath is where it is.
	pictures    int
	picture     *image.NRGBA
	picturePath string
	// recordedStep is the last step that keeps a record, and before is the picture that it began with.
	recordedStep int
	before       string
}

// beginStep takes the picture before a step, on a screen that is driven from outside. There each step
// keeps its pictures and a record. A model's step begins once, however many deeds it has.
func (p *Page) beginStep(ctx context.Context) {
	step := p.Record.Step
	if p.Record.Run.Store == nil || !p.seenFromOutside() || step == 0 || step == p.recordedStep {
		return
	}
	p.recordedStep = step
	p.before = p.storePicture(ctx)
	p.session.Points = nil
}

// Show implements target.Target.
func (p *Page) Show(ctx context.Context, r target.Report) {
	if !r.Step.UsesTarget() {
		return
	}
	recorded := p.recordedStep > 0 && p.recordedStep == r.Started.Number
	if recorded && r.Halt == nil && !r.Step.IsCheck() && !r.Step.UsesModel() {
		p.session.Linger(ctx, 100*time.Millisecond) // for its effect to be in the picture
	}
	wentWrong := r.Halt != nil && r.Halt.Reason != event.Interrupted
	pictured := recorded && ctx.Err() == nil || p.spec.Observed.Pixels || wentWrong && p.Info.Can(backend.Pixels)
	_ = phases.Do(ctx, event.Projection, event.InRunner, func() error {
		p.addView(ctx, r, pictured)
		return nil
	})
	if recorded {
		p.keepRecord(r)
	}
}

// addView adds the page to a step's event, and to its failure with the logs.
func (p *Page) addView(ctx context.Context, r target.Report, pictured bool) {
	shown := p.describe(p.session.Last())
	if pictured {
		shown.Picture = p.storePicture(ctx)
	}
	if h := r.Halt; h != nil {
		h.Failure.Page = new(*shown)
		h.Failure.Logs = append(h.Failure.Logs, p.logs(Observed{Console: true, Network: true})...)
	}
	if shown.Tree == p.tree {
		shown.Tree = ""
	} else {
		p.tree = shown.Tree
	}
	r.Finished.Terminal = p.Name()
	r.Finished.Page = shown
}

// keepRecord stores a step's record, and names that and the picture before in its event.
func (p *Page) keepRecord(r target.Report) {
	finished := r.Finished
	finished.Page.Before = p.before
	record := event.StepRecord{
		Version: event.Version, Ref: p.Record.Ref, Adapter: p.Info.Name, Step: r.Started,
		Verdict: finished.Verdict, Basis: finished.Basis, FoundBy: finished.FoundBy,
		Points: p.session.Points, Before: p.before, After: finished.Page.Picture,
	}
	if data, err := json.MarshalIndent(record, "", " "); err == nil {
		finished.Page.Record = p.Record.KeepFile(fmt.Sprintf("step%d.json", r.Started.Number), append(data, '\n'))
	}
}

// describe makes a view fit for an event.
func (p *Page) describe(r *surface.Reading) *event.Page {
	const mostLines = 1000
	showable := p.Record.Secrets.Showable
	lines := strings.Split(strings.TrimSuffix(showable(r.Outline()), "\n"), "\n")
	if more := len(lines) - mostLines; more > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("… and %d more lines", more))
	}
	for i := range lines {
		lines[i] = clip(lines[i])
	}
	switch {
	case r.Root == nil:
		lines = []string{"(the page could not be read)"}
	case r.Treeless != "":
		lines = []string{"(there is no tree: " + clip(showable(r.Treeless)) + ")"}
	case lines[0] == "":
		lines = []string{"(the page is empty)"}
	}
	return &event.Page{URL: clip(showable(r.URL)), Tree: strings.Join(lines, "\n")}
}

func clip(line string) string {
	const longest = 900
	if len(line) <= longest {
		return line
	}
	return strings.ToValidUTF8(line[:longest], "") + "…"
}

// storePicture returns the path of what is in sight now, or "" if that cannot be had or kept.
func (p *Page) storePicture(ctx context.Context) string {
	if last := p.session.Last(); last.Root == nil && last.Screen == nil {
		return ""
	}
	pixels, err := p.session.Glimpse(ctx, p.secrets())
	if errors.Is(err, surface.ErrWithheld) {
		p.Record.Constrain(verdict.PictureWithheld)
	}
	if err != nil {
		return ""
	}
	if !imagematch.Changed(p.picture, pixels, pixels.Rect).Empty() {
		p.pictures++
		p.picture = pixels
		p.picturePath = p.Record.KeepFile(fmt.Sprintf("page%d.png", p.pictures), pngfile.Encode(pixels))
	}
	return p.picturePath
}

func (p *Page) logs(wanted Observed) (logs []event.Log) {
	view := p.session.Last()
	if wanted.Console {
		var said []byte
		for _, m := range view.Console {
			if m.Error {
				said = append(said, "error: "...)
			}
			said = fmt.Appendln(said, m.Text)
		}
		name := "console"
		if p.Case.Trigger.Subject == cases.AWindow {
			name = "output"
		}
		logs = verdict.Tail(name, said)
	}
	if wanted.Network {
		logs = append(logs, evidence.RequestLog("network", view.Requests)...)
	}
	return logs
}
