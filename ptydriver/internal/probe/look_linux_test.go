package probe_test

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// Either the shell or its child can run at every moment, also while the child ends and is reaped.
func TestAShellThatStartsChildrenWithoutPauseIsNeverAsleep(t *testing.T) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", "while :; do (:); done")
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shell.Wait() }) // the test's end kills it
	const looks = 30_000
	asleep := 0
	for range looks {
		sample, err := probe.Look(probe.Target{Pid: shell.Process.Pid})
		if err != nil {
			t.Skip(err)
		}
		if !slices.ContainsFunc(sample.Processes, func(p probe.Process) bool { return p.Running }) {
			asleep++
		}
	}
	if asleep > 0 {
		t.Errorf("it seemed asleep in %d of %d looks", asleep, looks)
	}
}
