package probe

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// look is one walk over a case's processes.
type look struct {
	reader
	target Target
	sample *Sample
	// listed has the number of threads that the walk found in each process.
	listed map[int]uint64
}

var errHidden = errors.New("/proc does not let us inspect the program")

// Look samples the target. The error says why the system will not tell.
//
// /proc cannot be read all at once, and one thread may wake another and fall asleep between two
// reads. So Look goes over the threads twice. If none was scheduled in between, there was a moment
// when all of them slept.
func Look(t Target) (*Sample, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	l := look{reader: newReader(), target: t, sample: &Sample{Began: time.Now(), Whole: t.Reaper != 0}}
	l.listed = map[int]uint64{}
	defer l.release()
	if t.Pid != 0 {
		l.walk(t.Pid, 0, false)
	}
	adopted := l.adopted()
	for _, pid := range adopted {
		l.walk(pid, 0, t.Pid == 0 || !t.inSession(pid))
	}
	l.confirm()
	// A process that forks and exits leaves its child to the reaper, whose list has been read.
	if len(adopted) > 0 && !slices.Equal(adopted, l.adopted()) {
		l.sample.Processes[0].Running = true
	}
	if t.Pid != 0 {
		l.takeInDaemon()
	}
	l.sample.Ended = time.Now()
	if slices.ContainsFunc(l.sample.Processes, func(p Process) bool { return p.Hidden && !p.Outside }) {
		return nil, errHidden
	}
	return l.sample, nil
}

var supported = sync.OnceValue(func() error {
	for _, file := range []string{"syscall", "children"} {
		if _, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/%s", os.Getpid(), file)); err != nil {
			return fmt.Errorf("/proc has no readable %s file", file)
		}
	}
	// A thread that reads its own file is told of that very read. Under an emulator it has the host's number.
	r := newReader()
	defer r.release()
	own, _ := r.read("/proc/thread-self/syscall") // if it cannot be read, it is not what it should be
	if !bytes.HasPrefix(own, fmt.Appendf(nil, "%d ", unix.SYS_READ)) {
		return errors.New("/proc tells of another architecture's calls, as under an emulator")
	}
	return nil
})

// isConcealed reports whether a process lives and is not in /proc, as when that is mounted with hidepid.
func isConcealed(pid int) bool {
	_, err := os.Stat("/proc/" + strconv.Itoa(pid))
	return err != nil && !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

func threadDir(pid, tid int) string {
	return "/proc/" + strconv.Itoa(pid) + "/task/" + strconv.Itoa(tid)
}

func (t Target) inSession(pid int) bool {
	session, err := unix.Getsid(pid)
	return err == nil && session == t.Session
}

// adopted lists the reaper's other children.
func (l *look) adopted() []int {
	if l.target.Reaper == 0 {
		return nil
	}
	children, err := l.children(threadDir(l.target.Reaper, l.target.Reaper))
	if err != nil {
		l.sample.Whole = false
	}
	return slices.DeleteFunc(children, func(pid int) bool { return pid == l.target.Pid || pid == l.target.Session })
}

// walk adds a process and its descendants. One that changes under the walk counts as running.
func (l *look) walk(pid, parent int, outside bool) {
	p := Process{Pid: pid, Parent: parent, Outside: outside}
	children, err := l.threads(&p)
	switch {
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM), err != nil && isConcealed(pid):
		p.Hidden = true
	case err != nil:
		p.Running = true
	case len(p.Threads) > 0 || p.Running:
	case parent != 0:
		l.sample.Zombies = append(l.sample.Zombies, p) // its parent has been told
		return
	default:
		p.Running = true // it is about to be reaped
	}
	l.sample.Processes = append(l.sample.Processes, p)
	for _, child := range children {
		l.walk(child, pid, outside)
	}
}

// threads fills in a process, and returns its children.
func (l *look) threads(p *Process) ([]int, error) {
	leader, err := l.status(threadDir(p.Pid, p.Pid))
	if err != nil {
		return nil, err
	}
	p.Name = leader.name
	p.Alarm = leader.alarm
	l.listed[p.Pid] = 1
	children, err := l.thread(p, p.Pid, leader)
	if err != nil || leader.threads <= 1 {
		return children, err
	}
	ids, err := numbersIn("/proc/" + strconv.Itoa(p.Pid) + "/task")
	if err != nil {
		return children, err
	}
	l.listed[p.Pid] = uint64(len(ids))
	for _, tid := range ids {
		if tid == p.Pid {
			continue
		}
		status, err := l.status(threadDir(p.Pid, tid))
		if err != nil {
			return children, err
		}
		more, err := l.thread(p, tid, status)
		children = append(children, more...)
		if err != nil {
			return children, err
		}
	}
	return children, nil
}

func (l *look) thread(p *Process, tid int, s status) ([]int, error) {
	dir := threadDir(p.Pid, tid)
	switch {
	case s.dead() && tid == p.Pid:
		// A process shows as dead just before its parent is woken. This read waits for the lock that is held over both.
		_, _ = l.children(dir)
		return nil, nil
	case s.running() || s.dead(): // a thread that has just ended may have started one that is not listed
		p.Running = true
	case s.stopped():
		p.Threads = append(p.Threads, Thread{ID: tid, Switches: s.switches, Wait: Wait{Kind: Stopped}})
	default:
		wait, err := l.waitOf(p.Pid, dir)
		switch {
		case errors.Is(err, errMoved):
			p.Running = true
		case err != nil:
			return nil, err
		default:
			p.Threads = append(p.Threads, Thread{ID: tid, Switches: s.switches, Wait: wait})
		}
	}
	return l.children(dir)
}

// confirm marks the processes that have run since the walk found them asleep, or that have a thread
// which was started after their threads were listed.
func (l *look) confirm() {
	for i := range l.sample.Processes {
		p := &l.sample.Processes[i]
		for j := 0; j < len(p.Threads) && !p.Running; j++ {
			dir := threadDir(p.Pid, p.Threads[j].ID)
			awake := l.isOnProcessor(dir)
			s, err := l.status(dir)
			p.Running = awake || err != nil || s.running() || s.dead() || s.switches != p.Threads[j].Switches ||
				s.threads != l.listed[p.Pid]
		}
	}
}

// isOnProcessor finds what a thread's status hides. That says "sleeping" of a thread that has been woken and is still
// within its call, such as one that is reaping a child.
func (l *look) isOnProcessor(dir string) bool {
	call, err := l.read(dir + "/syscall")
	return err == nil && bytes.HasPrefix(call, []byte("running"))
}

// takeInDaemon counts a daemon that reads the terminal as part of the program, if nothing else reads
// it. A client may hand its terminal over, as tmux's does.
func (l *look) takeInDaemon() {
	all := l.sample.Processes
	first := slices.IndexFunc(all, func(p Process) bool { return p.Reads() })
	if first < 0 || slices.ContainsFunc(all, func(p Process) bool { return !p.Outside && p.Reads() }) {
		return
	}
	for all[first].Parent != 0 {
		first--
	}
	all[first].Outside = false
	for i := first + 1; i < len(all) && all[i].Parent != 0; i++ {
		all[i].Outside = false
	}
}

type status struct {
	name     string
	state    byte
	alarm    Alarm
	threads  uint64
	switches uint64
}

func (s status) dead() bool    { return s.state == 'Z' || s.state == 'X' }
func (s status) stopped() bool { return s.state == 'T' || s.state == 't' }

// running is also true of a thread that waits for a disk.
func (s status) running() bool { return s.state == 'R' || s.state == 'D' }

func (l *look) status(dir string) (status, error) {
	text, err := l.read(dir + "/status")
	if err != nil {
		return status{}, err
	}
	// The fields are taken in the order in which they come.
	field := func(name string) []byte {
		_, text, _ = bytes.Cut(text, []byte(name))
		value, _, _ := bytes.Cut(text, []byte{'\n'})
		return value
	}
	number := func(name string, base int) uint64 {
		n, _ := strconv.ParseUint(string(field(name)), base, 64)
		return n
	}
	s := status{name: string(field("Name:\t"))}
	state := field("\nState:\t")
	if len(state) == 0 {
		return status{}, errMoved
	}
	s.state = state[0]
	s.threads = number("\nThreads:\t", 10)
	s.alarm = alarmOf(number("\nSigCgt:\t", 16))
	s.switches = number("\nvoluntary_ctxt_switches:\t", 10)
	s.switches += number("\nnonvoluntary_ctxt_switches:\t", 10)
	return s, nil
}

// alarmOf reads a mask of caught signals. Shells, editors and Go's runtime catch every signal that
// would end them, which shows in their also catching the one for a processor-time limit.
func alarmOf(caught uint64) Alarm {
	catches := func(sig unix.Signal) bool { return caught&(1<<(sig-1)) != 0 }
	switch {
	case !catches(unix.SIGALRM):
		return NoAlarm
	case catches(unix.SIGXCPU):
		return AnySignal
	}
	return ExpectsAlarm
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
