//go:build linux && (amd64 || arm64)

package confine

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/intercept"
)

// noFolder is for a call whose path starts from the working folder.
const noFolder = -1

// unreadable stands for the arguments of a process that has made itself private.
const unreadable = "(something that assay cannot read)"

// following says whether a call follows a link at the end of its path.
type following func(intercept.Call) bool

func followed(intercept.Call) bool { return true }

func notFollowed(intercept.Call) bool { return false }

func byFlags(arg int) following {
	return func(c intercept.Call) bool { return c.Args[arg]&unix.AT_SYMLINK_NOFOLLOW == 0 }
}

// pathOf returns a path by which assay gets to the file that a call names. Without a path, the call is about the
// descriptor of the folder. It returns "" if the arguments cannot be read.
func pathOf(c intercept.Call, folderArg, pathArg int) string {
	folder := c.Thread.File("cwd")
	if folderArg != noFolder {
		folder = c.Thread.Descriptor(c.Args[folderArg])
	}
	if c.Args[pathArg] == 0 {
		return folder
	}
	data := c.Thread.Memory(c.Args[pathArg], unix.PathMax)
	if len(data) == 0 {
		return ""
	}
	return seenFrom(c.Thread, folder, unix.ByteSliceToString(data))
}

// seenFrom turns a thread's path into one that means the same to assay.
func seenFrom(t intercept.Thread, folder, name string) string {
	if name == "" {
		return folder
	}
	if !path.IsAbs(name) {
		return folder + "/" + name // not cleaned, since .. may follow a link
	}
	for own, theirs := range map[string]string{
		"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/",
		"/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
	} {
		if rest, found := strings.CutPrefix(name, own); found {
			return t.File(theirs + rest)
		}
	}
	return name
}

// locate returns where a path leads, with no links. It reports false if there is nothing there.
func locate(name string, follow bool) (string, bool) {
	flags := unix.O_PATH | unix.O_CLOEXEC
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	fd, err := unix.Open(name, flags, 0)
	if err != nil {
		return "", false
	}
	defer func() { _ = unix.Close(fd) }()
	place, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return place, err == nil
}

// locateNew returns where a file would be made. It reports false if its folder is not there.
func locateNew(name string) (string, bool) {
	folder, file := path.Split(strings.TrimSuffix(name, "/"))
	place, there := locate(folder, true)
	return path.Join(place, file), there
}

// outside puts a deed in words, unless the program may do it there. Pipes and the like are in no folder.
func (s *Supervisor) outside(verb, place string) string {
	within := func(folder string) bool { return strings.HasPrefix(place+"/", folder+"/") }
	if !path.IsAbs(place) || strings.HasPrefix(place, "/memfd:") || slices.ContainsFunc(s.plan.Folders, within) {
		return ""
	}
	return verb + " " + place
}

func opens(folderArg, pathArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		name := pathOf(c, folderArg, pathArg)
		place, there := locate(name, true)
		if !there {
			place, there = locateNew(name)
		}
		if !there || slices.Contains(harmlessDevices, place) || path.Dir(place) == terminals {
			return ""
		}
		return s.outside("write", place)
	}
}

// opensTerminal lets a program write to its own terminals: the one that it runs on, and those that it has made.
func opensTerminal(folderArg, pathArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		name := pathOf(c, folderArg, pathArg)
		place, _ := locate(name, true)
		number, err := strconv.Atoi(strings.TrimPrefix(place, terminals+"/"))
		if err != nil {
			return ""
		}
		for t := c.Thread; s.isOwn(int(t)); t = intercept.Thread(t.Number("status", "PPid")) {
			if holdsTerminal(t, number) {
				return ""
			}
		}
		return "write " + place
	}
}

// holdsTerminal reports whether a process has either side of a pseudo-terminal open for writing.
func holdsTerminal(t intercept.Thread, number int) bool {
	entries, _ := os.ReadDir(t.File("fd"))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		link := t.File("fd/" + entry.Name())
		place, _ := os.Readlink(link)
		if path.Base(place) == "ptmx" {
			return t.Number("fdinfo/"+entry.Name(), "tty-index") == number
		}
		info, err := os.Lstat(link)
		return place == terminals+"/"+strconv.Itoa(number) && err == nil && info.Mode()&0o200 != 0
	})
}

// replaces is for a call that makes a file, whether or not there is one.
func replaces(folderArg, pathArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		if place, there := locateNew(pathOf(c, folderArg, pathArg)); there {
			return s.outside("make", place)
		}
		return ""
	}
}

// makes is for a call that fails anyway if the file is there.
func makes(folderArg, pathArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		if _, there := locate(pathOf(c, folderArg, pathArg), false); there {
			return ""
		}
		return replaces(folderArg, pathArg)(s, c)
	}
}

func removes(folderArg, pathArg int) check {
	return func(s *Supervisor, c intercept.Call) string {
		place, _ := locate(pathOf(c, folderArg, pathArg), false)
		return s.outside("remove", place)
	}
}

func either(first, second check) check {
	return func(s *Supervisor, c intercept.Call) string { return cmp.Or(first(s, c), second(s, c)) }
}

// changes is for a call that sets a file's mode, owner, times, length or attributes.
func changes(folderArg, pathArg int, follows following) check {
	return func(s *Supervisor, c intercept.Call) string {
		name := pathOf(c, folderArg, pathArg)
		ofDescriptor := folderArg != noFolder && name == c.Thread.Descriptor(c.Args[folderArg])
		return s.changing(c.Thread, name, follows(c) || ofDescriptor)
	}
}

func changesOpenFile(s *Supervisor, c intercept.Call) string {
	return s.changing(c.Thread, c.Thread.Descriptor(c.Args[0]), true)
}

// changing lets a call go on whose file is not there, as it fails by itself.
func (s *Supervisor) changing(t intercept.Thread, name string, follow bool) string {
	if _, err := os.Readlink(t.File("cwd")); err != nil || name == "" {
		return "change " + unreadable
	}
	place, _ := locate(name, follow)
	return s.outside("change", place)
}
