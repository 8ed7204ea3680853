package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/demo"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/tui"
)

func (a *app) demoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Open the workbench on a sample project",
		Long: "Lays a sample project in a temporary folder, or in DIR to keep it, and opens the workbench on it.\n" +
			"Without a terminal it runs the sample's passing cases.",
		Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if len(args) == 1 {
				return a.demo(a.path(args[0]), asJSON)
			}
			dir, err := os.MkdirTemp("", "assay-demo-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			return a.demo(dir, asJSON)
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) demo(dir string, asJSON bool) error {
	if err := demo.Lay(dir); err != nil {
		return err
	}
	project, err := runner.Load(dir)
	if err != nil {
		return err
	}
	if a.interactive() && !asJSON {
		if err := demo.Prime(project); err != nil {
			return err
		}
		return a.workbench(tui.Options{Dir: dir, Name: "demo", Greeting: demo.Greeting})
	}
	selected, err := project.Select(cases.Filter{Tags: []string{demo.PassingTag}})
	if err != nil {
		return err
	}
	a.stderr.lines(ink.Faint("Running the sample's passing cases. On a terminal, the demo opens the workbench."))
	return a.run(job{project: project, selected: selected, reports: reports{json: asJSON}})
}

func (a *app) demoTargetCommand() *cobra.Command {
	return &cobra.Command{
		Use: demo.TargetCommand, Hidden: true, DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error { return demo.Notes(args) },
	}
}
