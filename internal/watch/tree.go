package watch

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/change"
)

// Tree follows all the files of a project between its runs. Events only say when to look: what has
// changed is told by looking, so that a save by renaming, a new folder and lost events are all alike.
// One goroutine at a time may use it, and any may close it.
type Tree struct {
	*Watcher
	root    string
	skipped []string
	ignored map[string]bool
	files   map[string]stamp
	// written counts, for each file, the runs in a row during which it changed.
	written map[string]int
}

type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

// NewTree starts to follow a project, less some files and folders. If its cases cover files above its
// root, that is the whole work tree.
func NewTree(ctx context.Context, root string, all []*cases.Case, skipped ...string) (t *Tree, err error) {
	t = &Tree{root: root, skipped: skipped, written: map[string]int{}}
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

// matters leaves out what is hidden or ignored, and what editors keep beside a file.
func (t *Tree) matters(path string) bool {
	name := filepath.Base(path)
	return path == t.root || !strings.HasPrefix(name, ".") && name != "node_modules" && name != "__pycache__" && name != "4913" &&
		!strings.HasSuffix(name, "~") && !strings.HasSuffix(name, "#") && !t.ignored[path] && !slices.Contains(t.skipped, path)
}

// scan watches every folder, and returns the files that differ from the last time.
func (t *Tree) scan(ctx context.Context) (changed []string, err error) {
	t.ignored = change.Ignored(ctx, t.root)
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

// AfterRun returns the files that changed during a run. One that did so during two runs in a row is
// taken for their output from then on, and is returned once as that.
func (t *Tree) AfterRun(ctx context.Context) (changed, output []string, err error) {
	const often = 2
	during, err := t.scan(ctx)
	maps.DeleteFunc(t.written, func(path string, n int) bool { return n < often && !slices.Contains(during, path) })
	for _, path := range during {
		if t.written[path]++; t.written[path] < often {
			changed = append(changed, path)
		} else if t.written[path] == often {
			output = append(output, path)
		}
	}
	return changed, output, err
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
