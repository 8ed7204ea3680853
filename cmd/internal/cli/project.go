package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/ink"
	"github.com/assay/assay/internal/story"
	"github.com/assay/assay/runner"
)

func (a *app) settleDirs() (err error) {
	if a.cwd, err = os.Getwd(); err != nil {
		return err
	}
	given := a.dir
	if a.dir, err = filepath.Abs(given); err != nil {
		return err
	}
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return usagef("there is no folder %q", given)
	}
	// The project's root and git's are above where a link leads, and not above the link.
	if a.cwd, err = filepath.EvalSymlinks(a.cwd); err == nil {
		a.dir, err = filepath.EvalSymlinks(a.dir)
	}
	return err
}

// root returns the root of the project that a run from here would use.
func (a *app) root() (string, error) { return cases.Root(a.dir) }

// path makes a path from the command line absolute.
func (a *app) path(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(a.dir, given)
}

// shown returns a path as the user would write it.
func (a *app) shown(path string) string {
	if rel, err := filepath.Rel(a.cwd, path); err == nil && !strings.HasPrefix(rel, "../..") {
		return rel
	}
	return path
}

// teller lays results out for standard output.
func (a *app) teller(root string) story.Teller {
	cols, _ := a.stdout.size()
	return story.Teller{Width: cols, Indent: "  ", Path: func(path string) string { return a.shown(filepath.Join(root, path)) }}
}

// command is how to call assay, from where the user stands, so that it finds the
// project at root and all of the given files.
func (a *app) command(root string, files ...string) string {
	here, _ := cases.Root(a.cwd)
	found := here == root
	for _, file := range files {
		found = found && strings.HasPrefix(file, strings.TrimSuffix(a.cwd, "/")+"/")
	}
	if found {
		return "assay"
	}
	return "assay -C " + story.Quote(a.shown(root))
}

// load reads a project that has no mistakes.
func (a *app) load(paths []string) (*cases.Project, error) {
	project, err := runner.Load(a.dir, paths...)
	if project != nil {
		for _, nested := range project.Nested {
			a.stderr.lines(ink.Plain(fmt.Sprintf("assay: left out %s, which has its own %s", a.shown(nested), cases.ConfigName)))
		}
		for _, link := range project.Linked {
			const why = ", which is a link; name it to run its cases"
			a.stderr.lines(ink.Plain("assay: left out " + a.shown(link) + why))
		}
	}
	return project, err
}

func noCases(project *cases.Project) error {
	if len(project.Nested) > 0 {
		return fmt.Errorf("%w here; name one of the folders above", cases.ErrNoCases)
	}
	return fmt.Errorf("%w; they go in files named *%s, and `assay init` writes a first one", cases.ErrNoCases, cases.Suffix)
}

func (a *app) printProblems(out *output, problems cases.Problems) {
	files := map[string]bool{}
	var lines []string
	for _, p := range problems {
		files[p.Pos.File] = true
		p.Pos.File = a.shown(p.Pos.File)
		line := ink.Strong(p.Pos.String()+":") + " " + ink.Plain(p.Message)
		if p.Hint != "" {
			line += "; " + ink.Accent(p.Hint)
		}
		lines = append(lines, line)
	}
	out.lines(append(lines, ink.Bad(ink.Count(len(problems), "mistake")+" in "+ink.Count(len(files), "file")))...)
}
