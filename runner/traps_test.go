package runner_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func TestTraps(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the traps need a system that says what a process waits for")
	}
	paths, _ := filepath.Glob("../testdata/traps/*.yaml")
	traps := files{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		traps[filepath.Base(path)] = string(data)
	}
	p := project(t, traps)
	env := []string{"PATH=" + programPath(), "CI=1", "NO_COLOR=1"}
	for i, result := range start(t.Context(), t, p, runner.Options{Workers: 2, Env: env}).Wait(nil).Cases {
		t.Run(result.ID, func(t *testing.T) {
			if result.Reason == event.RequiresUnmet {
				lacking(t, result.Failure.Observed)
			}
			if tags := p.Cases[i].Tags; len(tags) > 1 {
				skipBefore(t, tags[1])
			}
			verdict, _, _ := strings.Cut(result.ID, "/")
			reason := result.Reason
			if tags := p.Cases[i].Tags; len(tags) > 0 {
				reason = event.Reason(tags[0])
			}
			wantVerdict(t, result, event.Verdict(verdict), reason)
		})
	}
}

// skipBefore skips a test on a kernel that is older than a tag such as linux-6.6.
func skipBefore(t *testing.T, tag string) {
	t.Helper()
	version := func(text string) []int {
		var major, minor int
		if _, err := fmt.Sscanf(text, "%d.%d", &major, &minor); err != nil {
			t.Fatalf("%q is no version: %v", text, err)
		}
		return []int{major, minor}
	}
	release, err := os.ReadFile("/proc/sys/kernel/osrelease")
	if err != nil {
		t.Fatal(err)
	}
	if slices.Compare(version(string(release)), version(strings.TrimPrefix(tag, "linux-"))) < 0 {
		t.Skip("this needs " + tag)
	}
}
