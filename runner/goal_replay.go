package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/goal"
)

// replay has an attempt do what a model did in another, without asking it.
type replay struct {
	goals []event.Goal
	// askAt is the one judge step that is put to the model all the same, or 0.
	askAt int
}

func (r *replay) goalAt(step int) event.Goal {
	if i := slices.IndexFunc(r.goals, func(g event.Goal) bool { return g.Step == step }); i >= 0 {
		return r.goals[i]
	}
	return event.Goal{}
}

// valuesIn returns those of the attempt's own values that some deed holds. A short one may be
// there by chance, so it counts only as a whole text.
func (s *stage) valuesIn(moves []event.Move) map[string]string {
	const short = 4
	found := map[string]string{}
	for _, m := range moves {
		if m.Deed == nil {
			continue
		}
		m.Deed.Map(func(text string) string {
			for ref, value := range s.box.Values {
				if !strings.HasPrefix(ref, "secrets.") && value != "" && (text == value || len(value) >= short && strings.Contains(text, value)) {
					found[ref] = value
				}
			}
			return text
		})
	}
	return found
}

// replay does a goal's deeds again. One that went wrong then may have had some effect, so it is
// tried too, and may go wrong again.
func (s *stage) replay(ctx context.Context, g event.Goal) error {
	if s.judging {
		return nil
	}
	refs := slices.SortedFunc(maps.Keys(g.Values), func(a, b string) int { return cmp.Compare(len(g.Values[b]), len(g.Values[a])) })
	var pairs []string
	for _, ref := range refs {
		pairs = append(pairs, g.Values[ref], s.box.Values[ref])
	}
	renew := strings.NewReplacer(pairs...).Replace
	for _, m := range g.Moves {
		if m.Deed == nil {
			continue
		}
		if _, err := s.Look(ctx); err != nil {
			return err
		}
		deed := m.Deed.Map(renew)
		err := s.Permit(ctx, deed)
		if err == nil {
			_, err = s.Do(ctx, deed)
		}
		if _, passing := errors.AsType[goal.Setback](err); passing && m.Trouble == "" && deed.Kind != "tool" {
			return &halt{reason: event.CallsFailing, failure: event.Failure{Observed: "the model's action, " + m.Summary + ", cannot be repeated: " + err.Error()}}
		} else if err != nil && !passing {
			return err
		}
	}
	_, err := s.Look(ctx)
	return err
}

// rehearse returns how controls are to repeat a model's pass, or nil if they cannot. A control
// that the model drove could fail only because the model did less, so they do what it did, once
// that has been seen to pass again on the unbroken target.
func (w *worker) rehearse(ctx context.Context, l *leg, result *event.Result, number int) *replay {
	again := *l
	again.replay = &replay{goals: result.Goals}
	trial := w.attempt(ctx, &again, number, &event.Disturbance{Shake: event.Replayed})
	if result.DurationMS += trial.DurationMS; trial.Verdict == event.Pass {
		return again.replay
	}
	result.Constraints = append(slices.Clip(result.Constraints), "The model's actions did not pass when replayed, so it also drove the known-bad controls")
	return nil
}
