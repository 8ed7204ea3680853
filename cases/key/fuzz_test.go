package key_test

import (
	"testing"

	"github.com/assay/assay/cases/key"
)

func FuzzParse(f *testing.F) {
	for _, name := range []string{"ctrl+shift+f5", "G", "alt++", "C-c", "space"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if k, err := key.Parse(name); err == nil {
			if again, err := key.Parse(k.String()); err != nil || again != k {
				t.Fatalf("%q is written %q, and read back as %q: %v", name, k, again, err)
			}
		}
	})
}
