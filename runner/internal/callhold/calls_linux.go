//go:build linux && (amd64 || arm64)

package callhold

import (
	"encoding/binary"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/event"
)

// watchedCall is a system call that may be one side of a race.
type watchedCall struct {
	number uint32
	verb   event.CallVerb
	// describe fills in what the call acts on. If it reports false, the call is of no interest.
	describe func(t thread, args [6]uint64, s *sighting) bool
	// only, if set, keeps other uses of the call from reaching us at all.
	only *argumentHas
}

// argumentHas requires one of some bits, and none of some others, in the low half of an argument.
type argumentHas struct{ index, some, none uint32 }

func hasFlag(index, flag uint32) *argumentHas { return &argumentHas{index: index, some: flag} }

func isSet(index uint32) *argumentHas { return &argumentHas{index: index, some: math.MaxUint32} }

func isPositive(index uint32) *argumentHas {
	return &argumentHas{index: index, some: math.MaxInt32, none: math.MaxInt32 + 1}
}

var watchedCalls = append([]watchedCall{
	{number: unix.SYS_WRITE, verb: event.Writes, describe: descriptor},
	{number: unix.SYS_WRITEV, verb: event.Writes, describe: descriptor},
	{number: unix.SYS_OPENAT, verb: event.Creates, describe: pathAt(0, 1), only: hasFlag(2, unix.O_CREAT)},
	{number: unix.SYS_MKDIRAT, verb: event.Creates, describe: pathAt(0, 1)},
	{number: unix.SYS_RENAMEAT, verb: event.Replaces, describe: pathAt(2, 3)},
	{number: unix.SYS_RENAMEAT2, verb: event.Replaces, describe: pathAt(2, 3)},
	{number: unix.SYS_UNLINKAT, verb: event.Removes, describe: pathAt(0, 1)},
	{number: unix.SYS_EXECVE, verb: event.Starts, describe: program},
	{number: unix.SYS_EXIT_GROUP, verb: event.Exits, describe: nothing},
	{number: unix.SYS_BIND, verb: event.Binds, describe: nothing},
	{number: unix.SYS_NANOSLEEP, verb: event.Sleeps, describe: longerThan(longestNap, 0)},
	{number: unix.SYS_CLOCK_NANOSLEEP, verb: event.Sleeps, describe: longerThan(longestNap, 2)},
	{number: unix.SYS_RT_SIGACTION, verb: event.Handles, describe: handler, only: isSet(1)},
	{number: unix.SYS_KILL, verb: event.Sends, describe: sentSignal, only: isSet(1)},
	{number: unix.SYS_EPOLL_PWAIT, verb: event.Waits, describe: nothing, only: isPositive(3)},
	{number: unix.SYS_PPOLL, verb: event.Waits, describe: longerThan(0, 2), only: isSet(2)},
	{number: unix.SYS_PSELECT6, verb: event.Waits, describe: longerThan(0, 4), only: isSet(4)},
}, olderCalls...)

// thread is one that waits for our answer, so its memory and its files are as it left them.
type thread int

func (t thread) file(name string) string { return "/proc/" + strconv.Itoa(int(t)) + "/" + name }

// memory returns up to n bytes. It returns fewer at the end of a mapping, or if the thread has gone.
func (t thread) memory(address uint64, n int) []byte {
	mem, err := os.Open(t.file("mem"))
	if err != nil || address > math.MaxInt64 {
		return nil
	}
	defer func() { _ = mem.Close() }()
	data := make([]byte, n)
	read, _ := mem.ReadAt(data, int64(address))
	return data[:read]
}

func (t thread) text(address uint64) string {
	return unix.ByteSliceToString(t.memory(address, unix.PathMax))
}

func (t thread) word(address uint64) uint64 {
	data := t.memory(address, 8)
	if len(data) < 8 {
		return 0
	}
	return binary.NativeEndian.Uint64(data)
}

// identify fills in whose thread it is.
func (t thread) identify(s *sighting) {
	line, _ := os.ReadFile(t.file("cmdline"))
	s.args = strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	s.thread = int(t)
	status, _ := os.ReadFile(t.file("status"))
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	pid, _, _ := strings.Cut(rest, "\n")
	s.pid, _ = strconv.Atoi(pid)
}

func nothing(thread, [6]uint64, *sighting) bool { return true }

func descriptor(t thread, args [6]uint64, s *sighting) bool {
	name, err := os.Readlink(t.file("fd/" + strconv.Itoa(int(int32(args[0])))))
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
		name := t.text(args[pathArg])
		if !path.IsAbs(name) {
			link := "cwd"
			if folderArg != noFolder && int32(args[folderArg]) != unix.AT_FDCWD {
				link = "fd/" + strconv.Itoa(int(int32(args[folderArg])))
			}
			folder, _ := os.Readlink(t.file(link))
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
		address := t.word(args[1] + 8*i)
		if address == 0 {
			break
		}
		words = append(words, t.text(address))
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
		return t.word(args[timeArg]) > 0 || t.word(args[timeArg]+8) > uint64(least)
	}
}

// handler keeps the installing of a handler, for a signal that may well come from outside.
func handler(t thread, args [6]uint64, s *sighting) bool {
	const ignore = 1
	sig := syscall.Signal(args[0])
	s.object = unix.SignalName(sig)
	usual := []syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGWINCH, unix.SIGUSR1, unix.SIGUSR2}
	return slices.Contains(usual, sig) && t.word(args[1]) > ignore
}

func sentSignal(_ thread, args [6]uint64, s *sighting) bool {
	s.object = unix.SignalName(syscall.Signal(args[1]))
	return true
}
