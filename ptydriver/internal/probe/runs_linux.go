package probe

import (
	"errors"
	"io/fs"
	"strconv"
	"time"
)

// Runs reports whether a thread of the program or of its descendants can run. It asks for less than Look does, and
// so may be answered where Look is not.
func Runs(t Target) (running, known bool) {
	l := look{reader: newReader()}
	defer l.release()
	known = t.Pid != 0
	for pids := []int{t.Pid}; known && len(pids) > 0; pids = pids[1:] {
		pid := pids[0]
		threads, err := numbersIn("/proc/" + strconv.Itoa(pid) + "/task")
		if err != nil { // unless it is hidden, it has just ended
			ended := pid != t.Pid && !isConcealed(pid) && !errors.Is(err, fs.ErrPermission)
			return ended || computes(pid), ended
		}
		for _, tid := range threads {
			s, err := l.status(threadDir(pid, tid))
			children, _ := l.children(threadDir(pid, tid)) // not every kernel lists them
			pids = append(pids, children...)
			running = running || err == nil && s.running()
			known = known && (err == nil || tid != pid)
		}
	}
	return running && known, known
}

// computes reports whether a process's clock moves. That needs no /proc, but misses one that waits for a processor.
func computes(pid int) bool {
	before := System{}.Computed(pid)
	time.Sleep(5 * time.Millisecond) // the clock of a process that runs moves only at each tick
	return System{}.Computed(pid) > before
}
