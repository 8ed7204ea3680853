// Package contract holds a backend to what it declares. The suite is cases whose right verdict is
// the start of their id, so it tests a backend just as cases use it.
package contract

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

//go:embed suite
var suite embed.FS

// Standing is how a backend did on one clause.
type Standing string

// The standings.
const (
	Kept   Standing = "kept"
	Broken Standing = "broken"
	// Undeclared: the clause needs a capability that the backend does not claim.
	Undeclared Standing = "undeclared"
)

// Clause is one promise, and how it went.
type Clause struct {
	Name     string        `json:"name"`
	Promise  string        `json:"promise"`
	Standing Standing      `json:"standing"`
	Wanted   event.Verdict `json:"wanted"`
	Result   event.Result  `json:"result"`
}

// Check runs the suite on one of a project's adapters. Of the options, it sets Adapters and
// AdapterRoot. The pages come from a server of its own on loopback.
func Check(ctx context.Context, project *cases.Project, adapter string, options runner.Options) (_ []Clause, err error) {
	address, stop, err := serve(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	dir, err := os.MkdirTemp("", "assay-contract-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	trial, err := lay(dir, address)
	if err != nil {
		return nil, err
	}
	trial.Plugins, options.Adapters, options.AdapterRoot = project.Plugins, []string{adapter}, project.Root
	selected, err := trial.Select(cases.Filter{})
	if err != nil {
		return nil, err
	}
	clauses, err := try(ctx, trial, selected, options)
	for i := range clauses {
		for tries := 1; err == nil && tries < mostTries && clauses[i].ranOutOfTime(); tries++ {
			var again []Clause
			if again, err = try(ctx, trial, selected[i:i+1], options); err == nil {
				clauses[i] = again[0]
			}
		}
	}
	return clauses, err
}

// mostTries bounds how often a clause is run.
const mostTries = 3

// ranOutOfTime reports whether the backend declined to judge because its target was still at work. Some
// clauses have short deadlines, so on a busy machine that breaks no promise. A wrong pass or fail always does.
func (c Clause) ranOutOfTime() bool {
	unfinished := c.Result.Reason == event.StillDrawing || c.Result.Reason == event.StillBusy
	return c.Standing == Broken && unfinished
}

func try(ctx context.Context, trial *cases.Project, selected []cases.Selected, o runner.Options) ([]Clause, error) {
	run, err := runner.Start(ctx, trial, selected, o)
	if err != nil {
		return nil, err
	}
	var clauses []Clause
	for i, result := range run.Wait(nil).Cases {
		clauses = append(clauses, judge(selected[i].Case, result))
	}
	return clauses, ctx.Err()
}

func lay(dir, address string) (*cases.Project, error) {
	files, err := fs.Sub(suite, "suite")
	if err != nil {
		return nil, err
	}
	config := fmt.Appendf(nil, "params: {site: %q, other_site: %q}\ntimeout: 10s\ntrigger: {reset: none}\n", address, strings.Replace(address, "127.0.0.1", "localhost", 1))
	if err := errors.Join(os.CopyFS(dir, files), os.WriteFile(filepath.Join(dir, cases.ConfigName), config, 0o600)); err != nil {
		return nil, err
	}
	return runner.Load(dir)
}

// judge takes a case's first tag for the reason that it must give.
func judge(c *cases.Case, result event.Result) Clause {
	verdict, name, _ := strings.Cut(c.ID, "/")
	clause := Clause{Name: name, Promise: c.Scenario, Standing: Broken, Wanted: event.Verdict(verdict), Result: result}
	switch {
	case result.Reason == event.UnsupportedStep:
		clause.Standing = Undeclared
	case result.Verdict == clause.Wanted && (len(c.Tags) == 0 || string(result.Reason) == c.Tags[0]):
		clause.Standing = Kept
	}
	return clause
}
