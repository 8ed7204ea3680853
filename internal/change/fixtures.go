package change

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
)

// changedFixtures names the changed files that some cases' checks rest on. A file that a case covers, or that its
// trigger runs, is what the case tests.
func (c *Change) changedFixtures(project *cases.Project, standing []*cases.Case) (doubts []string) {
	claims := ClaimsOf(project.Root, standing)
	readers := map[string][]*cases.Case{}
	for _, user := range standing {
		for _, file := range namedIn(project, user, user.Checks...) {
			readers[file] = append(readers[file], user)
		}
	}
	for _, file := range c.Files {
		if cases.IsCaseFile(file) || isConfig(project, file) || claims.isBaseline(file) {
			continue
		}
		users := slices.DeleteFunc(slices.Concat(claims.Owners(file), readers[file]), func(user *cases.Case) bool {
			return covers(user, project.Rel(file)) || slices.Contains(namedIn(project, user, target(user)), file)
		})
		if users = slices.Compact(users); len(users) == 0 {
			continue
		}
		doubt := fmt.Sprintf("the fixture %s was changed, and the checks of %s", project.Rel(file), users[0].ID)
		if len(users) > 1 {
			doubt += " and " + ink.Count(len(users)-1, "other case")
		}
		doubts = append(doubts, doubt+" rest on it")
	}
	return doubts
}

// projectPath matches a path that starts from a case's folder or from the root.
var projectPath = regexp.MustCompile(`(?:\$\{\{ *(dir|root) *\}\}|\$\{?ASSAY_(DIR|ROOT)\}?)\\?"?/([^\s"'\\,;|)\]}]+)`)

// namedIn returns the project's files that some texts of a case name.
func namedIn(project *cases.Project, c *cases.Case, texts ...string) (files []string) {
	for _, text := range texts {
		for _, match := range projectPath.FindAllStringSubmatch(text, -1) {
			from := project.Root
			if match[1] == "dir" || match[2] == "DIR" {
				from = c.Dir()
			}
			files = append(files, filepath.Join(from, match[3]))
		}
	}
	return files
}
