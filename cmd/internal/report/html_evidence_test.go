package report

import (
	"slices"
	"testing"

	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

func TestTheCitedAttemptsAreReplayedAndNotTheFirst(t *testing.T) {
	var attempts []runs.Attempt
	for i, verdict := range []event.Verdict{event.Pass, event.Fail, event.Pass, event.Fail} {
		attempts = append(attempts, runs.Attempt{Number: i + 1, Outcome: event.Outcome{Verdict: verdict}})
	}
	for d, want := range map[*event.Diagnosis][]int{nil: {2, 1}, {Pass: 3, Fail: 4}: {4, 3}} {
		var got []int
		for _, a := range worthReplaying(attempts, d) {
			got = append(got, a.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %+v, attempts %v are replayed, want %v", d, got, want)
		}
	}
}
