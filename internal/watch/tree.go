package watch

import (
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/change"
	"github.com/assay/assay/runner/event"
)

// Tree follows all the files of a project between its runs. Events only say when to look: what has
// changed is told by looking, so that a save by renaming, a new folder and lost events are all alike.
// One goroutine at a time may use it, and any may close it.
type Tree struct {
	*Watcher
	root             string
	skipped          []string
	claims           change.Claims
	ignored, tracked map[string]bool
	files            map[string]stamp
	written          map[string]writing
}

// writing is how a file has changed during runs: in how many in a row, and to what.
type writing struct {
	runs int
	sum  [sha256.Size]byte
}

type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

// NewTree starts to follow a project, less some files and folders. If its cases cover files above its
// root, that is the whole work tree.
func NewTree(ctx context.Context, root string, all []*cases.Case, skipped ...string) (t *Tree, err error) {
	t = &Tree{root: root, skipped: skipped, claims: change.ClaimsOf(root, all), written: map[string]writing{}}
	above := func(glob string) bool { return strings.HasPrefix(glob, "../") }
	if slices.ContainsFunc(all, func(c *cases.Case) bool { return slices.ContainsFunc(c.Covers, above) }) {
		if repo, err := change.Open(ctx, root); err == nil {
			t.root = repo.Top
		}
	}
	if t.Watcher, err = New(); err != nil {
		return nil, err
	}
	if _, err = t.scan(ctx); err != nil {
		_ = t.Close() // the first error tells
		return nil, err
	}
	return t, nil
}

// Follow takes a project's cases as they now are.
func (t *Tree) Follow(project *cases.Project) {
	t.claims = change.ClaimsOf(project.Root, project.Cases)
}

// matters leaves out what is ignored, what editors keep beside a file, and what is hidden, unless
// git tracks it or it is a case's own.
func (t *Tree) matters(path string) bool {
	name := filepath.Base(path)
	switch {
	case path == t.root:
		return true
	case t.ignored[path] || slices.Contains(t.skipped, path) || name == event.StateDir || name == ".git" || besideAFile.MatchString(name):
		return false
	case strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__":
		return t.tracked[path] || len(t.claims.Owners(path)) > 0
	}
	return true
}

var besideAFile = regexp.MustCompile(`^4913$|^\.#|[~#]$|^\..*\.sw[a-px]$`)

// scan watches every folder, and returns the files that differ from the last time.
func (t *Tree) scan(ctx context.Context) (changed []string, err error) {
	t.ignored, t.tracked = change.Ignored(ctx, t.root), change.Tracked(ctx, t.root)
	for added := true; added; { // a file may come into a folder before that is watched
		var folders []string
		now := map[string]stamp{}
		_ = fs.WalkDir(os.DirFS(t.root), ".", func(rel string, entry fs.DirEntry, err error) error {
			switch path := filepath.Join(t.root, rel); {
			case err != nil: // it has just gone
			case entry.IsDir() && !t.matters(path):
				return fs.SkipDir
			case entry.IsDir():
				folders = append(folders, path)
			case t.matters(path):
				if info, err := os.Stat(path); err == nil {
					now[path] = stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}
				}
			}
			return nil //nolint:nilerr // as above
		})
		if added, err = t.Add(folders...); err != nil {
			return nil, err
		}
		for _, path := range slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(t.files))) {
			if now[path] != t.files[path] {
				changed = append(changed, path)
			}
		}
		t.files = now
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// AfterRun returns the files that changed during a run, and what to tell a person of them. One that
// did so during two runs in a row is taken for their output from then on. That is never so of what
// git tracks or a case answers for, since the last of a person's edits would go unchecked.
func (t *Tree) AfterRun(ctx context.Context) (changed []string, notes []Note, err error) {
	const often, tooOften = 2, 5
	during, err := t.scan(ctx)
	maps.DeleteFunc(t.written, func(path string, w writing) bool { return w.runs < often && !slices.Contains(during, path) })
	for _, path := range during {
		was, source := t.written[path], t.tracked[path] || len(t.claims.On(path)) > 0
		now := writing{was.runs + 1, sumOf(path)}
		switch t.written[path] = now; {
		case was.runs > 0 && now.sum == was.sum: // it was written again as it was
		case source && now.runs == tooOften:
			notes = append(notes, Note{path, "changes during every run; if the runs write it, have git ignore it"})
			fallthrough
		case source || now.runs < often:
			changed = append(changed, path)
		case now.runs == often:
			notes = append(notes, Note{path, "changed during two runs in a row, and is taken for their output"})
		}
	}
	return changed, notes, err
}

// Note is something to say of a file. Its text follows the file's name.
type Note struct{ Path, Text string }

// sumOf is zero for what is no plain file, or cannot be read.
func sumOf(path string) (sum [sha256.Size]byte) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return sum
	}
	if file, err := os.Open(path); err == nil {
		hash := sha256.New()
		_, _ = io.Copy(hash, file) // a part will do
		_ = file.Close()
		hash.Sum(sum[:0])
	}
	return sum
}

// Await waits until files have changed and the burst is over. It returns none once the tree is closed.
func (t *Tree) Await(ctx context.Context) (changed []string, err error) {
	for len(changed) == 0 && err == nil && t.Next(t.matters) {
		changed, err = t.scan(ctx)
	}
	for _, path := range changed {
		delete(t.written, path) // no run wrote it this time
	}
	return changed, err
}
