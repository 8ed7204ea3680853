package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/doctor"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try out what assay needs of this machine",
		Long:  "Tries out what assay needs of this machine and project. It exits 4 if something would keep cases from running.",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), a.dir)
			ok := !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.State == doctor.Broken })
			if !asJSON {
				a.printFindings(findings)
			} else if err := a.stdout.json(struct {
				OK      bool             `json:"ok"`
				Version int              `json:"version"`
				Checks  []doctor.Finding `json:"checks"`
			}{ok, event.Version, findings}); err != nil {
				return err
			}
			if !ok {
				return exitBlocked
			}
			return nil
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printFindings(findings []doctor.Finding) {
	const nameWidth = 16
	marks := map[doctor.State]string{doctor.Fine: ink.Good("ok     "), doctor.Weak: ink.Doubt("weak   "), doctor.Broken: ink.Bad("broken ")}
	a.stdout.lines("assay " + ink.Plain(version()))
	for _, f := range findings {
		a.stdout.lines(marks[f.State] + ink.Fit(ink.Strong(f.Name), nameWidth) + ink.Plain(f.Detail))
	}
}
