package runner_test

import (
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func TestATimeZoneReachesPrograms(t *testing.T) {
	t.Parallel()
	const steps = "\nsteps: [expect: '+0900', run: {command: date +%z, stdout: '+0900'}]"
	r, _ := one(t, "trigger: {run: date +%z, timezone: Asia/Tokyo}"+steps, runner.Options{})
	wantVerdict(t, r, event.Pass, "")
	r, _ = one(t, "trigger: {run: date +%z, timezone: Asia/Tokio}"+steps, runner.Options{})
	wantVerdict(t, r, event.Blocked, event.SetupFailed)
}

func TestAPageCheckOnATerminalIsRefused(t *testing.T) {
	t.Parallel()
	dir := files{"c.assay.yaml": "trigger: {url: a.html}\nsteps: [start: {run: cat, as: b}, expect: {url: /a}]"}.lay(t)
	if _, err := runner.Load(dir); err == nil || !strings.Contains(err.Error(), "cannot be done on a terminal") {
		t.Errorf("loading it gives %v", err)
	}

	// A program that loads cases by itself gets no pass either.
	p, err := cases.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	r := start(t.Context(), t, p, runner.Options{}).Wait(nil).Cases[0]
	if r.Verdict != event.Blocked {
		t.Errorf("it is %s (%s)", r.Verdict, r.Reason)
	}
}

func TestALastSignalIsAnsweredBeforeTeardown(t *testing.T) {
	t.Parallel()
	r, p := one(t, `
trigger: {run: [bash, -c, 'trap "sleep 0.2; echo saved > $ASSAY_ROOT/out" USR1; echo up; while :; do read; done']}
steps: [expect: up, signal: USR1]`, runner.Options{})
	wantVerdict(t, r, event.Pass, "")
	if got := readIn(t, p, "out"); got != "saved\n" {
		t.Errorf("it wrote %q", got)
	}
}
