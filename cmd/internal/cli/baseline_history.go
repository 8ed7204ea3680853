package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner/event"
)

type listedBaseline struct {
	Name      string            `json:"name"`
	State     golden.State      `json:"state"`
	File      string            `json:"file"`
	Versions  int               `json:"versions"`
	Used      bool              `json:"used"`
	Damage    string            `json:"damage,omitempty"`
	Candidate *golden.Candidate `json:"candidate,omitempty"`
}

func (a *app) baselineListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [NAME…]",
		Short: "List baselines, with their states and waiting candidates",
		RunE: func(_ *cobra.Command, names []string) error {
			listed, err := a.listBaselines(names)
			if err != nil {
				return err
			}
			if asJSON {
				return a.stdout.json(struct {
					Version   int              `json:"version"`
					Baselines []listedBaseline `json:"baselines"`
				}{event.Version, listed})
			}
			a.printBaselines(listed)
			return nil
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) listBaselines(names []string) ([]listedBaseline, error) {
	project, entries, _, err := a.inventory()
	if err == nil {
		entries, err = pick(entries, names, "baseline")
	}
	if err != nil {
		return nil, err
	}
	queue := golden.Queue{Root: project.Root}
	candidates, err := queue.List()
	waiting := map[golden.Ref]*golden.Candidate{}
	for _, c := range review.Refresh(queue, candidates) {
		waiting[queue.Ref(c)] = &c
	}
	listed := []listedBaseline{}
	for _, e := range entries {
		b := golden.Load(e.Ref)
		l := listedBaseline{Name: e.String(), State: b.State, File: project.Rel(e.Path()), Versions: b.Versions, Used: e.Used(), Candidate: waiting[e.Ref]}
		if b.Damage != nil {
			l.Damage = fmt.Sprintf("%s: %v", project.Rel(b.Damage.Path), b.Damage.Err)
		}
		if l.Used || b.State != golden.Missing || len(names) > 0 { // what was pruned is only history
			listed = append(listed, l)
		}
	}
	return listed, err
}

func (a *app) printBaselines(listed []listedBaseline) {
	const stateWidth = 10
	if len(listed) == 0 {
		a.stdout.lines("No case has a snapshot yet.")
	}
	lines := make([]string, len(listed))
	for i, l := range listed {
		lines[i] = ink.Fit(review.StateStyle(l.State)(string(l.State)), stateWidth) + ink.Strong(l.Name)
		if l.Versions > 0 {
			lines[i] += "  " + ink.Faint(ink.Count(l.Versions, "version"))
		}
		if !l.Used {
			lines[i] += "  " + ink.Doubt("no case uses it")
		}
		if l.Damage != "" {
			lines[i] += "  " + ink.Plain(l.Damage)
		}
		if c := l.Candidate; c != nil {
			lines[i] += "  " + ink.Accent("candidate: "+review.Describe(*c))
			if c.Doubt != "" {
				lines[i] += "  " + ink.Doubt("("+c.Doubt+")")
			}
		}
	}
	a.stdout.lines(lines...)
}

func (a *app) logCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "log [NAME…]",
		Short: "Show who changed baselines, when and why",
		RunE: func(_ *cobra.Command, names []string) error {
			_, entries, _, err := a.inventory()
			if err == nil {
				entries, err = pick(entries, names, "baseline")
			}
			if err != nil {
				return err
			}
			return a.log(entries, asJSON)
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) log(entries []review.Entry, asJSON bool) error {
	type logged struct {
		Name string `json:"name"`
		golden.Version
		Damage string `json:"damage,omitempty"`
	}
	log := []logged{}
	var lines []string
	for _, e := range entries {
		history, err := golden.History(e.Ref)
		if err != nil {
			return err
		}
		if len(history) > 0 {
			lines = append(lines, ink.Strong(e.String()))
		}
		for i, v := range slices.Backward(history) {
			if log = append(log, logged{Name: e.String(), Version: v}); v.Damage != nil {
				log[len(log)-1].Damage = v.Damage.Error()
			}
			lines = append(lines, "  "+review.TellVersion(v))
			if v.Damage == nil {
				lines = append(lines, "      "+ink.Plain(v.Reason)+"  "+ink.Faint(review.VersionChange(history, i)))
			}
		}
	}
	switch {
	case asJSON:
		return a.stdout.json(struct {
			Version int      `json:"version"`
			Log     []logged `json:"log"`
		}{event.Version, log})
	case len(lines) == 0:
		lines = []string{"Nothing has been approved yet."}
	}
	a.stdout.lines(lines...)
	return nil
}

func (a *app) revertCommand() *cobra.Command {
	var s signing
	var to int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "revert NAME",
		Short: "Restore an earlier version of a baseline",
		Long: "Restores an earlier version of a baseline, as a new version. The default is the one before the last;\n" +
			"for a baseline that was edited by hand, damaged or pruned, it is the last that was approved.",
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("to") && to < 1 {
				return usagef("versions count from 1")
			}
			return a.revert(cmd.Context(), args[0], to, &s, asJSON)
		},
	}
	cmd.Flags().IntVar(&to, "to", 0, "restore version `N`, as log numbers them")
	s.addFlags(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) revert(ctx context.Context, name string, to int, s *signing, asJSON bool) error {
	asks, err := a.asks(s, asJSON)
	if err != nil {
		return err
	}
	project, entries, _, err := a.inventory()
	if err != nil {
		return err
	}
	entry, err := pickOne(entries, name)
	if err != nil {
		return err
	}
	b := golden.Load(entry.Ref)
	history, err := golden.History(entry.Ref)
	if to == 0 {
		to = versionToRestore(b, history)
	}
	switch {
	case err != nil:
		return err
	case to == 0:
		return fmt.Errorf("%s has no earlier version to restore", entry.Ref)
	case to > len(history):
		return fmt.Errorf("%s has no version %d; the last is %d", entry.Ref, to, len(history))
	}
	signoff := golden.Signoff{By: s.by, Reason: s.reason}
	if old := history[to-1]; asks && old.Snapshot != nil {
		a.stdout.lines(append([]string{review.TellVersion(old)}, review.Compare(b.Written, old.Snapshot).Unified()...)...)
		q := a.asker()
		if yes, err := q.confirm(fmt.Sprintf("Restore version %d?", to)); !yes {
			return err
		}
		if signoff, err = q.signoff(ctx, s, project.Root); err != nil {
			return err
		}
	}
	result := a.deciding(fmt.Sprintf("restored version %d of", to), asJSON)
	_, err = review.Restore(b, to, signoff)
	result.add(entry.Ref, err)
	return result.finish("")
}

func versionToRestore(b *golden.Baseline, history []golden.Version) int {
	for _, v := range slices.Backward(history) {
		if v.Snapshot != nil && (b.State != golden.Approved || v.Number != b.Current(history)) {
			return v.Number
		}
	}
	return 0
}

func (a *app) pruneCommand() *cobra.Command {
	var s signing
	var yes, asJSON bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the baselines that no case uses",
		Long: "Shows the baselines that no case uses, and removes them once you agree. Their histories stay, so revert brings one back.\n" +
			"It reads every case file of the project, whatever has or has not been run, and stops if one has a mistake.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.prune(cmd.Context(), &s, yes, asJSON) },
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "remove them without asking")
	s.addFlags(cmd)
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) prune(ctx context.Context, s *signing, yes, asJSON bool) error {
	project, entries, strays, err := a.inventory()
	if err != nil {
		return err
	}
	for _, path := range strays {
		a.stderr.lines(ink.Plain("assay: " + a.shown(path) + " is not where its name would put it, so it is not used; it is left alone"))
	}
	var unused []*golden.Baseline
	names := []string{}
	for _, e := range entries {
		if e.Used() {
			continue
		}
		if b := golden.Load(e.Ref); b.State != golden.Missing {
			if unused, names = append(unused, b), append(names, b.String()); !asJSON {
				a.stdout.lines(ink.Doubt("unused  ") + ink.Strong(b.String()) + "  " + ink.Faint(a.shown(b.Path())))
			}
		}
	}
	signoff := golden.Signoff{By: s.by, Reason: s.reason}
	switch {
	case !yes && asJSON:
		return a.stdout.json(struct {
			Version int      `json:"version"`
			Unused  []string `json:"unused"`
		}{event.Version, names})
	case yes || len(unused) == 0:
	case !a.interactive():
		a.stdout.lines("Nothing was removed. To remove these, add --yes.")
		return nil
	default:
		if signoff.Interactive, err = a.asker().confirm("Remove " + ink.Count(len(unused), "baseline") + "?"); !signoff.Interactive {
			return err
		}
	}
	if signoff.By == "" {
		signoff.By = review.Who(ctx, project.Root)
	}
	if signoff.Reason == "" {
		signoff.Reason = "no case uses it"
	}
	result := a.deciding("removed", asJSON)
	for _, b := range unused {
		_, err := golden.Retire(b, signoff)
		if errors.Is(err, golden.ErrChanged) {
			err = errors.New("it has just been changed")
		}
		result.add(b.Ref, err)
	}
	return result.finish("Every baseline is in use.")
}
