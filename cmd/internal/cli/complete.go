package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/gate"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner"
)

// completing offers words from as much of the project as can be read.
func (a *app) completing(words func(*cases.Project) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, begun string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var project *cases.Project
		if a.settleDirs() == nil {
			root, _ := a.root()
			project, _ = cases.Load(root)
		}
		if project == nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		fitting := slices.DeleteFunc(words(project), func(word string) bool { return !strings.HasPrefix(word, begun) || ink.Safe(word) != word })
		return slices.Compact(slices.Sorted(slices.Values(fitting))), cobra.ShellCompDirectiveNoFileComp
	}
}

func caseIDs(p *cases.Project) (ids []string) {
	for _, c := range p.Cases {
		ids = append(ids, c.Name, c.ID)
	}
	return ids
}

func caseTags(p *cases.Project) (tags []string) {
	for _, c := range p.Cases {
		tags = append(tags, c.Tags...)
	}
	return tags
}

func baselineNames(p *cases.Project) (names []string) {
	entries, _, _ := review.Inventory(p) // there is then nothing to offer
	for _, e := range entries {
		names = append(names, e.String())
	}
	return names
}

func candidateNames(p *cases.Project) (names []string) {
	waiting, _ := golden.Queue{Root: p.Root}.List() // there is then nothing to offer
	for _, c := range waiting {
		names = append(names, c.String())
	}
	return names
}

// addCompletions goes through a command and those under it.
func (a *app) addCompletions(cmd *cobra.Command) {
	switch strings.TrimPrefix(cmd.CommandPath(), "assay ") {
	case "admit", "compile", "quarantine", "show":
		cmd.ValidArgsFunction = a.completing(caseIDs)
	case "baseline diff", "baseline approve", "baseline reject":
		cmd.ValidArgsFunction = a.completing(candidateNames)
	case "baseline list", "baseline log", "baseline revert", "baseline stability":
		cmd.ValidArgsFunction = a.completing(baselineNames)
	}
	for flag, words := range map[string]func(*cases.Project) []string{
		"id": caseIDs, "tag": caseTags, "adapter": runner.AdapterNames, "backend": runner.AdapterNames,
		"observe": func(*cases.Project) []string { return cases.Observers() }, "hook": func(*cases.Project) []string { return gate.HookNames() },
	} {
		if cmd.Flags().Lookup(flag) != nil && cmd.Name() != "record" {
			_ = cmd.RegisterFlagCompletionFunc(flag, a.completing(words)) // the flag is there
		}
	}
	if cmd.Name() == "explore" {
		_ = cmd.RegisterFlagCompletionFunc("from", a.completing(caseIDs)) // the flag is there
	}
	for _, inner := range cmd.Commands() {
		a.addCompletions(inner)
	}
}
