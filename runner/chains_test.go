package runner_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/assay/assay/runner"
	"github.com/assay/assay/runner/event"
)

// These tests write programs that answer a key after a random chain of timers, threads, children and
// sockets. The timers of a chain fit within the horizon, and its work need not.
const chainHorizonMS = 300

// language says how to write a chain on top of one of the files in testdata/chains.
type language struct {
	library, command string
	// link takes a link's name, its milliseconds and what follows. main takes whether to tick, and the chain.
	link, main string
}

var languages = []language{
	{"chain.js", "node", "%s(%d, () => %s)", "run(%d, () => %s);\n"},
	{"threads.py", "python3", "%s(%d, lambda: %s)", "run(%d, lambda: %s)\n"},
	{"loop.py", "python3", "%s(%d, lambda: %s)", "run(%d, lambda: %s)\n"},
	{"chain.go.txt", "", "%s(%d, func() { %s })", "run(%d == 1, func() { %s })"},
}

// chainChecks has conditions, each with an answer that makes it true and one that makes it false.
// The program begins by showing "item".
var chainChecks = []struct{ condition, right, wrong string }{
	{`{absent: Error}`, "Done", "Error"},
	{`{absent: Error}`, "", "Error"},
	{`item`, "", "\x1b[H\x1b[K"},
	{`{text: item, count: 1}`, "Done", "item"},
	{`{text: Begun, absent: Error}`, "Done", "Error"},
	{`Done`, "Done", "Error"},
}

// chain is one program, and the case for it.
type chain struct {
	id       string
	language language
	code     string
	yaml     string
}

func newChain(seed int) chain {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	check := chainChecks[random.IntN(len(chainChecks))]
	verdict, answer := event.Pass, check.right
	if random.IntN(2) == 0 {
		verdict, answer = event.Fail, check.wrong
	}
	c := chain{id: fmt.Sprintf("%s/%d", verdict, seed), language: languages[seed%len(languages)]}
	code := "say(" + strconv.Quote(answer) + ")"
	timersLeft := chainHorizonMS - 20
	for range 1 + random.IntN(4) {
		link := []string{"timer", "thread", "child", "socket"}[random.IntN(4)]
		ms := 1 + random.IntN(chainHorizonMS*3/2)
		if link == "timer" {
			ms = random.IntN(timersLeft + 1)
			timersLeft -= ms
		}
		code = fmt.Sprintf(c.language.link, link, ms, code)
	}
	c.yaml = "id: " + c.id + "\n"
	if strings.Contains(code, "socket") {
		c.yaml += "services: {api: {run: [python3, -S, LIBRARY/server.py, " +
			[]string{"sleep", "timer"}[random.IntN(2)] + "], ready: up}}\n"
		c.yaml += "env: {API: '${{ services.api.port }}'}\n"
	}
	c.yaml += "steps: [{expect: item}, {press: s}, {expect: " + check.condition + "}]\n"
	if strings.Contains(check.condition, "Begun") {
		code = c.language.both(`say("Begun")`, code)
	}
	c.code = fmt.Sprintf(c.language.main, random.IntN(4)/3, code)
	return c
}

func (l language) both(first, second string) string {
	if l.command == "" {
		return first + "; " + second
	}
	return "(" + first + ", " + second + ")"
}

// writeChains returns a project with a case for each seed. The programs in Go are built as one.
func writeChains(t testing.TB, from, to int) files {
	t.Helper()
	library, _ := filepath.Abs("testdata/chains")
	dir := t.TempDir()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(library, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	write := func(name, content string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	var inGo strings.Builder
	var all []string
	for seed := from; seed < to; seed++ {
		c := newChain(seed)
		name := strconv.Itoa(seed)
		command := []string{filepath.Join(dir, "chains"), name}
		if l := c.language; l.command == "" {
			fmt.Fprintf(&inGo, "\nfunc init() { programs[%q] = func() { %s } }\n", name, c.code)
		} else {
			command = []string{l.command, write(name+filepath.Ext(l.library), read(l.library)+c.code)}
		}
		trigger := fmt.Sprintf("trigger: {run: [%q, %q], horizon: %dms}\n", command[0], command[1], chainHorizonMS)
		all = append(all, strings.ReplaceAll(c.yaml, "LIBRARY", library)+trigger)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "chains",
		write("main.go", read("chain.go.txt")+inGo.String()))
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return files{
		"assay.yaml":        "timeout: 4s\nrequires: {programs: [node, python3]}\n",
		"chains.assay.yaml": strings.Join(all, "---\n"),
	}
}

// runChains returns the results that are not the right ones.
func runChains(t testing.TB, from, to, workers int) (others []event.Result) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says what can wake a process")
	}
	options := runner.Options{Workers: workers, Env: []string{"PATH=" + programPath()}, Unstored: true}
	for _, r := range start(t.Context(), t, project(t, writeChains(t, from, to)), options).Wait(nil).Cases {
		if r.Reason == event.RequiresUnmet {
			lacking(t, r.Failure.Observed)
		}
		if !strings.HasPrefix(r.ID, string(r.Verdict)+"/") {
			others = append(others, r)
		}
	}
	return others
}

func describeChain(r event.Result) string {
	_, number, _ := strings.Cut(r.ID, "/")
	seed, _ := strconv.Atoi(number)
	c := newChain(seed)
	failure := cmp.Or(r.Failure, &event.Failure{})
	return fmt.Sprintf("%s is %s: %s %q\n%s: %s\n%s", r.ID, r.Verdict, failure.Observed, r.Constraints,
		c.language.library, c.code, c.yaml)
}

func TestAnswersAfterRandomChains(t *testing.T) {
	for _, r := range runChains(t, 0, 32, 6) {
		t.Error(describeChain(r))
	}
}

// BenchmarkRandomChains runs one program for each of b.N; pass -benchtime 10000x. A verdict that is
// unobserved, as on an overloaded machine, counts as declined. Any other that is not right is wrong.
func BenchmarkRandomChains(b *testing.B) {
	const batch = 500
	wrong, declined := 0, 0
	for from := 0; from < b.N; from += batch {
		for _, r := range runChains(b, from, min(from+batch, b.N), 10*runtime.NumCPU()) {
			if r.Verdict == event.Unobserved {
				declined++
				fmt.Println(describeChain(r))
			} else {
				wrong++
				b.Error(describeChain(r))
			}
		}
	}
	b.ReportMetric(float64(wrong), "wrong")
	b.ReportMetric(float64(declined), "declined")
}
