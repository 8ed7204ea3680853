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
	Greeting = "Cases for a small notes program. Press R to run them, or 3 to review a change."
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

// Prime runs the sample's cases whose baselines have changed, so that there is something
// to review from the start.
func Prime(project *cases.Project) error {
	selected, err := project.Select(cases.Filter{IDs: []string{"looks/*"}})
	if err != nil {
		return err
	}
	run, err := runner.Start(context.Background(), project, selected, runner.Options{})
	if err == nil {
		run.Wait(nil)
	}
	return err
}
