package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/console"
	"github.com/assay/assay/cmd/internal/report"
	"github.com/assay/assay/internal/bundle"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/shard"
	"github.com/assay/assay/runner/event"
)

func (a *app) mergeCommand() *cobra.Command {
	var r reports
	var timings string
	var expected int
	cmd := &cobra.Command{
		Use:     "merge BUNDLE…",
		Short:   "Join the bundles of several runs into one verdict and report",
		Long:    "Joins the bundles of one commit's runs. A shard that is missing makes the verdict unobserved. Nothing is added to the project.",
		Example: "  assay merge shard-*.zip --junit report.xml --html report.html",
		Args:    takes(1, math.MaxInt),
		RunE: func(_ *cobra.Command, paths []string) error {
			if expected < 0 {
				return usagef("--expect cannot be %d", expected)
			} else if isZip(a.path(timings)) {
				return writtenOver(timings)
			} else if err := a.prepareReports(&r); err != nil {
				return err
			}
			dir, err := os.MkdirTemp("", "assay-merge-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(dir) }() // it is the system's to clear
			s, err := a.merge(paths, dir, expected)
			if err != nil {
				return err
			}
			if !r.quiet() {
				lift := a.shield(&r)
				(&console.Reporter{Results: a.stdout, Notices: a.stderr, Teller: a.teller(s.Root)}).Recount(s.Report)
				lift()
			}
			if timings != "" {
				err = a.writeFile(timings, os.O_TRUNC, func(w io.Writer) error { return json.NewEncoder(w).Encode(shard.TimingsOf(s.Cases)) })
			}
			return a.conclude(s.Verdict, errors.Join(err, a.writeReports(&r, s)))
		},
	}
	r.addFlags(cmd, false, false)
	cmd.Flags().StringVar(&timings, "timings", "", "write how long each case took to `FILE`, for run --timings")
	cmd.Flags().IntVar(&expected, "expect", 0, "need at least `N` runs, where they are not shards")
	return cmd
}

// merge unpacks bundles into dir. One that is given twice counts once.
func (a *app) merge(paths []string, dir string, expected int) (s report.Source, err error) {
	if s.Root, err = a.root(); err != nil {
		return s, err
	}
	var all []event.Report
	unpacked := map[string]runs.Run{}
	s.Bundles = map[string]string{}
	for _, path := range paths {
		run, err := bundle.Unpack(a.path(path), dir)
		if err != nil {
			return s, err
		}
		one, err := run.Report()
		if err != nil {
			return s, err
		}
		if _, twice := unpacked[run.ID]; !twice {
			all, unpacked[run.ID] = append(all, one), run
			s.Bundles[run.ID] = bundleName(path)
		}
	}
	var from map[string]string
	s.Report, from, err = shard.Merge(all, expected)
	s.RunOf = func(id string) runs.Run { return unpacked[from[id]] }
	return s, err
}

func (a *app) importCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "import BUNDLE…",
		Short:   "Bring runs from another machine into this project",
		Long:    "Adds each bundle's run to the history, and its candidates to the queue. Its failures can then be replayed, and its\ncandidates approved, without a rerun.",
		Example: "  assay import shard-2.zip",
		Args:    takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			for i := range paths {
				paths[i] = a.path(paths[i])
			}
			all, err := bundle.Import(root, paths...)
			if err != nil {
				return err
			}
			if err := history.Use(cmd.Context(), root, nil); err != nil {
				return err
			}
			head := change.Repo{Top: root}.Fork(cmd.Context(), "HEAD")
			if i := slices.IndexFunc(all, func(one bundle.Imported) bool { return one.Revision != "" && one.Revision != head }); i >= 0 {
				a.stderr.lines(ink.Plain(fmt.Sprintf("assay: run %s is of commit %.7s, which is not the one checked out here", runs.Short(all[i].Run), all[i].Revision)))
			}
			if asJSON {
				return a.stdout.json(struct {
					Version int               `json:"version"`
					Runs    []bundle.Imported `json:"runs"`
				}{event.Version, all})
			}
			a.tellImported(all, a.command(root))
			return nil
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func (a *app) tellImported(all []bundle.Imported, command string) {
	candidates := 0
	for _, one := range all {
		did := map[bool]string{false: "imported", true: "already here"}[one.Known]
		a.stdout.lines(fmt.Sprintf("%s %s, %s  %s", ink.Word(one.Verdict), ink.Count(one.Cases, "case"), did, ink.Faint(command+" show "+runs.Short(one.Run))))
		candidates += one.Candidates
	}
	if candidates > 0 {
		a.stdout.lines(ink.Plain(ink.Count(candidates, "candidate") + " to decide on: " + command + " review"))
	}
}
