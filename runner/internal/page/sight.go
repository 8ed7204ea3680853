package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/surface"
)

func (s *scene) redact(text string) string { return s.Record.Secrets.Showable(text) }

func (s *scene) Look(ctx context.Context) (sight goal.Sight, err error) {
	f := s.filler()
	s.session.Masks = f.masks(slices.Concat(s.Case.Masks, s.grant.Hidden))
	if f.Err != nil {
		return sight, f.Err
	}
	s.session.Timeout = s.Case.Timeout
	state := "settled"
	sight.State, err = s.session.AwaitRest(ctx)
	if miss, ok := errors.AsType[*surface.Miss](err); ok && !s.grant.Judging {
		state = "not settled: " + miss.Observed
	} else if err != nil {
		return sight, err
	}
	view := s.session.Last()
	switch {
	case view.Root == nil:
		return goal.Sight{Unavailable: s.redact("the page could not be read; it is " + state)}, nil
	case s.astray():
		return goal.Sight{Unavailable: "the page has left the allowed origins; navigate back"}, nil
	case view.Partial != "":
		state += "; PARTIAL, as " + view.Partial
	}
	sight.Heading = s.heading(view, state)
	if err := s.addText(ctx, &sight, view); err != nil || !s.grant.Pixels {
		return sight, err
	}
	err = s.addPicture(ctx, &sight)
	return sight, err
}

func (s *scene) heading(view *surface.Reading, state string) string {
	where := ""
	if view.URL != "" {
		where = fmt.Sprintf(" at %.300s,", s.redact(view.URL))
	}
	return fmt.Sprintf("A %s%s titled %.100q; %s.", s.Case.Trigger.Subject, where, s.redact(view.Title),
		s.redact(state))
}

func (s *scene) addText(ctx context.Context, sight *goal.Sight, view *surface.Reading) error {
	if s.grant.Judging {
		sight.Lines = []string{"(See the picture.)"}
		return nil
	}
	if view.Treeless != "" {
		return s.readPixels(ctx, sight, view)
	}
	outline := s.redact(view.Outline())
	if outline == "" {
		return nil
	}
	sight.Lines = strings.Split(strings.TrimSuffix(outline, "\n"), "\n")
	sight.Texts = strings.Split(s.redact(view.Text()), "\n")
	if focus := s.redact(view.Focus()); focus != "" {
		sight.Heading += fmt.Sprintf(" The focus is on %.200s.", focus)
		sight.State += focus
	}
	return nil
}

// readPixels fills a sight in from a screen that has no tree.
func (s *scene) readPixels(ctx context.Context, sight *goal.Sight, view *surface.Reading) error {
	why := "there is no tree, as " + s.redact(view.Treeless)
	switch {
	case view.Exit != nil:
		sight.Heading += " The program " + view.Exit.Describe() + "."
	case s.secrets().Typed:
		sight.Unavailable = why + ", and its pixels could show a secret"
	case s.session.ReadText == nil && s.grant.Pixels:
		sight.Lines = []string{"(" + why + ". See the picture.)"}
	case s.session.ReadText == nil:
		sight.Unavailable = why + ", and tesseract is not installed"
	default:
		text, err := s.session.ScreenText(ctx)
		sight.Heading += " This text was read from pixels, and may be wrong or incomplete: " + why + "."
		sight.Lines = strings.Split(cmp.Or(s.redact(text.String()), "(None could be read.)"), "\n")
		return err
	}
	return nil
}

func (s *scene) addPicture(ctx context.Context, sight *goal.Sight) error {
	pixels, err := s.glimpse(ctx)
	_, missed := errors.AsType[*surface.Miss](err)
	switch {
	case err == nil:
		sight.Picture = pngfile.Encode(pixels)
	case errors.Is(err, surface.ErrWithheld), missed && !s.grant.Judging:
		sight.Heading += " There is no picture: " + s.redact(err.Error()) + "."
	default:
		return err
	}
	return nil
}

func (s *scene) glimpse(ctx context.Context) (*image.NRGBA, error) {
	secrets := s.secrets()
	if secrets.Typed {
		return nil, surface.ErrWithheld
	}
	return s.session.Glimpse(ctx, secrets, s.session.Masks...)
}
