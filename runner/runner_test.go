package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// failsFirst is a case whose first attempts fail, as many as FAILURES says.
const failsFirst = `
pass_env: FAILURES
steps:
  - run: echo >> "$ASSAY_ROOT/count"; test $(wc -l < "$ASSAY_ROOT/count") -gt $FAILURES
`

func TestRetriesAndRepeats(t *testing.T) {
	for name, c := range map[string]struct {
		failures string
		options  runner.Options
		verdict  event.Verdict
		reason   event.Reason
		attempts int
	}{
		"a pass is not retried":      {"0", runner.Options{Retries: 2}, event.Pass, "", 0},
		"a late pass is no pass":     {"1", runner.Options{Retries: 3}, event.Unobserved, event.Disagreement, 2},
		"every retry fails":          {"9", runner.Options{Retries: 2}, event.Fail, event.CommandMismatch, 3},
		"repeats agree":              {"0", runner.Options{Repeat: 3}, event.Pass, "", 3},
		"repeats disagree":           {"1", runner.Options{Repeat: 3}, event.Unobserved, event.Disagreement, 3},
		"one repeat lists its tries": {"0", runner.Options{Repeat: 1}, event.Pass, "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Env = []string{"PATH=" + os.Getenv("PATH"), "FAILURES=" + c.failures}
			result, _ := one(t, failsFirst, c.options)
			wantVerdict(t, result, c.verdict, c.reason)
			if len(result.Attempts) != c.attempts || result.Flaky != (c.reason == event.Disagreement) {
				t.Errorf("%d attempts, flaky is %v", len(result.Attempts), result.Flaky)
			}
		})
	}
}

func TestWhatCounts(t *testing.T) {
	const passes, fails = "steps: [run: 'true']\n", "steps: [run: 'false']\n"
	const uncounted = "id: draft\nstatus: draft\n" + fails + "---\nid: flaky\nstatus: flaky\n" + fails +
		"---\nid: unmet\nrequires: {programs: [no-such-program]}\n" + fails
	for name, c := range map[string]struct {
		content string
		strict  bool
		want    event.Verdict
	}{
		"nothing counts":         {uncounted, false, event.Unobserved},
		"only the pass counts":   {uncounted + "---\n" + passes, false, event.Pass},
		"strict":                 {uncounted + "---\n" + passes, true, event.Blocked},
		"a fail outranks blocks": {"id: b\nstatus: blocked\n" + passes + "---\n" + fails, false, event.Fail},
	} {
		if report := start(t.Context(), t, project(t, files{"c.assay.yaml": c.content}), runner.Options{Strict: c.strict}).Wait(nil); report.Verdict != c.want {
			t.Errorf("%s: the run is %s, want %s", name, report.Verdict, c.want)
		}
	}
}

func TestEachAttemptIsFreshAndSealed(t *testing.T) {
	result, p := one(t, `
pass_env: [KEPT_*]
trigger: {env: {OWN: "${{ handle }}"}}
steps:
  - run: test -z "$(ls -A)$(ls -A ~)" && touch here ~/there
  - run: test "$OWN" = "$ASSAY_HANDLE" && echo "$OWN" >> "$ASSAY_ROOT/handles" && echo "$PWD" > "$ASSAY_ROOT/work"
  - run: {command: [env], stdout: {contains: [KEPT_A=1, TZ=UTC, TERM=xterm-256color], absent: [DROPPED, HOME=/caller]}}
`, runner.Options{Repeat: 2, Env: []string{"PATH=" + os.Getenv("PATH"), "KEPT_A=1", "DROPPED=1", "HOME=/caller"}})
	wantVerdict(t, result, event.Pass, "")
	if handles := strings.Fields(readIn(t, p, "handles")); len(handles) != 2 || handles[0] == handles[1] {
		t.Errorf("handles %q", handles)
	}
	if _, err := os.Stat(filepath.Dir(strings.TrimSpace(readIn(t, p, "work")))); !os.IsNotExist(err) {
		t.Errorf("the temporary folder is still there: %v", err)
	}
}

func TestFixturesAreCopiedAndProgramsFoundBesideTheCase(t *testing.T) {
	p := project(t, files{
		"sub/seed/data": "seed", "sub/seed/other": "seed", "sub/tool": "#!/bin/sh\ncat data other; echo changed > data\n",
		"sub/c.assay.yaml": "trigger: {run: ./tool, fixtures: seed, files: {other: own}}\nsteps: [expect: {text: seedown, exit: 0}]\n",
	})
	wantVerdict(t, start(t.Context(), t, p, runner.Options{}).Wait(nil).Cases[0], event.Pass, "")
	if readIn(t, p, "sub/seed/data") != "seed" {
		t.Error("the fixture itself was changed")
	}
}

func TestBuildRunsOnceAndBlocksWhenItFails(t *testing.T) {
	const twoCases = "matrix: {n: [1, 2]}\nsteps: [run: {command: [ls], stdout: built}]\n"
	p := project(t, files{"c.assay.yaml": twoCases, "assay.yaml": `build: |
  echo >> builds
  printf '#!/bin/sh\necho built' > "$ASSAY_BIN/ls" && chmod +x "$ASSAY_BIN/ls"
`})
	if report := start(t.Context(), t, p, runner.Options{}).Wait(nil); report.Verdict != event.Pass || readIn(t, p, "builds") != "\n" {
		t.Errorf("the run is %s, after builds %q", report.Verdict, readIn(t, p, "builds"))
	}
	p = project(t, files{"c.assay.yaml": twoCases, "assay.yaml": "build: echo no compiler; exit 1"})
	for _, result := range start(t.Context(), t, p, runner.Options{}).Wait(nil).Cases {
		if wantVerdict(t, result, event.Blocked, event.BuildFailed); result.Failure.Logs[0].Text != "no compiler" {
			t.Errorf("logs %+v", result.Failure.Logs)
		}
	}
}

func TestWorkersRunCasesAtOnce(t *testing.T) {
	p := project(t, files{"c.assay.yaml": `
matrix: {n: [1, 2, 3]}
steps:
  - run: cd "$ASSAY_ROOT"; touch ${{ matrix.n }}; until [ -e 1 -a -e 2 -a -e 3 ]; do sleep 0.01; done
`})
	if report := start(t.Context(), t, p, runner.Options{Workers: 3}).Wait(nil); report.Verdict != event.Pass {
		t.Errorf("the run is %s", report.Verdict)
	}
}

func TestTheStreamIsOrderedAndIsWhatIsStored(t *testing.T) {
	p := project(t, files{"c.assay.yaml": "trigger: {run: 'echo hi; read a'}\nsteps: [expect: hi, press: enter]\n"})
	var types []string
	var live []byte
	screens := 0
	report := start(t.Context(), t, p, runner.Options{Screens: true}).Wait(func(e event.Event) {
		if _, ok := e.(event.Screen); ok {
			screens++
			return
		}
		types = append(types, e.Type())
		live, _ = event.AppendLine(live, e)
	})
	want := "run-started attempt-started operation step-started operation step-finished step-started operation step-finished activity operation attempt-finished case-finished run-finished"
	if got := strings.Join(types, " "); got != want || screens == 0 {
		t.Errorf("events: %s, and %d screens", got, screens)
	}
	dir := filepath.Join(event.RunsDir, report.Run)
	stored := readIn(t, p, filepath.Join(dir, event.EventsFile))
	var again []byte
	for line := range strings.Lines(stored) {
		e, err := event.ParseLine([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		again, _ = event.AppendLine(again, e)
	}
	if stored != string(live) || stored != string(again) {
		t.Errorf("stored:\n%slive:\n%sread back:\n%s", stored, live, again)
	}
	if cast := readIn(t, p, filepath.Join(dir, report.Cases[0].Recordings[0].Path)); !strings.Contains(cast, `"o","hi`) || !strings.Contains(cast, `"i","\r"]`) {
		t.Errorf("recording:\n%s", cast)
	}
}

func TestAConsumerThatNeverReadsHoldsNothingUp(t *testing.T) {
	p := project(t, files{"c.assay.yaml": `
trigger: {run: 'for i in $(seq 20); do echo $i; sleep 0.02; done'}
steps: [expect: {exit: 0}]
cleanup: touch "$ASSAY_ROOT/done"
`})
	run := start(t.Context(), t, p, runner.Options{Screens: true})
	waiter, _ := one(t, "steps: [run: 'until [ -e "+p.Root+"/done ]; do sleep 0.01; done']\ntimeout: 30s", runner.Options{})
	wantVerdict(t, waiter, event.Pass, "")
	screens := 0
	report := run.Wait(func(e event.Event) {
		if _, ok := e.(event.Screen); ok {
			screens++
		}
	})
	if report.Verdict != event.Pass || screens > 2 {
		t.Errorf("the run is %s, with %d screens queued", report.Verdict, screens)
	}
}

func TestAnInterruptCleansUpAndProvesNothing(t *testing.T) {
	p := project(t, files{"c.assay.yaml": `
matrix: {n: [1, 2]}
timeout: 60s
trigger: {run: read a}
steps: [expect: never]
cleanup: echo ${{ matrix.n }} >> "$ASSAY_ROOT/cleaned"
`})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report := start(ctx, t, p, runner.Options{Workers: 1, Retries: 3}).Wait(func(e event.Event) {
		if _, ok := e.(event.StepStarted); ok {
			cancel()
		}
	})
	for _, result := range report.Cases {
		wantVerdict(t, result, event.Unobserved, event.Interrupted)
	}
	if !report.Interrupted || readIn(t, p, "cleaned") != "1\n" {
		t.Errorf("interrupted is %v; cleaned %q", report.Interrupted, readIn(t, p, "cleaned"))
	}
}

func TestAnAdapterRefusesStepsByName(t *testing.T) {
	result, _ := one(t, "trigger: {run: cat}\nsteps: [press: up, expect: x]", runner.Options{Adapters: []string{"exec"}})
	if wantVerdict(t, result, event.Blocked, event.UnsupportedStep); !strings.Contains(result.Failure.Observed, "`press up`") {
		t.Errorf("observed: %s", result.Failure.Observed)
	}
}

func TestEvidenceThatCannotBeStoredChangesNoVerdict(t *testing.T) {
	p := project(t, files{"c.assay.yaml": "trigger: {run: echo hi}\nsteps: [expect: hi]", event.StateDir: "a file is in the way"})
	report := start(t.Context(), t, p, runner.Options{}).Wait(nil)
	if report.Verdict != event.Pass || !slices.ContainsFunc(report.Notices, func(n string) bool { return strings.Contains(n, "not stored") }) {
		t.Errorf("the run is %s, with notices %q", report.Verdict, report.Notices)
	}
}
