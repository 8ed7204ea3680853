package ptydriver

import (
	"bytes"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// script follows the commands of a program that is a shell's script. The shell's exit code tells only of the last
// command, and so hides a crash in a pipeline or before another command.
type script struct {
	text scriptText

	commands map[int]scriptCommand
	// zombies are the commands that have been settled, and that the shell has yet to reap.
	zombies map[int]bool
	// crashes are the commands that have died of a fault, or of KILL.
	crashes []scriptCrash
	// told counts the commands that have ended in a known way, and untold says that the system would not say of one.
	told   int
	untold bool
}

type scriptCommand struct {
	name     string
	subshell bool
	ending   probe.Ending
}

type scriptCrash struct {
	name string
	exit Exit
}

// FollowScript tells the session the program's arguments. If they are those of a shell with -c and a script, the
// session follows the script's commands, for [Session.CrashedCommand].
func (s *Session) FollowScript(args []string) {
	s.script.close()
	s.script = script{text: scriptOf(args), commands: map[int]scriptCommand{}}
}

// see takes up the commands that are new in a sample, and settles those that have gone from it.
func (s *script) see(sample *probe.Sample, program int) {
	if s.text == "" {
		return
	}
	isCommand := func(p *probe.Process) bool { return p.Parent == program || s.commands[p.Parent].subshell }
	hasChildren := len(sample.Processes) > 1 || len(sample.Zombies) > 0
	if shell := sample.Find(program); shell != nil && hasChildren && s.runsIn(shell) {
		for i := range sample.Processes {
			if p := &sample.Processes[i]; isCommand(p) {
				s.follow(p)
			}
		}
		zombies := map[int]bool{}
		for i := range sample.Zombies {
			p := &sample.Zombies[i]
			zombies[p.Pid] = true
			if isCommand(p) && !s.zombies[p.Pid] {
				s.follow(p)
			}
		}
		s.zombies = zombies
	}
	s.settle(func(pid int) bool { return sample.Find(pid) == nil })
}

// runsIn reports whether a process is the script's shell, and has not become another program.
func (s *script) runsIn(p *probe.Process) bool {
	return slices.Contains(shells, p.Name) && scriptOf(probe.System{}.Arguments(p.Pid)) == s.text
}

func (s *script) follow(p *probe.Process) {
	if p.Name == "" { // it ended during the look
		return
	}
	command, known := s.commands[p.Pid]
	if !known {
		command.ending = probe.AwaitEnding(p.Pid)
	}
	command.name = p.Name
	command.subshell = s.runsIn(p)
	if command.subshell { // or a command that has yet to be started
		command.name = "a command"
	}
	s.commands[p.Pid] = command
}

// settle notes how the commands that may have ended did so, and forgets those that have.
func (s *script) settle(mayHaveEnded func(pid int) bool) {
	for pid, command := range s.commands {
		if !mayHaveEnded(pid) {
			continue
		}
		lives := unix.Kill(pid, 0) == nil
		status, known := command.ending.Status()
		switch {
		case known:
			s.told++
		case lives:
			continue
		case !command.ending.Missed():
			s.untold = true
		}
		exit := ExitOf(status)
		if exit.Crashed() || slices.Contains([]unix.Signal{unix.SIGTRAP, unix.SIGSYS, unix.SIGKILL}, exit.Signal) {
			s.crashes = append(s.crashes, scriptCrash{command.name, exit})
		}
		command.ending.Close()
		delete(s.commands, pid)
	}
}

// isUnderWay reports whether another command may start at any moment.
func (s *script) isUnderWay() bool { return len(s.commands) > 0 && s.text.hasSeveralCommands() }

// mayHideACrash reports whether a command of a pipeline may have ended in an unknown way, as a quick one does.
func (s *script) mayHideACrash(over bool) bool {
	if !s.text.hasSeveralCommands() {
		return false
	}
	pipes := s.text.pipes()
	// In a longer script, the commands that were seen need not be those of the pipeline.
	allSeen := s.told > pipes && s.text.isOnePipeline()
	return pipes > 0 && (s.untold || over && !allSeen)
}

// reportsACrash reports whether the output has the words in which sh and bash tell of a command's fault.
func reportsACrash(output []byte) bool {
	for _, words := range []string{
		"Segmentation fault", "Bus error", "Illegal instruction", "Floating point exception",
		"Aborted\n", "Aborted\r", "Aborted  ", "Aborted (core dumped)",
	} {
		if bytes.Contains(output, []byte(words)) {
			return true
		}
	}
	return false
}

func (s *script) close() {
	for _, command := range s.commands {
		command.ending.Close()
	}
	clear(s.commands)
}

// CrashedCommand names a command of the program's shell script that died of a fault, which the shell's own exit
// does not tell of and the session did not cause. The exit is nil if there is none. It is also nil, and there is a
// caveat, if the script may have dealt with the crash itself, or if the crash was not seen for certain.
func (s *Session) CrashedCommand() (name string, exit *Exit) {
	script := &s.script
	script.settle(func(int) bool { return true })
	seen := s.device.Observe()
	own := seen.Exit
	if (s.heldByDefault || s.exitChecked) && script.mayHideACrash(own != nil) {
		s.caveat(pipelineUntold)
	}
	explained := len(script.crashes) > 0 || own != nil && own.Crashed()
	if !explained && script.text.hasSeveralCommands() && reportsACrash(seen.Output) {
		s.caveat(crashReported)
	}
	for _, crash := range script.crashes {
		killed := crash.exit.Signal == unix.SIGKILL
		switch {
		case s.caused(crash.exit) || own != nil && own.Code == crash.exit.Code || killed && script.text.kills():
		case killed:
			s.caveat(commandKilled)
		case script.text.testsCodes():
			s.caveat(crashLeftToScript)
		default:
			return crash.name, &crash.exit
		}
	}
	return "", nil
}
