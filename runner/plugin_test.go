package runner_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/assay/assay/internal/contract"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func TestPlugins(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		lacking(t, err.Error())
	}
	example, err := os.ReadFile("../testdata/plugins/counter.py")
	if err != nil {
		t.Fatal(err)
	}
	const record = `{"phase": "dispatch", "placement": "plugin", "outcome": "ok", "duration_ms": 7`
	diagnosed := func(records string) string {
		return `{"diagnostics": {"version": 1, "phases": [` + record + `}, ` + records + `]}}`
	}
	for name, test := range map[string]struct {
		// method is replaced by a Python expression.
		method, does string
		reason       event.Reason
		says         string
		adopted      bool
	}{
		"sound":               {"close", "{}", "", "", false},
		"crash at the start":  {"initialize", "sys.exit('no licence')", event.AdapterFailed, "no licence", false},
		"crash in an action":  {"act", "sys.exit(3)", event.AdapterFailed, "exited with code 3", false},
		"hang":                {"observe", "sys.stdin.read()", event.AdapterFailed, "did not answer observe", false},
		"garbage":             {"observe", "print('\\033[2Jhello', flush=True)", event.AdapterFailed, `"\x1b[2Jhello"`, false},
		"wrong shape":         {"observe", "{'root': {'children': [None]}}", event.AdapterFailed, "null", false},
		"newer protocol":      {"initialize", "{'protocol': 2}", event.AdapterFailed, "version 2", false},
		"no pointer":          {"initialize", "{'protocol': 1, 'plane': 'D0', 'capabilities': ['pages', 'structure']}", event.UnsupportedStep, "`click", false},
		"valid diagnostics":   {"open", diagnosed(record + "}"), "", "", true},
		"diagnostics + a URL": {"open", diagnosed(record + `, "url": "canary"}`), "", "", false},
		"an unlisted phase":   {"open", diagnosed(`{"phase": "canary", "placement": "plugin", "outcome": "ok", "duration_ms": 1}`), "", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := project(t, files{
				"counter.py": string(example), "assay.yaml": "backends: {counter: [python3, changed.py]}",
				"changed.py":   "import sys, counter\ncounter.METHODS['" + test.method + "'] = lambda _: " + test.does + "\ncounter.serve()\n",
				"c.assay.yaml": "trigger: {adapter: counter, url: about:blank}\nsteps: [click: {role: button, name: Add}, expect: Count 1]",
			})
			result := start(t.Context(), t, p, runner.Options{Retries: 2}).Wait(nil).Cases[0]
			if test.reason == "" {
				wantVerdict(t, result, event.Pass, "")
			} else {
				wantVerdict(t, result, event.Blocked, test.reason)
				wantText(t, result.Failure.Observed, test.says)
			}
			if adopted := slices.ContainsFunc(result.Diagnostics.Phases, func(r event.PhaseRecord) bool { return r.Placement == event.InPlugin }); adopted != test.adopted || result.Attempts != nil {
				t.Errorf("%+v", result)
			}
		})
	}
}

func TestTheContractCatchesABackendThatShowsTheWrongPage(t *testing.T) {
	example, err := os.ReadFile("../testdata/plugins/counter.py")
	if _, missing := exec.LookPath("python3"); err != nil || missing != nil {
		lacking(t, "python3 or the example plug-in is missing")
	}
	p := project(t, files{"counter.py": string(example), "assay.yaml": "backends: {counter: [python3, counter.py]}"})
	clauses, err := contract.Check(t.Context(), p, "counter", runner.Options{Workers: 16})
	if err != nil || !slices.ContainsFunc(clauses, func(c contract.Clause) bool { return c.Name == "tree" && c.Standing == contract.Broken }) {
		t.Errorf("%v: %+v", err, clauses)
	}
}
