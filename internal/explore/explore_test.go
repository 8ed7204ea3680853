package explore

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay/assay/cases"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// shelf returns a project with the sample program, which has some faults.
func shelf(t *testing.T, bugs string) Options {
	t.Helper()
	_, err := exec.LookPath("python3")
	if err = errors.Join(err, runner.CanConfine()); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("testdata"))
	}
	if err != nil {
		t.Fatal(err)
	}
	setBugs(t, dir, bugs)
	return Options{Dir: dir, Command: []string{"./shelf"}, For: 5 * time.Minute, HangAfter: time.Second, Seed: 1}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func setBugs(t *testing.T, dir, bugs string) {
	t.Helper()
	timeout := "10s"
	if bugs != "" { // the draft of a hang waits this long
		timeout = "2s"
	}
	write(t, filepath.Join(dir, cases.ConfigName), "timeout: "+timeout+"\nenv: {BUGS: '"+bugs+"'}\n")
}

// begin starts an exploration, which ends with the test.
func begin(t *testing.T, options Options) *Exploration {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	e, err := Start(ctx, options)
	if err != nil {
		stop()
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		<-e.Done()
	})
	return e
}

// until returns the first report of which something is true.
func until(t *testing.T, e *Exploration, so func(Report) bool) Report {
	t.Helper()
	for over := false; ; {
		r := e.Report()
		if so(r) {
			return r
		}
		if over {
			t.Fatalf("it ended (%v) with %+v", e.Err(), r)
		}
		select {
		case <-e.Done():
			over = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func verdictOf(t *testing.T, dir, id string) event.Result {
	t.Helper()
	project, err := runner.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	selected, err := project.Select(cases.Filter{IDs: []string{id}})
	if err != nil {
		t.Fatal(err)
	}
	run, err := runner.Start(t.Context(), project, selected, runner.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return run.Wait(nil).Cases[0]
}

func TestEachFaultIsFoundOnceAndItsDraftPassesWhenMended(t *testing.T) {
	options := shelf(t, "empty wide dirty deadlock")
	options.MaxFindings = 4
	e := begin(t, options)
	<-e.Done()
	want := map[string]int{"IndexError": 3, "UnicodeEncodeError": 3, "alt_screen on": 3, "blocked": 4}
	findings := e.Report().Findings
	for _, f := range findings {
		for words, inputs := range want {
			if strings.Contains(f.Summary, words) && f.Inputs <= inputs {
				delete(want, words)
			}
		}
		if r := verdictOf(t, options.Dir, f.ID); r.Verdict == event.Pass || r.Verdict == event.Blocked {
			t.Errorf("the draft for %q is %s", f.Summary, r.Verdict)
		}
	}
	if len(want) > 0 || e.Err() != nil {
		t.Errorf("not found with so few inputs: %v\n%v\n%+v", want, e.Err(), findings)
	}
	setBugs(t, options.Dir, "")
	for _, f := range findings {
		if r := verdictOf(t, options.Dir, f.ID); r.Verdict != event.Pass {
			t.Errorf("on the mended program, the draft for %q is %s: %+v", f.Summary, r.Verdict, r.Failure)
		}
	}
}

func TestAHangBehindAThreadThatStillReadsKeys(t *testing.T) {
	options := shelf(t, "threaded stuck")
	options.MaxFindings = 1
	e := begin(t, options)
	<-e.Done()
	findings := e.Report().Findings
	if len(findings) != 1 || findings[0].Kind != Hang || !slices.Equal(findings[0].Steps, []string{"press: o"}) {
		t.Fatalf("%v: %+v", e.Err(), findings)
	}
	if r := verdictOf(t, options.Dir, findings[0].ID); r.Verdict == event.Pass {
		t.Error("the draft passes")
	}
	setBugs(t, options.Dir, "threaded")
	if r := verdictOf(t, options.Dir, findings[0].ID); r.Verdict != event.Pass {
		t.Errorf("on the mended program the draft is %s: %+v", r.Verdict, r.Failure)
	}
}

func TestACrashThatComesLateIsPutDownToItsKey(t *testing.T) {
	if testing.Short() {
		t.Skip("each replay waits for a timer")
	}
	options := shelf(t, "late")
	write(t, filepath.Join(options.Dir, cases.ConfigName), "env: {BUGS: late}\n")
	options.MaxFindings = 1
	e := begin(t, options)
	<-e.Done()
	findings := e.Report().Findings
	if len(findings) != 1 || !slices.Equal(findings[0].Steps, []string{"press: o"}) {
		t.Fatalf("%v: %+v", e.Err(), findings)
	}
	if r := verdictOf(t, options.Dir, findings[0].ID); r.Verdict != event.Fail {
		t.Errorf("the draft is %s", r.Verdict)
	}
}

func TestHowARouteEndsIsJudged(t *testing.T) {
	escape := func(code string) []input { return []input{{action: paste, text: "\x1b[" + code + "~"}} }
	type row struct {
		name   string
		inputs []input
		kind   Kind
		doubt  string
	}
	for bugs, rows := range map[string][]row{
		"spin": {
			{name: "a spin", inputs: pressingEach("o"), kind: Hang},
			{name: "a quit", inputs: pressingEach("q")},
			{name: "an interrupt", inputs: pressingEach("ctrl+c")},
			{name: "work that ends", inputs: escape("30")},
			{name: "a child that sleeps", inputs: escape("31"), doubt: "waiting for a child"},
			{name: "a child that reads", inputs: escape("32")},
			{name: "a refused write", inputs: escape("33"), doubt: "did not let it write"},
			{name: "a usage error", inputs: escape("34"), doubt: "reported no crash"},
			{name: "a busy thread", inputs: escape("35")},
			{name: "a wait for ctrl+c", inputs: escape("36"), doubt: "until ctrl+c"},
			{name: "work that shows progress", inputs: escape("37"), doubt: "went on drawing"},
			{name: "a long sleep", inputs: escape("38"), doubt: "slept for"},
			{name: "a signal on request", inputs: escape("39"), doubt: "may have asked for"},
		},
		"segfault": {{name: "a segfault", inputs: pressingEach("o"), kind: Crash}},
	} {
		options := shelf(t, bugs)
		options.Workers = 2
		subject, err := newSubject(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		e := &Exploration{options: options, subject: subject, walking: expired()}
		if e.pool, err = e.newPool(); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		over := make(chan error)
		go func() { over <- e.pool.run(ctx) }()
		for _, r := range rows {
			o, _ := e.pool.replay(ctx, route{subject.size, r.inputs}, trial{patience: time.Second})
			if o.kind != r.kind || (o.doubt == "") != (r.doubt == "") || !strings.Contains(o.doubt, r.doubt) {
				t.Errorf("%s is %q (%s), with the doubt %q", r.name, o.kind, o.summary, o.doubt)
			}
		}
		stop()
		<-over
	}
}

func expired() context.Context {
	ctx, stop := context.WithCancel(context.Background())
	stop()
	return ctx
}

const shelfCases = `
defaults:
  trigger: {run: [./shelf]}
---
id: add
trigger: {size: 60x20}
steps: [press: a, expect: "Title:", type: "Kim\n", expect: {text: Kim, absent: Title}, press: q, expect: {exit: 0}]
`

func TestExploringFromACase(t *testing.T) {
	options := shelf(t, "deadlock")
	write(t, filepath.Join(options.Dir, "shelf"+cases.Suffix), shelfCases)
	options.Command = nil
	options.From = "add"
	options.MaxFindings = 1
	e := begin(t, options)
	<-e.Done()
	r := e.Report()
	if len(r.Findings) != 1 || !slices.Equal(r.Findings[0].Steps, []string{"press: o"}) || r.NotRun != 1 {
		t.Fatalf("%v: %+v", e.Err(), r)
	}
	if want := "add ends the program, so only 4 of its 6 steps were done"; !slices.Contains(r.Notes, want) {
		t.Errorf("the notes are %q", r.Notes)
	}
	setBugs(t, options.Dir, "")
	if result := verdictOf(t, options.Dir, r.Findings[0].ID); result.Verdict != event.Pass {
		t.Errorf("on the mended program the draft is %s: %+v", result.Verdict, result.Failure)
	}
}

func TestScreensThatNoCaseReachesCanBeKept(t *testing.T) {
	options := shelf(t, "")
	write(t, filepath.Join(options.Dir, "list"+cases.Suffix), "trigger: {run: [./shelf]}\nsteps: [expect: q quit]\n")
	verdictOf(t, options.Dir, "list")
	e := begin(t, options)
	r := until(t, e, func(r Report) bool {
		return len(r.Screens) > 1 && len(r.Screens[0].Cases) > 0 && len(r.Screens[1].Steps) == 1
	})
	e.finish(errEnough)
	<-e.Done()
	unreached := r.Unreached()
	if unreached[0].Name != "Title:" || unreached[0].From != r.Screens[0].ID {
		t.Fatalf("no case reaches %+v", unreached)
	}
	saved, err := e.Keep(t.Context(), unreached[0].ID)
	if err != nil || saved.Replay.Verdict != event.Pass || !strings.Contains(saved.Source, "expect: Title") {
		t.Fatalf("%v: %+v", err, saved)
	}
	if result := verdictOf(t, options.Dir, saved.ID); result.Reason != event.NoBaseline {
		t.Errorf("the draft is %s (%s)", result.Verdict, result.Reason)
	}
}

func TestAProgramThatTakesNoInputIsNotExplored(t *testing.T) {
	options := shelf(t, "")
	for line, want := range map[string]event.Verdict{
		"echo usage; exit 2": event.Unobserved, "python3 -c 'import nothing'": event.Unobserved,
		"./missing": event.Blocked,
	} {
		options.Command = []string{line}
		_, err := Start(t.Context(), options)
		if failed, ok := errors.AsType[*StartError](err); !ok || failed.Verdict != want {
			t.Errorf("%s gave %v", line, err)
		}
	}
}
