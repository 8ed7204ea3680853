package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

type showOptions struct {
	phases        bool
	attempt, step int
	reports
}

func (a *app) showCommand() *cobra.Command {
	var options showOptions
	cmd := &cobra.Command{
		Use:     "show [RUN] [CASE]",
		Short:   "Show a stored run, or one case of it step by step",
		Long:    "Shows a stored run, by default the last. With only a case, it shows the last run that had that case.",
		Example: "  assay show\n  assay show notes/save\n  assay show 7f3a notes/save --step 3",
		Args:    takes(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, err := a.root()
			if err = cmp.Or(err, a.prepareReports(&options.reports)); err != nil {
				return err
			}
			run, id, err := findShown(cmd.Context(), root, args)
			switch {
			case err != nil:
				return err
			case id != "" && (len(options.files()) > 0 || options.github):
				return usagef("a report is of a whole run, so leave the case out")
			case id != "":
				return a.showCase(root, run, id, options)
			case options.attempt != 0 || options.step != 0:
				return usagef("--attempt and --step need a case")
			}
			return a.showRun(root, run, &options.reports)
		},
	}
	cmd.Flags().IntVar(&options.attempt, "attempt", 0, "show attempt `N` (default: the first that did not pass)")
	cmd.Flags().IntVar(&options.step, "step", 0, "show the screen after step `N` (default: the last)")
	cmd.Flags().BoolVar(&options.phases, "phases", false, "also show how the time was spent, in the attempt or the step")
	options.addFlags(cmd, true, false)
	return cmd
}

// findShown reads the arguments, of which a lone one may be a run or a case.
func findShown(ctx context.Context, root string, args []string) (run runs.Run, id string, err error) {
	name := "last"
	if len(args) > 0 {
		name = args[0]
	}
	run, err = runs.Find(root, name)
	if len(args) == 2 {
		return run, args[1], err
	}
	if !errors.Is(err, runs.ErrNotFound) {
		return run, "", err
	}
	var last []history.Attempt
	if err = history.Use(ctx, root, func(x *history.Index) (err error) {
		last, err = x.Attempts(name, 1)
		return err
	}); err != nil || len(last) == 0 {
		return run, "", cmp.Or(err, fmt.Errorf("no stored run or attempt is named %q", name))
	}
	return last[0].Run, name, nil
}

// showRun tells of a run as the command that made it did.
func (a *app) showRun(root string, run runs.Run, r *reports) error {
	report, err := run.Report()
	if err != nil {
		return err
	}
	if !r.quiet() {
		lift := a.shield(r)
		(&console.Reporter{Results: a.stdout, Notices: a.stderr, Teller: a.teller(root), Command: a.command(root)}).Recount(report)
		lift()
	}
	return a.writeReports(r, sourceOf(root, report))
}

func (a *app) showCase(root string, run runs.Run, id string, options showOptions) error {
	report, err := run.Report()
	if err != nil {
		return err
	}
	result, err := findResult(report, id)
	if err != nil {
		return err
	}
	attempts, err := run.Attempts(id)
	if err != nil {
		return err
	}
	if options.json {
		return a.stdout.json(struct {
			Verdict event.Verdict `json:"verdict"`
			Version int           `json:"version"`
			Run     string        `json:"run"`
			*event.Result
			Attempts []runs.Attempt `json:"attempts"`
		}{result.Verdict, event.Version, run.ID, result, attempts})
	}
	t := a.teller(root)
	lines := slices.Concat([]string{t.Heading(result)}, t.Field("scenario", result.Scenario),
		t.Field("run", fmt.Sprintf("%s, %s, on %s (%s)", runs.Short(run.ID), report.Started.Local().Format(time.DateTime), result.Adapter, result.Plane)), t.Legs(result))
	if len(attempts) == 0 {
		a.stdout.lines(append(lines, t.Failure(&result.Outcome)...)...)
		return nil
	}
	attempt, err := pickAttempt(attempts, options)
	if err != nil {
		return err
	}
	if len(attempts) > 1 {
		var marks strings.Builder
		for i := range attempts {
			if isControl(attempts[i]) {
				marks.WriteString(ink.Faint(fmt.Sprintf(", %d is a control", attempts[i].Number)))
			} else {
				marks.WriteString(ink.Symbol(attempts[i].Verdict))
			}
		}
		lines = append(lines, t.Field("attempt", fmt.Sprintf("%d of %d, on %s  %s", attempt.Number, len(attempts), attempt.Adapter, &marks))...)
	}
	told := *result
	told.Outcome = attempt.Outcome
	a.stdout.lines(slices.Concat(lines, a.tellAttempt(t, run, attempt, options), t.Evidence(&told, true))...)
	return nil
}

func findResult(report event.Report, id string) (*event.Result, error) {
	ids := make([]string, len(report.Cases))
	for i := range report.Cases {
		if ids[i] = report.Cases[i].ID; ids[i] == id {
			return &report.Cases[i], nil
		}
	}
	if hint := spelling.Suggest(id, ids); hint != "" {
		return nil, fmt.Errorf("the run %s has no case %q; %s", runs.Short(report.Run), id, hint)
	}
	return nil, fmt.Errorf("the run %s has no case %q", runs.Short(report.Run), id)
}

func isControl(a runs.Attempt) bool {
	return a.Disturbance != nil && a.Disturbance.Shake.Controls()
}

func pickAttempt(attempts []runs.Attempt, options showOptions) (*runs.Attempt, error) {
	i := options.attempt - 1
	if options.attempt == 0 {
		i = max(slices.IndexFunc(attempts, func(a runs.Attempt) bool {
			return a.Verdict != event.Pass && !isControl(a)
		}), 0)
	}
	if i < 0 || i >= len(attempts) {
		return nil, fmt.Errorf("the case had %s", ink.Count(len(attempts), "attempt"))
	}
	if options.step < 0 || options.step > len(attempts[i].Steps) {
		return nil, fmt.Errorf("the attempt got through %s", ink.Count(len(attempts[i].Steps), "step"))
	}
	return &attempts[i], nil
}

func (a *app) tellAttempt(t story.Teller, run runs.Run, attempt *runs.Attempt, options showOptions) []string {
	lines, shown := []string{""}, options.step
	for _, s := range attempt.Steps {
		about := ink.Duration(s.Took())
		if s.Basis != "" {
			about += ", " + s.Basis
		}
		if s.BasisDetail != "" {
			about += ": " + ink.Plain(s.BasisDetail)
		}
		if s.FoundBy != "" {
			about += ", found by " + string(s.FoundBy)
		}
		if s.Name != "" {
			s.Summary = s.Name + ": " + s.Summary
		}
		lines = append(lines, fmt.Sprintf("  %s %2d %s  %s", ink.Mark(s.Verdict), s.Number, ink.Plain(s.Summary), ink.Faint(about)))
	}
	lines = append(lines, "")
	if shown == 0 && attempt.Failure != nil {
		lines = append(lines, t.Failure(&attempt.Outcome)...)
	} else if len(attempt.Steps) > 0 {
		if shown == 0 {
			shown = len(attempt.Steps)
		}
		if s := attempt.Steps[shown-1]; s.Frame != nil {
			lines = append(lines, t.Screen(fmt.Sprintf("after step %d, %s", shown, s.Terminal), s.Frame)...)
		} else if s.Page != nil {
			lines = slices.Concat(lines, t.Page(s.Page, s.Summary), t.File("picture", s.Page.Picture))
		}
	}
	for _, log := range attempt.Observed {
		lines = append(lines, t.Log(log)...)
	}
	if options.phases && options.step > 0 {
		lines = append(lines, t.Phases(attempt.Steps[shown-1].Diagnostics)...)
	} else if options.phases {
		lines = append(lines, t.Phases(attempt.Diagnostics)...)
	}
	lines = append(lines, t.Remarks(&attempt.Outcome)...)
	t.Width = 0 // a path must stay in one piece
	for _, recording := range attempt.Recordings {
		path := a.shown(run.Path(recording.Path))
		if recording.Truncated {
			path += " (cut short at its size limit)"
		}
		lines = append(lines, t.Field("recording", path)...)
	}
	return lines
}
