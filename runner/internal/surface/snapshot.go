package surface

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/imagematch"
	"github.com/assay/assay/runner/internal/phases"
)

// settle waits until the page, or one element of it, has settled outside the masks.
func (s *Session) settle(ctx context.Context, of Query, masks []Mask) (w *watch, e *element, err error) {
	w = s.newWatch(masks, of)
	w.of = of
	err = phases.Do(ctx, event.Observation, event.InRunner, func() error {
		condition := Condition{Settled: true, Element: of, Text: of.Text}
		condition.Element.Text = ""
		_, err := w.expect(ctx, condition)
		return err
	})
	if err != nil || of.IsZero() {
		return w, w.last.root, err
	}
	all := w.candidates(aim{Query: of})
	if found := pick(all, of.Nth); len(found) == 1 {
		return w, found[0], nil
	}
	return nil, nil, w.last.ambiguous(of, all)
}

// AwaitRest waits for the page to settle, as far as it can be seen. Settled or not, it returns a text that is
// the same for pages that differ only in what is masked.
func (s *Session) AwaitRest(ctx context.Context) (state string, err error) {
	for w := s.newWatch(nil); ; {
		if err := w.next(ctx); err != nil || w.settled() {
			s.synced = err == nil
			return w.state, err
		}
		if miss := w.overdue(Miss{Reason: event.StillDrawing}); miss != nil {
			return w.state, miss
		}
	}
}

// Linger watches until nothing has changed for a time, or for a few times as long. Nothing is judged on that.
func (s *Session) Linger(ctx context.Context, quiet time.Duration) {
	for w := s.newWatch(nil); w.quiet < quiet && time.Since(w.start) < 4*quiet && w.next(ctx) == nil; {
		continue
	}
}

// Tree returns the outline of the settled page, or of one element. Of the masks, it applies those
// for elements. former is the outline with the names that baselines of format version 1 have.
func (s *Session) Tree(ctx context.Context, of Query, masks []Mask) (text, former string, err error) {
	w, e, err := s.settle(ctx, of, masks)
	if err != nil {
		return "", "", err
	}
	text = w.last.outline(e.Node, w.masks)
	if text == "" {
		return "", "", &Miss{Reason: event.ViewPartial, Observed: "there is nothing in the tree to hold to a baseline"}
	}
	o := w.last.outliner(w.masks)
	o.formerNames = true
	return text, o.write(e.Node), nil
}

// Secrets says what a picture must not show.
type Secrets struct {
	// In is nil if there are none.
	In func(text string) bool
	// Typed says that the page has been given one, and so could have drawn it.
	Typed bool
}

// ErrWithheld says that a picture was not kept, as a secret could have been anywhere in it.
var ErrWithheld = errors.New("the picture is withheld, as it could show a secret")

// Image returns the pixels of the settled page, or of one element, once two pictures in a row are
// the same. Masked pixels are transparent.
func (s *Session) Image(ctx context.Context, of Query, area image.Rectangle, masks []Mask, secrets Secrets) (*image.NRGBA, error) {
	w := s.newWatch(masks)
	e := (*element)(nil)
	err := error(nil)
	if !s.last.pixelsOnly() || !of.IsZero() { // there the picture's own wait is all there is
		w, e, err = s.settle(ctx, of, masks)
	}
	if err == nil && !of.IsZero() {
		_, err = s.surface.Reach(ctx, e.Ref) // which brings it into sight
	}
	if err != nil {
		return nil, err
	}
	take := func() (*image.NRGBA, error) {
		picture, err := s.picture(ctx, w.masks, secrets)
		switch {
		case err == nil && !of.IsZero():
			return w.cropTo(picture, e.Ref)
		case err == nil && !area.Empty():
			return crop(picture, area, "the area")
		}
		return picture, err
	}
	if s.last.Screen != nil {
		return w.stillScreen(ctx, take)
	}
	var last *image.NRGBA
	for tries := 0; tries < 2 || time.Now().Before(w.deadline); tries++ {
		picture, err := take()
		if errors.Is(err, ErrWithheld) {
			last = nil
			continue
		}
		if err != nil {
			return nil, err
		}
		if last != nil && bytes.Equal(last.Pix, picture.Pix) {
			return picture, nil
		}
		last = picture
	}
	return nil, &Miss{Reason: event.StillDrawing, Observed: "the pixels are still changing (" + s.Timeout.String() + ")"}
}

func (w *watch) cropTo(picture *image.NRGBA, ref string) (*image.NRGBA, error) {
	i := slices.IndexFunc(w.last.elements, func(e *element) bool { return e.Ref == ref })
	if i < 0 {
		return nil, &Miss{Reason: event.StillDrawing, Observed: "the element went away as its picture was taken"}
	}
	return crop(picture, rectOf(w.last.elements[i].Box), "the element")
}

func crop(picture *image.NRGBA, box image.Rectangle, what string) (*image.NRGBA, error) {
	if !box.In(picture.Rect) || box.Empty() {
		return nil, &Miss{Reason: event.ViewPartial, Observed: fmt.Sprintf("%s does not fit in the %dx%d that is in sight", what, picture.Rect.Dx(), picture.Rect.Dy())}
	}
	part := image.NewNRGBA(image.Rectangle{Max: box.Size()})
	draw.Draw(part, part.Rect, picture, box.Min, draw.Src)
	return part, nil
}

func rectOf(b backend.Box) image.Rectangle {
	return image.Rect(int(math.Floor(b.X)), int(math.Floor(b.Y)), int(math.Ceil(b.X+b.W)), int(math.Ceil(b.Y+b.H)))
}

// Glimpse returns what is in sight now, as evidence that no check rests on, and so does not wait long.
func (s *Session) Glimpse(ctx context.Context, secrets Secrets, masks ...Mask) (*image.NRGBA, error) {
	defer func(timeout time.Duration) { s.Timeout = timeout }(s.Timeout)
	const fresh = 250 * time.Millisecond
	if s.last.Screen != nil && secrets.In == nil && len(masks) == 0 && time.Since(s.lookedAt) < fresh {
		return s.last.Screen, nil
	}
	s.Timeout = 0
	return s.picture(ctx, masks, secrets)
}

// picture returns what is in sight now. What is to be hidden is looked for before and after it is
// taken, and hidden in both places.
func (s *Session) picture(ctx context.Context, masks []Mask, secrets Secrets) (*image.NRGBA, error) {
	var hidden []image.Rectangle
	var outlines []string
	survey := func() error {
		if secrets.In == nil && len(masks) == 0 {
			return nil
		}
		if err := s.look(ctx, time.Time{}); err != nil {
			return err
		}
		hidden = slices.Concat(hidden, s.last.masked(masks), s.last.secret(secrets))
		outlines = append(outlines, s.outline)
		if secrets.In != nil && (s.last.Root == nil || s.last.Partial != "" || secrets.Typed && s.last.Treeless != "" || s.outline != outlines[0]) {
			return ErrWithheld
		}
		return s.unplacedSecret(ctx, secrets)
	}
	if err := survey(); err != nil {
		return nil, err
	}
	picture, err := s.capture(ctx)
	if err == nil {
		err = survey()
	}
	if err != nil {
		return nil, err
	}
	return hide(picture, hidden), nil
}

// capture returns the pixels as they are now.
func (s *Session) capture(ctx context.Context) (*image.NRGBA, error) {
	if s.last.Screen != nil {
		err := s.look(ctx, time.Time{})
		return s.last.Screen, err
	}
	bounded, cancel := s.until(ctx, time.Now().Add(s.Timeout))
	defer cancel()
	data, err := s.surface.Picture(bounded)
	if err != nil && ctx.Err() == nil && !errors.Is(err, backend.ErrLost) && !errors.Is(err, backend.ErrProtocol) {
		err = &Miss{Reason: event.ViewPartial, Observed: "no picture could be taken: " + err.Error()}
	}
	if err != nil {
		return nil, err
	}
	picture, err := imagematch.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrProtocol, err)
	}
	return picture, nil
}

// showing returns the innermost elements whose text matches, and the fields whose value does.
func (r *Reading) showing(match func(string) bool) []*element {
	return r.innermost(func(e *element) bool { return match(r.linesOf(e)) || e.Value != nil && match(*e.Value) })
}

func (r *Reading) masked(masks []Mask) (boxes []image.Rectangle) {
	for _, m := range masks {
		var found []*element
		switch {
		case !m.Area.Empty():
			boxes = append(boxes, m.Area)
		case m.Pattern != nil:
			found = r.showing(m.Pattern.MatchString)
		case m.Word != "":
			found = r.showing(wordsPattern(m.Word).MatchString)
		default:
			found = pick(r.all(m.Element, false), m.Element.Nth)
		}
		for _, e := range found {
			boxes = append(boxes, rectOf(e.Box))
		}
	}
	return boxes
}

// secret returns bands right across the picture, over each element that shows one and over its
// text, which can run out of it.
func (r *Reading) secret(secrets Secrets) (bands []image.Rectangle) {
	if secrets.In == nil {
		return nil
	}
	found := r.showing(secrets.In)
	for _, e := range r.elements {
		own := slices.ContainsFunc(e.Children, func(n *backend.Node) bool { return secrets.In(n.Text) })
		if own || len(e.Children) == 0 && secrets.In(e.Name) || secrets.Typed && (e.Role == "canvas" || e.Role == "img") {
			found = append(found, e)
		}
	}
	var cover func(n *backend.Node)
	cover = func(n *backend.Node) {
		if box := rectOf(n.Box); !box.Empty() {
			bands = append(bands, image.Rect(0, box.Min.Y-2, math.MaxInt32, box.Max.Y+2))
		}
		for _, child := range n.Children {
			cover(child)
		}
	}
	for _, e := range found {
		cover(e.Node)
	}
	return bands
}
