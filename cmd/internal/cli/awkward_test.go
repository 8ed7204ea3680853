package cli_test

import (
	"os"
	"strings"
	"testing"
)

const snapshotCase = "{id: c, steps: [run: {command: 'cat $ASSAY_DIR/text', snapshot: o}]}"

const approveAll = "assay baseline approve --all --by tester --reason r"

func TestNoReportIsWrittenOverABaseline(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": snapshotCase, "text": "one"})
	f.sh(0, "assay run || "+approveAll+"; ln -s baselines/c linked; ln baselines/c/o.snap hard; cp -r baselines was")
	f.sh(0, "ln baselines/c/o.history/0001* logged; ln -s baselines/c/new.snap dangling")
	for _, flag := range []string{
		"--junit logged", "--junit dangling",
		"--junit baselines/c/o.snap", "--html linked/o.snap", "--events hard", "--bundle baselines/c/o.history/0001*",
		"--markdown linked/o.history/0002-0123456789abcdef.txt",
	} {
		f.sh(2, "assay run "+flag, "would be written over")
	}
	f.sh(0, "diff -r was baselines")
}

func TestAReviewSaysWhereACandidateComesFrom(t *testing.T) {
	t.Parallel()
	needProgram(t, "git")
	f := newFolder(t, map[string]string{"c.assay.yaml": snapshotCase, "text": "one"})
	const commit = "git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m m"
	f.sh(0, "git init -q; "+commit+"; assay run || true; ! assay baseline diff | grep 'comes from'; "+commit)
	f.sh(0, "assay baseline diff", "c:o comes from commit")
	f.sh(0, approveAll, "c:o comes from commit", "approved")
}

func TestTheLoserOfTwoApprovalsIsTold(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": snapshotCase, "text": "one"})
	f.sh(1, "assay run || true; first=$(ls .assay/runs); echo two > text; assay run || "+approveAll+
		"; assay baseline approve c:o --run $first --by late --reason r", "tester was first")
}

func TestWhatAKilledApprovalLeftIsClearedAway(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": snapshotCase, "text": "one"})
	f.sh(0, "assay run || "+approveAll+`; for v in baselines/c/o.history/*.txt; do mv $v ${v%.txt}.pending; done
		touch baselines/c/o.history/.tmp; : > .assay/.gitignore; assay run; test -s .assay/.gitignore
		test -z "$(find baselines -name '*.pending' -o -name .tmp)"; assay baseline log`, "1 pass", "tester")
}

func TestALinkedFolderIsNamedAndAPipeIsRefused(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{
		"p/assay.yaml": "", "p/a.assay.yaml": "steps: [run: 'true']", "shared/b.assay.yaml": "steps: [run: 'false']",
	})
	f.sh(0, "cd p; ln -s ../shared linked; ln -s . loop; assay run 2> said; cat said; ! grep loop said",
		"left out linked")
	f.sh(1, "cd p; assay run linked", "1 fail")
	f.sh(2, "cd p; mkfifo pipe.assay.yaml; assay check", "not a plain file")
	f.sh(2, "cd p; assay check *.assay.yaml", "not a plain file")
	f.sh(2, "cd p; mv pipe.assay.yaml pipe.zip; assay import pipe.zip", "not a plain file")
}

func TestAFileThatExpandsWithoutEndIsRefused(t *testing.T) {
	t.Parallel()
	const cat = "trigger: {run: cat}\nsteps:\n"
	for _, content := range []string{
		"x-a: &a " + strings.Repeat("x", 1<<20) + "\n" + cat + strings.Repeat("- type: *a\n", 9000),
		cat + "- expect: {regex: '" + strings.Repeat("(a|bc){900}", 700) + "'}\n",
		cat + "- expect: {regex: '(?i)" + strings.Repeat(`[B-\x{1e942}]`, 1000) + "'}\n",
		cat + "- expect: {regex: '" + strings.Repeat(`\pL`, 100_000) + "'}\n",
	} {
		newFolder(t, map[string]string{"c.assay.yaml": content}).sh(2, "assay check", "too large")
	}
}

func TestABuildDoesNotOutliveAKilledRun(t *testing.T) {
	t.Parallel()
	const build = `timeout 60 sh -c "echo \$\$ > reached; exec sleep 60" & wait` // in a group of its own
	f := newFolder(t, map[string]string{"assay.yaml": "build: '" + build + "'", "c.assay.yaml": "steps: [run: 'true']"})
	f.sh(0, `assay run --junit j.xml > .out 2>&1 & run=$!
until [ -s reached ]; do kill -0 $run; sleep 0.01; done
kill -9 $run; wait $run || true; test ! -e j.xml
timeout 20 sh -c "while grep -qs '^State:.[^Z]' /proc/$(cat reached)/status; do sleep 0.01; done"`)
}

func TestGitHubIsToldOfTheAnnotationsThatItWouldNotShow(t *testing.T) {
	t.Parallel()
	const twelve = "matrix: {a: [1, 2, 3], b: [1, 2, 3, 4]}\nsteps: [run: 'false']"
	f := newFolder(t, map[string]string{"c.assay.yaml": twelve})
	if out := f.sh(1, "assay run --github", "3 more cases did not pass"); strings.Count(out, "::error ") != 10 {
		t.Error(out)
	}
}

// unprivileged runs assay without the right to look into a process that forbids it.
const unprivileged = "setpriv --bounding-set=-sys_ptrace --inh-caps=-all --clear-groups --regid 65534 assay"

func TestAHiddenProgramThatComputesIsNotTakenForIdle(t *testing.T) {
	t.Parallel()
	needProgram(t, "python3")
	f := newFolder(t, map[string]string{"c.assay.yaml": `
trigger: {run: [python3, "${{ dir }}/app.py"], horizon: 100ms}
steps: [expect: go, press: enter, expect: {text: working, absent: Error, timeout: 3s}]`, "app.py": `
import ctypes, time
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE
input("go")
print("working")
began = time.time()
while time.time() - began < 1: pass
print("Error")
input()`})
	command := "assay"
	if os.Geteuid() == 0 {
		needProgram(t, "setpriv")
		command = unprivileged
	}
	f.sh(1, command+" run", "judged by run state")
}

func TestControlCharactersAreShownAsText(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"c.assay.yaml": `
id: "a\u202eb"
scenario: "s\e[2J\u202e"
tags: ["t\u202e"]
constraints: ["c\e[2J\u202e"]
trigger: {run: 'printf "\033]2;t\342\200\256\007shown"; read x'}
steps: [{snapshot: s, name: "n\e[2J\u202e"}, expect: {title: other}]
---
id: flaky
status: flaky
quarantine: {owner: "o\e[2J\u202e", reason: "r\e[2J\u202e", expires: 2099-01-01}
steps: [run: 'false']`})
	out := f.sh(0, `odd=$(printf '\033[2J\342\200\256'); set +e
		assay run --junit j.xml --markdown m.md --html h.html --events e.jsonl --github; assay baseline diff
		assay baseline approve "$(printf 'a\342\200\256b:s')" --by "b$odd" --reason "r$odd"
		for command in list plan check show flakes 'baseline list' 'baseline log' 'quarantine list' gate
		do assay $command; done
		assay list --json; assay show last 'a*'; assay run --id "x$odd"; cat j.xml m.md h.html e.jsonl`, "approved")
	for line := range strings.Lines(out) {
		if strings.ContainsAny(line, "\x1b\u202e") {
			t.Errorf("%.300q", line)
		}
	}
}
