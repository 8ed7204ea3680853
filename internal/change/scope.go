package change

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/runner"
)

// Scope is the cases that some files bear on.
type Scope struct {
	Cases []cases.Selected
	// Widened says why that is all of them, if it is not what the files themselves say.
	Widened string
	// Silent are the others that have no covers, if a file has changed that they might depend on.
	Silent []cases.Selected
}

// WithSilent takes the silent cases in.
func (s Scope) WithSilent() Scope {
	return Scope{Cases: slices.Concat(s.Cases, s.Silent), Widened: s.Widened}
}

// Tell says which cases some changed files called for.
func (s Scope) Tell(files int) string {
	if s.Widened != "" {
		return "every case, as " + s.Widened
	}
	return ink.Count(len(s.Cases), "case") + ", for " + ink.Count(files, "changed file")
}

// Affected narrows a selection to what some changed files bear on. A case answers for its own file,
// fixtures and baselines, and if it counts, for what it covers. A file that no case of the project
// answers for could bear on any.
func Affected(project *cases.Project, selected []cases.Selected, files []string) Scope {
	hit := map[*cases.Case]bool{}
	var strays []string
	source := false
	for _, file := range files {
		rel := project.Rel(file)
		if isConfig(project, file) {
			return Scope{Cases: selected, Widened: rel + " has changed"}
		}
		claimed := cases.IsCaseFile(file) || isBaseline(file) || rel == cases.SchemaName
		source = source || !claimed
		for _, c := range project.Cases {
			owned := owns(c, file)
			if covered := covers(c, rel); owned || covered {
				hit[c], claimed = true, claimed || owned || c.Counts()
			}
		}
		if !claimed {
			strays = append(strays, rel)
		}
	}
	switch len(strays) {
	case 0:
		var scope Scope
		for _, c := range selected {
			if hit[c.Case] {
				scope.Cases = append(scope.Cases, c)
			} else if source && len(c.Covers) == 0 {
				scope.Silent = append(scope.Silent, c)
			}
		}
		return scope
	case 1:
		return Scope{Cases: selected, Widened: "no case covers " + strays[0]}
	}
	return Scope{Cases: selected, Widened: fmt.Sprintf("no case covers %s, or %d more of the changed files", strays[0], len(strays)-1)}
}

func isConfig(project *cases.Project, file string) bool {
	return filepath.Dir(file) == project.Root && strings.Replace(filepath.Base(file), ".yml", ".yaml", 1) == cases.ConfigName
}

func isBaseline(file string) bool {
	return strings.Contains(file, "/"+golden.DirName+"/") && (strings.Contains(file, ".history/") || slices.Contains([]string{".snap", ".png", ".gitattributes"}, filepath.Ext(file)))
}

func within(file, dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }

func owns(c *cases.Case, file string) bool {
	return file == c.Pos.File || within(file, c.Sandbox.Fixtures) ||
		slices.ContainsFunc(c.Controls, func(control cases.Control) bool { return within(file, control.Case.Sandbox.Fixtures) }) ||
		isBaseline(file) && within(file, filepath.Dir(runner.BaselineOf(c, "any").Path()))
}

// covers takes a folder's name for all that is in it.
func covers(c *cases.Case, rel string) bool {
	return slices.ContainsFunc(c.Covers, func(glob string) bool {
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		return glob == rel || doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob+"/**", rel) && !strings.Contains(path.Base(glob), "*")
	})
}
