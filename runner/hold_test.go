package runner_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

const greets = `
id: c
timeout: 5s
trigger: {run: 'printf "name? "; read a; echo "hello $a"; read a'}
steps:
  - expect: name?
  - press: enter
  - expect: hello
`

// whenHeld runs a case, and returns where it was held.
func whenHeld(t *testing.T, content string, options runner.Options, act func(*runner.Run, event.Held)) (result event.Result, places []string) {
	t.Helper()
	run := start(t.Context(), t, project(t, files{"c.assay.yaml": content}), options)
	return run.Wait(func(e event.Event) {
		if held, ok := e.(event.Held); ok && held.On {
			place, _, _ := strings.Cut(held.Why, ",")
			places = append(places, place)
			act(run, held)
		}
	}).Cases[0], places
}

func TestSteppingThroughACase(t *testing.T) {
	result, places := whenHeld(t, greets, runner.Options{HoldAtStart: true}, func(r *runner.Run, _ event.Held) { r.Step("c") })
	wantVerdict(t, result, event.Pass, "")
	if !slices.Equal(places, []string{"before step 1", "before step 2", "before step 3"}) || result.Disturbance == nil {
		t.Errorf("held %q, disturbed by %v", places, result.Disturbance)
	}
}

func TestATouchedAttemptCannotPass(t *testing.T) {
	result, _ := whenHeld(t, greets, runner.Options{HoldAtStart: true}, func(r *runner.Run, held event.Held) {
		if !strings.HasPrefix(held.Why, "before step 2") {
			r.Step("c")
			return
		}
		r.Press("c", key.Typing('x'))
		r.Resume("c")
	})
	wantVerdict(t, result, event.Unobserved, event.Touched)
}

func TestExploringAFailureDoesNotChangeIt(t *testing.T) {
	result, places := whenHeld(t, greets+"  - run: 'false'\n", runner.Options{HoldOnFailure: true}, func(r *runner.Run, _ event.Held) {
		r.Press("c", key.Typing('x'))
		r.Resume("c")
	})
	if wantVerdict(t, result, event.Fail, event.CommandMismatch); len(places) != 1 {
		t.Errorf("held %q", places)
	}
}

func TestAHeldCaseCanBeCancelled(t *testing.T) {
	result, _ := whenHeld(t, greets, runner.Options{HoldAtStart: true}, func(r *runner.Run, _ event.Held) { r.Cancel("c") })
	wantVerdict(t, result, event.Unobserved, event.Interrupted)
}

func TestKeysTypedByHandAreNotRecordedBesideSecrets(t *testing.T) {
	p := project(t, files{"c.assay.yaml": "secrets: [TOKEN]" + greets})
	run := start(t.Context(), t, p, runner.Options{HoldAtStart: true, Env: []string{"PATH=" + os.Getenv("PATH"), "TOKEN=zqxjkwvy"}})
	report := run.Wait(func(e event.Event) {
		if held, ok := e.(event.Held); ok && held.On {
			if !strings.HasPrefix(held.Why, "before step 2") { // by then the prompt is there
				run.Step("c")
				return
			}
			for _, r := range "zqxjkwvy" {
				run.Press("c", key.Typing(r))
			}
			run.Resume("c")
		}
	})
	wantVerdict(t, report.Cases[0], event.Unobserved, event.Touched)
	cast := readIn(t, p, filepath.Join(event.RunsDir, report.Run, report.Cases[0].Recordings[0].Path))
	if strings.ContainsAny(cast, "zqj") {
		t.Errorf("the recording has the secret's letters:\n%s", cast)
	}
}
