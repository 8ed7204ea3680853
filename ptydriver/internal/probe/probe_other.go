//go:build !linux

package probe

import "runtime"

// Look cannot see into other processes on this system.
func Look(Target) Sample {
	return Sample{Detail: runtime.GOOS + " does not say what a process waits for"}
}
