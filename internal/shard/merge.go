package shard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/runner/event"
)

// Merge joins reports into one, and says which run each case's result is from. Of a case's several
// results, the gravest stands. A shard that is missing has a result of its own, which is unobserved.
// expected is how many reports there must be at least, for runs that were not shards.
func Merge(reports []event.Report, expected int) (merged event.Report, from map[string]string, err error) {
	merged, from = event.Report{Version: event.Version, Cases: []event.Result{}}, map[string]string{}
	index := map[string]int{}
	var end time.Time
	for _, r := range reports {
		if first := reports[0]; r.Revision != first.Revision {
			return merged, nil, fmt.Errorf("the runs are of different commits, %.7s and %.7s", cmp.Or(first.Revision, "none"), cmp.Or(r.Revision, "none"))
		}
		if merged.Started.IsZero() || r.Started.Before(merged.Started) {
			merged.Started = r.Started
		}
		if ended := r.Started.Add(time.Duration(r.DurationMS) * time.Millisecond); ended.After(end) {
			end = ended
		}
		merged.Revision, merged.Runs = r.Revision, append(merged.Runs, r.Run)
		merged.Interrupted = merged.Interrupted || r.Interrupted
		for _, notice := range r.Notices {
			if !slices.Contains(merged.Notices, notice) {
				merged.Notices = append(merged.Notices, notice)
			}
		}
		for _, result := range r.Cases {
			i, seen := index[result.ID]
			if !seen {
				i, merged.Cases = len(merged.Cases), append(merged.Cases, result)
			}
			if index[result.ID] = i; !seen || replaces(&merged.Cases[i], result) {
				from[result.ID] = r.Run
			}
		}
	}
	slices.SortStableFunc(merged.Cases, func(a, b event.Result) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID))
	})
	merged.Cases = append(merged.Cases, gaps(reports, expected)...)
	merged.Verdict, merged.DurationMS = event.Overall(merged.Cases), end.Sub(merged.Started).Milliseconds()
	return merged, from, nil
}

// replaces keeps in kept the result that stands, and reports whether that is the other. One that
// does not count gives way.
func replaces(kept *event.Result, other event.Result) bool {
	if !kept.Counted || !other.Counted {
		if other.Counted {
			*kept = other
		}
		return other.Counted
	}
	graver := other.Verdict.Graver(kept.Verdict)
	if graver {
		*kept, other = other, *kept
	}
	if kept.Verdict != other.Verdict {
		kept.Notes = append(kept.Notes, "in another of the runs it was "+string(other.Verdict))
	}
	return graver
}

func gap(id, why string) event.Result {
	return event.Result{CaseInfo: event.CaseInfo{ID: id, Counted: true}, Outcome: event.Outcome{
		Verdict: event.Unobserved, Reason: event.ShardMissing, Failure: &event.Failure{Observed: why}, Diagnostics: event.Diagnostics{Version: 1},
	}}
}

// gaps looks at each split of a suite by itself, since shards of two splits do not add up.
func gaps(reports []event.Report, expected int) (missing []event.Result) {
	var splits []event.Shard
	have := map[event.Shard]bool{}
	for _, r := range reports {
		if r.Shard != nil {
			split := event.Shard{Count: r.Shard.Count, Suite: r.Shard.Suite}
			if have[*r.Shard] = true; !slices.Contains(splits, split) {
				splits = append(splits, split)
			}
		}
	}
	for _, s := range splits {
		for s.Index = 1; s.Index <= s.Count; s.Index++ {
			if !have[s] && len(splits) == 1 {
				missing = append(missing, gap("shard "+s.String(), "its bundle is missing, so its cases are not known to pass"))
			} else if !have[s] {
				missing = append(missing, gap("shard "+s.String()+" of "+s.Suite, "no bundle has it; the shards were given different cases, timings, counts, adapters or uncommitted changes"))
			}
		}
	}
	if len(missing) == 0 && len(reports) < expected {
		missing = append(missing, gap("bundles", fmt.Sprintf("there are %d of the %d that were expected", len(reports), expected)))
	}
	return missing
}
