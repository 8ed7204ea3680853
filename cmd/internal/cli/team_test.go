package cli_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assay/assay/runner/event"
)

// folder is a place to run shell scripts in, as a user would.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	t.Helper()
	f := folder{t, t.TempDir()}
	for name, content := range files {
		f.write(name, content)
	}
	return f
}

func (f folder) write(name, content string) {
	f.Helper()
	path := filepath.Join(f.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		f.Fatal(err)
	}
}

func (f folder) read(name string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

// sh runs a script that must exit with a code and print some texts.
func (f folder) sh(code int, script string, wanted ...string) string {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "sh", "-ec", script)
	cmd.Dir = f.dir
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=", "GITHUB_STEP_SUMMARY=", "GIT_AUTHOR_NAME=tester", "GIT_AUTHOR_EMAIL=tester@example.com", "GIT_COMMITTER_NAME=tester", "GIT_COMMITTER_EMAIL=tester@example.com")
	out, _ := cmd.CombinedOutput()
	for _, text := range wanted {
		if !bytes.Contains(out, []byte(text)) {
			f.Errorf("%q is not printed", text)
		}
	}
	if got := cmd.ProcessState.ExitCode(); got != code || f.Failed() {
		f.Fatalf("%s\nexits %d, want %d:\n%.5000s", script, got, code, out)
	}
	return string(out)
}

func (f folder) verdicts(name string) map[string]string {
	f.Helper()
	var report event.Report
	if err := json.Unmarshal([]byte(f.read(name)), &report); err != nil {
		f.Fatal(err)
	}
	all := map[string]string{"": string(report.Verdict)}
	for _, r := range report.Cases {
		all[r.ID] = fmt.Sprint(r.Verdict, r.Reason, r.Counted)
	}
	return all
}

func needProgram(t *testing.T, name string) {
	if testing.Short() && (strings.HasPrefix(name, "chromium") || strings.HasPrefix(name, "firefox")) {
		t.Skip("it needs a browser")
	}
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}

func TestAThousandCasesInFourShardsAreOneRun(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	if testing.Short() {
		t.Skip("it runs two thousand cases")
	}
	var suite strings.Builder
	for i := range 999 {
		fmt.Fprintf(&suite, "---\nid: c%d\nsteps: [run: [%s]]\n", i, map[int]string{7: `"false"`, 8: "no-such-program"}[i%100]+map[bool]string{true: `"true"`}[i%100 != 7 && i%100 != 8])
	}
	f := newFolder(t, map[string]string{"ci/c.assay.yaml": suite.String(), "ci/sub/look.assay.yaml": "trigger: {run: echo fresh}\nsteps: [snapshot: s]"})
	f.sh(0, `cd ci; git init -q; git add .; git commit -qm first; git clone -q . ../laptop
assay run --json > ../whole.json || true
for i in 1 2 3 4; do assay run --shard $i/4 --bundle ../$i.zip > /dev/null || true; done`)
	f.sh(1, "assay merge 1.zip 2.zip 3.zip 4.zip 4.zip --json --timings timings.json > merged.json")
	if whole := f.verdicts("whole.json"); len(whole) != 1001 || !maps.Equal(whole, f.verdicts("merged.json")) {
		t.Error("the merged verdicts are not those of one run")
	}
	f.sh(0, `for i in 1 2 3; do assay -C ci list --shard $i/3 --timings ../timings.json; done | sort -u | wc -l`, "1000")
	f.sh(0, `cd laptop; assay import ../?.zip; assay show c7; assay baseline approve --all --by tester --reason new; assay run sub; git status --short`,
		"1 candidate to decide on", "the command exited with code 1", "approved sub/look:s", "PASS sub/look", "?? sub/baselines/")
}

func TestAMissingShardIsNeverAPass(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": "steps: [run: 'true']"})
	f.sh(0, "for i in 1 2 3; do assay run --shard $i/3 --bundle $i.zip; done; assay merge ?.zip", "this shard has no cases", "PASS  1 pass")
	for _, two := range []string{"1.zip 2.zip", "2.zip 3.zip", "1.zip 3.zip"} {
		f.sh(3, "assay merge --junit j.xml "+two, "shard-missing")
		f.sh(0, "cat j.xml", `errors="1"`)
	}
	f.sh(3, "assay merge 1.zip 2.zip 3.zip --expect 4", "there are 3 of the 4")
	f.write("d.assay.yaml", "steps: [run: 'true']")
	f.sh(3, "assay run --shard 3/3 --bundle 3.zip; assay merge ?.zip", "different cases")
	f.sh(2, "assay run --shard 0/3", "is no shard")
}

func TestAMergeClaimsNoMoreThanItsRuns(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	f := newFolder(t, map[string]string{"p/app": "1", "p/c.assay.yaml": "pass_env: [ENDS]\nsteps: [run: 'test -z \"$ENDS\" || { kill -INT $ENDS; exec sleep 60; }']"})
	f.sh(0, "cd p; git init -q; git add .; git commit -qm first; assay run --bundle ../whole.zip")
	f.sh(130, "ENDS=$$ exec assay -C p run --bundle ../cut.zip")
	f.sh(3, "assay merge --expect 2 whole.zip cut.zip", "interrupted")

	const shards = "cd p; assay run --shard 1/2 --bundle 1.zip; %s; assay merge ?.zip --junit ../j.xml"
	f.sh(3, fmt.Sprintf(shards, "echo 2 > app; assay run --shard 2/2 --bundle 2.zip"), "uncommitted changes")
	f.sh(3, fmt.Sprintf(shards, "assay run --shard 2/2 --bundle 2.zip --adapter pty"), "adapters")
	f.sh(0, fmt.Sprintf(shards, "assay run --shard 2/2 --bundle 2.zip"))
	f.sh(2, "assay merge --junit p/1.zip p/2.zip", "would be written over")
	f.sh(2, "assay merge p/?.zip --junit r --html ./r", "two reports")
	f.sh(2, ": > p/2.zip; assay merge p/?.zip --junit j.xml", "it is empty")
	f.sh(0, "test ! -e j.xml") // the earlier report is gone
	f.sh(0, "cd p; git commit -qam second; assay import ../whole.zip", "not the one checked out")
}

// repack changes a bundle's files. With honest, its manifest is made to agree.
func repack(t *testing.T, bundle string, honest bool, change func(files map[string]string)) string {
	t.Helper()
	archive, _ := zip.NewReader(strings.NewReader(bundle), int64(len(bundle)))
	files := map[string]string{}
	for _, entry := range archive.File {
		r, _ := entry.Open()
		data, _ := io.ReadAll(r)
		files[entry.Name] = string(data)
	}
	if change(files); honest {
		var manifest struct {
			Version int
			Run     string
			Files   map[string]string
		}
		_ = json.Unmarshal([]byte(files["bundle.json"]), &manifest)
		for name, content := range files {
			manifest.Files[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		}
		delete(manifest.Files, "bundle.json")
		data, _ := json.Marshal(manifest)
		files["bundle.json"] = string(data)
	}
	var b strings.Builder
	packed := zip.NewWriter(&b)
	for name, content := range files {
		w, _ := packed.Create(name)
		_, _ = io.WriteString(w, content)
	}
	_ = packed.Close()
	return b.String()
}

func TestABadBundleIsRefusedWhole(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"ci/c.assay.yaml": "trigger: {run: echo fresh}\nsteps: [snapshot: s]", "laptop/assay.yaml": ""})
	f.sh(3, "assay -C ci run --bundle ../good.zip")
	good := f.read("good.zip")
	inEvents := func(pattern, with string) func(map[string]string) {
		return func(files map[string]string) {
			files[event.EventsFile] = regexp.MustCompile(pattern).ReplaceAllString(files[event.EventsFile], with)
		}
	}
	for said, bad := range map[string]string{
		"is no bundle":             good[:len(good)/2],
		"it is damaged":            repack(t, good, false, inEvents("unobserved", "pass")),
		"does not say what":        repack(t, good, false, func(files map[string]string) { delete(files, "1-1.candidate") }),
		"not a plain file":         repack(t, good, true, func(files map[string]string) { files["../../escaped"] = "x" }),
		"is over 64 MB":            repack(t, good, true, func(files map[string]string) { files["huge.cast"] = strings.Repeat("0", 65<<20) }),
		"which is outside it":      repack(t, good, true, inEvents(`"\.assay/runs/[^"]*\.candidate"`, `"../good.zip"`)),
		"no folder of baselines":   repack(t, good, true, inEvents(`"dir":"baselines"`, `"dir":"../baselines"`)),
		"written by a newer assay": repack(t, good, true, inEvents(`"run-started","version":1`, `"run-started","version":2`)),
	} {
		f.write("bad.zip", bad)
		f.sh(2, "assay -C laptop import ../good.zip ../bad.zip", "bad.zip is refused", said)
		f.sh(2, "assay merge good.zip bad.zip", said)
		f.sh(0, `test "$(find laptop -type f | sort | xargs)" = "laptop/.assay/.gitignore laptop/assay.yaml"`)
	}
}

const hostile = `
id: "odd/<b>&'\">,%0A:: ` + "`" + `"
trigger: {run: [sh, -c, 'printf "$TEXT"; printf "\001\033]0;title\007\377\357\277\276\302\233"']}
env: {TEXT: "</script><img src=x onerror=\"document.body.textContent='owned'\">\\n::error::forged\\n` + "```" + `\\n\\033[31mred ]]> {{script}}\\n"}
steps: [expect: never]
---
id: piped
steps: [run: 'printf "\001\033[2J\377\n::error::forged\n"; false']
---
id: looks
trigger: {run: 'cat "$ASSAY_DIR/text"'}
steps: [snapshot: s]
---
id: talks
trigger: {run: 'echo First; read a; seq 30; echo Second'}
steps: [expect: First, press: enter, expect: Second]
---
id: flakes
trigger: {run: 'if rm "$ASSAY_DIR/turn"; then echo on; else touch "$ASSAY_DIR/turn"; fi 2>&-'}
steps: [expect: "on"]
---
id: unsure
trigger: {run: "true"}
---
id: later
status: draft
steps: [run: "true"]
`

func TestReportsKeepATargetsTextAsText(t *testing.T) {
	t.Parallel()
	needProgram(t, "xmllint")
	needProgram(t, "chromium-headless-shell")
	f := newFolder(t, map[string]string{"p/assay.yaml": "", "p/c.assay.yaml": hostile, "p/text": "Old words", "page/c.assay.yaml": `
trigger: {url: ../report.html}
steps:
  - expect: {role: heading, name: "assay: fail"}
  - expect: {role: status, text: 7 of 7 cases}
  - expect: {text: "</script><img src=x onerror", absent: owned!, console_errors: 0}
  - expect: {role: img, count: 0}
  - check: {label: flaky}
  - expect: {role: status, text: 1 of 7 cases}
  - click: {role: link, name: "flakes: unobserved"}
  - expect: {role: region, name: Cause, text: shared-state}
  - check: {label: flaky, checked: false}
  - fill: {label: Filter, with: baseline-differs}
  - click: {role: link, name: "looks: fail"}
  - expect: {role: region, name: Baseline s, regex: "(?s)Approved.*Old words.*This run.*New words"}
  - fill: {label: Filter, with: talks}
  - click: {role: link, name: "talks: pass"}
  - expect: {css: .screen, text: Second, absent: First}
  - click: "Scrollback: 10 lines"
  - expect: {css: .scrollback, text: First}
  - click: {role: button, name: '✓ expect "First"'}
  - expect: {css: .screen, text: First, absent: Second}
  - click: Play
  - expect: {css: .screen, text: Second}
  - expect: {request: {url: "http*", since: start, count: 0}}`})
	f.sh(0, "cd p; assay run --id looks || assay baseline approve --all --by tester --reason first; echo New words > text")
	out := f.sh(1, "git init -q; GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$PWD/summary.md assay -C p stress -n 12 --github --junit ../j.xml --html ../report.html --events ../events",
		"::stop-commands::", "\n::error file=p/c.assay.yaml,line=5,title=odd/<b>&'\">%2C%250A%3A%3A ` is fail::")
	_, live, _ := strings.Cut(out, "::\n")
	if all := out + f.read("j.xml") + f.read("summary.md") + f.read("events") + f.read("report.html"); strings.ContainsAny(all, "\x1b\x01\a\u009b") || strings.Count(live, "\n") != 5 {
		t.Errorf("a control character, or a forged command, is in:\n%q", out)
	}
	f.sh(0, `xmllint --xpath 'concat(count(//testcase), " cases ", count(//failure), " ", count(//error), " ", count(//skipped), " ", count(//flakyFailure), " ", count(//testcase[not(failure|error|skipped)]))' j.xml`, "7 cases 3 2 1 6 1")
	f.sh(0, "cat summary.md; tail -n 1 events", "````text\n", "### ✗ `` odd/<b>", `{"type":"run-finished","verdict":"fail"`)
	f.sh(0, "assay -C page run")

	f.sh(3, "assay -C p run --id 'lat*' --junit ../j.xml")
	f.sh(0, "cat j.xml", `errors="1"`, "no case counted")
	f.sh(2, "assay -C p run --id talks --junit c.assay.yaml", "would be written over")
}

func TestChangedPicksByCoversAndOwnFiles(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	f := newFolder(t, map[string]string{
		"a.assay.yaml": "covers: ['src/**/*.c']\nsteps: [run: 'true']", "b.assay.yaml": "covers: [lib]\nfixtures: data\nsteps: [run: 'true']",
		"src/deep/x.c": "", "lib/y": "", "data/z": "", "README": "",
	})
	f.sh(2, "assay run --changed", "not in a git work tree")
	f.sh(2, "git init -q -b main; git add .; git commit -qm first; assay run --changed", "no case is affected")
	for change, picked := range map[string]string{
		"echo >> src/deep/x.c": "a", "git mv lib/y lib/renamed": "b", "touch data/new": "b", "rm data/z; touch data/other": "b", "echo >> a.assay.yaml": "a", "echo >> README": "a b",
	} {
		f.sh(0, change+`; test "$(assay list --changed | xargs)" = "`+picked+`"; git reset -q --hard; git clean -qfd`)
	}
	f.sh(0, "git checkout -qb work; echo >> README; git commit -qam second; assay run --changed=main", "every case, as no case covers README")
	f.sh(2, "assay run --changed main", "write --changed=main")
	f.sh(2, "assay run --changed=nowhere", "git knows no commit")
}

func TestChangedLeavesOutNoCaseThatAFileIsOf(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	const passes = "\nsteps: [run: 'true']"
	f := newFolder(t, map[string]string{
		"p/assay.yaml": "", "p/data/x": "", "p/src/mac": "", "p/drafted/x": "", "p/art/baselines/logo.png": "", "p/.shared/s.assay.yaml": "id: shared" + passes,
		"p/direct.assay.yaml": "fixtures: data" + passes, "p/linked.assay.yaml": "fixtures: link" + passes,
		"p/far.assay.yaml": "covers: [src/mac]\nrequires: {os: netbsd}" + passes, "p/later.assay.yaml": "status: draft\nfixtures: drafted" + passes,
	})
	f.sh(0, "ln -s data p/link; ln -s .shared/s.assay.yaml p/s.assay.yaml; git init -q; git add .; git commit -qm first")
	for file, said := range map[string]string{
		"data/x": "PASS linked", ".shared/s.assay.yaml": "PASS shared", "src/mac": "every case", "drafted/x": "every case", "art/baselines/logo.png": "every case",
	} {
		f.sh(0, "cd p; echo >> "+file+"; assay run --changed; git checkout -q .", said)
	}
	f.sh(0, "cd "+t.TempDir()+"; ln -s "+f.dir+`/p link; cd link; echo >> data/x; assay run --changed --markdown m.md --junit j.xml > /dev/null 2>&1; cat m.md; grep -c 'left out' j.xml`,
		"2 cases, for 1 changed file", "left out 2 cases")
}

func TestWatchRunsWhatAChangeBearsOn(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{
		"assay.yaml": "", "src/a": "true", "lib/b": "true", "data/.rc": "", ".next": "echo exit 7 > $ASSAY_ROOT/src/a",
		"c.assay.yaml": "id: a\ncovers: [src]\nsteps: [run: '. $ASSAY_ROOT/src/a']\n---\nid: b\ncovers: [lib]\nfixtures: data\nsteps: [run: '. $ASSAY_ROOT/lib/b']",
	})
	watch := startChild(t, f.dir, "sh", "-c", "exec assay run --watch --junit out.xml --build '! test -e lib/broken && date +%N > built' 2>&1")
	untilIdle := func() (said string) {
		for line := ""; !strings.HasPrefix(line, "Watching"); line = watch.line() {
			said += line + "\n"
		}
		return said
	}
	for _, step := range []struct {
		change, has, lacks string
	}{
		{"true", "built changed during two runs in a row", "out.xml"},
		{"echo false > src/.a.tmp; mv src/.a.tmp src/a", "FAIL a", "PASS b"},
		{"mkdir -p lib/new/deep; for i in $(seq 50); do echo > lib/new/deep/$i; done", "PASS b", "FAIL a"},
		{"echo more > lib/new/deep/7", "1 case, for 1 changed file", "FAIL a"},
		{"mv lib/new lib/moved", "PASS b", "FAIL a"},
		{"echo again > lib/moved/deep/7", "lib/moved/deep/7 has changed", "FAIL a"},
		{"echo hidden > data/.rc", "data/.rc has changed", "FAIL a"},
		// A source is saved during each of two runs in a row.
		{"echo 'cp $ASSAY_ROOT/.next $ASSAY_ROOT/src/a' > src/a", "code 7", "output"},
		{"touch lib/broken", "the build failed", "PASS"},
		{"echo 'stpes: []' > new.assay.yaml", `did you mean "steps"`, "PASS"},
		{"rm lib/broken; echo 'steps: [run: \"true\"]' > new.assay.yaml", "PASS new", "FAIL a"},
	} {
		f.sh(0, step.change)
		// A slow machine may split a burst into several rounds.
		for said := ""; !strings.Contains(said, step.has); {
			if said += untilIdle(); strings.Contains(said, step.lacks) && strings.Contains(said, step.has) && step.lacks != "PASS" {
				t.Fatalf("after %s:\n%s", step.change, said)
			}
		}
	}
	if code := watch.end(os.Interrupt); code != 130 {
		t.Errorf("it exits %d", code)
	}
}
