package change

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
)

// Doubts lists what in a change could make cases pass without the target being right: cases that
// are gone or check less, and decisions that no person was shown.
func (c *Change) Doubts(ctx context.Context, project *cases.Project) (doubts []string) {
	was := c.formerCases(ctx, project)
	var standing []*cases.Case
	for _, now := range project.Cases {
		old := was[now.ID]
		delete(was, now.ID)
		if now.Status == cases.Live && c.has(now.Pos.File) && (old == nil && now.Admitted != nil || old != nil && old.Status == cases.Draft) && (now.Admitted == nil || !now.Admitted.Interactive) {
			doubts = append(doubts, now.ID+" was made live without a terminal")
		}
		if old != nil && old.Counts() {
			if ways := weakenings(old, now); len(ways) > 0 {
				doubts = append(doubts, now.ID+" was weakened: "+strings.Join(ways, "; "))
			}
		}
		if now.Counts() && (old != nil || !c.has(now.Pos.File)) {
			standing = append(standing, now)
		}
		doubts = append(doubts, c.blindApprovals(now)...)
	}
	doubts = append(doubts, c.changedFixtures(project, standing)...)
	for _, id := range slices.Sorted(maps.Keys(was)) {
		if was[id].Status != cases.Draft {
			doubts = append(doubts, id+" was removed")
		}
	}
	return doubts
}

// formerCases reads, as they were at the base, the cases that may have changed.
func (c *Change) formerCases(ctx context.Context, project *cases.Project) map[string]*cases.Case {
	former, files := project, slices.DeleteFunc(slices.Clone(c.Files), func(file string) bool { return !cases.IsCaseFile(file) || !belongs(project, file) })
	if slices.ContainsFunc(c.Files, func(file string) bool { return isConfig(project, file) }) {
		config := c.before(ctx, filepath.Join(project.Root, cases.ConfigName))
		if config == nil {
			config = c.before(ctx, filepath.Join(project.Root, "assay.yml"))
		}
		former, files = project.WithConfig(config), append(files, project.Files...)
	}
	was := map[string]*cases.Case{}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		if c.has(file) {
			data = c.before(ctx, file)
		}
		all, _ := former.Parse(file, data) // a folder that it named may have gone since
		for _, old := range all {
			was[old.ID] = old
		}
	}
	return was
}

// belongs reports whether a case file at a path would be one of the project's.
func belongs(project *cases.Project, file string) bool {
	folders := strings.Split(project.Rel(file), "/")
	return within(file, project.Root) && !slices.ContainsFunc(project.Nested, func(dir string) bool { return within(file, dir) }) &&
		!slices.ContainsFunc(folders[:len(folders)-1], func(name string) bool { return !cases.IsSearched(name) })
}

func weakenings(old, now *cases.Case) (ways []string) {
	if !now.Counts() {
		ways = append(ways, "it is now marked "+string(now.Status))
	}
	if lost := missing(old.Checks, now.Checks); len(lost) > 0 {
		way := fmt.Sprintf("it no longer has `%.120s`", lost[0])
		if len(lost) > 1 {
			way += ", or " + ink.Count(len(lost)-1, "other check")
		}
		ways = append(ways, way)
	}
	for _, was := range old.Sandbox.Files {
		same := func(is cases.File) bool { return is.Path == was.Path && is.Content.String() == was.Content.String() }
		if !slices.ContainsFunc(now.Sandbox.Files, same) {
			ways = append(ways, "its file "+was.Path+" was changed")
		}
	}
	if len(now.Masks) > len(old.Masks) {
		ways = append(ways, "it masks more")
	}
	if r, was := now.Requires, old.Requires; len(missing(slices.Concat(r.Programs, r.Env), slices.Concat(was.Programs, was.Env))) > 0 || narrower(was.OS, r.OS) || narrower(was.Arch, r.Arch) {
		ways = append(ways, "it requires more, and so counts on fewer machines")
	}
	if lost := missing(old.Covers, now.Covers); len(lost) > 0 {
		ways = append(ways, "it no longer covers "+strings.Join(lost, ", "))
	}
	if was, is := target(old), target(now); was != is {
		ways = append(ways, fmt.Sprintf("its target is now `%.120s`", is))
	}
	return ways
}

func narrower(was, is []string) bool {
	return len(is) > 0 && (len(was) == 0 || len(missing(was, is)) > 0)
}

func target(c *cases.Case) string {
	if c.Trigger.Run != nil {
		return c.Trigger.Run.String()
	}
	return c.Trigger.Page.URL.String()
}

// missing returns what is in one list more often than in another.
func missing(all, kept []string) (lost []string) {
	kept = slices.Clone(kept)
	for _, item := range all {
		if i := slices.Index(kept, item); i >= 0 {
			kept = slices.Delete(kept, i, i+1)
		} else {
			lost = append(lost, item)
		}
	}
	return lost
}

func (c *Change) blindApprovals(user *cases.Case) (doubts []string) {
	dir := filepath.Dir(runner.BaselineOf(user, "any").Path())
	if !slices.ContainsFunc(c.Files, func(file string) bool { return within(file, dir) }) {
		return nil
	}
	refs, _, _ := golden.Scan(filepath.Join(user.Dir(), golden.DirName)) // what cannot be read blocks the case
	for _, ref := range refs {
		if ref.Case != user.ID {
			continue
		}
		history, _ := golden.History(ref)
		if n := len(history) - 1; n >= 0 && !history[n].Interactive && c.has(history[n].Path(ref)) {
			doubts = append(doubts, fmt.Sprintf("the baseline %s was approved without a terminal, by %s: %s", ref, history[n].By, history[n].Reason))
		}
	}
	return doubts
}
