// Package revision tells whether two runs were of the same code.
package revision

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner/event"
)

// mostFiles bounds the work. A larger change or folder has no code that can be told.
const mostFiles = 20000

// Of returns git's HEAD for a project, if it has one, and a digest of its code: that
// commit with every uncommitted change, or outside git, every file. Case files are left
// out, since each case has a hash of its own.
func Of(ctx context.Context, root string) (head, code string) {
	sum := sha256.New()
	var err error
	if top := gitTop(root); top == "" {
		err = addFolder(sum, root)
	} else if head, err = addChanges(ctx, sum, top); err != nil {
		err = addFolder(sum, root)
	}
	if err != nil {
		return head, ""
	}
	return head, hex.EncodeToString(sum.Sum(nil)[:8])
}

func gitTop(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

func addChanges(ctx context.Context, sum io.Writer, top string) (head string, err error) {
	git := exec.CommandContext(ctx, "git", "--no-optional-locks", "status", "--porcelain=v2", "--branch",
		"--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=none", "-z")
	git.Dir = top
	out, err := git.Output()
	entries := strings.Split(string(out), "\x00")
	if err != nil || len(entries) > mostFiles {
		return "", errors.Join(err, errors.New("git does not say what has changed"))
	}
	// How many fields come before the path, for each kind of entry.
	fields := map[string]int{"1": 8, "u": 10, "?": 1}
	paths := map[string]bool{}
	for _, entry := range entries {
		if oid, ok := strings.CutPrefix(entry, "# branch.oid "); ok && oid != "(initial)" {
			head = oid
		}
		kind, _, _ := strings.Cut(entry, " ")
		if n := fields[kind]; n > 0 && strings.Count(entry, " ") >= n {
			paths[strings.SplitN(entry, " ", n+1)[n]] = true
		}
	}
	_, _ = io.WriteString(sum, head)                       // a hash takes anything
	for _, path := range slices.Sorted(maps.Keys(paths)) { // staging a change does not make it another
		if strings.Contains("/"+path, "/"+event.StateDir+"/") {
			continue
		}
		if info, err := os.Lstat(filepath.Join(top, path)); err == nil && info.IsDir() { // a submodule
			_, _ = addChanges(ctx, sum, filepath.Join(top, path))
		}
		addFile(sum, top, path)
	}
	return head, nil
}

func addFolder(sum io.Writer, root string) error {
	files := 0
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		files++
		if err != nil || files > mostFiles {
			return errors.Join(err, errors.New("the folder cannot be summed up"))
		}
		if entry.IsDir() && path != "." && !cases.IsSearched(path) {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			addFile(sum, root, path)
		}
		return nil
	})
}

// addFile goes by a small file's contents, and by a large one's size and time.
func addFile(sum io.Writer, dir, name string) {
	const small = 256 << 10
	if cases.IsCaseFile(name) {
		return
	}
	path := filepath.Join(dir, name)
	about := "missing"
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= small {
		data, _ := os.ReadFile(path)
		about = fmt.Sprintf("%v %x", info.Mode(), sha256.Sum256(data))
	} else if err == nil && !info.IsDir() {
		about = fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano())
	}
	_, _ = fmt.Fprintf(sum, "%q %s\n", name, about)
}
