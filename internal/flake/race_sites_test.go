package flake

import (
	"slices"
	"testing"

	"github.com/assay/assay/runner/event"
)

func TestASiteThatTwoThreadsShareIsHeldLater(t *testing.T) {
	write := func(site, process string, nth, thread int) event.Call {
		return event.Call{Site: site, Process: process, Object: event.APipe, Nth: nth, Thread: thread, AtUS: 1}
	}
	calls := []event.Call{
		write("cat a", "cat a", 1, 1),
		write("cat b", "cat b", 1, 2),
		write("head#1", "head", 1, 3),
		write("head#2", "head", 2, 4),
	}
	want := []string{"cat b", "cat a", "head#2", "head#1"}
	if got := rankSites(calls, calls, span{}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
