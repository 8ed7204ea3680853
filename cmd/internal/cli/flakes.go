package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

func (a *app) flakesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "flakes",
		Short: "Rank the cases that have had different verdicts on the same code",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			var flakes []history.Flake
			if err := history.Use(cmd.Context(), root, func(x *history.Index) (err error) {
				flakes, err = x.Flakes()
				return err
			}); err != nil {
				return err
			}
			if asJSON {
				return a.stdout.json(struct {
					Version int             `json:"version"`
					Cases   []history.Flake `json:"cases"`
				}{event.Version, flakes})
			}
			a.printFlakes(root, flakes)
			return nil
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) printFlakes(root string, flakes []history.Flake) {
	if len(flakes) == 0 {
		a.stdout.lines("No case has had different verdicts on the same code. To look for one: assay stress --shake")
		return
	}
	lines := []string{ink.Faint("rate  95% within     failed  last failure    case")}
	for _, f := range flakes {
		line := fmt.Sprintf("%3.0f%%  %3.0f%% to %3.0f%%  %7s  %-14s  %s", 100*f.Rate, 100*f.Low, 100*f.High,
			fmt.Sprintf("%d/%d", f.Failures, f.Attempts), ink.Ago(f.Last), ink.Strong(f.ID))
		if f.Cause != "" {
			line += "  " + ink.Doubt(string(f.Cause))
		}
		lines = append(lines, line)
	}
	a.stdout.lines(append(lines, "", "To find out why: "+ink.Plain(a.command(root)+" stress --shake --id "+story.Quote(flakes[0].ID)))...)
}

// onlyNotPassed narrows a selection for --failed.
func onlyNotPassed(ctx context.Context, root string, selected []cases.Selected) ([]cases.Selected, error) {
	var wanted map[string]bool
	err := history.Use(ctx, root, func(x *history.Index) (err error) {
		wanted, err = x.NotPassed()
		return err
	})
	if selected = slices.DeleteFunc(selected, func(c cases.Selected) bool { return !wanted[c.ID] }); err == nil && len(selected) == 0 {
		err = errors.New("none of these cases failed, or was left unrun, in its last stored run; stress runs do not count")
	}
	return selected, err
}

func (a *app) gcCommand() *cobra.Command {
	var size, age string
	var limits history.Limits
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Remove old runs, to bound disk use",
		Long: "Removes the runs that are too old, and then the oldest until the rest fit. Their attempts leave the history.\n" +
			"A run that holds a waiting candidate, or is still going, stays.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			root, err := a.root()
			var sizeErr, ageErr error
			limits.Bytes, sizeErr = parseBytes(size)
			limits.Age, ageErr = parseAge(age)
			if err = cmp.Or(err, sizeErr, ageErr); err != nil {
				return err
			}
			c, err := history.Collect(cmd.Context(), root, limits)
			if err != nil {
				return err
			}
			if asJSON {
				return a.stdout.json(struct {
					Version int `json:"version"`
					history.Collected
				}{event.Version, c})
			}
			verb := map[bool]string{false: "Removed", true: "Would remove"}[limits.DryRun]
			a.stdout.lines(fmt.Sprintf("%s %s (%.1f MB), leaving %d (%.1f MB).", verb, ink.Count(c.Removed, "run"), float64(c.Freed)/1e6, c.Kept, float64(c.Size)/1e6))
			if c.Pinned > 0 {
				a.stdout.lines(fmt.Sprintf("Past the limits, but holding a candidate or still going: %s.", ink.Count(c.Pinned, "run")))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&size, "max-size", "500MB", "keep at most `SIZE` of runs")
	cmd.Flags().StringVar(&age, "max-age", "30d", "keep runs for at most `AGE`")
	cmd.Flags().BoolVar(&limits.DryRun, "dry-run", false, "only say what would go")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

var byteSize = regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([KMG]?)B?$`)

func parseBytes(text string) (int64, error) {
	m := byteSize.FindStringSubmatch(strings.ToUpper(text))
	if m == nil {
		return 0, usagef("%q is not a size; write one such as 500MB or 2GB", text)
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	return int64(n * map[string]float64{"": 1, "K": 1e3, "M": 1e6, "G": 1e9}[m[2]]), nil
}

// parseAge reads a duration that may be in days.
func parseAge(text string) (time.Duration, error) {
	const day, mostDays = 24 * time.Hour, 36500
	if n, err := strconv.Atoi(strings.TrimSuffix(text, "d")); err == nil && n >= 0 && n <= mostDays && strings.HasSuffix(text, "d") {
		return time.Duration(n) * day, nil
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return 0, usagef("%q is not a length of time; write one such as 14d or 12h", text)
}
