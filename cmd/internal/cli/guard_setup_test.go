package cli_test

import (
	"bufio"
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/ptydriver/screen"
	"github.com/assay/assay/runner/guard"
)

const recordsDir = repository + "/testdata/records"

// child is a program that a test talks to by lines.
type child struct {
	testing.TB
	cmd   *exec.Cmd
	in    io.WriteCloser
	lines *bufio.Scanner
}

func startChild(t testing.TB, dir string, args ...string) *child {
	t.Helper()
	c := &child{TB: t, cmd: exec.Command(args[0], args[1:]...)} //nolint:noctx // cleanup ends it
	c.cmd.Dir, c.cmd.Stderr = dir, os.Stderr
	c.in, _ = c.cmd.StdinPipe()
	out, _ := c.cmd.StdoutPipe()
	if err := c.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c.lines = bufio.NewScanner(out)
	t.Cleanup(func() { c.end(syscall.SIGTERM) })
	return c
}

func (c *child) line() string {
	c.Helper()
	defer time.AfterFunc(40*time.Second, func() { _ = c.cmd.Process.Signal(syscall.SIGTERM) }).Stop()
	if !c.lines.Scan() {
		c.Fatalf("%s ended, or fell silent", c.cmd.Path)
	}
	return c.lines.Text()
}

// end returns the exit code.
func (c *child) end(signal os.Signal) int {
	_ = c.in.Close()
	_ = c.cmd.Process.Signal(signal)
	for c.lines.Scan() {
		continue
	}
	_ = c.cmd.Wait()
	return c.cmd.ProcessState.ExitCode()
}

// shop is the sample app, with an agent's browser.
type shop struct {
	testing.TB
	// app is the folder with its guard.yaml.
	app                    string
	dir, address, endpoint string
	agent                  *child
	tasks                  int
}

func needBrowser(t testing.TB) (path string) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a browser")
	}
	browser, err := exec.LookPath("chromium-headless-shell")
	if _, missing := os.Stat(repository + "/testdata/node_modules/playwright-core"); err != nil || missing != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err, missing)
		}
		t.Skip("it needs chromium-headless-shell, and: npm ci --prefix testdata")
	}
	return browser
}

func (s *shop) startAgent(browserFlags ...string) {
	command := []string{cmp.Or(os.Getenv("ASSAY_NODE"), "node"), "agent.cjs", needBrowser(s), s.TempDir()}
	s.agent = startChild(s.TB, recordsDir, append(command, browserFlags...)...)
	s.endpoint = s.agent.line()
}

func newShop(t testing.TB, browserFlags ...string) *shop {
	t.Helper()
	needBrowser(t)
	s := &shop{TB: t, dir: t.TempDir(), app: recordsDir}
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", s.dir, recordsDir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s.address = startChild(t, s.dir, "./records", "0", "records.db").line()
	s.startAgent(browserFlags...)
	s.write("assay.yaml", "")
	s.configure(func(config string) string { return config })
	return s
}

func (s *shop) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *shop) read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		s.Fatal(err)
	}
	return string(data)
}

func (s *shop) configure(change func(string) string) {
	s.write("guard.yaml", change(strings.ReplaceAll(s.read(s.app+"/guard.yaml"), "http://127.0.0.1:8080", s.address)))
}

func (s *shop) reset(fault string) {
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodGet, s.address+"/reset?fault="+fault, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	_ = response.Body.Close()
}

// newTask puts the app back, and gives the task an id that has not committed.
func (s *shop) newTask(fault string) {
	s.reset(fault)
	s.tasks++
	s.write("task.json", strings.Replace(s.read(recordsDir+"/task.json"), "call-back", fmt.Sprint("t", s.tasks), 1))
}

// do has the agent run a script, in which APP is the app's address.
func (s *shop) do(script string) (result string) {
	s.Helper()
	_, _ = fmt.Fprintln(s.agent.in, strings.NewReplacer("APP", s.address, "\n", " ").Replace(script))
	if err := json.Unmarshal([]byte(s.agent.line()), &result); err != nil || strings.HasPrefix(result, "error: ") {
		s.Fatalf("%s\n%v %s", script, err, result)
	}
	return result
}

// written counts the notes that have been added.
func (s *shop) written() (n int) {
	db, err := sql.Open("sqlite", "file:"+s.dir+"/records.db?_pragma=busy_timeout(10000)")
	if err == nil {
		defer func() { _ = db.Close() }()
		err = db.QueryRowContext(s.Context(), "SELECT count(*) FROM notes WHERE id > 2").Scan(&n)
	}
	if err != nil {
		s.Fatal(err)
	}
	return n
}

func (s *shop) awaitWrite(name string) {
	s.Helper()
	for tick, began := time.Tick(5*time.Millisecond), time.Now(); s.written() == 0; <-tick {
		if time.Since(began) > 30*time.Second {
			s.Fatalf("%s: the save was allowed, and never arrived", name)
		}
	}
}

// guardThatAsks starts a guard on a terminal, for a new task whose save needs a person's approval.
func (s *shop) guardThatAsks(flags ...string) (terminal *ptydriver.Session, see func(text string)) {
	s.Helper()
	s.configure(func(config string) string { return config + "approval: each_item\n" })
	s.newTask("")
	terminal, err := ptydriver.Start(ptydriver.Config{
		Command: ptydriver.Command{Args: append([]string{"assay", "guard", "--cdp", s.endpoint}, flags...), Dir: s.dir}, Size: screen.Size{Cols: 200, Rows: 30},
	})
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = terminal.Close() })
	terminal.Timeout = time.Minute
	see = func(text string) {
		s.Helper()
		if _, err := terminal.Expect(s.Context(), ptydriver.Condition{Text: text}); err != nil {
			s.Fatalf("%v\n%s", err, terminal.Observe().Frame)
		}
	}
	see("ready")
	return terminal, see
}

type guardProcess struct{ *child }

func (s *shop) guard(flags ...string) guardProcess {
	s.Helper()
	g := guardProcess{startChild(s, s.dir, append([]string{"assay", "guard", "--json", "--cdp", s.endpoint}, flags...)...)}
	g.await(guard.Ready)
	return g
}

// await returns the next entry that is not a notice, or with Notice the next that is. It must be of the given kind.
func (g guardProcess) await(kind guard.Kind) (e guard.Entry) {
	g.Helper()
	for e.Kind == "" || (e.Kind == guard.Notice || e.Kind == guard.LetBy) && kind != e.Kind {
		e = guard.Entry{}
		if err := json.Unmarshal([]byte(g.line()), &e); err != nil {
			g.Fatal(err)
		}
	}
	if e.Kind != kind {
		g.Fatalf("want %s, and the guard says: %s", kind, g.lines.Text())
	}
	return e
}
