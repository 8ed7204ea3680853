package rest

import "github.com/assay/assay/ptydriver/internal/probe"

// reach says from whom the program can hear.
type reach struct {
	// heard has the program's own processes, those that it waits on through sockets, and so on.
	heard map[int]bool
	// asked has the processes that have been sent a request since the last input, and have not answered.
	asked map[int]bool
	// peers has those at the other end of a Unix socket, which does not count what it carries.
	peers map[int]bool
	// open says that the program waits on something that any process can use, such as a FIFO.
	open bool
	// writers says that a process outside the program holds the terminal.
	writers bool
	// outside names a process with a socket that leads out of the case, and unanswered one that
	// waits there for a reply.
	outside, unanswered string
	// sending names a process whose data has not been seen to arrive.
	sending string
}

func (t *Tracker) reach() reach {
	r := reach{heard: map[int]bool{}, asked: map[int]bool{}, peers: map[int]bool{}}
	for p := range t.own {
		for f := range awaited(p) {
			r.open = r.open || f.Kind == probe.FIFO || f.Kind == probe.Watcher
		}
		t.hear(&r, p)
	}
	for i := range t.sample.Processes {
		if p := &t.sample.Processes[i]; p.Outside && t.holdsTerminal(p) {
			r.writers = true
			t.hear(&r, p)
		}
	}
	return r
}

// hear adds a process, with its children and the processes that it waits on.
func (t *Tracker) hear(r *reach, p *probe.Process) {
	if r.heard[p.Pid] {
		return
	}
	r.heard[p.Pid] = true
	for _, inode := range t.awaitedSockets(p) {
		t.followSocket(r, p, inode)
	}
	for i := range t.sample.Processes {
		if child := &t.sample.Processes[i]; child.Outside && child.Parent == p.Pid {
			t.hear(r, child)
		}
	}
}

func (t *Tracker) followSocket(r *reach, p *probe.Process, inode uint64) {
	c := t.connections()[inode]
	if c.Listening {
		r.open = r.open || !p.Outside
		return
	}
	if c.InFlight {
		r.sending = p.Name
		t.links.connectionsAt = 0 // it can arrive without any process running
	}
	asks := asking(c, t.links.atInput[inode])
	found := false
	for i := range t.sample.Processes {
		peer := &t.sample.Processes[i]
		if c.Peer == 0 || !t.holds(peer, probe.Socket, c.Peer) {
			continue
		}
		found = true
		r.asked[peer.Pid] = r.asked[peer.Pid] || asks
		r.peers[peer.Pid] = r.peers[peer.Pid] || !c.TCP
		t.hear(r, peer)
	}
	if !found && !p.Outside {
		r.outside = p.Name
	}
	if !found && asks {
		r.unanswered = p.Name
	}
}
