package report

import (
	"cmp"
	"fmt"
	"image"
	"os"
	"slices"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/pngfile"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/timeline"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

type replay struct {
	Label   string   `json:"label"`
	Steps   []string `json:"steps"`
	Moments []moment `json:"moments"`
	Gaps    []string `json:"gaps,omitempty"`
	// Judged is the moment to open on. Failed says that the attempt did not pass there.
	Judged int  `json:"judged"`
	Failed bool `json:"failed,omitempty"`
}

type moment struct {
	view
	Step int `json:"step"`
	// Above has the last rows of the scrollback, at the end of a step. Scrolled counts all of its rows.
	Above    []int `json:"above,omitempty"`
	Scrolled int   `json:"scrolled,omitempty"`
}

func (m *moment) addScrollback(s *screen.Scrollback, g *gallery, known rowCache) {
	const most = 1000
	rows := s.Rows()
	m.Scrolled = len(rows)
	m.Above = g.rows(rows[max(len(rows)-most, 0):], known)
}

type diff struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Sides   []view `json:"sides"`
}

// evidence reads each run once, for the cases that are wanted.
type evidence struct {
	Source
	wanted   map[string]bool
	attempts map[string]map[string][]runs.Attempt
}

func (e *evidence) replays(r *event.Result, g *gallery) (all []replay) {
	run := e.RunOf(r.ID)
	if e.attempts[run.ID] == nil {
		// What cannot be read has no replay.
		e.attempts[run.ID], _ = run.AttemptsOf(func(id string) bool { return e.wanted[id] })
	}
	for _, a := range worthReplaying(e.attempts[run.ID][r.ID], r.Diagnosis) {
		all = append(all, replayOf(run, a, g))
	}
	return all
}

// worthReplaying picks one attempt with each verdict, with the pass last. Those that a diagnosis cites come before
// others, and otherwise the first does.
func worthReplaying(attempts []runs.Attempt, d *event.Diagnosis) (picked []*runs.Attempt) {
	pick := func(wanted func(*runs.Attempt) bool) {
		for i := range attempts {
			a := &attempts[i]
			if wanted(a) && !slices.ContainsFunc(picked, func(p *runs.Attempt) bool { return p.Verdict == a.Verdict }) {
				picked = append(picked, a)
			}
		}
	}
	isControl := func(a *runs.Attempt) bool { return a.Disturbance != nil && a.Disturbance.Shake.Controls() }
	d = cmp.Or(d, &event.Diagnosis{})
	pick(func(a *runs.Attempt) bool { return d.Fail > 0 && a.Number == d.Fail })
	pick(func(a *runs.Attempt) bool { return a.Verdict != event.Pass && !isControl(a) })
	pick(func(a *runs.Attempt) bool { return d.Pass > 0 && a.Number == d.Pass })
	pick(func(a *runs.Attempt) bool { return !isControl(a) })
	return picked
}

func replayOf(run runs.Run, a *runs.Attempt, g *gallery) replay {
	const mostMoments = 300
	line := timeline.Replay(run, a)
	label := fmt.Sprintf("Attempt %d: %s", a.Number, cmp.Or(a.Verdict, "cut short"))
	if a.Disturbance != nil {
		label += ", with " + a.Disturbance.Describe()
	}
	r := replay{Label: ink.Safe(label), Steps: []string{}, Gaps: line.Gaps, Failed: a.Failure != nil}
	for _, step := range a.Steps {
		r.Steps = append(r.Steps, ink.Symbol(step.Verdict)+" "+ink.Safe(step.Summary))
	}
	every := len(line.Moments)/mostMoments + 1
	if every > 1 {
		r.Gaps = append(r.Gaps, fmt.Sprintf("one frame in %d is shown, and the last of each step", every))
	}
	known := rowCache{}
	first := line.Moments[0].Source
	several := slices.ContainsFunc(line.Moments, func(m timeline.Moment) bool { return m.Source != first })
	for i, m := range line.Moments {
		endsStep := i == len(line.Moments)-1 || line.Moments[i+1].Step != m.Step || i == line.Judged
		if i%every != 0 && !endsStep {
			continue
		}
		if i == line.Judged {
			r.Judged = len(r.Moments)
		}
		shown := moment{view: view{Label: momentLabel(m, several), Rows: g.rows(m.Frame.Rows, known)}, Step: m.Step}
		if endsStep {
			shown.addScrollback(m.Frame.Scrollback, g, known)
		}
		if m.Picture != "" {
			png, _ := os.ReadFile(run.Path(m.Picture)) // the tree is shown without it
			shown.Picture = g.picture(png)
		}
		r.Moments = append(r.Moments, shown)
	}
	return r
}

func momentLabel(m timeline.Moment, severalSources bool) string {
	label := ink.Duration(m.At)
	if severalSources && m.Source == timeline.CommandSource {
		label += " · a command's output"
	} else if severalSources && m.Source != "" {
		label += " · terminal " + m.Source
	}
	if m.Input != "" {
		label += " · sent " + m.Input
	}
	return ink.Safe(label)
}

func (e *evidence) diffs(r *event.Result, g *gallery) (all []diff) {
	for _, c := range r.Snapshots {
		data, _ := os.ReadFile(e.RunOf(r.ID).Path(c.File)) // Decode then refuses it
		after, _, err := golden.Decode(data)
		if !c.Reviewable() || err != nil {
			continue
		}
		d := diff{Name: ink.Safe(c.Name), Summary: ink.Safe(review.Describe(c))}
		var before *golden.Snapshot
		if baseline := golden.Load((golden.Queue{Root: e.Root}).Ref(c)); baseline.Stamp == c.Stamp {
			before = baseline.Approved()
		} else {
			d.Summary += "; the baseline that it was compared with is not here"
		}
		comparison := review.Compare(before, after)
		if p := comparison.Pictures; p != nil {
			for i, picture := range []*image.NRGBA{p.Sides[review.Old], p.Sides[review.New], p.Diff} {
				if picture != nil {
					d.Sides = append(d.Sides, view{
						Label:   []string{"Approved", "This run", "Changed pixels"}[i],
						Picture: g.picture(pngfile.Encode(picture)),
					})
				}
			}
		} else {
			if before != nil {
				d.Sides = append(d.Sides, view{Label: "Approved", Rows: g.markedRows(comparison, review.Old)})
			}
			d.Sides = append(d.Sides, view{Label: "This run", Rows: g.markedRows(comparison, review.New)})
		}
		all = append(all, d)
	}
	return all
}
