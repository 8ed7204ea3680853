package cases_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
)

func TestATaskIsReadAsJSONMeansIt(t *testing.T) {
	for written, want := range map[string]string{
		`"\ud83d\udc69 \uD83D\uDD2C"`: "👩 🔬",
		`"\\ud83d\\udc69"`:            `\ud83d\udc69`,
		`"a\/b \u00e9"`:               "a/b é",
		`"null"`:                      "null",
		`null`:                        "expected text, a number, true or false",
	} {
		config, task := filepath.Join(t.TempDir(), "guard.yaml"), filepath.Join(t.TempDir(), "task.json")
		for path, text := range map[string]string{config: "{origin: 'http://localhost', screen: {name: {role: heading}}}", task: `{"id": "a", "record": {"name": ` + written + `}}`} {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if g, err := cases.LoadGuard(config, task); err != nil && !strings.Contains(err.Error(), ": "+want) || err == nil && g.Task.Record[0].Value != want {
			t.Errorf("%s reads as %v, %v; want %s", written, g.Task.Record, err, want)
		}
	}
}
