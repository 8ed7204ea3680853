package cli_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

// The outer cases drive assay on a terminal, and signal it at each stage of the inner case.
func TestASignalAtAnyStageCleansUpAndReports(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"assay.yaml": `
timeout: 20s
trigger:
  files:
    reach: |
      #!/bin/sh
      [ "$1" = "$STAGE" ] || exit 0
      echo $$ > "$ASSAY_ROOT/reached"; exec sleep 60
    assay.yaml: 'build: ./reach build'
    c.assay.yaml: |
      pass_env: [STAGE]
      timeout: 60s
      setup: [$ASSAY_ROOT/reach setup]
      services: {s: {run: '$ASSAY_ROOT/reach service; echo up; sleep 60', ready: up}}
      trigger: {run: '$ASSAY_ROOT/reach step; echo shown'}
      steps: [expect: shown]
      oracles: [{command: '$ASSAY_ROOT/reach oracle; echo yes', contains: yes}]
      cleanup: ['touch $ASSAY_ROOT/cleaned; $ASSAY_ROOT/reach cleanup']
flows:
  reach: [run: 'until [ -s reached ]; do sleep 0.01; done']
  gone: [run: 'while kill -0 $(cat reached); do sleep 0.01; done']`, "c.assay.yaml": `
id: run
matrix: {signal: [INT, TERM, HUP], stage: [build, setup, service, step, oracle]}
trigger: {run: [assay, run, --junit, j.xml], env: {STAGE: "${{ matrix.stage }}"}}
steps:
  - use: reach
  - signal: ${{ matrix.signal }}
  - expect: {text: UNOBSERVED, exit: 130, restored: true}
  - use: gone
  - run: grep interrupted j.xml && test -e cleaned -o ${{ matrix.stage }} = build
---
id: workbench
matrix: {signal: [INT, TERM, HUP]}
trigger: {run: [assay], env: {STAGE: step}}
steps: [expect: 1 case, press: r, use: reach, signal: "${{ matrix.signal }}", expect: {exit: 130, restored: true}, use: gone, run: test -e cleaned]
---
id: hung-up-twice
trigger: {run: [assay, run, --junit, j.xml], env: {STAGE: cleanup}}
steps: [use: reach, signal: HUP, expect: {absent: UNOBSERVED, hold: 100ms}, signal: HUP, run: kill $(cat reached), expect: {exit: 130}, run: test -s j.xml]
---
id: twice
trigger: {run: [assay, run], env: {STAGE: cleanup}}
steps: [use: reach, signal: INT, expect: {absent: UNOBSERVED, hold: 1s}, signal: INT, expect: {exit: 130, restored: true}, use: gone]`})
	f.sh(0, "assay run", "20 pass")
}

func TestAnInterruptEndsAllOfABuild(t *testing.T) {
	t.Parallel()
	const build = `(trap "" TERM; exec sh -c 'echo $$ > reached; exec sleep 60') & wait`
	for config, flags := range map[string]string{"build: sh build": "", "": "--watch --build 'sh build'"} {
		f := newFolder(t, map[string]string{"assay.yaml": config, "build": build, "c.assay.yaml": "steps: [run: 'true']"})
		f.sh(0, "assay run "+flags+` > .out 2>&1 & run=$!
until [ -s reached ]; do kill -0 $run; sleep 0.01; done
kill $run; wait $run || true
timeout 20 sh -c "while grep -qs '^State:.[^Z]' /proc/$(cat reached)/status; do sleep 0.01; done"`)
	}
}

func TestUnderNohupAHangupIsNoInterrupt(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": "pass_env: [RUN]\nsteps: [run: 'kill -HUP $RUN', run: 'true']"})
	f.sh(0, "RUN=$$ exec nohup assay run", "1 pass")
}

func TestAYAMLDirectiveIsRead(t *testing.T) {
	t.Parallel()
	newFolder(t, map[string]string{"c.assay.yaml": "%YAML 1.2\n---\nsteps: [run: 'true']"}).sh(0, "assay run", "1 pass")
}

func TestAfterSIGKILLNothingThatAssayStartedLivesOn(t *testing.T) {
	t.Parallel()
	for adapter, program := range map[string]string{"tmux": "tmux", "cdp": "chromium", "bidi": "firefox-esr"} {
		t.Run(adapter, func(t *testing.T) {
			needProgram(t, program)
			trigger := "url: 'data:text/html,shown'"
			if adapter == "tmux" {
				trigger = "run: 'echo shown; sleep 60'"
			} else if testing.Short() {
				t.Skip("needs a browser")
			}
			f := newFolder(t, map[string]string{"c.assay.yaml": "timeout: 60s\ntrigger: {" + trigger + "}\nsteps: [expect: shown, run: 'touch $ASSAY_ROOT/reached; sleep 60']"})
			f.sh(0, `assay run --adapter `+adapter+` > out 2>&1 & run=$!
until [ -e reached ]; do kill -0 $run; sleep 0.01; done
below() { for child in $(cat /proc/$1/task/*/children 2>/dev/null); do echo $child; below $child; done; }
started=$(below $run); for pid in $started; do cat /proc/$pid/comm || true; done
kill -9 $run
for pid in $started; do timeout 20 sh -c "while grep -qs '^State:.[^Z]' /proc/$pid/status; do sleep 0.01; done"; done
assay show`, program[:4], "interrupted")
		})
	}
}

func TestWhenTheSystemRunsOutNoVerdictIsFalse(t *testing.T) {
	t.Parallel()
	const suite = "id: good\nmatrix: {n: [1, 2, 3, 4]}\ntrigger: {run: 'echo yes; read a'}\nsteps: [expect: yes, run: 'true']\n---\nid: bad\ntrigger: {run: echo no}\nsteps: [expect: yes]"
	f := newFolder(t, map[string]string{"c.assay.yaml": suite})
	for limit := 8; limit <= 32; limit += 2 {
		out := f.sh(0, fmt.Sprintf("exec 2>&1; ulimit -n %d; assay run -j 4 || true", limit))
		if strings.Contains(out, "FAIL good") || strings.Contains(out, "PASS bad") || strings.Contains(out, "goroutine") || strings.Contains(out, "fault in assay") ||
			!strings.Contains(out, "4 pass") && !strings.Contains(out, "too many open files") {
			t.Fatalf("with %d descriptors:\n%s", limit, out)
		}
	}
	// No file can grow, as on a full disk.
	f.sh(1, "(set +e; ulimit -f 0; assay run --junit j.xml 2>&1; echo exit $?) | cat; false", "4 pass", "evidence is not stored", "cannot write the report", "exit 1")
	f.sh(0, "assay show || true; assay run --id good; assay flakes", "4 pass")
	// Nothing can be stored, as in a checkout that is read-only.
	f.sh(1, "rm -r .assay; touch .assay; assay run", "4 pass", "evidence is not stored")
	f.sh(2, "assay list > /dev/full", "no space left")
	// Nobody reads the output.
	f.sh(0, "rm .assay; { assay run || echo exit $? >&2; } | true; assay show", "exit 1", "1 fail, 4 pass")
}

func TestSeveralProcessesShareAProject(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": "matrix: {n: [1, 2, 3, 4, 5]}\ntrigger: {run: echo shown}\nsteps: [snapshot: s]"})
	f.sh(0, `for i in 1 2 3 4; do (set +e; assay run; assay flakes; assay gc; assay baseline approve --all --by tester --reason r; true) > out$i 2>&1 & done; wait
! grep -i 'locked\|cannot\|damaged' out?; assay run; ls .assay/runs | wc -l; assay baseline log | grep -c tester`, "5 pass", "5\n5\n")
}

// peak runs a command, and returns what it printed and the most memory that it had, in MB. That is read
// while it runs, as the figure at its exit starts from this process's own.
func peak(ctx context.Context, dir string, args ...string) (printed string, megabytes float64, err error) {
	var out strings.Builder
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	if err := cmd.Start(); err != nil {
		return "", 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // only Linux has it
		_, highest, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		_, _ = fmt.Sscan(highest, &kilobytes)
		select {
		case err := <-ended:
			return out.String(), megabytes, err
		case <-time.After(10 * time.Millisecond):
			megabytes = max(megabytes, kilobytes/1024)
		}
	}
}

func withRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestHostileTargetsEndWithinBounds(t *testing.T) {
	t.Parallel()
	for name, target := range map[string]struct{ run, says string }{
		"endless output":     {"yes 0123456789", "still-"},
		"one long line":      {"head -c 100000000 /dev/zero | tr '\\0' x; sleep 60", "still-"},
		"random bytes":       {"cat /dev/urandom", "UNOBSERVED"},
		"an endless escape":  {"printf '\\033]0;'; yes | tr -d '\\n'", "still-"},
		"huge parameters":    {"while :; do printf 'x\\033[99999999999b\\033[99999999999@\\033[99999999999L\\033[99999;99999H\\033[8;99999;99999t\\033[99999999999S'; done", "still-"},
		"a stopped process":  {"kill -STOP $$", "UNOBSERVED"},
		"hundreds of others": {"for i in $(seq 300); do (trap '' TERM HUP; exec sleep 61) & done; wait", "still-"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, map[string]string{"target": "#!/bin/sh\n" + target.run, "c.assay.yaml": "timeout: 1s\ntrigger: {run: [./target], grace: 100ms}\nsteps: [expect: never shown]"})
			out, megabytes, _ := peak(t.Context(), f.dir, "assay", "run")
			var stored int64
			_ = filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, _ error) error {
				info, _ := entry.Info()
				stored += info.Size()
				return nil
			})
			// A whole recording can reach its 16 MB with its last event, and the run has other files.
			const mostUncut = 17 << 20
			cut := strings.Contains(f.sh(0, "assay show --json"), `"truncated":true`)
			tooLarge := megabytes > 200 && !withRaceDetector() // which takes several times as much
			if !strings.Contains(out, target.says) || tooLarge || stored > 20<<20 || stored > mostUncut && !cut {
				t.Errorf("%.0f MB of memory, %d MB stored:\n%s", megabytes, stored>>20, out)
			}
		})
	}
}

func TestPastALimitTheRefusalNamesIt(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it reads files of the largest size")
	}
	var laughs strings.Builder
	laughs.WriteString("x-0: &a0 [a, a, a, a, a, a, a, a]\n")
	for i := 1; i < 12; i++ {
		fmt.Fprintf(&laughs, "x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	var doubling strings.Builder
	doubling.WriteString("flows: {f0: {params: {p: x}, steps: [run: 'echo ${{ params.p }}']}")
	for i := 1; i <= 40; i++ {
		fmt.Fprintf(&doubling, ", f%d: {params: {p: x}, steps: [use: {flow: f%d, with: {p: '${{ params.p }}${{ params.p }}'}}]}", i, i-1)
	}
	const values = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21]"
	for limit, content := range map[string]string{
		"4 MB":               "# " + strings.Repeat("x", 5<<20),
		"16 MB of text":      doubling.String() + "}\nsteps: [use: f40]",
		"500000 steps":       fmt.Sprintf("matrix: {a: %s, b: %[1]s}\nsteps: [%s]", values, strings.Repeat("run: 'true', ", 2000)),
		"64":                 "steps: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"1048576":            laughs.String() + "steps: [run: 'true']",
		"10000 combinations": fmt.Sprintf("matrix: {a: %s, b: %[1]s, c: %[1]s}\nsteps: [run: 'true']", values),
		"1000x1000":          "trigger: {run: cat, size: 100000x100000}",
		"10000 steps":        "flows: {a: [" + strings.Repeat("run: 'true', ", 200) + "]}\nsteps: [" + strings.Repeat("use: a, ", 200) + "]",
	} {
		newFolder(t, map[string]string{"c.assay.yaml": content}).sh(2, "assay run", limit)
	}
}

// testdata/formats has a project with a sample of each stored format, which must never be made again.
func TestStoredFormatsStillOpen(t *testing.T) {
	t.Parallel()
	f := newFolder(t, nil)
	if err := os.CopyFS(f.dir, os.DirFS(repository+"/testdata/formats/1")); err != nil {
		t.Fatal(err)
	}
	f.sh(0, "mv state .assay; assay flakes; assay show flaky; assay show changed; assay baseline diff; assay baseline log; assay baseline list",
		"flaky", "Old words", "New words", "kept:screen", "kept:text", "page:tree", "page:picture@cdp", "The first version")
	f.sh(0, "for cast in .assay/runs/*/*.cast; do assay render $cast; done; assay run --id kept; assay baseline approve changed:screen --by tester --reason new; assay run --id changed", "PASS kept", "PASS changed")
	f.sh(1, "assay list --shard 1/2 --timings timings.json; assay import shard.zip; assay merge shard.zip", "imported", "shard 2/2")
}

func TestFormatVersion2StillOpens(t *testing.T) {
	t.Parallel()
	f := newFolder(t, nil)
	if err := os.CopyFS(f.dir, os.DirFS(repository+"/testdata/formats/2")); err != nil {
		t.Fatal(err)
	}
	f.sh(0, "mv state .assay; assay baseline diff; assay baseline log", "Old words", "New words", "The first version")
	f.sh(0, "for cast in .assay/runs/*/*.cast; do assay render $cast; done", "New words th\nat are wrapp\n")
	f.sh(0, "assay run --id kept; assay baseline approve changed:screen --by tester --reason new; assay run",
		"PASS kept", "PASS changed")
	f.sh(0, "rm -r .assay; assay import run.zip", "imported")
}
