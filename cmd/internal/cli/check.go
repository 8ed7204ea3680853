package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

type checkedProblem struct {
	event.Location
	Column  int    `json:"column"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

func (a *app) checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [PATH…]",
		Short: "Report every mistake in case files, without running anything",
		RunE: func(_ *cobra.Command, paths []string) error {
			project, err := a.load(paths)
			problems, mistakes := errors.AsType[cases.Problems](err)
			switch {
			case err != nil && !mistakes:
				return err
			case !mistakes && len(project.Cases) == 0:
				return noCases(project)
			case asJSON:
				err = a.checkJSON(project, problems)
			case mistakes:
				a.printProblems(a.stdout, problems)
			default:
				a.stdout.lines(ink.Good("no mistakes") + " in " + ink.Count(len(project.Cases), "case") + ", in " + ink.Count(len(project.Files), "file"))
			}
			if mistakes {
				return exitUsage
			}
			return err
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) checkJSON(project *cases.Project, problems cases.Problems) error {
	checked := make([]checkedProblem, len(problems))
	for i, p := range problems {
		checked[i] = checkedProblem{event.Location{File: project.Rel(p.Pos.File), Line: p.Pos.Line}, p.Pos.Col, p.Message, p.Hint}
	}
	return a.stdout.json(struct {
		OK       bool             `json:"ok"`
		Version  int              `json:"version"`
		Files    int              `json:"files"`
		Cases    int              `json:"cases"`
		Problems []checkedProblem `json:"problems"`
	}{len(problems) == 0, event.Version, len(project.Files), len(project.Cases), checked})
}
