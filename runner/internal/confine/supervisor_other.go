//go:build !linux || !(amd64 || arm64)

package confine

import (
	"errors"

	"github.com/assay/assay/ptydriver"
)

// Available says why programs cannot be confined on this system.
func Available() error { return errors.New("only Linux on amd64 or arm64 has the means") }

// Supervisor confines nothing on this system.
type Supervisor struct{ refusals }

// Start fails on this system.
func Start(Plan) (*Supervisor, error) { return nil, Available() }

// Wrap returns no command, so that nothing runs unconfined.
func (*Supervisor) Wrap(ptydriver.Command) ptydriver.Command { return ptydriver.Command{} }

// Close does nothing.
func (*Supervisor) Close() {}
