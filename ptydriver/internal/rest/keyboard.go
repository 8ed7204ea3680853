package rest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// OnlyKeyboard reports whether nothing but input can wake an idle program before the deadline. In
// any doubt it says no.
func (t *Tracker) OnlyKeyboard(deadline time.Time) bool {
	all := t.sample.Processes
	if !t.sample.Whole || len(all) > 2 || len(all) == 2 && !t.onlyWraps(&all[0], &all[1]) {
		return false
	}
	for _, timer := range t.timers.all {
		if timer.earliest.Before(deadline) {
			return false
		}
	}
	p := &all[len(all)-1]
	if p.Running || p.Alarm != probe.NoAlarm || p.Has(probe.OnSignal) || p.Has(probe.Stopped) || t.hiddenIn(p) != "" {
		return false
	}
	for f := range awaited(p) {
		// With no other process about, only the program itself can write to its pipes.
		if f.Kind != probe.Socket && (f.Kind != probe.Pipe || !t.hasBothEnds(p, f)) {
			return false
		}
	}
	return len(t.awaitedSockets(p)) == 0
}

// lastCommand finds the first word of a script's last command, if that is a simple one.
var lastCommand = regexp.MustCompile(`(?:^|;|&&|\n)\s*(?:\w+=\S*\s+)*([^\s;&|()]+)[^;&|()\n]*\s*$`)

// onlyWraps reports whether a process is a shell with nothing left to do after its child. One with
// more to do would do it when an alarm, which cannot be seen, ends the child.
func (t *Tracker) onlyWraps(shell, child *probe.Process) bool {
	if child.Parent != shell.Pid || shell.Running || !shell.Has(probe.OnChild) {
		return false
	}
	args := t.system.Arguments(shell.Pid)
	if len(args) != 3 || path.Base(args[0]) != "sh" || args[1] != "-c" || strings.Contains(args[2], "trap") {
		return false
	}
	command := lastCommand.FindStringSubmatch(args[2])
	if command == nil {
		return false
	}
	// A script's name comes after that of its interpreter.
	names := t.system.Arguments(child.Pid)
	return slices.ContainsFunc(names[:min(len(names), 2)], func(name string) bool {
		return path.Base(name) == path.Base(command[1])
	})
}
