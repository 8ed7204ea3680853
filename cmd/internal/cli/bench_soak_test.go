package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner/event"
)

// A case's id starts with its right verdict.
const soakCases = `
id: pass/prompt
trigger: {run: 'printf Name?; read n; echo Hello, $n'}
steps: [expect: 'Name?', type: "Ada\n", expect: 'Hello, Ada', expect: {exit: 0}]
---
id: pass/pager
trigger: {run: 'seq -f "line %g of 500" 500 > text; less text'}
steps: [expect: line 23 of, press: space, expect: line 46 of, press: q, expect: {exit: 0}]
---
id: pass/absence
trigger: {run: 'echo Busy; read a; printf "\033[H\033[2JDone"; read a'}
steps: [expect: Busy, press: enter, expect: {absent: Busy}]
---
id: pass/snapshot
trigger: {run: 'echo Kept; read a'}
steps: [snapshot: screen]
---
id: pass/daemon
trigger: {run: 'echo Up; setsid sh -c "sleep 600 &" < /dev/null > /dev/null 2>&1; exit 0'}
steps: [expect: Up]
---
id: fail/late-error
trigger: {run: 'echo Ready; read a; i=0; while [ $i -lt 300 ]; do i=$((i+1)); done; echo Error'}
steps: [expect: Ready, press: enter, expect: {absent: Error}]
---
id: fail/stale-screen
trigger: {run: 'echo Saved; read a; printf "\033[H\033[2JLost"'}
steps: [expect: Saved, press: enter, expect: Saved]
---
id: fail/crash
trigger: {run: 'echo Ready; read a; kill -SEGV $$'}
steps: [expect: Ready, press: enter, expect: {absent: Error}]`

// soak is one run of the benchmark.
type soak struct {
	bench
	random *rand.Rand
	// mark is in the environment of every process that a round starts.
	mark string

	attempts, wrong, leaked, lost, cutShort int
}

// BenchmarkSoak makes 100,000 attempts beside a busy loop for each core. It interrupts or kills two runs in three,
// and kills an approval after each.
func BenchmarkSoak(b *testing.B) {
	const wanted = 100_000
	s := &soak{bench: newBench(b, "less", "setsid"), random: rand.New(rand.NewPCG(1, 0))}
	s.mark = "SOAK=" + s.dir
	s.write("assay.yaml", "timeout: 30s\npass_env: [SOAK]")
	s.write("steady.assay.yaml", soakCases)
	s.write("moving.assay.yaml", `steps: [run: {command: 'cat $ASSAY_DIR/text', snapshot: out}]`)
	s.write("text", "first")
	s.assay(0, 0, "run")
	s.assay(0, 0, "baseline", "approve", "--all", "--by", "a benchmark", "--reason", "to begin")
	for range runtime.NumCPU() {
		loop := exec.CommandContext(b.Context(), "sh", "-c", "while :; do :; done")
		if err := loop.Start(); err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = loop.Wait() })
	}
	for b.Loop() {
		for round, goal := 0, s.attempts+wanted; s.attempts < goal; round++ {
			s.runCases([]syscall.Signal{0, syscall.SIGINT, syscall.SIGKILL}[round%3])
			s.approve(fmt.Sprint("round ", round))
		}
	}
	for unit, n := range map[string]int{
		"attempts": s.attempts, "wrong": s.wrong, "leaked": s.leaked, "lost": s.lost, "cut-short": s.cutShort,
	} {
		b.ReportMetric(float64(n), unit)
	}
	if s.wrong+s.leaked+s.lost > 0 {
		b.Errorf("of %d attempts: %d wrong, %d leaked, %d lost", s.attempts, s.wrong, s.leaked, s.lost)
	}
}

// assay runs a command, and sends it any signal at a random moment within some time.
func (s *soak) assay(signal syscall.Signal, within time.Duration, args ...string) {
	cmd := exec.CommandContext(s.Context(), "./assay", args...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), s.mark, "TMPDIR="+s.dir)
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	if signal != 0 {
		after := time.Duration(s.random.Int64N(int64(within)))
		defer time.AfterFunc(after, func() { _ = cmd.Process.Signal(signal) }).Stop()
	}
	_ = cmd.Wait() // some cases are to fail
	if code := cmd.ProcessState.ExitCode(); code == -1 || code == 130 {
		s.cutShort++
	}
}

func (s *soak) runCases(signal syscall.Signal) {
	events := filepath.Join(s.dir, "events")
	_ = os.Remove(events) // a run that is killed at once leaves the last one's
	s.assay(signal, 3*time.Second, "run", "steady.assay.yaml", "--repeat", "100", "-j", "8", "--events", events)
	stream, _ := os.ReadFile(events)
	for line := range bytes.Lines(stream) {
		e, _ := event.ParseLine(line) // the last line may be cut short
		if a, ok := e.(event.AttemptFinished); ok && a.Reason != event.Interrupted {
			s.attempts++
			if !strings.HasPrefix(a.Case, string(a.Verdict)) {
				s.wrong++
				s.Logf("%s is %s (%s), with signal %d: %+v", a.Case, a.Verdict, a.Reason, signal, a.Failure)
			}
		}
	}
	left := s.survivors()
	for deadline := time.Now().Add(10 * time.Second); len(left) > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		left = s.survivors()
	}
	s.leaked += len(left)
	if len(left) > 0 {
		s.Fatalf("after signal %d, these live on: %v", signal, left)
	}
}

func (s *soak) survivors() (left []string) {
	all, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range all {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte(s.mark+"\x00")) {
			left = append(left, filepath.Dir(path))
		}
	}
	return left
}

// approve kills the approval of a change. The baseline must then be the old one or the new, with all of its history.
func (s *soak) approve(text string) {
	ref := golden.Ref{Dir: filepath.Join(s.dir, golden.DirName), Case: "moving", Name: "out"}
	before := golden.Load(ref)
	s.write("text", text)
	s.assay(0, 0, "run", "moving.assay.yaml")
	s.assay(syscall.SIGKILL, 60*time.Millisecond,
		"baseline", "approve", "moving:out", "--by", "a benchmark", "--reason", "a change")
	after := golden.Load(ref)
	written, err := os.ReadFile(ref.Path())
	changed := bytes.Contains(written, []byte(text))
	strays, _ := filepath.Glob(filepath.Join(ref.Dir, "*", "*", "*.pending"))
	whole := changed && after.Versions == before.Versions+1 || !changed && after.Stamp == before.Stamp
	if err != nil || after.State != golden.Approved || !whole || len(strays) > 0 {
		s.lost++
		s.Logf("after %s the baseline is %+v, beside %v", text, after, strays)
	}
	if err := os.RemoveAll(filepath.Join(s.dir, event.StateDir)); err != nil {
		s.Fatal(err)
	}
}
