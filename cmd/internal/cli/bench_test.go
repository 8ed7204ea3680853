package cli_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// bench is a folder with a freshly built assay in it.
type bench struct {
	*testing.B
	dir string
}

func newBench(b *testing.B, programs ...string) bench {
	b.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			b.Skipf("%s is not installed", program)
		}
	}
	dir := b.TempDir()
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", dir, repository+"/cmd/assay").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return bench{b, dir}
}

func (b bench) write(name, content string) string {
	path := filepath.Join(b.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		b.Fatal(err)
	}
	return path
}

// time runs a command, which must succeed.
func (b bench) time(args ...string) time.Duration {
	cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
	cmd.Dir = b.dir
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%.2000s", args[0], err, out)
	}
	return time.Since(began)
}

// measure is time, with the most memory that the command had, in MB.
func (b bench) measure(args ...string) (time.Duration, float64) {
	began := time.Now()
	out, megabytes, err := peak(b.Context(), b.dir, args...)
	if err != nil {
		b.Fatalf("%s: %v\n%.2000s", args[0], err, out)
	}
	return time.Since(began), megabytes
}

// BenchmarkAgainstExpect times whole commands, in turn: assay running 100 cases
// one at a time and storing their evidence, and expect holding the same 100
// dialogues.
func BenchmarkAgainstExpect(b *testing.B) {
	const cases = 100
	place := newBench(b, "expect", "less")
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "line %d of 500\n", i+1)
	}
	for _, job := range []struct{ name, command, steps, dialogue string }{
		{
			"prompt", place.write("greet", "#!/bin/sh\nprintf 'Name? '; read n; echo \"Hello, $n!\"\n"),
			`[expect: "Name?", type: Ada, press: enter, expect: "Hello, Ada!", expect: {exit: 0}]`,
			`see "Name? "; send "Ada\r"; see "Hello, Ada!"`,
		},
		{
			"less", "less " + place.write("text", text.String()),
			`[expect: line 23 of, press: space, expect: line 46 of, press: q, expect: {exit: 0}]`,
			`see "line 23 of"; send " "; see "line 46 of"; send q`,
		},
	} {
		b.Run(job.name, func(b *testing.B) {
			place.B = b
			var file strings.Builder
			for i := range cases {
				fmt.Fprintf(&file, "---\nid: c%d\ntrigger: {run: [%s]}\nsteps: %s\n", i, strings.ReplaceAll(job.command, " ", ", "), job.steps)
			}
			path := place.write("bench.assay.yaml", file.String())
			peer := place.write("peer.exp", fmt.Sprintf(`log_user 0; set env(TERM) xterm-256color; set stty_init "rows 24 cols 80"
proc see {s} {expect -ex $s {} timeout {exit 1} eof {exit 1}}
for {set i 0} {$i < %d} {incr i} {spawn %s; %s; expect eof; wait}
`, cases, job.command, job.dialogue))
			var ours, paired, theirs time.Duration
			for b.Loop() {
				paired += place.time("./assay", "run", path, "-j", "2", "--json")
				ours += place.time("./assay", "run", path, "-j", "1", "--json")
				theirs += place.time("expect", peer)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()*1000/float64(cases*b.N), "assay-ms/case")
			b.ReportMetric(theirs.Seconds()*1000/float64(cases*b.N), "expect-ms/case")
			b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
			b.ReportMetric(paired.Seconds()/theirs.Seconds(), "ratio-two-workers")
		})
	}
}

// BenchmarkAgainstPlaywright times whole commands, in turn: assay running 40 cases on cdp one at a
// time and storing their evidence, and playwright-core doing the same, each in a fresh context of
// the same browser.
func BenchmarkAgainstPlaywright(b *testing.B) {
	const cases = 40
	place := newBench(b, "node", "chromium-headless-shell")
	browser, _ := exec.LookPath("chromium-headless-shell")
	peer, _ := filepath.Abs(repository + "/testdata/node_modules/playwright-core")
	if _, err := os.Stat(peer); err != nil {
		b.Skip("run: npm ci --prefix testdata")
	}
	site := httptest.NewServer(http.FileServer(http.Dir(repository + "/testdata/examples/web")))
	defer site.Close()
	var file strings.Builder
	for i := range cases {
		fmt.Fprintf(&file, `---
id: c%d
trigger: {url: %s}
steps:
  - expect: No notes yet
  - fill: {label: Note, with: buy milk}
  - check: Urgent
  - click: {role: button, name: Save}
  - expect: {role: status, text: Saved}
  - expect: {role: listitem, text: buy milk (urgent)}
`, i, site.URL)
	}
	place.write("web.assay.yaml", file.String())
	script := place.write("peer.cjs", fmt.Sprintf(`(async () => {
  const browser = await require(%q).chromium.launch({ executablePath: %q });
  for (let i = 0; i < %d; i++) {
    const context = await browser.newContext({ locale: 'en-US', timezoneId: 'UTC' }), page = await context.newPage();
    await page.goto(%q);
    await page.getByText('No notes yet').waitFor();
    await page.getByLabel('Note', { exact: true }).fill('buy milk');
    await page.getByLabel('Urgent').check();
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByRole('status').filter({ hasText: 'Saved' }).waitFor();
    await page.getByRole('listitem').filter({ hasText: 'buy milk (urgent)' }).waitFor();
    await context.close();
  }
  await browser.close();
})()`, peer, browser, cases, site.URL))
	var ours, theirs time.Duration
	for b.Loop() {
		ours += place.time(filepath.Join(place.dir, "assay"), "run", "-j", "1")
		theirs += place.time("node", script)
	}
	b.ReportMetric(float64(ours.Milliseconds())/float64(cases*b.N), "assay-ms/case")
	b.ReportMetric(float64(theirs.Milliseconds())/float64(cases*b.N), "playwright-ms/case")
	b.ReportMetric(float64(ours)/float64(theirs), "ratio")
}
