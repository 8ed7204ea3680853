package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/doctor"
	"github.com/assay/assay/internal/contract"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	var name, endpoint string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try out what assay needs of this machine",
		Long: "Tries out what assay needs of this machine and project. It exits 4 if something would keep cases from running.\n" +
			"With --backend it runs the contract suite on one adapter or plug-in, and exits 1 if that breaks it.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if name != "" {
				return a.checkBackend(name, endpoint, asJSON)
			}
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
	cmd.Flags().StringVar(&name, "backend", "", "run the contract suite on the adapter or plug-in `NAME`")
	cmd.Flags().StringVar(&endpoint, "endpoint", "", "for attach, the running browser at `ADDRESS`")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printFindings(findings []doctor.Finding) {
	const nameWidth = 16
	marks := map[doctor.State]string{doctor.Fine: ink.Good("ok     "), doctor.Weak: ink.Doubt("weak   "), doctor.Absent: ink.Faint("absent "), doctor.Broken: ink.Bad("broken ")}
	a.stdout.lines("assay " + ink.Plain(version()))
	for _, f := range findings {
		a.stdout.lines(marks[f.State] + ink.Fit(ink.Strong(f.Name), nameWidth) + ink.Plain(f.Detail))
	}
}

func (a *app) checkBackend(name, endpoint string, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	project := doctor.Project(a.dir)
	if name == "attach" && endpoint == "" {
		return usagef("attach needs a running browser; name it with --endpoint")
	}
	clauses, err := contract.Check(ctx, project, name, runner.Options{Endpoint: endpoint})
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if err != nil {
		return usageError{err}
	}
	counts, ran := map[contract.Standing]int{}, false
	for _, c := range clauses {
		counts[c.Standing]++
		ran = ran || c.Result.Verdict != event.Blocked
	}
	verdict := event.Pass
	if !ran {
		verdict = event.Blocked
	} else if counts[contract.Broken] > 0 {
		verdict = event.Fail
	}
	if asJSON {
		return cmp.Or(a.stdout.json(struct {
			Verdict event.Verdict     `json:"verdict"`
			Version int               `json:"version"`
			Backend string            `json:"backend"`
			Clauses []contract.Clause `json:"clauses"`
		}{verdict, event.Version, name, clauses}), exitFor(verdict))
	}
	a.printClauses(clauses, ran)
	a.stdout.lines(fmt.Sprintf("%s  %s: %d kept, %d broken, %d for what it does not declare", ink.Word(verdict), ink.Plain(name), counts[contract.Kept], counts[contract.Broken], counts[contract.Undeclared]))
	return exitFor(verdict)
}

// printClauses stops at the first that is broken if none ran, as all would say the same.
func (a *app) printClauses(clauses []contract.Clause, ran bool) {
	t := a.teller("")
	for _, c := range clauses {
		switch c.Standing {
		case contract.Kept:
			a.stdout.lines(ink.Good("ok     ") + ink.Plain(c.Promise))
		case contract.Broken:
			got := c.Result
			if f := got.Failure; f != nil && f.Page != nil {
				f.Page.Picture = "" // it went with the suite's folder
			}
			a.stdout.lines(slices.Concat([]string{ink.Bad("broken ") + ink.Plain(c.Promise)},
				t.Field("verdict", fmt.Sprintf("%s %s, where %s is right", got.Verdict, got.Reason, c.Wanted)), t.Failure(&got.Outcome))...)
			if !ran {
				return
			}
		}
	}
}
