package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/history"
)

func (a *app) compileCommand() *cobra.Command {
	var id string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "compile ID",
		Short: "Turn what a model did into a draft of plain steps",
		Long: "Takes a case's last result, which must be a pass, and writes beside the case a draft that does the same with no model.\n" +
			"The draft is replayed before it is saved.",
		Example: "  assay compile notes/add",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			project, selected, err := a.selectCases(nil, selection{Filter: cases.Filter{IDs: args}})
			if err != nil {
				return err
			}
			if len(selected) > 1 {
				return fmt.Errorf("%q names several cases, such as %s and %s; compile one", args[0], selected[0].ID, selected[1].ID)
			}
			ctx, stop := interruptible()
			defer stop()
			latest, err := history.LatestOf(ctx, project.Root)
			if err != nil {
				return err
			}
			saved, err := draft.Compile(ctx, project, selected[0].Case, latest[selected[0].ID].Result, id)
			if err != nil {
				return err
			}
			return a.reportSaved(ctx, saved, asJSON)
		},
	}
	cmd.Flags().StringVar(&id, "as", "", "give the draft the id `ID` (default: the case's, with -plain)")
	addJSONFlag(cmd, &asJSON)
	return cmd
}
