package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are the top folders. Each may import only those after it.
var layers = []string{"cmd", "tui", "internal", "runner", "golden", "tmux", "ptydriver", "cases", "internal/base"}

func TestImportsPointDownwards(t *testing.T) {
	const module = "github.com/assay/assay/"
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	cmd.Dir = repository
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	layer := func(path string) int {
		path = strings.TrimPrefix(path, module)
		if strings.HasPrefix(path, "internal/base/") {
			return slices.Index(layers, "internal/base")
		}
		top, _, _ := strings.Cut(path, "/")
		return slices.Index(layers, top)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			leaf := paths[0] == module+"runner/event"
			if strings.HasPrefix(imported, module) && (layer(imported) < layer(paths[0]) || leaf && layer(imported) == layer(paths[0])) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
