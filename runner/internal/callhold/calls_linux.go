//go:build linux && (amd64 || arm64)

package callhold

import (
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/intercept"
)

type thread = intercept.Thread

// watchedCall is a system call that may be one side of a race.
type watchedCall struct {
	number uint32
	verb   event.CallVerb
	// describe fills in what the call acts on. If it reports false, the call is of no interest.
	describe func(t thread, args [6]uint64, s *sighting) bool
	// only, if set, keeps other uses of the call from reaching us at all.
	only *intercept.Argument
}

var watchedCalls = append([]watchedCall{
	{number: unix.SYS_WRITE, verb: event.Writes, describe: descriptor},
	{number: unix.SYS_WRITEV, verb: event.Writes, describe: descriptor},
	{number: unix.SYS_OPENAT, verb: event.Creates, describe: pathAt(0, 1), only: intercept.HasFlag(2, unix.O_CREAT)},
	{number: unix.SYS_MKDIRAT, verb: event.Creates, describe: pathAt(0, 1)},
	{number: unix.SYS_RENAMEAT, verb: event.Replaces, describe: pathAt(2, 3)},
	{number: unix.SYS_RENAMEAT2, verb: event.Replaces, describe: pathAt(2, 3)},
	{number: unix.SYS_UNLINKAT, verb: event.Removes, describe: pathAt(0, 1)},
	{number: unix.SYS_EXECVE, verb: event.Starts, describe: program},
	{number: unix.SYS_EXIT_GROUP, verb: event.Exits, describe: nothing},
	{number: unix.SYS_BIND, verb: event.Binds, describe: nothing},
	{number: unix.SYS_NANOSLEEP, verb: event.Sleeps, describe: longerThan(longestNap, 0)},
	{number: unix.SYS_CLOCK_NANOSLEEP, verb: event.Sleeps, describe: longerThan(longestNap, 2)},
	{number: unix.SYS_RT_SIGACTION, verb: event.Handles, describe: handler, only: intercept.IsSet(1)},
	{number: unix.SYS_KILL, verb: event.Sends, describe: sentSignal, only: intercept.IsSet(1)},
	{number: unix.SYS_EPOLL_PWAIT, verb: event.Waits, describe: nothing, only: intercept.IsPositive(3)},
	{number: unix.SYS_PPOLL, verb: event.Waits, describe: longerThan(0, 2), only: intercept.IsSet(2)},
	{number: unix.SYS_PSELECT6, verb: event.Waits, describe: longerThan(0, 4), only: intercept.IsSet(4)},
}, olderCalls...)

// identify fills in whose thread it is.
func identify(t thread, s *sighting) {
	line, _ := os.ReadFile(t.File("cmdline"))
	s.args = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	s.thread = int(t)
	s.pid = t.Number("status", "Tgid")
}

func nothing(thread, [6]uint64, *sighting) bool { return true }

func descriptor(t thread, args [6]uint64, s *sighting) bool {
	name, err := os.Readlink(t.Descriptor(args[0]))
	s.shared = name
	switch {
	case err != nil || name == os.DevNull || strings.HasPrefix(name, "anon_inode:"):
		return false
	case strings.HasPrefix(name, "pipe:"):
		s.object = event.APipe
	case strings.HasPrefix(name, "socket:"):
		s.object = event.ASocket
	case strings.HasPrefix(name, "/dev/pts/") || name == "/dev/tty":
		s.object = event.TheTerminal
	default:
		s.object = name
	}
	return true
}

// noFolder is for a call whose path starts from the working folder.
const noFolder = -1

// pathAt reads a path, and the descriptor of the folder that it starts from.
func pathAt(folderArg, pathArg int) func(thread, [6]uint64, *sighting) bool {
	return func(t thread, args [6]uint64, s *sighting) bool {
		name := t.Text(args[pathArg])
		if !path.IsAbs(name) {
			link := t.File("cwd")
			if folderArg != noFolder {
				link = t.Descriptor(args[folderArg])
			}
			folder, _ := os.Readlink(link)
			name = path.Join(folder, name)
		}
		s.object = name
		s.shared = name
		return !strings.HasPrefix(name, "/dev/")
	}
}

// program leaves out the tries of a search along PATH.
func program(t thread, args [6]uint64, s *sighting) bool {
	const mostArgs = 8
	pathAt(noFolder, 0)(t, args, s)
	if _, err := os.Stat(s.object); err != nil {
		return false
	}
	var words []string
	for i := range uint64(mostArgs) {
		address := t.Word(args[1] + 8*i)
		if address == 0 {
			break
		}
		words = append(words, t.Text(address))
	}
	s.object = shortCommand(words)
	s.shared = ""
	return true
}

// longestNap is how long a runtime's own threads sleep at most.
const longestNap = 10 * time.Millisecond

// longerThan keeps the calls whose argument points to a longer time.
func longerThan(least time.Duration, timeArg int) func(thread, [6]uint64, *sighting) bool {
	return func(t thread, args [6]uint64, _ *sighting) bool {
		return t.Word(args[timeArg]) > 0 || t.Word(args[timeArg]+8) > uint64(least)
	}
}

// handler keeps the installing of a handler, for a signal that may well come from outside.
func handler(t thread, args [6]uint64, s *sighting) bool {
	const ignore = 1
	sig := syscall.Signal(args[0])
	s.object = unix.SignalName(sig)
	usual := []syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGWINCH, unix.SIGUSR1, unix.SIGUSR2}
	return slices.Contains(usual, sig) && t.Word(args[1]) > ignore
}

func sentSignal(_ thread, args [6]uint64, s *sighting) bool {
	s.object = unix.SignalName(syscall.Signal(args[1]))
	return true
}
