package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assay/assay/cmd/internal/report"
	"github.com/assay/assay/internal/bundle"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/runner/event"
)

// reports are the ways in which a command is to tell of a run.
type reports struct {
	json, github                          bool
	junit, html, markdown, bundle, events string
}

// addFlags adds those for results. Only a run that is yet to be made has a stream, and only one run a bundle.
func (r *reports) addFlags(cmd *cobra.Command, oneRun, live bool) {
	flags := cmd.Flags()
	addJSONFlag(cmd, &r.json)
	flags.StringVar(&r.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&r.html, "html", "", "write one self-contained page, with replays and diffs, to `FILE`")
	flags.StringVar(&r.markdown, "markdown", "", "write a Markdown summary to `FILE`")
	flags.BoolVar(&r.github, "github", false, "print GitHub annotations, and add to the job's summary")
	if oneRun {
		flags.StringVar(&r.bundle, "bundle", "", "pack the run into `FILE`, for merge and import")
	}
	if live {
		flags.StringVar(&r.events, "events", "", "stream the events as JSON lines to `FILE`, or with - to standard output")
	}
}

// quiet reports whether standard output is for a program.
func (r *reports) quiet() bool { return r.json || r.events == "-" }

func (r *reports) files() (paths []string) {
	for _, path := range []string{r.junit, r.html, r.markdown, r.bundle, r.events} {
		if path != "" && path != "-" {
			paths = append(paths, path)
		}
	}
	return paths
}

func (a *app) ownFiles(r *reports) []string {
	paths := r.files()
	for i := range paths {
		paths[i] = a.path(paths[i])
	}
	return paths
}

// prepareReports tries and removes the files before a run, so that a mistake in a path shows at once, and a
// report of an earlier run is never taken for this one's.
func (a *app) prepareReports(r *reports) error {
	if r.json && r.events == "-" {
		return usagef("--json and --events - both want standard output")
	}
	if slices.Contains([]string{r.junit, r.html, r.markdown, r.bundle}, "-") {
		return usagef("only --events can go to standard output; name a file")
	}
	given, paths := r.files(), a.ownFiles(r)
	for i, path := range paths {
		if slices.Index(paths, path) < i && path != os.DevNull {
			return usagef("%s is named for two reports", given[i])
		} else if given[i] != r.bundle && isZip(path) {
			return writtenOver(given[i])
		}
	}
	for _, path := range given {
		if err := a.clearFile(path); err != nil {
			return err
		}
	}
	return nil
}

// stream returns what writes each event as a line, and what ends that.
func (a *app) stream(r *reports) (handle func(event.Event), end func() error, err error) {
	file := a.stdout.file
	if r.events == "" {
		return func(event.Event) {}, func() error { return nil }, nil
	} else if r.events != "-" {
		if file, err = a.createFile(r.events, os.O_TRUNC); err != nil {
			return nil, nil, err
		}
	}
	var line []byte
	var failed error
	handle = func(e event.Event) {
		if failed == nil {
			line, failed = event.AppendLine(line[:0], e)
		}
		if failed == nil {
			_, failed = file.Write(escapeControls(line))
		}
	}
	return handle, func() error {
		if file != a.stdout.file {
			defer removeIfEmpty(file.Name())
			return cmp.Or(failed, file.Close())
		}
		return failed
	}, nil
}

// jobLog is where lines for GitHub go.
func (a *app) jobLog(r *reports) *os.File {
	if r.quiet() {
		return a.stderr.file
	}
	return a.stdout.file
}

// shield keeps GitHub Actions from taking a target's text for its commands, until the function that it
// returns is called.
func (a *app) shield(r *reports) (lift func()) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return func() {}
	}
	token := rand.Text()
	_, _ = fmt.Fprintf(a.jobLog(r), "::stop-commands::%s\n", token)
	return func() { _, _ = fmt.Fprintf(a.jobLog(r), "::%s::\n", token) }
}

func sourceOf(root string, r event.Report) report.Source {
	return report.Source{Report: r, Root: root, RunOf: func(string) runs.Run { return runs.At(root, r.Run) }}
}

// bundleName is what a bundle is called once someone has downloaded it.
func bundleName(path string) string {
	name := filepath.Base(path)
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}

// writeReports writes all that it can, and says what it could not.
func (a *app) writeReports(r *reports, s report.Source) (err error) {
	type file struct {
		path  string
		mode  int
		write func(io.Writer, report.Source) error
	}
	if r.bundle != "" {
		s.Bundles = map[string]string{s.Run: bundleName(r.bundle)}
	}
	files := []file{{r.junit, os.O_TRUNC, report.JUnit}, {r.html, os.O_TRUNC, report.HTML}, {r.markdown, os.O_TRUNC, report.Markdown}, {
		r.bundle, os.O_TRUNC, func(w io.Writer, s report.Source) error { return bundle.Write(w, runs.At(s.Root, s.Run)) },
	}}
	if r.github {
		repo, _ := change.Open(context.Background(), s.Root) // outside git, paths start from the root
		prefix, _ := filepath.Rel(cmp.Or(repo.Top, s.Root), s.Root)
		err = report.Annotations(a.jobLog(r), s, prefix)
		files = append(files, file{os.Getenv("GITHUB_STEP_SUMMARY"), os.O_APPEND, report.Markdown})
	}
	for _, f := range files {
		if f.path != "" {
			err = errors.Join(err, a.writeFile(f.path, f.mode, func(w io.Writer) error { return f.write(w, s) }))
		}
	}
	if r.json {
		defer a.shield(r)()
		err = errors.Join(err, a.stdout.json(s.Report))
	}
	return err
}

// conclude ends a command with a verdict's code, which is never 0 if a report is missing.
func (a *app) conclude(verdict event.Verdict, unwritten error) error {
	if unwritten != nil {
		a.stderr.lines(ink.Wrap("assay: cannot write the report: "+unwritten.Error(), 0)...)
		return cmp.Or(exitFor(verdict), error(exitUsage))
	}
	return exitFor(verdict)
}
