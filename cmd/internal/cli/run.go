package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// job is a run to make, and how to tell of it.
type job struct {
	project  *cases.Project
	selected []cases.Selected
	options  runner.Options
	reports  reports
	// command starts the commands that failures suggest. Without it they suggest none.
	command string
}

func (a *app) runCommand() *cobra.Command {
	var s selection
	var j job
	var watching bool
	var build, replay string
	cmd := &cobra.Command{
		Use:   "run [PATH…]",
		Short: "Run cases",
		Long:  "Runs the cases in the given files and folders, or under the current folder, and stores their evidence.",
		Example: "  assay run\n  assay run tests/editor --tag smoke\n  assay run --id 'notes/*' --repeat 20\n" +
			"  assay run --watch\n  assay run --shard 2/4 --bundle shard-2.zip",
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			for name, value := range map[string]int{"jobs": j.options.Workers, "repeat": j.options.Repeat, "retries": j.options.Retries + 1} {
				if cmd.Flags().Changed(name) && value < 1 {
					return usagef("--%s cannot be %s", name, cmd.Flags().Lookup(name).Value)
				}
			}
			if j.options.Cover != "" {
				j.options.Cover = a.path(j.options.Cover)
			}
			if watching && replay != "" {
				return usagef("--replay goes without --watch; to keep it, write it into the case as replay")
			}
			if watching {
				return a.watch(paths, s, j, build)
			} else if build != "" {
				return usagef("--build goes with --watch; for every run, put build in %s", cases.ConfigName)
			}
			if err = a.prepareReports(&j.reports); err != nil {
				return err
			}
			s.own, s.notices = a.ownFiles(&j.reports), &j.options.Notices
			if j.project, j.selected, err = a.selectCases(paths, s); err != nil {
				return err
			}
			if replay != "" {
				if j.options.Replay, err = parseReplay(replay, j.project, false); err != nil {
					return usageError{err}
				}
			}
			var conditions []string
			if s.shard != "" {
				conditions = append([]string{change.Edits(cmd.Context(), j.project.Root)}, j.options.Adapters...)
			}
			if j.selected, j.options.Shard, err = a.shardOf(j.selected, s, conditions...); err != nil {
				return err
			}
			j.command = a.command(j.project.Root, j.project.Files...)
			return a.run(j)
		},
	}
	s.addFlags(cmd)
	s.addShardFlags(cmd)
	addAdapterFlags(cmd, &j.options)
	j.reports.addFlags(cmd, true, true)
	flags := cmd.Flags()
	flags.BoolVar(&j.options.NoDiagnostics, "no-diagnostics", false, "do not record the phases of each operation")
	flags.IntVarP(&j.options.Workers, "jobs", "j", 0, "run `N` cases at once (default: one per processor)")
	flags.IntVar(&j.options.Repeat, "repeat", 0, "run each case `N` times; the verdicts must agree")
	flags.IntVar(&j.options.Retries, "retries", 0, "try a case that does not pass up to `N` more times; a late pass is flaky")
	flags.StringVar(&replay, "replay", "", "disturb every attempt by `DISTURBANCE`, as a diagnosis prints it")
	flags.BoolVar(&s.failed, "failed", false, "only cases that last did not pass, or that an interrupt left unrun")
	flags.BoolVar(&j.options.Strict, "strict", false, "count cases whose requires are unmet, as blocked")
	flags.StringVar(&j.options.Cover, "cover", "", "collect the coverage of Go programs in `DIR`")
	flags.BoolVar(&watching, "watch", false, "run the cases, and then those that each change to a file bears on")
	flags.StringVar(&build, "build", "", "with --watch, run the shell `COMMAND` before each run")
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

// run does a job, and returns the error that exits with its verdict.
func (a *app) run(j job) error {
	ctx, stop := interruptible()
	defer stop()
	return a.runIn(ctx, j)
}

func (a *app) runIn(ctx context.Context, j job) error {
	var indexing sync.WaitGroup
	defer indexing.Wait()
	// Earlier runs are indexed while this one goes on. Any later use of the history catches up with the rest.
	indexing.Go(func() { _ = history.Use(ctx, j.project.Root, nil) })
	report, unwritten, err := a.perform(ctx, j)
	if err != nil {
		return err
	}
	source := sourceOf(j.project.Root, report)
	source.Flags = new(adapterFlags(j.options))
	unwritten = errors.Join(unwritten, a.writeReports(&j.reports, source))
	if len(j.selected) == 0 { // only a shard can be empty, and it is for merge to judge
		a.stderr.lines("assay: this shard has no cases")
		report.Verdict = event.Pass
	}
	if err = a.conclude(report.Verdict, unwritten); report.Interrupted {
		return exitInterrupted
	}
	return err
}

// perform runs a job's cases, and tells of them as they go. unwritten is the trouble with its stream.
func (a *app) perform(ctx context.Context, j job) (report event.Report, unwritten, err error) {
	stream, end, err := a.stream(&j.reports)
	if err != nil {
		return report, nil, err
	}
	run, err := runner.Start(ctx, j.project, j.selected, j.options)
	if err != nil {
		return report, end(), usageError{err}
	}
	defer a.shield(&j.reports)()
	reporter := &console.Reporter{Results: a.stdout, Notices: a.stderr, Teller: a.teller(j.project.Root), Command: j.command, Flags: adapterFlags(j.options)}
	report = a.follow(run, func(e event.Event) {
		notice, isNotice := e.(event.Notice)
		if stream(e); !j.reports.quiet() && len(j.selected) > 0 {
			reporter.Handle(e)
		} else if isNotice {
			a.stderr.lines("assay: " + ink.Plain(notice.Message))
		}
	})
	return report, end(), nil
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
