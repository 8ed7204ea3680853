// Package cli is assay's command line: flags, wiring and exit codes.
package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui"
)

// exitCode is an error that has been reported already.
type exitCode int

const (
	exitFail        exitCode = 1
	exitUsage       exitCode = 2
	exitUnobserved  exitCode = 3
	exitBlocked     exitCode = 4
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

// exitFor returns the error that ends a command with a verdict's code.
func exitFor(v event.Verdict) error {
	switch v {
	case event.Pass:
		return nil
	case event.Fail:
		return exitFail
	case event.Blocked:
		return exitBlocked
	default:
		return exitUnobserved
	}
}

// app is what every command shares.
type app struct {
	stdout, stderr *output
	// cwd is where assay was started, and dir where it was told to work.
	cwd, dir string
}

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	paceCollector()
	a := &app{stdout: newOutput(os.Stdout), stderr: newOutput(os.Stderr)}
	root := a.rootCommand()
	if root.SetArgs(args); len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		a.addCompletions(root)
	}
	cmd, err := root.ExecuteC()
	if unwritten := a.stdout.failed.Load(); err == nil && unwritten != nil {
		err = *unwritten
	}
	if code, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(code)
	}
	if problems, ok := errors.AsType[cases.Problems](err); ok {
		a.printProblems(a.stderr, problems)
		return int(exitUsage)
	}
	a.stderr.lines(ink.Wrap("assay: "+err.Error(), 0)...)
	if _, usage := errors.AsType[usageError](err); usage {
		a.stderr.lines("See: " + cmd.CommandPath() + " --help")
	}
	return int(exitUsage)
}

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// takes checks how many arguments a command has.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("usage: %s", cmd.UseLine())
		case len(args) > most:
			return usagef("unexpected argument %q", args[most])
		}
		return nil
	}
}

// noSuchCommand refuses an argument to a command that only holds others.
func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return usagef("unknown command %q", args[0])
}

const (
	groupFlakes    = "flakes"
	groupBaselines = "baselines"
	groupStart     = "start"
	groupCases     = "cases"
	groupAgents    = "agents"
	groupEvidence  = "evidence"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Verify terminal programs the way a person uses them",
		Long: "assay verifies terminal programs the way a person uses them, and says only what the evidence supports.\n" +
			"With no command it opens the workbench. To look around first, try: assay demo\n\n" +
			"Exit codes: 0 pass, 1 fail, 2 bad usage or case file, 3 unobserved, 4 blocked, 130 interrupted.",
		Version:                    version(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		Args:                       noSuchCommand,
		SuggestionsMinimumDistance: 2,
		PersistentPreRunE:          func(*cobra.Command, []string) error { return a.settleDirs() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.interactive() {
				return cmd.Help()
			}
			return a.workbench(tui.Options{Dir: a.dir})
		},
	}
	root.SetVersionTemplate("assay {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "work as if started in `DIR`")
	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{groupStart, "Getting started:", []*cobra.Command{
			a.demoCommand(), a.exploreCommand(), a.initCommand(), a.recordCommand(), a.doctorCommand(), a.manCommand(),
		}},
		{groupCases, "Cases:", []*cobra.Command{a.runCommand(), a.listCommand(), a.checkCommand(), a.planCommand(), a.schemaCommand()}},
		{groupBaselines, "Baselines:", []*cobra.Command{a.reviewCommand(), a.baselineCommand()}},
		{groupFlakes, "Flakes:", []*cobra.Command{a.stressCommand(), a.flakesCommand(), a.quarantineCommand()}},
		{groupAgents, "For agents:", []*cobra.Command{a.mcpCommand(), a.gateCommand(), a.guardCommand(), a.compileCommand(), a.admitCommand()}},
		{groupEvidence, "Evidence:", []*cobra.Command{a.showCommand(), a.renderCommand(), a.mergeCommand(), a.importCommand(), a.gcCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.id
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.demoTargetCommand())
	return root
}

func (a *app) workbench(options tui.Options) error {
	ctx, stop := interruptible()
	defer stop()
	err := tui.Run(ctx, options)
	if errors.Is(err, tui.ErrAbandoned) || err == nil && ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}

// released is set when a release archive is built.
var released string

func version() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
