package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Suffix ends the name of a case file.
const Suffix = ".assay.yaml"

// IsCaseFile reports whether discovery takes a file of this name. Hidden files,
// such as editors' backups and locks, are passed over.
func IsCaseFile(name string) bool {
	name = filepath.Base(name)
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, Suffix) || strings.HasSuffix(name, ".assay.yml"))
}

// IsSearched reports whether discovery looks inside a folder of this name.
func IsSearched(name string) bool {
	name = filepath.Base(name)
	return !strings.HasPrefix(name, ".") && name != "node_modules" && !strings.HasSuffix(name, ".history") // a baseline's
}

// configIn returns the path of a folder's assay.yaml, or "".
func configIn(dir string) string {
	for _, name := range []string{ConfigName, "assay.yml"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// findRoot returns the nearest folder at or above dir that has an assay.yaml or
// is the top of a git work tree, or else fallback.
func findRoot(dir, fallback string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || configIn(dir) != "" {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return fallback
		}
	}
}

// Root returns the root of the project that [Load] would read from a folder.
func Root(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	root := findRoot(dir, dir)
	if err != nil || configIn(root) != "" {
		return root, err
	}
	if p := new(Project); p.discover(dir, nil) == nil && p.onlyNested() {
		return p.Nested[0], nil
	}
	return root, nil
}

// onlyNested reports whether discovery found nothing but one project further down.
func (p *Project) onlyNested() bool {
	return len(p.Files) == 0 && len(p.Nested) == 1 && configIn(p.Root) == ""
}

// discover finds the project's root and case files.
func (p *Project) discover(dir string, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, given := range paths {
		path := given
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("%s: %w", given, errors.Unwrap(err))
		}
		path = filepath.Clean(path)
		folder := path
		if !info.IsDir() {
			folder = filepath.Dir(path)
		}
		root := findRoot(folder, dir)
		if p.Root != "" && root != p.Root {
			return fmt.Errorf("%s and %s belong to different projects; run them one at a time", paths[0], given)
		}
		p.Root = root
		switch {
		case info.IsDir():
			err = p.walk(path)
		case path == configIn(folder):
			err = p.walk(folder)
		default:
			p.Files, p.named = append(p.Files, path), append(p.named, path)
		}
		if err != nil {
			return err
		}
	}
	slices.Sort(p.Files)
	p.Files = slices.Compact(p.Files)
	return nil
}

func (p *Project) walk(top string) error {
	// The slash makes a link at the top count as the folder that it leads to.
	top += string(filepath.Separator)
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if IsCaseFile(path) {
				p.Files = append(p.Files, path)
			} else if entry.Type() == fs.ModeSymlink && IsSearched(path) && leadsToOtherCases(path, top) {
				p.Linked = append(p.Linked, path)
			}
		case path == top:
			p.Folders = append(p.Folders, filepath.Clean(path))
		case !IsSearched(path):
			return filepath.SkipDir
		case configIn(path) != "":
			p.Nested = append(p.Nested, path)
			return filepath.SkipDir
		default:
			p.Folders = append(p.Folders, path)
		}
		return nil
	})
}

// leadsToOtherCases reports whether a link leads to a folder outside top that has case files, or that is too large to
// be sure of.
func leadsToOtherCases(link, top string) (so bool) {
	const mostEntries = 20_000
	target, err := filepath.EvalSymlinks(link)
	top, _ = filepath.EvalSymlinks(top)    // it is being walked
	within, _ := filepath.Rel(top, target) // both are absolute
	searched := within == "." || filepath.IsLocal(within) && !strings.Contains("/"+within, "/.")
	if err != nil || searched {
		return false
	}
	entries := 0
	_ = filepath.WalkDir(target, func(path string, entry fs.DirEntry, _ error) error { // what cannot be read has none
		entries++
		switch {
		case path == target:
		case entry.IsDir() && (!IsSearched(path) || path == top):
			return filepath.SkipDir
		case IsCaseFile(path) || entries > mostEntries:
			so = true
			return filepath.SkipAll
		}
		return nil
	})
	return so
}

// relativeTo returns path as seen from the folder of a file.
func relativeTo(file, path string) string {
	if rel, err := filepath.Rel(filepath.Dir(file), path); err == nil {
		return rel
	}
	return path
}
