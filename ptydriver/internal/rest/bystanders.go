package rest

import (
	"maps"
	"slices"
	"time"

	"github.com/assay/assay/ptydriver/internal/probe"
)

// bystanders has the busy processes that have nothing to do with the last input.
type bystanders map[int]bystander

type bystander struct {
	// root is the first process of its branch. A branch is a process that does not lead to a reader
	// of the terminal, with all its descendants.
	root int
	// from is when it begins to be ignored, if it is still busy then.
	from time.Time
}

// Ignores reports whether a process is a bystander.
func (t *Tracker) Ignores(pid int) bool {
	b, listed := t.bystanders[pid]
	return listed && !t.sample.Ended.Before(b.from)
}

// reviewBystanders adds new descendants, and drops the branches that have fallen asleep or begun to
// read. Whatever wakes such a branch again may be our input.
func (t *Tracker) reviewBystanders() {
	busy := map[int]bool{}
	reads := map[int]bool{}
	for i := range t.sample.Processes {
		p := &t.sample.Processes[i]
		if parent, listed := t.bystanders[p.Parent]; listed {
			t.bystanders[p.Pid] = parent
		}
		if b, listed := t.bystanders[p.Pid]; listed {
			busy[b.root] = busy[b.root] || p.Running
			reads[b.root] = reads[b.root] || p.Reads()
		}
	}
	maps.DeleteFunc(t.bystanders, func(pid int, b bystander) bool {
		return !busy[b.root] || reads[b.root] || t.sample.Find(pid) == nil
	})
	if t.inputs == 0 {
		t.dismiss(t.detached)
	}
}

// DismissStarters makes bystanders of the busy branches that have been there from the start.
func (t *Tracker) DismissStarters() {
	t.dismiss(func(branch []*probe.Process) bool { return t.bornAfter[branch[0].Pid] == 0 })
}

// DismissAll makes bystanders of all the busy branches that can be.
func (t *Tracker) DismissAll() {
	t.dismiss(func([]*probe.Process) bool { return true })
}

// dismiss makes bystanders of the chosen busy branches, unless a reader could be waiting for them.
func (t *Tracker) dismiss(chosen func(branch []*probe.Process) bool) {
	var trunk map[int]bool
	for p := range t.own {
		if !p.Running {
			continue
		}
		if trunk == nil {
			trunk = t.trunk()
		}
		if len(trunk) == 0 || trunk[p.Pid] {
			return
		}
		for p.Parent != 0 && !trunk[p.Parent] {
			p = t.sample.Find(p.Parent)
		}
		if branch := t.branch(p); p != &t.sample.Processes[0] && chosen(branch) && !t.linked(branch) {
			t.standBy(branch, t.sample.Ended)
		}
	}
}

// DismissOutsiders makes bystanders of the busy processes outside the program, if they stay busy. One
// look cannot tell those from a service that is just about to fall asleep.
func (t *Tracker) DismissOutsiders() {
	const probation = time.Second
	for i := 0; t.sample != nil && i < len(t.sample.Processes); i++ {
		p := &t.sample.Processes[i]
		if _, listed := t.bystanders[p.Pid]; !p.Outside || !p.Running || listed {
			continue
		}
		for p.Parent != 0 {
			p = t.sample.Find(p.Parent)
		}
		t.standBy(t.branch(p), t.sample.Ended.Add(probation))
	}
}

func (t *Tracker) standBy(branch []*probe.Process, from time.Time) {
	for _, p := range branch {
		t.bystanders[p.Pid] = bystander{branch[0].Pid, from}
	}
}

// trunk returns the processes that wait on the terminal, and their ancestors.
func (t *Tracker) trunk() map[int]bool {
	trunk := map[int]bool{}
	for _, p := range slices.Backward(t.sample.Processes) {
		if !p.Outside && (trunk[p.Pid] || p.Reads()) {
			trunk[p.Pid] = true
			trunk[p.Parent] = true
		}
	}
	return trunk
}

func (t *Tracker) branch(root *probe.Process) []*probe.Process {
	branch := []*probe.Process{root}
	inside := map[int]bool{root.Pid: true}
	for i := range t.sample.Processes {
		if p := &t.sample.Processes[i]; inside[p.Parent] {
			inside[p.Pid] = true
			branch = append(branch, p)
		}
	}
	return branch
}

// detached reports whether a branch was sent to the background with its output turned away.
func (t *Tracker) detached(branch []*probe.Process) bool {
	root := branch[0]
	if root.Parent != 0 && t.system.Group(root.Pid) != root.Pid {
		return false
	}
	draws := func(f probe.File) bool { return f.Kind == probe.TheTerminal && f.FD > 0 }
	return !slices.ContainsFunc(branch, func(p *probe.Process) bool {
		files := t.files(p)
		return len(files) == 0 || slices.ContainsFunc(files, draws)
	})
}

// linked reports whether the rest of the program can hear from a branch, or waits for it to end.
func (t *Tracker) linked(branch []*probe.Process) bool {
	if parent := t.sample.Find(branch[0].Parent); parent != nil && parent.Reads() && parent.Has(probe.OnChild) {
		return true
	}
	for _, p := range branch {
		for _, f := range t.files(p) {
			if f.Kind == probe.Socket || f.Kind == probe.OtherTerminal || t.sharedOutside(branch, f) {
				return true
			}
		}
	}
	return false
}

func (t *Tracker) sharedOutside(branch []*probe.Process, f probe.File) bool {
	if f.Kind != probe.Pipe && f.Kind != probe.FIFO {
		return false
	}
	for p := range t.own {
		if !slices.Contains(branch, p) && t.holds(p, f.Kind, f.Inode) {
			return true
		}
	}
	return false
}
