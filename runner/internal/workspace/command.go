package workspace

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/oracle"
	"github.com/assay/assay/runner/internal/pipes"
	"github.com/assay/assay/runner/internal/verdict"
)

// Execute runs a command through pipes, to its end, and passes its output to the sinks: one for both
// streams, or one for each.
func (w *Workspace) Execute(
	ctx context.Context, run cases.Run, timeout time.Duration, sinks ...func([]byte),
) (ptydriver.Exit, error) {
	return w.execute(ctx, run, timeout, false, sinks...)
}

// execute is Execute. If the output is to be judged, it also waits for the streams to end.
func (w *Workspace) execute(
	ctx context.Context, run cases.Run, timeout time.Duration, judged bool, sinks ...func([]byte),
) (ptydriver.Exit, error) {
	cmd, err := w.Box.CommandIn(run.Cwd, run.Command, run.Env)
	if err != nil {
		return ptydriver.Exit{}, err
	}
	stdin, err := run.Stdin.Fill(w.Box.Values)
	if err != nil {
		return ptydriver.Exit{}, err
	}
	command, err := pipes.Start(w.Keeper, cmd, sinks...)
	if err != nil {
		return ptydriver.Exit{}, verdict.Of(err, event.SystemRefused)
	}
	command.Feed(stdin)
	exit, err := command.Wait(ctx, timeout)
	if judged && err == nil && !command.AwaitEnd(ctx, max(w.c.Trigger.Grace, cases.DefaultGrace)) {
		w.record.AddCaveats(ptydriver.StreamOpen)
	}
	if w.Keeper.Idle() { // nothing is left to write to the pipes
		return exit, errors.Join(err, command.Close())
	}
	w.commands = append(w.commands, command)
	return exit, err
}

// runTask runs a setup or cleanup command, which must exit 0.
func (w *Workspace) runTask(ctx context.Context, task cases.Task, what string) *verdict.Halt {
	var log pipes.Capture
	timeout := w.taskTimeout(task.Timeout)
	exit, err := w.Execute(ctx, cases.Run{Command: task.Command}, timeout, log.Add)
	switch {
	case errors.Is(err, pipes.ErrStillRunning):
		err = fmt.Errorf("it was still running after %s", timeout)
	case err == nil && exit.Code == 0:
		return nil
	case err == nil:
		err = errors.New("it " + exit.Describe())
	}
	output, _ := log.Bytes()
	h := verdict.Of(err, event.SetupFailed).Expecting(what + " to succeed: " + task.Command.String())
	h.Failure.Logs = verdict.Tail(what, output)
	return h.At(task.Command.Pos)
}

// readCommand runs an oracle's command, whose own requests stay out of the proxy.
func (w *Workspace) readCommand(ctx context.Context, command cases.Command) ([]byte, error) {
	var stdout, stderr pipes.Capture
	run := cases.Run{Command: command}
	if w.proxy != nil {
		run.Env = proxyVariables("")
	}
	deadline, _ := ctx.Deadline()
	exit, err := w.execute(ctx, run, time.Until(deadline), true, stdout.Add, stderr.Add)
	return oracle.Printed(exit, err, &stdout, &stderr)
}
