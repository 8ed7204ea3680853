package runner_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

type files map[string]string

// lay writes the files to a new project, and returns its root.
func (f files) lay(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	f["assay.yaml"] += ""
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// project loads a new project of some files.
func project(t testing.TB, f files) *cases.Project {
	t.Helper()
	p, err := runner.Load(f.lay(t))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func start(ctx context.Context, t testing.TB, p *cases.Project, options runner.Options) *runner.Run {
	t.Helper()
	selected, err := p.Select(cases.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	run, err := runner.Start(ctx, p, selected, options)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// one runs a project of one case file, and returns the first result.
func one(t *testing.T, content string, options runner.Options) (event.Result, *cases.Project) {
	t.Helper()
	p := project(t, files{"c.assay.yaml": content})
	return start(t.Context(), t, p, options).Wait(nil).Cases[0], p
}

func wantVerdict(t *testing.T, r event.Result, verdict event.Verdict, reason event.Reason) {
	t.Helper()
	if r.Verdict != verdict || r.Reason != reason {
		f := cmp.Or(r.Failure, &event.Failure{})
		t.Fatalf("%s is %s (%s), want %s (%s)\n%s, step %d: %s; %s", r.ID, r.Verdict, r.Reason, verdict, reason, f.Location, f.Step, f.Observed, f.Nearest)
	}
}

// lacking skips a test whose outside program is missing, and fails it in CI.
func lacking(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// programPath is the PATH for cases. The system's python3 starts faster than a version manager's shim.
func programPath() string { return "/usr/bin:" + os.Getenv("PATH") }

func readIn(t *testing.T, p *cases.Project, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(p.Root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
