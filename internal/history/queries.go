package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// Flake is a case that has had different verdicts on the same code.
type Flake struct {
	ID string `json:"id"`
	// Attempts leaves out code on which the case only ever failed, and Failures counts
	// those on code where its verdicts differed.
	Attempts int     `json:"attempts"`
	Failures int     `json:"failures"`
	Rate     float64 `json:"rate"`
	// Low and High bound the rate with 95% confidence, by Wilson's interval.
	Low  float64   `json:"low"`
	High float64   `json:"high"`
	Last time.Time `json:"last"`
	// Cause is what its last stress run found, if it has had one.
	Cause event.Cause `json:"cause,omitempty"`
}

// Flakes ranks the flaky cases, the highest rate first.
func (x *Index) Flakes() ([]Flake, error) {
	flakes := []Flake{}
	var f Flake
	var last int64
	err := x.each(`SELECT case_id, sum(iif(mixed OR pass > 0, pass + fail + unobserved + blocked, 0)), sum(iif(mixed, fail + unobserved + blocked, 0)),
			max(iif(mixed, last_failure, 0)),
			coalesce((SELECT cause FROM results r WHERE r.case_id = t.case_id AND stress = 1 AND cause != '' ORDER BY run DESC LIMIT 1), '')
		FROM tallies t WHERE case_id IN (SELECT case_id FROM tallies INDEXED BY mixed_tallies WHERE mixed) GROUP BY case_id`,
		nil, []any{&f.ID, &f.Attempts, &f.Failures, &last, &f.Cause}, func() {
			f.Rate, f.Last = float64(f.Failures)/float64(f.Attempts), time.UnixMilli(last).UTC()
			f.Low, f.High = wilson(f.Rate, float64(f.Attempts))
			flakes = append(flakes, f)
		})
	slices.SortStableFunc(flakes, func(a, b Flake) int { return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(b.Low, a.Low)) })
	return flakes, err
}

func wilson(rate, n float64) (low, high float64) {
	const z = 1.959964
	middle, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return max((middle-spread)/(1+z*z/n), 0), min((middle+spread)/(1+z*z/n), 1)
}

// NotPassed returns the cases that counted and did not pass the last time that they were
// selected, with those that an interrupt kept from running.
func (x *Index) NotPassed() (map[string]bool, error) {
	ids := map[string]bool{}
	var id, run string
	var verdict event.Verdict
	var counted bool
	err := x.each("SELECT case_id, max(run), verdict, counted FROM results WHERE stress = 0 GROUP BY case_id", nil, []any{&id, &run, &verdict, &counted}, func() {
		ids[id] = counted && verdict != event.Pass
	})
	return ids, err
}

// Past is a result, and the run that it came from.
type Past struct {
	event.Result
	Run     string
	Started time.Time
}

// Latest returns each case's last result, from ordinary runs or from stress runs. It
// passes over interrupted ones.
func (x *Index) Latest(stress bool) (map[string]Past, error) {
	latest := map[string]Past{}
	var id, run string
	var at, started int64
	err := x.each(`SELECT case_id, max(run), at, started FROM results JOIN runs ON runs.id = run WHERE stress = ? AND reason != ? GROUP BY case_id`,
		[]any{stress, string(event.Interrupted)}, []any{&id, &run, &at, &started}, func() {
			// A run that has just been removed has nothing to tell.
			_ = runs.At(x.root, run).Scan(func(e event.Event, _ int64) {
				if finished, ok := e.(event.CaseFinished); ok {
					finished.Attempts = nil // they can be many, and are in the index
					latest[id] = Past{Result: finished.Result, Run: run, Started: time.UnixMilli(started)}
				}
			}, at, func() bool { return latest[id].Run == "" })
		})
	return latest, err
}

// LatestOf returns each case's last result from ordinary runs, in the project at root.
func LatestOf(ctx context.Context, root string) (latest map[string]Past, err error) {
	err = Use(ctx, root, func(x *Index) (err error) {
		latest, err = x.Latest(false)
		return err
	})
	return latest, err
}

// Recent returns the verdicts of each case's last ordinary attempts, the oldest first.
func (x *Index) Recent(most int) (map[string][]event.Verdict, error) {
	recent := map[string][]event.Verdict{}
	var id, verdicts string
	err := x.each(`SELECT case_id, coalesce((SELECT group_concat(verdict, ' ') FROM
			(SELECT verdict FROM attempts a WHERE a.case_id = t.case_id AND ordinary ORDER BY run DESC, at DESC LIMIT ?)), '')
		FROM (SELECT DISTINCT case_id FROM tallies) t`, []any{most}, []any{&id, &verdicts}, func() {
		for _, v := range slices.Backward(strings.Fields(verdicts)) {
			recent[id] = append(recent[id], event.Verdict(v))
		}
	})
	return recent, err
}

// Attempt is where to find a stored attempt, and how it went.
type Attempt struct {
	Run runs.Run
	// At is the offset of its first event.
	At          int64
	Number      int
	Verdict     event.Verdict
	Disturbance string
	// Version is equal for attempts of the same case on the same code.
	Version string
}

// Attempts returns a case's last attempts, the newest first.
func (x *Index) Attempts(id string, most int) ([]Attempt, error) {
	var all []Attempt
	var a Attempt
	var run string
	err := x.each(`SELECT run, at, number, verdict, disturbance, hash || code || adapter FROM attempts
		WHERE case_id = ? ORDER BY run DESC, at DESC LIMIT ?`,
		[]any{id, most}, []any{&run, &a.At, &a.Number, &a.Verdict, &a.Disturbance, &a.Version}, func() {
			a.Run = runs.At(x.root, run)
			all = append(all, a)
		})
	return all, err
}
