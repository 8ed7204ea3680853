package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/shard"
	"github.com/assay/assay/runner/event"
)

// selection is the flags that narrow a project.
type selection struct {
	cases.Filter
	changed, shard, timings string
	failed                  bool
	// own are the files that the command itself writes, which are no change.
	own []string
	// notices, if set, takes what there is to say of the selection, in place of standard error.
	notices *[]string
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.IDs, "id", nil, "only cases whose id matches `GLOB`; may be repeated")
	flags.StringSliceVar(&s.Tags, "tag", nil, "only cases with any of these `TAGS`")
	flags.StringVar(&s.changed, "changed", "", "only cases that git's changes since `REF` bear on; write --changed=REF")
	flags.Lookup("changed").NoOptDefVal = "HEAD"
}

func (s *selection) addShardFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.shard, "shard", "", "only the shard `I/N` of the cases")
	cmd.Flags().StringVar(&s.timings, "timings", "", "balance the shards by `FILE`, which must be the same for all")
}

// selectCases leaves the shard to shardOf.
func (a *app) selectCases(paths []string, s selection) (*cases.Project, []cases.Selected, error) {
	project, err := a.load(paths)
	if err != nil && s.changed != "" && len(paths) > 0 {
		return nil, nil, errors.Join(err, errors.New("if that is a git ref, write --changed="+paths[0]))
	} else if err != nil {
		return nil, nil, err
	}
	selected, err := project.Select(s.Filter)
	if errors.Is(err, cases.ErrNoCases) {
		err = noCases(project)
	}
	if err == nil && s.changed != "" {
		selected, err = a.onlyChanged(project, selected, s)
	}
	if err == nil && s.failed {
		selected, err = onlyNotPassed(context.Background(), project.Root, selected)
	}
	return project, selected, err
}

func (a *app) onlyChanged(project *cases.Project, selected []cases.Selected, s selection) ([]cases.Selected, error) {
	ctx, ref := context.Background(), s.changed
	repo, err := change.Open(ctx, project.Root)
	if err != nil {
		return nil, fmt.Errorf("--changed cannot be used: %w", err)
	}
	changed, err := repo.Since(ctx, ref)
	if err != nil {
		return nil, err
	}
	changed.Files = slices.DeleteFunc(changed.Files, func(file string) bool { return slices.Contains(s.own, file) })
	scope := change.Affected(project, selected, changed.Files)
	if len(scope.Cases) == 0 {
		return nil, fmt.Errorf("no case is affected by the %s since %s", ink.Count(len(changed.Files), "changed file"), ref)
	}
	tell := func(notice string) { a.stderr.lines(ink.Plain("assay: " + notice)) }
	if s.notices != nil {
		tell = func(notice string) { *s.notices = append(*s.notices, notice) }
	}
	tell(scope.Tell(len(changed.Files)))
	if n := len(scope.Silent); n > 0 {
		tell(fmt.Sprintf("left out %s with no covers, such as %s", ink.Count(n, "case"), scope.Silent[0].ID))
	}
	return scope.Cases, nil
}

func (a *app) shardOf(selected []cases.Selected, s selection, conditions ...string) ([]cases.Selected, *event.Shard, error) {
	if s.shard == "" && s.timings != "" {
		return nil, nil, usagef("--timings goes with --shard")
	} else if s.shard == "" {
		return selected, nil, nil
	}
	wanted, err := shard.Parse(s.shard)
	if err != nil {
		return nil, nil, usageError{err}
	}
	var timings shard.Timings
	if s.timings != "" {
		timings, err = shard.ReadTimings(a.path(s.timings))
	}
	selected, wanted = shard.Pick(selected, wanted, timings, conditions...)
	return selected, &wanted, err
}
