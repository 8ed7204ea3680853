package probe

import "time"

// Summary sums up the program with all its threads and children.
type Summary struct {
	// Running says that something can run, or ran during the look.
	Running bool
	// Reading says that something waits on the terminal.
	Reading bool
	// Timer is how long the wait on the terminal may last, or 0 without limit.
	Timer time.Duration
	// Threads counts the threads, in all processes.
	Threads int
	Stopped bool
	// Helpers are the processes that neither wait on the terminal nor have children.
	Helpers []int
	// Readers are the processes that wait on the terminal.
	Readers []int
	// Sleep is the longest limit on a pause that waits for nothing but time.
	Sleep time.Duration
	// Detail says what a program that is not reading waits for.
	Detail string
}

// Summarize sums up the program's processes, less those that are to be ignored.
func (s *Sample) Summarize(ignored func(pid int) bool) Summary {
	var sum Summary
	for i := range s.Processes {
		p := &s.Processes[i]
		if p.Outside || ignored != nil && ignored(p.Pid) {
			continue
		}
		sum.Running = sum.Running || p.Running
		sum.Threads += len(p.Threads)
		for j := range p.Threads {
			sum.add(p, &p.Threads[j])
		}
		hasChild := i+1 < len(s.Processes) && s.Processes[i+1].Parent == p.Pid
		if p.Reads() {
			sum.Readers = append(sum.Readers, p.Pid)
		} else if !hasChild {
			sum.Helpers = append(sum.Helpers, p.Pid)
		}
	}
	if sum.Reading {
		sum.Detail = ""
	}
	return sum
}

func (sum *Summary) add(p *Process, t *Thread) {
	if t.Terminal {
		sum.Reading = true
		sum.Timer = max(sum.Timer, t.Timeout)
	}
	switch t.Kind {
	case Stopped:
		sum.Stopped = true
		sum.Detail = p.Name + " is stopped"
	case OnSleep:
		sum.Detail = p.Name + " is sleeping"
		sum.Sleep = max(sum.Sleep, t.Timeout, time.Until(t.Due))
	case OnRead, OnFiles, OnOther:
		sum.Detail = p.Name + " is waiting on a file, pipe, socket or timer"
	case OnChild, OnLock, OnSignal:
		if sum.Detail == "" {
			sum.Detail = p.Name + " is waiting for another process or thread"
		}
	}
}
