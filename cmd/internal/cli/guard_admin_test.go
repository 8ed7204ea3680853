package cli_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/guard"
)

// These tests use a back office on react-admin and json-server, whose saves wait behind an undo bar.

const adminDir = repository + "/testdata/admin"

// buildAdmin bundles the app. It returns the command that serves it, less its port, and the bundle's folder.
func buildAdmin(t *testing.T) (node, server, built string) {
	t.Helper()
	needBrowser(t)
	node = cmp.Or(os.Getenv("ASSAY_NODE"), "node")
	server, _ = filepath.Abs(adminDir + "/server.cjs")
	built = t.TempDir()
	if out, err := exec.CommandContext(t.Context(), node, server, "build", built).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return node, server, built
}

func TestCasesOnARealApp(t *testing.T) {
	node, server, built := buildAdmin(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(adminDir)); err != nil {
		t.Fatal(err)
	}
	folder := filepath.Dir(server)
	nodePath, _ := exec.LookPath(node)
	onDOM := []string{"--adapter", "dom", "--id", "create-with-enter", "--id", "undo"}
	for _, args := range [][]string{{"--adapter", "cdp"}, onDOM} {
		cmd := exec.CommandContext(t.Context(), "assay", append([]string{"run", "--json"}, args...)...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "ADMIN="+folder, "BUILT="+built, "NODE_PATH="+folder+"/../node_modules",
			"PATH="+filepath.Dir(nodePath)+":"+os.Getenv("PATH"))
		out, _ := cmd.Output() // one case is to fail
		var report event.Report
		if err := json.Unmarshal(out, &report); err != nil || len(report.Cases) < 2 {
			t.Fatalf("%v\n%s", err, out)
		}
		for _, r := range report.Cases {
			want := event.Pass
			if strings.HasPrefix(r.ID, "fail/") {
				want = event.Fail
			}
			if r.Verdict != want {
				t.Errorf("on %s, %s is %s: %+v", r.Adapter, r.ID, r.Verdict, r.Failure)
			}
		}
	}
}

func newBackOffice(t *testing.T) *shop {
	t.Helper()
	node, server, built := buildAdmin(t)
	s := &shop{TB: t, dir: t.TempDir(), app: adminDir}
	s.address = startChild(t, s.dir, node, server, "0", built).line()
	s.startAgent()
	s.write("assay.yaml", "timeout: 20s")
	s.write("task.json", s.read(adminDir+"/task.json"))
	return s
}

// open and publish are an agent's scripts for the list, and for a post's form.
func open(post int) string {
	return fmt.Sprintf(`await page.locator('a[href="#/posts/%d"]').click();
		await page.getByLabel('Author').and(page.locator('[value=Ada]')).waitFor();`, post)
}

const publish = `await page.getByLabel('Title').fill('Alpha, revised');
	await page.getByRole('combobox', {name: 'Status'}).click(); await page.getByRole('option', {name: 'live'}).click();
	await page.getByRole('button', {name: 'Save'}).click(); await page.getByText('Element updated').waitFor();`

func (s *shop) assay(args ...string) (code int, said string) {
	cmd := exec.CommandContext(s.Context(), "assay", args...)
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput() // the code tells
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestGuardOnARealAppThatDelaysItsSave(t *testing.T) {
	s := newBackOffice(t)
	s.configure(func(config string) string { return config + "    timeout: 1s\n" })
	g := s.guard("--record")
	s.do(`await page.goto('APP/#/posts'); await page.evaluate(() => fetch('/stats', {method: 'POST'}).then(() => {}))`)
	g.await(guard.LetBy)
	s.do(open(2) + publish + open(1))
	if e := g.await(guard.Blocked); strings.Contains(s.read(s.dir+"/db.json"), "revised") {
		t.Fatalf("the save for the second post was stored after %+v", e)
	}
	// The right save arrives while another post is on screen.
	s.do(publish + open(3))
	g.await(guard.Allowed)
	if report := g.await(guard.Judged).Report; g.end(os.Interrupt) != 0 {
		t.Fatalf("%+v", report)
	}

	const name = "task-publish.assay.yaml"
	draft := s.read(s.dir + "/" + name)
	for _, part := range []string{"select: {", "expect: {url: ", "changed: {where: {id: ", "known_bad:"} {
		if !strings.Contains(draft, part) || strings.Count(draft, "Save") != 1 {
			t.Fatalf("the draft lacks %q, or saves twice:\n%s", part, draft)
		}
	}
	// Without a reset it needs consent. On another record it stops before it saves.
	lines := strings.Split(draft, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "  url: ") {
			lines[i] = "  url: " + s.address + "/#/posts/3"
		} else if line == "setup:" || strings.Contains(line, "curl") {
			lines[i] = ""
		}
	}
	s.write(name, strings.Replace(strings.Join(lines, "\n"), "expect: {url: ", "expect: {timeout: 2s, url: ", 1))
	s.reset("")
	if code, said := s.assay("admit", name, "--by", "a test"); code != 2 || !strings.Contains(said, "--allow-writes") {
		t.Errorf("without consent it exits %d: %s", code, said)
	}
	code, said := s.assay("admit", name, "--by", "a test", "--allow-writes")
	if code == 0 || !strings.Contains(said, "/#/posts/1") || strings.Contains(s.read(s.dir+"/db.json"), "revised") {
		t.Errorf("on another record it exits %d: %s", code, said)
	}
	s.write(name, draft)
	if code, said := s.assay("run", name); code != 0 {
		t.Errorf("the draft exits %d: %s\n%s", code, said, draft)
	}
}
