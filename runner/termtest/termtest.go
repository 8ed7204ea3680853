// Package termtest drives one terminal from go test. It has the waiting rules and the baselines of the
// assay command, and compiles no browser or database. To run case files, use the package assaytest.
package termtest

import (
	"context"
	"errors"
	"testing"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/internal/failtext"
)

// Start runs a program on an 80x24 terminal until the test ends. The test fails if the program is killed
// by a signal that the test did not cause.
func Start(t testing.TB, args ...string) *ptydriver.Session {
	t.Helper()
	session, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{Args: args}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Finish(context.Background(), ptydriver.Teardown); isUnread(err) && !t.Failed() {
			t.Error(describe(err))
		}
		if exit := session.UnexpectedExit(); exit != nil && session.Crashed() {
			t.Errorf("the program %s", exit.Describe())
		}
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}

// Expect waits until a condition holds, and otherwise ends the test with the screen in its log. A condition
// that held only because the program had failed does not count, so check an exit first where one is due.
func Expect(t testing.TB, session *ptydriver.Session, c ptydriver.Condition) ptydriver.Evidence {
	t.Helper()
	if c.String() == "" {
		t.Fatal("the condition checks nothing")
	}
	evidence, err := session.Expect(t.Context(), c)
	if err != nil {
		t.Fatal(describe(err))
	}
	byDeath := evidence.Seen.Exit != nil && (evidence.ByDefault || evidence.CutShort)
	if exit := session.UnexpectedExit(); exit != nil && byDeath {
		t.Fatal(failtext.Of(&event.Failure{
			Expected: c.String(), Screen: evidence.Seen.Frame,
			Observed: "the program " + exit.Describe() + ", so what it left behind proves nothing",
		}))
	}
	return evidence
}

func isUnread(err error) bool {
	miss, ok := errors.AsType[*ptydriver.Miss](err)
	return ok && miss.Cause == ptydriver.InputUnread
}

func describe(err error) string {
	miss, ok := errors.AsType[*ptydriver.Miss](err)
	if !ok {
		return err.Error()
	}
	return failtext.Of(&event.Failure{
		Expected: miss.Expected, Observed: miss.Observed, Detail: miss.Detail, Screen: miss.Seen.Frame,
	})
}
