// Package confine keeps a program from harming the machine by accident, as it may when it is given random keys. The
// program writes only in its attempt's folders, signals only its own processes, and reaches only its case's services.
//
// Landlock bars the writes. A supervisor in assay decides on the calls that Landlock does not cover, or covers only
// on new kernels: modes, owners and times of files, signals, priorities and connections. The supervisor reads a call's
// arguments before the kernel does, so this is no defence against a program that means harm.
package confine

import (
	"slices"
	"sync"
)

// Plan says what a confined program may reach.
type Plan struct {
	// Folders are those that it may change, without links in their paths.
	Folders []string
	// Ports are those on this machine that it may connect to.
	Ports []int
	// Keeper is the process from which all of the attempt's processes descend.
	Keeper int
}

// mostRefusals bounds what is remembered of one attempt.
const mostRefusals = 10000

// refusals remembers what was refused. It is safe for concurrent use.
type refusals struct {
	mu  sync.Mutex
	all []string
}

func (r *refusals) add(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.all) < mostRefusals {
		r.all = append(r.all, what)
	}
}

// Refused lists what has been refused so far, in order and with repeats, as in "write /etc/hosts".
func (r *refusals) Refused() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.all)
}
