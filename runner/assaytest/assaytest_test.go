package assaytest_test

import (
	"testing"

	"github.com/assay/assay/runner/assaytest"
)

// TestCases runs each case in testdata as a subtest.
func TestCases(t *testing.T) { assaytest.Run(t, "testdata") }
