package assaytest_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/assaytest"
)

// Outside a test, the runner does what Run does.
func Example() {
	project, err := runner.Load("testdata")
	if err != nil {
		log.Fatal(err)
	}
	selected, err := project.Select(cases.Filter{IDs: []string{"greets"}})
	if err != nil {
		log.Fatal(err)
	}
	run, err := runner.Start(context.Background(), project, selected, runner.Options{Unstored: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range run.Wait(nil).Cases {
		fmt.Println(result.ID, result.Verdict)
	}
	// Output: greets pass
}

func ExampleRun() {
	_ = func(t *testing.T) { // func TestCases(t *testing.T)
		assaytest.Run(t, "testdata")
	}
}

func ExampleSnapshot() {
	_ = func(t *testing.T) { // func TestHelp(t *testing.T)
		session, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{Args: []string{"./notes", "--help"}}})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = session.Close() }()
		assaytest.Snapshot(t, session, "help")
	}
}
