//go:build !linux

package probe

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

// Look cannot see into other processes on this system.
func Look(Target) (*Sample, error) {
	return nil, errors.New(runtime.GOOS + " does not say what a process waits for")
}

// Files is never asked where there are no samples, and nor are the methods below.
func (System) Files(int) []File { return nil }

// Connections knows of none.
func (System) Connections() map[uint64]Connection { return nil }

// HasTimers knows of none.
func (System) HasTimers(int) bool { return false }

// Arguments knows of none.
func (System) Arguments(int) []string { return nil }

// Group knows of none.
func (System) Group(int) int { return 0 }

// Computed knows of no processor time.
func (System) Computed(int) time.Duration { return 0 }

// Ending is never asked where there are no samples.
type Ending struct{}

// AwaitEnding awaits nothing.
func AwaitEnding(int) Ending { return Ending{} }

// Missed is never so.
func (Ending) Missed() bool { return false }

// Status is never known.
func (Ending) Status() (status syscall.WaitStatus, known bool) { return 0, false }

// Close has nothing to do.
func (Ending) Close() {}
