package probe

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// task is a thread that was asleep, and how often it had been scheduled.
type task struct {
	dir      string
	switches uint64
}

// look is one walk over a program's tree.
type look struct {
	target Target
	buf    []byte
	tasks  []task
	sample Sample
	// daemons takes in the adopted processes that left the session, and sawDaemon
	// says that there are some.
	daemons, sawDaemon bool
	// busier counts what keeps a process from being a helper.
	busier int
}

var looks = sync.Pool{New: func() any { return &look{buf: make([]byte, 4096)} }}

// errMoved says that the tree ran or changed during the walk.
var errMoved = errors.New("moved")

// Look samples the target.
//
// /proc cannot be read all at once, and one thread may wake another and fall
// asleep between two reads. So Look goes over the threads twice. If none was
// scheduled in between, there was a moment when all of them slept.
func Look(t Target) Sample {
	if err := supported(); err != nil {
		return Sample{Detail: err.Error()}
	}
	l, _ := looks.Get().(*look)
	defer looks.Put(l)
	sample := l.walk(t, false)
	// A client may hand its terminal to a daemon, as tmux's does.
	if sample.State == Elsewhere && l.sawDaemon {
		if wider := l.walk(t, true); wider.State == Reading {
			return wider
		}
	}
	return sample
}

func (l *look) walk(t Target, daemons bool) Sample {
	*l = look{target: t, buf: l.buf, tasks: l.tasks[:0], sample: Sample{State: Elsewhere}, daemons: daemons}

	err := l.process(t.Pid)
	if err == nil {
		err = l.orphans()
	}
	if err == nil {
		err = l.confirm()
	}
	switch {
	case errors.Is(err, unix.EACCES) || errors.Is(err, unix.EPERM):
		return Sample{Detail: "/proc does not let us inspect the program"}
	case err != nil || len(l.tasks) == 0:
		return Sample{State: Busy}
	}
	l.sample.Tasks = len(l.tasks)
	return l.sample
}

var supported = sync.OnceValue(func() error {
	for _, file := range []string{"syscall", "children"} {
		if _, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/%s", os.Getpid(), file)); err != nil {
			return fmt.Errorf("/proc has no readable %s file", file)
		}
	}
	return nil
})

// read returns a file's contents, valid until the next read.
func (l *look) read(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	for size := 0; ; {
		n, err := unix.Read(fd, l.buf[size:])
		if err != nil {
			return nil, err
		}
		// Lists come a page at a time, so only a read well short of one is the last.
		if size += n; n < 2048 && size < len(l.buf) {
			return l.buf[:size], nil
		}
		if len(l.buf)-size < 4096 {
			l.buf = append(l.buf, make([]byte, len(l.buf))...)
		}
	}
}

type status struct {
	name     string
	state    byte
	threads  uint64
	switches uint64
}

func (s status) dead() bool { return s.state == 'Z' || s.state == 'X' }

// status reads a thread's status, and refuses one that can run or that waits
// for a disk.
func (l *look) status(dir string) (status, error) {
	text, err := l.read(dir + "/status")
	if err != nil {
		return status{}, err
	}
	field := func(name string) []byte {
		_, rest, _ := bytes.Cut(text, []byte(name))
		value, _, _ := bytes.Cut(rest, []byte{'\n'})
		return value
	}
	number := func(name string) uint64 {
		n, _ := strconv.ParseUint(string(field(name)), 10, 64)
		return n
	}
	state := field("\nState:\t")
	if len(state) == 0 || state[0] == 'R' || state[0] == 'D' {
		return status{}, errMoved
	}
	return status{
		name: string(field("Name:\t")), state: state[0], threads: number("\nThreads:\t"),
		switches: number("\nvoluntary_ctxt_switches:\t") + number("\nnonvoluntary_ctxt_switches:\t"),
	}, nil
}

func (l *look) process(pid int) error {
	before := l.busier
	err := l.threads(pid)
	if l.busier == before {
		l.sample.Helpers = append(l.sample.Helpers, pid)
	}
	return err
}

func (l *look) threads(pid int) error {
	id := strconv.Itoa(pid)
	tasks := "/proc/" + id + "/task/"
	leader, err := l.status(tasks + id)
	if err != nil {
		return err
	}
	if err := l.thread(pid, tasks+id, leader); err != nil || leader.threads <= 1 {
		return err
	}
	entries, err := os.ReadDir(tasks)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == id {
			continue
		}
		s, err := l.status(tasks + entry.Name())
		if err != nil {
			return err
		}
		if err := l.thread(pid, tasks+entry.Name(), s); err != nil {
			return err
		}
	}
	return nil
}

func (l *look) thread(pid int, dir string, s status) error {
	if s.dead() {
		l.busier++ // it is nobody's helper
		return nil
	}
	l.tasks = append(l.tasks, task{dir: dir, switches: s.switches})
	w := wait{what: "is stopped"}
	if s.state == 'T' || s.state == 't' {
		l.sample.Stopped = true
	} else {
		var err error
		if w, err = l.waitOf(pid, dir); err != nil {
			return err
		}
	}
	switch {
	case w.terminal:
		l.busier++
		l.sample.State, l.sample.Timer, l.sample.Detail = Reading, max(l.sample.Timer, w.timer), ""
	case l.sample.State == Elsewhere && (w.what != "" || l.sample.Detail == ""):
		l.sample.Detail = s.name + " " + w.describe()
	}
	children, err := l.children(dir)
	l.busier += len(children)
	for _, child := range children {
		if err == nil {
			err = l.process(child)
		}
	}
	return err
}

func (l *look) children(dir string) ([]int, error) {
	text, err := l.read(dir + "/children")
	var pids []int
	for word := range bytes.FieldsSeq(text) {
		if pid, err := strconv.Atoi(string(word)); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// orphans adds the processes that lost their parent but are still in the
// program's session.
func (l *look) orphans() error {
	if l.target.Reaper == 0 {
		return nil
	}
	id := strconv.Itoa(l.target.Reaper)
	adopted, err := l.children("/proc/" + id + "/task/" + id)
	for _, pid := range adopted {
		switch {
		case err != nil || pid == l.target.Pid:
		case l.daemons || l.inSession(pid):
			err = l.process(pid)
		default:
			l.sawDaemon = true
		}
	}
	return err
}

func (l *look) inSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == l.target.Pid
}

func (l *look) confirm() error {
	for _, t := range l.tasks {
		s, err := l.status(t.dir)
		if err != nil {
			return err
		}
		if s.switches != t.switches || s.dead() {
			return errMoved
		}
	}
	return nil
}
