package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/pixels"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner/event"
)

// choice is the flags that choose candidates.
type choice struct {
	all        bool
	group, run string
	asJSON     bool
}

func (c *choice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.group, "group", "", "only the candidates that make the change `KEY`, as diff lists it")
	addJSONFlag(cmd, &c.asJSON)
}

func (c *choice) addRunFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.run, "run", "", "take the candidates of `RUN`, and not the latest")
}

// explicit checks that a command which decides was told what on.
func (c *choice) explicit(names []string) error {
	if c.all && (len(names) > 0 || c.group != "") {
		return usagef("--all goes without names or --group")
	}
	if !c.all && len(names) == 0 && c.group == "" {
		return usagef("name the baselines, or give --group KEY or --all")
	}
	return nil
}

func (a *app) candidates(c choice, names []string) (queue golden.Queue, chosen []golden.Candidate, err error) {
	if queue.Root, err = a.root(); err != nil {
		return queue, nil, err
	}
	if c.run == "" {
		chosen, err = queue.List()
	} else {
		chosen, err = candidatesOfRun(queue.Root, c.run)
	}
	if err != nil {
		return queue, nil, err
	}
	chosen = review.Refresh(queue, chosen)
	if c.group != "" {
		named, _ := pick(chosen, names, "") // reported below
		groups := append(review.Groups(chosen), review.Groups(named)...)
		i := slices.IndexFunc(groups, func(g review.Group) bool { return g.Key() == c.group && g[0].Doubt == "" })
		if i < 0 {
			return queue, nil, fmt.Errorf("no waiting change has the key %q, or its group has changed; see: assay baseline diff", c.group)
		}
		chosen = groups[i]
	}
	chosen, err = pick(chosen, names, "waiting candidate")
	return queue, chosen, err
}

func candidatesOfRun(root, name string) (candidates []golden.Candidate, err error) {
	run, err := runs.Find(root, name)
	if err != nil {
		return nil, err
	}
	report, err := run.Report()
	for _, result := range report.Cases {
		for _, s := range result.Snapshots {
			if s.Reviewable() {
				candidates = append(candidates, s)
			}
		}
	}
	return candidates, err
}

func (a *app) diffCommand() *cobra.Command {
	var c choice
	cmd := &cobra.Command{
		Use:   "diff [NAME…]",
		Short: "Show how the waiting candidates differ from their baselines",
		Long:  "Shows how the waiting candidates differ from their baselines. Those that make the same change are shown once.",
		RunE: func(_ *cobra.Command, names []string) error {
			queue, chosen, err := a.candidates(c, names)
			switch {
			case err != nil:
				return err
			case c.asJSON:
				return a.diffJSON(queue, chosen)
			case len(chosen) == 0:
				a.stdout.lines("No candidates are waiting.")
			}
			for _, group := range review.Groups(chosen) {
				if err := a.showGroup(queue, group); err != nil {
					return err
				}
				// The key or the run pins what is approved to what was just shown.
				which := story.Quote(group[0].String()) + " --run " + runs.Short(group[0].Run)
				if len(group) > 1 {
					which = "--group " + group.Key()
					for _, name := range names {
						which += " " + story.Quote(name) //nolint:modernize // there are few
					}
				}
				if review.Permit(queue, group[0], review.Informed) == nil {
					a.stdout.lines(story.Teller{Indent: "  "}.Field("approve", a.command(queue.Root)+" baseline approve "+which)...)
				}
				a.stdout.lines("")
			}
			return nil
		},
	}
	c.addFlags(cmd)
	c.addRunFlag(cmd)
	return cmd
}

// showGroup shows a group's change, on its first candidate.
func (a *app) showGroup(queue golden.Queue, group review.Group) error {
	const mostNames, mostChanges = 5, 20
	first, t := group[0], a.teller(queue.Root)
	comparison, err := review.Open(queue, first)
	if err != nil {
		return err
	}
	lines := []string{ink.Strong(first.String()) + "  " + ink.Doubt(string(first.Outcome)) + "  " + ink.Faint("run "+runs.Short(first.Run))}
	for _, other := range group[1:min(len(group), mostNames)] {
		lines = append(lines, ink.Strong(other.String()))
	}
	if more := len(group) - mostNames; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; --json lists them all", more))
	}
	if len(group) > 1 {
		lines = append(lines, ink.Accent(fmt.Sprintf("the same change in %d baselines, shown on the first", len(group))))
	}
	lines = append(lines, t.Field("doubt", first.Doubt)...)
	lines = append(lines, t.Field("note", review.Origin(group...))...)
	changes := comparison.Diff.Changes
	for _, change := range changes[:min(len(changes), mostChanges)] {
		lines = append(lines, "  "+ink.Plain(change.String()))
	}
	if more := len(changes) - mostChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	a.stdout.lines(append(lines, comparison.Unified()...)...)
	return a.showPictures(queue.Root, comparison.Pictures)
}

// showPictures writes an image's sides out, and on a terminal draws what changed.
func (a *app) showPictures(root string, p *review.Pictures) error {
	if p == nil {
		return nil
	}
	if cols, rows := a.stdout.size(); p.Diff != nil {
		a.stdout.lines(pixels.Lines(p.Diff, p.Changed, cols, rows/2)...)
	} else {
		a.stdout.lines(pixels.Lines(p.Sides[review.New], p.Content, cols, rows/2)...)
	}
	for i, picture := range append(p.Sides[:], p.Diff) {
		if picture == nil {
			continue
		}
		path, err := review.Save(root, picture)
		if err != nil {
			return err
		}
		a.stdout.lines(story.Teller{Indent: "  "}.Field([]string{"approved", "candidate", "diff"}[i], a.shown(path))...)
	}
	return nil
}

func (a *app) diffJSON(queue golden.Queue, chosen []golden.Candidate) error {
	type entry struct {
		golden.Candidate
		Group   string   `json:"group,omitempty"`
		Changes []string `json:"changes"`
	}
	entries, keys := []entry{}, map[string]string{}
	for _, group := range review.Groups(chosen) {
		if group[0].Signature != "" && group[0].Doubt == "" {
			keys[group[0].Signature] = group.Key()
		}
	}
	for _, c := range chosen {
		comparison, err := review.Open(queue, c)
		if err != nil {
			return err
		}
		e := entry{Candidate: c, Changes: []string{}}
		if c.Doubt == "" {
			e.Group = keys[c.Signature]
		}
		for _, change := range comparison.Diff.Changes {
			e.Changes = append(e.Changes, change.String())
		}
		entries = append(entries, e)
	}
	return a.stdout.json(struct {
		Version    int     `json:"version"`
		Candidates []entry `json:"candidates"`
	}{event.Version, entries})
}

// decided is the result of a command that changes baselines or the queue.
type decided struct {
	Version int `json:"version"`
	// Done and Refused are by baseline.
	Done    []string  `json:"done"`
	Refused []refusal `json:"refused"`

	app    *app
	verb   string
	asJSON bool
}

type refusal struct {
	Name string `json:"name"`
	Why  string `json:"why"`
}

func (a *app) deciding(verb string, asJSON bool) *decided {
	return &decided{Version: event.Version, Done: []string{}, Refused: []refusal{}, app: a, verb: verb, asJSON: asJSON}
}

func (d *decided) add(name fmt.Stringer, err error) {
	if err != nil {
		if inner := errors.Unwrap(err); inner != nil && err.Error() == name.String()+": "+inner.Error() {
			err = inner
		}
		d.Refused = append(d.Refused, refusal{name.String(), err.Error()})
		d.app.stderr.lines(ink.Bad("refused ") + ink.Plain(name.String()+": "+err.Error()))
		return
	}
	if d.Done = append(d.Done, name.String()); !d.asJSON {
		d.app.stdout.lines(ink.Good(d.verb+" ") + ink.Plain(name.String()))
	}
}

// finish ends the command: with 1 if anything was refused.
func (d *decided) finish(nothing string) error {
	if d.asJSON {
		if err := d.app.stdout.json(d); err != nil {
			return err
		}
	} else if len(d.Done)+len(d.Refused) == 0 {
		d.app.stdout.lines(nothing)
	}
	if len(d.Refused) > 0 {
		return exitFail
	}
	return nil
}

func (a *app) approveCommand() *cobra.Command {
	var c choice
	var s signing
	cmd := &cobra.Command{
		Use:   "approve [NAME…]",
		Short: "Make candidates the baselines",
		Long: "Stores candidates exactly as their runs left them, with no rerun. At a terminal it shows each change and asks.\n" +
			"Otherwise it needs --by and --reason, and names, --group or --all. A candidate that is in doubt must be named in full.",
		Example: "  assay baseline approve\n  assay baseline approve notes/save:saved --by ci --reason 'new footer'",
		RunE: func(cmd *cobra.Command, names []string) error {
			asks, err := a.asks(&s, c.asJSON)
			if err == nil && (!asks || c.all) {
				err = c.explicit(names)
			}
			if err != nil {
				return err
			}
			queue, chosen, err := a.candidates(c, names)
			if err != nil {
				return err
			}
			result := a.deciding("approved", c.asJSON)
			if asks {
				err = a.approveAsking(cmd.Context(), queue, chosen, &s, result)
			} else {
				approveAll(queue, chosen, names, golden.Signoff{By: s.by, Reason: s.reason}, result)
			}
			return errors.Join(err, result.finish("Nothing was approved."))
		},
	}
	c.addFlags(cmd)
	c.addRunFlag(cmd)
	s.addFlags(cmd)
	cmd.Flags().BoolVar(&c.all, "all", false, "every waiting candidate that is not in doubt")
	return cmd
}

func approveAll(queue golden.Queue, chosen []golden.Candidate, names []string, signoff golden.Signoff, result *decided) {
	ctx, stop := interruptible() // so that a signal comes between two approvals
	defer stop()
	for _, c := range chosen {
		if ctx.Err() != nil {
			result.add(c, errors.New("assay was interrupted"))
			continue
		}
		if origin := review.Origin(c); origin != "" {
			result.app.stderr.lines(ink.Plain("assay: " + origin))
		}
		consent := review.InBulk
		if slices.Contains(names, c.String()) {
			consent = review.Informed
		}
		_, err := review.Approve(queue, c, consent, signoff)
		result.add(c, err)
	}
}

func (a *app) approveAsking(ctx context.Context, queue golden.Queue, chosen []golden.Candidate, s *signing, result *decided) error {
	q := a.asker()
	for _, group := range review.Groups(chosen) {
		if err := review.Permit(queue, group[0], review.Informed); err != nil {
			result.add(group[0], err)
			continue
		}
		if err := a.showGroup(queue, group); err != nil {
			return err
		}
		yes, err := q.confirm("Approve " + ink.Count(len(group), "baseline") + "?")
		var signoff golden.Signoff
		if yes {
			signoff, err = q.signoff(ctx, s, queue.Root)
		}
		if err != nil {
			return err
		}
		for i := 0; yes && i < len(group); i++ {
			_, err := review.Approve(queue, group[i], review.Informed, signoff)
			result.add(group[i], err)
		}
		a.stdout.lines("")
	}
	return nil
}

func (a *app) rejectCommand() *cobra.Command {
	var c choice
	cmd := &cobra.Command{
		Use:   "reject [NAME…]",
		Short: "Take candidates off the queue, leaving their baselines as they are",
		RunE: func(_ *cobra.Command, names []string) error {
			if err := c.explicit(names); err != nil {
				return err
			}
			queue, chosen, err := a.candidates(c, names)
			if err != nil {
				return err
			}
			result := a.deciding("rejected", c.asJSON)
			for _, candidate := range chosen {
				result.add(candidate, queue.Reject(candidate))
			}
			return result.finish("No candidates are waiting.")
		},
	}
	c.addFlags(cmd)
	cmd.Flags().BoolVar(&c.all, "all", false, "every waiting candidate")
	// A rejection changes no baseline and logs nothing, but scripts may sign both decisions alike.
	new(signing).addFlags(cmd)
	_ = errors.Join(cmd.Flags().MarkHidden("by"), cmd.Flags().MarkHidden("reason")) // they were just added
	return cmd
}
