package change

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/golden"
	"github.com/assay/assay/runner"
)

// Claims tells which cases a file is of.
type Claims struct {
	root string
	all  []*cases.Case
	// owners has the cases of each case file and folder of fixtures, by its name and by where its links lead.
	owners map[string][]*cases.Case
}

// ClaimsOf takes the cases of the project at root.
func ClaimsOf(root string, all []*cases.Case) Claims {
	claims := Claims{root, all, map[string][]*cases.Case{}}
	for _, c := range all {
		own := append([]string{c.Pos.File, c.Sandbox.Fixtures}, c.SharedFiles...)
		for _, control := range c.Controls {
			own = append(own, control.Case.Sandbox.Fixtures)
		}
		for _, name := range own {
			claims.owners[name] = append(claims.owners[name], c)
		}
	}
	delete(claims.owners, "")
	trueRoot, _ := filepath.EvalSymlinks(root) // without it, nothing is relative to it
	for _, name := range slices.Collect(maps.Keys(claims.owners)) {
		target, _ := filepath.EvalSymlinks(name)
		if rel, err := filepath.Rel(trueRoot, target); err == nil && target != "" && filepath.Join(root, rel) != name {
			target = filepath.Join(root, rel)
			claims.owners[target] = append(claims.owners[target], claims.owners[name]...)
		}
	}
	return claims
}

// Owners returns the cases whose own file or fixture a path is. A case may be there twice.
func (s Claims) Owners(file string) (owners []*cases.Case) {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		owners = append(owners, s.owners[file]...)
	}
	return owners
}

// On adds those that cover a file, and those whose baseline it is.
func (s Claims) On(file string) []*cases.Case {
	found, baseline := s.Owners(file), s.isBaseline(file)
	rel, _ := filepath.Rel(s.root, file) // both are absolute
	for _, c := range s.all {
		if covers(c, filepath.ToSlash(rel)) || baseline && within(file, filepath.Dir(runner.BaselineOf(c, "any").Path())) {
			found = append(found, c)
		}
	}
	return found
}

func (s Claims) isBaseline(file string) bool {
	return strings.Contains(file, "/"+golden.DirName+"/") &&
		(strings.Contains(file, ".history/") || slices.Contains([]string{".snap", ".png", ".gitattributes"}, filepath.Ext(file))) &&
		slices.ContainsFunc(s.all, func(c *cases.Case) bool { return within(file, filepath.Join(c.Dir(), golden.DirName)) })
}

func within(file, dir string) bool { return dir != "" && strings.HasPrefix(file, dir+"/") }

// covers takes a folder's name for all that is in it.
func covers(c *cases.Case, rel string) bool {
	return slices.ContainsFunc(c.Covers, func(glob string) bool {
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		return glob == rel || doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob+"/**", rel) && !strings.Contains(path.Base(glob), "*")
	})
}
