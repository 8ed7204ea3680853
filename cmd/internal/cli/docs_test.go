package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/cmd/internal/cli"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/tui"
)

// The README's pictures are of the workbench's own baselines.
func TestReferencePicturesAreCurrent(t *testing.T) {
	for _, name := range []string{"cases", "review"} {
		picture, drawn := repository+"/docs/"+name+".svg", filepath.Join(t.TempDir(), "drawn.svg")
		if *update {
			drawn = picture
		}
		if code := cli.Main([]string{"render", repository + "/testdata/workbench/baselines/looks/demo/" + name + ".snap", "-o", drawn}); code != 0 {
			t.Fatalf("render exits %d", code)
		}
		have, _ := os.ReadFile(picture)
		if want, err := os.ReadFile(drawn); err != nil || !bytes.Equal(have, want) {
			t.Errorf("docs/%s.svg is out of date (%v); run this test with -update", name, err)
		}
	}
}

// The tables in docs come from the tables in the code. To rewrite them:
//
//	go test ./cmd/internal/cli -run Reference -update
func TestReferencePagesAreCurrent(t *testing.T) {
	var keys, reasons, bindings strings.Builder
	for _, section := range cases.Reference() {
		fmt.Fprintf(&keys, "\n## In %s\n\n| Key | Value | Meaning |\n|---|---|---|\n", section.Title)
		for _, k := range section.Keys {
			fmt.Fprintf(&keys, "| `%s` | %s | %s |\n", k.Name, k.Form, k.Doc)
		}
	}
	reasons.WriteString("\n| Verdict | Reason | Meaning |\n|---|---|---|\n")
	for _, r := range event.Reasons() {
		fmt.Fprintf(&reasons, "| %s | `%s` | %s |\n", r.Verdict, r.Reason, r.Meaning)
	}
	bindings.WriteString("\n| Keys | Do |\n|---|---|\n")
	for _, k := range tui.Keys() {
		fmt.Fprintf(&bindings, "| `%s` | %s |\n", strings.Join(k.Keys, "`, `"), k.Help)
	}

	const begin, end = "<!-- generated: begin -->\n", "\n<!-- generated: end -->"
	for page, table := range map[string]string{"reference.md": keys.String(), "verdicts.md": reasons.String(), "workbench.md": bindings.String()} {
		path := repository + "/docs/" + page
		data, err := os.ReadFile(path)
		before, rest, _ := strings.Cut(string(data), begin)
		have, after, marked := strings.Cut(rest, end)
		switch {
		case err != nil || !marked:
			t.Errorf("%s has no place for its table (%v)", page, err)
		case *update:
			if err := os.WriteFile(path, []byte(before+begin+table+end+after), 0o644); err != nil {
				t.Error(err)
			}
		case have != table:
			t.Errorf("%s is out of date; run this test with -update", page)
		}
	}
}
