package probe

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Kinds of file that are looked into, and never reported.
const (
	epollFile FileKind = 100 + iota
	timerFile
	signalFile
)

// Files lists a process's open files.
func (s System) Files(pid int) []File {
	dir := threadDir(pid, pid)
	fds, _ := numbersIn(dir + "/fd") // it may have gone
	files := make([]File, len(fds))
	for i, fd := range fds {
		files[i] = s.Target.file(pid, dir, fd)
		if kind := files[i].Kind; kind >= epollFile {
			files[i].Kind = Inert
		}
	}
	return files
}

// file tells what a descriptor stands for.
func (t Target) file(pid int, dir string, fd int) File {
	path := dir + "/fd/" + strconv.Itoa(fd)
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return File{FD: fd}
	}
	f := File{FD: fd, Inode: st.Ino}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFCHR:
		f.Kind = t.deviceKind(pid, uint64(st.Rdev)) //nolint:unconvert // the field's type differs by architecture
	case unix.S_IFSOCK:
		f.Kind = Socket
	default:
		name, _ := os.Readlink(path)
		f.Kind = kindByName(name, st.Mode&unix.S_IFMT == unix.S_IFIFO)
	}
	return f
}

func (t Target) deviceKind(pid int, device uint64) FileKind {
	const firstSlaves, lastSlaves = 136, 143
	controlling := unix.Mkdev(5, 0)
	masters := unix.Mkdev(5, 2)
	switch major := unix.Major(device); {
	case t.Terminal != 0 && (device == t.Terminal || device == controlling && t.inSession(pid)):
		return TheTerminal
	case device == controlling, device == masters, major >= firstSlaves && major <= lastSlaves:
		return OtherTerminal
	}
	return OtherFile
}

func kindByName(name string, isPipe bool) FileKind {
	switch {
	case isPipe && strings.HasPrefix(name, "pipe:"):
		return Pipe
	case isPipe:
		return FIFO
	}
	switch strings.Trim(strings.TrimPrefix(name, "anon_inode:"), "[]") {
	case "eventpoll":
		return epollFile
	case "timerfd":
		return timerFile
	case "signalfd":
		return signalFile
	case "eventfd":
		return Inert
	case "inotify", "fanotify":
		return Watcher
	}
	return OtherFile
}

// watched is a descriptor in a wait.
type watched struct {
	fd       int
	forInput bool
}

// addFiles adds descriptors to a wait, and looks into those that are epolls or timers.
func (l *look) addFiles(w *Wait, pid int, dir string, all []watched, depth int) {
	for _, one := range all {
		info := dir + "/fdinfo/" + strconv.Itoa(one.fd)
		switch f := l.target.file(pid, dir, one.fd); {
		case f.Kind == TheTerminal:
			w.Terminal = w.Terminal || one.forInput
		case f.Kind == epollFile && depth > 0:
			l.addFiles(w, pid, dir, l.epollFDs(info), depth-1)
		case f.Kind == epollFile:
			w.Files = append(w.Files, File{FD: one.fd})
		case f.Kind == timerFile:
			w.dueIn(l.timerLeft(info))
		case f.Kind == signalFile:
			w.Vague = w.Vague || l.takesAlarm(info)
		case f.Kind != Inert:
			w.Files = append(w.Files, f)
		}
	}
}

// epollFDs lists what an epoll watches, from lines such as "tfd: 5 events: 19 data: …".
func (l *look) epollFDs(fdinfo string) []watched {
	text, _ := l.read(fdinfo)
	var all []watched
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) < 4 || words[0] != "tfd:" {
			continue
		}
		fd, _ := strconv.Atoi(words[1])
		events, _ := strconv.ParseUint(words[3], 16, 32)
		all = append(all, watched{fd: fd, forInput: events&unix.EPOLLIN != 0})
	}
	return all
}

// timerLeft reads a timerfd's line "it_value: (0, 49406829)". It is 0 for a timer that is not set.
func (l *look) timerLeft(fdinfo string) time.Duration {
	text, _ := l.read(fdinfo)
	_, value, _ := strings.Cut(string(text), "it_value: ")
	var seconds, nanoseconds int64
	if _, err := fmt.Sscanf(value, "(%d, %d)", &seconds, &nanoseconds); err != nil {
		return 0
	}
	return time.Duration(min(seconds, farSeconds))*time.Second + time.Duration(nanoseconds)
}

// takesAlarm reads a signalfd's line "sigmask: 0000000000002000".
func (l *look) takesAlarm(fdinfo string) bool {
	text, _ := l.read(fdinfo)
	_, value, _ := strings.Cut(string(text), "sigmask:")
	var mask uint64
	_, err := fmt.Sscanf(value, "%x", &mask)
	return err != nil || alarmOf(mask) != NoAlarm
}

// dueIn notes a timer that goes off in so long, unless that is 0.
func (w *Wait) dueIn(left time.Duration) {
	if due := time.Now().Add(left); left != 0 && (w.Due.IsZero() || due.Before(w.Due)) {
		w.Due = due
	}
}
