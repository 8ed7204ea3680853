package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/pick"
	"github.com/assay/assay/internal/record"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// proof is a draft that does not pass, or else a doubt.
type proof struct {
	draft draft.Draft
	doubt string
}

const settled = "expect: {settled: true}"

// prove runs a fault as a case, which must go wrong twice running. Where the plain inputs come too fast for the
// fault to show, each gets a wait after it.
func (s *subject) prove(ctx context.Context, o outcome, t trial) proof {
	plain := stepsOf(o.route.inputs)
	var waiting []string
	for _, step := range plain {
		waiting = append(waiting, settled, step)
	}
	versions := [][]string{joinPresses(plain), waiting}
	if t.paced && !t.late {
		slices.Reverse(versions)
	}
	d := s.draftAt(o.route.size)
	if c, err := s.caseAt(o.route.size); err == nil && t.late && c.Trigger.Horizon == 0 {
		d.AddToTrigger("horizon: " + farHorizon.String())
	}
	ending := []string{healthy}
	if o.ignored != nil {
		ending = append(ending, o.ignored.String(), "expect: {exit: 0}")
	}
	for _, inputs := range versions {
		d.Steps = slices.Concat(s.opening, inputs, ending)
		if s.goesWrong(ctx, o, d) {
			return proof{draft: d}
		}
	}
	return proof{doubt: "a case with the same inputs did not show it"}
}

func (s *subject) goesWrong(ctx context.Context, o outcome, d draft.Draft) bool {
	const times = 2
	reasons := []event.Reason{event.Exited, event.Crashed}
	if o.kind == Hang {
		reasons = []event.Reason{event.StillBusy, event.StillWaiting, event.InputUnread}
	}
	if o.ignored != nil {
		reasons = append(reasons, event.Mismatch)
	}
	for range times {
		result, err := s.bench.Run(ctx, d, d.Steps, runner.Options{})
		if err != nil || !slices.Contains(reasons, result.Reason) {
			return false
		}
		if step := result.Failure.Step; step > 0 && step <= len(s.opening) {
			return false
		}
	}
	return true
}

// joinPresses makes one step of the keys that follow each other.
func joinPresses(steps []string) (joined []string) {
	var keys []string
	flush := func() {
		if len(keys) == 1 {
			joined = append(joined, "press: "+keys[0])
		} else if len(keys) > 1 {
			joined = append(joined, "press: ["+strings.Join(keys, ", ")+"]")
		}
		keys = nil
	}
	for _, step := range steps {
		if name, isKey := strings.CutPrefix(step, "press: "); isKey {
			keys = append(keys, name)
			continue
		}
		flush()
		joined = append(joined, step)
	}
	flush()
	return joined
}

var scenarios = map[Kind]string{
	Crash:     "The program does not crash on these inputs",
	Hang:      "The program does not hang on these inputs",
	DirtyExit: "The program restores the terminal when it ends after these inputs",
}

// save writes a fault's draft. If an earlier exploration has written the same one, that stands for it.
func (s *subject) save(o outcome, p proof) (f Finding, err error) {
	f = Finding{
		Kind: o.kind, Inputs: len(o.route.inputs), Steps: stepsOf(o.route.inputs), Summary: o.summary,
		Size: o.route.size, Refused: o.refused, Frame: o.frame,
	}
	d := p.draft
	d.Scenario = scenarios[o.kind]
	d.Remarks = []string{"Found by assay explore: " + o.summary + ".", "It passes once that is mended."}
	if len(o.refused) > 0 {
		refused := strings.Join(o.refused, ", or ")
		d.Remarks = append(d.Remarks, "On the way, the confinement did not let it "+refused+".")
	}
	project := s.projectNow()
	if same := s.sameCase(project, d); same != nil {
		f.Draft, f.ID = same.Pos.File, same.ID
		return f, nil
	}
	d.ID, _ = draft.FreeID(project, "", s.name+"-"+string(o.kind)) // only a wanted id can be taken
	if f.Draft, err = d.Save(s.bench.Dir); err != nil {
		return f, fmt.Errorf("cannot write the draft for a %s (%s): %w", o.kind, strings.Join(f.Steps, "; "), err)
	}
	f.ID = d.ID
	return f, nil
}

// projectNow returns the project with the drafts that have been written since the start.
func (s *subject) projectNow() *cases.Project {
	project, _ := runner.Load(s.bench.Project.Root) // a file with mistakes has no id to take
	return cmp.Or(project, s.bench.Project)
}

func (s *subject) sameCase(project *cases.Project, d draft.Draft) *cases.Case {
	wanted, err := s.bench.Parse(d, d.Steps...)
	if err != nil {
		return nil
	}
	at := slices.IndexFunc(project.Cases, func(c *cases.Case) bool {
		return c.Hash == wanted.Hash && c.Dir() == wanted.Dir()
	})
	if at < 0 {
		return nil
	}
	return project.Cases[at]
}

// Keep writes a draft that goes to a screen and takes a snapshot of it. The draft is replayed to prove it.
func (e *Exploration) Keep(ctx context.Context, id string) (draft.Saved, error) {
	r, v, name, found := e.atlas.find(id)
	if !found {
		return draft.Saved{}, errors.New("no screen has the id " + id)
	}
	s := e.subject
	d := s.draft
	d.Scenario = "The screen " + name + " looks as it did"
	snapshot := cmp.Or(record.NameOf(name), "screen")
	d.ID, _ = draft.FreeID(s.projectNow(), "", s.name+"-"+snapshot) // only a wanted id can be taken
	var steps []draft.Step
	for _, written := range slices.Concat(s.opening, joinPresses(stepsOf(r.inputs))) {
		steps = append(steps, draft.Step{Written: written})
	}
	if guesses := guessesFor(v); len(guesses) > 0 {
		steps = append(steps, draft.Step{Guesses: guesses})
	}
	return s.bench.Save(ctx, d, append(steps, draft.Step{Written: "snapshot: " + snapshot}), "Kept from assay explore")
}

// guessesFor returns texts that show that a screen has come, beginning with those of its features.
func guessesFor(v *view) (guesses []draft.Guess) {
	const most = 6
	var texts []string
	for _, feature := range v.features {
		if text := gist(feature); len(v.frame.Find(text, screen.Rect{})) > 0 && text != "" {
			texts = append(texts, text)
		}
	}
	for _, phrase := range pick.Read(v.frame, []string{marker}, func(pick.Phrase) bool { return false }).Phrases {
		texts = append(texts, phrase.Text)
	}
	for _, text := range texts[:min(len(texts), most)] {
		guesses = append(guesses, draft.Guess{Written: draft.Literal(text), Text: text})
	}
	return guesses
}
