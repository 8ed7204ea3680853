package assaytest

import (
	"testing"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/termtest"
)

// Snapshot is [termtest.Snapshot]. A test that only drives a terminal compiles much faster with that package.
func Snapshot(t testing.TB, session *ptydriver.Session, name string, masks ...golden.Mask) {
	t.Helper()
	termtest.Snapshot(t, session, name, masks...)
}
