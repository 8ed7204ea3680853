package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/event"
)

type stabilityOptions struct {
	tries         int
	write, asJSON bool
}

type checkedStability struct {
	Name    string         `json:"name"`
	Stable  bool           `json:"stable"`
	Samples int            `json:"samples"`
	Varying []screen.Point `json:"varying,omitempty"`
	Changes []string       `json:"changes,omitempty"`
	Masks   []string       `json:"masks,omitempty"`
	Written bool           `json:"written,omitempty"`
}

func (a *app) stabilityCommand() *cobra.Command {
	var o stabilityOptions
	cmd := &cobra.Command{
		Use:   "stability NAME…",
		Short: "Run a case several times, show what varies in its snapshots, and offer masks",
		Long: "Runs a case several times, shows the cells that vary in its snapshots, and offers masks for them.\n" +
			"It exits 1 if a snapshot varies, and 3 if one was not reached often enough to tell.",
		Args: takes(1, 1<<16),
		RunE: func(_ *cobra.Command, names []string) error { return a.stability(names, o) },
	}
	cmd.Flags().IntVarP(&o.tries, "attempts", "n", review.DefaultTries, "run the case `N` times")
	cmd.Flags().BoolVar(&o.write, "write", false, "add the masks to the case file without asking")
	addJSONFlag(cmd, &o.asJSON)
	return cmd
}

func (a *app) stability(names []string, o stabilityOptions) error {
	project, entries, _, err := a.inventory()
	if err == nil {
		entries, err = pick(slices.DeleteFunc(entries, func(e review.Entry) bool { return e.User == nil }), names, "snapshot")
	}
	if err != nil {
		return err
	}
	found, err := checkEach(project, entries, o.tries)
	if err != nil {
		return err
	}
	var checked []checkedStability
	verdict := event.Pass
	for _, s := range found {
		c := checkedStability{s.Ref.String(), s.Stable() && len(s.Samples) > 1, len(s.Samples), s.Varying, s.Changes, s.Masks, false}
		if !s.Stable() {
			verdict = event.Fail
		} else if !c.Stable && verdict == event.Pass {
			verdict = event.Unobserved
		}
		if cols, _ := a.stdout.size(); !o.asJSON {
			a.stdout.lines(s.Tell(cols)...)
		}
		if c.Written, err = a.offerMasks(s, o); err != nil {
			return err
		}
		checked = append(checked, c)
	}
	if o.asJSON {
		err = a.stdout.json(struct {
			Version   int                `json:"version"`
			Snapshots []checkedStability `json:"snapshots"`
		}{event.Version, checked})
	}
	return errors.Join(err, exitFor(verdict))
}

// checkEach runs each of the entries' cases once over, however many of its snapshots are wanted.
func checkEach(project *cases.Project, entries []review.Entry, tries int) (found []*review.Stability, err error) {
	ctx, stop := interruptible()
	defer stop()
	for i, e := range entries {
		if i > 0 && entries[i-1].User == e.User {
			continue
		}
		all, err := review.CheckStability(ctx, project, e.User, tries)
		if errors.Is(err, context.Canceled) {
			return nil, exitInterrupted
		}
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(all, func(s *review.Stability) bool {
			return !slices.ContainsFunc(entries, func(e review.Entry) bool { return e.Ref == s.Ref })
		})...)
	}
	return found, nil
}

func (a *app) offerMasks(s *review.Stability, o stabilityOptions) (written bool, err error) {
	file := a.shown(s.Snapshot.Pos.File)
	switch {
	case len(s.Masks) == 0 || !o.write && o.asJSON:
		return false, nil
	case o.write:
	case !a.interactive():
		a.stdout.lines("  To add these to " + ink.Plain(file) + ", run this again with --write.")
		return false, nil
	default:
		if yes, err := a.asker().confirm("Add to " + file + "?"); !yes {
			return false, err
		}
	}
	root, err := a.root()
	if err == nil {
		err = s.Write(root)
	}
	if err == nil && !o.asJSON {
		a.stdout.lines("  Added to " + ink.Plain(file) + ". Run the case again, and approve its masked snapshot.")
	}
	return err == nil, err
}
