// Package fit lets a backend say which cases it fits, where its capabilities do not say it all.
package fit

import (
	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/backend"
)

// Request is a case as a run wants it done.
type Request struct {
	Case *cases.Case
	// Endpoint is the run's own, which replaces the case's.
	Endpoint string
}

// Rules are what is particular to one backend. Any of them may be left out.
type Rules struct {
	// Existing reports whether a case would use a session that is already running. Without it, the
	// backend's capabilities decide.
	Existing func(*cases.Case) bool
	// ExistingName names such a session, which lacks the capabilities in ExistingLacks.
	ExistingName  string
	ExistingLacks []backend.Capability
	// Refuses says why it cannot run a case, or returns "".
	Refuses func(Request) string
	// Missing replaces Available, where what must be installed depends on the case.
	Missing func(*cases.Case) error
	// PassedOver says why it is not chosen by default for a case that it could run.
	PassedOver string
}

// Ruled is a backend that has rules.
type Ruled interface{ Rules() Rules }
