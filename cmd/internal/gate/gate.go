// Package gate decides whether an agent that claims to be done has the evidence for it.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/runs"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// Finding is what the gate found.
type Finding struct {
	Verdict event.Verdict `json:"verdict"`
	Version int           `json:"version"`
	// Base is the commit that the work tree was compared with, and Scope says which cases that called for.
	Base  string `json:"base,omitempty"`
	Scope string `json:"scope"`
	// Ran counts the cases that had no pass on this code yet.
	Ran int `json:"ran"`
	// Stood counts those that had.
	Stood int `json:"stood"`
	// Problems keep the gate shut. Doubts are for a person to look at.
	Problems []string       `json:"problems,omitempty"`
	Doubts   []string       `json:"doubts,omitempty"`
	Cases    []event.Result `json:"cases"`
}

// Gate is the gate of one project.
type Gate struct {
	Root string
	// Base is empty for the commit at which the gate last opened.
	Base string
	// Command is how to call assay on the project.
	Command string
	// Follow waits for a run.
	Follow func(*runner.Run) event.Report
}

// Check finds the cases that the change calls for, and runs those that have not passed on the code as it is.
func (g Gate) Check(ctx context.Context) (Finding, error) {
	kept := recall(g.Root)
	f, err := g.check(ctx, kept)
	if err == nil && g.Base == "" {
		kept.advance(ctx, g.Root, f, false)
		_ = kept.store(g.Root) // the next check then starts from further back
	}
	return f, err
}

func (g Gate) check(ctx context.Context, kept memory) (Finding, error) {
	f := Finding{Verdict: event.Pass, Version: event.Version, Cases: []event.Result{}}
	project, err := runner.Load(g.Root)
	if err != nil {
		return f, err
	}
	var live []cases.Selected
	for _, c := range project.Cases {
		if c.Counts() {
			live = append(live, cases.Selected{Case: c})
		}
	}
	needed, err := g.scope(ctx, project, live, kept, &f)
	switch {
	case err != nil:
		return f, err
	case len(live) == 0:
		f.Verdict, f.Problems = event.Unobserved, []string{"the project has no live case; a draft counts once a person has admitted it"}
		return f, nil
	case len(needed) == 0:
		return f, nil
	}
	// A build may write into the tree, so a second round is allowed to find it still.
	for round := 1; ; round++ {
		code := runner.Code(ctx, g.Root)
		if err := g.gather(ctx, project, needed, code, &f); err != nil || f.Verdict != event.Pass || runner.Code(ctx, g.Root) == code {
			return f, cmp.Or(ctx.Err(), err)
		}
		if round == 2 {
			f.Verdict, f.Problems = event.Unobserved, []string{"files keep changing while the cases run; have git ignore what the build and the cases write"}
			return f, nil
		}
	}
}

func (g Gate) scope(ctx context.Context, project *cases.Project, live []cases.Selected, kept memory, f *Finding) ([]cases.Selected, error) {
	repo, err := change.Open(ctx, g.Root)
	if errors.Is(err, change.ErrNoGit) && g.Base == "" {
		f.Scope = "every case, as there is no git to say what has changed"
		return live, nil
	} else if err != nil {
		return nil, err
	}
	changed, err := repo.Since(ctx, cmp.Or(g.Base, repo.Fork(ctx, kept.Base, "@{upstream}", "origin/HEAD", "main", "master"), "HEAD"))
	if err != nil {
		return nil, err
	}
	f.Base, f.Doubts = changed.Base, changed.Doubts(ctx, project)
	files := changed.Files
	if g.Base == "" {
		since, known := kept.changes(ctx, repo, g.Root)
		if files = slices.Compact(slices.Sorted(slices.Values(append(since, files...)))); len(files) == 0 && !known {
			f.Scope, f.Base = "every case, as the work may have been committed already", ""
			return live, nil
		}
	}
	scope := change.Affected(project, live, files).WithSilent()
	scope.Cases, err = withFailing(ctx, g.Root, live, scope.Cases)
	if f.Scope = scope.Tell(len(files)); len(files) == 0 && len(scope.Cases) == 0 {
		f.Scope = fmt.Sprintf("no case, as nothing has changed since %.7s", f.Base)
	}
	return scope.Cases, err
}

// withFailing adds the cases that last failed on this very code, whatever they say that they cover.
func withFailing(ctx context.Context, root string, live, needed []cases.Selected) ([]cases.Selected, error) {
	latest, err := history.LatestOf(ctx, root)
	code := sync.OnceValue(func() string { return runner.Code(ctx, root) })
	for _, c := range live {
		if past := latest[c.ID]; past.Verdict == event.Fail && !slices.Contains(needed, c) && runs.At(root, past.Run).Code() == code() {
			needed = append(needed, c)
		}
	}
	return needed, err
}

// gather gets a result for each case, from the history or from a run.
func (g Gate) gather(ctx context.Context, project *cases.Project, needed []cases.Selected, code string, f *Finding) error {
	var missing []cases.Selected
	f.Cases = nil
	stands, err := standing(ctx, project, needed, code)
	if err != nil {
		return err
	}
	for _, c := range needed {
		if result, ok := stands[c.ID]; ok {
			f.Cases = append(f.Cases, result)
		} else {
			missing = append(missing, c)
		}
	}
	if f.Ran, f.Stood = len(missing), len(f.Cases); f.Ran > 0 {
		run, err := runner.Start(ctx, project, missing, runner.Options{})
		if err != nil {
			return err
		}
		report := g.Follow(run)
		f.Cases = append(f.Cases, report.Cases...)
		for _, r := range report.Cases {
			if !r.Counted {
				f.doubt(r.ID + " is needed and was not run: " + r.Failure.Observed)
				f.Ran--
			} else if r.Verdict != event.Pass {
				f.Problems = append(f.Problems, g.problem(&r, report.Run))
			}
		}
	}
	if f.Verdict = event.Overall(f.Cases); f.Verdict != event.Pass && len(f.Problems) == 0 {
		f.Problems = []string{"none of the cases that are needed can run on this machine"}
	}
	return history.Use(ctx, g.Root, func(x *history.Index) error { return f.doubtFlakes(x) })
}

// standing returns the last results that are passes of a case as it is, on its own adapter and on this code.
func standing(ctx context.Context, project *cases.Project, needed []cases.Selected, code string) (map[string]event.Result, error) {
	latest, err := history.LatestOf(ctx, project.Root)
	stands, codes := map[string]event.Result{}, map[string]string{}
	for _, c := range needed {
		past := latest[c.ID]
		if code == "" || past.Verdict != event.Pass || past.Hash != c.Hash || !past.Counted {
			continue
		}
		if _, read := codes[past.Run]; !read {
			codes[past.Run] = runs.At(project.Root, past.Run).Code()
		}
		if codes[past.Run] != code {
			continue
		}
		if plans, err := runner.Explain(ctx, project, []*cases.Case{c.Case}, runner.Options{}); err == nil && slices.Equal(plans[0].Chosen, []string{past.Adapter}) {
			stands[c.ID] = past.Result
		}
	}
	return stands, err
}

func (f *Finding) doubt(text string) {
	if !slices.Contains(f.Doubts, text) {
		f.Doubts = append(f.Doubts, text)
	}
}

// doubtFlakes calls out a pass that came by trying again.
func (f *Finding) doubtFlakes(x *history.Index) error {
	const lookBack = 20
	for _, r := range f.Cases {
		attempts, err := x.Attempts(r.ID, lookBack)
		if err != nil {
			return err
		}
		if r.Verdict == event.Pass && slices.ContainsFunc(attempts, func(a history.Attempt) bool {
			return a.Verdict == event.Fail && a.Disturbance == "" && a.Version == attempts[0].Version
		}) {
			f.doubt(r.ID + " has also failed on this same code, so it may be flaky")
		}
	}
	return nil
}

// problem tells of a result in a line that an agent can act on.
func (g Gate) problem(r *event.Result, run string) string {
	f := r.Failure
	if f == nil {
		f = &event.Failure{Location: r.Location, Observed: r.Reason.Info().Meaning}
	}
	words := []string{f.Observed}
	if f.Expected != "" {
		words = []string{"expected " + f.Expected, f.Observed}
	}
	for _, more := range append([]string{f.Nearest, f.Detail}, f.Changes...) {
		if more != "" && len(words) < 4 {
			words = append(words, more)
		}
	}
	if f.Screen != nil && len(words) < 3 {
		shown := strings.TrimSpace(f.Screen.String())
		words = append(words, fmt.Sprintf("its last row is %q", shown[strings.LastIndexByte(shown, '\n')+1:]))
	}
	next := fmt.Sprintf("See: %s show %s %s", g.Command, runs.Short(run), story.Quote(r.ID))
	if r.Reason == event.NoBaseline || r.Reason == event.BaselineDiffers {
		next = "If that is intended, ask the user to run: " + g.Command + " review"
	}
	return fmt.Sprintf("%s is %s at %s: %.400s. %s", r.ID, r.Verdict, f.Location, strings.Join(strings.Fields(strings.Join(words, "; ")), " "), next)
}
