package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/tether"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/redact"
	"github.com/assay/assay/runner/internal/sandbox"
	"github.com/assay/assay/runner/internal/verdict"
)

const defaultBuildTimeout = 10 * time.Minute

// build runs the project's build, if any case is going to need it.
func (r *Run) build(ctx context.Context) *refusal {
	if !slices.ContainsFunc(r.plans, (*plan).runs) {
		return nil
	}
	for _, task := range r.project.Build {
		r.emit(event.BuildStarted{Command: task.Command.String()})
		var log pipes.Capture
		h := verdict.Of(r.buildStep(ctx, task, &log), event.BuildFailed)
		if h == nil {
			continue
		}
		if h.Reason != event.Interrupted {
			output, _ := log.Bytes()
			h.Reason = event.BuildFailed
			h.Failure.Logs = verdict.Tail("build", output)
			h = h.Expecting("the build to succeed: " + task.Command.String()).At(task.Command.Pos)
		}
		// The build sees the caller's whole environment.
		secrets := redact.New(r.secrets(func(string) bool { return true }))
		return &refusal{h.Reason, *h.Shown(r.project, secrets)}
	}
	return nil
}

// countersIn counts the files in a folder that Go programs wrote their coverage to.
func countersIn(dir string) (n int) {
	entries, _ := os.ReadDir(dir) // without a folder there are none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "covcounters.") {
			n++
		}
	}
	return n
}

type sinkWriter func([]byte)

func (w sinkWriter) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}

// buildStep runs one command as the caller would. It is not under a keeper,
// because the daemons of build tools are meant to stay.
func (r *Run) buildStep(ctx context.Context, task cases.Task, log *pipes.Capture) error {
	bin := r.scratch.Bin()
	root := r.project.Root
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	env := r.caller.With("ASSAY_BIN", bin).With("ASSAY_ROOT", root).With("PWD", root)
	if r.options.Cover != "" {
		env = env.With("GOFLAGS", strings.TrimSpace(env.Get("GOFLAGS")+" -cover"))
	}
	resolved, err := sandbox.Resolve(task.Command, cases.Values{"root": root, "bin": bin}, env, root, root)
	if err != nil {
		return err
	}
	timeout := cmp.Or(task.Timeout, defaultBuildTimeout)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(bounded, resolved.Path)
	cmd.Args = resolved.Args
	cmd.Env = env
	cmd.Dir = root
	output := new(sinkWriter(log.Add)) // one pointer, so that the two share a pipe
	cmd.Stdout, cmd.Stderr = output, output
	err = tether.Run(bounded, cmd, cases.DefaultGrace)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case bounded.Err() != nil:
		return errors.New("it was still running after " + timeout.String())
	case errors.Is(err, exec.ErrWaitDelay): // it succeeded, and left a daemon holding its output
		return nil
	}
	return err
}
