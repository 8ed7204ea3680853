package cases_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
)

const editedCase = `# About the file
id: a
trigger: {run: cat}   # the program
flows:
  greet: [type: hi, press: enter]
steps:
  # first
  - expect: 'One'  # why

  # second
  - expect:
      text: "a # b" # inner
      # between
      absent: Two
  - use: greet
  - run: |
      true
      # not a comment
  - repeat: 2
    steps:
      - press: j
# after
cleanup: ["true"]
---
id: b
steps: [run: "true"]
`

func openEdit(t *testing.T, text string) (*cases.Revision, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.assay.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	project := &cases.Project{Root: filepath.Dir(path)}
	all, err := project.Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	e, err := project.Edit(all[0])
	if err != nil {
		t.Fatal(err)
	}
	return e, path
}

func TestAnEditChangesOnlyItsStep(t *testing.T) {
	type change func(*cases.Revision) (*cases.Revision, error)
	insert := func(step int) change {
		return func(e *cases.Revision) (*cases.Revision, error) { return e.Insert(step, "press: x") }
	}
	replace := func(step int) change {
		return func(e *cases.Revision) (*cases.Revision, error) { return e.Replace(step, "press: x") }
	}
	remove := func(step int) change {
		return func(e *cases.Revision) (*cases.Revision, error) { return e.Remove(step) }
	}
	for _, test := range []struct {
		change   change
		old, new string
	}{
		{insert(0), "  # first", "  - press: x\n  # first"},
		{insert(1), "# why\n", "# why\n  - press: x\n"},
		{insert(2), "  - use", "  - press: x\n  - use"},
		{insert(3), "hi, ", "hi, {press: x}, "},
		{insert(5), "  - repeat", "  - press: x\n  - repeat"},
		{insert(7), "# after", "  - press: x\n# after"},
		{replace(0), "expect: 'One'", "press: x"},
		{
			replace(1), "  - expect:\n      text: \"a # b\" # inner\n      # between\n      absent: Two",
			"  # inner\n  # between\n  - press: x",
		},
		{replace(3), "press: enter]", "{press: x}]"},
		{replace(4), "run: |\n      true\n      # not a comment", "press: x"},
		{replace(6), "press: j", "press: x"},
		{remove(0), "  - expect: 'One'  # why\n", ""},
		{remove(2), "type: hi, ", ""},
		{remove(3), ", press: enter", ""},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			e, path := openEdit(t, strings.ReplaceAll(editedCase, "\n", newline))
			changed, err := test.change(e)
			if err == nil {
				err = changed.Save()
			}
			got, _ := os.ReadFile(path)
			want := strings.ReplaceAll(strings.Replace(editedCase, test.old, test.new, 1), "\n", newline)
			if err != nil || string(got) != want || e.Saved() || !changed.Saved() {
				t.Errorf("%q to %q: %v\n%s", test.old, test.new, err, got)
			}
		}
	}
}

func TestTheOnlyStepCanBeRemovedAndAnotherAdded(t *testing.T) {
	e, _ := openEdit(t, "trigger: {run: cat}\nsteps:\n  - press: j\n")
	e, err := e.Remove(0)
	if err == nil {
		e, err = e.Insert(0, "press: k")
	}
	if err != nil || e.Text() != "trigger: {run: cat}\nsteps:\n  - press: k\n" {
		t.Fatal(err, e)
	}
}

func TestAnEditIsRefusedAndNothingIsLost(t *testing.T) {
	e, path := openEdit(t, editedCase)
	for written, want := range map[string]string{"pres: x": `did you mean "press"`, "expect: a: b": "in quotes"} {
		if _, err := e.Insert(0, written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", written, err)
		}
	}
	changed, _ := e.Insert(0, "press: x")
	if err := os.WriteFile(path, []byte("# someone else's"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := changed.Save()
	if got, _ := os.ReadFile(path); err == nil || string(got) != "# someone else's" {
		t.Errorf("saving gave %v, and left %q", err, got)
	}
}
