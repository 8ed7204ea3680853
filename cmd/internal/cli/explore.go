package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/explore"
	"github.com/assay/assay/internal/flake"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui"
)

func (a *app) exploreCommand() *cobra.Command {
	var options explore.Options
	var size string
	var asJSON, inWorkbench bool
	cmd := &cobra.Command{
		Use:   "explore [--from ID] [-- COMMAND [ARG…]]",
		Short: "Find a program's crashes and hangs, and get a draft case for each",
		Long: "Gives a terminal program inputs of its own choosing. Each crash, hang or dirty exit is replayed, " +
			"shrunk, and written as a draft case.\n" +
			"The program is confined: it writes only in a fresh folder, signals only its own processes, " +
			"and reaches only the case's services.",
		Example: "  assay explore --for 60s -- ./todo\n  assay explore --from notes/save",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.Dir = a.dir
			options.Command = args
			if !cmd.Flags().Changed("seed") {
				options.Seed = flake.NewSeed()
			}
			if size != "" {
				if options.Size, err = screen.ParseSize(size); err != nil {
					return usageError{err}
				}
			}
			switch err := checkExploring(cmd, options); {
			case err != nil:
				return err
			case !inWorkbench:
				return a.explore(options, asJSON)
			case asJSON || !a.interactive():
				return usagef("--workbench needs a terminal, and goes without --json")
			}
			return a.workbench(tui.Options{Dir: a.dir, Explore: &options})
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.DurationVar(&options.For, "for", explore.DefaultTime, "try new inputs for `TIME`")
	flags.StringVar(&options.From, "from", "", "begin where the case `ID` ends, with its files and services")
	flags.Uint32Var(&options.Seed, "seed", 0, "choose the inputs from the number `S` (default: at random)")
	flags.IntVar(&options.MaxFindings, "max-findings", 0, "stop at `N` findings")
	flags.DurationVar(&options.HangAfter, "hang-after", explore.DefaultHangAfter,
		"call it a hang when input is ignored for `TIME`")
	flags.IntVar(&options.Workers, "workers", 0, "run `N` copies of the program (default: two for each processor)")
	flags.BoolVar(&options.Unconfined, "unconfined", false, "let the program write, signal and connect anywhere")
	flags.StringVar(&size, "size", "", "the usual screen, as `COLSxROWS` (default: 80x24)")
	flags.BoolVar(&options.Here, "here", false, "run the program in this folder, which confined it can only read")
	flags.StringArrayVar(&options.Setup, "setup", nil,
		"run the shell `COMMAND` before each start; it may be given again")
	flags.BoolVar(&inWorkbench, "workbench", false, "watch it in the workbench, with a map of the screens")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func checkExploring(cmd *cobra.Command, o explore.Options) error {
	const mostWorkers = 256
	given := cmd.Flags().Changed
	switch hasCommand := strings.TrimSpace(strings.Join(o.Command, "")) != ""; {
	case !hasCommand && o.From == "":
		return usagef("name the program or a case, as in: assay explore -- ./todo")
	case o.From != "" && (hasCommand || given("size") || given("here") || given("setup")):
		return usagef("--from takes the program, its size, its folder and its set-up from the case")
	case o.For <= 0:
		return usagef("--for must be more than 0")
	case o.HangAfter < time.Second:
		return usagef("--hang-after must be at least 1s")
	case given("max-findings") && o.MaxFindings < 1:
		return usagef("--max-findings must be at least 1")
	case given("workers") && (o.Workers < 1 || o.Workers > mostWorkers):
		return usagef("--workers must be from 1 to %d", mostWorkers)
	}
	return nil
}

// exploreJSON is what explore prints with --json. Trouble says why it could not go on, if it could not.
type exploreJSON struct {
	Version int `json:"version"`
	explore.Report
	Trouble string `json:"trouble,omitempty"`
}

func (a *app) explore(options explore.Options, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	report := explore.Report{
		Findings: []explore.Finding{}, SetAside: []explore.Aside{}, Screens: []explore.Screen{}, Seed: options.Seed,
	}
	e, err := explore.Start(ctx, options)
	failed, _ := errors.AsType[*explore.StartError](err)
	switch {
	case err == nil:
		report = a.followExploration(e, asJSON)
		err = e.Err()
		failed, _ = errors.AsType[*explore.StartError](err)
	case failed == nil && !errors.Is(err, context.Canceled):
		return err
	}
	if asJSON {
		out := exploreJSON{Version: event.Version, Report: report}
		if err != nil {
			out.Trouble = err.Error()
		}
		if err := a.stdout.json(out); err != nil {
			return err
		}
	} else if e != nil {
		a.stdout.lines(a.tellExplored(&report, err == nil)...)
	}
	return a.endExploring(ctx, &report, failed, err)
}

func (a *app) endExploring(ctx context.Context, r *explore.Report, failed *explore.StartError, err error) error {
	if failed != nil {
		a.stderr.lines(ink.Wrap("assay: "+failed.Why, 0)...)
		if failed.Frame != nil && failed.Frame.String() != "" {
			a.stderr.lines(a.teller(a.dir).Screen("", failed.Frame)...)
		}
	}
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case failed == nil && err != nil:
		return err
	case len(r.Findings) > 0:
		return exitFail
	case failed != nil:
		return exitFor(failed.Verdict)
	case r.Inputs == 0:
		return exitUnobserved
	}
	return nil
}

// followExploration prints each finding as it comes, and keeps a line of progress on a terminal.
func (a *app) followExploration(e *explore.Exploration, quiet bool) explore.Report {
	const eraseLine = "\r\x1b[K"
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	cols, _ := a.stderr.size()
	live := !quiet && a.stderr.isTerminal()
	for told, over := 0, false; ; {
		select {
		case <-ticker.C:
		case <-e.Done():
			over = true
		}
		r := e.Report()
		if live {
			_, _ = io.WriteString(a.stderr.file, eraseLine) // progress may be lost
		}
		for ; told < len(r.Findings) && !quiet; told++ {
			f := r.Findings[told]
			a.stdout.lines(append(f.Tell(a.teller(a.dir), "assay run "+story.Quote(a.shown(f.Draft))), "")...)
		}
		if over {
			return r
		}
		progress := "Exploring: " + r.Progress()
		if r.Confirming > 0 {
			progress += "; confirming " + ink.Count(r.Confirming, "suspect")
		}
		if live {
			_, _ = io.WriteString(a.stderr, ink.Clip(ink.Faint(progress), max(cols-1, 1)))
		}
	}
}

func (a *app) tellExplored(r *explore.Report, whole bool) []string {
	const mostListed = 12
	t := a.teller(a.dir)
	var listed []string
	unreached := r.Unreached()
	for _, s := range unreached[:min(len(unreached), mostListed)] {
		listed = append(listed, s.Name+" ("+explore.BriefWay(s.Steps)+")")
	}
	if more := len(unreached) - mostListed; more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more, which --json and --workbench list", more))
	}
	lines := append(t.Field("no case", strings.Join(listed, "\n")), r.Remarks(t)...)
	found := ink.Good("No findings")
	if len(r.Findings) > 0 {
		found = ink.Bad(ink.Count(len(r.Findings), "finding"))
	} else if !whole || r.Inputs == 0 {
		found = ink.Doubt("No findings so far")
	}
	return append(lines, "", found+"  "+ink.Plain(fmt.Sprintf("%s, seed %d", r.Progress(), r.Seed)))
}
