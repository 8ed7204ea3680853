package guard

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/sandbox"
)

// verify reads a save back, also while the guard is stopping. It first waits for all of the writes, and for the
// server's answers, before which more may be written. But an answer that never comes says nothing of what was stored.
func (g *guard) verify(s *saving) {
	select {
	case <-s.allSent:
	case <-g.running.Done():
	}
	g.deciding.Lock() // so that no write is between its decision and its being noted
	passed := slices.Clone(s.passed)
	g.deciding.Unlock()
	patience, cancel := context.WithTimeout(context.Background(), g.Timeout)
	defer cancel()
	for _, w := range passed {
		select {
		case <-w.answered:
		case <-patience.Done():
		}
	}
	ctx := context.WithoutCancel(g.running)
	report := g.judge(ctx, s.checks)
	if (report.Verdict == event.Pass || len(s.checks) == 0) && s.cause.shown != nil && len(passed) > 0 {
		report.Deeds, report.Identities = g.watcher.deeds(passed[len(passed)-1].at, s.cause)
	}
	if report.Deeds != nil {
		report.Collection = s.collection.confirm(ctx)
	}
	if len(s.checks) == 0 && report.Deeds != nil {
		report.Proposal = g.propose(ctx)
	}
	g.concluding.Lock()
	defer g.concluding.Unlock()
	s.judged = &report
	g.conclude(s)
}

func (g *guard) judge(ctx context.Context, checks []*oracle.Check) Report {
	if len(checks) == 0 {
		return g.unproved(event.NoCheck, "the save was let through, and no oracle is configured to read it back")
	}
	report := Report{Verdict: event.Pass, Version: event.Version, Task: g.Task.ID}
	timeout := g.Timeout
	safe := func(text string) string { return g.secrets.Text(strings.ToValidUTF8(text, "\ufffd")) }
	for i, check := range checks {
		o := g.Oracles[i]
		f, _ := check.Finish(ctx, cmp.Or(o.Timeout, timeout)) // ctx never ends
		f.Location = event.Location{File: filepath.Base(o.Pos.File), Line: o.Pos.Line}
		report.Oracles = append(report.Oracles, f.Told(safe))
		if f.Strength.Stronger(report.Strength) {
			report.Strength = f.Strength
		}
		if f.Miss != nil && f.Verdict.Graver(report.Verdict) {
			report.Verdict = f.Verdict
			report.Reason = f.Miss.Reason
			timeout = 0
			report.Failure = &event.Failure{Location: f.Location, Oracle: i + 1, Expected: safe(f.Miss.Expected), Observed: safe(f.Miss.Observed), Nearest: safe(f.Miss.Nearest)}
		}
	}
	switch {
	case report.Verdict != event.Pass:
		report.Strength = ""
	case report.Strength == event.Standing:
		unproved := g.unproved(event.NoCheck, "every oracle held before the save too, so none shows that it took effect")
		unproved.Oracles = report.Oracles
		return unproved
	}
	return report
}

type sink func([]byte)

func (s sink) Write(p []byte) (int, error) {
	s(p)
	return len(p), nil
}

// readCommand runs an oracle's command in the caller's environment.
func (g *guard) readCommand(ctx context.Context, command cases.Command) ([]byte, error) {
	resolved, err := sandbox.Resolve(command, g.world.Values, os.Environ(), g.world.Dir, g.world.Dir)
	if err != nil {
		return nil, err
	}
	var stdout, stderr pipes.Capture
	cmd := exec.CommandContext(ctx, resolved.Path)
	cmd.Args = resolved.Args
	cmd.Dir = resolved.Dir
	cmd.Stdout = sink(stdout.Add)
	cmd.Stderr = sink(stderr.Add)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	}
	status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
	return oracle.Printed(ptydriver.ExitOf(status), ctx.Err(), &stdout, &stderr)
}
