// Package shard splits a suite between machines, and joins their results again.
package shard

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// Parse reads "I/N".
func Parse(text string) (event.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	s := event.Shard{Index: index, Count: count}
	if !s.Valid() {
		return s, fmt.Errorf("%q is no shard; write I/N, with I from 1 to N, and N at most %d", text, event.MostShards)
	}
	return s, nil
}

// Timings are how long cases took. A run's JSON report has this shape too.
type Timings struct {
	Version int      `json:"version"`
	Cases   []Timing `json:"cases"`
}

// Timing is one case's.
type Timing struct {
	ID         string `json:"id"`
	DurationMS int64  `json:"duration_ms"`
}

// TimingsOf returns those of the cases that ran, by id.
func TimingsOf(results []event.Result) Timings {
	t := Timings{Version: 1, Cases: []Timing{}}
	for _, r := range results {
		if r.DurationMS > 0 {
			t.Cases = append(t.Cases, Timing{r.ID, r.DurationMS})
		}
	}
	slices.SortFunc(t.Cases, func(a, b Timing) int { return cmp.Compare(a.ID, b.ID) })
	return t
}

// ReadTimings reads a file.
func ReadTimings(path string) (t Timings, err error) {
	data, err := os.ReadFile(path)
	switch {
	case err != nil:
		return t, err
	case json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &t) != nil || t.Version == 0:
		return t, fmt.Errorf("%s holds no timings; assay merge --timings writes them", path)
	case t.Version > 1:
		return t, fmt.Errorf("%s was %w", path, event.ErrNewer)
	}
	return t, nil
}

// Pick returns one shard's cases, in their own order, and the shard with its suite filled in.
// Without timings a case's shard depends only on its id. Shards are of one suite only if their
// conditions are equal too.
func Pick(suite []cases.Selected, s event.Shard, timings Timings, conditions ...string) (picked []cases.Selected, _ event.Shard) {
	byID := slices.SortedFunc(slices.Values(suite), func(a, b cases.Selected) int { return cmp.Compare(a.ID, b.ID) })
	place, sum := balance(byID, s.Count, timings), sha256.New()
	for _, c := range byID {
		if len(timings.Cases) == 0 {
			hash := sha256.Sum256([]byte(c.ID))
			place[c.ID] = int(binary.BigEndian.Uint32(hash[:]) % uint32(s.Count))
		}
		_, _ = fmt.Fprintf(sum, "%q %s %d\n", c.ID, c.Hash, place[c.ID]) // a hash takes anything
	}
	_, _ = fmt.Fprintf(sum, "%q", conditions)
	s.Suite = hex.EncodeToString(sum.Sum(nil)[:8])
	return slices.DeleteFunc(slices.Clone(suite), func(c cases.Selected) bool { return place[c.ID] != s.Index-1 }), s
}

// balance gives each case, the longest first, to the shard with the least so far. One that has no
// timing is taken to be as long as the median.
func balance(byID []cases.Selected, count int, timings Timings) map[string]int {
	place, took := map[string]int{}, map[string]int64{}
	var all []int64
	for _, t := range timings.Cases {
		took[t.ID], all = max(t.DurationMS, 1), append(all, max(t.DurationMS, 1))
	}
	if len(all) == 0 {
		return place
	}
	slices.Sort(all)
	length := func(c cases.Selected) int64 { return cmp.Or(took[c.ID], all[len(all)/2]) }
	loads := make([]int64, count)
	for _, c := range slices.SortedStableFunc(slices.Values(byID), func(a, b cases.Selected) int { return cmp.Compare(length(b), length(a)) }) {
		place[c.ID] = slices.Index(loads, slices.Min(loads))
		loads[place[c.ID]] += length(c)
	}
	return place
}
