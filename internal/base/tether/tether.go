// Package tether runs a command that may leave daemons behind, and that does not outlive this process.
package tether

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// Run runs a command that was made with ctx, in a session of its own. When ctx ends, its group gets TERM, and after
// the grace the session gets KILL. If this process is killed meanwhile, so is the session. Without /proc, only the
// group can be found.
func Run(ctx context.Context, cmd *exec.Cmd, grace time.Duration) error {
	// The watcher reads the group, and then waits for a line that says that all is well.
	const script = `read group || exit; read well && exit
kill -s KILL -- "-$group"
for stat in /proc/[0-9]*/stat; do
	read -r fields < "$stat" && set -- ${fields##*) } && [ "$4" = "$group" ] && kill -s KILL -- "-$3"
done`
	watcher := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", script)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	line, err := watcher.StdinPipe()
	if err != nil {
		return err
	}
	if err := watcher.Start(); err != nil {
		return err
	}
	defer func() { _ = errors.Join(line.Close(), watcher.Wait()) }() // it has nothing to report

	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = grace
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return err
	}
	_, _ = io.WriteString(line, strconv.Itoa(cmd.Process.Pid)+"\n") // without a watcher, it still runs
	err = cmd.Wait()
	if ctx.Err() == nil {
		_, _ = io.WriteString(line, "\n")
	}
	return err
}
