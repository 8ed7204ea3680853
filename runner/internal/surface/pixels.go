package surface

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/imagematch"
)

const (
	// screenQuiet is quietTime for a target that tells nothing of its timers and requests.
	screenQuiet = 500 * time.Millisecond
	// caretQuiet outlasts the time for which a blinking caret is hidden.
	caretQuiet = 800 * time.Millisecond
)

// pixelsOnly reports whether there is a screen, and nothing else, to go by.
func (r *Reading) pixelsOnly() bool { return r.Screen != nil && r.Treeless != "" }

// hide returns a picture with some parts transparent.
func hide(picture *image.NRGBA, parts []image.Rectangle) *image.NRGBA {
	if len(parts) == 0 {
		return picture
	}
	masked := &image.NRGBA{Pix: slices.Clone(picture.Pix), Stride: picture.Stride, Rect: picture.Rect}
	for _, r := range parts {
		draw.Draw(masked, r, image.Transparent, image.Point{}, draw.Src)
	}
	return masked
}

// ScreenText reads the last view's pixels, unless they have been read.
func (s *Session) ScreenText(ctx context.Context) (_ imagematch.Text, err error) {
	if s.ReadText == nil {
		return nil, &Miss{Reason: event.MissingProgram, Observed: "there is no tree, and reading text from pixels needs tesseract, which is not on PATH", Detail: "apt install tesseract-ocr"}
	}
	if s.lastRead.See(s.last.Screen) {
		if s.text, err = s.ReadText(ctx, s.last.Screen); err != nil {
			s.lastRead = (imagematch.Stillness{})
			if ctx.Err() == nil {
				err = &Miss{Reason: event.AdapterFailed, Observed: err.Error()}
			}
		}
	}
	return s.text, err
}

// mayRead reports whether the time has come to look for text in pixels. A tree that may yet come
// is given its chance first.
func (w *watch) mayRead() bool {
	switch {
	case w.last.Screen == nil || w.last.Exit != nil && w.last.Treeless != "":
		return false
	case w.NoTree:
		return true
	}
	return w.ReadText != nil && time.Since(w.start) > min(lingering, w.Timeout/2)
}

func (s *Session) notSeen(what string, text imagematch.Text, nearest string) *Miss {
	m := &Miss{Reason: event.WeakEvidence, Expected: what, Observed: "it was not found in the pixels, which does not show that it is not there"}
	if line := likest(nearest, strings.Split(text.String(), "\n"), max(len(nearest)/3, 1)); line != "" && !s.Discreet {
		m.Nearest = fmt.Sprintf("%.200q, as read from pixels", line)
	}
	return m
}

// inPixels finds a template, or else text. The places hold for the picture that it returns.
func (w *watch) inPixels(ctx context.Context, q Query) (found []image.Rectangle, in *image.NRGBA, miss *Miss, err error) {
	if q.Image != nil {
		in = w.last.Screen
		if in == nil {
			in, err = w.capture(ctx)
		}
		if err != nil {
			return nil, nil, nil, err
		}
		return q.Image.Find(in), in, w.notSeen(q.String(), nil, ""), nil
	}
	text, err := w.ScreenText(ctx)
	return text.Find(q.Text, w.last.pixelsOnly()), w.last.Screen, w.notSeen(q.String(), text, q.Text), err
}

// sightInPixels is evaluateTarget by pixels. Finding takes time, so the place must then be seen to be unchanged.
func (w *watch) sightInPixels(ctx context.Context, q Query) (sighting, *Miss, error) {
	found, then, miss, err := w.inPixels(ctx, q)
	switch {
	case err != nil || len(found) < max(q.Nth, 1):
		return sighting{}, miss, err
	case len(found) > 1 && q.Nth == 0:
		miss.Observed = fmt.Sprintf("it is in the pixels %d times; narrow it, or pick one with nth", len(found))
		return sighting{}, miss, nil
	}
	box := found[max(q.Nth, 1)-1]
	now, err := w.capture(ctx)
	if err != nil || !imagematch.Changed(then, now, box).Empty() {
		return sighting{}, &Miss{Reason: event.StillDrawing, Observed: "the target's pixels are still changing"}, err
	}
	w.Level = event.ByPixelText
	if q.Image != nil {
		w.Level = event.ByImage
	}
	return sighting{located: located{spot: backend.Spot{X: float64(box.Min.X+box.Max.X) / 2, Y: float64(box.Min.Y+box.Max.Y) / 2}}}, nil, nil
}

// onlyText reports whether text is all that a condition asks about.
func (c Condition) onlyText() bool {
	return (c.Text != "" || c.Regex != nil) && !c.denies() && c.Element.IsZero() &&
		len(c.Checks) == 0 && c.URL == "" && c.Exit == nil
}

// evaluatePixels is evaluate with what pixels can add. Text read from them never overrules a tree: there
// it only keeps a miss from being a fail.
func (w *watch) evaluatePixels(ctx context.Context, c Condition) (finding, error) {
	f := w.evaluate(c, w.last)
	switch {
	case f.miss == nil && c.Image != nil:
		found, _, miss, err := w.inPixels(ctx, Query{Image: c.Image})
		f.weak = true
		if len(found) == 0 {
			f.miss = miss
		}
		return f, err
	case f.miss == nil:
		f.weak = w.last.Treeless != "" && c.Exit == nil
		return f, nil
	case !c.onlyText() || !w.mayRead():
		return f, nil
	case w.last.pixelsOnly():
		return w.evaluateScreenText(ctx, c)
	case c.Text == "" || time.Now().Before(w.deadline) || len(w.last.showing(func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(c.Text)) })) > 0:
		return f, nil
	}
	text, err := w.ScreenText(ctx)
	if strings.Contains(text.String(), squeeze(c.Text)) {
		f.miss.Reason = event.WeakEvidence
		f.miss.Observed = "it seems to be in the pixels, but is not in the tree"
	}
	return f, err
}

func (w *watch) evaluateScreenText(ctx context.Context, c Condition) (finding, error) {
	text, err := w.ScreenText(ctx)
	f := finding{weak: true}
	if c.Regex != nil {
		lines := []byte(text.String())
		if at := c.Regex.FindSubmatchIndex(lines); at != nil {
			f.groups = pattern.NamedGroups(c.Regex, lines, at)
		} else {
			f.miss = w.notSeen("a match of /"+strings.TrimPrefix(c.Regex.String(), "(?m)")+"/", text, c.Regex.String())
		}
	}
	if c.Text != "" && len(text.Find(c.Text, true)) == 0 {
		f.miss = w.notSeen(fmt.Sprintf("text %q", c.Text), text, c.Text)
	}
	return f, err
}

// unplacedSecret withholds a screen that shows a secret where no tree says that it is: in a title bar, or
// in pixels alone.
func (s *Session) unplacedSecret(ctx context.Context, secrets Secrets) error {
	if secrets.In == nil || s.last.Screen == nil {
		return nil
	}
	shown := secrets.In(s.last.Title) || slices.ContainsFunc(s.last.Root.Children, func(window *backend.Node) bool { return secrets.In(window.Name) })
	if !shown && s.last.Treeless != "" && s.ReadText != nil {
		text, err := s.ScreenText(ctx)
		shown = err != nil || secrets.In(text.String())
	}
	if shown {
		return ErrWithheld
	}
	return nil
}

// unmoved reports whether the screen is as it was before the last action, or may be.
func (s *Session) unmoved() bool {
	return s.last.Screen == nil || imagematch.Changed(s.before.Screen, s.last.Screen, s.last.Screen.Rect).Empty()
}

// stillScreen returns a screen once it has not changed, outside the masks and but for a caret, for
// long enough to have seen that caret.
func (w *watch) stillScreen(ctx context.Context, take func() (*image.NRGBA, error)) (*image.NRGBA, error) {
	var still imagematch.Stillness
	var since time.Time
	for quiet := max(w.Settle, caretQuiet); ; {
		began := time.Now()
		picture, err := take()
		switch {
		case errors.Is(err, ErrWithheld) && (w.last.Treeless != "" || began.After(w.deadline)):
			return nil, &Miss{Reason: event.ViewPartial, Observed: err.Error()}
		case errors.Is(err, ErrWithheld):
			still = imagematch.Stillness{}
		case err != nil:
			return nil, err
		case !still.See(picture):
			if began.Sub(since) >= quiet {
				return still.Picture(), nil
			}
		case !since.IsZero() && began.After(w.deadline):
			return nil, &Miss{Reason: event.StillDrawing, Observed: "the pixels are still changing (" + w.Timeout.String() + ")"}
		default:
			since = time.Now()
		}
		if err := pause(ctx, 2*frameTime); err != nil {
			return nil, err
		}
	}
}
