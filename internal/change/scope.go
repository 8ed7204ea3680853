package change

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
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

// Affected narrows a selection to what some changed files bear on. A case answers for its own file
// and baselines, and if it counts on this machine, for its fixtures and what it covers. A file that no
// case of the project answers for could bear on any.
func Affected(project *cases.Project, selected []cases.Selected, files []string) Scope {
	hit, claims := map[*cases.Case]bool{}, ClaimsOf(project.Root, project.Cases)
	var strays []string
	source := false
	for _, file := range files {
		rel := project.Rel(file)
		if isConfig(project, file) {
			return Scope{Cases: selected, Widened: rel + " has changed"}
		}
		claimed := cases.IsCaseFile(file) || claims.isBaseline(file) || rel == cases.SchemaName
		source = source || !claimed
		for _, c := range claims.On(file) {
			hit[c], claimed = true, claimed || c.Counts() && runner.Unmet(c) == ""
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
