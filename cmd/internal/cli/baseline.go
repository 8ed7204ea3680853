package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/base/pattern"
	"github.com/assay/assay/internal/base/spelling"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/review"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/tui"
)

func (a *app) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "review",
		Short: "Open the workbench on the candidates that wait for a decision",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if !a.interactive() {
				return errors.New("review needs a terminal; without one, use assay baseline diff and assay baseline approve")
			}
			root, err := a.root()
			if err != nil {
				return err
			}
			return a.workbench(tui.Options{Dir: root, Review: true})
		},
	}
}

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline",
		Short: "List, compare, approve and restore baselines",
		Long: "A baseline is named CASE-ID:NAME. Where names are taken, a glob or a case's id alone will do.\n" +
			"Only these commands and the workbench change a baseline, and each change is logged.",
		Args: noSuchCommand, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.baselineListCommand(), a.diffCommand(), a.approveCommand(), a.rejectCommand(),
		a.logCommand(), a.revertCommand(), a.pruneCommand(), a.stabilityCommand())
	return cmd
}

// inventory loads the whole project, wherever in it the user stands, and lists its baselines.
func (a *app) inventory() (*cases.Project, []review.Entry, []string, error) {
	root, err := a.root()
	if err != nil {
		return nil, nil, nil, err
	}
	project, err := runner.Load(root)
	if err != nil {
		return nil, nil, nil, err
	}
	entries, strays, err := review.Inventory(project)
	return project, entries, strays, err
}

// pick keeps the items that any of the names matches, or all if there are no names.
// A name that matches nothing is an error.
func pick[T fmt.Stringer](items []T, names []string, what string) ([]T, error) {
	if len(names) == 0 {
		return items, nil
	}
	wanted := make([]bool, len(items))
	for _, name := range names {
		glob, found := pattern.Glob(name), false
		var all []string
		for i, item := range items {
			if all = append(all, item.String()); slices.ContainsFunc(spellings(item.String()), glob.MatchString) {
				wanted[i], found = true, true
			}
		}
		if hint := spelling.Suggest(name, all); !found {
			return nil, errors.New(strings.TrimSuffix(fmt.Sprintf("no %s is named %q; %s", what, name, hint), "; "))
		}
	}
	var picked []T
	for i, item := range items {
		if wanted[i] {
			picked = append(picked, item)
		}
	}
	return picked, nil
}

// spellings returns the names that a baseline answers to: with and without its
// snapshot's name, and with and without its matrix values.
func spellings(full string) []string {
	colon := strings.LastIndexByte(full, ':')
	id, name := full[:colon], full[colon:]
	plain, _, _ := strings.Cut(id, "[")
	return []string{full, id, plain + name, plain}
}

// pickOne is pick for a command that works on one baseline.
func pickOne(entries []review.Entry, name string) (review.Entry, error) {
	picked, err := pick(entries, []string{name}, "baseline")
	if err != nil {
		return review.Entry{}, err
	}
	// A case that moved to another folder leaves a namesake behind.
	if used := slices.DeleteFunc(slices.Clone(picked), func(e review.Entry) bool { return !e.Used() }); len(used) == 1 && used[0].String() == name {
		return used[0], nil
	}
	if len(picked) > 1 {
		return review.Entry{}, fmt.Errorf("%q names %d baselines, such as %s and %s; name one", name, len(picked), picked[0].Ref, picked[1].Ref)
	}
	return picked[0], nil
}

// signing is the flags that say who changes a baseline, and why.
type signing struct{ by, reason string }

func (s *signing) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.by, "by", "", "log `NAME` as who decided (default at a terminal: git's user.name)")
	cmd.Flags().StringVar(&s.reason, "reason", "", "log `TEXT` as why")
}

func (s *signing) complete() bool {
	return strings.TrimSpace(s.by) != "" && strings.TrimSpace(s.reason) != ""
}

// asks reports whether a command will ask before it acts. It does at a terminal,
// unless the flags say everything; and without one, the flags must.
func (a *app) asks(s *signing, asJSON bool) (bool, error) {
	switch {
	case s.complete():
		return false, nil
	case a.interactive() && !asJSON:
		return true, nil
	}
	return false, usagef("without a terminal to ask on, this needs --by NAME and --reason TEXT")
}

// asker puts questions to the person at the terminal.
type asker struct {
	app *app
	in  *bufio.Reader
}

func (a *app) asker() asker { return asker{a, bufio.NewReader(os.Stdin)} }

func (q asker) line(question string) (string, error) {
	_, _ = fmt.Fprint(q.app.stdout, ink.Strong(question)+" ") // an answer will not come either
	answer, err := q.in.ReadString('\n')
	if err != nil {
		q.app.stdout.lines("")
		return "", exitInterrupted
	}
	return strings.TrimSpace(answer), nil
}

// confirm needs a yes; Enter alone is a no.
func (q asker) confirm(question string) (bool, error) {
	answer, err := q.line(question + " [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// signoff completes the flags for a decision that has just been confirmed.
func (q asker) signoff(ctx context.Context, s *signing, root string) (signoff golden.Signoff, err error) {
	if s.by == "" {
		s.by = review.Who(ctx, root)
	}
	signoff = golden.Signoff{By: s.by, Reason: strings.TrimSpace(s.reason), Interactive: true}
	for signoff.Reason == "" && err == nil {
		signoff.Reason, err = q.line("Why?")
	}
	return signoff, err
}
