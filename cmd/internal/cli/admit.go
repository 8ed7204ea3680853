package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/draft"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner/event"
)

func (a *app) admitCommand() *cobra.Command {
	var admission cases.Admission
	var asJSON, allowWrites bool
	cmd := &cobra.Command{
		Use:   "admit ID|FILE",
		Short: "Make a draft, or a repaired case, live",
		Long: "Shows a draft, or a flaky or blocked case, and runs it and its controls. If it passes it becomes live,\n" +
			"and its file says who admitted it. Without a terminal, this needs --by.",
		Example: "  assay admit notes/add",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			admission.By = strings.TrimSpace(admission.By)
			if admission.Interactive = admission.By == ""; admission.Interactive && (!a.interactive() || asJSON) {
				return usagef("without a terminal to ask on, this needs --by NAME")
			}
			project, candidate, err := a.nominate(args[0])
			if err != nil {
				return err
			}
			if candidate.NeedsConsent() && !admission.Interactive && !allowWrites {
				return usagef("%s writes for real; give it setup that resets the app, or add --allow-writes", args[0])
			}
			if !asJSON {
				a.stdout.lines(append(sourceLines(candidate.Source), "", ink.Plain(candidate.Plan()))...)
			}
			if admission.Interactive {
				if yes, err := a.asker().confirm("Run it, and make it live if it passes?"); err != nil || !yes {
					return cmp.Or(err, error(exitInterrupted))
				}
				admission.By = review.Who(cmd.Context(), project.Root)
			}
			return a.admit(project, candidate, admission, asJSON)
		},
	}
	cmd.Flags().StringVar(&admission.By, "by", "", "admit it as `NAME`, without asking")
	cmd.Flags().BoolVar(&allowWrites, "allow-writes", false, "run a case that writes for real and has no reset")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) nominate(name string) (*cases.Project, *draft.Candidate, error) {
	paths, s := []string{name}, selection{}
	if info, err := os.Stat(a.path(name)); err != nil || !info.Mode().IsRegular() {
		paths, s.IDs = nil, paths
	}
	project, selected, err := a.selectCases(paths, s)
	if err != nil {
		return nil, nil, err
	}
	if waiting := slices.DeleteFunc(slices.Clone(selected), func(c cases.Selected) bool { return c.Status == cases.Live }); len(waiting) > 0 {
		selected = waiting
	}
	if i := slices.IndexFunc(selected, func(c cases.Selected) bool { return c.Pos != selected[0].Pos }); i >= 0 {
		return nil, nil, fmt.Errorf("%q names several cases, such as %s and %s; admit them one at a time", name, selected[0].Name, selected[i].Name)
	}
	candidate, err := draft.Nominate(project, selected[0].Case)
	return project, candidate, err
}

func (a *app) admit(project *cases.Project, candidate *draft.Candidate, admission cases.Admission, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	report, _, err := a.perform(ctx, job{project, candidate.Cases, candidate.Options, reports{json: asJSON}, a.command(project.Root, project.Files...)})
	if err != nil {
		return err
	}
	if report.Interrupted {
		return exitInterrupted
	}
	admission.Run = report.Run
	refused := candidate.Admit(report.Cases, admission)
	if asJSON {
		err = a.stdout.json(struct {
			event.Report
			Admitted bool `json:"admitted"`
		}{report, refused == nil})
	} else if refused == nil {
		a.stdout.lines(ink.Good("Admitted") + " " + ink.Plain(candidate.Cases[0].Name+", by "+admission.By+". It is live, and counts."))
	}
	if refused != nil {
		a.stderr.lines(ink.Wrap("assay: "+refused.Error(), 0)...)
		return cmp.Or(exitFor(report.Verdict), error(exitUsage))
	}
	return err
}
