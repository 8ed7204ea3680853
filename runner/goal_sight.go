package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/surface"
)

// Look implements goal.Stage.
func (s *stage) Look(ctx context.Context) (_ goal.Sight, err error) {
	if s.step.OnPage {
		s.seen, err = s.lookAtPage(ctx)
	} else {
		s.seen, err = s.lookAtTerminal(ctx)
	}
	if err == nil && s.judging && (s.seen.Unavailable != "" || s.grant.Pixels && s.seen.Picture == nil) {
		err = &halt{reason: event.ViewPartial, failure: event.Failure{Observed: "there is nothing to show the model: " + cmp.Or(s.seen.Unavailable, withheld)}}
	}
	if err != nil {
		return s.seen, asHalt(err, event.Internal)
	}
	return s.seen, nil
}

const withheld = "the picture is withheld, as it could show a secret"

func (s *stage) lookAtTerminal(ctx context.Context) (sight goal.Sight, err error) {
	masks, err := s.masks(s.hidden)
	if err != nil {
		return sight, err
	}
	hide := func(f *screen.Frame) *screen.Frame { return golden.Hide(f, masks) }
	evidence, err := s.current.session.Expect(ctx, ptydriver.Condition{Settled: true, Mask: hide, Timeout: s.Timeout})
	seen, state := evidence.Seen, "settled"
	if miss, ok := errors.AsType[*ptydriver.Miss](err); ok && !s.judging {
		if seen, state, err = miss.Seen, "not settled: "+miss.Observed, nil; miss.Cause == ptydriver.UpdateOpen {
			return goal.Sight{Unavailable: miss.Observed}, nil
		}
	}
	if err = cmp.Or(s.lostTerminal().err(), err); err != nil {
		return sight, err
	}
	if seen.Exit != nil {
		state = "the program " + seen.Exit.Describe()
	}
	if s.frame = s.secrets.Frame(seen.Frame); s.frame == nil {
		s.frame = screen.OfText(s.Redact(string(seen.Output[max(len(seen.Output)-8<<10, 0):])))
		state += "; there is no screen, and this is the end of its output"
	}
	masked := hide(s.frame)
	if sight = sightOf(s.frame); s.judging {
		sight = sightOf(masked)
	}
	sight.Heading = fmt.Sprintf("A terminal of %s; %s. Each row starts with its number.", s.frame.Size, state)
	if !s.frame.Modes.Has(screen.CursorHidden) {
		sight.Heading += fmt.Sprintf(" The cursor is at row %d, col %d.", s.frame.Cursor.Row+1, s.frame.Cursor.Col+1)
	}
	sight.State = fmt.Sprint(masked, masked.Runs(), masked.Cursor)
	return sight, nil
}

// sightOf writes a screen's rows, each with what stands out in it.
func sightOf(f *screen.Frame) (sight goal.Sight) {
	const mostMarks = 3
	marks := map[int][]string{}
	for _, run := range f.Runs() {
		text := strings.TrimSpace(f.Crop(screen.Rect{Row: run.Row, Col: run.Col, Rows: 1, Cols: run.Len}).String())
		if text != "" && len(marks[run.Row]) < mostMarks && (run.Style.Attrs&screen.Inverse != 0 || run.Style.BG != 0 || run.Style.FG != 0) {
			marks[run.Row] = append(marks[run.Row], fmt.Sprintf("%.30q is %s", text, run.Style))
		}
	}
	for i, row := range f.Rows {
		if line := row.String(); line != "" {
			if line = fmt.Sprintf("%2d| %s", i+1, line); len(marks[i]) > 0 {
				line += "   ← " + strings.Join(marks[i], "; ")
			}
			sight.Lines = append(sight.Lines, line)
		}
		var written strings.Builder
		for _, cell := range row.Cells {
			if cell.Echo || strings.ContainsFunc(cell.Text, func(r rune) bool { return r >= '─' && r <= '▟' }) {
				cell.Text = "  "
			}
			written.WriteString(cell.Text)
		}
		for text := range strings.SplitSeq(written.String(), "  ") {
			if text = strings.TrimSpace(text); text != "" {
				sight.Texts = append(sight.Texts, text)
			}
		}
	}
	return sight
}

func (s *stage) lookAtPage(ctx context.Context) (sight goal.Sight, err error) {
	session, f := s.page.session, &filler{attempt: s.attempt}
	s.current, session.Timeout, session.Masks = nil, s.Timeout, f.masks(slices.Concat(s.Masks, s.hidden))
	if f.err != nil {
		return sight, f.err
	}
	state := "settled"
	sight.State, err = session.AwaitRest(ctx)
	if miss, ok := errors.AsType[*surface.Miss](err); ok && !s.judging {
		state, err = "not settled: "+miss.Observed, nil
	}
	r := session.Last()
	switch {
	case err != nil:
		return sight, err
	case r.Root == nil:
		return goal.Sight{Unavailable: s.Redact("the page could not be read; it is " + state)}, nil
	case s.astray():
		return goal.Sight{Unavailable: "the page has left the allowed origins; navigate back"}, nil
	case r.Partial != "":
		state += "; PARTIAL, as " + r.Partial
	}
	where := ""
	if r.URL != "" {
		where = fmt.Sprintf(" at %.300s,", s.Redact(r.URL))
	}
	if sight.Heading = fmt.Sprintf("A %s%s titled %.100q; %s.", s.Trigger.Subject, where, s.Redact(r.Title), s.Redact(state)); s.judging {
		sight.Lines = []string{"(See the picture.)"}
	} else if r.Treeless != "" {
		if err := s.readPixels(ctx, &sight, r); err != nil {
			return sight, err
		}
	} else if outline := s.Redact(r.Outline()); outline != "" {
		sight.Lines, sight.Texts = strings.Split(strings.TrimSuffix(outline, "\n"), "\n"), strings.Split(s.Redact(r.Text()), "\n")
		if focus := s.Redact(r.Focus()); focus != "" {
			sight.Heading, sight.State = fmt.Sprintf("%s The focus is on %.200s.", sight.Heading, focus), sight.State+focus
		}
	}
	if s.grant.Pixels {
		err = s.addPicture(ctx, &sight)
	}
	return sight, err
}

// readPixels fills a sight in from a screen that has no tree.
func (s *stage) readPixels(ctx context.Context, sight *goal.Sight, r *surface.Reading) error {
	why := "there is no tree, as " + s.Redact(r.Treeless)
	switch session := s.page.session; {
	case r.Exit != nil:
		sight.Heading += " The program " + r.Exit.Describe() + "."
	case s.pageSecrets().Typed:
		sight.Unavailable = why + ", and its pixels could show a secret"
	case session.ReadText == nil && s.grant.Pixels:
		sight.Lines = []string{"(" + why + ". See the picture.)"}
	case session.ReadText == nil:
		sight.Unavailable = why + ", and tesseract is not installed"
	default:
		text, err := session.ScreenText(ctx)
		sight.Heading += " This text was read from pixels, and may be wrong or incomplete: " + why + "."
		sight.Lines = strings.Split(cmp.Or(s.Redact(text.String()), "(None could be read.)"), "\n")
		return err
	}
	return nil
}

func (s *stage) addPicture(ctx context.Context, sight *goal.Sight) error {
	secrets := s.pageSecrets()
	err := surface.ErrWithheld
	if !secrets.Typed {
		pixels, glimpseErr := s.page.session.Glimpse(ctx, secrets, s.page.session.Masks...)
		if err = glimpseErr; err == nil {
			sight.Picture = golden.PNG(pixels)
			return nil
		}
	}
	if _, missed := errors.AsType[*surface.Miss](err); !errors.Is(err, surface.ErrWithheld) && (!missed || s.judging) {
		return err
	}
	sight.Heading += " There is no picture: " + s.Redact(err.Error()) + "."
	return nil
}
