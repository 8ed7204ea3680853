package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/event"
)

// addAdapterFlags adds the flags that bear on which adapter drives.
func addAdapterFlags(cmd *cobra.Command, options *runner.Options) {
	flags := cmd.Flags()
	flags.StringSliceVar(&options.Adapters, "adapter", nil, "drive with `NAMES`; with several, run on each and say where they disagree")
	flags.StringVar(&options.Endpoint, "endpoint", "", "attach pages' cases to the running browser at `ADDRESS`")
	flags.StringSliceVar(&options.Observe, "observe", nil, "add the observers `NAMES`: "+strings.Join(cases.Observers(), ", "))
	flags.BoolVar(&options.Escalate, "escalate", false, "after a fail or an unobserved, also try the next plane")
}

func (a *app) planCommand() *cobra.Command {
	var s selection
	var options runner.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "plan [PATH…]",
		Short: "Explain which adapter would drive each case, and why",
		Long: "Shows for each case the evidence that it needs, the adapters that suffice, the one chosen, and why the others were not.\n" +
			"It runs no case, but starts the project's plug-ins to ask what they can do.",
		Example: "  assay plan\n  assay plan --id 'web/*' --adapter dom",
		RunE: func(cmd *cobra.Command, paths []string) error {
			project, selected, err := a.selectCases(paths, s)
			if err != nil {
				return err
			}
			all := make([]*cases.Case, len(selected))
			for i, c := range selected {
				all[i] = c.Case
			}
			plans, err := runner.Explain(cmd.Context(), project, all, options)
			if err != nil {
				return usageError{err}
			}
			if asJSON {
				return a.stdout.json(struct {
					Version int           `json:"version"`
					Cases   []runner.Plan `json:"cases"`
				}{event.Version, plans})
			}
			for i, p := range plans {
				a.stdout.lines(append(make([]string, min(i, 1)), tellPlan(a.teller(project.Root), p)...)...)
			}
			return nil
		},
	}
	s.addFlags(cmd)
	addAdapterFlags(cmd, &options)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func meanings(capabilities []backend.Capability) string {
	words := make([]string, len(capabilities))
	for i, c := range capabilities {
		words[i] = c.Meaning()
	}
	return strings.Join(words, ", ")
}

func tellPlan(t story.Teller, p runner.Plan) []string {
	var needs []backend.Capability
	for _, n := range p.Needs {
		needs = append(needs, n.Capability)
	}
	lines := slices.Concat([]string{ink.Strong(p.ID) + "  " + ink.Accent(strings.Join(p.Chosen, ", "))},
		t.Field("needs", meanings(needs)), t.Field("observers", strings.Join(p.Observers, ", ")))
	var otherKind []string
	for _, group := range []struct {
		label            string
		chosen, suffices bool
	}{{"chosen", true, true}, {"refuses", true, false}, {"suffices", false, true}, {"cannot", false, false}} {
		for _, o := range p.Options {
			switch {
			case o.Chosen != group.chosen || o.Suffices != group.suffices:
			case !o.Chosen && o.Plane != "" && !o.Can(needs[0]):
				otherKind = append(otherKind, o.Name)
			case o.Unavailable != "" && !o.Chosen:
				lines = append(lines, t.Field(group.label, fmt.Sprintf("%s (not available): %s", o.Name, o.Why))...)
			default:
				lines = append(lines, t.Field(group.label, fmt.Sprintf("%s (%s): %s", o.Name, o.Plane, o.Why))...)
			}
		}
	}
	if len(otherKind) > 0 {
		lines = append(lines, t.Field("cannot", strings.Join(otherKind, ", ")+": the trigger needs "+needs[0].Meaning())...)
	}
	return slices.Concat(lines, t.Field("gives up", meanings(p.GivesUp)), t.Field("then", strings.Join(p.Escalation, ", ")), t.Field("blocked", p.Blocked))
}
