package cli_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/assay/assay/cases"
)

func checkout(t *testing.T) folder {
	t.Helper()
	dir, _ := filepath.Abs(repository)
	return folder{t, dir}
}

// A comment on a command says how it exits, and what it prints.
func TestTheTutorialWorks(t *testing.T) {
	t.Parallel()
	script, claim := "", regexp.MustCompile(`(?m)^(assay .*?) +# (?:exits (\d), and )?prints (.*)$`)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(checkout(t).read("docs/tutorial.md"), -1) {
		script += claim.ReplaceAllString(block[1], `code=0; $1 > ../out || code=$$?; cat ../out; test $$code -eq 0$2; grep -qF -- '$3' ../out`)
	}
	// A case takes the place of the reader at the keyboard.
	const recording = "assay record --id order -- ./shop"
	reader := `
trigger: {run: ` + recording + `, cwd: ../shop, size: 100x30}
timeout: 60s
steps:
  - expect: What would you like?
  - type: "tea\n"
  - expect: Press Enter to leave
  - press: ["ctrl+]", s]
  - type: "receipt\n"
  - expect: Marked.
  - press: enter
  - expect: {text: which replayed 3 times, exit: 0}`
	script = strings.Replace(script, recording, "assay -C ../reader run", 1)
	f := newFolder(t, map[string]string{"reader/assay.yaml": "", "reader/c.assay.yaml": reader})
	f.sh(0, script, "PASS  1 pass", "output-order")
}

func TestTheRecipesCommandsWork(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?m)^[ -]*(?:run: )?((?:assay (?:run|merge) |shard=).*)$`)
	for _, name := range []string{"github.yml", "gitlab.yml", "kubernetes.yaml"} {
		recipe := strings.NewReplacer("${{ matrix.shard }}", "$CI_NODE_INDEX", "/bundles/", "out/").Replace(checkout(t).read("docs/recipes/" + name))
		var lines []string
		for _, m := range command.FindAllStringSubmatch(recipe, -1) {
			lines = append(lines, m[1])
		}
		last := len(lines) - 1
		f := newFolder(t, map[string]string{"c.assay.yaml": "matrix: {n: [1, 2, 3, 4, 5, 6]}\nsteps: [run: 'true']"})
		f.sh(0, fmt.Sprintf("CI_NODE_TOTAL=4; for CI_NODE_INDEX in 1 2 3 4; do JOB_COMPLETION_INDEX=$((CI_NODE_INDEX-1)); %s; done; %s", strings.Join(lines[:last], "; "), lines[last]),
			"6 pass", "merged from 4 runs")
	}
}

func TestTheSchemaTakesEveryCaseAndNoMisspeltKey(t *testing.T) {
	t.Parallel()
	var schema jsonschema.Schema
	if err := json.Unmarshal(cases.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
			var document any
			if documents.Decode(&document) != nil {
				return nil //nolint:nilerr // there are no more
			}
			data, _ := json.Marshal(document) // which makes a date text, as editors do
			_ = json.Unmarshal(data, &document)
			if err := resolved.Validate(document); err != nil {
				return err
			}
		}
	}
	checked := 0
	_ = filepath.WalkDir(repository, func(path string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() && path != repository && !cases.IsSearched(path) {
			return fs.SkipDir
		}
		if data, _ := os.ReadFile(path); cases.IsCaseFile(path) || entry.Name() == cases.ConfigName {
			if checked++; validate(string(data)) != nil {
				t.Errorf("%s: %v", path, validate(string(data)))
			}
		}
		return nil
	})
	for _, wrong := range []string{"stpes: []", "steps: [expect: {txet: a}]", "services: {a: {ready: {prot: true}}}", "flows: {f: [clcik: a]}", "oracles: [{sql: {qeury: a}}]"} {
		if validate(wrong) == nil || checked < 30 {
			t.Errorf("%s is taken, after %d files", wrong, checked)
		}
	}
}

func TestEditorsAndShellsGetHelp(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"look.assay.yaml": "id: looks/fine\ntags: [smoke]\ntrigger: {run: echo}\nsteps: [snapshot: first]"})
	f.sh(0, "assay __complete run --id lo; assay __complete run --tag ''; assay __complete baseline log lo; assay __complete run --adapter de", "looks/fine\n", "smoke\n", "looks/fine:first\n", "desktop\n")
	f.sh(0, "mkdir sub; assay init; cd sub; assay init; assay schema | cmp - ../assay.schema.json; head -n 1 hello.assay.yaml", "$schema=../assay.schema.json")
	f.sh(0, "assay man", ".SS \\&assay baseline approve", `\-\-shard`)
}

func TestAnotherModuleUsesThePackages(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it compiles another module")
	}
	here := checkout(t)
	_, requires, _ := strings.Cut(here.read("go.mod"), "\n")
	f := newFolder(t, map[string]string{
		"go.mod": fmt.Sprintf("module example.org/app\n%s\nrequire github.com/assay/assay v0.0.0\nreplace github.com/assay/assay => %q\n", requires, here.dir),
		"go.sum": here.read("go.sum"), "assay.yaml": `build: go build -o "$ASSAY_BIN/app" .`,
		"main.go":            "package main\n\nimport \"os\"\n\nfunc main() {\n\tif len(os.Args) > 1 {\n\t\tos.Exit(1)\n\t}\n\tprintln(\"Hello\")\n}\n",
		"cases/c.assay.yaml": "id: app/greets\ntrigger: {run: [app]}\nsteps: [expect: Hello, expect: {exit: 0}]\n---\nid: app/wrong\ntrigger: {run: [app]}\nsteps: [expect: Goodbye]",
		"main_test.go": `package main

import (
	"testing"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/assaytest"
)

func TestCases(t *testing.T) { assaytest.Run(t, "cases") }

func TestScreen(t *testing.T) {
	session, err := ptydriver.Start(ptydriver.Config{Command: ptydriver.Command{Args: []string{"echo", "On screen"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	assaytest.Snapshot(t, session, "first")
}`,
	})
	f.sh(1, "go test -vet=off -v .", "--- PASS: TestCases/app/greets", "--- FAIL: TestCases/app/wrong", `expected: text "Goodbye"`, "--- FAIL: TestScreen", "assay review")
	f.sh(0, "assay baseline approve --all --by tester --reason first; assay baseline list", "approved go-test/TestScreen:first")
	if out := f.sh(0, "assay baseline list; for i in 1 2; do go test -vet=off -run 'Screen|Cases/app/greets' .; done; assay show", "1 pass"); strings.Contains(out, "cached") || strings.Contains(out, "unused") {
		t.Error(out)
	}
	f.sh(0, "assay run --id app/greets --cover cover; go tool covdata percent -i cover", "coverage: 66.7%")
	f.sh(0, "rm assay.yaml cases/*; echo 'steps: [run: \"true\"]' > c.assay.yaml; assay run --cover cover", "no coverage was written")
}

func TestAnArchiveAndAnInstallFromGitRunTheDemo(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	if testing.Short() {
		t.Skip("it compiles the command twice")
	}
	const module = "github.com/assay/assay"
	here, f := checkout(t), newFolder(t, nil)
	here.sh(0, fmt.Sprintf("go run ./cmd/internal/release -out %q -platforms %s/%s v1.2.3", f.dir, runtime.GOOS, runtime.GOARCH))
	f.sh(0, "sha256sum -c SHA256SUMS; tar xzf assay-*.tar.gz; cd assay-v1.2.3-*/; test -s assay.1; ./assay --version; ./assay demo", "assay v1.2.3", "PASS")
	// A copy is committed, so that what is installed is the code as it is now.
	f.sh(0, fmt.Sprintf(`git init -q source; export GIT_DIR=$PWD/source/.git
git -C %[1]q --work-tree . add -A; git -c user.name=test -c user.email=test@example.com commit -qm source
commit=$(git rev-parse HEAD); unset GIT_DIR
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$PWD/source.insteadOf" GIT_CONFIG_VALUE_0=https://%[2]s
GOPRIVATE=%[2]s GOBIN=$PWD/bin go install %[2]s/cmd/assay@$commit; bin/assay demo`, here.dir, module), "PASS")
}
