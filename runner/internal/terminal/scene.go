package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/ptydriver/screen/layout"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/target"
)

func actNeeds(n *target.Needs, act cases.Act) {
	n.Add(backend.Typing)
	n.AddIf(act.Pixels, backend.Pixels)
	n.AddIf(len(act.Origins) > 0, backend.Pages)
}

// scene is a terminal as a model sees it.
type scene struct {
	*Terminal
	grant target.Grant
	// frame is the screen of the last sight.
	frame *screen.Frame
}

// Scene implements target.Target.
func (t *Terminal) Scene(_ context.Context, grant target.Grant) (target.Scene, error) {
	return &scene{Terminal: t, grant: grant}, nil
}

func (s *scene) Origins() []string { return nil }

func (s *scene) Verbs() []string {
	if !s.Info.Can(backend.Pointer) {
		return nil
	}
	return []string{goal.Tap, goal.Scroll, goal.Drag, goal.Point}
}

func (s *scene) Look(ctx context.Context) (goal.Sight, error) {
	f := s.Workspace.Filler()
	masks := f.Masks(slices.Concat(s.Case.Masks, s.grant.Hidden))
	if f.Err != nil {
		return goal.Sight{}, f.Err
	}
	hide := func(frame *screen.Frame) *screen.Frame { return golden.Hide(frame, masks) }
	evidence, err := s.session.Expect(ctx, ptydriver.Condition{Settled: true, Mask: hide, Timeout: s.Case.Timeout})
	miss, _ := errors.AsType[*ptydriver.Miss](err)
	switch {
	case err == nil:
		return s.describe(evidence.Seen, "settled", hide), nil
	case miss == nil || s.grant.Judging:
		return goal.Sight{}, err
	case miss.Cause == ptydriver.UpdateOpen:
		return goal.Sight{Unavailable: miss.Observed}, nil
	}
	return s.describe(miss.Seen, "not settled: "+miss.Observed, hide), nil
}

func (s *scene) describe(seen ptydriver.Observation, state string, hide func(*screen.Frame) *screen.Frame) goal.Sight {
	const mostOutput = 8 << 10
	if seen.Exit != nil {
		state = "the program " + seen.Exit.Describe()
	}
	s.frame = s.Record.Secrets.Frame(seen.Frame)
	if s.frame == nil {
		end := seen.Output[max(len(seen.Output)-mostOutput, 0):]
		s.frame = screen.OfText(s.Record.Secrets.Showable(string(end)))
		state += "; there is no screen, and this is the end of its output"
	}
	masked := hide(s.frame)
	sight := sightOf(s.frame)
	if s.grant.Judging {
		sight = sightOf(masked)
	}
	sight.Heading = fmt.Sprintf("A terminal of %s; %s. Each row starts with its number.", s.frame.Size, state)
	if cursor := s.frame.Cursor; !s.frame.Modes.Has(screen.CursorHidden) {
		sight.Heading += fmt.Sprintf(" The cursor is at row %d, col %d.", cursor.Row+1, cursor.Col+1)
	}
	sight.State = fmt.Sprint(masked, masked.Runs(), masked.Cursor)
	return sight
}

// sightOf writes a screen's rows, each with what stands out in it.
func sightOf(f *screen.Frame) (sight goal.Sight) {
	marks := marksOf(f)
	for i, row := range f.Rows {
		if text := row.Concealed().String(); text != "" {
			line := fmt.Sprintf("%2d| %s", i+1, text)
			if len(marks[i]) > 0 {
				line += "   ← " + strings.Join(marks[i], "; ")
			}
			sight.Lines = append(sight.Lines, line)
		}
		sight.Texts = append(sight.Texts, phrasesOf(row.Cells)...)
	}
	if structure := layout.Of(f); structure.Tree() != "" {
		sight.Lines = append(sight.Lines, "Its structure, with > at what is selected:")
		sight.Lines = append(sight.Lines, strings.Split(strings.TrimSuffix(structure.Tree(), "\n"), "\n")...)
	}
	return sight
}

// marksOf describes, for each row, the first few texts that have a colour or are inverse.
func marksOf(f *screen.Frame) map[int][]string {
	const most = 3
	marks := map[int][]string{}
	for _, run := range f.Runs() {
		text := strings.TrimSpace(f.Crop(screen.Rect{Row: run.Row, Col: run.Col, Rows: 1, Cols: run.Len}).String())
		standsOut := run.Style.Attrs&screen.Inverse != 0 || run.Style.BG != 0 || run.Style.FG != 0
		if text != "" && standsOut && len(marks[run.Row]) < most {
			marks[run.Row] = append(marks[run.Row], fmt.Sprintf("%.30q is %s", text, run.Style))
		}
	}
	return marks
}

// phrasesOf splits what the program wrote in a row at gaps and at box lines.
func phrasesOf(cells []screen.Cell) (phrases []string) {
	const gap = "  "
	var written strings.Builder
	for _, cell := range cells {
		if cell.Echo || strings.ContainsFunc(cell.Text, func(r rune) bool { return r >= '─' && r <= '▟' }) {
			cell.Text = gap
		}
		written.WriteString(cell.Text)
	}
	for part := range strings.SplitSeq(written.String(), gap) {
		if phrase := strings.TrimSpace(part); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

func (s *scene) Permit(_ context.Context, sight goal.Sight, deed event.Deed, step cases.Step) error {
	if sight.Unavailable != "" {
		return target.ErrUnseen
	}
	needs := Needs(step)
	if err := needs.Permit(s.Info); err != nil {
		return err
	}
	at := deed.Target.At
	if at == nil {
		return cmp.Or(s.resolve(deed.Target), s.resolve(deed.To))
	}
	if size := s.frame.Size; at.Row < 1 || at.Col < 1 || at.Row > size.Rows || at.Col > size.Cols {
		return target.Setbackf("it takes row and col within %s, from 1", size)
	}
	return nil
}

// resolve looks for a target in the last sight.
func (s *scene) resolve(t event.Target) error {
	if t == (event.Target{}) {
		return nil
	}
	switch found := len(s.frame.Find(t.Text, screen.Rect{})); {
	case found < max(t.Nth, 1):
		return target.Setbackf("the screen shows that text %d times", found)
	case found > 1 && t.Nth == 0:
		return target.Setbackf("the screen shows that text %d times; pick one with nth", found)
	}
	return nil
}
