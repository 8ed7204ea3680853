// Package adapters holds the backends that are built in.
package adapters

import "github.com/assay/assay/runner/backend"

// The adapters' names.
const (
	Exec = "exec"
	PTY  = "pty"
)

// All lists the backends, the cheapest first.
func All() []backend.Backend { return []backend.Backend{execBackend{}, ptyBackend{}} }
