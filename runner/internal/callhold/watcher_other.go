//go:build !linux || !(amd64 || arm64)

package callhold

import (
	"errors"

	"github.com/assay/assay/ptydriver"
)

// Available says why calls cannot be held on this system.
func Available() error { return errors.New("only Linux on amd64 or arm64 can hold a system call") }

// Watcher watches nothing on this system.
type Watcher struct{ *ledger }

// Start fails on this system.
func Start(Plan) (*Watcher, error) { return nil, Available() }

// Wrap returns the command as it is.
func (*Watcher) Wrap(cmd ptydriver.Command) ptydriver.Command { return cmd }

// Close does nothing.
func (*Watcher) Close() {}
