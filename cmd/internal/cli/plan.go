package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// addAdapterFlags adds the flags that bear on which adapter drives.
func addAdapterFlags(cmd *cobra.Command, options *runner.Options) {
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Adapters, "adapter", nil, "drive with `NAMES`; with several, run on each and say where they disagree")
	flags.StringVar(&options.Endpoint, "endpoint", "", "attach pages' cases to the running browser at `ADDRESS`")
	flags.StringSliceVar(&options.Observe, "observe", nil, "add the observers `NAMES`: "+strings.Join(cases.Observers(), ", "))
	flags.BoolVar(&options.Escalate, "escalate", false, "after a fail or an unobserved, also try the next plane")
}

func (a *app) planCommand() *cobra.Command {
	var s selection
	var options runner.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "plan [PATH…]",
		Short: "Explain which adapter would drive each case, and why",
		Long: "Shows for each case the evidence that it needs, the adapters that suffice, the one chosen, and why the others were not.\n" +
			"It runs no case, but starts the project's plug-ins to ask what they can do.",
		Example: "  assay plan\n  assay plan --id 'web/*' --adapter dom",
		RunE: func(cmd *cobra.Command, paths []string) error {
			project, selected, err := a.selectCases(paths, s)
			if err != nil {
				return err
			}
			plans, err := runner.Explain(cmd.Context(), project, cases.Of(selected), options)
			if err != nil {
				return usageError{err}
			}
			if asJSON {
				return a.stdout.json(struct {
					Version int           `json:"version"`
					Cases   []runner.Plan `json:"cases"`
				}{event.Version, plans})
			}
			for i, p := range plans {
				a.stdout.lines(append(make([]string, min(i, 1)), console.TellPlan(a.teller(project.Root), p)...)...)
			}
			return nil
		},
	}
	s.addFlags(cmd)
	addAdapterFlags(cmd, &options)
	addJSONFlag(cmd, &asJSON)
	return cmd
}
