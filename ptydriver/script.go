package ptydriver

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// script follows the commands of a program that is a script for sh. The shell's exit code tells only of the last
// command, and so hides a crash in a pipeline or before another command.
type script struct {
	// read says that text has been looked for. It is empty for any other program, and for a script that looks at
	// its commands' codes itself.
	read bool
	text string

	commands map[int]scriptCommand
	// crashes are the commands that have died of a fault.
	crashes []scriptCrash
	// untold says that a command of a pipeline has ended, and that the system did not say how.
	untold bool
}

type scriptCommand struct {
	name   string
	ending probe.Ending
}

type scriptCrash struct {
	name string
	exit Exit
}

// see takes up the commands that are new in a sample, and settles those that have gone from it.
func (s *script) see(sample *probe.Sample, target probe.Target) {
	s.settle(func(pid int) bool { return sample.Find(pid) == nil })
	if shell := sample.Find(target.Pid); shell == nil || shell.Name != "sh" { // it may have become another program
		return
	}
	if !s.read {
		s.readText(probe.System{}.Arguments(target.Pid))
	}
	for _, p := range sample.Processes {
		if p.Parent != target.Pid || s.text == "" {
			continue
		}
		command, known := s.commands[p.Pid]
		if !known {
			command.ending = probe.AwaitEnding(p.Pid)
		}
		if p.Name != "" {
			command.name = p.Name
		}
		s.commands[p.Pid] = command
	}
}

func (s *script) readText(args []string) {
	s.read = len(args) > 0 && args[0] != "" // there are none in the middle of an exec
	if len(args) < 3 || args[0] != "/bin/sh" || args[1] != "-c" {
		return
	}
	if !strings.Contains(args[2], "$?") && !strings.Contains(args[2], "||") {
		s.text = args[2]
		s.commands = map[int]scriptCommand{}
	}
}

// settle notes how the commands that may have ended did so, and forgets those that have.
func (s *script) settle(mayHaveEnded func(pid int) bool) {
	for pid, command := range s.commands {
		if !mayHaveEnded(pid) {
			continue
		}
		lives := unix.Kill(pid, 0) == nil
		status, known := command.ending.Status()
		switch exit := ExitOf(status); {
		case !known && lives:
			continue
		case !known:
			s.untold = s.untold || strings.Contains(s.text, "|")
		case exit.Signal != 0 && exit.Crashed():
			s.crashes = append(s.crashes, scriptCrash{command.name, exit})
		}
		command.ending.Close()
		delete(s.commands, pid)
	}
}

func (s *script) close() {
	for _, command := range s.commands {
		command.ending.Close()
	}
	clear(s.commands)
}

// CrashedCommand names a command of the program's shell script that died of a fault, which the shell's own exit
// does not tell of and the session did not cause. The exit is nil if there is none.
func (s *Session) CrashedCommand() (name string, exit *Exit) {
	s.script.settle(func(int) bool { return true })
	if s.script.untold {
		s.caveat(pipelineUntold)
	}
	own := s.device.Observe().Exit
	for _, crash := range s.script.crashes {
		if !s.caused(crash.exit) && (own == nil || !own.Is(crash.exit)) {
			return crash.name, &crash.exit
		}
	}
	return "", nil
}
