package shard_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/shard"
	"github.com/assay/assay/runner/event"
)

func TestShardsPartitionASuiteAndMergeToIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 9).Draw(t, "count")
		var suite []cases.Selected
		var timings shard.Timings
		for _, id := range rapid.SliceOfNDistinct(rapid.StringN(1, 4, -1), 1, 60, rapid.ID).Draw(t, "ids") {
			suite = append(suite, cases.Selected{Case: &cases.Case{ID: id}})
			if took := rapid.Int64Range(-100, 100).Draw(t, "took"); took > 0 && count%2 == 0 {
				timings.Cases = append(timings.Cases, shard.Timing{ID: id, DurationMS: took})
			}
		}
		var reports []event.Report
		total := 0
		for i := 1; i <= count; i++ {
			picked, s := shard.Pick(rapid.Permutation(suite).Draw(t, "order"), event.Shard{Index: i, Count: count}, timings)
			report := event.Report{Shard: &s}
			for _, c := range picked {
				report.Cases = append(report.Cases, event.Result{CaseInfo: event.CaseInfo{ID: c.ID, Counted: true}, Outcome: event.Outcome{Verdict: event.Pass}})
			}
			reports, total = append(reports, report), total+len(picked)
		}
		if merged, _, _ := shard.Merge(reports, 0); total != len(suite) || len(merged.Cases) != total || merged.Verdict != event.Pass {
			t.Fatalf("%d cases became %d, and merged to %d, %s", len(suite), total, len(merged.Cases), merged.Verdict)
		}
		lost := rapid.IntRange(0, count-1).Draw(t, "lost")
		if merged, _, _ := shard.Merge(slices.Delete(reports, lost, lost+1), 0); merged.Verdict != event.Unobserved {
			t.Fatalf("without a shard it is %s", merged.Verdict)
		}
	})
}

func TestTimingsBalanceShards(t *testing.T) {
	var suite []cases.Selected
	var timings shard.Timings
	for id, took := range map[string]int64{"slow": 90, "a": 30, "b": 30, "c": 20, "d": 10} {
		suite, timings.Cases = append(suite, cases.Selected{Case: &cases.Case{ID: id}}), append(timings.Cases, shard.Timing{ID: id, DurationMS: took})
	}
	if first, _ := shard.Pick(suite, event.Shard{Index: 1, Count: 2}, timings); len(first) != 1 || first[0].ID != "slow" {
		t.Errorf("the first shard has %d cases", len(first))
	}
}
