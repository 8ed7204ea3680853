// Package demo is a sample project, and the small program that it verifies.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
)

//go:embed sample
var sample embed.FS

const (
	// PassingTag marks the sample's cases that pass.
	PassingTag = "passes"
	// TargetCommand is the hidden command under which assay is the sample's target.
	TargetCommand = "demo-notes"
	// Greeting is the workbench's first words in the demo.
	Greeting = "Press R to run the cases, 3 to review a change, or 4 to see why one flakes."
)

// Lay writes the sample into a folder that is empty or does not exist yet.
func Lay(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; to open a project, run assay in it", dir)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s \"$@\"\n", story.Quote(self), TargetCommand)
	return os.WriteFile(filepath.Join(dir, "notes"), []byte(script), 0o755)
}

// Prime gives the sample a past: changes to review, and a case that has been seen to flake.
func Prime(project *cases.Project) error {
	const repeats, mostRounds = 8, 5
	_, err := run(project, "looks/*", runner.Options{})
	for round, flaked := 0, false; round < mostRounds && !flaked && err == nil; round++ {
		flaked, err = run(project, "trouble/flaky", runner.Options{Repeat: repeats})
	}
	return err
}

func run(project *cases.Project, ids string, options runner.Options) (flaked bool, err error) {
	selected, err := project.Select(cases.Filter{IDs: []string{ids}})
	if err != nil {
		return false, err
	}
	r, err := runner.Start(context.Background(), project, selected, options)
	if err != nil {
		return false, err
	}
	return r.Wait(nil).Cases[0].Flaky, nil
}
