// Package doctor tries out what assay needs of a machine.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// State is how well something works.
type State string

// The states.
const (
	Fine State = "ok"
	// Weak things work, with less to show for it.
	Weak State = "weak"
	// Absent things are not installed, and no case of the project's needs them.
	Absent State = "absent"
	// Broken things keep cases from running.
	Broken State = "broken"
)

// Finding is the result of one check.
type Finding struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
}

// Examine checks the machine, and the project that dir belongs to.
func Examine(ctx context.Context, dir string) []Finding {
	findings := []Finding{{"system", Fine, fmt.Sprintf("%s/%s, %s", runtime.GOOS, runtime.GOARCH, ink.Count(runtime.GOMAXPROCS(0), "processor"))}}
	return slices.Concat(findings, adapters(ctx, dir), trials(ctx), project(dir))
}

// adapters counts one that is missing as broken only if a case of the project's would use it.
func adapters(ctx context.Context, dir string) (findings []Finding) {
	p := Project(dir)
	plans, _ := runner.Explain(ctx, p, p.Cases, runner.Options{}) // those options are sound
	for _, a := range runner.Adapters(ctx, p) {
		f := Finding{"adapter " + a.Name, Fine, fmt.Sprintf("plane %s; evidence: %s", a.Plane, a.Evidence)}
		if a.Untried != "" {
			f.State, f.Detail = Weak, f.Detail+"; "+a.Untried
		}
		if a.Unavailable != "" {
			f.State, f.Detail = Absent, strings.TrimSuffix(a.Unavailable+"; "+a.Untried, "; ")
			if a.Name == "pty" || a.Plugin || slices.ContainsFunc(plans, func(p runner.Plan) bool { return slices.Contains(p.Chosen, a.Name) }) {
				f.State = Broken
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// Project returns as much of dir's project as can be read.
func Project(dir string) *cases.Project {
	if p, _ := runner.Load(dir); p != nil {
		return p
	}
	return &cases.Project{Root: dir}
}

// trialCases try the machine out. Each is named after its finding. A trap must not pass.
const trialCases = `
id: idle detection
trigger: {run: read line}
steps: [expect: {idle: true}]
---
id: "trap: late"
timeout: 3s
trigger: {run: 'read x; echo working; sleep 0.4; echo Error; read x'}
steps: [press: enter, expect: {text: working, absent: Error}]
---
id: "trap: echo"
timeout: 500ms
trigger: {run: 'read x; read x'}
steps: [type: hello, press: enter, expect: hello]
---
id: "trap: crash"
trigger: {run: 'echo ready; kill -SEGV $$'}
steps: [expect: {text: ready, absent: Error}]
---
id: teardown
steps:
  - run: 'if command -v setsid; then setsid sleep 60 & else sleep 60 & fi'
---
id: terminfo
requires: {programs: [tput]}
steps: [run: tput cup 0 0]
---
id: locale
requires: {programs: [locale]}
steps: [run: {command: locale charmap, stdout: UTF-8}]
`

func trials(ctx context.Context) []Finding {
	report, err := runTrials(ctx)
	if err != nil {
		return []Finding{{"trial run", Broken, err.Error()}}
	}
	findings := make([]Finding, len(report.Cases))
	for i := range report.Cases {
		findings[i] = judgeTrial(&report.Cases[i])
	}
	return findings
}

func runTrials(ctx context.Context) (report event.Report, err error) {
	dir, err := os.MkdirTemp("", "assay-doctor-")
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for name, content := range map[string]string{cases.ConfigName: "", "trial" + cases.Suffix: trialCases} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return report, err
		}
	}
	trial, err := runner.Load(dir)
	if err != nil {
		return report, err
	}
	selected, err := trial.Select(cases.Filter{})
	if err != nil {
		return report, err
	}
	run, err := runner.Start(ctx, trial, selected, runner.Options{})
	if err != nil {
		return report, err
	}
	return run.Wait(nil), nil
}

func judgeTrial(r *event.Result) Finding {
	passed := r.Verdict == event.Pass
	switch {
	case strings.HasPrefix(r.ID, "trap: "):
		return judgeTrap(r)
	case r.Reason == event.RequiresUnmet:
		return Finding{r.ID, Weak, "not tried, as " + r.Failure.Observed}
	case r.ID == "terminfo" && passed:
		return Finding{r.ID, Fine, ptydriver.Term + " is known"}
	case r.ID == "terminfo" && r.Verdict == event.Fail:
		return Finding{r.ID, Weak, "curses programs will not find " + ptydriver.Term + "; install ncurses-base"}
	case r.ID == "locale" && passed:
		return Finding{r.ID, Fine, "cases get UTF-8"}
	case r.ID == "locale" && r.Verdict == event.Fail:
		return Finding{r.ID, Weak, "the cases' locale is not installed; set LANG under env in " + cases.ConfigName}
	case !passed:
		return Finding{r.ID, Broken, r.Failure.Observed}
	case r.ID == "teardown" && len(r.Leaked) > 0 && runtime.GOOS == "linux":
		return Finding{r.ID, Fine, "a detached process was found and ended"}
	case r.ID == "teardown":
		return Finding{r.ID, Weak, "a daemon that leaves its session may outlive its case"}
	}
	return tierOf(r)
}

func judgeTrap(r *event.Result) Finding {
	switch r.Verdict {
	case event.Pass:
		return Finding{r.ID, Broken, "it passed, so a pass cannot be trusted on this machine"}
	case event.Blocked:
		return Finding{r.ID, Broken, r.Failure.Observed}
	default:
		return Finding{r.ID, Fine, "it did not pass"}
	}
}

// tierOf says how this machine tells that a program is idle.
func tierOf(r *event.Result) Finding {
	switch {
	case slices.Contains(r.Constraints, string(ptydriver.RunStateOnly)):
		return Finding{r.ID, Weak, "run state: the system says when a program runs, but not what it waits for"}
	case len(r.Constraints) > 0:
		return Finding{r.ID, Weak, "quiet time: the system does not say what a program is doing"}
	}
	return Finding{r.ID, Fine, "full: the system says when a program waits for input, and what can wake it"}
}

func project(dir string) []Finding {
	p, err := runner.Load(dir)
	problems, mistakes := errors.AsType[cases.Problems](err)
	if err != nil && !mistakes {
		return []Finding{{"project", Weak, err.Error()}}
	}
	found := Finding{"project", Fine, ink.Count(len(p.Cases), "case") + " under " + p.Root}
	if mistakes {
		found.State, found.Detail = Broken, ink.Count(len(problems), "mistake")+" in its files; see: assay check"
	} else if len(p.Cases) == 0 {
		found.Detail = "no cases here yet; start with: assay init"
	}
	state := filepath.Join(p.Root, event.StateDir)
	stored := Finding{"evidence", Fine, "runs are stored in " + state}
	if _, err := os.Stat(state); err != nil {
		state = p.Root
	}
	if err := unix.Access(state, unix.W_OK); err != nil {
		stored.State, stored.Detail = Weak, fmt.Sprintf("cannot write to %s, so runs will not be stored: %v", state, err)
	}
	return []Finding{found, stored}
}
