package runner_test

import (
	"errors"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func onLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux can orphans be adopted")
	}
}

func wantGone(t *testing.T, pids string) {
	t.Helper()
	for word := range strings.FieldsSeq(pids) {
		pid, err := strconv.Atoi(word)
		if err == nil {
			err = syscall.Kill(pid, 0)
		}
		if !errors.Is(err, syscall.ESRCH) {
			t.Errorf("the process %s is still there (%v)", word, err)
		}
	}
}

func TestTeardownEndsDaemonsAndNothingElse(t *testing.T) {
	onLinux(t)
	bystander := exec.CommandContext(t.Context(), "sleep", "4711")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	result, p := one(t, `
files:
  daemon: |
    #!/bin/sh
    trap '' TERM HUP
    echo $$ >> "$ASSAY_ROOT/pids"; touch "$1"; exec env -i sleep 4711
setup: setsid ./daemon a & until [ -e a ]; do sleep 0.01; done
trigger:
  run: (setsid ./daemon b &); echo $$ >> "$ASSAY_ROOT/pids"; until [ -e b ]; do sleep 0.01; done; echo up; read a
  grace: 100ms
steps: [expect: up, expect: {idle: true}]
`, runner.Options{})
	wantVerdict(t, result, event.Pass, "")
	wantGone(t, readIn(t, p, "pids"))
	if len(result.Leaked) != 2 || !strings.Contains(result.Leaked[0].Command, "sleep 4711") {
		t.Errorf("leaked: %+v", result.Leaked)
	}
	if err := bystander.Process.Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	_ = bystander.Wait()
	if status, _ := bystander.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL {
		t.Errorf("the bystander ended by %v", status.Signal())
	}
}

func TestOneCasesTeardownSparesAnothersDaemon(t *testing.T) {
	onLinux(t)
	p := project(t, files{"c.assay.yaml": `
id: keeps
steps:
  - run: setsid sleep 60 & echo $! > "$ASSAY_ROOT/pid"
  - run: until [ -e "$ASSAY_ROOT/other-is-done" ]; do sleep 0.01; done
  - run: kill -0 $(cat "$ASSAY_ROOT/pid")
---
id: ends
steps:
  - run: until [ -s "$ASSAY_ROOT/pid" ]; do sleep 0.01; done; setsid sleep 60 &
cleanup: touch "$ASSAY_ROOT/other-is-done"
`})
	for _, result := range start(t.Context(), t, p, runner.Options{Workers: 2}).Wait(nil).Cases {
		wantVerdict(t, result, event.Pass, "")
	}
	wantGone(t, readIn(t, p, "pid"))
}

func TestTheOrderOfEnding(t *testing.T) {
	result, p := one(t, `
env: {LOG: "${{ root }}/log"}
services:
  db: {run: 'trap "sleep 0.2; echo term >> $LOG; exit" TERM; echo up; while :; do sleep 0.02; done', ready: up}
trigger:
  run: echo up; read a; echo "stop $a" >> $LOG
  stop: [type: please, enter]
  grace: 10s
steps: [run: "false"]
cleanup: [exit 1, echo cleanup >> $LOG]
`, runner.Options{})
	wantVerdict(t, result, event.Fail, event.CommandMismatch)
	if log := readIn(t, p, "log"); log != "stop please\nterm\ncleanup\n" {
		t.Errorf("log: %q", log)
	}
	if len(result.Leaked) > 0 || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "cleanup at c.assay.yaml:10 failed") {
		t.Errorf("leaked %v, notes %q", result.Leaked, result.Notes)
	}
}

func TestALostKeeperIsNotTheTargetsFault(t *testing.T) {
	onLinux(t)
	p := project(t, files{"c.assay.yaml": `
id: kills-its-parent
trigger: {run: 'read a; kill -KILL $PPID; read b'}
steps: [press: enter, expect: never]
cleanup: touch "$ASSAY_ROOT/cleaned"
---
id: next
steps: [run: 'test -e "$ASSAY_ROOT/cleaned"']
`})
	report := start(t.Context(), t, p, runner.Options{Workers: 1}).Wait(nil)
	wantVerdict(t, report.Cases[0], event.Unobserved, event.Internal)
	wantVerdict(t, report.Cases[1], event.Pass, "")
}
