package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (a *app) stressCommand() *cobra.Command {
	const untilFailAttempts, replayAttempts = 1000, 3
	var s selection
	var options flake.Options
	var run runner.Options
	var replay string
	var r reports
	cmd := &cobra.Command{
		Use:   "stress [PATH…]",
		Short: "Run cases many times, and say why they flake",
		Long: "Runs each case many times, one at a time, and names the cause of its failures with the evidence and a remedy.\n" +
			"With --shake it also varies one thing at a time, and shrinks a disturbance that fails to the smallest that still does.",
		Example: "  assay stress --id notes/save -n 40 --shake\n  assay stress --id notes/save --replay key-gap:60ms",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("attempts") && options.Attempts < 1 {
				return usagef("-n must be at least 1")
			}
			if !cmd.Flags().Changed("seed") {
				options.Seed = flake.NewSeed()
			}
			if err := a.prepareReports(&r); err != nil {
				return err
			}
			s.own, s.notices = a.ownFiles(&r), &run.Notices
			project, selected, err := a.selectCases(paths, s)
			if err != nil {
				return err
			}
			usual := flake.DefaultAttempts
			if replay != "" {
				if options.Replay, err = parseReplay(replay, project, options.Shake); err != nil {
					return usageError{err}
				}
				usual = replayAttempts
			}
			if options.UntilFail && !options.Shake {
				usual = untilFailAttempts
			}
			options.Attempts = cmp.Or(options.Attempts, usual)
			run.Experiment, run.Disturbs = flake.Experiment(project.Root, options), options.Shake || options.Replay != nil
			return a.run(job{project, selected, run, r, a.command(project.Root, project.Files...)})
		},
	}
	s.addFlags(cmd)
	flags := cmd.Flags()
	flags.IntVarP(&options.Attempts, "attempts", "n", 0, fmt.Sprintf("make `N` undisturbed attempts (default %d)", flake.DefaultAttempts))
	flags.BoolVar(&options.UntilFail, "until-fail", false, "stop looking at the first failure; alone, it makes -n 1000")
	flags.BoolVar(&options.Shake, "shake", false, "also disturb timing, and run beside copies and after other cases")
	flags.Uint32Var(&options.Seed, "seed", 0, "choose the disturbances from the number `S` (default: at random)")
	flags.StringVar(&replay, "replay", "", "disturb every attempt by `DISTURBANCE`, as a diagnosis prints it")
	flags.StringSliceVar(&run.Adapters, "adapter", nil, "drive every case with the adapter `NAME`")
	flags.StringVar(&run.Endpoint, "endpoint", "", "attach pages' cases to the running browser at `ADDRESS`")
	r.addFlags(cmd, true, true)
	return cmd
}

func parseReplay(text string, project *cases.Project, shake bool) (*event.Disturbance, error) {
	if shake {
		return nil, fmt.Errorf("--replay goes without --shake")
	}
	d, err := event.ParseDisturbance(text)
	for _, id := range d.After {
		if err == nil && !slices.ContainsFunc(project.Cases, func(c *cases.Case) bool { return c.ID == id }) {
			err = fmt.Errorf("no case has the id %q", id)
		}
	}
	return &d, err
}
