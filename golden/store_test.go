package golden_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/assay/assay/golden"
)

var signoff = golden.Signoff{By: "a test", Reason: "two\nlines", Interactive: true}

func refIn(root, id string) golden.Ref {
	return golden.Ref{Dir: filepath.Join(root, golden.DirName), Case: id, Name: "out"}
}

// propose does what a run does with a text that differs from its baseline.
func propose(root, id, text string) (golden.Candidate, error) {
	ref := refIn(root, id)
	data := golden.Encode(ref, golden.OfText(text, nil))
	c := golden.Candidate{Case: id, Name: ref.Name, Dir: golden.DirName, Run: "r1", Digest: golden.Digest(data), Stamp: golden.Load(ref).Stamp}
	c.File = c.Digest + ".candidate"
	return c, errors.Join(os.WriteFile(filepath.Join(root, c.File), data, 0o644), golden.Queue{Root: root}.Propose(c))
}

func approve(root, id, text string) (*golden.Baseline, error) {
	c, err := propose(root, id, text)
	if err != nil {
		return nil, err
	}
	return golden.Queue{Root: root}.Approve(c, signoff)
}

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func mustApprove(t *testing.T, root, id, text string) *golden.Baseline {
	t.Helper()
	return must[*golden.Baseline](t)(approve(root, id, text))
}

func holds(s *golden.Snapshot, text string) bool {
	return s != nil && golden.Compare(s, golden.OfText(text, nil)).Same()
}

func TestEveryVersionStaysAndCanBeRestored(t *testing.T) {
	root := t.TempDir()
	mustApprove(t, root, "c", "one")
	b := must[*golden.Baseline](t)(golden.Retire(mustApprove(t, root, "c", "two"), signoff))
	if b.State != golden.Missing || b.Approved() != nil {
		t.Errorf("a retired baseline is %s", b.State)
	}
	if b = must[*golden.Baseline](t)(golden.Restore(b, 1, signoff)); b.State != golden.Approved || !holds(b.Approved(), "one") {
		t.Errorf("a restored baseline is %s", b.State)
	}
	history := must[[]golden.Version](t)(golden.History(b.Ref))
	var log []string
	for _, v := range history {
		log = append(log, fmt.Sprint(v.Number, " ", v.Action, " ", v.Restores, " ", v.Run, " ", v.Signoff == signoff, " ", v.Time.IsZero()))
	}
	if got, want := strings.Join(log, ", "), "1 approved 0 r1 true false, 2 approved 0 r1 true false, 3 removed 0  true false, 4 restored 1 r1 true false"; got != want {
		t.Errorf("log: %s", got)
	}
	if !holds(history[1].Snapshot, "two") || b.Current(history) != 4 {
		t.Error("version 2 was lost, or is taken for the current one")
	}
}

func TestApprovalIsOfExactlyTheCandidate(t *testing.T) {
	root := t.TempDir()
	queue := golden.Queue{Root: root}
	shown := must[golden.Candidate](t)(propose(root, "c", "shown"))
	later := must[golden.Candidate](t)(propose(root, "c", "later"))
	if b := must[*golden.Baseline](t)(queue.Approve(shown, signoff)); !holds(b.Approved(), "shown") {
		t.Error("another candidate was approved")
	}
	if waiting, _ := queue.List(); len(waiting) != 1 || waiting[0].Digest != later.Digest {
		t.Errorf("the queue holds %v", waiting)
	}
	if _, err := queue.Approve(later, signoff); !errors.Is(err, golden.ErrChanged) {
		t.Errorf("an overtaken candidate gives %v", err)
	}
	tampered := must[golden.Candidate](t)(propose(root, "c", "honest"))
	tampered.File = later.File
	if _, err := queue.Approve(tampered, signoff); err == nil {
		t.Error("a candidate whose file changed was approved")
	}
	if _, err := queue.Approve(must[golden.Candidate](t)(propose(root, "c", "x")), golden.Signoff{By: "a test"}); err == nil {
		t.Error("an approval without a reason was logged")
	}
}

func TestWhatCountsAsAnEdit(t *testing.T) {
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(old), []byte(with)) }
	}
	for name, c := range map[string]struct {
		change  func([]byte) []byte
		history bool
		want    golden.State
	}{
		"CRLF":                    {replace("\n", "\r\n"), false, golden.Approved},
		"CRLF in the history":     {replace("\n", "\r\n"), true, golden.Approved},
		"trimmed ends":            {bytes.TrimSpace, false, golden.Approved},
		"other text":              {replace("|two", "|six"), false, golden.Edited},
		"back to an old version":  {replace("|two", "|one"), false, golden.Edited},
		"cut short":               {replace("end\n", ""), false, golden.Damaged},
		"emptied":                 {func([]byte) []byte { return nil }, false, golden.Damaged},
		"a merge conflict":        {replace("|two", "<<<<<<< a\n|two"), false, golden.Damaged},
		"a newer format":          {replace("baseline 2", "baseline 3"), false, golden.Damaged},
		"the history was changed": {replace("|two", "|six"), true, golden.Damaged},
	} {
		root := t.TempDir()
		mustApprove(t, root, "c", "one\n")
		ref := mustApprove(t, root, "c", "two\n").Ref
		path := ref.Path()
		if c.history {
			path = must[[]string](t)(filepath.Glob(filepath.Join(ref.Dir, "c/out.history/0002*")))[0]
		}
		if err := os.WriteFile(path, c.change(must[[]byte](t)(os.ReadFile(path))), 0o644); err != nil {
			t.Fatal(err)
		}
		b := golden.Load(ref)
		outcome, _ := b.Judge(golden.OfText("two\n", nil))
		if b.State != c.want || (outcome == golden.Matched) != (c.want == golden.Approved) || b.Damage != nil && b.Damage.Path != path {
			t.Errorf("%s: %s and %s, with damage %v", name, b.State, outcome, b.Damage)
		}
		// An approval mends all but what a newer assay wrote.
		if b, err := approve(root, "c", "three\n"); (err != nil) != (name == "a newer format") || err == nil && b.State != golden.Approved {
			t.Errorf("%s: approving gives %v", name, err)
		}
	}
}

func TestNamesStayInsideAndApart(t *testing.T) {
	root, paths := t.TempDir(), map[string]string{}
	ids := []string{
		"a", "A", "a/b", "a/B", "a//b", "a/b/", "/a", "..", "../../x", ".", "a/./b", `a\b`, "a/out.snap", "a/out.history", "con", "é", "e\u0301",
		"a[x=1/2]", "a[x=1-2]", "a[x=../..]", "a ", strings.Repeat("x", 300), strings.Repeat("x", 301),
	}
	for _, id := range ids {
		path := mustApprove(t, root, id, id).Path()
		rel := must[string](t)(filepath.Rel(filepath.Join(root, golden.DirName), path))
		if other, taken := paths[strings.ToLower(rel)]; taken || !filepath.IsLocal(rel) {
			t.Errorf("%q is at %s (%q)", id, rel, other)
		}
		paths[strings.ToLower(rel)] = id
	}
	if refs, strays, err := golden.Scan(filepath.Join(root, golden.DirName)); len(refs) != len(ids) || len(strays) > 0 || err != nil {
		t.Errorf("the scan finds %d of %d, and %v (%v)", len(refs), len(ids), strays, err)
	}
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(root, golden.DirName, "link")); err != nil {
		t.Fatal(err)
	}
	if _, err := approve(root, "link", "x"); err == nil || len(must[[]os.DirEntry](t)(os.ReadDir(outside))) > 0 {
		t.Errorf("a link led outside (%v)", err)
	}
}

// approverRoot makes the test binary approve versions of one baseline until it is
// killed, and print each one's text once it is stored.
const approverRoot = "GOLDEN_TEST_APPROVER"

func TestMain(m *testing.M) {
	root := os.Getenv(approverRoot)
	if root == "" {
		os.Exit(m.Run())
	}
	for i := 0; ; i++ {
		text := fmt.Sprintf("%d-%d", os.Getpid(), i)
		if _, err := approve(root, "c", text); err == nil {
			fmt.Println(text)
		} else if !errors.Is(err, golden.ErrChanged) {
			fmt.Println("error:", err)
			os.Exit(1)
		}
	}
}

// killApprover lets an approver store one version, and kills it a number of looks at
// the disk later. It returns the versions that it said were stored.
func killApprover(t *testing.T, root string, looks int) (stored []string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), approverRoot+"="+root)
	out, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Error(err)
		return nil
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if stored = append(stored, lines.Text()); len(stored) == 1 {
			for range looks {
				_, _ = os.Stat(root)
			}
			_ = cmd.Process.Kill()
		}
	}
	_ = cmd.Wait()
	return stored
}

func TestSIGKILLDuringApprovalsLosesNothing(t *testing.T) {
	root := t.TempDir()
	var stored []string
	for round := range 100 {
		var both [2][]string // two processes at once
		var approvers sync.WaitGroup
		for i := range both {
			approvers.Go(func() { both[i] = killApprover(t, root, round*(40+7*i)) })
		}
		approvers.Wait()
		stored = append(append(stored, both[0]...), both[1]...)
		if b := golden.Load(refIn(root, "c")); b.State != golden.Approved {
			t.Fatalf("after round %d the baseline is %s (%v)", round, b.State, b.Damage)
		}
	}
	kept := map[string]bool{}
	for _, v := range must[[]golden.Version](t)(golden.History(refIn(root, "c"))) {
		if v.Damage != nil {
			t.Fatal(v.Damage)
		}
		kept[strings.Fields(v.Snapshot.Rows()[0].String())[0]] = true
	}
	for _, text := range stored {
		if !kept[text] {
			t.Errorf("%s was stored, and is not in the history", strconv.Quote(text))
		}
	}
}

func TestACommitThatWasCutShortIsWholeOrNothing(t *testing.T) {
	for _, replaced := range []bool{false, true} {
		root := t.TempDir()
		ref := mustApprove(t, root, "c", "one").Ref
		first := must[[]byte](t)(os.ReadFile(ref.Path()))
		mustApprove(t, root, "c", "two")
		second := must[[]string](t)(filepath.Glob(filepath.Join(ref.Dir, "c/out.history/0002*")))[0]
		err, want, versions := os.Rename(second, strings.TrimSuffix(second, ".txt")+".pending"), "two", 2
		if !replaced {
			err, want, versions = errors.Join(err, os.WriteFile(ref.Path(), first, 0o644)), "one", 1
		}
		if b := golden.Load(ref); err != nil || b.State != golden.Approved || !holds(b.Approved(), want) || b.Versions != versions {
			t.Errorf("with the file replaced %v: %s, with %d versions (%v)", replaced, b.State, b.Versions, err)
		}
		if b := mustApprove(t, root, "c", "three"); b.Versions != versions+1 {
			t.Errorf("the next approval leaves %d versions", b.Versions)
		}
	}
}
