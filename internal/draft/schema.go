package draft

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/assay/assay/cases"
)

// SchemaLine returns the line that gives editors the schema for a file in dir. It brings the project's
// copy of that up to date, and returns "" if it cannot.
func SchemaLine(dir string) string {
	root, err := cases.Root(dir)
	path := filepath.Join(root, cases.SchemaName)
	if have, _ := os.ReadFile(path); err == nil && !bytes.Equal(have, cases.Schema()) {
		err = os.WriteFile(path, cases.Schema(), 0o644)
	}
	rel, relErr := filepath.Rel(dir, path)
	if err != nil || relErr != nil {
		return ""
	}
	return "# yaml-language-server: $schema=" + filepath.ToSlash(rel) + "\n"
}
