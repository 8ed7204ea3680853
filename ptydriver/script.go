package ptydriver

import (
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/ptydriver/internal/probe"
)

// script follows the commands of a program that is a script for sh. The shell's exit code tells only of the last
// command, and so hides a crash in a pipeline or before another command.
type script struct {
	// text is empty for any other program.
	text string

	commands map[int]scriptCommand
	// crashes are the commands that have died of a fault.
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

var (
	testsCodes = pattern.Lazy(`\$\?|\|\||(?:^|[\s;&(])(?:if|while|until|!)\s`)
	quoted     = pattern.Lazy(`\\.|'[^']*'|"(?:\\.|[^"\\])*"`)
	pipeSign   = pattern.Lazy(`[^|]\|[^|]`)
)

// see takes up the commands that are new in a sample, and settles those that have gone from it.
func (s *script) see(sample *probe.Sample, program int) {
	if s.text == "" {
		return
	}
	s.settle(func(pid int) bool { return sample.Find(pid) == nil })
	if shell := sample.Find(program); shell == nil || shell.Name != "sh" { // it may have become another program
		return
	}
	for i := range sample.Processes {
		if p := &sample.Processes[i]; p.Parent == program || s.commands[p.Parent].subshell {
			s.follow(p)
		}
	}
}

func scriptOf(args []string) string {
	if len(args) < 3 || args[0] != "/bin/sh" || args[1] != "-c" {
		return ""
	}
	return args[2]
}

// FollowScript tells the session the program's arguments. If they are those of /bin/sh with a script, the session
// follows its commands, for [Session.CrashedCommand].
func (s *Session) FollowScript(args []string) {
	s.script.close()
	s.script = script{text: scriptOf(args), commands: map[int]scriptCommand{}}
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
	command.subshell = p.Name == "sh" && scriptOf(probe.System{}.Arguments(p.Pid)) == s.text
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
		if exit := ExitOf(status); exit.Signal != 0 && exit.Crashed() {
			s.crashes = append(s.crashes, scriptCrash{command.name, exit})
		}
		command.ending.Close()
		delete(s.commands, pid)
	}
}

// mayHideACrash reports whether a command of a pipeline may have ended in an unknown way, as a quick one does.
func (s *script) mayHideACrash(over bool) bool {
	bare := quoted().ReplaceAllString(s.text, "q")
	pipes := len(pipeSign().FindAllString(bare, -1))
	// In a longer script, the commands that were seen need not be those of the pipeline.
	allSeen := s.told > pipes && !strings.ContainsAny(strings.TrimSpace(bare), ";\n(`") && !strings.Contains(bare, "&&")
	return pipes > 0 && (s.untold || over && !allSeen)
}

func (s *script) close() {
	for _, command := range s.commands {
		command.ending.Close()
	}
	clear(s.commands)
}

// CrashedCommand names a command of the program's shell script that died of a fault, which the shell's own exit
// does not tell of and the session did not cause. The exit is nil if there is none. It is also nil, and there is a
// caveat, if the script may have dealt with the crash itself.
func (s *Session) CrashedCommand() (name string, exit *Exit) {
	s.script.settle(func(int) bool { return true })
	own := s.device.Observe().Exit
	if (s.heldByDefault || s.exitChecked) && s.script.text != "" && s.script.mayHideACrash(own != nil) {
		s.caveat(pipelineUntold)
	}
	for _, crash := range s.script.crashes {
		switch {
		case s.caused(crash.exit) || own != nil && own.Is(crash.exit):
		case testsCodes().MatchString(s.script.text):
			s.caveat(crashLeftToScript)
		default:
			return crash.name, &crash.exit
		}
	}
	return "", nil
}
