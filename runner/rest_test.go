package runner_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func restOptions(t *testing.T) runner.Options {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says what can wake a process")
	}
	return runner.Options{Env: []string{"PATH=" + programPath()}}
}

func wantAmong(t *testing.T, lines []string, part string) {
	t.Helper()
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, part) }) {
		t.Errorf("want %q among %q", part, lines)
	}
}

const spinner = `[bash, -c, 'echo "total: $(cat total)"; ` +
	`while :; do for c in a b c; do printf "\r$c"; read -t 0.02; done; done']`

func TestResultsSayWhatWeakensThem(t *testing.T) {
	needPrograms(t, "python3")
	for name, c := range map[string]struct{ trigger, steps, note, constraint string }{
		"an exit that no step checks": {
			trigger: `'echo usage; exit 2'`,
			steps:   `[{expect: usage}]`, note: "exited with code 2",
		},
		"the program's own echo": {
			trigger: `[bash, --norc]`,
			steps:   `[{type: "true marker\n"}, {expect: marker}]`, note: "only the program's own echo",
		},
		"an absent text that scrolled away": {
			trigger: `'echo Error; seq 50; read x'`,
			steps:   `[{expect: {absent: Error}}]`, note: "scrolled away",
		},
		"an absent text that came and went": {
			trigger: `[bash, -c, 'read -t 0.3; printf Error; read -t 0.3; printf "\r     "; read']`,
			steps:   `[{expect: {absent: Error}}]`, note: "went again",
		},
		"a long wait": {
			trigger: `'read x; sleep 1.5 & read y'`, steps: `[{press: enter}, {expect: {absent: Error}}]`,
			note: "while sleep is sleeping",
		},
		"a bystander": {
			trigger: `'nice yes >/dev/null & read x; read y'`,
			steps:   `[{press: enter}, {expect: {absent: Error}}]`, note: "yes was busy",
		},
		"moving cells": {
			trigger: spinner, steps: `[{expect: {absent: Error}}]`,
			note: "mask: [{region: {row: 2, col: 1, rows: 1, cols: 1}}]", constraint: "only until the horizon",
		},
		"a new thread's timer": {
			trigger: `[python3, -c, 'import threading; input(); threading.Timer(12, print).start(); input()']`,
			steps:   `[{press: enter}, {expect: {absent: Error}}]`, constraint: "beyond the horizon",
		},
		"a thread's timer from an earlier key": {
			trigger: `[python3, -c, 'import threading; input(); threading.Timer(12, print).start(); input(); input()']`,
			steps:   `[{press: enter}, {press: enter}, {expect: {absent: Error}}]`, constraint: "beyond the horizon",
		},
		"a woken thread's timer": {
			trigger: `[python3, -c, 'from threading import *; go = Event();
				Thread(target=lambda: (go.wait(), Event().wait(12))).start(); input(); go.set(); input()']`,
			steps: `[{press: enter}, {expect: {absent: Error}}]`, constraint: "beyond the horizon",
		},
		"a paste of which a part is discarded": {
			trigger: `[python3, -c, 'import getpass; input(); getpass.getpass(); print("Denied")']`,
			steps:   `[{paste: "bob\nsecret\n"}, {expect: {absent: Denied}}]`, constraint: "Several lines",
		},
		"a timer beyond the horizon": {
			trigger: `[python3, -c, 'import select; select.select([0], [], [], 2.9)']`,
			steps:   `[{expect: {absent: Error}}]`, constraint: "beyond the horizon",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := one(t, "id: c\nfiles: {total: '1'}\ntrigger: {run: "+c.trigger+"}\nsteps: "+c.steps, restOptions(t))
			wantVerdict(t, r, event.Pass, "")
			if c.note != "" {
				wantAmong(t, r.Notes, c.note)
			}
			if c.constraint != "" {
				wantAmong(t, r.Constraints, c.constraint)
			}
		})
	}
}

func TestAProgramAtRestNeedsNoRemark(t *testing.T) {
	r, _ := one(t, `{id: c, trigger: {run: [bash, --norc]},
		steps: [{type: "echo marker\n"}, {expect: {text: marker, absent: Error}}]}`, restOptions(t))
	wantVerdict(t, r, event.Pass, "")
	if len(r.Notes)+len(r.Constraints) > 0 {
		t.Errorf("notes %q, constraints %q", r.Notes, r.Constraints)
	}
}

func TestAQuickCrashInAPipelineIsNeverAPlainPass(t *testing.T) {
	r, _ := one(t, `{id: c, trigger: {run: 'sleep 0.1; sh -c ''kill -s SEGV $$'' | cat'},
		steps: [{expect: {exit: 0}}]}`, restOptions(t))
	if r.Reason != event.Crashed {
		wantAmong(t, r.Constraints, "whether it crashed")
	}
}

func TestAQuickCrashInAScriptIsNeverAPlainPass(t *testing.T) {
	r, _ := one(t, `{id: c, trigger: {run: 'sh -c ''kill -s SEGV $$''; echo over'}, steps: [{expect: over}]}`,
		restOptions(t))
	if r.Reason != event.Crashed {
		wantAmong(t, r.Constraints, "tells of a crash")
	}
}

func TestAKilledCommandOfAScriptIsTold(t *testing.T) {
	r, _ := one(t, `{id: c, trigger: {run: 'sh -c ''sleep 0.1; kill -9 $$'' & read a'},
		steps: [{expect: {absent: Error}}]}`, restOptions(t))
	wantAmong(t, r.Constraints, "killed by SIGKILL")
}

func TestAKeyThatIsDiscardedBeforeAQueryIsTold(t *testing.T) {
	options := restOptions(t)
	needPrograms(t, "python3")
	skipBefore(t, "linux-6.6")
	r, _ := one(t, `{id: c, steps: [{expect: ready}, {press: x}, {expect: {absent: Error}}],
		trigger: {run: [python3, -c, 'import os, select, termios as t, tty; tty.setraw(0); print("ready");
		select.select([0], [], []); t.tcflush(0, t.TCIFLUSH);
		os.write(1, b"\x1b[6n"); os.read(0, 20); os.read(0, 1)']}}`, options)
	wantAmong(t, r.Constraints, "discarded some input")
}

func TestServicesWithNoTriggerAreSaidToBeUnwatched(t *testing.T) {
	r, _ := one(t, `{id: c, services: {worker: {run: 'echo up; exec sleep 99', ready: up}},
		steps: [{run: touch request}, {run: test ! -e broken}]}`, restOptions(t))
	wantAmong(t, r.Constraints, "nothing waited for its services")
}

func TestAMissSaysThatNothingCanWakeTheProgram(t *testing.T) {
	r, _ := one(t, `{id: c, timeout: 1h, trigger: {run: [cat]}, steps: [{expect: never}]}`, restOptions(t))
	wantVerdict(t, r, event.Fail, event.Mismatch)
	wantAmong(t, []string{r.Failure.Observed}, "waiting only for the keyboard")
}

// approved returns a project whose one snapshot has as its baseline what a command prints.
func approved(t *testing.T, command string) *cases.Project {
	t.Helper()
	r, p := one(t, "id: c\ntrigger: {run: "+command+"}\nsteps: [{snapshot: s}]", restOptions(t))
	wantVerdict(t, r, event.Unobserved, event.NoBaseline)
	if _, err := (golden.Queue{Root: p.Root}).Approve(r.Snapshots[0],
		golden.Signoff{By: "test", Reason: "first"}); err != nil {
		t.Fatal(err)
	}
	return p
}

func rerunAs(t *testing.T, p *cases.Project, content string) event.Result {
	t.Helper()
	if err := os.WriteFile(filepath.Join(p.Root, "c.assay.yaml"), []byte("id: c\n"+content), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := runner.Load(p.Root)
	if err != nil {
		t.Fatal(err)
	}
	return start(t.Context(), t, p, restOptions(t)).Wait(nil).Cases[0]
}

func TestASnapshotLooksOnWhileATimerIsDue(t *testing.T) {
	const late = `trigger: {run: [bash, -c, 'printf wait; read -t 0.6; printf "\rdone"; read']}` +
		"\nsteps: [{snapshot: s}]"
	for _, screen := range []string{"wait", "done"} {
		wantVerdict(t, rerunAs(t, approved(t, "'printf "+screen+"; read x'"), late), event.Pass, "")
	}
	r := rerunAs(t, approved(t, "'printf other; read x'"), late)
	wantVerdict(t, r, event.Fail, event.BaselineDiffers)
	wantAmong(t, r.Failure.Screen.Lines(), "wait")
	wantAmong(t, []string{r.Snapshots[0].Doubt}, "redrew the screen")
}

func TestASnapshotOfMovingCellsOffersTheirMask(t *testing.T) {
	p := approved(t, `'printf "total: 1\na"; read x'`)
	moving := "timeout: 1s\ntrigger: {run: " + spinner + "}\nsteps: [{snapshot: s}]\n"
	r := rerunAs(t, p, moving+"files: {total: '1'}")
	wantVerdict(t, r, event.Unobserved, event.StillDrawing)
	_, mask, _ := strings.Cut(r.Failure.Detail, "hide them with ")
	wantVerdict(t, rerunAs(t, p, moving+"files: {total: '2'}"), event.Fail, event.BaselineDiffers)

	r = rerunAs(t, p, moving+"files: {total: '1'}\n"+mask)
	if len(r.Snapshots) != 1 || r.Snapshots[0].Doubt != "" {
		t.Errorf("with %q, the screen does not settle: %+v", mask, r.Failure)
	}
}
