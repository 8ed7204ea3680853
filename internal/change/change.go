// Package change tells what has changed in a project since a commit, and what that means for its cases.
package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/runner/event"
)

// ErrNoGit is wrapped by the error for a folder that is in no git work tree.
var ErrNoGit = errors.New("not in a git work tree")

// Repo is the work tree that a project is in.
type Repo struct{ Top string }

// Open finds the work tree around a folder. Top is spelt as dir is, links and all.
func Open(ctx context.Context, dir string) (Repo, error) {
	up, err := Repo{dir}.git(ctx, "rev-parse", "--show-cdup")
	if err != nil {
		return Repo{}, fmt.Errorf("%w: %w", ErrNoGit, err)
	}
	return Repo{filepath.Join(dir, strings.TrimSpace(up))}, nil
}

func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = r.Top
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return string(out), err
}

// Sibling returns the work tree of the same repository that a folder is in, if it is in any.
func (r Repo) Sibling(ctx context.Context, dir string) (Repo, bool) {
	ours := r.store(ctx)
	for ours != nil {
		other, err := Open(ctx, dir)
		if err != nil {
			break
		}
		if theirs := other.store(ctx); theirs != nil && os.SameFile(ours, theirs) {
			return other, true
		}
		if dir = filepath.Dir(other.Top); dir == other.Top { // it was a submodule, or a clone within the tree
			break
		}
	}
	return Repo{}, false
}

// store returns the folder that a repository's work trees share, or nil.
func (r Repo) store(ctx context.Context) fs.FileInfo {
	path, err := r.git(ctx, "rev-parse", "--git-common-dir")
	if path = strings.TrimSuffix(path, "\n"); !filepath.IsAbs(path) {
		path = filepath.Join(r.Top, path)
	}
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		return nil
	}
	return info
}

// Fork returns the last commit that HEAD shares with the first of some refs that it shares any
// with, or "".
func (r Repo) Fork(ctx context.Context, refs ...string) string {
	for _, ref := range refs {
		if out, err := r.git(ctx, "merge-base", "--end-of-options", ref, "HEAD"); err == nil {
			return strings.TrimSpace(out)
		}
	}
	return ""
}

// Change is the difference between a commit and the work tree as it is, untracked files included.
type Change struct {
	repo Repo
	// Base is empty where nothing has been committed yet.
	Base string
	// Files are absolute, and sorted. Some may have been removed.
	Files []string
}

// Since compares the work tree with where HEAD forked from a ref.
func (r Repo) Since(ctx context.Context, ref string) (*Change, error) {
	c := &Change{repo: r, Base: r.Fork(ctx, ref)}
	if c.Base == "" && ref != "HEAD" {
		return nil, fmt.Errorf("git knows no commit that HEAD shares with %q; a shallow clone may lack it", ref)
	}
	var err error
	c.Files, err = r.Differing(ctx, c.Base)
	return c, err
}

// Differing lists the files in which the work tree differs from a commit, or with none all of them.
func (r Repo) Differing(ctx context.Context, commit string) (files []string, _ error) {
	tracked := []string{
		"diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules=none", "-z",
		"--end-of-options", commit, "--",
	}
	if commit == "" {
		tracked = []string{"ls-files", "-z"}
	}
	changed, err := r.git(ctx, tracked...)
	added, addedErr := r.git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	for name := range strings.SplitSeq(changed+added, "\x00") {
		if name != "" && !strings.Contains("/"+name, "/"+event.StateDir+"/") {
			files = append(files, filepath.Join(r.Top, name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), cmp.Or(err, addedErr)
}

func (c *Change) has(path string) bool {
	_, found := slices.BinarySearch(c.Files, path)
	return found
}

// before returns what a file held at the base, or nil if it was not there.
func (c *Change) before(ctx context.Context, path string) []byte {
	rel, err := filepath.Rel(c.repo.Top, path)
	if err != nil || c.Base == "" {
		return nil
	}
	data, err := c.repo.git(ctx, "cat-file", "blob", c.Base+":"+filepath.ToSlash(rel))
	if err != nil {
		return nil
	}
	return []byte(data)
}

// Edits describes the uncommitted changes to the tracked files of dir's work tree. Outside git there are none.
func Edits(ctx context.Context, dir string) string {
	diff, _ := Repo{dir}.git(ctx, "diff", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--no-relative", "HEAD", "--")
	return diff
}

// Tracked returns the files under dir that git tracks, and the folders that they are in.
func Tracked(ctx context.Context, dir string) map[string]bool {
	paths := listed(ctx, dir, "--cached")
	for _, file := range slices.Collect(maps.Keys(paths)) {
		for folder := filepath.Dir(file); within(folder, dir) && !paths[folder]; folder = filepath.Dir(folder) {
			paths[folder] = true
		}
	}
	return paths
}

// Ignored returns the files and folders under dir that git ignores. Outside git there are none.
func Ignored(ctx context.Context, dir string) map[string]bool {
	return listed(ctx, dir, "--others", "--ignored", "--exclude-standard", "--directory")
}

func listed(ctx context.Context, dir string, flags ...string) map[string]bool {
	names, _ := Repo{dir}.git(ctx, append([]string{"ls-files", "-z"}, flags...)...)
	paths := map[string]bool{}
	for name := range strings.SplitSeq(names, "\x00") {
		if path := filepath.Join(dir, name); path != dir {
			paths[path] = true
		}
	}
	return paths
}
