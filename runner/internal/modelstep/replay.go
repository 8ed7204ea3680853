package modelstep

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/base/deedkind"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
	"github.com/assay/assay/runner/internal/verdict"
)

// valuesIn returns those of the attempt's own values that some deed holds. A short one may be there by
// chance, so it counts only as a whole text.
func (s *Step) valuesIn(moves []event.Move) map[string]string {
	const short = 4
	found := map[string]string{}
	search := func(text string) string {
		for ref, value := range s.workspace.Box.Values {
			holds := text == value || len(value) >= short && strings.Contains(text, value)
			if holds && value != "" && !strings.HasPrefix(ref, "secrets.") {
				found[ref] = value
			}
		}
		return text
	}
	for _, m := range moves {
		if m.Deed != nil {
			m.Deed.Map(search)
		}
	}
	return found
}

// Replay does again what a model did at this step in another attempt, without asking it. A deed that
// went wrong then may have had some effect, so it is tried too, and may go wrong again.
func (s *Step) Replay(ctx context.Context, goals []event.Goal) error {
	if s.grant.Judging {
		return nil
	}
	var earlier event.Goal
	if i := slices.IndexFunc(goals, func(g event.Goal) bool { return g.Step == s.record.Step }); i >= 0 {
		earlier = goals[i]
	}
	renew := s.renewer(earlier.Values)
	for _, m := range earlier.Moves {
		if m.Deed == nil || m.Deed.Kind == deedkind.Expect && m.Trouble != "" {
			continue
		}
		// A broken target may not show what was waited for. It is for the oracles to say that it is broken.
		mayGoWrong := m.Trouble != "" || m.Deed.Kind == deedkind.Tool || m.Deed.Kind == deedkind.Expect
		err := s.repeat(ctx, m.Deed.Map(renew))
		_, setback := errors.AsType[goal.Setback](err)
		switch {
		case setback && !mayGoWrong:
			return verdict.Stop(event.CallsFailing,
				"the model's action, "+m.Summary+", cannot be repeated: "+err.Error())
		case err != nil && !setback:
			return err
		}
	}
	_, err := s.Look(ctx)
	return err
}

// renewer replaces the values of the earlier attempt by those of this one, the longest first.
func (s *Step) renewer(earlier map[string]string) func(string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(earlier[b]), len(earlier[a])) }
	var pairs []string
	for _, ref := range slices.SortedFunc(maps.Keys(earlier), longestFirst) {
		pairs = append(pairs, earlier[ref], s.workspace.Box.Values[ref])
	}
	return strings.NewReplacer(pairs...).Replace
}

func (s *Step) repeat(ctx context.Context, deed event.Deed) error {
	if _, err := s.Look(ctx); err != nil {
		return err
	}
	if err := s.Permit(ctx, deed); err != nil {
		return err
	}
	_, err := s.Do(ctx, deed)
	return err
}
