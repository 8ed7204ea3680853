package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (a *app) runCommand() *cobra.Command {
	var s selection
	var options runner.Options
	var asJSON, failed bool
	cmd := &cobra.Command{
		Use:   "run [PATH…]",
		Short: "Run cases",
		Long:  "Runs the cases in the given files and folders, or under the current folder, and stores their evidence.",
		Example: "  assay run\n  assay run tests/editor --tag smoke\n" +
			"  assay run --id 'notes/*' --repeat 20",
		RunE: func(cmd *cobra.Command, paths []string) error {
			for name, value := range map[string]int{"jobs": options.Workers, "repeat": options.Repeat, "retries": options.Retries + 1} {
				if cmd.Flags().Changed(name) && value < 1 {
					return usagef("--%s cannot be %s", name, cmd.Flags().Lookup(name).Value)
				}
			}
			project, selected, err := a.selectCases(paths, s)
			if err == nil && failed {
				selected, err = onlyNotPassed(cmd.Context(), project.Root, selected)
			}
			if err != nil {
				return err
			}
			return a.run(project, selected, options, asJSON, a.command(project.Root, project.Files...))
		},
	}
	s.addFlags(cmd)
	flags := cmd.Flags()
	addAdapterFlags(cmd, &options)
	flags.BoolVar(&options.NoDiagnostics, "no-diagnostics", false, "do not record the phases of each operation")
	flags.IntVarP(&options.Workers, "jobs", "j", 0, "run `N` cases at once (default: one per processor)")
	flags.IntVar(&options.Repeat, "repeat", 0, "run each case `N` times; the verdicts must agree")
	flags.IntVar(&options.Retries, "retries", 0, "try a case that does not pass up to `N` more times; a late pass is flaky")
	flags.BoolVar(&failed, "failed", false, "only cases that last did not pass, or that an interrupt left unrun")
	flags.BoolVar(&options.Strict, "strict", false, "count cases whose requires are unmet, as blocked")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func adapterFlags(options runner.Options) (flags string) {
	if len(options.Adapters) > 0 {
		flags = " --adapter " + story.Quote(strings.Join(options.Adapters, ","))
	}
	if options.Endpoint != "" {
		flags += " --endpoint " + story.Quote(options.Endpoint)
	}
	return flags
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print the result as JSON")
}

// run runs cases and reports them. Failures suggest commands that start with
// command, if there is one.
func (a *app) run(project *cases.Project, selected []cases.Selected, options runner.Options, asJSON bool, command string) error {
	ctx, stop := interruptible()
	defer stop()
	run, err := runner.Start(ctx, project, selected, options)
	if err != nil {
		return usageError{err}
	}
	handle := (&console.Reporter{Results: a.stdout, Notices: a.stderr, Teller: a.teller(project.Root), Command: command, Flags: adapterFlags(options)}).Handle
	if asJSON {
		handle = func(e event.Event) {
			if notice, ok := e.(event.Notice); ok {
				a.stderr.lines("assay: " + ink.Plain(notice.Message))
			}
		}
	}
	report := a.follow(run, handle)
	// Any later use of the history catches up with what this cannot add now.
	defer func() { _ = history.Use(ctx, project.Root, nil) }()
	if asJSON {
		if err := a.stdout.json(report); err != nil {
			a.stderr.lines("assay: cannot write the report: " + ink.Plain(err.Error()))
			return cmp.Or(exitFor(report.Verdict), error(exitUsage))
		}
	}
	if report.Interrupted {
		return exitInterrupted
	}
	return exitFor(report.Verdict)
}

// follow passes a run's events on, with live progress if there is a terminal for
// it. Output that goes down a pipe may come out on that terminal at any time, so
// then there is none.
func (a *app) follow(run *runner.Run, handle func(event.Event)) event.Report {
	info, err := a.stdout.file.Stat()
	if cols, _ := a.stderr.size(); cols == 0 || !a.stderr.isTerminal() || err != nil || info.Mode()&os.ModeNamedPipe != 0 {
		return run.Wait(handle)
	}
	progress := console.NewProgress(a.stderr, a.stderr.size)
	defer progress.Close()
	return run.Wait(func(e event.Event) { progress.Handle(e, handle) })
}
