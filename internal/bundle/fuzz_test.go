package bundle_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/assay/assay/internal/bundle"
)

// A bundle is taken whole, or leaves nothing.
func FuzzUnpack(f *testing.F) {
	sample, err := os.ReadFile("../../testdata/formats/1/shard.zip")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		path, dir := filepath.Join(t.TempDir(), "b.zip"), t.TempDir()
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		run, refused := bundle.Unpack(path, dir)
		left, _ := os.ReadDir(dir)
		if _, err := run.Report(); refused == nil && err != nil || refused != nil && len(left) > 0 {
			t.Fatalf("refused: %v; unreadable: %v; %d left", refused, err, len(left))
		}
	})
}
