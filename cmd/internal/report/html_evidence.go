package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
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

// gallery holds each row and picture once, for all that refer to them by index.
type gallery struct {
	Rows     []json.RawMessage `json:"rows"`
	Pictures []string          `json:"pictures"`
	index    map[string]int
	size     int
}

// span is text in one style. Its colours are a palette's index or #rrggbb.
type span struct {
	Text  string       `json:"t"`
	FG    screen.Color `json:"f,omitzero"`
	BG    screen.Color `json:"b,omitzero"`
	Attrs []string     `json:"a,omitempty"`
}

// view is a screen's rows, or a picture counted from 1.
type view struct {
	Label   string `json:"label,omitempty"`
	Rows    []int  `json:"rows,omitempty"`
	Picture int    `json:"picture,omitempty"`
}

// keep returns an item's index, after add has stored it if it is new.
func (g *gallery) keep(key string, add func() int) int {
	if g.index == nil {
		g.index = map[string]int{}
	}
	if _, kept := g.index[key]; !kept {
		g.index[key], g.size = add(), g.size+len(key)
	}
	return g.index[key]
}

func (g *gallery) rows(rows []screen.Row) (indexes []int) {
	for _, row := range rows {
		spans := []span{}
		for i, cell := range row.Cells {
			if i == 0 || cell.Style != row.Cells[i-1].Style {
				spans = append(spans, span{FG: cell.Style.FG, BG: cell.Style.BG, Attrs: cell.Style.Attrs.Names()})
			}
			spans[len(spans)-1].Text += ink.Safe(cell.Text)
		}
		data, _ := json.Marshal(spans) // they are plain data
		g.size += 4
		indexes = append(indexes, g.keep(string(data), func() int {
			g.Rows = append(g.Rows, data)
			return len(g.Rows) - 1
		}))
	}
	return indexes
}

func (g *gallery) picture(png []byte) int {
	if len(png) == 0 {
		return 0
	}
	text := base64.StdEncoding.EncodeToString(png)
	return g.keep(text, func() int {
		g.Pictures = append(g.Pictures, text)
		return len(g.Pictures)
	})
}

type replay struct {
	Label   string   `json:"label"`
	Steps   []string `json:"steps"`
	Moments []moment `json:"moments"`
	Gaps    []string `json:"gaps,omitempty"`
}

type moment struct {
	view
	Step int `json:"step"`
	// Above has the last rows of the scrollback, at the end of a step. Scrolled counts all of its rows.
	Above    []int `json:"above,omitempty"`
	Scrolled int   `json:"scrolled,omitempty"`
}

func (m *moment) addScrollback(s *screen.Scrollback, g *gallery) {
	const most = 1000
	rows := s.Rows()
	m.Scrolled = len(rows)
	m.Above = g.rows(rows[max(len(rows)-most, 0):])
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

// replays has the first attempt with each verdict.
func (e *evidence) replays(r *event.Result, g *gallery) (all []replay) {
	run := e.RunOf(r.ID)
	if e.attempts[run.ID] == nil {
		e.attempts[run.ID], _ = run.AttemptsOf(func(id string) bool { return e.wanted[id] }) // what cannot be read has no replay
	}
	var shown []event.Verdict
	attempts := e.attempts[run.ID][r.ID]
	for _, passed := range []bool{false, true} {
		for i := range attempts {
			a := &attempts[i]
			if (a.Verdict == event.Pass) == passed && !slices.Contains(shown, a.Verdict) && (a.Disturbance == nil || !a.Disturbance.Shake.Controls()) {
				shown, all = append(shown, a.Verdict), append(all, replayOf(run, a, g))
			}
		}
	}
	return all
}

func replayOf(run runs.Run, a *runs.Attempt, g *gallery) replay {
	const mostMoments = 300
	line := timeline.Replay(run, a)
	r := replay{Label: ink.Safe(fmt.Sprintf("Attempt %d: %s", a.Number, cmp.Or(a.Verdict, "cut short"))), Steps: []string{}, Gaps: line.Gaps}
	for _, step := range a.Steps {
		r.Steps = append(r.Steps, ink.Symbol(step.Verdict)+" "+ink.Safe(step.Summary))
	}
	every := len(line.Moments)/mostMoments + 1
	if every > 1 {
		r.Gaps = append(r.Gaps, fmt.Sprintf("one frame in %d is shown, and the last of each step", every))
	}
	for i, m := range line.Moments {
		endsStep := i == len(line.Moments)-1 || line.Moments[i+1].Step != m.Step
		if i%every != 0 && !endsStep {
			continue
		}
		shown := moment{view: view{Label: ink.Duration(m.At)}, Step: m.Step}
		if m.Input != "" {
			shown.Label += " · sent " + ink.Safe(m.Input)
		}
		if m.Frame != nil {
			shown.Rows = g.rows(m.Frame.Rows)
		}
		if m.Frame != nil && endsStep {
			shown.addScrollback(m.Frame.Scrollback, g)
		}
		if m.Picture != "" {
			png, _ := os.ReadFile(run.Path(m.Picture)) // the tree is shown without it
			shown.Picture = g.picture(png)
		}
		r.Moments = append(r.Moments, shown)
	}
	return r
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
				d.Sides = append(d.Sides, view{Label: "Approved", Rows: g.rows(comparison.Marked(review.Old))})
			}
			d.Sides = append(d.Sides, view{Label: "This run", Rows: g.rows(comparison.Marked(review.New))})
		}
		all = append(all, d)
	}
	return all
}
