package runner_test

import (
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/internal/contract"
)

func TestContract(t *testing.T) {
	t.Parallel()
	for name, kept := range map[string]int{
		"exec": 7, "pty": 17, "tmux": 17, "dom": 29, "cdp": 49, "bidi": 48, "attach": 45, "desktop": 28,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			clauses, err := contract.Check(t.Context(), &cases.Project{Root: t.TempDir()}, name, onAdapters(t, name))
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range clauses {
				switch c.Standing {
				case contract.Kept:
					kept--
				case contract.Broken:
					t.Errorf("%s is %s (%s), want %s\n%#v",
						c.Name, c.Result.Verdict, c.Result.Reason, c.Wanted, c.Result.Failure)
				}
			}
			if kept > 0 {
				t.Errorf("%d fewer clauses were kept than it has the capabilities for", kept)
			}
		})
	}
}
