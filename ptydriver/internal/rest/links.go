package rest

import (
	"maps"
	"slices"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// links keeps what has been learnt about the files and sockets of the case's processes.
type links struct {
	files map[int]fileList
	// apart has the processes that were found not to hold the terminal.
	apart map[int]bool
	// private has the sockets whose two ends are in one process, which uses them to wake itself.
	private map[uint64]bool

	connections map[uint64]probe.Connection
	// connectionsAt is the activity of all processes when connections was read.
	connectionsAt uint64
	// atInput has the connections as they were before the last input.
	atInput map[uint64]probe.Connection
}

// fileList is a process's files, as of a count of its activity.
type fileList struct {
	at    uint64
	files []probe.File
}

func newLinks() links {
	return links{files: map[int]fileList{}, apart: map[int]bool{}, private: map[uint64]bool{}}
}

// activity is a number that stays the same for as long as a process sleeps. It is 0 while it runs.
func activity(p *probe.Process) uint64 {
	if p.Running {
		return 0
	}
	sum := uint64(p.Pid)
	for i := range p.Threads {
		sum += p.Threads[i].Switches
	}
	return sum
}

func (t *Tracker) files(p *probe.Process) []probe.File {
	list := t.links.files[p.Pid]
	if at := activity(p); at == 0 || at != list.at {
		list = fileList{at, t.system.Files(p.Pid)}
		t.links.files[p.Pid] = list
	}
	return list.files
}

func (t *Tracker) connections() map[uint64]probe.Connection {
	var at uint64
	current := t.links.connections != nil
	for i := range t.sample.Processes {
		p := &t.sample.Processes[i]
		at += activity(p)
		current = current && !p.Running
	}
	if !current || at != t.links.connectionsAt {
		t.links.connections = t.system.Connections()
		t.links.connectionsAt = at
	}
	return t.links.connections
}

// noteTraffic remembers how much each connection has carried, so that a request can be told later.
func (t *Tracker) noteTraffic() {
	maps.DeleteFunc(t.links.files, func(pid int, _ fileList) bool { return t.sample.Find(pid) == nil })
	earlier := t.links.atInput
	t.links.atInput = nil
	for p := range t.own {
		if len(t.awaitedSockets(p)) > 0 {
			t.links.atInput = maps.Clone(t.connections())
			break
		}
	}
	for inode, c := range t.links.atInput {
		if t.inputs > 0 && asking(c, earlier[inode]) { // an earlier input's request still counts
			t.links.atInput[inode] = earlier[inode]
		}
	}
}

// asking reports whether a client has sent something since an earlier time, and had no reply to it.
func asking(now, before probe.Connection) bool {
	return !now.Accepted && now.Sent > before.Sent && (now.Received == before.Received || now.SentLast)
}

// awaited yields the files, other than the terminal, on which a process waits.
func awaited(p *probe.Process) func(yield func(probe.File) bool) {
	return func(yield func(probe.File) bool) {
		for i := range p.Threads {
			for _, f := range p.Threads[i].Files {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// awaitedSockets lists the sockets on which a process waits for another.
func (t *Tracker) awaitedSockets(p *probe.Process) []uint64 {
	var inodes []uint64
	for f := range awaited(p) {
		if f.Kind != probe.Socket || t.links.private[f.Inode] {
			continue
		}
		if c := t.connections()[f.Inode]; !c.TCP && c.Peer != 0 && t.holds(p, probe.Socket, c.Peer) {
			t.links.private[f.Inode] = true
			continue
		}
		inodes = append(inodes, f.Inode)
	}
	return inodes
}

func (t *Tracker) holds(p *probe.Process, kind probe.FileKind, inode uint64) bool {
	return slices.ContainsFunc(t.files(p), func(f probe.File) bool { return f.Kind == kind && f.Inode == inode })
}

// holdsTerminal reports whether a process outside the program could draw.
func (t *Tracker) holdsTerminal(p *probe.Process) bool {
	if t.links.apart[p.Pid] {
		return false
	}
	holds := slices.ContainsFunc(t.files(p), func(f probe.File) bool { return f.Kind == probe.TheTerminal })
	t.links.apart[p.Pid] = !holds
	return holds
}

// serves reports whether a process waits to be told something by another.
func (t *Tracker) serves(p *probe.Process) bool {
	for f := range awaited(p) {
		if f.Kind == probe.FIFO || f.Kind == probe.Watcher || f.Kind == probe.Pipe && !t.hasBothEnds(p, f) {
			return true
		}
	}
	return len(t.awaitedSockets(p)) > 0
}

func (t *Tracker) hasBothEnds(p *probe.Process, pipe probe.File) bool {
	return slices.ContainsFunc(t.files(p), func(f probe.File) bool {
		return f.Kind == probe.Pipe && f.Inode == pipe.Inode && f.FD != pipe.FD
	})
}
