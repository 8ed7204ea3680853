package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/assay/assay/runner/event"
)

// Sweep ends every process that the attempt has started, and reports those that had to be killed or
// were left behind.
func (w *Workspace) Sweep() error {
	const mostNamed = 5
	if w.Keeper.Idle() {
		return nil
	}
	grace := w.c.Trigger.Grace
	ended, err := w.Keeper.Sweep(grace)
	var killed []string
	for _, p := range ended {
		command := oneShortLine(w.record.Secrets.Showable(p.Command))
		switch {
		case command == "":
		case p.Leaked:
			w.record.Outcome.Leaked = append(w.record.Outcome.Leaked, event.Process{Pid: p.Pid, Command: command})
		case p.Killed && len(killed) < mostNamed && !slices.Contains(killed, command):
			killed = append(killed, command)
			w.record.Notef("killed after ignoring TERM for %s: %s", grace, command)
		}
	}
	return err
}

func oneShortLine(text string) string {
	const longest = 200
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// NeedsCleanup reports whether there are cleanup commands, and they can run.
func (w *Workspace) NeedsCleanup() bool { return w.prepared && len(w.c.Cleanup) > 0 }

// RunCleanup runs every cleanup command, and notes those that fail.
func (w *Workspace) RunCleanup(ctx context.Context) {
	for _, task := range w.c.Cleanup {
		h := w.runTask(ctx, task, "cleanup")
		if h == nil {
			continue
		}
		lastLine := ""
		if logs := h.Failure.Logs; len(logs) > 0 {
			lastLine = ": " + logs[0].Text[strings.LastIndexByte(logs[0].Text, '\n')+1:]
		}
		w.record.Notef("cleanup at %s failed: %s%s", w.record.Locate(h.Pos), h.Failure.Observed, lastLine)
	}
}

// Close frees the pipes, ports and folders.
func (w *Workspace) Close() {
	if w.watcher != nil {
		w.watcher.Close()
	}
	if w.supervisor != nil {
		w.supervisor.Close()
	}
	for _, c := range w.commands {
		_ = c.Close() // only pipes that we made
	}
	for _, s := range w.services {
		s.Close()
	}
	if w.proxy != nil {
		w.proxy.Close()
	}
	if w.Box != nil {
		w.Box.Release()
	}
}
