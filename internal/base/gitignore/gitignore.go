// Package gitignore keeps a folder out of git.
package gitignore

import (
	"os"
	"path/filepath"
)

// All makes a folder ignore all that is in it, unless it has rules already. A full disk may have left them empty.
func All(dir string) error {
	path := filepath.Join(dir, ".gitignore")
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(path, []byte("*\n"), 0o644)
}
