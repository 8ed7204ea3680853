package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// breakage is a way to spoil one step of an example. It returns the steps to put in its place, and
// whether it applies to that step.
type breakage func(step cases.Step, nowhere cases.Text) ([]cases.Step, bool)

var breakages = map[string]breakage{
	"the program loses an input": func(step cases.Step, _ cases.Text) ([]cases.Step, bool) {
		switch step.Action.(type) {
		case cases.Type, cases.Press, cases.Resize:
			return nil, true
		}
		return nil, false
	},
	"an expectation is wrong": func(step cases.Step, nowhere cases.Text) ([]cases.Step, bool) {
		e, _ := step.Action.(cases.Expect)
		switch {
		case e.Exit != nil:
			e.Exit = &cases.Exit{Code: e.Exit.Code + 1}
		case !e.Text.IsZero():
			e.Text = nowhere
		default:
			return nil, false
		}
		step.Action = e
		return []cases.Step{step}, true
	},
}

// TestExamplesNoticeBreakage spoils each step of each example for a third-party program in turn.
// None may then pass, and each kind of breakage must make each example fail.
func TestExamplesNoticeBreakage(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs every example again for each of its checks")
	}
	project, err := runner.Load(repository + "/testdata/examples")
	if err != nil {
		t.Fatal(err)
	}
	nowhere := textOf(t, "no program shows this")
	var spoilt []cases.Selected
	kinds := map[string]string{}
	for _, example := range project.Cases {
		if example.Dir() != project.Root {
			continue
		}
		for name, spoil := range breakages {
			for i, step := range example.Steps {
				if instead, applies := spoil(step, nowhere); applies {
					c := *example
					c.ID = fmt.Sprintf("%s/%d", example.ID, i+1)
					c.Steps = slices.Concat(example.Steps[:i], instead, example.Steps[i+1:])
					c.Timeout = 3 * time.Second // btop redraws at each even second
					spoilt = append(spoilt, cases.Selected{Case: &c})
					kinds[c.ID] = example.ID + ", when " + name
				}
			}
		}
	}
	run, err := runner.Start(t.Context(), project, spoilt, runner.Options{Workers: 6, Unstored: true})
	if err != nil {
		t.Fatal(err)
	}
	failed := map[string]bool{}
	for _, result := range run.Wait(nil).Cases {
		if result.Reason == event.RequiresUnmet && os.Getenv("CI") == "" {
			continue
		}
		if result.Verdict == event.Pass {
			t.Errorf("%s passes (%s)", kinds[result.ID], result.ID)
		}
		failed[kinds[result.ID]] = failed[kinds[result.ID]] || result.Verdict == event.Fail
	}
	for kind, ever := range failed {
		if !ever {
			t.Errorf("%s never fails", kind)
		}
	}
}

func textOf(t *testing.T, text string) cases.Text {
	t.Helper()
	dir := t.TempDir()
	source := "id: text\ntrigger: {run: cat}\nsteps: [{expect: " + text + "}]\n"
	if err := os.WriteFile(filepath.Join(dir, "text.assay.yaml"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	project, err := runner.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	e, _ := project.Cases[0].Steps[0].Action.(cases.Expect)
	return e.Text
}

// TestLazygitExamplesNoticeAWrongOutcome leaves out the last input of each, which is the one that does the work.
func TestLazygitExamplesNoticeAWrongOutcome(t *testing.T) {
	needProgram(t, "lazygit")
	project, err := runner.Load(repository+"/testdata/examples", "lazygit")
	if err != nil {
		t.Fatal(err)
	}
	var spoilt []cases.Selected
	for _, example := range project.Cases {
		last := len(example.Steps) - 1
		for !example.Steps[last].IsInput() {
			last--
		}
		c := *example
		c.Steps = slices.Concat(example.Steps[:last], example.Steps[last+1:])
		c.Steps[last].Timeout = time.Second
		if c.Trigger.Size.Cols == 100 {
			spoilt = append(spoilt, cases.Selected{Case: &c})
		}
	}
	run, err := runner.Start(t.Context(), project, spoilt, runner.Options{Workers: 4, Unstored: true})
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range run.Wait(nil).Cases {
		if f := result.Failure; f == nil || f.Step == 0 || spoilt[i].Steps[f.Step-1].Timeout != time.Second {
			t.Errorf("%s is %s: %+v", result.ID, result.Verdict, f)
		}
	}
	if len(spoilt) < 20 {
		t.Errorf("there are only %d examples", len(spoilt))
	}
}
