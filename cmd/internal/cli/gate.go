package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/gate"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

func (a *app) gateCommand() *cobra.Command {
	var g gate.Gate
	var hook string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Check that what has changed is verified",
		Long: "Needs a pass, on the files as they are now, for each case that the change bears on, and runs those that have none.\n" +
			"It calls out cases that were weakened or removed, and baselines approved without a terminal.\n" +
			"This stops accidents. Against intent, the boundary is code review.",
		Example: "  assay gate\n  assay init --hook claude",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if g.Root, err = a.root(); err != nil {
				return err
			}
			g.Command = a.command(g.Root)
			g.Follow = func(run *runner.Run) event.Report { return a.follow(run, func(event.Event) {}) }
			if cmd.Flags().Changed("hook") {
				return a.answerHook(g, hook)
			}
			return a.checkGate(g, asJSON)
		},
	}
	cmd.Flags().StringVar(&hook, "hook", "", "answer as the stop hook of `AGENT`: "+strings.Join(gate.HookNames(), ", "))
	cmd.Flags().StringVar(&g.Base, "base", "", "take the change from `REF` (default: where the gate last opened)")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) checkGate(g gate.Gate, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	f, err := g.Check(ctx)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err != nil:
		return err
	case asJSON:
		if err := a.stdout.json(f); err != nil {
			return err
		}
		return exitFor(f.Verdict)
	}
	t := a.teller(g.Root)
	lines := append([]string{ink.Word(f.Verdict) + " the gate"}, t.Field("needed", f.Scope)...)
	if len(f.Cases) > 0 {
		lines = append(lines, t.Field("results", fmt.Sprintf("%d run now, %d passed already on this code", f.Ran, f.Stood))...)
	}
	for _, problem := range f.Problems {
		lines = append(lines, t.Field("problem", problem)...)
	}
	for _, doubt := range f.Doubts {
		lines = append(lines, t.Field("look at", doubt)...)
	}
	a.stdout.lines(lines...)
	return exitFor(f.Verdict)
}

// answerHook exits 0 whatever the answer is, as the agents read no other as a decision.
func (a *app) answerHook(g gate.Gate, name string) error {
	const mostPayload = 16 << 20
	hook, err := gate.FindHook(name)
	if err != nil {
		return usageError{err}
	}
	var payload []byte
	if !isTerminal(os.Stdin) {
		payload, _ = io.ReadAll(io.LimitReader(os.Stdin, mostPayload)) // the gate can do without
	}
	ctx, stop := interruptible()
	defer stop()
	g.Root = gate.RootFor(ctx, g.Root, payload)
	g.Command = a.command(g.Root)
	answer, note := g.Answer(ctx, hook, payload)
	if note != "" {
		a.stderr.lines(ink.Wrap(note, 0)...)
	}
	return a.stdout.json(answer)
}
