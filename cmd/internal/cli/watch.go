package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/base/tether"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/watch"
)

// watcher is run --watch.
type watcher struct {
	*app
	job
	paths []string
	s     selection
	build string
	// changed are the files that no run has answered for yet. Until the first run, every case is due.
	changed []string
	begun   bool
}

func (a *app) watch(paths []string, s selection, j job, build string) error {
	if s.shard != "" || s.failed {
		return usagef("--watch goes with neither --shard nor --failed")
	}
	// Mistakes in case files can be mended while it watches, and others cannot.
	project, _, err := a.selectCases(paths, selection{Filter: s.Filter})
	if _, mistakes := errors.AsType[cases.Problems](err); mistakes {
		project = &cases.Project{}
		project.Root, err = a.root()
	}
	if err = errors.Join(err, a.prepareReports(&j.reports)); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	s.own = a.ownFiles(&j.reports)
	tree, err := watch.NewTree(ctx, project.Root, project.Cases, append(s.own, j.options.Cover)...)
	if err != nil {
		return fmt.Errorf("cannot watch the files: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = tree.Close() })
	w := &watcher{app: a, job: j, paths: paths, s: s, build: build}
	for err == nil && ctx.Err() == nil {
		w.tell(w.round(ctx))
		err = w.await(ctx, tree)
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}

func (w *watcher) tell(err error) {
	if problems, ok := errors.AsType[cases.Problems](err); ok {
		w.printProblems(w.stderr, problems)
	} else if _, told := errors.AsType[exitCode](err); err != nil && !told {
		w.stderr.lines(ink.Wrap("assay: "+err.Error(), 0)...)
	}
}

func (w *watcher) await(ctx context.Context, tree *watch.Tree) error {
	if w.project != nil {
		tree.Follow(w.project)
	}
	changed, notes, err := tree.AfterRun(ctx)
	for _, note := range notes {
		w.stderr.lines(ink.Faint(w.shown(note.Path) + " " + note.Text))
	}
	if len(changed) == 0 && err == nil && ctx.Err() == nil {
		w.stderr.lines(ink.Faint("Watching for changes. Press ctrl+c to stop."))
		changed, err = tree.Await(ctx)
	}
	if len(changed) > 0 {
		w.stderr.lines("", ink.Accent(w.shown(changed[0])+" has changed"))
	}
	w.changed = slices.Compact(slices.Sorted(slices.Values(append(w.changed, changed...))))
	return err
}

func (w *watcher) round(ctx context.Context) (err error) {
	s := w.s
	if w.begun {
		s.changed = ""
	}
	// Only the first round can find nothing to run.
	if w.project, w.selected, err = w.selectCases(w.paths, s); err != nil {
		w.begun = w.begun || w.project != nil
		return errors.Join(err, w.prepareReports(&w.reports))
	}
	if w.begun {
		scope := change.Affected(w.project, w.selected, w.changed).WithSilent()
		if w.selected = scope.Cases; len(w.selected) == 0 {
			w.changed = nil
			return errors.New("no case is affected")
		}
		w.stderr.lines(ink.Plain("assay: " + scope.Tell(len(w.changed))))
	}
	if err := w.prepareReports(&w.reports); err != nil {
		return err
	}
	if w.build != "" {
		if err := w.runBuild(ctx); err != nil {
			return fmt.Errorf("the build failed, so no case was run: %w", err)
		}
	}
	w.changed, w.begun, w.job.command = nil, true, w.app.command(w.project.Root, w.project.Files...)
	return w.runIn(ctx, w.job)
}

func (w *watcher) runBuild(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", w.build)
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.dir, w.stderr.file, w.stderr.file
	return tether.Run(ctx, cmd, cases.DefaultGrace)
}
