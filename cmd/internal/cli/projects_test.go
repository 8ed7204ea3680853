package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

const repository = "../../.."

func TestExamples(t *testing.T)  { runProject(t, repository+"/testdata/examples") }
func TestWorkbench(t *testing.T) { runProject(t, repository+"/testdata/workbench") }

// runProject runs a folder's cases, each of which must pass.
func runProject(t *testing.T, dir string) {
	t.Helper()
	project, err := runner.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	selected, err := project.Select(cases.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	run, err := runner.Start(t.Context(), project, selected, runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range run.Wait(nil).Cases {
		t.Run(result.ID, func(t *testing.T) {
			if (result.Reason == event.RequiresUnmet || result.Reason == event.AdapterMissing) && os.Getenv("CI") == "" {
				t.Skip(result.Failure.Observed)
			}
			if teller := (story.Teller{}); result.Verdict != event.Pass {
				t.Error(ansi.Strip(teller.Heading(&result) + "\n" + strings.Join(teller.Failure(&result.Outcome), "\n")))
			}
		})
	}
}
