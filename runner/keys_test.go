package runner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/verdict"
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

func TestAPageFinishesBeforeACommandOrAnOracle(t *testing.T) {
	t.Parallel()
	options := onAdapters(t, "cdp")
	options.Workers = 1
	const begin = `
services: {site: 'python3 -m http.server -b 127.0.0.1 $PORT 2> log'}
files: {index.html: '<button onclick="setTimeout(() => fetch(&quot;/saved&quot;), 300)">Go</button>'}
trigger: {url: 'http://127.0.0.1:${{ services.site.port }}/', grace: 10s}
`
	for _, rest := range []string{
		"steps: [click: Go, run: '! grep saved log']",
		"steps: [click: Go, start: {run: cat, as: b}]\noracles: [{log: log, absent: saved, hold: 1ms, timeout: 300ms}]",
	} {
		if r, _ := one(t, begin+rest, options); r.Verdict != event.Fail {
			t.Errorf("%s\nis %s (%s), though the page goes on to save", rest, r.Verdict, r.Reason)
		}
	}
}

func TestAMaskThatHidesNothingIsStated(t *testing.T) {
	t.Parallel()
	r, _ := one(t, "trigger: {run: echo a, adapter: exec}\nmask: [{row: 1}]\nsteps: [snapshot: a]", runner.Options{})
	if !slices.Contains(r.Constraints, string(verdict.CellMaskUnused)) {
		t.Errorf("its constraints are %q", r.Constraints)
	}
}
