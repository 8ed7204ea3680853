package surface

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"slices"
	"time"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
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

// Tree returns the outline of the settled page, or of one element. Of the masks, it applies those
// for elements.
func (s *Session) Tree(ctx context.Context, of Query, masks []Mask) (string, error) {
	w, e, err := s.settle(ctx, of, masks)
	if err != nil {
		return "", err
	}
	text := w.last.outline(e.Node, w.masks)
	if text == "" {
		return "", &Miss{Reason: event.ViewPartial, Observed: "there is nothing in the tree to hold to a baseline"}
	}
	return text, nil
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
func (s *Session) Image(ctx context.Context, of Query, masks []Mask, secrets Secrets) (*image.NRGBA, error) {
	w, e, err := s.settle(ctx, of, masks)
	if err == nil && !of.IsZero() {
		_, err = s.surface.Reach(ctx, e.Ref) // which brings it into sight
	}
	if err != nil {
		return nil, err
	}
	var last *image.NRGBA
	for tries := 0; tries < 2 || time.Now().Before(w.deadline); tries++ {
		picture, err := s.picture(ctx, w.masks, secrets)
		if errors.Is(err, ErrWithheld) {
			last = nil
			continue
		}
		if err != nil {
			return nil, err
		}
		if !of.IsZero() {
			if picture, err = w.crop(picture, e.Ref); err != nil {
				return nil, err
			}
		}
		if last != nil && bytes.Equal(last.Pix, picture.Pix) {
			return picture, nil
		}
		last = picture
	}
	return nil, &Miss{Reason: event.StillDrawing, Observed: "the pixels are still changing (" + s.Timeout.String() + ")"}
}

func (w *watch) crop(picture *image.NRGBA, ref string) (*image.NRGBA, error) {
	i := slices.IndexFunc(w.last.elements, func(e *element) bool { return e.Ref == ref })
	if i < 0 {
		return nil, &Miss{Reason: event.StillDrawing, Observed: "the element went away as its picture was taken"}
	}
	box := rectOf(w.last.elements[i].Box)
	if !box.In(picture.Rect) || box.Empty() {
		return nil, &Miss{Reason: event.ViewPartial, Observed: "the element does not fit in what is in sight", Detail: "use a larger trigger.viewport"}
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
		hidden, outlines = slices.Concat(hidden, s.last.masked(masks), s.last.secret(secrets)), append(outlines, s.outline)
		if secrets.In != nil && (s.last.Root == nil || s.last.Partial != "" || s.outline != outlines[0]) {
			return ErrWithheld
		}
		return nil
	}
	if err := survey(); err != nil {
		return nil, err
	}
	bounded, cancel := until(ctx, time.Now().Add(s.Timeout))
	defer cancel()
	data, err := s.surface.Picture(bounded)
	if err != nil && ctx.Err() == nil && !errors.Is(err, backend.ErrLost) && !errors.Is(err, backend.ErrProtocol) {
		err = &Miss{Reason: event.ViewPartial, Observed: "no picture could be taken: " + err.Error()}
	}
	if err == nil {
		err = survey()
	}
	if err != nil {
		return nil, err
	}
	picture, err := decode(data)
	for _, r := range hidden {
		if err == nil {
			draw.Draw(picture, r, image.Transparent, image.Point{}, draw.Src)
		}
	}
	return picture, err
}

// decode makes every pixel opaque, so that only masks are not.
func decode(data []byte) (*image.NRGBA, error) {
	const largest = 8192
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width > largest || size.Height > largest {
		return nil, fmt.Errorf("%w: the picture is not a PNG of at most %dx%[2]d", backend.ErrProtocol, largest)
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", backend.ErrProtocol, err)
	}
	opaque := image.NewRGBA(decoded.Bounds())
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, decoded, image.Point{}, draw.Over)
	return (*image.NRGBA)(opaque), nil
}

// showing returns the innermost elements whose text matches, and the fields whose value does.
func (r *Reading) showing(match func(string) bool) []*element {
	return r.innermost(func(e *element) bool { return match(r.linesOf(e)) || e.Value != nil && match(*e.Value) })
}

func (r *Reading) masked(masks []Mask) (boxes []image.Rectangle) {
	for _, m := range masks {
		var found []*element
		switch {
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
